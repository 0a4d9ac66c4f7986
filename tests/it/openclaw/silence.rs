//! Places that we know, which an `ok` must never pass over.

use super::{generations, sqlite_with_bystander, with_bystander};
use crate::support::*;

fn backends(reply: &Reply) -> Vec<String> {
    let copies = reply.items("kept").into_iter().filter(|kept| kept["why"] == "backend");
    let mut copies = sorted(
        &copies
            .map(|kept| format!("{} {}", kept["host"].as_str().unwrap(), kept["session"].as_str().unwrap()))
            .collect::<Vec<_>>(),
    );
    copies.dedup();
    copies
}

#[test]
fn each_link_to_a_back_end_is_reported_with_its_id() {
    for (home, add) in generations() {
        let links = json!({
            "cliSessionIds": {"claude-cli": "c1", "codex-cli": "x1"},
            "cliSessionBindings": {"claude-cli": {"sessionId": "c2"}}, "claudeCliSessionId": "c3",
        });
        let a = add(&home, "a", links);
        add(&home, "b", json!({"cliSessionIds": {"claude-cli": "not this one"}}));
        let link = home.write_json(&a.file(".jsonl.codex-app-server.json"), &json!({"threadId": "x2"}));

        let reply = home.delete(&a.key);

        let expected = ["claude-code c1", "claude-code c2", "claude-code c3", "codex x1", "codex x2"];
        assert_eq!(backends(reply.assert_ok()), expected);
        assert!(!home.exists(&link) && !home.exists("root/.session-delete"));
    }
}

#[test]
fn a_codex_thread_is_found_by_the_hash_of_the_key() {
    use base64::Engine;
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    let hash = base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(hex::decode(sha256(&a.key)).unwrap());
    home.state_db().insert(json!([["plugin_state_entries", {
        "plugin_id": "codex", "namespace": "app-server-thread-bindings", "entry_key": format!("session-key:main:{hash}"),
        "value_json": {"binding": {"threadId": "x1"}},
    }]]));
    assert_eq!(backends(home.delete(&a.key).assert_ok()), ["codex x1"]);
}

#[test]
fn a_link_that_the_gateway_destroys_is_still_reported() {
    let home = OpenClaw::new();
    home.run_gateway();
    let a = home.chat_with("a", json!({"cliSessionIds": {"claude-cli": "c1"}}));
    home.call(json!({"sessions": [a.key], "viaHost": "available"})).assert_reason("call-host");
    home.host_delete(&a);
    assert_eq!(
        backends(home.call(json!({"sessions": [a.key], "viaHost": "done"})).assert_ok()),
        ["claude-code c1"]
    );
}

#[test]
fn a_renamed_key_column_is_refused() {
    for (database, table, column) in [
        (STATE_DB, "audit_events", "session_key"),
        (STATE_DB, "acp_replay_events", "session_key"),
        (STATE_DB, "subagent_runs", "child_session_key"),
        (AGENT_DB, "session_nodes", "session_key"),
        (AGENT_DB, "session_transcript_archives", "session_id"),
        (AGENT_DB, "memory_index_chunks", "path"),
    ] {
        let (home, ..) = sqlite_with_bystander();
        let a = home.node("a");
        home.database(database).execute(&format!("ALTER TABLE {table} RENAME COLUMN {column} TO renamed"));
        let refused = home.assert_refuses(json!({"sessions": [a.key]}), "unsupported-version");
        assert!(
            refused.message().contains(table) && refused.message().contains(column),
            "{}",
            refused.message()
        );
    }
}

#[test]
fn a_table_that_turns_up_in_the_other_database_is_cleaned_there() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    home.agent_db().execute("CREATE TABLE commitments (session_key, text)");
    home.state_db().execute("CREATE TABLE session_goal_operations (session_key, text)");
    for chat in [&a, &b] {
        home.agent_db().insert(json!([["commitments", {"session_key": chat.key, "text": chat.secret}]]));
        home.state_db()
            .insert(json!([["session_goal_operations", {"session_key": chat.key, "text": chat.secret}]]));
    }

    home.delete(&a.key).assert_ok();

    home.assert_nowhere(&a.secret);
    assert_eq!(home.agent_db().query("SELECT text FROM commitments"), [b.secret.as_str()]);
    assert_eq!(home.state_db().query("SELECT text FROM session_goal_operations"), [b.secret]);
}

