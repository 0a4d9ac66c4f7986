//! The JSON files that sessions share.

use super::*;

const SCHEDULE: &str = "root/storages/schedule.json";

fn store(name: &str, version: u8, tables: Value) -> Value {
    json!({"unit": {"name": name, "version": version}, "global": null, "tables": tables})
}

fn write_schedule(home: &Dsh, owners: &[&str]) {
    let task = |(n, id): (usize, &&str)| {
        (format!("task-{n}"), json!({"sessionId": id, "record": {"prompt": secret(id)}}))
    };
    let tasks: Value = owners.iter().enumerate().map(task).collect();
    home.write_json(SCHEDULE, &store("schedule", 1, json!({"tasks": tasks})));
}

#[test]
fn the_workspace_store_loses_the_id_and_no_other_byte() {
    let workspace = |[archived, pinned, first, second]: [&str; 4]| {
        format!(
            "\u{feff}{{\"unit\": {{\"name\": \"workspace\", \"version\": 2}}, \"later\": [\"a\", 1.50],\r\n\
             \"global\": {{\"archivedSessionIds\": [{archived}], \"pinnedSessionIds\": [{pinned}],\
             \"draft\": \"a\"}},\r\n\
             \"tables\": {{\"workspaces\": {{\"z\": {{\"title\": \"\\ud83d\", \"sessionIds\": [{first}]}},\r\n\
             \"a\": {{\"title\": \"a\", \"sessionIds\": [{second}]}}}}}}}}\r\n"
        )
    };
    let (home, ..) = with_bystander();
    home.chat("a");
    home.write(WORKSPACE, workspace([r#""a", "b""#, r#""a""#, r#""b", "\u0061", "a2""#, r#""c", "a""#]));
    home.delete("a").assert_ok();
    assert_eq!(home.read_text(WORKSPACE), workspace([r#""b""#, "", r#""b", "a2""#, r#""c""#]));
}

#[test]
fn the_older_single_file_stores_lose_its_key() {
    let (home, ..) = with_bystander();
    let write_stores = |ids: &[&str]| {
        let sessions: Value = ids.iter().map(|id| (*id, json!({"text": secret(id)}))).collect();
        for (name, version) in [("session_projcache", 3), ("message_feedback", 0)] {
            home.write_json(
                &format!("root/storages/{name}.json"),
                &store(name, version, json!({"sessions": sessions})),
            );
        }
    };
    write_stores(&["b"]);
    let only_b = home.snapshot();
    home.subagent("child", &home.chat("a"));
    write_stores(&["a", "b", "child"]);
    home.delete("a").assert_ok();
    only_b.assert_restored();
}

#[test]
fn its_scheduled_tasks_go_with_a_warning() {
    let (home, ..) = with_bystander();
    write_schedule(&home, &["b"]);
    let only_b = home.snapshot();
    assert!(!home.delete(&home.chat("c").id).assert_ok().warns("host-running"));
    home.chat("a");
    write_schedule(&home, &["b", "a", "a"]);
    assert!(home.delete("a").assert_ok().warns("host-running"));
    only_b.assert_restored();
}

#[test]
fn a_store_that_the_caller_edits_is_left_to_it() {
    for (caller_edits, edited) in [
        (&["workspace"][..], &[SCHEDULE][..]),
        (&["schedule"], &[WORKSPACE]),
        (&["workspace", "schedule"], &[]),
    ] {
        let (home, ..) = with_bystander();
        let a = home.chat("a");
        write_schedule(&home, &["a", "b"]);
        let before = home.snapshot();
        let reply = home.call(json!({"sessions": ["a"], "callerEdits": caller_edits}));
        assert_eq!(reply.assert_ok().warns("host-running"), edited == [SCHEDULE]);
        before.assert_changes(&a.files(), edited);
    }
}

#[test]
fn a_store_that_the_caller_edits_is_no_finding() {
    let (home, ..) = with_bystander();
    let a = home.chat("session-9c2d47b3");
    write_schedule(&home, &[&a.id]);
    let reply =
        home.call(json!({"sessions": [a.id], "callerEdits": ["workspace", "schedule"], "verify": "all"}));
    assert_eq!(reply.assert_ok().erased(), [true]);
    assert_eq!(home.snapshot().holding(&a.id), [SCHEDULE, WORKSPACE]);
}

#[test]
fn a_workspace_store_that_does_not_parse_is_refused_and_named() {
    let home = Dsh::new();
    home.chat("a");
    home.write(WORKSPACE, "{\"tables\": {\"sessions\": {\"a\": ");
    assert!(
        home.assert_refuses(json!({"sessions": ["a"]}), "unreadable-store")
            .message()
            .contains("workspace.json")
    );
}

#[test]
fn a_workspace_store_of_another_version_is_refused() {
    let home = Dsh::new();
    home.chat("a");
    home.edit_json(WORKSPACE, |store| store["unit"]["version"] = 77.into());
    assert!(home.assert_refuses(json!({"sessions": ["a"]}), "unsupported-version").message().contains("77"));
}

#[test]
fn the_sqlite_log_store_is_never_nothing_found() {
    let home = Dsh::new();
    let schema =
        "PRAGMA application_id = 0x44534850; CREATE TABLE sessions (id); CREATE TABLE events (session_id)";
    home.create_database("root/sessions.db", schema).insert(json!([["sessions", {"id": "a"}]]));
    home.assert_refuses(json!({"sessions": ["a"]}), "unsupported-version");
}

#[test]
fn a_copy_that_a_killed_host_left_is_reported_and_swept_once_it_is_stale() {
    let (home, ..) = with_bystander();
    let a = home.chat_with("a", json!({"createdAt": THEN + 1}));
    let stage = |folder: &str, content: Value| {
        home.write_json(&format!("{folder}/.{}.tmp", uuid(&content.to_string())), &content)
    };
    let checkpoint = |created: u64, text: &str| json!({"identity": {"createdAt": created}, "rows": text});
    let stale = [
        stage(CHECKPOINTS, checkpoint(THEN + 1, &a.secret)),
        stage("root/storages", json!({"sessionId": "a", "prompt": a.secret})),
    ];
    stale.iter().for_each(|file| home.set_mtime(file, THEN));
    let being_written = stage(CHECKPOINTS, checkpoint(THEN, "of b"));
    home.set_mtime(&being_written, THEN + 36_500 * DAY);

    assert_eq!(home.delete("a").assert_ok().paths("kept"), sorted(&stale));
    assert_eq!(home.sweep(false).paths("removed"), sorted(&stale));
    home.assert_nowhere(&a.secret);
}
