//! `sweep`, and what counts as proof of deletion.

use super::*;

fn add_acp_rows(home: &OpenClaw, chat: &Chat) {
    home.state_db().insert(json!([
        ["acp_replay_sessions", {"session_id": chat.id, "session_key": chat.key}],
        ["acp_replay_events", {"session_id": chat.id, "session_key": chat.key, "update_json": {"text": chat.secret}}],
    ]));
}

#[test]
fn clears_what_the_hosts_delete_left_in_files() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    home.audit(&b);
    add_acp_rows(&home, &b);
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.trajectory(&a);
    home.audit(&a);
    add_acp_rows(&home, &a);
    home.host_delete(&a);
    home.write(&Chat::named("soft-deleted").file(".deleted.jsonl"), &a.secret);

    home.sweep(false);
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
    let again = home.sweep(false);
    assert_eq!([again.paths("removed"), again.paths("edited")].concat(), NONE);
}

#[test]
fn clears_what_the_hosts_delete_left_in_sqlite() {
    let (home, _, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    home.index_memory(&a.memory_path(), &a.secret);
    home.host_delete_node(&a);
    home.sweep(false);
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn clears_cache_and_search_rows_whose_transcript_is_gone() {
    let (home, _, only_b) = sqlite_with_bystander();
    let gone = Chat::named("gone");
    home.index_memory(&gone.memory_path(), &gone.secret);
    home.sweep(false);
    only_b.assert_restored();
    home.assert_nowhere(&gone.secret);

    let (home, b, _) = with_bystander(OpenClaw::new());
    let [live, dead] = [&b, &gone].map(|chat| home.abs(&chat.transcript()));
    let cache = home
        .write_json(&format!("{SESSIONS}/.usage-cost-cache.json"), &json!({"files": {&live: {}, dead: {}}}));
    home.sweep(false);
    assert_eq!(home.read_json(&cache), json!({"files": {live: {}}}));
}

#[test]
fn a_lost_entry_is_no_proof() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let lost = home.chat("lost");
    home.trajectory(&lost);
    let backup = home.write(&format!("{INDEX}.bak.{THEN}"), home.read(INDEX));
    home.drop_entry(&lost);
    let before = home.snapshot();

    let reply = home.sweep(false);
    reply.assert_kept(&lost.transcript(), &["unproven"]);
    reply.assert_kept(&backup, &["unproven"]);
    before.assert_unchanged();

    home.sweep(true);
    home.assert_nowhere(&lost.secret);
    assert_eq!(only_b.changes().removed, NONE);
}

#[test]
fn a_missing_index_is_no_proof() {
    let home = OpenClaw::with_state_db();
    let a = home.chat("a");
    home.trajectory(&a);
    add_acp_rows(&home, &a);
    home.remove(INDEX);
    let before = home.snapshot();
    home.call(json!({"op": "sweep"}));
    before.assert_unchanged();
}

#[test]
fn the_history_of_a_live_key_stays_even_with_orphans() {
    let home = OpenClaw::with_state_db();
    let [by_entry, by_trajectory, by_audit] =
        ["1", "2", "3"].map(|seed| Chat::named("b").with_id(&uuid(seed)));
    home.chat_with("b", json!({"usageFamilySessionIds": [by_entry.id]}));
    home.trajectory(&by_trajectory);
    home.audit(&by_audit);
    for old in [by_entry, by_trajectory, by_audit] {
        home.write(&old.transcript(), old.transcript_text());
        home.write(&old.file(&format!(".jsonl.reset.{STAMP}")), old.transcript_text());
    }
    let before = home.snapshot();
    assert_eq!(home.sweep(true).paths("kept"), NONE);
    before.assert_unchanged();
}

#[test]
fn a_deleted_name_is_no_proof_against_an_id_that_an_entry_uses() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let live = home.snapshot();
    home.write(&b.file(&format!(".jsonl.deleted.{STAMP}")), b.transcript_text());
    home.sweep(true);
    let changes = live.changes();
    assert_eq!([changes.removed, changes.edited].concat(), NONE);
}

#[test]
fn a_key_that_is_in_use_again_keeps_its_new_id_and_its_rows() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    add_acp_rows(&home, &b);
    home.audit(&b);
    let live = home.snapshot();
    let deleted = b.with_id(&uuid("deleted earlier"));
    home.write(&deleted.file(&format!(".jsonl.deleted.{STAMP}")), deleted.transcript_text());
    home.trajectory(&deleted);
    home.sweep(false);
    live.assert_restored();
}

#[test]
fn a_live_sub_agent_of_a_deleted_parent_stays() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.subagent("subagent:s", &Chat::named("a"));
    let live = home.snapshot();
    let a = home.chat("a");
    home.trajectory(&a);
    home.host_delete(&a);
    home.sweep(true);
    live.assert_restored();
}

#[test]
fn an_upload_goes_unless_a_live_conversation_names_it() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let upload = |seed: &str| {
        let name = format!("inbound/{}.png", uuid(seed));
        home.write(&format!("root/media/{name}"), "an image");
        message(&format!("media://{name}"))
    };
    home.append(&b.transcript(), jsonl(&[upload("shared")]));
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.append(&a.transcript(), jsonl(&[upload("shared"), upload("own")]));
    home.host_delete(&a);
    home.sweep(false);
    only_b.assert_restored();
}

