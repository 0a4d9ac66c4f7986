//! `sessdel find`, without a terminal.

use super::*;

#[test]
fn names_the_conversation_and_its_places_with_greps_exit_codes() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat("a"), dsh.chat("session-a"));
    let before = dsh.snapshot();

    sessdel(&[&claw, &dsh], &["find", &session.secret])
        .exits(0)
        .says(&session.id)
        .says("2026-01-01")
        .says("session.v4.jsonl.zstd")
        .never_says(&chat.key);
    sessdel(&[&claw, &dsh], &["find", "never said"]).exits(1);
    sessdel(&[&claw, &dsh], &["find", ""]).exits(2);
    sessdel(&[&claw, &dsh], &["find", "x", "--root", "missing"]).exits(2);
    sessdel(&[&claw, &dsh], &["find", &session.secret, "--yes"]).exits(2).complains("--delete");

    before.assert_unchanged();
}

#[test]
fn never_prints_the_text_though_a_title_holds_part_and_a_name_all_of_it() {
    let claw = OpenClaw::new();
    let chat = claw.chat_with("direct:+15550001234", json!({"label": "Call +1555000"}));
    claw.append(&chat.transcript(), jsonl(&[message("Call +15550001234")]));

    for flags in [&[][..], &["--json"], &["--delete", "-n"], &["--delete", "-y", "--json"]] {
        let args = [&["find", "+15550001234"], flags].concat();
        sessdel(&[&claw], &args).exits(0).says("agent:main:direct:***").never_says("555000");
    }
    claw.assert_nowhere("+15550001234");
}

#[test]
fn reads_the_text_from_a_file_as_people_save_it() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    claw.append(&chat.transcript(), jsonl(&[message("first line\nsecond line")]));
    let find = |stdin: &[u8]| run(command(&[&claw], &["find"]), stdin);

    find(b"first line\nsecond line\n").exits(0).says(&chat.key);
    find(b"\xef\xbb\xbffirst line\r\nsecond line\r\n").exits(0).says(&chat.key);
    find(b"\xff\xfef\0i\0").exits(2).complains("UTF-8");
    find(b"\n").exits(2).complains("no text");
}

#[test]
fn a_place_that_cannot_be_read_is_trouble_not_absence() {
    let dsh = Dsh::new();
    let session = dsh.chat("a");
    dsh.append(&session.log(), b"\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff\xff\xff\xff");

    sessdel(&[&dsh], &["find", "never said"])
        .exits(2)
        .complains("session.v4.jsonl.zstd")
        .never_says("nowhere");
}

#[test]
fn delete_removes_every_holder_and_proves_it() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat("a"), dsh.chat("session-a"));
    let fork = claw.fork("f", &chat);
    claw.chat("bystander");
    dsh.log_events(&session, &[user_message(&chat.secret)]);
    let before = (claw.snapshot(), dsh.snapshot());

    sessdel(&[&claw, &dsh], &["find", &chat.secret, "--delete", "--dry-run"]).exits(0);
    sessdel(&[&claw, &dsh], &["find", &chat.secret, "--delete"]).exits(3).complains("--yes");
    before.0.assert_unchanged();

    sessdel(&[&claw, &dsh], &["find", &chat.secret, "--delete", "-y"]).exits(0).says("nowhere");
    before.0.assert_changes(&[chat.transcript(), fork.transcript()], &[INDEX]);
    before.1.assert_changes(&session.files(), &[WORKSPACE]);

    sessdel(&[&claw, &dsh], &["find", &chat.secret, "--delete", "-y"]).exits(1);
}

#[test]
fn delete_says_what_remains() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    let log = claw.write("root/logs/commands.log", &chat.secret);

    let reply = sessdel(&[&claw], &["find", &chat.secret, "--delete", "-y", "--json"]).exits(3).json();

    assert_eq!(reply["reason"], "text-remains");
    assert_eq!(reply["matches"][0]["path"], claw.abs(&log));
    assert_eq!(sessions(&reply["deleted"]["results"]), [chat.key]);
    assert_eq!(claw.snapshot().holding(&chat.secret), [log]);
}

#[test]
fn a_dry_run_of_a_delete_that_would_be_refused_is_trouble() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    start_turn(&claw, &chat);
    let before = claw.snapshot();

    let reply = sessdel(&[&claw], &["find", &chat.secret, "--delete", "-n", "--json"]).exits(2).json();

    assert_eq!(reply["reason"], "active");
    before.assert_unchanged();
}

#[test]
fn yes_takes_the_main_chat_too_and_says_so() {
    for flags in [&["-y"][..], &["-y", "--json"]] {
        let claw = OpenClaw::new();
        let (main, other) = (claw.chat("main"), claw.chat("other"));
        let before = claw.snapshot();
        let delete = |text: &str| sessdel(&[&claw], &[&["find", text, "--delete"], flags].concat()).exits(0);

        delete(&other.secret).never_says("main chat");
        delete(&main.secret).complains("The main chat, agent:main:main, is among");

        before.assert_changes(&[main.transcript(), other.transcript()], &[INDEX]);
    }
}
