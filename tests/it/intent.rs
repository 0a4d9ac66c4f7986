//! The intent record, which is the only format that we store, and what follows an interrupted delete.

use crate::support::*;

const RECORD: &str = "root/.session-delete/intent.json";

// Every later release has to finish these two. Add records of newer versions, and never edit them.
const OPENCLAW_V1: &str = r#"{"version":1,"jobs":[{"session":"agent:main:a","members":[
    {"key":"agent:main:a","ids":["0b0e6a52-6f0c-4c0e-9a57-3d1f6f0a1001"]},
    {"key":"agent:work:subagent:s","ids":["0b0e6a52-6f0c-4c0e-9a57-3d1f6f0a1002"]}]}]}"#;
const DSH_V1: &str = r#"{"version":1,"jobs":[{"session":"a","members":[
    {"key":"a","ids":["a"]},{"key":"child","ids":["child"]}]}]}"#;

#[test]
fn a_version_1_record_of_openclaw_is_finished() {
    for request in [json!({"sessions": ["agent:main:a"]}), json!({"op": "sweep"})] {
        let home = OpenClaw::new();
        home.chat("b");
        home.chat("agent:work:b");
        let bystanders = home.snapshot();
        // Only the record ties these files to the key.
        for (name, id) in [("a", "1001"), ("agent:work:subagent:s", "1002")] {
            let chat = Chat::named(name).with_id(&format!("0b0e6a52-6f0c-4c0e-9a57-3d1f6f0a{id}"));
            home.write(&chat.transcript(), chat.transcript_text());
        }
        home.write(RECORD, OPENCLAW_V1);
        home.call(request).assert_ok();
        bystanders.assert_unchanged();
    }
}

#[test]
fn a_sweep_keeps_the_record_of_what_it_cannot_see() {
    let home = OpenClaw::new();
    home.chat("agent:work:b");
    let store = home.write("elsewhere/main/sessions.json", "{}").replace("main", "{agentId}");
    home.write_json("root/openclaw.json", &json!({"session": {"store": home.abs(&store)}}));
    let a = Chat::named("a").with_id("0b0e6a52-6f0c-4c0e-9a57-3d1f6f0a1001");
    let left = home.write(&format!("elsewhere/main/{}.jsonl", a.id), a.transcript_text());
    home.write(RECORD, OPENCLAW_V1);
    home.sweep(false);
    assert!(home.exists(&left));

    home.call(json!({"op": "sweep", "extraRoots": [home.path("elsewhere")]})).assert_ok();

    assert!(!home.exists(&left) && !home.exists(RECORD));
}

#[test]
fn a_version_1_record_of_dsh_is_finished() {
    for request in [json!({"sessions": ["a"]}), json!({"op": "sweep"})] {
        let home = Dsh::new();
        home.chat("b");
        let only_b = home.snapshot();
        ["a", "child"].into_iter().for_each(|id| home.remove(&home.chat(id).dir));
        home.write(RECORD, DSH_V1);
        home.call(request).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_newer_or_damaged_record_is_refused() {
    for home in Rich::each() {
        let a = home.family("a");
        for (record, reason) in [
            (r#"{"version":2,"jobs":[]}"#, "unsupported-version"),
            (r#"{"work":{"of":"another shape"},"version":2}"#, "unsupported-version"),
            (r#"{"version":1,"jobs":[{"sess"#, "unreadable-store"),
        ] {
            home.write(RECORD, record);
            for request in [home.delete_request(&[&a]), json!({"op": "sweep", "orphans": true})] {
                assert!(home.assert_refuses(request, reason).message().contains("intent.json"));
            }
        }
    }
}

#[test]
fn a_session_that_another_covers_leaves_no_record() {
    let home = Dsh::new();
    home.subagent("grandchild", &home.subagent("child", &home.chat("a")));
    home.call(json!({"sessions": ["a", "child"]})).assert_ok();
    assert!(!home.exists("root/.session-delete"));
}

/// Each home with a database, in which a delete of `a` has stopped after saving its intent.
fn interrupted() -> impl Iterator<Item = (Rich, Family)> {
    Rich::each().filter_map(|home| {
        home.family("b");
        let a = home.family("a");
        home.obstructed(|| home.call(home.delete_request(&[&a])))?.assert_reason("partial");
        Some((home, a))
    })
}

#[test]
fn a_partial_delete_stays_listed_and_its_record_holds_no_text_or_path() {
    for (home, a) in interrupted() {
        home.list(json!({})).session(&a.session);
        let record = home.read_text(RECORD);
        assert!(record.contains(&a.session) && !record.contains("secret") && !record.contains(['/', '\\']));
    }
}

#[test]
fn a_sweep_leaves_a_chat_that_went_on_after_an_interrupted_delete() {
    for (home, a) in interrupted() {
        let text = secret("went on");
        home.fixture.say(&a.session, &text, THEN);
        let holders = sorted(&home.snapshot().holding(&text));

        home.sweep(false);

        assert_eq!(home.snapshot().holding(&text), holders);
        home.list(json!({})).session(&a.session);
        assert!(!home.exists(RECORD));
    }
}

#[test]
fn a_sweep_finishes_the_old_id_of_a_reused_key_and_leaves_the_new_one() {
    let home = OpenClaw::with_state_db();
    let old = Chat::named("a").with_id("0b0e6a52-6f0c-4c0e-9a57-3d1f6f0a1001");
    let new = home.chat("a");
    home.trajectory(&new);
    home.audit(&new);
    home.subagent("agent:work:subagent:s", &new);
    let reused = home.snapshot();
    home.write(&old.transcript(), old.transcript_text());
    home.audit(&old);
    home.write(RECORD, OPENCLAW_V1);
    home.sweep(false);
    reused.assert_restored();
}