#[test]
fn a_stale_temp_copy_goes_and_a_write_in_progress_stays() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let copy = |suffix: String| home.write(&format!("{INDEX}.{suffix}"), home.read(INDEX));
    copy(format!("{}.tmp", uuid("fresh")));
    let backup = copy(format!("bak.{THEN}"));
    let stale = [copy(format!("{}.tmp", uuid("stale"))), copy(format!("4242.{}.tmp", uuid("stale")))];
    stale.iter().chain([&backup]).for_each(|file| home.set_mtime(file, THEN - 400 * DAY));
    let before = home.snapshot();
    home.sweep(false);
    before.assert_changes(&stale, &[]);
}

#[test]
fn orphans_spares_what_is_no_transcript_and_what_is_being_written() {
    let (home, ..) = with_bystander(OpenClaw::new());
    home.write(&format!("{SESSIONS}/notes.txt"), "the user's");
    home.write(&format!("{SESSIONS}/skills-prompts/sha256/ab/abcd.txt"), "a prompt");
    let starting = Chat::named("starting");
    home.lock(&home.write(&starting.transcript(), starting.transcript_text()), std::process::id());
    let before = home.snapshot();
    home.call(json!({"op": "sweep", "orphans": true}));
    before.assert_unchanged();
}

#[test]
fn a_live_cron_jobs_records_are_no_orphans() {
    let home = OpenClaw::new();
    let job = home.chat("cron:job");
    let run_key = format!("{}:run:{}", job.key, job.id);
    let line = json!({"jobId": "job", "runAtMs": THEN, "sessionId": job.id, "sessionKey": run_key});
    home.write("root/cron/runs/job.jsonl", jsonl(&[line]));
    home.create_database("root/tasks/runs.sqlite", TASKS_SCHEMA).insert(json!([["task_runs", {
        "task_id": "t", "runtime": "cron", "source_id": "job", "run_id": format!("cron:job:{THEN}"),
        "requester_session_key": "", "owner_key": "system:cron:job",
    }]]));
    let before = home.snapshot();
    assert_eq!(home.sweep(false).paths("kept"), NONE);
    home.sweep(true);
    before.assert_unchanged();
}

#[test]
fn an_archive_that_an_entry_was_pointed_at_is_that_entrys_transcript() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let archive = home.host_delete(&home.chat("a"));
    let recovered = home.chat_with("recovered", json!({"sessionFile": home.abs(&archive)}));
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();
    home.delete(&recovered.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_users_files_beside_a_configured_store_are_no_orphans() {
    let home = OpenClaw::new();
    home.write_json(
        "root/openclaw.json",
        &json!({"session": {"store": home.abs("root/data/sessions.json")}}),
    );
    let [b, lost] = ["b", "lost"].map(|name| Chat { dir: "root/data".into(), ..Chat::named(name) });
    home.add(&b, json!({}));
    for name in ["orders.jsonl", "orders.jsonl.bak.1", "customers.deleted.jsonl"] {
        home.write(&format!("root/data/{name}"), "{\"id\": 1}\n");
    }
    let before = home.snapshot();
    home.write(&lost.transcript(), lost.transcript_text());
    home.sweep(true);
    before.assert_restored();
}

#[test]
fn a_note_in_a_folder_named_sessions_is_no_stale_transcript() {
    let (home, ..) = sqlite_with_bystander();
    home.index_memory("sessions/therapy.md", "the user's");
    let before = home.snapshot();
    home.sweep(false);
    before.assert_unchanged();
}

#[test]
fn a_live_keys_history_stays_when_its_agent_has_two_stores() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    home.write("root/sessions/sessions.json", "{}");
    // A stem that was reused, so that its trajectory gives another id.
    let stem = b.with_id(&uuid("stem"));
    home.write(&stem.file(&format!(".jsonl.reset.{STAMP}")), stem.transcript_text());
    home.write(&stem.file(".trajectory.jsonl"), b.with_id(&uuid("later")).trajectory_text());
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();
}

#[test]
fn an_archive_row_whose_key_names_no_agent_is_swept_or_listed() {
    for (reason, is_proof) in [("deleted", true), ("reset", false)] {
        let (home, _, only_b) = sqlite_with_bystander();
        let gone = Chat::named("gone");
        home.agent_db().insert(json!([["session_transcript_archives", {
            "session_id": gone.id, "session_key": "global", "reason": reason, "encoding": "zstd",
            "archive_blob": blob(zstd_frame(gone.transcript_text())),
        }]]));
        let reply = home.sweep(false);
        if !is_proof {
            reply.assert_kept(AGENT_DB, &["unproven"]);
            home.sweep(true);
        }
        only_b.assert_restored();
    }
}

#[test]
fn what_stays_because_an_agents_database_is_unreadable_is_listed() {
    let (home, ..) = sqlite_with_bystander();
    home.create_agent_db("work");
    let a = home.node("agent:work:a");
    let archive = home.host_delete_node(&a);
    home.write(&a.agent_db(), "not a database");
    for orphans in [false, true] {
        let reply = home.sweep(orphans);
        reply.assert_kept(&a.agent_db(), &["unreadable"]);
        reply.assert_kept(&archive, &["unproven"]);
        assert!(home.exists(&archive));
    }
}
