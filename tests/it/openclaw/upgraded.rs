//! Homes that moved from files to SQLite, wholly or in part.

use super::*;

const ARCHIVE: &str = "root/agents/main/session-sqlite-import-archive";

/// A conversation as `doctor --fix` leaves it, with an id from before a reset.
fn add_imported(home: &OpenClaw, name: &str) -> Chat {
    let chat = home.node(name);
    let imported =
        |file: String, content: String| home.write(&format!("{ARCHIVE}/{file}.imported-{THEN}"), content);
    let stem = format!("{}.{}", chat.key.replace(':', "_"), chat.id);
    imported(format!("{stem}.jsonl"), chat.transcript_text());
    imported(format!("{stem}.trajectory.jsonl"), chat.trajectory_text());
    imported(format!("{stem}.trajectory-path.json"), json!({"sessionId": chat.id}).to_string());

    let old = chat.with_id(&uuid(&format!("earlier {name}")));
    imported(format!("archive-tier.{}.trajectory.jsonl", old.id), old.trajectory_text());
    home.write(&old.file(&format!(".jsonl.reset.{STAMP}")), old.transcript_text());
    home.pointer(&old, &home.abs(&old.file(".trajectory.jsonl")));
    home.index_memory(&format!("{}.reset.{STAMP}", old.memory_path()), &old.secret);

    let old_index = format!("{ARCHIVE}/legacy-store.sessions.json.imported-{THEN}");
    if !home.exists(&old_index) {
        home.write(&old_index, "{}");
    }
    home.edit_json(&old_index, |index| index[&chat.key] = home.entry(&chat));
    chat
}

