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
