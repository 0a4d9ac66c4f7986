//! The earlier ids of a key, and the proof that ties each to it.

use super::*;

/// An earlier id of `chat`, whose transcript a reset renamed.
fn earlier(home: &OpenClaw, chat: &Chat) -> Chat {
    let old = chat.with_id(&uuid(&format!("earlier {}", chat.key)));
    home.write(&old.file(&format!(".jsonl.reset.{STAMP}")), old.transcript_text());
    old
}

/// Gives both `a` and `b` an earlier id that only `link` ties to its key. Only `a`'s may go.
#[track_caller]
fn assert_proves_ownership(link: impl Fn(&OpenClaw, &Chat, &Chat)) {
    let home = OpenClaw::with_state_db();
    let add = |name| {
        let chat = home.chat(name);
        link(&home, &chat, &earlier(&home, &chat));
        chat
    };
    add("b");
    let only_b = home.snapshot();
    let reply = home.delete(&add("a").key);
    assert!(!reply.assert_ok().warns("orphans"));
    only_b.assert_restored();
}

#[test]
fn the_usage_family_is_proof() {
    assert_proves_ownership(|home, chat, old| {
        home.add(chat, json!({"usageFamilySessionIds": [old.id, chat.id]}))
    });
}

#[test]
fn a_compaction_checkpoint_is_proof() {
    for side in ["preCompaction", "postCompaction"] {
        assert_proves_ownership(|home, chat, old| {
            home.write(&old.transcript(), old.transcript_text());
            home.add(
                chat,
                json!({"compactionCheckpoints": [{"summary": chat.secret, side: {"sessionId": old.id}}]}),
            );
        });
    }
}

#[test]
fn a_trajectory_is_proof() {
    assert_proves_ownership(|home, _, old| drop(home.trajectory(old)));
}

#[test]
fn an_outside_trajectory_is_proof() {
    assert_proves_ownership(|home, _, old| {
        let trajectory = home.write(&format!("traces/{}.jsonl", old.id), old.trajectory_text());
        home.pointer(old, &home.abs(&trajectory));
    });
}

#[test]
fn an_audit_row_is_proof() {
    assert_proves_ownership(|home, _, old| home.audit(old));
}

#[test]
fn a_stem_that_a_reset_reused_is_proof() {
    assert_proves_ownership(|home, chat, old| {
        home.rename(&chat.transcript(), &old.transcript());
        home.set_entry(chat, json!({"sessionId": chat.id, "sessionFile": home.abs(&old.transcript())}));
    });
}

#[test]
fn a_headers_parent_is_no_proof() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let stranger = Chat::named("stranger");
    home.write(&stranger.transcript(), stranger.transcript_text());
    let before = home.snapshot();
    for parent in [&b, &stranger] {
        let a = home.chat("a");
        let header = merged(a.header(), json!({"parentSession": home.abs(&parent.transcript())}));
        home.write(&a.transcript(), jsonl(&[header]));
        home.delete(&a.key).assert_ok();
        before.assert_restored();
    }
}

#[test]
fn history_with_no_proof_stays_and_brings_a_warning() {
    let (home, ..) = with_bystander(OpenClaw::new());
    earlier(&home, &Chat::named("a"));
    let before = home.snapshot();
    assert!(home.delete(&home.chat("a").key).assert_ok().warns("orphans"));
    before.assert_restored();
}

#[test]
fn an_earlier_id_that_a_survivor_uses_now_stays() {
    let (home, b, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat_with("a", json!({"usageFamilySessionIds": [b.id]}));
    home.delete(&a.key).assert_ok().assert_kept(&b.transcript(), &["shared"]);
    only_b.assert_restored();
}

#[test]
fn a_key_that_is_only_quoted_proves_nothing() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let (a, stranger) = (Chat::named("a"), Chat::named("stranger"));
    home.write(&stranger.transcript(), stranger.transcript_text());
    let [trajectory, _] = home.trajectory(&stranger);
    let quote = json!({"data": {"sessionKey": a.key}, "sessionId": stranger.id, "sessionKey": stranger.key});
    home.write(&trajectory, jsonl(&[quote]) + &stranger.trajectory_text());
    let before = home.snapshot();
    home.add(&a, json!({}));
    home.delete(&a.key).assert_ok();
    before.assert_restored();
}

#[test]
fn what_the_hosts_own_delete_left_goes_by_key() {
    let proofs: [fn(&OpenClaw, &Chat); 2] = [|home, chat| drop(home.trajectory(chat)), OpenClaw::audit];
    for prove in proofs {
        let (home, _, only_b) = with_bystander(OpenClaw::with_state_db());
        let a = home.chat("a");
        home.subagent("subagent:s", &a);
        prove(&home, &a);
        home.host_delete(&a);
        assert_eq!(home.delete(&a.key).assert_ok().descendants(), ["agent:main:subagent:s"]);
        only_b.assert_restored();
        home.assert_refuses(json!({"sessions": [a.key]}), "unknown");
    }
}

#[test]
fn history_that_a_fork_borrows_is_still_known_by_its_trajectory() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let old = earlier(&home, &a);
    let [trajectory, _] = home.trajectory(&old);
    let fork = home.chat_with("f", json!({"usageFamilyKey": a.key, "usageFamilySessionIds": [old.id]}));
    home.call(json!({"sessions": [a.key], "dryRun": true})).assert_kept(&trajectory, &["shared"]);
    home.call(json!({"sessions": [a.key, fork.key]})).assert_ok();
    only_b.assert_restored();
}
