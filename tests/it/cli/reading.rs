//! `show` and `usage`, and the tokens in a preview.

use super::*;

const HOSTILE: &str = "one\u{1b}]0;owned\u{7}\r\nAssistant\n\u{202e}two";

#[test]
fn show_finds_a_title_and_keeps_text_as_text() {
    let claw = OpenClaw::new();
    let a = claw.chat_with("a", json!({"label": "Trip"}));
    claw.append(&a.transcript(), jsonl(&[message(HOSTILE)]));
    let before = claw.snapshot();

    let shown = sessdel(&[&claw], &["show", "Trip", "--last", "1"]).exits(0).never_says(&a.secret);

    let body = "User  2026-01-01 00:00\n  one\\u{1b}]0;owned\\u{7}\n  Assistant\n  \\u{202e}two\n";
    assert_eq!(shown.stdout, format!("Trip\nopenclaw  agent:main:a\n\n{body}"));
    assert_eq!(
        sessdel(&[&claw], &["show", &a.key, "--json"]).exits(0).json()["messages"][1]["text"],
        HOSTILE
    );
    sessdel(&[&claw], &["show", "agent:main:b"]).exits(1).complains("not found");
    before.assert_unchanged();
}

#[cfg(unix)]
#[test]
fn show_pages_on_a_terminal_and_folds_tools() {
    use super::terminal::Terminal;
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let numbered = |word: &str| String::from_iter((1..=30).map(|at| format!("{word} {at}.\n")));
    let tool = json!({"message": {"role": "toolResult", "content": numbered("output")}});
    claw.append(&a.transcript(), jsonl(&[tool, message(&numbered("line"))]));
    let mut show = command(&[&claw], &["show", &a.key]);

    let mut terminal = Terminal::sized(&show, 80, 24);
    assert!(!terminal.sees("27 more lines").sees("q: quit").screen().contains("line 30."));
    terminal.types("G").sees("line 30.").types("q").exits(0);

    Terminal::start(show.env("PAGER", "tr a-z A-Z"), 80).sees("LINE 30.").exits(0);
}

#[test]
fn usage_names_commands_for_this_very_home_and_they_free_what_it_says() {
    let claw = OpenClaw::new();
    claw.chat("a");
    claw.chat("agent:work:b");
    claw.write(&format!("{SESSIONS}/{}.jsonl.deleted.{STAMP}", uuid("old")), "x".repeat(5_000));
    claw.write(&format!("{SESSIONS}/{}.jsonl", uuid("orphan")), "x".repeat(3_000));
    claw.write("root/extensions/big.js", "x".repeat(9_000));
    let root = claw.abs("root");
    let bytes = || sessdel(&[&claw], &["usage", "--json"]).exits(0).json()["bytes"].as_u64().unwrap();
    let (before, disk) = (bytes(), claw.snapshot());

    let shown = sessdel(&[&claw], &["usage", "--root", &root]).exits(0).says(&"█".repeat(16)).says(&root);

    let shown = shown.says("9.0 kB  extensions").says("5.0 kB  sessdel sweep --host openclaw --root ");
    shown.says("3.0 kB  sessdel sweep --orphans").says("AGENT").says("work");
    disk.assert_unchanged();
    sessdel(&[&claw], &["sweep", "--orphans", "--yes"]).exits(0);
    assert_eq!(before - bytes(), 8_000);
}

#[test]
fn the_preview_says_by_how_many_tokens_the_totals_fall() {
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    claw.append(
        &a.transcript(),
        jsonl(&[json!({"message": {"role": "assistant", "usage": {"input": 1200, "output": 34}}})]),
    );

    sessdel(&[&claw], &["delete", &a.key, "--dry-run"]).exits(0).says("will fall by 1,234 tokens");
    sessdel(&[&claw], &["delete", &b.key, "--dry-run"]).exits(0).never_says("tokens");
}
