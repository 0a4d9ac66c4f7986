//! The copy that Claude Code keeps of an OpenClaw conversation, in the user's own home.

#[cfg(unix)]
use super::terminal::*;
use super::*;

#[cfg(unix)]
const OFFER: &str = "in claude-code too? (y/N)";
#[cfg(unix)]
const LAST_QUESTION: &str = "Permanently delete";

struct User {
    claw: OpenClaw,
    claude: ClaudeCode,
    chat: Chat,
    copy: String,
    /// A session that the user began in Claude Code.
    own: String,
}

impl User {
    fn new() -> Self {
        let (claw, claude) = (OpenClaw::new(), ClaudeCode::new());
        let (copy, own) = (claude.chat("copy"), claude.chat("own"));
        let chat = claw.chat_with("a", json!({"cliSessionIds": {"claude-cli": copy}}));
        claude.log(&copy, ClaudeCode::prompt(&copy, &chat.secret, json!({})));
        Self { claw, claude, chat, copy, own }
    }

    fn homes(&self) -> [&Home; 2] {
        [&self.claw, &self.claude]
    }

    fn named(&self) -> String {
        format!("--backend-root=claude-code={}", self.claude.abs("root"))
    }

    /// Whether the conversation is still there, and whether its copy is.
    #[track_caller]
    fn assert_left(&self, chat: bool, copy: bool) {
        let has = |id| self.claude.exists(&self.claude.transcript(id));
        assert_eq!(
            [self.claw.exists(&self.chat.transcript()), has(&self.copy), has(&self.own)],
            [chat, copy, true]
        );
    }

    /// Deletes the conversation while the copy is open, and then closes that.
    fn delete_beside_open_copy(&self) {
        let marker = self.claude.marker(std::process::id(), &self.copy, json!({}));
        sessdel(&self.homes(), &["delete", &self.chat.key, "-y", "--backends"]).exits(0).says("still open");
        self.assert_left(false, true);
        self.claude.remove(&marker);
    }
}

#[test]
fn without_a_flag_the_copy_is_listed_with_the_way_to_delete_it() {
    let user = User::new();

    let run = sessdel(&user.homes(), &["delete", &user.chat.key, "-y", "--host", "all"]).exits(0);

    run.says("Not erased").says("--backends").says(&format!("claude-code {}", user.copy));
    user.assert_left(false, true);
}

#[test]
fn either_flag_takes_the_copy_in_each_command_that_deletes() {
    for (command, is_named) in (0..3).flat_map(|command| [(command, false), (command, true)]) {
        let user = User::new();
        let flag = if is_named { user.named() } else { "--backends".into() };
        let commands = [
            vec!["delete", &user.chat.key],
            vec!["prune", "--older-than", "1d", "--kind", "chat"],
            vec!["find", &user.chat.secret, "--delete"],
        ];

        sessdel(&user.homes(), &[&commands[command][..], &["-y", "--require-erased", &flag]].concat())
            .exits(0);

        user.assert_left(false, false);
        user.claude.assert_nowhere(&secret(&user.copy));
    }
}

#[test]
fn a_backend_root_may_begin_with_a_tilde() {
    let user = User::new();

    // The first home is the user's.
    let args = ["delete", &user.chat.key, "-y", "--backend-root", "claude-code=~/root"];
    sessdel(&[&user.claude, &user.claw], &args).exits(0);

    user.assert_left(false, false);
}

#[test]
fn a_sweep_with_the_flag_takes_a_copy_that_was_open() {
    let user = User::new();
    user.delete_beside_open_copy();

    sessdel(&user.homes(), &["sweep", "-y"]).exits(0).says("--backends");
    user.assert_left(false, true);
    sessdel(&user.homes(), &["sweep", "-y", &user.named()]).exits(0);
    user.assert_left(false, false);
}

