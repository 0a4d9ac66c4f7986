//! Whether a delete says "erased and checked", and `--verify` and `--require-erased`.

use super::*;

const ERASED: &str = "rased and checked:";

/// Each command that deletes, aimed at the one chat of a home.
fn commands(chat: &Chat) -> [Vec<&str>; 3] {
    [
        vec!["delete", &chat.key],
        vec!["prune", "--older-than", "14d", "--kind", "chat"],
        vec!["find", "only in the chat", "--delete"],
    ]
}

fn home_with_a_chat() -> (OpenClaw, Chat) {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.append(&a.transcript(), jsonl(&[message("This is only in the chat.")]));
    claw.set_mtime(&a.transcript(), THEN);
    (claw, a)
}

#[test]
fn every_command_says_erased_and_checked_when_nothing_is_left() {
    for at in 0..3 {
        let (claw, a) = home_with_a_chat();
        let args = [&commands(&a)[at][..], &["-y", "--require-erased"]].concat();

        let dry = [&args[..], &["-n"]].concat();
        sessdel(&[&claw], &dry).exits(0).says("no other copy").never_says(ERASED);
        sessdel(&[&claw], &args).exits(0).says(ERASED);

        claw.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_place_that_was_found_is_named_and_fails_only_require_erased() {
    for (at, (flags, code)) in
        (0..3).flat_map(|at| [(at, (&["-y"][..], 0)), (at, (&["-y", "--require-erased"], 4))])
    {
        let (claw, a) = home_with_a_chat();
        claw.write("root/plugins/heard.txt", &a.secret);
        let cache = claw.create_database("root/plugins/recall.db", "CREATE TABLE heard (words)");
        cache.execute(&format!("INSERT INTO heard VALUES ('{}')", a.secret));
        let (args, before) = ([&commands(&a)[at], flags].concat(), claw.snapshot());

        let preview = sessdel(&[&claw], &[&args[..], &["-n"]].concat()).exits(code).says("would be left");
        before.assert_unchanged();
        let result = sessdel(&[&claw], &args).exits(code).says("Not erased");

        for run in [preview, result] {
            let run =
                run.says("heard.txt\n").says("recall.db (table heard)").says("remove what you do not want");
            run.never_says(ERASED);
        }
        before.assert_changes(&[a.transcript()], &[INDEX]);
    }
}

#[test]
fn json_says_of_each_whether_it_is_erased_and_what_one_search_read() {
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    let copy = claw.write("root/plugins/heard.txt", &b.secret);
    let searched = claw.call(json!({"sessions": [&a.key, &b.key], "dryRun": true})).json["searched"].clone();

    let reply =
        sessdel(&[&claw], &["delete", &a.key, &b.key, "-y", "--json", "--require-erased"]).exits(4).json();

    assert_eq!((&reply["ok"], &reply["reason"]), (&json!(false), &json!("not-erased")));
    let [first, second] = [0, 1].map(|at| &reply["results"][at]);
    assert_eq!([&first["erased"], &second["ok"], &second["erased"]], [true, true, false]);
    assert_eq!(second["kept"][0]["why"], "found");
    assert!(searched["files"].as_u64() > Some(0));
    assert_eq!(reply["searched"]["files"], searched["files"]);
    claw.assert_nowhere(&a.secret);
    assert_eq!(claw.snapshot().holding(&b.secret), [copy]);
}

#[test]
fn verify_off_deletes_unchecked_and_cannot_meet_require_erased() {
    let (claw, a) = home_with_a_chat();
    claw.write("root/plugins/heard.txt", &a.secret);
    let before = claw.snapshot();

    for args in commands(&a) {
        let args = [&args[..], &["-y", "--verify", "off", "--require-erased"]].concat();
        sessdel(&[&claw], &args).exits(2).complains("--verify off");
    }
    sessdel(&[&claw], &["delete", &a.key, "-y", "--verify", "some"]).exits(2).complains("unclaimed");
    sessdel(&[&claw], &["find", "text", "--verify", "all"]).exits(2).complains("--delete");
    for flag in ["-n", "-y"] {
        before.assert_unchanged();
        let run = sessdel(&[&claw], &["delete", &a.key, flag, "--verify", "off"]).exits(0).says("unchecked");
        run.never_says("no other copy").never_says("heard.txt");
    }

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn verify_all_names_the_conversation_that_quotes_it() {
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    claw.append(&b.transcript(), jsonl(&[message(&a.secret)]));
    let before = claw.snapshot();

    let run = sessdel(&[&claw], &["delete", &a.key, "-y", "--verify", "all"]).exits(0);

    run.says("delete them too:\n    agent:main:b: ").says(&b.id).never_says(ERASED);
    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn a_search_that_stopped_at_its_limit_is_not_a_check() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.write("root/plugins/huge.zst", zstd_frame(vec![b' '; 1 << 20]).repeat(300));

    sessdel(&[&claw], &["delete", &a.key, "-n"]).exits(0).says("--verify all");
    let run = sessdel(&[&claw], &["delete", &a.key, "-y", "--require-erased"]).exits(4);

    run.says("search was not complete").says("sessdel find").never_says(ERASED);
    assert!(!claw.exists(&a.transcript()));
}

#[test]
fn a_refusal_keeps_its_exit_code_and_a_skip_is_not_erased() {
    let claw = OpenClaw::new();
    let (a, busy) = (claw.chat("a"), claw.chat("busy"));
    claw.write("root/plugins/heard.txt", &a.secret);
    start_turn(&claw, &busy);
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, &busy.key, "-y", "--require-erased"]).exits(1);
    sessdel(&[&claw], &["prune", "--older-than", "14d", "--kind", "chat", "-y", "--require-erased"]).exits(4);

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn a_text_that_remains_keeps_its_exit_code() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let note = claw.write("root/workspace/MEMORY.md", &a.secret);

    sessdel(&[&claw], &["find", &a.secret, "--delete", "-y", "--require-erased"]).exits(3);

    assert_eq!(claw.snapshot().holding(&a.secret), [note]);
}

#[test]
fn a_place_that_a_later_batch_took_is_neither_listed_nor_called_checked() {
    let claw = OpenClaw::new();
    // A date in the future gets a batch of its own.
    let (a, later) = (claw.chat("a"), claw.chat_with("later", json!({"updatedAt": now() + DAY})));
    claw.append(&later.transcript(), jsonl(&[message(&a.secret)]));

    let run = sessdel(&[&claw], &["delete", &a.key, &later.key, "-y", "--verify", "all"]).exits(0);

    run.says("not conclusive").never_says("Kept").never_says(ERASED);
    claw.assert_nowhere(&a.secret);
}
