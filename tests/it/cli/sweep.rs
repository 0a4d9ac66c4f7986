//! `sessdel sweep`, without a terminal.

use super::*;

#[test]
fn clears_what_the_hosts_delete_left_and_orphans_only_when_asked() {
    let claw = OpenClaw::new();
    let (_live, deleted, orphan) = (claw.chat("live"), claw.chat("deleted"), claw.chat("orphan"));
    let archive = claw.host_delete(&deleted);
    claw.drop_entry(&orphan);
    let before = claw.snapshot();

    sessdel(&[&claw], &["sweep", "--dry-run"]).exits(0).says("archive").says("would be cleared");
    sessdel(&[&claw], &["sweep"]).exits(1).complains("--yes");
    before.assert_unchanged();

    sessdel(&[&claw], &["sweep", "-y"])
        .exits(0)
        .says("Cleared 1 leftover")
        .says("--orphans")
        .says(&orphan.id);
    before.assert_changes(&[&archive], &[]);

    let reply = sessdel(&[&claw], &["sweep", "-y", "--orphans", "--json"]).exits(0).json();
    assert_eq!(reply["removed"][0]["path"], claw.abs(&orphan.transcript()));
    before.assert_changes(&[archive, orphan.transcript()], &[]);

    sessdel(&[&claw], &["sweep"]).exits(0).says("Nothing to sweep");
}

#[test]
fn many_leftovers_are_grouped_unless_verbose() {
    let claw = OpenClaw::new();
    claw.chat("live");
    let chats: Vec<_> = (0..20).map(|number| claw.chat(&format!("chat-{number}"))).collect();
    chats.iter().for_each(|chat| drop(claw.host_delete(chat)));

    sessdel(&[&claw], &["sweep", "-n"]).exits(0).says("20 items in agents").never_says(&chats[0].id);
    chats.iter().fold(sessdel(&[&claw], &["sweep", "-n", "-v"]), |run, chat| run.says(&chat.id));
}

#[test]
fn refuses_with_a_damaged_index() {
    let claw = OpenClaw::new();
    claw.host_delete(&claw.chat("deleted"));
    claw.write(INDEX, "");
    let before = claw.snapshot();

    sessdel(&[&claw], &["sweep", "-y", "--orphans"])
        .exits(1)
        .complains("sessions.json")
        .never_says("Nothing to sweep");

    before.assert_unchanged();
}

#[test]
fn drops_the_record_of_a_delete_that_the_user_gave_up() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    let before = claw.snapshot();
    let job = json!({"session": chat.key, "members": [{"key": chat.key, "ids": [chat.id]}]});
    claw.write_json("root/.session-delete/intent.json", &json!({"version": 1, "jobs": [job]}));

    sessdel(&[&claw], &["sweep", "-y"]).exits(0).says("Nothing to sweep");

    before.assert_unchanged();
}

#[test]
fn orphans_in_a_database_are_named_by_table_and_counted() {
    let claw = OpenClaw::with_state_db();
    let (live, lost) = (claw.chat("live"), claw.chat("lost"));
    let row = |chat: &Chat, id: &str| json!(["audit_events", {"event_id": id, "source_id": id, "session_key": chat.key, "session_id": chat.id}]);
    claw.state_db().insert(json!([row(&live, "1"), row(&lost, "2"), row(&lost, "3")]));
    claw.drop_entry(&lost);

    sessdel(&[&claw], &["sweep", "-n"]).exits(0).says("openclaw.sqlite (table audit_events, 2 rows)");
    sessdel(&[&claw], &["sweep", "-y", "--orphans"]).exits(0);

    assert_eq!(claw.state_db().query("SELECT count(*) FROM audit_events"), ["1"]);
}
