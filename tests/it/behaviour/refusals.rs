//! `active`, `changed` and `unreadable-store`: each changes nothing, and ends when its cause does.

use super::*;

/// Adds a bystander, then a conversation and its sub-agent. The snapshot has only the bystander.
fn tree_beside_a_bystander(home: &Rich) -> (Snapshot, [String; 2]) {
    let b = home.fixture.chat("b");
    home.fixture.say(&b, "long after the others", THEN + 9 * DAY);
    let only_b = home.snapshot();
    let a = home.fixture.chat("a");
    let child = home.fixture.subagent("child", &a);
    (only_b, [a, child])
}

#[test]
fn a_live_writer_anywhere_in_the_tree_is_active_until_it_stops() {
    for home in Rich::each() {
        let (only_b, [a, child]) = tree_beside_a_bystander(&home);
        let is_active = || home.list(json!({})).session(&a)["active"].clone();
        for writing in [&a, &child] {
            let _turn = home.fixture.begin_turn(writing);
            assert_delete_refuses(&home, json!({"sessions": [a]}), "active");
            let preview = home.call(json!({"sessions": [a], "dryRun": true, "assumeIdle": true}));
            assert_eq!(preview.assert_ok().descendants(), [child.as_str()]);
            assert_eq!(is_active(), true);
        }
        assert_eq!(is_active(), false);
        home.delete(&a).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_session_that_the_caller_knows_to_be_live_refuses_its_tree() {
    for home in Rich::each() {
        let (_, tree) = tree_beside_a_bystander(&home);
        for live in &tree {
            assert_delete_refuses(&home, json!({"sessions": [tree[0]], "liveSessions": [live]}), "active");
        }
    }
}

#[test]
fn an_active_session_does_not_stop_the_rest_of_a_batch() {
    for home in Rich::each() {
        let b = home.fixture.chat("b");
        let turn = home.fixture.begin_turn(&b);
        let only_b = home.snapshot();
        let reply = home.call(json!({"sessions": [b, home.fixture.chat("a")]}));
        assert_eq!(reply.assert_reason("active").outcomes(), ["active", "ok"]);
        // The intent stays for as long as the host may write something back.
        if reply.field("kept", "why").contains(&"in-memory".into()) {
            drop(turn);
            home.sweep(false);
        }
        only_b.assert_restored();
    }
}

#[test]
fn a_tree_that_was_used_after_if_idle_since_is_changed() {
    for home in Rich::each() {
        let (only_b, [a, child]) = tree_beside_a_bystander(&home);
        for (session, at) in [(&a, THEN + DAY), (&child, THEN + 2 * DAY)] {
            home.fixture.say(session, "one more thing", at);
            assert_delete_refuses(&home, json!({"sessions": [a], "ifIdleSince": at - 1}), "changed");
            assert_eq!(home.list(json!({})).session(&a)["updatedAt"], at);
        }
        home.call(json!({"sessions": [a], "ifIdleSince": THEN + 2 * DAY})).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn an_unreadable_store_is_refused_and_named_until_it_is_mended() {
    for home in Rich::each() {
        let Some(store) = home.fixture.essential_store() else { continue };
        let (only_b, [a, _]) = tree_beside_a_bystander(&home);
        let (sound, name) = (home.read(store), store.rsplit('/').next().unwrap());
        for damaged in [&sound[..sound.len() / 2], &b"neither JSON nor a database\n".repeat(40)] {
            home.write(store, damaged);
            let reply = assert_delete_refuses(&home, json!({"sessions": [a]}), "unreadable-store");
            assert!(reply.message().contains(name), "{}", reply.message());
            home.assert_refuses(json!({"op": "sweep", "orphans": true}), "unreadable-store");
        }
        home.write(store, sound);
        home.delete(&a).assert_ok();
        only_b.assert_restored();
    }
}
