//! `sessdel list`, without a terminal.

use super::*;

#[test]
fn lists_every_host_and_changes_nothing() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat_with("a", json!({"label": "周报草稿"})), dsh.chat("session-a"));
    let before = (claw.snapshot(), dsh.snapshot());

    sessdel(&[&claw, &dsh], &["list"])
        .exits(0)
        .says("2026-01-01")
        .says("周报草稿")
        .says(&chat.key)
        .says(&session.title())
        .says("2 conversations")
        .never_says("\x1b");

    before.0.assert_unchanged();
    before.1.assert_unchanged();
}

#[test]
fn filters_by_age_kind_and_agent() {
    let claw = OpenClaw::new();
    let (old, new) = (claw.chat("old"), claw.chat_with("new", json!({"updatedAt": now()})));
    let (child, other) = (claw.subagent("subagent:c", &old), claw.chat("agent:work:x"));
    let listed = |flags: &[&str]| {
        sessions(&sessdel(&[&claw], &[&["list", "--json"], flags].concat()).exits(0).json()["sessions"])
    };

    assert_eq!(listed(&["--older-than", "2D"]), sorted(&[&old.key, &child.key, &other.key]));
    assert_eq!(listed(&["--kind", "subagent,fork"]), [child.key]);
    assert_eq!(listed(&["--kind", "chat", "--agent", "main"]), sorted(&[old.key, new.key]));
    assert_eq!(listed(&["--older-than", "900years"]), NONE);
}

#[test]
fn a_title_or_name_cannot_command_the_terminal() {
    let dsh = Dsh::new();
    let claw = OpenClaw::new();
    let title = "a\x1b]0;x\x07\u{9b}2J\u{202e}b\r\nc";
    let chat = claw.chat_with("a", json!({"label": title}));
    let session = dsh.chat("id\x1b[2J");

    for args in [&["list"][..], &["list", "--json"], &["delete", "-n", &chat.key, &session.id, "no\x1b[2J"]] {
        let run = sessdel(&[&claw, &dsh], args).says(&chat.key).says("[2J");
        ["\x1b", "\x07", "\u{9b}", "\u{202e}", "\r"].into_iter().fold(run, Run::never_says);
    }
    let reply = sessdel(&[&claw], &["list", "--json"]).json();
    assert_eq!(reply["sessions"][0]["title"], title);
}
