//! 2026.8.1 to 2026.9.5, in which nothing cascades into the search table.

use super::*;

fn numbered(agent: u32, state: u32) -> OpenClaw {
    let home = OpenClaw::early_sqlite();
    for (database, version) in [(AGENT_DB, agent), (STATE_DB, state)] {
        home.database(database).execute(&format!(
            "PRAGMA user_version = {version}; UPDATE schema_meta SET schema_version = {version}"
        ));
    }
    home
}

#[test]
fn the_search_rows_of_every_id_go_whatever_the_numbers() {
    for (agent, state) in [(19, 15), (19, 16), (19, 17), (21, 17)] {
        let home = numbered(agent, state);
        let b = home.node("b");
        let only_b = home.snapshot();
        let a = home.node("a");
        home.window(&a.with_id(&uuid("before the rewind")));

        assert_eq!(home.delete(&a.key).assert_ok().paths("kept"), NONE);

        only_b.assert_restored();
        home.assert_nowhere(&a.secret);
        let search = format!("SELECT session_id FROM session_transcript_fts WHERE text MATCH '{}'", b.secret);
        assert_eq!(home.agent_db().query(&search), [b.id]);
    }
}

#[test]
fn a_window_that_is_handed_on_keeps_its_search_rows() {
    let home = OpenClaw::early_sqlite();
    let a = home.node("a");
    let heir = home.node_with("heir", json!({"previousSessionId": a.id}));
    home.delete(&a.key).assert_ok();
    assert_eq!(
        home.agent_db().query("SELECT session_id FROM session_transcript_fts"),
        sorted(&[&a.id, &heir.id])
    );
    home.delete(&heir.key).assert_ok();
    home.assert_nowhere(&a.secret);
}
