//! The examples of `docs/cli.md` and of `--help`, run on the demo's homes.

use regex::Regex;

use super::terminal::Terminal;
use super::*;

const MANUAL: &str = include_str!("../../../docs/cli.md");
const SECRET: &str = "door code 4711";

/// What a prompt ends with, and what the user types there.
const ANSWERS: [(&str, &str); 3] =
    [("(hidden):", "door code 4711\r"), ("esc quits", "\x1b[C\r"), ("(y/N)", "y\r")];

pub struct DemoUser(pub Home);

impl DemoUser {
    pub fn new() -> Self {
        let home = Home::new("openclaw");
        sessdel(&[&home], &["demo", "--build", "user"]).exits(0);
        home.write("user/secret.txt", SECRET);
        Self(home)
    }

    /// Runs a line in a shell, says yes to all, and gives the screen.
    pub fn enters(&self, line: &str) -> String {
        let script = format!(
            r#"sessdel() {{ case $1 in {}) set -- "$@" --temp-dir "$TMPDIR";; esac; "$SESSDEL" "$@"; }}; {line}"#,
            HOME_COMMANDS.join("|")
        );
        let mut shell = self.0.command("sh");
        shell.args(["-c", &script]).current_dir(self.0.path("user")).env("HOME", self.0.path("user"));
        shell.env("SESSDEL", SESSDEL).env_remove("NO_COLOR").env_remove("PAGER");
        let mut terminal = Terminal::start(&shell, 100);
        let mut answers = &ANSWERS[..];
        loop {
            let open = |screen: &str| answers.iter().position(|(end, _)| screen.trim_end().ends_with(end));
            if !terminal.read_until(|screen| open(screen).is_some()) {
                return terminal.exits(0).screen().replace(&self.0.abs("user"), "/home/you");
            }
            let at = open(&terminal.screen()).unwrap();
            terminal.types(answers[at].1);
            answers = &answers[at + 1..];
        }
    }
}

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = fenced.collect();
    assert!(!blocks.is_empty(), "no {language} block");
    blocks
}

#[test]
fn the_manuals_commands_work() {
    for line in blocks("sh").into_iter().flat_map(str::lines) {
        DemoUser::new().enters(line);
    }
}

#[test]
fn the_manuals_transcript_is_real() {
    let dates = Regex::new(r"\d{4}-\d\d-\d\d").unwrap();
    let plain = |text: &str| -> Vec<String> {
        // Where a sentence breaks depends on the length of the temp folder's path.
        dates.replace_all(text.trim(), "DATE").split_whitespace().map(String::from).collect()
    };
    let user = DemoUser::new();
    for exchange in format!("\n{}", blocks("console")[0]).split("\n$ ").skip(1) {
        let (line, shown) = exchange.split_once('\n').unwrap();
        // What it printed is the test here, and `find` ends with 1.
        let screen = user.enters(&format!("{line}; true"));
        assert_eq!(plain(&screen), plain(shown), "\n{screen}");
    }
}

#[test]
fn the_readmes_transcript_is_part_of_the_manuals() {
    let (_, rest) = include_str!("../../../README.md").split_once("```console\n").unwrap();
    assert!(blocks("console")[0].contains(rest.split_once("```").unwrap().0));
}

#[test]
fn the_examples_in_help_work_and_the_manual_has_every_flag() {
    let home = Home::new("openclaw");
    let flags = Regex::new("--[a-z-]+").unwrap();
    for name in [
        "help",
        "list",
        "show",
        "export",
        "usage",
        "delete",
        "prune",
        "sweep",
        "find",
        "demo",
        "call",
        "completions",
    ] {
        let args = if name == "help" { vec![name] } else { vec!["help", name] };
        let help = sessdel(&[&home], &args).exits(0).stdout;
        for flag in flags.find_iter(&help) {
            assert!(MANUAL.contains(flag.as_str()), "the manual lacks {}", flag.as_str());
        }
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        for line in examples.lines().take_while(|line| !line.is_empty()) {
            DemoUser::new().enters(line);
        }
    }
}
