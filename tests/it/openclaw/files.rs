//! A conversation's own files in the sessions folder.

use super::*;

fn write_every_kind_of_file(home: &OpenClaw, chat: &Chat) {
    let token = uuid("token");
    for suffix in [
        ".deleted.jsonl".into(),
        ".acp-stream.jsonl".into(),
        ".jsonl.codex-app-server.json".into(),
        format!(".checkpoint.{token}.jsonl"),
        format!(".jsonl.reset.{STAMP}"),
        format!(".jsonl.deleted.{STAMP}"),
        format!(".jsonl.bak.{STAMP}"),
        format!(".jsonl.bak-4242-{THEN}"),
        format!(".jsonl.repair-4242-{THEN}.tmp"),
        format!(".jsonl.compact.{token}.tmp"),
        format!(".jsonl.corrupt-{STAMP}-0a1b2c3d.jsonl"),
        format!(".jsonl.pre-doctor-branch-repair-{STAMP}.bak"),
    ] {
        home.write(&chat.file(&suffix), chat.transcript_text());
    }
    home.write(&chat.file(&format!(".jsonl.deleted.{STAMP}.zst")), zstd_frame(chat.transcript_text()));
    home.trajectory(chat);
}

#[test]
fn every_kind_goes_and_none_of_an_id_that_starts_alike() {
    let home = OpenClaw::new();
    for id in ["a12", "a1-2", "a1.2", "a1_2", "xa1", "a", "a1-topic"] {
        let b = Chat::named(&format!("b-{id}")).with_id(id);
        home.add(&b, json!({}));
        write_every_kind_of_file(&home, &b);
    }
    let a = Chat::named("a").with_id("a1");
    home.write(&format!("{SESSIONS}/skills-prompts/sha256/ab/abcd.txt"), "used by many entries");
    let bystanders = home.snapshot();
    home.add(&a, json!({}));
    write_every_kind_of_file(&home, &a);
    home.delete(&a.key).assert_ok();
    bystanders.assert_restored();
}

#[test]
fn an_entry_uses_both_the_file_that_it_names_and_its_ids_files() {
    let a = Chat::named("a");
    for stem in [
        format!("{}-topic-1700.0001%2Fx", a.id),
        format!("2026-01-01T00-00-00-000Z_{}", a.id),
        "other".into(),
    ] {
        let (home, _, only_b) = with_bystander(OpenClaw::new());
        let named = |suffix: &str| format!("{SESSIONS}/{stem}{suffix}");
        home.write(&named(".jsonl"), a.transcript_text());
        home.write(&named(&format!(".jsonl.reset.{STAMP}")), a.transcript_text());
        home.write(&named(".trajectory.jsonl"), a.trajectory_text());
        home.add(&a, json!({"sessionFile": home.abs(&named(".jsonl"))}));
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_transcript_that_is_gone_empty_or_damaged_is_no_obstacle() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let headless = jsonl(&[message("trimmed")]);
    for content in [None, Some(&b""[..]), Some(b"\xff\xfe\0{"), Some(headless.as_bytes())] {
        let a = home.chat("a");
        match content {
            Some(bytes) => drop(home.write(&a.transcript(), bytes)),
            None => home.remove(&a.transcript()),
        }
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn what_a_surviving_entry_uses_is_kept_until_the_last_one_goes() {
    let a = Chat::named("a");
    for sharing in [json!({"sessionFile": format!("{}.jsonl", a.id)}), json!({"sessionId": a.id})] {
        let (home, _, only_b) = with_bystander(OpenClaw::new());
        home.add(&a, json!({}));
        let sharer = home.chat_with("sharer", sharing);
        let before = home.snapshot();

        let reply = home.delete(&a.key);
        assert_eq!(reply.assert_ok().assert_kept(&a.transcript(), &["shared"])["session"], sharer.key);
        before.assert_changes(NONE, &[INDEX]);
        assert_eq!(home.keys(INDEX), ["agent:main:b", "agent:main:sharer"]);

        home.delete(&sharer.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_batch_of_both_users_takes_a_shared_file_but_not_when_one_is_refused() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let (a, sharer) = (home.chat("a"), Chat::named("sharer"));
    home.set_entry(&sharer, home.entry(&a));
    let reply = home.call(json!({"sessions": [a.key, sharer.key], "liveSessions": [sharer.key]}));
    assert_eq!(reply.outcomes()[1], "active");
    assert_eq!(home.read_text(&a.transcript()), a.transcript_text());

    home.set_entry(&a, home.entry(&a));
    home.call(json!({"sessions": [a.key, sharer.key]})).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_entry_that_names_the_index_does_not_take_it() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = Chat::named("a");
    for entry in [json!({"sessionFile": "sessions.json"}), json!({"sessionId": "sessions"})] {
        home.set_entry(&a, entry);
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}
