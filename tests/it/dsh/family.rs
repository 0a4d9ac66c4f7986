//! Sub-agents, forks and mentions.

use super::*;

#[test]
fn sub_agents_go_at_any_depth_in_any_project_and_generation() {
    let (home, b, _) = with_bystander();
    home.subagent("of-b", &b);
    let only_b = home.snapshot();
    let a = home.chat("a");
    let child = home.subagent(&uuid("child"), &a);
    home.chat_with("seeded", json!({"parentSession": "a", "origin": "subagent", "isSeeded": true}));
    let old = home.chat_with("old", json!({"parentSession": child.id, "origin": "subagent", "version": 3}));
    home.rename(&old.log(), "root/sessions/--other--/old/session.v3.jsonl.zstd");
    home.remove(&old.dir);
    assert_eq!(home.delete("a").assert_ok().descendants(), sorted(&[&child.id, "old", "seeded"]));
    only_b.assert_restored();
}

#[test]
fn a_fork_stays_with_its_own_sub_agents_and_is_reported() {
    let home = Dsh::new();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    let fork = home.fork(&uuid("a fork with a bare id"), &a);
    home.subagent("of-the-fork", &fork);
    let before = home.snapshot();
    let reply = home.delete("a");
    assert_eq!(reply.assert_ok().assert_kept(&fork.log(), &["fork"])["session"], fork.id);
    before.assert_changes(&[a.files(), child.files()].concat(), &[WORKSPACE]);
    assert_eq!(home.workspace_ids(), [fork.id]);
}

#[test]
fn a_fork_of_a_fork_has_a_copy_too() {
    let home = Dsh::new();
    let a = home.chat("a");
    home.fork("second", &home.fork("first", &a));
    assert_eq!(home.delete("a").assert_ok().field("kept", "session"), ["first", "second"]);
}

#[test]
fn a_fork_does_not_own_the_sub_agents_that_it_inherited() {
    for damaged in [false, true] {
        let (home, b, _) = with_bystander();
        let child = home.subagent("child", &b);
        if damaged {
            home.write(&child.log(), "not zstd");
        }
        let before = home.snapshot();
        assert_eq!(home.delete(&home.fork("fork", &b).id).assert_ok().descendants(), NONE);
        before.assert_restored();
    }
}

#[test]
fn a_child_with_a_damaged_header_is_found_in_its_parents_catalog() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    home.subagent("grandchild", &child);
    home.write(&child.log(), "not zstd");
    let external = json!({"version": 0, "childId": "has-no-log", "mode": "external"});
    home.log_events(&a, &[event("subagent/catalog", external)]);
    home.delete("a").assert_ok();
    only_b.assert_restored();
}

#[test]
fn or_in_its_parents_checkpoint_when_that_log_is_damaged_too() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    let catalog = json!({"inheritedEventCount": 0, "head": {"values": [catalog_event(&child)["data"]]}});
    home.edit_json(&a.checkpoint(), |file| {
        file["record"]["rows"]["subagentCatalog"] = json!({"ver": 6, "val": catalog})
    });
    home.write(&a.log(), "not zstd");
    home.write(&child.log(), "not zstd");
    assert_eq!(home.delete("a").assert_ok().descendants(), ["child"]);
    only_b.assert_restored();
}

#[test]
fn a_sound_header_outranks_a_catalog() {
    let (home, b, only_b) = with_bystander();
    let a = home.chat("a");
    home.log_events(&a, &[catalog_event(&b)]);
    home.delete("a").assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_cycle_of_parents_ends() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat_with("a", json!({"parentSession": "c", "origin": "subagent"}));
    home.subagent("c", &a);
    assert_eq!(home.list(json!({})).field("sessions", "session"), ["a", "b", "c"]);
    assert_eq!(home.delete("a").assert_ok().descendants(), ["c"]);
    only_b.assert_restored();
}

#[test]
fn without_cascade_a_sub_agent_stays() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.subagent("child", &a);
    let before = home.snapshot();
    home.call(json!({"sessions": ["a"], "cascade": false})).assert_ok();
    before.assert_changes(&a.files(), &[WORKSPACE]);
}

#[test]
fn deleting_a_sub_agent_reports_the_copy_in_its_parent() {
    let (home, b, _) = with_bystander();
    let child = home.subagent("child", &b);
    let before = home.snapshot();
    assert_eq!(home.delete("child").assert_ok().assert_kept(&b.log(), &["parent"])["session"], "b");
    before.assert_changes(&child.files(), &[]);
}

#[test]
fn a_conversation_that_mentions_it_is_reported() {
    let (home, b, _) = with_bystander();
    let source = json!({"kind": "session-reference", "form": "recall", "references": [{"sessionId": "a"}]});
    let content = json!([{"type": "text", "text": secret("a")}]);
    home.log_events(&b, &[event("user/message", json!({"source": source, "content": content}))]);
    home.chat("unrelated");
    let before = home.snapshot();
    assert_eq!(home.delete(&home.chat("a").id).assert_ok().field("kept", "session"), ["b"]);
    before.assert_restored();
}

#[test]
fn a_batch_counts_a_covered_session_once_and_goes_on_after_a_refusal() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let files = [home.subagent("child", &a).files(), home.fork("fork", &a).files(), a.files()].concat();
    let size: usize = files.iter().map(|file| home.read(file).len()).sum();
    let reply = home.call(json!({"sessions": ["child", "missing", "a", "", "fork", "a"]}));
    assert_eq!(reply.assert_reason("unknown").outcomes(), ["ok", "unknown", "ok", "invalid-id", "ok", "ok"]);
    assert_eq!(reply["bytes"], size);
    assert_eq!(reply.paths("kept"), NONE);
    only_b.assert_restored();
}

#[test]
fn a_fork_of_a_deleted_fork_still_has_its_copy() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    home.fork("second", &home.fork("first", &a));
    home.fork("unrelated", &home.fork("of-b", &b));
    home.call(json!({"sessions": ["first", "of-b"]})).assert_ok();
    assert_eq!(home.delete("a").assert_ok().field("kept", "session"), ["second"]);
}

#[test]
fn too_much_to_read_for_quotes_is_a_warning_unless_all_is_searched() {
    const PADDING: u32 = 20 << 20;
    let home = Dsh::new();
    let [a, c, b] = ["a", "c", "b"].map(|id| home.chat(id));
    // A frame that zstd skips.
    home.append(&b.log(), [[0x50, 0x2A, 0x4D, 0x18], PADDING.to_le_bytes()].concat());
    let log = std::fs::File::options().write(true).open(home.path(&b.log())).unwrap();
    log.set_len(log.metadata().unwrap().len() + u64::from(PADDING)).unwrap();

    let (usual, all) = (home.delete(&a.id), home.call(json!({"sessions": [c.id], "verify": "all"})));

    assert_eq!((usual.assert_ok().warns("mentions-unchecked"), usual.erased()), (true, vec![false]));
    assert_eq!((all.assert_ok().warns("mentions-unchecked"), all.erased()), (false, vec![true]));
    assert!(!home.exists(&a.dir) && !home.exists(&c.dir));
}
