//! Data that nobody asked to lose.

use super::{generations, sqlite_with_bystander, with_bystander};
use crate::support::*;

fn now_text() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now() + std::time::Duration::from_secs(1))
        .to_string()
}

fn via_host(home: &OpenClaw, key: &str, step: &str, more: Value) -> Reply {
    home.call(merged(json!({"sessions": [key], "viaHost": step}), more))
}

#[test]
fn a_spawned_chat_that_the_user_can_type_in_stays() {
    for (home, add) in generations() {
        let a = add(&home, "a", json!({}));
        let [visible, subagent, acp] =
            ["dashboard:d", "subagent:s", "acp:c"].map(|name| add(&home, name, json!({"spawnedBy": a.key})));
        let listed = home.list(json!({}));
        assert_eq!(
            [&visible, &subagent].map(|chat| listed.session(&chat.key)["kind"].clone()),
            ["chat", "subagent"]
        );

        let reply = home.delete(&a.key);

        assert_eq!(reply.assert_ok().descendants(), [acp.key, subagent.key]);
        assert_eq!(reply.field("kept", "session"), [visible.key.as_str()]);
        assert_eq!(home.list(json!({})).field("sessions", "session"), [visible.key]);
        assert_ne!(home.snapshot().holding(&visible.secret), NONE);
        home.assert_nowhere(&subagent.secret);
    }
}

#[test]
fn the_gateway_is_told_which_id_and_time_were_checked() {
    for (home, add) in generations() {
        home.run_gateway();
        let a = add(&home, "a", json!({}));
        let asked = via_host(&home, &a.key, "available", json!({"ifIdleSince": THEN + DAY}));
        let expected = json!({
            "key": a.key, "deleteTranscript": true, "expectedSessionId": a.id, "expectedSessionUpdatedAt": THEN,
        });
        assert_eq!(asked["calls"][0]["params"], expected);
    }
}

#[test]
fn a_gateway_from_before_2026_7_gets_no_field_that_it_would_reject() {
    let home = OpenClaw::new();
    home.create_database("root/tasks/runs.sqlite", TASKS_SCHEMA);
    home.run_gateway();
    let a = home.chat("a");
    let asked = via_host(&home, &a.key, "available", json!({}));
    assert_eq!(asked["calls"][0]["params"], json!({"key": a.key, "deleteTranscript": true}));
}

#[test]
fn a_chat_begun_under_the_key_during_the_exchange_stays() {
    for name in ["a", "main"] {
        let home = OpenClaw::new();
        home.run_gateway();
        let old = home.chat(name);
        via_host(&home, &old.key, "available", json!({})).assert_reason("call-host");

        let new = old.with_id(&uuid("new"));
        home.add(&new, json!({}));
        home.append(
            &new.transcript(),
            jsonl(&[merged(message("the new chat"), json!({"timestamp": now_text()}))]),
        );

        home.assert_refuses(json!({"sessions": [old.key], "viaHost": "done"}), "changed");
    }
}

#[test]
fn a_chat_begun_under_the_key_during_the_exchange_stays_in_sqlite() {
    for name in ["a", "main"] {
        let home = OpenClaw::sqlite();
        let old = home.node(name);
        let _gateway = home.run_sqlite_gateway();
        via_host(&home, &old.key, "available", json!({})).assert_reason("call-host");

        let new = old.with_id(&uuid("new"));
        home.window(&new);
        home.agent_db().execute(&format!(
            "UPDATE session_nodes SET current_session_id = '{0}', entry_json = json_set(entry_json, '$.sessionId', '{0}')",
            new.id
        ));
        let prompt = merged(message("the new chat"), json!({"timestamp": now_text()}));
        home.agent_db()
            .insert(json!([["transcript_events", {"session_id": new.id, "seq": 2, "event_json": prompt}]]));
        let rows = home.agent_db().rows();

        via_host(&home, &old.key, "done", json!({})).assert_reason("changed");

        assert_eq!(home.agent_db().rows(), rows);
    }
}