#[test]
fn a_deleted_forks_source_is_its_origin() {
    let files = OpenClaw::new();
    let source = files.chat("source");
    let fork = files.fork("fork", &source);
    let reply = files.delete(&fork.key);
    assert_eq!(reply.assert_ok().assert_kept(&source.transcript(), &["origin"])["session"], source.key);

    let rows = OpenClaw::sqlite();
    let fork = rows.fork_node("fork", &rows.node("source"));
    assert_eq!(rows.delete(&fork.key).assert_ok().assert_kept(AGENT_DB, &["origin"])["session"], source.key);
    assert_ne!(rows.snapshot().holding(&source.secret), NONE);
}

#[test]
fn a_store_that_only_has_copies_is_listed_and_refuses_nothing() {
    for store in [AGENT_DB, "root/memory/work.sqlite", "root/tasks/runs.sqlite", "root/subagents/runs.json"] {
        let (home, ..) = with_bystander(OpenClaw::with_state_db());
        home.write(store, "neither JSON nor a database ".repeat(100));
        let only_b = home.snapshot();
        let a = home.chat("a");

        home.delete(&a.key).assert_ok().assert_kept(store, &["unreadable"]);

        only_b.assert_restored();
    }
}

#[test]
fn a_retired_agents_database_refuses_only_that_agents_conversations() {
    let (home, ..) = sqlite_with_bystander();
    home.create_agent_db("retired");
    let (a, old) = (home.node("a"), home.node("agent:retired:old"));
    home.database(&old.agent_db())
        .execute("PRAGMA user_version = 7; ALTER TABLE session_nodes RENAME TO sessions");

    home.assert_refuses(json!({"sessions": [old.key]}), "unsupported-version");
    home.delete(&a.key).assert_ok().assert_kept(&old.agent_db(), &["unreadable"]);
    home.sweep(true).assert_kept(&old.agent_db(), &["unreadable"]);

    home.assert_nowhere(&a.secret);
    assert_eq!(
        home.state_db().query("SELECT session_key FROM audit_events"),
        ["agent:main:b", "agent:retired:old"]
    );
}

#[test]
fn only_a_change_rolls_back_a_killed_writers_journal() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    let (journal, writer) = (format!("{AGENT_DB}-journal"), home.agent_db().open());
    writer.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL; BEGIN; UPDATE session_nodes SET label = 'torn'").unwrap();
    writer.cache_flush().unwrap();
    let killed = [AGENT_DB, &journal].map(|file| (file, home.read(file)));
    drop(writer);
    killed.iter().for_each(|(file, bytes)| drop(home.write(file, bytes)));
    let before = home.snapshot();

    home.call(json!({"sessions": [a.key], "dryRun": true})).assert_ok();
    home.call(json!({"op": "sweep", "dryRun": true})).assert_ok();
    home.list(json!({})).session(&a.key);
    home.find(&a.secret);
    before.assert_unchanged();

    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
    assert_eq!(home.agent_db().query("SELECT label FROM session_nodes"), [format!("About {}", b.secret)]);
}

#[test]
fn a_row_that_the_host_deleted_is_cleared_though_no_gap_follows_its_key() {
    let home = OpenClaw::with_state_db();
    let a = home.chat("a");
    let database = home.database(STATE_DB).open();
    database
        .execute_batch(
            "PRAGMA secure_delete = OFF; CREATE TABLE sent (number DEFAULT 'one', key, channel, text)",
        )
        .unwrap();
    for (key, text) in [("other", "stays"), (&a.key, &a.secret), ("other", "stays")] {
        database
            .execute("INSERT INTO sent (key, channel, text) VALUES (?1, 'telegram', ?2)", [key, text])
            .unwrap();
    }
    database.execute("DELETE FROM sent WHERE key = ?1", [&a.key]).unwrap();
    drop(database);
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}
