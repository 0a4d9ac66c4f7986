//! Rows, in the schemas of each release and in newer ones.

use super::*;

const TURNS: &str = "root/turn_metadata_1.sqlite";
const MEMORIES: [&str; 2] = ["root/memories_1.sqlite", "root/memories_v2_1.sqlite"];

/// A row in each table of 0.177.3, for the thread and for the rollout of an undone turn.
fn add_rows(home: &Codex, id: &str, number: u64) {
    let text = secret(id);
    let insert = |database: &str, rows: Value| home.database(database).insert(rows);
    insert(
        Codex::STATE,
        json!([
            ["thread_dynamic_tools", {"thread_id": id, "description": text}],
            ["thread_attachments", {"id": id, "thread_id": id, "payload": text}],
            ["guardian_review_feedback", {"thread_id": id, "record": blob(&text)}],
            ["thread_read_receipts", {"thread_id": id}],
            ["session_model_ids", {"session_id": id}],
            ["rollout_migration_skipped_rollouts", {"rollout_path": home.abs(&Codex::rollout(id))}],
        ]),
    );
    for (turn, rollout) in [(number, id), (number + 100, &home.revert(id))] {
        insert(
            Codex::ITEMS,
            json!([
                ["thread_items", {"thread_id": rollout, "item_json": {"text": text}}],
                ["thread_realtime_items", {"thread_id": rollout, "item_json": {"text": text}}],
                ["thread_turns", {"thread_id": rollout}],
                ["thread_history_projection_state", {"thread_id": rollout}],
            ]),
        );
        insert(TURNS, json!([["turns", {"id": turn, "rollout": rollout}], ["facts", {"turn": turn}]]));
    }
    insert(
        Codex::GOALS,
        json!([
            ["thread_goals", {"thread_id": id, "objective": text, "status": "active"}],
            ["thread_goal_continuation_deferrals", {"thread_id": id}],
        ]),
    );
    insert(Codex::QUEUE, json!([["queued_items", {"thread_id": id, "payload_json": {"text": text}}]]));
    for database in MEMORIES {
        insert(
            database,
            json!([["stage1_outputs", {"thread_id": id, "raw_memory": text}], ["jobs", {"job_key": id}]]),
        );
    }
    insert(Codex::LOGS, json!([["logs", {"thread_id": id, "feedback_log_body": text}]]));
}

#[test]
fn every_row_goes_also_under_the_id_of_a_reverted_rollout() {
    let home = Codex::new();
    for (path, schema) in [
        (Codex::ITEMS, CODEX_HISTORY_SCHEMA),
        (TURNS, CODEX_TURNS_SCHEMA),
        (Codex::GOALS, CODEX_GOALS_SCHEMA),
        (Codex::QUEUE, CODEX_QUEUE_SCHEMA),
        (MEMORIES[0], CODEX_MEMORIES_SCHEMA),
        (MEMORIES[1], CODEX_MEMORIES_SCHEMA),
        (Codex::LOGS, CODEX_LOGS_SCHEMA),
    ] {
        home.create_database(path, schema);
    }
    add_rows(&home, &home.chat("b"), 1);
    let only_b = home.snapshot();
    let a = home.chat("a");
    add_rows(&home, &a, 2);
    assert_eq!(home.list(json!({})).field("sessions", "kind"), ["chat"]);

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    only_b.assert_restored();
    [&a, &secret(&a)].iter().for_each(|text| home.assert_nowhere(text));
}