#[test]
fn a_message_that_made_the_gateway_refuse_is_not_deleted_behind_its_back() {
    let home = OpenClaw::new();
    home.run_gateway();
    let a = home.chat("a");
    via_host(&home, &a.key, "available", json!({"ifIdleSince": THEN})).assert_reason("call-host");
    home.set_entry(&a, merged(home.entry(&a), json!({"updatedAt": THEN + 1})));
    home.assert_refuses(json!({"sessions": [a.key], "viaHost": "done", "ifIdleSince": THEN}), "changed");
}

#[test]
fn the_gateway_is_not_asked_to_remove_a_worktree_unless_the_caller_is() {
    let (home, ..) = sqlite_with_bystander();
    let work = home.write("root/worktrees/app/w1/uncommitted.txt", "work");
    let path = home.abs("root/worktrees/app/w1");

    home.state_db().insert(json!([["worktrees", {"id": "w1", "path": path}]]));
    let [a, c] =
        ["a", "c"].map(|name| home.node_with(name, json!({"worktree": {"id": "w1", "branch": "b"}})));
    let _gateway = home.run_sqlite_gateway();

    via_host(&home, &a.key, "available", json!({"dryRun": true}))
        .assert_ok()
        .assert_kept(&work, &["worktree"]);
    let reply = via_host(&home, &a.key, "available", json!({}));
    reply.assert_ok().assert_kept(&work, &["worktree"]);
    assert!(reply.items("calls").is_empty() && home.exists(&work));
    home.assert_nowhere(&a.secret);

    let planned = via_host(&home, &c.key, "available", json!({"removeWorktree": true, "dryRun": true}));
    assert!(planned.warns("removes-worktree") && planned["warnings"].to_string().contains("w1"));
    via_host(&home, &c.key, "available", json!({"removeWorktree": true})).assert_reason("call-host");
}

#[cfg(unix)]
#[test]
fn a_config_on_a_disk_that_is_not_mounted_is_refused() {
    for name in ["openclaw.json", "clawdbot.json"] {
        let home = OpenClaw::new();
        let live = Chat::named("live");
        home.write(&live.transcript(), live.transcript_text());
        home.remove("root/openclaw.json");
        home.symlink(&format!("root/{name}"), "unmounted/openclaw.json");

        let refused = home.assert_refuses(json!({"op": "sweep", "orphans": true}), "unreadable-store");
        assert!(refused.message().contains(name));
        home.assert_refuses(json!({"sessions": [live.key]}), "unreadable-store");
    }
}

#[test]
fn a_sandbox_keeps_its_row_and_its_folder_and_both_are_listed() {
    let (home, ..) = with_bystander(OpenClaw::with_state_db());
    let a = home.chat("a");
    let scope = format!("{}:workspace:{}", a.key, "0".repeat(32));
    let folders =
        [format!("agent-main-a-{}", &sha256(&a.key)[..8]), format!("workspace-{}", &sha256(&scope)[..32])];
    let uploads =
        folders.map(|folder| home.write(&format!("root/sandboxes/{folder}/media/photo.png"), "pixels"));
    home.write("root/sandboxes/agent-main-b-00000000/media/photo.png", "pixels");
    for (name, key) in [("box-1", &a.key), ("box-2", &scope)] {
        home.state_db()
            .insert(json!([["sandbox_registry_entries", {"container_name": name, "session_key": key}]]));
    }

    let reply = home.delete(&a.key);

    assert_eq!(reply.assert_ok().assert_kept(STATE_DB, &["worktree"])["table"], "sandbox_registry_entries");
    assert_eq!(
        home.state_db().query("SELECT container_name FROM sandbox_registry_entries"),
        ["box-1", "box-2"]
    );
    assert_eq!(reply.paths("kept").len(), 3);
    for upload in uploads {
        reply.assert_kept(&upload, &["worktree"]);
        assert!(home.exists(&upload));
    }
}

