//! Beside a running gateway, and the `viaHost` exchange.

use super::*;

fn via_host(home: &OpenClaw, key: &str, step: &str) -> Reply {
    home.call(json!({"sessions": [key], "viaHost": step}))
}

/// Each call as `method key`.
fn calls(reply: &Reply) -> Vec<String> {
    let line = |call: &&Value| {
        [&call["method"], &call["params"]["key"]].map(|part| part.as_str().unwrap()).join(" ")
    };
    reply.assert_reason("call-host").items("calls").iter().map(line).collect()
}

#[test]
fn an_idle_conversation_goes_with_a_warning() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.run_gateway();
    let only_b = home.snapshot();
    assert!(home.delete(&home.chat("a").key).assert_ok().warns("host-running"));
    only_b.assert_restored();
}

#[test]
fn a_running_status_is_active_only_while_the_gateway_lives() {
    let home = OpenClaw::new();
    let a = home.chat_with("a", mid_run());
    home.run_gateway();
    home.assert_refuses(json!({"sessions": [a.key]}), "active");
    home.gateway_lock(&home.host_temp_name(), DEAD_PID);
    assert!(!home.delete(&a.key).assert_ok().warns("host-running"));
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_running_status_from_before_this_gateway_started_is_a_crashs_leftover() {
    let home = OpenClaw::new();
    let a = home.chat_with("a", json!({"status": "running", "updatedAt": THEN}));
    home.run_gateway();
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn another_homes_gateway_does_not_count() {
    let (home, other) = (OpenClaw::new(), OpenClaw::new());
    let lock = other.run_gateway();
    home.write(&lock, other.read(&lock));
    let a = home.chat_with("a", mid_run());
    assert!(!home.delete(&a.key).assert_ok().warns("host-running"));
}

#[test]
fn each_sign_of_a_turn_in_sqlite_is_active_only_while_the_gateway_lives() {
    let (home, _, only_b) = sqlite_with_bystander();
    let running = home.node_with("running", mid_run());
    let (queued, claimed) = (home.node("queued"), home.node("claimed"));
    home.agent_db().insert(json!([
        ["session_pending_inputs", {"session_key": queued.key, "session_id": queued.id, "state": "queued"}],
    ]));
    home.state_db().insert(json!([
        ["worker_session_placements", {
            "session_key": claimed.key, "session_id": claimed.id, "state": "local", "turn_claim_owner": "local",
            "turn_claim_id": "c", "turn_claim_run_id": "r", "turn_claim_generation": 1,
        }],
    ]));
    let idle = home.node_with("idle", json!({"activeWriterRunId": "stays set when idle"}));
    let in_a_turn = [running.key, queued.key, claimed.key];

    let gateway = home.run_sqlite_gateway();
    for key in &in_a_turn {
        home.assert_refuses(json!({"sessions": [key]}), "active");
    }
    assert!(home.delete(&idle.key).assert_ok().warns("host-running"));
    home.assert_nowhere(&idle.secret);

    drop(gateway);
    assert!(!home.call(json!({"sessions": in_a_turn})).assert_ok().warns("host-running"));
    only_b.assert_restored();
}

#[test]
fn the_exchange_remembers_ids_that_only_the_entry_gave() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.run_gateway();
    let only_b = home.snapshot();
    let old = Chat::named("a").with_id(&uuid("old"));
    home.write(&old.transcript(), old.transcript_text());
    let a = home.chat_with("a", json!({"usageFamilySessionIds": [old.id]}));
    let child = home.subagent("subagent:s", &a);
    let before = home.snapshot();

    let asked = via_host(&home, &a.key, "available");
    assert_eq!(sorted(&calls(&asked)), [&a, &child].map(|chat| format!("sessions.delete {}", chat.key)));
    let Diff { removed, edited, added } = before.changes();
    assert_eq!([removed, edited].concat(), NONE);
    assert!(added.iter().all(|path| path.starts_with("root/.session-delete")), "{added:?}");
    assert_eq!(home.snapshot().holding(&a.secret), before.holding(&a.secret), "the record holds no text");

    home.host_delete(&child);
    home.host_delete(&a);
    via_host(&home, &a.key, "done").assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_exchange_in_sqlite() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    home.index_memory(&a.memory_path(), &a.secret);
    let _gateway = home.run_sqlite_gateway();
    assert_eq!(calls(&via_host(&home, &a.key, "available")), ["sessions.delete agent:main:a"]);
    home.host_delete_node(&a);
    via_host(&home, &a.key, "done").assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn what_the_indexer_may_still_commit_is_listed_and_a_sweep_takes_it() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    let _gateway = home.run_sqlite_gateway();
    via_host(&home, &a.key, "available").assert_reason("call-host");
    home.host_delete_node(&a);
    let reply = via_host(&home, &a.key, "done");
    assert_eq!(reply.assert_ok().assert_kept(AGENT_DB, &["in-memory"])["table"], "memory_index_chunks");
    home.index_memory(&a.memory_path(), &a.secret);
    home.sweep(false).assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn the_exchange_finishes_although_the_calls_failed() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.run_gateway();
    let only_b = home.snapshot();
    let a = home.chat("a");
    via_host(&home, &a.key, "available").assert_reason("call-host");
    via_host(&home, &a.key, "done").assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_main_session_is_reset_instead_and_its_new_id_goes_too() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.run_gateway();
    let only_b = home.snapshot();
    let main = home.chat("main");
    assert_eq!(calls(&via_host(&home, &main.key, "available"))[0], "sessions.reset agent:main:main");
    home.rename(&main.transcript(), &main.file(&format!(".jsonl.reset.{STAMP}")));
    home.add(&main.with_id(&uuid("after the reset")), json!({}));
    via_host(&home, &main.key, "done").assert_ok();
    only_b.assert_restored();
}

#[test]
fn in_files_only_the_default_agents_main_session_is_reset() {
    let home = OpenClaw::new();
    let agents = json!({"list": [{"id": "main"}, {"id": "work", "default": true}]});
    home.write_json("root/openclaw.json", &json!({"agents": agents, "session": {"mainKey": "home"}}));
    home.run_gateway();
    for (key, method) in [("agent:work:home", "sessions.reset"), ("agent:main:home", "sessions.delete")] {
        home.chat(key);
        assert_eq!(calls(&via_host(&home, key, "available"))[0], format!("{method} {key}"));
    }
}

#[test]
fn a_conversation_in_mid_run_needs_stop_active_and_must_really_stop() {
    let home = OpenClaw::new();
    home.run_gateway();
    let a = home.chat_with("a", mid_run());
    let lock = home.lock(&a.transcript(), std::process::id());
    let request = |step: &str| json!({"sessions": [a.key], "viaHost": step, "stopActive": true});
    home.assert_refuses(json!({"sessions": [a.key], "viaHost": "available"}), "active");
    home.call(request("available")).assert_reason("call-host");
    home.call(request("done")).assert_reason("active");
    assert!(home.exists(&a.transcript()));

    home.remove(&lock);
    home.host_delete(&a);
    home.call(request("done")).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn no_call_is_asked_for_in_a_dry_run_after_a_refusal_or_without_a_gateway() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let lock = home.run_gateway();
    let before = home.snapshot();
    home.call(json!({"sessions": [a.key], "viaHost": "available", "dryRun": true})).assert_ok();
    before.assert_unchanged();
    let used = json!({"sessions": [a.key], "viaHost": "available", "ifIdleSince": THEN - 1});
    assert!(home.assert_refuses(used, "changed").items("calls").is_empty());

    home.remove(&lock);
    via_host(&home, &a.key, "available").assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn an_abandoned_exchange_is_finished_by_a_delete_or_a_sweep() {
    for finish in [json!({"sessions": ["agent:main:a"]}), json!({"op": "sweep"})] {
        let (home, ..) = with_bystander(OpenClaw::new());
        home.run_gateway();
        let only_b = home.snapshot();
        let a = home.chat("a");
        via_host(&home, &a.key, "available").assert_reason("call-host");
        home.drop_entry(&a);
        home.call(finish).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn sweep_drops_the_intent_when_the_user_went_on_with_the_chat() {
    let home = OpenClaw::new();
    home.run_gateway();
    let a = home.chat("a");
    let before = home.snapshot();
    via_host(&home, &a.key, "available").assert_reason("call-host");
    home.call(json!({"op": "sweep"})).assert_ok();
    before.assert_restored();
}

#[test]
fn it_is_erased_beside_a_gateway_only_if_that_has_dropped_it() {
    let home = OpenClaw::sqlite();
    let _gateway = home.run_sqlite_gateway();
    for (name, is_dropped) in [("a", true), ("b", false)] {
        let chat = home.node(name);
        let pass = |step| home.call(json!({"sessions": [chat.key], "viaHost": step}));
        pass("available").assert_reason("call-host");
        if is_dropped {
            home.host_delete_node(&chat);
        }
        let reply = pass("done");
        assert_eq!(
            (reply.assert_ok().warns("host-running"), reply.erased()),
            (!is_dropped, vec![is_dropped])
        );
        home.assert_nowhere(&chat.secret);
    }
}
