//! `sessdel redact`, and what `find` shows of a secret.

#[cfg(unix)]
use super::terminal::*;
use super::*;

fn with_key() -> (OpenClaw, Chat) {
    let claw = OpenClaw::new();
    let chat = claw.chat_with("main", json!({"label": format!("Deploy with {}", &KEY[..14])}));
    claw.append(
        &chat.transcript(),
        jsonl(&[message(&format!("my key is {KEY} and AKIA{} too", "ABCD".repeat(4)))]),
    );
    (claw, chat)
}

#[test]
fn takes_the_text_from_stdin_in_every_host_and_says_to_revoke_it() {
    let ((claw, chat), codex) = (with_key(), Codex::new());
    codex.log(&codex.chat("a"), Codex::prompt(KEY));
    let redact = |flags: &[&str]| {
        run(
            command(&[&claw, &codex], &[&["redact"], flags].concat()),
            format!("\u{feff}{KEY}\r\n").as_bytes(),
        )
    };
    let before = claw.snapshot();

    redact(&["--dry-run"])
        .exits(0)
        .says(&chat.key)
        .says("1 time in 1 place")
        .says("my key is *** and *** too")
        .never_says(&KEY[8..14]);
    redact(&[]).exits(1).complains("--yes");
    before.assert_unchanged();
    redact(&["--yes"]).exits(0).says("it is gone").says("Revoke it").never_says(&KEY[8..14]);

    assert_eq!((claw.snapshot().holding(KEY), codex.snapshot().holding(KEY)), (vec![], vec![]));
    assert_only_covered(&before, &claw.snapshot(), KEY);
    redact(&["--yes"]).exits(0).says("nowhere");
}

#[test]
fn what_is_left_is_named_and_is_exit_code_3() {
    let (claw, chat) = with_key();
    let tools = claw.write("root/workspace/TOOLS.md", KEY);
    let redact =
        |flags: &[&str]| run(command(&[&claw], &[&["redact", "-y"], flags].concat()), KEY.as_bytes());

    let reply = redact(&["--json"]).exits(3).never_says(KEY).json();

    assert_eq!(
        (&reply["reason"], &reply["edited"][0]["session"]),
        (&json!("text-remains"), &json!(chat.key))
    );
    redact(&[]).exits(3).says("Edit these yourself").says("TOOLS.md");
    redact(&["--quiet"]).exits(3).complains("still stored");
    assert_eq!(claw.snapshot().holding(KEY), [tools]);
}

#[test]
fn what_could_take_too_much_is_a_usage_error() {
    let (claw, _) = with_key();
    let before = claw.snapshot();
    for (args, cause) in [
        (&["redact", "-y", "my key"][..], "fewer than 8"),
        (&["redact", "-y", "--pattern", ".{8,}"], "everyday"),
        (&["redact", "-y", "--pattern", "sk-test"], "fewer than 8"),
        (&["redact", "-y", "--secrets", "--pattern", "x"], "cannot be used with"),
        (&["find", "--delete", "-y", "--secrets"], "delete nothing under --yes"),
        (&["find", "--delete", "-y", "--pattern", "key"], "delete nothing under --yes"),
    ] {
        sessdel(&[&claw], args).exits(2).complains(cause);
    }
    before.assert_unchanged();
}

#[test]
fn secrets_are_shown_masked_and_find_advises_a_command_that_works() {
    let (claw, chat) = with_key();
    let found = sessdel(&[&claw], &["find", "--secrets", "--host", "openclaw"])
        .exits(0)
        .says(&chat.key)
        .says("sk-te… (28 characters)");
    found
        .never_says(&KEY[8..14])
        .never_says("my key is")
        .never_says("Deploy")
        .says("`sessdel redact --secrets --host openclaw --temp-dir ")
        .says("Not searched");

    sessdel(&[&claw], &["redact", "--secrets", "--host", "openclaw", "-y"])
        .exits(0)
        .says("Found 2 values")
        .never_says("ABCDABCD");

    sessdel(&[&claw], &["find", "--secrets"]).exits(1);
    assert_eq!(claw.snapshot().holding("ABCDABCD"), NONE);
}

#[cfg(unix)]
#[test]
fn in_a_terminal_find_has_titles_and_excerpts_without_any_part_of_a_key() {
    let (claw, _) = with_key();
    let mut terminal = on_terminal(&[&claw], &["find"]);
    terminal
        .sees("hidden")
        .types(KEY)
        .types("\r")
        .exits(0)
        .sees("Deploy with ***")
        .sees("“my key is *** and *** too”");
    assert!(
        ![&KEY[8..13], "ABCD"].iter().any(|part| String::from_utf8_lossy(&terminal.written).contains(part))
    );
}

#[cfg(unix)]
#[test]
fn it_asks_without_echo_and_replaces_only_the_values_that_it_showed() {
    let (claw, chat) = with_key();
    let mut terminal = on_terminal(&[&claw], &["redact"]);
    terminal.sees("hidden").types(KEY).types("\r").sees("Permanently replace it 1 time").types("\r").exits(1);
    assert!(!String::from_utf8_lossy(&terminal.written).contains(&KEY[8..13]));

    let mut terminal = on_terminal(&[&claw], &["redact", "--pattern", r"sk-test-\w{20}"]);
    terminal.sees("Found 1 value").sees("Permanently replace it");
    let later = KEY.replace('0', "9");
    claw.append(&chat.transcript(), jsonl(&[message(&later)]));
    terminal.types("y").types("\r").exits(0).sees("Revoke it");

    assert_eq!(
        (claw.snapshot().holding(KEY), claw.snapshot().holding(&later)),
        (vec![], vec![&*chat.transcript()])
    );
}

#[cfg(unix)]
#[test]
fn a_paste_of_several_lines_is_one_text_and_none_of_it_is_shown() {
    let (claw, chat) = with_key();
    claw.append(&chat.transcript(), jsonl(&[message("first line\nsecond line\nthird line")]));
    let mut terminal = on_terminal(&[&claw], &["redact", "--yes"]);

    terminal.sees("hidden").types("first line\rsecond line\rthird line \r").exits(0);

    assert!(!String::from_utf8_lossy(&terminal.written).contains("d line"));
    assert_eq!(claw.snapshot().holding(" line"), NONE);
}

#[test]
fn find_hides_a_files_name_that_was_made_from_the_text() {
    let claw = OpenClaw::new();
    claw.chat("a");
    claw.write("root/media/inbound/pw-tr0ub4dor-3-horse.md", "Tr0ub4dor&3-horse");
    run(command(&[&claw], &["find"]), b"Tr0ub4dor&3-horse \r\n").exits(0).says("pw-***").never_says("ub4dor");
}