#[test]
fn log_rows_with_no_thread_go_with_a_known_thread_only() {
    let (home, b, _) = with_bystander();
    let (a, logs) = (home.chat("a"), home.create_database(Codex::LOGS, CODEX_LOGS_SCHEMA));
    logs.insert(json!([["logs", {"feedback_log_body": secret(&a)}], ["logs", {"thread_id": b}]]));
    home.assert_refuses(json!({"sessions": [home.new_id("nobody")]}), "unknown");
    home.sweep(true);
    assert_eq!(logs.query("SELECT count(*) FROM logs"), ["2"]);

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    assert_eq!(logs.query("SELECT thread_id FROM logs"), [b]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_job_that_it_only_ran_for_another_thread_stays() {
    let (home, b, _) = with_bystander();
    let (a, memories) = (home.chat("a"), home.create_database(MEMORIES[0], CODEX_MEMORIES_1_SCHEMA));
    memories.insert(json!([["jobs", {"job_key": b, "worker_id": a}]]));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(memories.query("SELECT job_key FROM jobs"), [b]);
}

#[test]
fn older_state_databases_are_cleaned_of_what_they_have() {
    for schema in [CODEX_STATE_18_SCHEMA, CODEX_STATE_24_SCHEMA, CODEX_STATE_42_SCHEMA] {
        let home = Codex::without_databases();
        let state = home.create_database(Codex::STATE, schema);
        let add = |name| {
            let id = home.chat(name);
            for (table, column) in [("logs", "message"), ("stage1_outputs", "raw_memory")] {
                if schema.contains(&format!("CREATE TABLE {table} ")) {
                    state.insert(json!([[table, {"thread_id": id, column: secret(&id)}]]));
                }
            }
            id
        };
        add("b");
        let only_b = home.snapshot();
        let a = add("a");
        // These name a sub-agent's parent only in its source.
        let child =
            home.thread("child", json!({"subagent": {"thread_spawn": {"parent_thread_id": a}}}), json!({}));
        assert_eq!(home.list(json!({})).session(&a)["updatedAt"], THEN);

        let reply = home.delete(&a);

        assert_eq!((reply.assert_ok().erased(), reply.descendants()), (vec![true], vec![child]));
        only_b.assert_restored();
        home.assert_nowhere(&secret(&a));
    }
}

#[test]
fn an_earlier_generation_of_a_database_is_cleaned_too() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let earlier = home.database(&home.write("root/state_4.sqlite", home.read(Codex::STATE)));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(earlier.query("SELECT id FROM threads"), [b]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_newer_schema_is_tried_by_its_tables_and_columns() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    home.database(Codex::STATE).execute(&format!(
        "UPDATE _sqlx_migrations SET version = 999; ALTER TABLE threads ADD COLUMN mood TEXT;
         CREATE TABLE themes (name); INSERT INTO themes VALUES ('dark');
         CREATE TABLE drafts (thread_id REFERENCES threads(id) ON DELETE CASCADE, body);
         INSERT INTO drafts VALUES ('{a}', '{}'), ('{b}', 'its own')",
        secret(&a)
    ));
    let state = home.database(&home.rename(Codex::STATE, "root/state_6.sqlite"));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(state.query("SELECT body FROM drafts"), ["its own"]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn an_unknown_table_that_may_hold_it_is_listed_and_keeps_its_row() {
    type Cell = fn(&str) -> Value;
    let cases: [(&str, Cell, &str); 4] = [
        ("owner", |id| id.into(), "unproven"),
        ("body", |id| secret(id).into(), "found"),
        ("thread_key", |_| 17.into(), "unproven"),
        ("thread_id", |id| blob(hex::decode(id.replace('-', "")).unwrap()), "unproven"),
    ];
    for (column, cell, why) in cases {
        let (home, ..) = with_bystander();
        let (a, state) = (home.chat("a"), home.database(Codex::STATE));
        state.execute(&format!("CREATE TABLE recaps ({column})"));
        state.insert(json!([["recaps", {column: cell(&a)}]]));

        let reply = home.delete(&a);

        assert_eq!(reply.assert_ok().assert_kept(Codex::STATE, &[why])["table"], "recaps", "{column}");
        assert_eq!(
            (reply.erased(), state.query("SELECT count(*) FROM recaps")),
            (vec![false], vec!["1".into()])
        );
    }
}

#[test]
fn an_unknown_database_with_its_id_is_listed() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.create_database("root/recaps_1.sqlite", "CREATE TABLE recaps (thread_id)")
        .insert(json!([["recaps", {"thread_id": a}]]));
    assert_eq!(home.delete(&a).assert_ok().found(), ["root/recaps_1.sqlite#recaps"]);
}

#[test]
fn a_known_table_without_its_column_refuses_in_the_state_and_is_listed_elsewhere() {
    let (home, ..) = with_bystander();
    let (a, state) = (home.chat("a"), home.database(Codex::STATE));
    state.execute("ALTER TABLE thread_read_receipts RENAME COLUMN thread_id TO thread");
    home.assert_refuses(json!({"sessions": [a]}), "unsupported-version");
    state.execute("ALTER TABLE thread_read_receipts RENAME COLUMN thread TO thread_id");
    home.create_database(Codex::LOGS, CODEX_LOGS_SCHEMA)
        .execute("ALTER TABLE logs RENAME COLUMN thread_id TO thread");

    let reply = home.delete(&a);

    reply.assert_ok().assert_kept(Codex::LOGS, &["unreadable"]);
    assert_eq!((reply.erased(), home.exists(&Codex::rollout(&a))), (vec![false], false));
}

#[test]
fn rows_in_the_wal_of_an_idle_host_are_cleared() {
    let (home, b, _) = with_bystander();
    let host = home.database(Codex::STATE).open();
    let rows =
        || host.query_row("SELECT group_concat(id) FROM threads", [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(rows(), b);
    let a = home.chat("a");
    assert!(home.snapshot().holding(&secret(&a)).contains(&"root/state_5.sqlite-wal"));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(rows(), b);
    home.assert_nowhere(&secret(&a));
}
