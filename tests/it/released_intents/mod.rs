//! Intent records that release 0.1.0 (c40b268) left, byte for byte. Every later release has to finish them, so
//! never edit one.
//!
//! Its `sessdel` wrote the `delete` and `sweep` records in the rich homes, stopped by `Rich::obstructed`. All of
//! OpenClaw's generations gave the same bytes. It wrote `not-compacted` beside a gateway with a large database.

use crate::support::Generation::{OpenClawEarly, OpenClawFiles, OpenClawSqlite};
use crate::support::*;

const FOLDER: &str = "root/.session-delete";
const OPENCLAW: [Generation; 3] = [OpenClawEarly, OpenClawFiles, OpenClawSqlite];

/// Each request takes what is left of `secrets` and the record, and spares the bystanders. Without the record a
/// sweep would not, which shows that the record was read.
#[track_caller]
fn assert_finishes(
    home: &Home,
    bystanders: &Snapshot,
    record: &[u8],
    secrets: &[String],
    requests: &[Value],
) {
    let unfinished = home.snapshot();
    let reply = home.call(json!({"op": "sweep"}));
    let left = sorted(&home.snapshot().holding_any(secrets));
    assert_ne!(left, NONE, "the record is not needed: {}", reply.json);

    for request in requests {
        home.restore(&unfinished);
        home.write(&format!("{FOLDER}/intent.json"), record);

        home.call(request.clone()).assert_ok();

        let now = home.snapshot();
        assert_eq!(now.holding_any(secrets), NONE, "{request}");
        assert_eq!(bystanders.lost(&unfinished, &now), NONE, "{request}");
        assert!(!home.exists(FOLDER), "{request}");
    }
}

/// Removes only what makes OpenClaw list these keys. In SQLite their text is then in free pages.
fn unlist(home: &Rich, keys: &[String]) {
    for chat in keys.iter().map(|key| Chat::named(key)) {
        if home.generation == OpenClawSqlite {
            home.database(&chat.agent_db()).execute(&format!(
                "PRAGMA secure_delete = OFF;
                 DELETE FROM session_transcript_fts_rows
                 WHERE session_id IN (SELECT session_id FROM session_windows WHERE session_key = '{0}');
                 DELETE FROM session_nodes WHERE session_key = '{0}'",
                chat.key
            ));
        } else {
            home.edit_json(&chat.index(), |index| drop(index.as_object_mut().unwrap().remove(&chat.key)));
        }
    }
}

#[test]
fn a_delete_in_openclaw() {
    for home in OPENCLAW.map(Rich::full) {
        home.family("b");
        let bystanders = home.snapshot();
        let a = home.family("a");
        // A fork would keep its copy of the text.
        home.delete("agent:main:a-fork");
        unlist(&home, &[&a.descendants[..], std::slice::from_ref(&a.session)].concat());
        let requests = [home.delete_request(&[&a]), json!({"op": "sweep"})];
        assert_finishes(&home, &bystanders, include_bytes!("openclaw-delete.json"), &a.secrets, &requests);
    }
}

#[test]
fn a_sweep_in_openclaw() {
    for home in OPENCLAW.map(Rich::full) {
        home.fixture.chat("b");
        let bystanders = home.snapshot();
        let a = home.fixture.chat("a");
        unlist(&home, std::slice::from_ref(&a));
        let record = include_bytes!("openclaw-sweep.json");
        assert_finishes(&home, &bystanders, record, &[secret(&a)], &[json!({"op": "sweep"})]);
    }
}

#[test]
fn a_compaction_that_was_put_off_in_openclaw() {
    let home = Rich::full(OpenClawSqlite);
    home.fixture.chat("b");
    let bystanders = home.snapshot();
    let a = home.fixture.chat("a");
    unlist(&home, std::slice::from_ref(&a));
    home.database(STATE_DB).execute(&format!("DELETE FROM audit_events WHERE session_key = '{a}'"));
    let requests = [json!({"sessions": [a]}), json!({"op": "sweep"})];
    assert_finishes(
        &home,
        &bystanders,
        include_bytes!("openclaw-not-compacted.json"),
        &[secret(&a)],
        &requests,
    );
}

#[test]
fn a_delete_in_dsh() {
    let home = Rich::full(Generation::Dsh);
    home.family("b");
    let bystanders = home.snapshot();
    let a = home.leftovers("a");
    // Attachments go before the record is written, while the logs still name them.
    let disk = home.snapshot();
    let attachments = disk.holding_any(&a.secrets).into_iter().filter(|path| path.contains("/attachments/"));
    attachments.for_each(|path| home.remove(path));
    let requests = [home.delete_request(&[&a]), json!({"op": "sweep"})];
    assert_finishes(&home, &bystanders, include_bytes!("dsh-delete.json"), &a.secrets, &requests);
}

/// Its job has no name and no members. It says only that the search database is still to be compacted.
#[test]
fn a_sweep_in_dsh() {
    let home = Rich::full(Generation::Dsh);
    home.family("b");
    let bystanders = home.snapshot();
    let [database, _] = home.fixture.edited_table().unwrap();
    home.database(database).execute(&format!(
        "PRAGMA secure_delete = OFF;
         CREATE TABLE dropped AS SELECT zeroblob(1 << 15), '{}'; DROP TABLE dropped",
        secret("a")
    ));
    let record = include_bytes!("dsh-sweep.json");
    assert_finishes(&home, &bystanders, record, &[secret("a")], &[json!({"op": "sweep"})]);
}
