//! Names that differ only in letter case. Windows and macOS usually take them for one, and Linux for two;
//! each test holds on both kinds of disk.

use crate::support::*;

fn ignores_case(home: &Home) -> bool {
    home.exists("ROOT")
}

#[test]
fn a_transcript_that_a_survivor_names_in_other_case_stays_if_it_is_the_same_file() {
    let spellings = [
        "root/agents/main/sessions/SHARED.jsonl",
        "root/agents/MAIN/sessions/shared.jsonl",
        "root/Agents/main/Sessions/shared.jsonl",
    ];
    for spelling in spellings {
        let home = OpenClaw::new();
        let shared = home.write(&format!("{SESSIONS}/shared.jsonl"), jsonl(&[message("text")]));
        let a = home.chat_with("a", json!({"sessionFile": home.abs(&shared)}));
        home.chat_with("b", json!({"sessionFile": home.abs(spelling)}));
        let reply = home.delete(&a.key);
        reply.assert_ok();
        // An agent's id means the same in any case, on any disk.
        let is_shared = ignores_case(&home) || spelling.contains("MAIN");
        assert_eq!(home.exists(&shared), is_shared, "{spelling}: {:#}", reply.json);
    }
}

#[test]
fn so_does_one_in_a_subfolder_that_is_spelled_in_two_ways() {
    let home = OpenClaw::new();
    let shared = home.write(&format!("{SESSIONS}/old/shared.jsonl"), jsonl(&[message("text")]));
    let a = home.chat_with("a", json!({"sessionFile": "old/shared.jsonl"}));
    home.chat_with("b", json!({"sessionFile": "Old/shared.jsonl"}));
    home.delete(&a.key).assert_ok();
    assert_eq!(home.exists(&shared), ignores_case(&home));
}

#[test]
fn a_transcript_that_its_entry_names_in_other_case_goes_if_it_is_the_same_file() {
    let home = OpenClaw::new();
    let file = home.write(&format!("{SESSIONS}/notes.jsonl"), jsonl(&[message("text")]));
    let a = home.chat_with("a", json!({"sessionFile": "Notes.jsonl"}));
    home.delete(&a.key).assert_ok();
    assert_eq!(home.exists(&file), !ignores_case(&home));
}

#[test]
fn a_configured_store_in_other_case_is_not_a_second_store() {
    let home = OpenClaw::new();
    let store = home.abs("root/agents/{agentId}/Sessions/sessions.json");
    home.write_json("root/openclaw.json", &json!({"session": {"store": store}}));
    home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    let reply = home.delete(&a.key);
    assert_eq!(reply.assert_ok().paths("removed"), [a.transcript()]);
    assert_eq!(reply.paths("edited"), [INDEX]);
    only_b.assert_restored();
}

#[test]
fn a_root_in_other_case_is_not_a_moved_home() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let outside = home.write(&format!("traces/{}.jsonl", a.id), a.trajectory_text());
    home.pointer(&a, &home.abs(&outside));
    let request = json!({"root": home.path("ROOT"), "sessions": [a.key]});
    if ignores_case(&home) {
        home.call(request).assert_ok();
        home.assert_nowhere(&a.secret);
    } else {
        home.assert_refuses(request, "unreadable-store");
    }
}

#[test]
fn a_dsh_id_in_other_case_is_unknown_and_has_no_sub_agents() {
    let home = Dsh::new();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    let catalog = json!({"inheritedEventCount": 0, "head": {"values": [catalog_event(&child)["data"]]}});
    home.edit_json(&a.checkpoint(), |file| {
        file["record"]["rows"]["subagentCatalog"] = json!({"ver": 6, "val": catalog})
    });
    home.write(&child.log(), "not zstd");
    home.assert_refuses(json!({"sessions": ["A"]}), "unknown");
}