#[test]
fn a_home_given_by_root_reaches_only_a_back_end_that_is_named() {
    let user = User::new();
    let root = user.claw.abs("root");
    let delete =
        |flag: &str| sessdel(&[&user.claude], &["delete", &user.chat.key, "-y", "--root", &root, flag]);

    delete("--backends").exits(2).complains("--backend-root");
    user.assert_left(true, true);
    delete(&user.named()).exits(0);
    user.assert_left(false, false);
}

#[test]
fn a_bad_backend_root_deletes_nothing() {
    let user = User::new();
    let named = user.named();

    for (flags, code) in [
        (&["--backend-root=claude-code"][..], 2),
        (&["--backend-root=claude-code="], 2),
        (&["--backend-root=claude=root"], 2),
        (&["--backend-root=claude-code=tmp", &named], 2),
        (&["--backend-root=claude-code=missing"], 1),
    ] {
        sessdel(&user.homes(), &[&["delete", &user.chat.key, "-y"], flags].concat()).exits(code);
    }
    sessdel(&user.homes(), &["find", "text", "--backends"]).exits(2);

    user.assert_left(true, true);
}

#[test]
fn a_copy_that_is_chosen_too_is_erased_with_or_without_the_flag() {
    for flag in ["--verbose", "--backends"] {
        let user = User::new();

        let args = ["delete", &user.chat.key, &user.copy, "-y", "--host", "all", "--require-erased", flag];
        let bytes = user.claw.read(&user.chat.transcript()).len()
            + user.claude.read(&user.claude.transcript(&user.copy)).len();
        let preview = sessdel(&user.homes(), &[&args[..], &["-n", "--json"]].concat()).exits(0);
        assert_eq!(preview.json()["bytes"], bytes);
        sessdel(&user.homes(), &args).exits(0).never_says("Kept");

        user.assert_left(false, false);
    }
}

#[test]
#[cfg(unix)]
fn a_terminal_offers_the_copy_and_shows_it_in_the_plan_before_the_last_question() {
    let user = User::new();
    let mut terminal = on_terminal(&user.homes(), &["delete", &user.chat.key, "--verbose"]);
    let transcript = user.claude.abs(&user.claude.transcript(&user.copy));

    assert!(!terminal.sees(OFFER).sees(&user.copy).screen().contains(&transcript));
    assert!(terminal.types("y\r").sees(LAST_QUESTION).screen().contains(&transcript));
    user.assert_left(true, true);
    terminal.types("y\r").exits(0).sees("Erased and checked");

    user.assert_left(false, false);
}

#[test]
#[cfg(unix)]
fn the_offer_defaults_to_no_and_leaving_it_or_the_last_question_deletes_nothing() {
    let user = User::new();
    let root = user.claw.abs("root");
    let start = || on_terminal(&[&user.claude], &["delete", &user.chat.key, "--root", &root]);

    start().sees(OFFER).sees("your live home").types(CTRL_C).exits(130);
    start().sees(OFFER).types("y\r").sees(LAST_QUESTION).types("\r").exits(1);
    user.assert_left(true, true);

    start().sees(OFFER).types("\r").sees(LAST_QUESTION).types("y\r").exits(0).sees("Not erased");
    user.assert_left(false, true);
}

#[test]
#[cfg(unix)]
fn there_is_no_offer_for_a_copy_that_the_home_here_lacks() {
    let (user, stranger) = (User::new(), ClaudeCode::new());
    stranger.chat("other");

    let mut terminal = on_terminal(&[&user.claw, &stranger], &["delete", &user.chat.key]);

    assert!(terminal.sees(QUESTION).screen().contains(LAST_QUESTION));
    terminal.types("y\r").exits(0);
    user.assert_left(false, true);
}

#[test]
#[cfg(unix)]
fn a_sweep_in_a_terminal_offers_the_copy_too() {
    let user = User::new();
    user.delete_beside_open_copy();

    let mut terminal = on_terminal(&user.homes(), &["sweep"]);
    terminal.sees(OFFER).types("y\r").sees("Permanently clear").types("y\r").exits(0);

    user.assert_left(false, false);
}
