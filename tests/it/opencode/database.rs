//! Rows, schemas, forks and shared pages.

use super::*;

#[test]
fn every_table_loses_its_rows_and_projects_and_credentials_stay() {
    let home = Opencode::new();
    home.chat("b");
    home.db().insert(json!([["credential", {"id": "c", "value": "the-api-key"}]]));
    let only_b = home.snapshot();
    let a = home.chat("a");
    let text = secret(&a);
    home.db().insert(json!([
        ["todo", {"session_id": a, "content": text}],
        ["session_message", {"id": "m", "session_id": a, "type": "user", "data": {"text": text}}],
        ["session_input", {"id": "m", "session_id": a, "prompt": {"text": text}}],
        ["session_context_epoch", {"session_id": a, "baseline": text}],
    ]));

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    only_b.assert_restored();
    home.assert_nowhere(&text);
    assert_eq!(home.snapshot().holding("the-api-key"), [Opencode::DATABASE]);
}

#[test]
fn a_schema_without_events_is_cleaned() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    for table in ["event", "event_sequence", "session_message", "session_input", "session_context_epoch"] {
        home.db().execute(&format!("DROP TABLE {table}"));
    }
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
    assert_eq!(listed(&home), [b]);
}

#[test]
fn a_new_table_is_cleaned_listed_or_refuses() {
    let with_table = |columns: &str, link: &str| {
        let home = Opencode::new();
        let a = home.chat("a");
        home.db()
            .execute(&format!("CREATE TABLE newer ({columns}); INSERT INTO newer SELECT {link} FROM part"));
        (home, a)
    };
    let (home, a) = with_table("session_id REFERENCES session(id) ON DELETE CASCADE", "session_id");
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(home.db().query("SELECT * FROM newer"), NONE);

    for column in ["session_id", "message_id"] {
        let (home, a) = with_table(column, column);
        assert_eq!(
            home.delete(&a).assert_ok().assert_kept(Opencode::DATABASE, &["unproven"])["table"],
            "newer"
        );
    }
    let (home, a) = with_table("message REFERENCES message(id)", "message_id");
    home.assert_refuses(json!({"sessions": [a]}), "unsupported-version");
    assert_eq!(listed(&home), [a]);
}

#[test]
fn each_channels_database_is_cleaned_and_a_damaged_one_is_listed() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let beta = home.write("root/opencode-beta.db", home.read(Opencode::DATABASE));
    assert_eq!(listed(&home), sorted(&[&a, &b]));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));

    home.write(&beta, "no database\n".repeat(100));
    home.delete(&b).assert_ok().assert_kept(&beta, &["unreadable"]);
    home.assert_refuses(json!({"sessions": [b]}), "unreadable-store");
}

#[test]
fn list_gives_titles_folders_archived_ones_and_the_time_of_an_api_prompt() {
    let home = Opencode::new();
    let archived = home.headless("a", json!({"title": "Old plans", "time_archived": THEN}));
    let api = home.row("api", json!({"title": "New session - 2026-01-01T00:00:00.000Z"}));
    let row = json!({"id": "m", "session_id": api, "type": "user", "time_updated": THEN + DAY, "data": {"text": "Hello there"}});
    home.db().insert(json!([["session_message", row]]));

    let reply = home.list(json!({"project": home.path("app")}));

    let facts = |id| ["title", "updatedAt"].map(|field| reply.session(id)[field].clone());
    assert_eq!(facts(&archived), [json!("Old plans"), json!(THEN)]);
    assert_eq!(facts(&api), [json!("Hello there"), json!(THEN + DAY)]);
    home.assert_refuses(json!({"sessions": [api], "ifIdleSince": THEN}), "changed");
}

#[test]
fn an_id_is_case_sensitive_and_a_part_of_one_is_unknown() {
    let home = Opencode::new();
    let a = home.chat("a");
    for other in [format!("ses_{}", a[4..].to_uppercase()), a[..20].into()] {
        home.assert_refuses(json!({"sessions": [other]}), "unknown");
    }
    home.assert_refuses(json!({"sessions": ["ses_../x"]}), "invalid-id");
}

#[test]
fn a_fork_of_a_fork_is_listed_for_both_of_its_sources() {
    let home = Opencode::new();
    let a = home.headless("a", json!({}));
    let fork = home.fork("f", &a);
    let second = home.fork("g", &fork);
    let holders = |id: &str| home.call(json!({"sessions": [id], "dryRun": true})).field("kept", "session");
    assert_eq!(holders(&a), sorted(&[&fork, &second]));
    assert_eq!(holders(&fork), sorted(&[&a, &second]));
}

#[test]
fn a_shared_pages_url_is_told_by_a_dry_run_and_again_by_a_rerun() {
    const URL: &str = "https://share.example/s/4711";
    let home = Opencode::new();
    let a = home.chat("a");
    home.db().insert(json!([["session_share", {"session_id": a, "url": URL, "secret": "its-key"}]]));
    let planned = home.call(json!({"sessions": [a], "dryRun": true}));
    planned.assert_kept(URL, &["published"]);

    // The rows go, and the running host keeps the job open.
    let running = home.run();
    home.delete(&a).assert_ok().assert_kept(URL, &["published"]);
    drop(running);

    home.assert_nowhere("its-key");
    let rerun = home.delete(&a);
    rerun.assert_ok().assert_kept(URL, &["published"]);
    assert_eq!(rerun.erased(), [false]);
}

#[test]
fn rows_without_a_session_are_remains_and_a_sweep_clears_only_free_pages() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    home.host_delete(&a);
    home.db().execute(&format!("DELETE FROM session WHERE id = '{b}'"));
    assert_ne!(home.snapshot().holding(&secret(&a)), NONE);

    home.sweep(true);

    home.assert_nowhere(&secret(&a));
    assert_eq!(home.list(json!({})).session(&b)["kind"], "remains");
    home.delete(&b).assert_ok();
    home.assert_nowhere(&secret(&b));
}
