//! `sessdel delete` with names, without a terminal.

use super::*;

#[test]
fn deletes_a_conversation_and_its_subagent_and_shows_what_went() {
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    let child = claw.subagent("subagent:c", &a);
    let bytes = claw.read(&a.transcript()).len() + claw.read(&child.transcript()).len();
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, "--yes"])
        .exits(0)
        .says(&child.key)
        .says(&format!("{}.jsonl", a.id))
        .says(&format!("Deleted 2 conversations ({bytes} B)."));

    before.assert_changes(&[a.transcript(), child.transcript()], &[INDEX]);
    assert_eq!(claw.keys(INDEX), [b.key]);
}

#[test]
fn without_a_terminal_it_needs_yes_and_a_piped_answer_is_none() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let before = claw.snapshot();

    run(command(&[&claw], &["delete", &a.key]), "y\n").exits(1).complains("--yes");
    let reply = sessdel(&[&claw], &["delete", &a.key, "--json"]).exits(1).json();
    sessdel(&[&claw], &["delete", "--yes"]).exits(2).complains("sessdel list");

    assert_eq!(reply["reason"], "not-confirmed");
    assert_eq!(reply["results"][0]["removed"], json!([]));
    before.assert_unchanged();
}

#[test]
fn a_dry_run_changes_nothing_even_with_yes_and_foretells_the_real_run() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, "-n", "-y"]).exits(0).says("1 conversation").never_says("Deleted");
    let planned = sessdel(&[&claw], &["delete", &a.key, "--dry-run", "--json"]).exits(0).json();
    before.assert_unchanged();

    let done = sessdel(&[&claw], &["delete", &a.key, "--yes", "--json"]).exits(0).json();
    assert_eq!((&planned["dryRun"], &done["dryRun"]), (&json!(true), &json!(false)));
    assert_eq!(merged(planned["results"][0].clone(), json!({"erased": true})), done["results"][0]);
    assert_eq!(done["results"][0]["host"], "openclaw");
    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn a_refused_name_stops_no_other_and_shows_in_the_exit_code() {
    let claw = OpenClaw::new();
    let (a, busy) = (claw.chat("a"), claw.chat("busy"));
    start_turn(&claw, &busy);
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", "agent:main:typo", &busy.key, &a.key, "--yes"])
        .exits(1)
        .complains("agent:main:typo")
        .complains(&busy.key)
        .says("Deleted 1 conversation")
        .says("2 were not");

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn a_name_given_twice_or_beside_its_parent_is_no_failure() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let child = claw.subagent("subagent:c", &a);

    sessdel(&[&claw], &["delete", &a.key, &child.key, &a.key, "-y"]).exits(0).says("Deleted 2 conversations");

    assert_eq!(claw.keys(INDEX), NONE);
}

#[test]
fn no_cascade_leaves_the_subagent() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.subagent("subagent:c", &a);
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, "--no-cascade", "-y"]).exits(0);

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn an_attachment_goes_only_when_asked_for() {
    for (flags, stays) in [(&["-y"][..], true), (&["-y", "--unshared-attachments"], false)] {
        let dsh = Dsh::new();
        let a = dsh.chat("a");
        let hash = sha256("picture");
        let object = dsh.write(&format!("root/attachments/v1/objects/{}/{hash}", &hash[..2]), "picture");
        let image = json!({"type": "image", "attachment": {"attachmentId": format!("sha256:{hash}")}});
        dsh.log_events(&a, &[event("user/message", json!({"content": [image]}))]);

        let run = sessdel(&[&dsh], &[&["delete", "a"], flags].concat()).exits(0);

        assert_eq!(dsh.exists(&object), stays);
        assert_eq!(run.stdout.contains("--unshared-attachments"), stays, "{run:?}");
    }
}

#[test]
fn explains_a_kept_copy_and_what_removes_it() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let fork = claw.fork("f", &a);

    sessdel(&[&claw], &["delete", &a.key, "-y"]).exits(0).says("delete the fork too:\n    agent:main:f\n");
    assert_eq!(claw.snapshot().holding(&a.secret), [fork.transcript()]);

    sessdel(&[&claw], &["delete", &fork.key, "-y"]).exits(0).never_says("Kept");
    claw.assert_nowhere(&a.secret);
}

#[test]
fn a_conversation_dated_in_the_future_can_be_deleted() {
    let claw = OpenClaw::new();
    let (ahead, plain) = (claw.chat_with("ahead", json!({"updatedAt": now() + DAY})), claw.chat("plain"));
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &ahead.key, &plain.key, "-y"]).exits(0);

    before.assert_changes(&[ahead.transcript(), plain.transcript()], &[INDEX]);
}

#[test]
fn relatives_far_apart_in_a_long_list_are_all_erased() {
    let claw = OpenClaw::new();
    let (parent, bystander) = (claw.chat("parent"), claw.chat("bystander"));
    let mut doomed = vec![parent.clone()];
    doomed.extend((0..210).map(|number| claw.chat(&format!("chat-{number}"))));
    doomed.extend([claw.fork("fork", &parent), claw.subagent("subagent:c", &parent)]);
    let args = [vec!["delete", "-y"], doomed.iter().map(|chat| chat.key.as_str()).collect()].concat();
    let before = claw.snapshot();

    let run = sessdel(&[&claw], &args).exits(0).says("Deleted 213 conversations").says("213 items");
    run.says("Erased and checked").never_says("Kept");

    before.assert_changes(&doomed.iter().map(Chat::transcript).collect::<Vec<_>>(), &[INDEX]);
    assert_eq!(claw.keys(INDEX), [bystander.key]);
}

#[test]
fn a_damaged_index_is_a_refusal_that_names_it() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.write(INDEX, "{\"agent:main:a\": {");
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, "-y"]).exits(1).complains("sessions.json");

    before.assert_unchanged();
}

#[test]
#[cfg(unix)]
fn a_failed_write_is_partial_and_a_rerun_finishes() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.chat_with("bystander", json!({"label": "long".repeat(4000)}));
    let before = claw.snapshot();
    // The new index is larger than this shell may write.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" delete agent:main:a -y --root root --temp-dir tmp";
    let mut shell = claw.command("sh");
    shell.args(["-c", script, SESSDEL]);

    run(shell, "").exits(3).complains("sessions.json").never_says("Deleted");
    assert!(claw.keys(INDEX).contains(&a.key));

    sessdel(&[&claw], &["delete", &a.key, "-y"]).exits(0);
    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn two_that_each_spawned_the_other_are_both_in_the_preview() {
    let claw = OpenClaw::new();
    let x = claw.chat_with("subagent:x", json!({"spawnedBy": "agent:main:subagent:y"}));
    let y = claw.subagent("subagent:y", &x);

    sessdel(&[&claw], &["delete", &x.key, &y.key, "-n"]).exits(0).says(&x.key).says(&y.key);
}
