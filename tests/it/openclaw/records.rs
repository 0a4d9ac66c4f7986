//! Run records and the other rows of the state database.

use super::*;

/// Rows that state schemas 1 and 18 both have.
fn add_common_rows(home: &OpenClaw, chat: &Chat) {
    let Chat { key, id, secret, .. } = chat;
    let (acp_id, text) = (uuid(&format!("acp {key}")), json!({"text": secret}));
    home.audit(chat);
    home.state_db().insert(json!([
        ["acp_replay_sessions", {"session_id": acp_id, "session_key": key}],
        ["acp_replay_events", {"session_id": acp_id, "seq": 1, "session_key": key, "update_json": text}],
        ["acp_sessions", {"session_key": key, "session_id": id, "last_error": secret}],
        ["delivery_queue_entries", {"id": id, "session_key": key, "entry_json": text}],
        ["current_conversation_bindings", {"binding_key": id, "target_session_key": key, "record_json": text}],
        ["managed_outgoing_image_records", {"attachment_id": id, "session_key": key, "record_json": text}],
    ]));
}

fn task_rows(parent: &Chat, child: &Chat) -> Value {
    let id = &child.id;
    json!([
        ["task_runs", {
            "task_id": id, "runtime": "subagent", "requester_session_key": parent.key, "owner_key": parent.key,
            "child_session_key": child.key, "parent_flow_id": id, "task": child.secret, "status": "succeeded",
        }],
        ["task_delivery_state", {"task_id": id, "requester_origin_json": {"to": parent.key}}],
    ])
}

fn flow_rows(parent: &Chat, child: &Chat) -> Value {
    json!([["flow_runs", {
        "flow_id": child.id, "sync_mode": "task_mirrored", "owner_key": parent.key, "goal": child.secret,
    }]])
}

/// A sub-agent's run record, and the attachment folder that it names.
fn run_record(home: &OpenClaw, parent: &Chat, child: &Chat) -> Value {
    let folder = format!("root/workspace/.openclaw/attachments/{}", uuid(&child.id));
    home.write(&format!("{folder}/brief.txt"), &child.secret);
    json!({
        "runId": child.id, "childSessionKey": child.key, "requesterSessionKey": parent.key,
        "task": child.secret, "attachmentsDir": home.abs(&folder),
    })
}

fn add_run_rows(home: &OpenClaw, parent: &Chat, child: &Chat) {
    home.state_db().insert(task_rows(parent, child));
    home.state_db().insert(flow_rows(parent, child));
    home.state_db().insert(json!([["subagent_runs", {
        "run_id": child.id, "child_session_key": child.key, "requester_session_key": parent.key,
        "controller_session_key": parent.key, "payload_json": run_record(home, parent, child),
    }]]));
}

/// Adds `a` after a bystander whose key starts alike, and deletes it.
#[track_caller]
fn assert_only_its_records_go(home: &OpenClaw, add: impl Fn(&str) -> Vec<Chat>) {
    add("a2");
    let bystander = home.snapshot();
    let tree = add("a");
    home.delete(&tree[0].key).assert_ok();
    bystander.assert_restored();
    tree.iter().for_each(|chat| home.assert_nowhere(&chat.secret));
}

#[test]
fn every_table_of_2026_7() {
    let home = OpenClaw::with_state_db();
    assert_only_its_records_go(&home, |name| {
        let chat = home.chat(name);
        let child = home.subagent(&format!("subagent:{name}"), &chat);
        add_common_rows(&home, &chat);
        add_run_rows(&home, &chat, &child);
        let (key, text) = (&chat.key, json!({"text": chat.secret}));
        home.state_db().insert(json!([
            ["commitments", {"id": name, "session_key": key, "record_json": text}],
            ["command_log_entries", {"id": name, "session_key": key, "entry_json": text}],

            ["tui_last_sessions", {"scope_key": name, "session_key": key}],
        ]));
        vec![chat, child]
    });
}

#[test]
fn every_table_of_2026_9() {
    let home = OpenClaw::sqlite();
    assert_only_its_records_go(&home, |name| {
        let chat = home.node(name);
        let child = home.subagent_node(&format!("subagent:{name}"), &chat);
        add_common_rows(&home, &chat);
        add_run_rows(&home, &chat, &child);
        let (key, id, text) = (&chat.key, &chat.id, json!({"text": chat.secret}));
        home.state_db().insert(json!([
            ["session_state_events", {"session_key": key, "session_id": id, "summary": chat.secret}],
            ["session_state_heads", {"session_key": key, "agent_id": "main"}],
            ["session_watch_cursors", {"watcher_session_key": key, "target_session_key": child.key}],
            ["session_upstream_links", {"session_key": key, "agent_id": "main", "upstream_ref_json": text}],
            ["worker_session_placements", {"session_id": id, "session_key": key, "state": "local"}],
            ["operator_approvals", {
                "approval_id": name, "resolution_ref": &sha256(name)[..43], "source_session_key": key,
                "presentation_json": text,
            }],
        ]));
        vec![chat, child]
    });
}

