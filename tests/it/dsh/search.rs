//! The optional search database.

use super::*;

pub fn index(database: &Database, session: &Session) {
    database.insert(json!([
        ["persisted_sessions", {"id": session.id}],
        ["persisted_docs", {"session_id": session.id, "text": session.secret}],
    ]));
}

#[test]
fn it_is_found_by_its_application_id_and_keeps_no_word() {
    for path in ["root/index.sqlite", "root/search/sessions.db", "vault/search.db"] {
        let (home, b, _) = with_bystander();
        home.mkdir("vault");
        let database = home.create_database(path, SEARCH_SCHEMA);
        index(&database, &b);
        let only_b = home.snapshot();
        let a = home.chat("a");
        let child = home.subagent("child", &a);
        index(&database, &a);
        index(&database, &child);

        let reply = home.call(json!({"sessions": ["a"], "extraRoots": [home.path("vault")]}));

        assert!(reply.assert_ok().paths("edited").contains(&path.into()));
        only_b.assert_restored();
        home.assert_nowhere(&a.secret);
        home.assert_nowhere(&child.secret);
        assert_eq!(database.query(&format!("SELECT session_id FROM persisted_docs('{}')", b.secret)), ["b"]);
    }
}

#[test]
fn naming_its_file_leaves_the_database_beside_it_alone() {
    let (home, b, _) = with_bystander();
    let [ours, theirs] =
        ["vault/ours.db", "vault/theirs.db"].map(|path| home.create_database(path, SEARCH_SCHEMA));
    index(&ours, &b);
    index(&theirs, &Session::named("of-another-home"));
    let only_b = home.snapshot();
    let a = home.chat("a");
    index(&ours, &a);
    let call = |fields| home.call(merged(fields, json!({"extraRoots": [home.path("vault/ours.db")]})));

    assert!(call(json!({"op": "find", "text": a.secret})).paths("matches").contains(&"vault/ours.db".into()));
    call(json!({"sessions": ["a"]})).assert_ok();
    call(json!({"op": "sweep", "orphans": true})).assert_ok();

    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn another_programs_database_is_not_touched() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    index(
        &home.create_database("root/plugin/data.db", &SEARCH_SCHEMA.replace(&0x44534851.to_string(), "7")),
        &a,
    );
    let before = home.snapshot();
    home.delete("a").assert_ok();
    before.assert_changes(&a.files(), &[WORKSPACE]);
}

#[test]
fn another_version_is_refused() {
    let home = Dsh::new();
    let database = home.create_database(
        "root/search/sessions.db",
        &SEARCH_SCHEMA.replace("user_version = 8", "user_version = 77"),
    );
    index(&database, &home.chat("a"));
    assert!(home.assert_refuses(json!({"sessions": ["a"]}), "unsupported-version").message().contains("77"));
}

#[test]
fn rows_whose_log_is_gone_go_by_id_or_in_a_sweep() {
    for request in [json!({"sessions": ["a"]}), json!({"op": "sweep"})] {
        let (home, b, _) = with_bystander();
        let database = home.create_database("root/search/sessions.db", SEARCH_SCHEMA);
        index(&database, &b);
        let only_b = home.snapshot();
        index(&database, &Session::named("a"));
        assert_eq!(home.find(&secret("a")).field("matches", "session"), ["a"]);
        home.call(request).assert_ok();
        only_b.assert_restored();
        home.assert_nowhere(&secret("a"));
    }
}

#[test]
fn words_that_dsh_left_when_it_dropped_the_rows_go_too() {
    for request in [json!({"sessions": ["a"]}), json!({"op": "sweep"})] {
        let (home, b, _) = with_bystander();
        let database = home.create_database("root/search/sessions.db", SEARCH_SCHEMA);
        let a = home.chat("a");
        index(&database, &a);
        index(&database, &b);
        home.remove(&a.dir);
        database.execute(
            "DELETE FROM persisted_docs WHERE session_id = 'a'; DELETE FROM persisted_sessions WHERE id = 'a'",
        );
        home.call(request).assert_ok();
        home.assert_nowhere(&a.secret);
        assert_eq!(home.sweep(false).paths("edited"), NONE);
    }
}
