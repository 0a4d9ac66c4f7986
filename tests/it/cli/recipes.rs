//! Runs `docs/recipes.md` on the demo's homes, and judges the disk.

use std::os::unix::fs::PermissionsExt;

use super::examples::DemoUser;
use super::*;

const SESSIONS: &str = "user/.openclaw/agents/main/sessions";

/// The lines of a recipe's blocks in one language.
fn lines(title: &str, language: &str) -> Vec<&'static str> {
    let section =
        include_str!("../../../docs/recipes.md").split("\n## ").find(|it| it.starts_with(title)).unwrap();
    let blocks = section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let lines = Vec::from_iter(blocks.flat_map(str::lines));
    assert_ne!(lines, NONE, "{title}");
    lines
}

/// Gives the user, and what each line showed.
fn follow(title: &str, prepare: impl FnOnce(&Home)) -> (DemoUser, Vec<String>) {
    let user = DemoUser::new();
    prepare(&user.0);
    let screens = lines(title, "sh").into_iter().map(|line| user.enters(line)).collect();
    (user, screens)
}

fn keys(user: &DemoUser) -> Vec<String> {
    let index = user.0.read_json(&format!("{SESSIONS}/sessions.json"));
    index.as_object().unwrap().keys().map(|key| key.replace("agent:main:", "")).collect()
}

/// The OpenClaw conversations that it no longer has.
fn gone(user: &DemoUser) -> Vec<String> {
    let left = keys(user);
    keys(&DemoUser::new()).into_iter().filter(|key| !left.contains(key)).collect()
}

#[test]
fn free_space() {
    let leftover = format!("{SESSIONS}/{}.jsonl.deleted.{STAMP}", uuid("old"));
    let (user, screens) = follow("Free space", |home| _ = home.write(&leftover, "x".repeat(5_000_000)));

    assert!(screens[0].contains("5.0 MB  sessdel sweep --host openclaw"), "{}", screens[0]);
    assert!(!user.0.exists(&leftover));
    assert_eq!(gone(&user), ["weekly"]);
}

#[test]
fn a_weekly_job() {
    let cron = lines("A weekly job", "crontab")[0].splitn(6, ' ').last().unwrap();
    let task = lines("A weekly job", "bat")[0].split_once("/TR \"").unwrap().1.strip_suffix('"').unwrap();
    for job in [cron, task] {
        let user = DemoUser::new();
        // OpenClaw's logs are in /tmp, whatever TMPDIR says.
        let script = format!("#!/bin/sh\nexec '{SESSDEL}' \"$@\" --temp-dir '{}'\n", user.0.abs("tmp"));
        let program = user.0.path(&user.0.write("user/.cargo/bin/sessdel", script));
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", job]).env_clear().env("HOME", user.0.path("user")).env("TMPDIR", user.0.temp_dir());
        shell.env("PATH", if job == task { program.parent().unwrap() } else { "/usr/bin".as_ref() });

        let done = run(shell, "").exits(0);

        assert_eq!(done.stdout + &done.stderr, "");
        assert_eq!(gone(&user), ["cron:news:run:c7e3a000"]);
    }
}

#[test]
fn erase_one_contact_with_a_receipt() {
    let (user, _) = follow("Erase one contact", |_| ());

    assert_eq!(gone(&user), ["telegram:direct:4915"]);
    user.0.assert_nowhere("Is the shop open on Sunday?");
    user.0.assert_nowhere("Ana, on Telegram");
    let receipt = user.0.read_json("user/erased-4915.json");
    assert_eq!(
        [&receipt["selected"]["peer"], &receipt["results"][0]["erased"]],
        [&json!("4915"), &json!(true)]
    );
}

#[test]
fn export_before_deleting() {
    let (user, screens) = follow("Export before deleting", |_| ());

    assert!(screens[0].contains("door code 4711"), "{}", screens[0]);
    assert_eq!(gone(&user), ["lisbon", "subagent:5f1c"]);
    let copy = user.0.read_text("user/saved-chats/openclaw-agent-main-lisbon/Trip to Lisbon.md");
    assert!(copy.contains("door code 4711") && copy.contains("# Sub-agent: Write the arrival notes"));
}