#[test]
fn the_separate_stores_of_2026_4() {
    let home = OpenClaw::new();
    let tasks = home.create_database("root/tasks/runs.sqlite", TASKS_SCHEMA);
    let flows = home.create_database("root/flows/registry.sqlite", FLOWS_SCHEMA);
    let runs = home.write_json("root/subagents/runs.json", &json!({"version": 2, "runs": {}}));
    assert_only_its_records_go(&home, |name| {
        let chat = home.chat(name);
        let child = home.subagent(&format!("subagent:{name}"), &chat);
        tasks.insert(task_rows(&chat, &child));
        flows.insert(flow_rows(&chat, &child));
        home.edit_json(&runs, |store| store["runs"][&child.id] = run_record(&home, &chat, &child));
        vec![chat, child]
    });
}

#[test]
fn a_sub_agent_alone_takes_its_run_and_not_its_siblings() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    assert_only_its_records_go(&home, |name| {
        let child = home.subagent(&format!("subagent:{name}"), &b);
        add_run_rows(&home, &b, &child);
        vec![child]
    });
}

#[test]
fn rows_that_are_still_only_in_the_wal() {
    let (home, _, only_b) = with_bystander(OpenClaw::with_state_db());
    let a = home.chat("a");
    let mut host = home.state_db().open();
    host.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    insert_rows(&mut host, json!([["commitments", {"session_key": a.key, "suggested_text": a.secret}]]));
    drop(host);
    let wal = format!("{STATE_DB}-wal");
    assert_eq!(home.snapshot().holding(&a.secret), [&a.transcript(), INDEX, &wal]);

    let planned = home.call(json!({"sessions": [a.key], "dryRun": true}));
    assert!(planned.paths("edited").contains(&STATE_DB.into()));
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
    only_b.assert_restored();
}

#[test]
fn rows_outlive_their_agents_folder_and_go_by_key() {
    for home in [OpenClaw::with_state_db(), OpenClaw::sqlite()] {
        assert_only_its_records_go(&home, |name| {
            let chat = Chat::named(&format!("agent:removed:{name}"));
            add_common_rows(&home, &chat);
            vec![chat]
        });
        assert!(!home.exists("root/agents/removed"));
    }
}

#[test]
fn an_attachments_folder_is_removed_only_where_the_host_makes_them() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    home.write("root/workspace/report.md", "the user's");
    home.write("root/workspace/.openclaw/attachments/another/brief.txt", "another run's");
    home.write("documents/report.md", "the user's");
    let before = home.snapshot();
    for folder in ["root", "root/workspace", "root/workspace/.openclaw/attachments", SESSIONS, "documents"] {
        let child = home.subagent("subagent:s", &b);
        home.state_db().insert(json!([["subagent_runs", {
            "run_id": "r", "child_session_key": child.key, "payload_json": {"attachmentsDir": home.abs(folder)},
        }]]));
        home.delete(&child.key).assert_ok();
        before.assert_restored();
    }
}

fn cron_run(job: &str, n: u8) -> Chat {
    let id = uuid(&format!("{job} {n}"));
    Chat::named(&format!("cron:{job}:run:{id}")).with_id(&id)
}

#[test]
fn cron_rows_of_2026_7_prove_and_go_with_their_runs() {
    let home = OpenClaw::with_state_db();
    let add_run = |job: &str, n| {
        let run = cron_run(job, n);
        home.write(&run.transcript(), run.transcript_text());
        home.state_db().insert(json!([["cron_run_logs", {
            "job_id": job, "seq": n, "ts": THEN, "summary": run.secret, "session_id": run.id, "session_key": run.key,
        }]]));
        run
    };
    assert_only_its_records_go(&home, |job| {
        let own = home.chat(&format!("cron:{job}"));
        home.state_db().insert(json!([["task_runs", {
            "task_id": job, "runtime": "cron", "source_id": job, "requester_session_key": "", "owner_key": "",
            "progress_summary": own.secret,
        }]]));
        vec![own, add_run(job, 1), add_run(job, 2)]
    });

    let before = home.snapshot();
    home.delete(&add_run("a2", 3).key).assert_ok();
    before.assert_restored();
}