#[test]
fn the_import_archive_loses_it_and_not_a_key_that_flattens_alike() {
    let home = OpenClaw::sqlite();
    add_imported(&home, "a_1");
    let bystander = home.snapshot();
    let a = add_imported(&home, "a:1");
    home.delete(&a.key).assert_ok();
    bystander.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn the_migration_receipt_stays_and_is_reported() {
    let home = OpenClaw::sqlite();
    let a = add_imported(&home, "a");
    let content = json!({"sessionKey": a.key, "sessionId": a.id});
    let receipt = home.write_json("root/session-sqlite-migration-runs/session-sqlite-1.json", &content);
    home.delete(&a.key).assert_ok().assert_kept(&receipt, &["log"]);
    assert_eq!(home.read_json(&receipt), content);
}

#[test]
fn sweep_leaves_a_live_conversations_imported_history() {
    let home = OpenClaw::sqlite();
    add_imported(&home, "b");
    let before = home.snapshot();
    home.call(json!({"op": "sweep", "orphans": true})).assert_ok();
    before.assert_restored();
}

#[test]
fn half_migrated_it_is_listed_once_and_goes_from_both() {
    for same_id in [true, false] {
        let (home, b, _) = sqlite_with_bystander();
        home.add(&b, json!({}));
        let not_migrated = home.chat("c");
        let bystanders = home.snapshot();
        let a = home.node("a");
        home.add(&if same_id { a.clone() } else { a.with_id(&uuid("in files")) }, json!({}));
        let child = home.subagent("subagent:s", &a);

        let listing = home.call(json!({"op": "list"}));
        assert_eq!(listing.items("sessions").len(), 4);
        assert_eq!(listing.field("sessions", "session"), [a.key.clone(), b.key, not_migrated.key, child.key]);
        home.delete(&a.key).assert_ok();
        bystanders.assert_restored();
        home.assert_nowhere(&a.secret);
    }
}

const OLD_MEMORY: &str = "root/memory/main.sqlite.migrated";
const OLD_TASKS: &str = "root/tasks/runs.sqlite.migrated";

/// A home of 2026.7 with the stores of 2026.4 beside it, and a bystander in them.
fn with_migrated_stores() -> OpenClaw {
    let home = OpenClaw::with_state_db();
    home.create_database(OLD_MEMORY, MEMORY_SCHEMA);
    home.create_database(OLD_TASKS, TASKS_SCHEMA);
    home.write("root/subagents/runs.json.migrated", r#"{"runs": {}}"#);
    home.write("root/cron/runs/job.jsonl.migrated.2", "");
    add_migrated(&home, "b");
    home
}

fn add_migrated(home: &OpenClaw, name: &str) -> Chat {
    let chat = home.chat(name);
    let Chat { key, id, secret, .. } = &chat;
    let path = format!("sessions/{id}.jsonl");
    home.database(OLD_MEMORY).insert(json!([
        ["files", {"path": path}],
        ["chunks", {"id": id, "path": path, "text": secret}],
        ["chunks_fts", {"id": id, "path": path, "text": secret}],
    ]));
    home.database(OLD_TASKS)
        .insert(json!([["task_runs", {"task_id": id, "owner_key": key, "task": secret}]]));
    home.edit_json("root/subagents/runs.json.migrated", |file| {
        file["runs"][id] = json!({"requesterSessionKey": key, "task": secret})
    });
    home.append(
        "root/cron/runs/job.jsonl.migrated.2",
        jsonl(&[json!({"sessionKey": key, "summary": secret})]),
    );
    chat
}

#[test]
fn the_stores_that_an_upgrade_renamed_lose_it() {
    let home = with_migrated_stores();
    let only_b = home.snapshot();
    let a = add_migrated(&home, "a");
    assert_eq!(home.delete(&a.key).assert_ok().paths("kept"), NONE);
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_damaged_renamed_wal_is_listed_with_its_database_and_so_is_a_renamed_schedule() {
    let home = with_migrated_stores();
    let (a, c) = (add_migrated(&home, "cron:daily-report"), home.chat("other"));
    let wal = home.write("root/tasks/runs.sqlite-wal.migrated", format!("\0x{}{}", a.key, a.secret));
    let jobs = home.write_json("root/cron/jobs.json.migrated", &json!({"jobs": [{"id": "daily-report"}]}));
    let pair = [home.read(OLD_TASKS), home.read(&wal)];

    assert_eq!(home.delete(&c.key).assert_ok().paths("kept"), NONE);
    let reply = home.delete(&a.key);

    reply.assert_ok().assert_kept(&jobs, &["job"]);
    [OLD_TASKS, &wal].into_iter().for_each(|file| _ = reply.assert_kept(file, &["unreadable"]));
    assert_eq!([home.read(OLD_TASKS), home.read(&wal)], pair);
    assert_eq!(home.snapshot().holding(&a.secret), sorted(&[OLD_TASKS, &wal]));
}

#[test]
fn rows_that_only_a_renamed_wal_has_go_and_the_others_stay() {
    let home = OpenClaw::with_state_db();
    let (a, b, c) = (home.chat("a"), home.chat("b"), home.chat("other"));
    let job = home.chat("cron:daily-report");
    let mut host = home.create_database("root/tasks/runs.sqlite", TASKS_SCHEMA).open();
    for chat in [&a, &b] {
        let task = json!({"task_id": chat.id, "owner_key": chat.key, "task": chat.secret});
        insert_rows(&mut host, json!([["task_runs", task]]));
    }
    let run = json!({"task_id": "run", "runtime": "cron", "source_id": "daily-report", "task": job.secret});
    insert_rows(&mut host, json!([["task_runs", run]]));
    home.write(OLD_TASKS, home.read("root/tasks/runs.sqlite"));
    let wal = home.write("root/tasks/runs.sqlite-wal.migrated", home.read("root/tasks/runs.sqlite-wal"));
    drop(host);
    home.remove("root/tasks/runs.sqlite");

    home.delete(&c.key).assert_ok();
    home.call(json!({"sessions": [a.key], "dryRun": true})).assert_ok().assert_kept(&wal, &["unreadable"]);
    assert!(home.exists(&wal));

    for chat in [&job, &a] {
        assert_eq!(home.delete(&chat.key).assert_ok().erased(), [true]);
        home.assert_nowhere(&chat.secret);
    }
    assert_eq!(home.database(OLD_TASKS).query("SELECT task FROM task_runs"), [b.secret]);
}

#[test]
fn backups_of_the_databases_lose_it_with_ids_that_only_they_have() {
    for ending in ["pre-startup-migration-1.bak", "doctor-gateway-token.1.bak", "corrupt-1", "migrated"] {
        let (home, ..) = sqlite_with_bystander();
        let back_up =
            || [AGENT_DB, STATE_DB].map(|file| home.write(&format!("{file}.{ending}"), home.read(file)));
        let copies = back_up();
        let rows = || copies.each_ref().map(|copy| home.database(copy).rows());
        let only_b = rows();
        let a = home.node("a");
        let earlier = a.with_id(&uuid("earlier"));
        home.window(&earlier);
        back_up();
        home.agent_db().execute(&format!(
            "DELETE FROM session_windows WHERE session_id = '{0}';
             DELETE FROM session_transcript_fts_rows WHERE session_id = '{0}'",
            earlier.id
        ));
        home.delete(&a.key).assert_ok();
        home.assert_nowhere(&a.secret);
        assert_eq!(rows(), only_b);
    }
}

#[test]
fn a_conversation_that_only_a_backup_has_is_not_listed_and_no_sweep_takes_it() {
    let home = OpenClaw::sqlite();
    let empty = home.read(AGENT_DB);
    home.node("lost");
    let backup = home.write(&format!("{AGENT_DB}.corrupt-1"), home.read(AGENT_DB));
    home.write(AGENT_DB, empty);
    let bytes = home.read(&backup);
    assert!(home.list(json!({})).items("sessions").is_empty());
    home.sweep(true);
    assert_eq!(home.read(&backup), bytes);
}

#[test]
fn a_damaged_copy_refuses_nothing_and_is_listed() {
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    let mut bytes = home.read(AGENT_DB);
    bytes[..100].fill(b'x');
    let copy = home.write(&format!("{AGENT_DB}.corrupt-1"), &bytes);
    home.delete(&a.key).assert_ok().assert_kept(&copy, &["unreadable"]);
    assert_eq!(home.snapshot().holding(&a.secret), [&copy]);
    assert_eq!(home.read(&copy), bytes);
}