#[test]
fn an_upload_that_a_tool_only_listed_stays() {
    for (home, add) in generations() {
        let a = add(&home, "a", json!({}));
        let [listed, carried] = ["listed", "carried"]
            .map(|name| home.write(&format!("root/media/inbound/{}.png", uuid(name)), "pixels"));
        let output =
            json!({"type": "message", "message": {"role": "toolResult", "content": home.abs(&listed)}});
        let events = [output, message(&format!("[media attached: {}]", home.abs(&carried)))];
        if home.exists(AGENT_DB) {
            let row = |seq: usize| json!(["transcript_events", {"session_id": a.id, "seq": 10 + seq, "event_json": events[seq], "created_at": THEN}]);
            home.agent_db().insert(json!([row(0), row(1)]));
        } else {
            home.append(&a.transcript(), jsonl(&events));
        }

        home.delete(&a.key).assert_ok().assert_kept(&listed, &["unproven"]);

        assert_eq!([&listed, &carried].map(|file| home.exists(file)), [true, false]);
    }
}

/// A conversation in `main`'s database, under a key that does not name that agent.
fn guest_node(home: &OpenClaw, key: &str) -> Chat {
    let chat = Chat { key: key.into(), ..home.node("former") };
    home.agent_db().execute(&format!(
        "BEGIN; PRAGMA defer_foreign_keys = ON;
         UPDATE session_nodes SET session_key = '{key}' WHERE session_key = 'agent:main:former';
         UPDATE session_windows SET session_key = '{key}' WHERE session_key = 'agent:main:former'; COMMIT"
    ));
    chat
}

#[test]
fn a_live_node_whose_key_does_not_name_its_agent_is_no_orphan() {
    for key in ["global", "agent:ops:x"] {
        let (home, ..) = sqlite_with_bystander();
        let live = guest_node(&home, key);
        let archive = home.write(&live.file(&format!(".jsonl.reset.{STAMP}")), live.transcript_text());
        let rows = home.agent_db().rows();

        home.sweep(true);
        // An audit row still pairs the id with the key that it had.
        home.delete("agent:main:former");

        assert_eq!(home.agent_db().rows(), rows, "{key}");
        assert!(home.exists(&archive), "{key}");
    }
}

#[test]
fn the_history_of_a_live_global_session_is_no_orphan() {
    let home = OpenClaw::with_state_db();
    let live = Chat { key: "global".into(), ..Chat::named("now") };
    home.add(&live, json!({}));
    let [reset, deleted] = ["reset", "deleted"].map(|seed| live.with_id(&uuid(seed)));
    let audit = |chat: &Chat| {
        let row = json!({"agent_id": "main", "session_key": "global", "session_id": chat.id});
        home.state_db().insert(json!([["audit_events", row]]));
    };
    audit(&reset);
    home.write(&reset.file(&format!(".jsonl.reset.{STAMP}")), reset.transcript_text());
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();

    audit(&deleted);
    home.write(&deleted.file(&format!(".jsonl.deleted.{STAMP}")), deleted.transcript_text());
    home.sweep(false);
    before.assert_restored();
}

#[test]
fn a_node_in_another_agents_database_is_not_called_deleted() {
    let (home, ..) = sqlite_with_bystander();
    let guest = guest_node(&home, "agent:ops:x");
    home.audit(&guest);
    home.assert_refuses(json!({"sessions": [guest.key]}), "unsupported-version");
}

#[test]
fn a_reply_image_of_a_live_jobs_run_stays() {
    let home = OpenClaw::new();
    let job = home.chat("cron:job");
    let (id, run) = (uuid("image"), format!("{}:run:{}", job.key, uuid("run")));
    let image = home.write(&format!("root/media/outgoing/originals/{}.png", uuid("original")), "pixels");
    let record = json!({"attachmentId": id, "sessionKey": run, "original": {"path": home.abs(&image)}});
    home.write_json(&format!("root/media/outgoing/records/{id}.json"), &record);
    let before = home.snapshot();
    let a = home.chat("a");
    home.append(&a.transcript(), jsonl(&[message(&format!("/api/chat/media/outgoing/run/{id}/full"))]));

    let reply = home.delete(&a.key);

    before.assert_restored();
    reply.assert_ok().assert_kept(&image, &["shared"]);
}