#[test]
fn the_cron_run_log_of_2026_4_loses_only_that_runs_line() {
    let home = OpenClaw::new();
    let runs = [1, 2, 3].map(|n| cron_run("job", n));
    let line = |run: &Chat| {
        format!(
            "{}\r\n",
            json!({"jobId": "job", "summary": run.secret, "sessionId": run.id, "sessionKey": run.key})
        )
    };
    let job = home.chat("cron:job");
    runs.iter().for_each(|run| home.add(run, json!({})));
    let log = home.write("root/cron/runs/job.jsonl", runs.iter().map(line).collect::<String>());

    home.delete(&runs[1].key).assert_ok();
    assert_eq!(home.read_text(&log), line(&runs[0]) + &line(&runs[2]));
    home.delete(&job.key).assert_ok();
    runs.iter().for_each(|run| home.assert_nowhere(&run.secret));
}

#[test]
fn a_state_database_that_is_damaged_or_newer_is_refused() {
    let home = OpenClaw::with_state_db();
    let a = home.chat("a");
    home.state_db().execute("PRAGMA user_version = 77");
    assert!(
        home.assert_refuses(json!({"sessions": [a.key]}), "unsupported-version").message().contains("77")
    );
    home.write(STATE_DB, "not a database ".repeat(100));
    home.assert_refuses(json!({"sessions": [a.key]}), "unreadable-store");
}

#[test]
fn a_live_jobs_runs_keep_their_records_though_they_have_no_entry() {
    let home = OpenClaw::with_state_db();
    let (run, owner) = (cron_run("job", 1), Chat::named("a"));
    home.chat("cron:job");
    home.state_db().insert(json!([
        ["cron_run_logs", {"job_id": "job", "seq": 1, "session_id": run.id, "session_key": run.key}],
        ["task_runs", {
            "task_id": "t1", "runtime": "cron", "source_id": "job", "owner_key": owner.key, "child_session_key": run.key,
        }],
        ["task_runs", {"task_id": "t2", "runtime": "cron", "source_id": "job", "owner_key": ""}],
    ]));
    let before = home.snapshot();
    // The chat in which the job was set up, and the job's key under the agent that ran it before.
    for name in ["a", "agent:former:cron:job"] {
        home.delete(&home.chat(name).key).assert_ok();
        // The database may be compacted, because its bytes have the key.
        assert!(before.changes().edited.iter().all(|path| path == STATE_DB));
        assert_eq!(home.snapshot().rows(STATE_DB), before.rows(STATE_DB));
    }
}

