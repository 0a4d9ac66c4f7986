//! The agent database of 2026.9.6, and the files around it.

use super::*;

fn add_to_every_table(home: &OpenClaw, chat: &Chat) {
    let Chat { key, id, secret, .. } = chat;
    let text = json!({"text": secret});
    home.compressed_event(chat, secret);
    home.index_memory(&chat.memory_path(), secret);
    home.agent_db().insert(json!([
        ["session_pending_inputs", {
            "session_key": key, "session_id": id, "message_json": text, "state": "interrupted",
        }],
        ["session_progress_cards", {"session_key": key, "markdown": secret}],
        ["cache_entries", {"scope": "session-cost-usage-rollup-v3", "key": format!("sqlite:main:{id}:/some/path")}],
        ["conversation_deliveries", {
            "operation_id": id, "conversation_id": "c", "source_session_key": key, "reply_text": secret,
        }],
        ["context_engine_turn_outbox", {"advancement_key": id, "session_id": id, "payload_json": text}],
        ["session_goal_operations", {"session_key": key, "session_id": id, "result_json": text}],
        ["message_tool_run_outcomes", {"session_key": key, "outcome": "tool_delivered"}],
    ]));
}

#[test]
fn every_owned_row_goes_and_no_text_is_left_in_the_bytes() {
    let home = OpenClaw::sqlite();
    home.agent_db().insert(json!([
        ["conversations", {"conversation_id": "c", "label": "a channel"}],
        ["memory_session_tombstones", {"session_id": Chat::named("a").id, "agent_id": "main"}],
    ]));
    add_to_every_table(&home, &home.node("a2"));
    let bystander = home.snapshot();
    let a = home.node("a");
    add_to_every_table(&home, &a);

    let reply = home.delete(&a.key);

    assert_eq!(reply.assert_ok().paths("edited"), [AGENT_DB, STATE_DB]);
    bystander.assert_restored();
    home.assert_nowhere(&a.secret);
    let search = "SELECT count(*) FROM session_transcript_fts WHERE text MATCH";
    assert_eq!(home.agent_db().query(&format!("{search} '{}'", Chat::named("a2").secret)), ["1"]);
    let settings = "SELECT * FROM pragma_journal_mode, pragma_user_version, pragma_auto_vacuum";
    assert_eq!(home.agent_db().query(settings), ["wal|23|2"]);
    home.assert_refuses(json!({"sessions": [a.key]}), "unknown");
}

