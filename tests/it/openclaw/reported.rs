//! Places that stay as they are, and are listed under `kept` when they hold the conversation.

use super::*;

fn note(chat: &Chat) -> String {
    format!(
        "# Session\n\n- **Session Key**: {}\n- **Session ID**: {}\n\nuser: {}\n",
        chat.key, chat.id, chat.secret
    )
}

#[test]
fn logs_and_optional_features_are_reported_only_when_they_hold_it() {
    let places = [
        "tmp/openclaw/openclaw-2026-01-01.log",
        "root/logs/cache-trace.jsonl",
        "root/logs/raw-stream.jsonl",
        "root/logs/anthropic-payload.jsonl",
        "root/acp/event-ledger.json",
        "root/acp/event-ledger.json.migrated",
        "root/agents/main/qmd/sessions/export.md",
        "root/internal-agent-runs/run.jsonl",
        "root/workspace/memory/.dreams/short-term-recall.json",
    ];
    let (home, ..) = with_bystander(OpenClaw::new());
    let a = Chat::named("a");
    let line = json!({"sessionKey": a.key, "sessionId": a.id, "text": a.secret});
    for place in places {
        home.write(place, format!("{line}\n"));
    }
    let before = home.snapshot();

    assert_eq!(home.delete(&home.chat("c").key).assert_ok().paths("kept"), NONE);
    home.add(&a, json!({}));
    let reply = home.delete(&a.key);
    reply.assert_ok().assert_kept(places[0], &["log"]);
    for place in places {
        reply.assert_kept(place, &["log", "note", "unproven"]);
    }
    before.assert_restored();
    home.assert_refuses(json!({"sessions": [a.key]}), "unknown");
}

#[test]
fn a_memory_note_is_reported_and_another_keys_is_not() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let path = home.write("root/workspace/memory/2026-01-01-0900.md", note(&Chat::named("a")));
    home.write("root/workspace/memory/2026-01-01-1000.md", note(&Chat::named("a2")));
    let before = home.snapshot();
    let reply = home.delete(&home.chat("a").key);
    reply.assert_ok().assert_kept(&path, &["note"]);
    assert_eq!(reply.paths("kept"), [path]);
    before.assert_restored();
}

#[test]
fn a_cron_jobs_prompt_is_reported() {
    let job = json!({"id": "job", "payload": {"kind": "agentTurn", "message": "the prompt"}});
    let (old, new) = (OpenClaw::new(), OpenClaw::with_state_db());
    let jobs = old.write_json("root/cron/jobs.json", &json!({"version": 1, "jobs": [job]}));
    new.state_db().insert(json!([["cron_jobs", {"job_id": "job", "job_json": job}]]));
    for (home, place) in [(old, jobs.as_str()), (new, STATE_DB)] {
        let (home, _, before) = with_bystander(home);
        home.delete(&home.chat("cron:job").key).assert_ok().assert_kept(place, &["job"]);
        before.assert_restored();
    }
}

/// A reset note of 2026.9.6, with its provenance row and its chunk in the memory index.
fn add_reset_note(home: &OpenClaw, chat: &Chat) -> String {
    add_written_note(home, chat, &format!("memory/2026-01-01-{}.md", &chat.id[..4]), &note(chat))
}

/// The host records the last writer of any memory file in the same way.
fn add_written_note(home: &OpenClaw, chat: &Chat, relative: &str, text: &str) -> String {
    let workspace_key = sha256(home.abs("root/workspace"));
    let provenance = json!({
        "version": 1, "workspaceKey": workspace_key, "relativePath": relative, "fileHash": sha256(text),
        "sessionId": chat.id, "sessionKey": chat.key,
    });
    home.state_db().insert(json!([["plugin_state_entries", {
        "plugin_id": "core:memory-artifact-provenance", "namespace": "workspace-files",
        "entry_key": format!("{workspace_key}:{}", sha256(relative)), "value_json": provenance,
    }]]));
    home.index_memory(relative, text);
    home.write(&format!("root/workspace/{relative}"), text)
}

#[test]
fn an_unedited_reset_note_goes() {
    let (home, b, _) = sqlite_with_bystander();
    add_reset_note(&home, &b);
    let only_b = home.snapshot();
    let a = home.node("a");
    add_reset_note(&home, &a);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn an_edited_reset_note_is_reported() {
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    let path = add_reset_note(&home, &a);
    home.append(&path, "The user's own words.\n");
    home.delete(&a.key).assert_ok().assert_kept(&path, &["note"]);
    assert_eq!(home.read_text(&path), note(&a) + "The user's own words.\n");
}

#[test]
fn the_search_table_of_a_note_that_stays_is_reported_with_the_note() {
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    home.append(&add_reset_note(&home, &a), "The user's own words.\n");
    let reply = home.delete(&a.key);
    assert_eq!(reply.assert_ok().field("kept", "why"), ["note"]);
    assert!(reply.field("kept", "table").contains(&"memory_index_chunks_fts".into()));
}

#[test]
fn a_note_that_the_agent_only_wrote_last_stays_with_its_provenance() {
    let (a, b) = (Chat::named("a"), Chat::named("b"));
    let addition = format!("- Follow this up in {}.\n", a.key);
    for (relative, text) in [
        ("memory/2026-01-01.md", format!("# Today\n\n- {}\n{addition}", b.secret)),
        ("memory/2026-01-01-0900.md", note(&b) + &addition),
        ("MEMORY.md", "- Likes tea.\n".into()),
    ] {
        let (home, ..) = sqlite_with_bystander();
        let path = add_written_note(&home, &a, relative, &text);
        let before = home.snapshot();
        home.delete(&home.node("a").key).assert_ok().assert_kept(&path, &["note"]);
        assert_eq!(home.read_text(&path), text);
        if !relative.contains("0900") {
            before.assert_restored();
        }
    }
}

#[test]
fn undelivered_replies_and_the_users_own_copies_of_the_index_are_reported() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let copy = home.write(&format!("{INDEX}.old"), home.read(INDEX));
    let reply = json!({"session": {"key": a.key}, "payloads": [{"text": a.secret}]});
    let queued = home.write_json("root/delivery-queue/failed/1.json", &reply);
    let before = home.snapshot();
    assert_eq!(home.delete(&a.key).assert_ok().paths("kept"), [copy, queued]);
    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[cfg(unix)]
#[test]
fn logs_and_memory_indexes_behind_a_link_are_reported() {
    for folder in ["root/logs", "root/memory"] {
        let home = OpenClaw::new();
        home.mkdir("elsewhere");
        home.symlink(folder, "elsewhere");
        home.delete(&home.chat("a").key).assert_ok().assert_kept(folder, &["outside"]);
    }
}