#[test]
fn the_acp_ledger_and_the_commitments_lose_it_and_so_does_an_image_that_only_the_ledger_names() {
    for ending in ["", ".migrated"] {
        let home = OpenClaw::new();
        let ledger = home.write(&format!("root/acp/event-ledger.json{ending}"), r#"{"sessions": {}}"#);
        let commitments =
            home.write(&format!("root/commitments/commitments.json{ending}"), r#"{"commitments": []}"#);
        let add = |name: &str| {
            let chat = home.chat(name);
            let events = [name, "both"].map(|image| {
                let image = home.write(&format!("root/media/outbound/{}.png", uuid(image)), "pixels");
                let content = json!({"uri": home.abs(&image), "text": chat.secret});
                json!({"update": {"sessionUpdate": "user_message_chunk", "content": content}})
            });
            home.edit_json(&ledger, |it| {
                it["sessions"][name] = json!({"sessionKey": chat.key, "events": events})
            });
            let commitment = json!({"sessionKey": chat.key, "reason": chat.secret});
            home.edit_json(&commitments, |it| it["commitments"].as_array_mut().unwrap().push(commitment));
            chat
        };
        add("b");
        let only_b = home.snapshot();
        let a = add("a");
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn an_image_stays_if_a_damaged_ledger_names_it() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let [shared, own] = ["shared", "own"].map(|name| {
        let image = home.write(&format!("root/media/outbound/{}.png", uuid(name)), "pixels");
        home.append(&a.transcript(), jsonl(&[message(&home.abs(&image))]));
        image
    });
    let sent =
        json!({"update": {"sessionUpdate": "user_message_chunk", "content": {"uri": home.abs(&shared)}}});
    let ledger = json!({"sessions": {"b": {"sessionKey": b.key, "events": [sent]}}}).to_string();
    home.write("root/acp/event-ledger.json", &ledger[..ledger.len() - 1]);

    home.delete(&a.key).assert_ok().assert_kept(&shared, &["shared"]);

    assert_eq!([home.exists(&shared), home.exists(&own)], [true, false]);
}

#[test]
fn a_cron_log_row_with_neither_id_nor_key_goes_with_its_job() {
    let home = OpenClaw::with_state_db();
    let add = |job: &str| {
        let own = home.chat(&format!("cron:{job}"));
        home.state_db().insert(json!([
            ["cron_run_logs", {"job_id": job, "seq": 1, "summary": own.secret}],
            ["cron_run_logs", {"job_id": job, "seq": 2, "error": own.secret}],
        ]));
        own
    };
    add("b");
    let only_b = home.snapshot();
    let a = add("a");
    let planned = home.call(json!({"sessions": [a.key], "dryRun": true}));
    assert_eq!(planned.assert_ok().paths("kept"), NONE);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_cron_log_row_with_only_an_id_goes_with_that_conversation() {
    let home = OpenClaw::with_state_db();
    assert_only_its_records_go(&home, |name| {
        let chat = home.chat(name);
        let row = json!({"job_id": "job", "session_id": chat.id, "summary": chat.secret});
        home.state_db().insert(json!([["cron_run_logs", row]]));
        vec![chat]
    });
}

#[test]
fn a_cron_job_takes_what_is_all_that_names_a_run() {
    let home = OpenClaw::with_state_db();
    assert_only_its_records_go(&home, |job| {
        let [in_file, in_row] = [1, 2].map(|n| cron_run(job, n));
        let image = home.write(&format!("root/media/outgoing/originals/{}.png", uuid(job)), &in_file.secret);
        let record = json!({"sessionKey": in_file.key, "original": {"path": home.abs(&image)}});
        home.write_json(&format!("root/media/outgoing/records/{}.json", in_file.id), &record);
        let undelivered =
            json!({"id": job, "session_key": in_row.key, "entry_json": {"text": in_row.secret}});
        home.state_db().insert(json!([["delivery_queue_entries", undelivered]]));
        vec![home.chat(&format!("cron:{job}"))]
    });
}

#[test]
fn a_run_that_the_gateway_writes_back_is_listed_until_a_sweep_without_it() {
    let in_rows: fn(&OpenClaw, &Chat, &Chat) = |home, parent, child| {
        home.state_db().insert(json!([["subagent_runs", {
            "run_id": child.id, "child_session_key": child.key, "requester_session_key": parent.key,
            "task": child.secret,
        }]]));
    };
    let in_file: fn(&OpenClaw, &Chat, &Chat) = |home, parent, child| {
        let run =
            json!({"childSessionKey": child.key, "requesterSessionKey": parent.key, "task": child.secret});
        home.write_json("root/subagents/runs.json", &json!({"runs": {"r": run}}));
    };
    for (place, save) in [(STATE_DB, in_rows), ("root/subagents/runs.json", in_file)] {
        let (home, b, _) = with_bystander(OpenClaw::with_state_db());
        let a = home.chat("a");
        let child = home.subagent("subagent:s", &a);
        save(&home, &a, &child);
        let lock = home.run_gateway();
        let request = |step: &str| json!({"sessions": [a.key], "viaHost": step});
        home.call(request("available")).assert_reason("call-host");
        home.host_delete(&child);
        home.host_delete(&a);
        home.call(request("done")).assert_ok().assert_kept(place, &["in-memory"]);
        home.assert_nowhere(&child.secret);

        // Nothing is there to find yet, and this sweep must not take that for the end.
        home.sweep(false).assert_ok().assert_kept(place, &["in-memory"]);
        save(&home, &a, &child);
        home.remove(&lock);
        assert_eq!(home.sweep(false).assert_ok().paths("kept"), NONE);
        home.assert_nowhere(&child.secret);
        assert!(home.exists(&b.transcript()) && !home.exists("root/.session-delete"));
    }
}

#[test]
fn a_gateway_that_started_after_the_delete_remembers_no_run() {
    let home = OpenClaw::with_state_db();
    let a = home.chat("a");
    add_run_rows(&home, &a, &home.subagent("subagent:s", &a));
    home.run_gateway();
    home.delete(&a.key).assert_ok().assert_kept(STATE_DB, &["in-memory"]);
    home.set_mtime("root/.session-delete/intent.json", THEN);
    assert_eq!(home.sweep(false).assert_ok().paths("kept"), NONE);
    assert!(!home.exists("root/.session-delete"));
}