#[test]
fn copies_in_free_pages_go_too() {
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    home.agent_db().insert(
        json!([["session_progress_cards", {"session_key": a.key, "markdown": a.secret.repeat(5000)}]]),
    );
    home.agent_db().execute("DELETE FROM session_progress_cards");
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn every_id_that_a_rewind_made_goes() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    let earlier = a.with_id(&uuid("before the rewind"));
    home.window(&earlier);
    home.index_memory(&earlier.memory_path(), &a.secret);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_window_that_another_node_cites_is_handed_to_it() {
    let id = Chat::named("a").id;
    for citation in [json!({"previousSessionId": id}), json!({"usageFamilySessionIds": [id]})] {
        let home = OpenClaw::sqlite();
        let (a, heir) = (home.node("a"), home.node_with("heir", citation));
        let events = home.agent_db().query("SELECT * FROM transcript_events");
        home.delete(&a.key).assert_ok().assert_kept(AGENT_DB, &["shared"]);
        assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [heir.key.as_str()]);
        assert_eq!(home.agent_db().query("SELECT * FROM transcript_events"), events);
        home.delete(&heir.key).assert_ok();
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_fork_stays_whole_and_is_reported() {
    let home = OpenClaw::sqlite();
    let fork = home.fork_node("dashboard:f", &Chat::named("a"));
    let only_fork = home.snapshot();
    let reply = home.delete(&home.node("a").key);
    assert_eq!(reply.assert_ok().assert_kept(AGENT_DB, &["fork"])["session"], fork.key);
    only_fork.assert_restored();
}

fn add_read_cache(home: &OpenClaw, chat: &Chat) {
    // The name hashes a path that the home no longer has.
    let name = format!("{}-737-{THEN}.jsonl", &sha256(&chat.key)[..32]);
    home.write(&format!("tmp/openclaw/session-archive-read-cache/{name}"), chat.transcript_text());
}

#[test]
fn what_the_hosts_own_delete_left_goes_by_key() {
    let (home, ..) = sqlite_with_bystander();
    let add_and_delete = |name| {
        let chat = home.node(name);
        home.index_memory(&chat.memory_path(), &chat.secret);
        home.host_delete_node(&chat);
        add_read_cache(&home, &chat);
        chat
    };
    add_and_delete("also-deleted");
    let before = home.snapshot();
    let a = add_and_delete("a");
    // The audit rows have expired, so only the archive row ties the id to the key.
    home.state_db().execute("DELETE FROM audit_events WHERE session_key = 'agent:main:a'");
    home.delete(&a.key).assert_ok();
    before.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_node_that_the_host_blanked_goes() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    home.agent_db().execute(
        "UPDATE session_nodes SET entry_json = '{}', entry_valid = -1 WHERE session_key = 'agent:main:a'",
    );
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_cold_transcript_goes_by_its_first_line() {
    let (home, b, _) = sqlite_with_bystander();
    let add_cold_file = |chat: &Chat| {
        let lines = [json!({"kind": "header", "version": 1, "sessionId": chat.id}), message(&chat.secret)];
        let bytes = zstd_frame(jsonl(&lines));
        home.write(&format!("{SESSIONS}/cold/{}.jsonl.zst", sha256(&bytes)), bytes);
    };
    add_cold_file(&b);
    let only_b = home.snapshot();
    let a = home.node("a");
    add_cold_file(&a);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_newer_schema_is_refused_with_its_number() {
    for (database, version) in [(AGENT_DB, 24), (STATE_DB, 19)] {
        let home = OpenClaw::sqlite();
        let a = home.node("a");
        home.add(&a, json!({}));
        home.database(database).execute(&format!("PRAGMA user_version = {version}"));
        for request in [json!({"sessions": [a.key]}), json!({"op": "sweep"})] {
            let reply = home.assert_refuses(request, "unsupported-version");
            assert!(reply.message().contains(&format!(" {version}")), "{}", reply.message());
        }
    }
}

#[test]
fn a_damaged_agent_database_is_never_nothing_found() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    let whole = home.read(AGENT_DB);
    for content in [&whole[..whole.len() / 2], &[b'x'; 4096]] {
        home.write(AGENT_DB, content);
        home.assert_refuses(json!({"sessions": [a.key]}), "unreadable-store");
    }
}

#[test]
fn a_hit_in_a_table_that_we_do_not_know_is_reported_and_stays() {
    let a = Chat::named("a");
    for (path, mention) in [(AGENT_DB, a.key.clone()), (STATE_DB, json!({"about": a.id}).to_string())] {
        let (home, b, _) = sqlite_with_bystander();
        let database = home.database(path);
        database.execute("CREATE TABLE added_later (subject); CREATE TABLE unrelated (subject)");
        database.insert(json!([["added_later", {"subject": mention}], ["unrelated", {"subject": b.key}]]));
        let before = home.snapshot();
        let reply = home.delete(&home.node("a").key);
        reply.assert_ok().assert_kept(path, &["unproven"]);
        assert_eq!(reply.field("kept", "table"), ["added_later"]);
        before.assert_restored();
    }
}

#[test]
fn a_session_id_that_means_something_else_is_left_alone() {
    let (home, ..) = sqlite_with_bystander();
    let id = Chat::named("a").id;
    home.state_db().insert(json!([
        ["capture_sessions", {"id": id}],
        ["capture_events", {"session_id": id, "data_text": "a capture"}],
    ]));
    let before = home.snapshot();
    home.delete(&home.node("a").key).assert_ok();
    before.assert_restored();
}

#[test]
fn an_open_reader_keeps_old_pages_which_is_said_and_mended_later() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    let reader = home.agent_db().open();
    reader.execute_batch("BEGIN; SELECT count(*) FROM session_nodes").unwrap();
    let reply = home.delete(&a.key);
    drop(reader);
    assert_eq!(reply.assert_reason("partial").paths("failed"), [AGENT_DB]);
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
    only_b.assert_restored();
}

#[test]
fn a_large_database_beside_a_gateway_is_compacted_by_a_sweep_once_that_has_stopped() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    // The host leaves old copies of a row in free pages.
    home.agent_db().execute(&format!(
        "CREATE TABLE ballast AS SELECT zeroblob(100 << 20);
         CREATE TABLE dropped AS SELECT zeroblob(1 << 20), '{}'; DROP TABLE dropped",
        a.secret
    ));
    let holds_text = || memchr::memmem::find(&home.read(AGENT_DB), a.secret.as_bytes()).is_some();
    let gateway = home.run_sqlite_gateway();

    for dry_run in [true, false] {
        let reply = home.call(json!({"sessions": [a.key], "dryRun": dry_run}));
        reply.assert_ok().assert_kept(AGENT_DB, &["not-compacted"]);
    }
    assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), NONE);
    home.call(json!({"op": "sweep"})).assert_ok().assert_kept(AGENT_DB, &["not-compacted"]);
    assert!(holds_text());

    drop(gateway);
    assert_eq!(home.call(json!({"op": "sweep"})).assert_ok().paths("kept"), NONE);
    assert!(!holds_text() && !home.exists("root/.session-delete"));
}

