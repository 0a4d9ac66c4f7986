//! The real `sessdel`, run as a user whose homes are throwaway ones.

mod backends;
mod delete;
mod erased;
#[cfg(unix)]
mod examples;
mod find;
#[cfg(unix)]
mod gateway;
mod homes;
mod later_hosts;
mod list;
#[cfg(unix)]
mod mock_gateway;
mod naming;
mod needed;
#[cfg(unix)]
mod picker;
#[cfg(unix)]
mod picture;
mod plumbing;
#[cfg(unix)]
mod prompts;
mod prune;
mod reading;
#[cfg(unix)]
mod recipes;
mod records;
mod redact;
mod selectors;
mod sweep;
#[cfg(unix)]
mod terminal;

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::*;

const SESSDEL: &str = env!("CARGO_BIN_EXE_sessdel");
const HOME_COMMANDS: [&str; 9] =
    ["redact", "show", "export", "usage", "list", "delete", "prune", "sweep", "find"];

/// `sessdel ARGS`, for a user whose hosts keep their state in `homes`.
fn command(homes: &[&Home], args: &[&str]) -> Command {
    let mut command = homes[0].command(SESSDEL);
    for home in homes {
        let variable = match home.host {
            "dsh" => "DSH_HOME",
            "codex" => "CODEX_HOME",
            "claude-code" => "CLAUDE_CONFIG_DIR",
            _ => "OPENCLAW_STATE_DIR",
        };
        command.env(variable, home.root());
    }
    command.args(args);
    // OpenClaw's logs are in /tmp, whatever TMPDIR says.
    if HOME_COMMANDS.contains(&args[0]) && !args.contains(&"--temp-dir") {
        command.arg("--temp-dir").arg(homes[0].temp_dir());
    }
    command.env_remove("PAGER");
    command.env("TZ", "UTC").env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn sessdel(homes: &[&Home], args: &[&str]) -> Run {
    run(command(homes, args), "")
}

fn run(mut command: Command, stdin: impl AsRef<[u8]>) -> Run {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A command that does not read its input may have ended already.
    _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    fn never_says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(!all.contains(text), "{text:?} is in:\n{all}");
        self
    }

    /// All of stdout, which must be one JSON value.
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// The `session` of each item, sorted.
fn sessions(items: &Value) -> Vec<String> {
    sorted(&items.as_array().unwrap().iter().filter_map(|item| item["session"].as_str()).collect::<Vec<_>>())
}

/// Puts a conversation in mid-run, with this process as its writer.
fn start_turn(claw: &OpenClaw, chat: &Chat) {
    claw.edit_json(INDEX, |index| index[&chat.key]["status"] = "running".into());
    claw.run_gateway();
    claw.lock(&chat.transcript(), std::process::id());
}