/// A job that has run three times. Its node has all their windows.
fn add_cron_runs(home: &OpenClaw) -> (Chat, [Chat; 2]) {
    let job = home.node("cron:daily");
    let earlier = ["first", "second"].map(|run| Chat { secret: secret(run), ..job.with_id(&uuid(run)) });
    earlier.iter().for_each(|run| home.window(run));
    (job, earlier)
}

#[test]
fn a_cron_runs_own_transcript_counts_in_its_size_and_goes_with_it() {
    let home = OpenClaw::sqlite();
    let (job, [first, second]) = add_cron_runs(&home);
    let run = format!("{}:run:{}", job.key, first.id);
    let listing = home.list(json!({}));
    assert!(listing.session(&run)["bytes"].as_u64().unwrap() > 0);
    assert_eq!(listing.session(&run)["updatedAt"], THEN);
    let before = home.snapshot();
    home.sweep(true);
    before.assert_restored();

    home.delete(&run).assert_ok();

    home.assert_nowhere(&first.secret);
    assert_eq!(
        home.agent_db().query("SELECT DISTINCT session_id FROM transcript_events"),
        sorted(&[job.id, second.id])
    );
}

#[test]
fn the_newest_cron_run_lists_the_window_that_stays_with_its_job() {
    let home = OpenClaw::sqlite();
    let (job, _) = add_cron_runs(&home);
    let newest = Chat { key: format!("{}:run:{}", job.key, job.id), ..job.clone() };
    home.audit(&newest);
    let rows = home.agent_db().rows();
    assert_eq!(home.delete(&newest.key).assert_ok().assert_kept(AGENT_DB, &["shared"])["session"], job.key);
    assert_eq!(home.agent_db().rows(), rows);
}

#[test]
fn a_cron_job_takes_its_runs_transcripts_with_or_without_cascade() {
    for cascade in [true, false] {
        let (home, _, only_b) = sqlite_with_bystander();
        let (job, _) = add_cron_runs(&home);
        home.call(json!({"sessions": [job.key], "cascade": cascade})).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_store_that_names_a_database_is_read_as_one() {
    const STORE: &str = "root/chats/all.sqlite";
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    let archive = home.write(&format!("root/chats/{}.jsonl.reset.{STAMP}", a.id), a.transcript_text());
    home.rename(AGENT_DB, STORE);
    home.write_json("root/openclaw.json", &json!({"session": {"store": home.abs(STORE)}}));
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
    assert!(!home.exists(&archive));
    assert_eq!(home.database(STORE).query("SELECT session_key FROM session_nodes"), [b.key]);
}

#[test]
fn sweep_takes_search_rows_whose_window_is_gone() {
    for home in [OpenClaw::sqlite(), OpenClaw::early_sqlite()] {
        home.node("b");
        let only_b = home.snapshot();
        let a = home.node("a");
        home.agent_db().execute("DELETE FROM session_nodes WHERE session_key = 'agent:main:a'");
        home.state_db().execute("DELETE FROM audit_events WHERE session_key = 'agent:main:a'");
        home.sweep(false);
        only_b.assert_restored();
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn sweep_takes_the_old_chunks_of_a_note_that_was_edited_or_removed() {
    let home = OpenClaw::sqlite();
    let index = |name: &str| {
        let (path, text) = (format!("memory/{name}.md"), secret(name));
        home.index_memory(&path, &text);
        let set_hash =
            format!("UPDATE memory_index_sources SET hash = '{}' WHERE path = '{path}'", sha256(&text));
        home.agent_db().execute(&set_hash);
        home.write(&format!("root/workspace/{path}"), text)
    };
    index("unchanged");
    home.write(&index("edited"), "something else");
    home.remove(&index("removed"));
    home.sweep(false);
    ["edited", "removed"].into_iter().for_each(|name| home.assert_nowhere(&secret(name)));
    assert_eq!(home.agent_db().query("SELECT path FROM memory_index_chunks"), ["memory/unchanged.md"]);
}
