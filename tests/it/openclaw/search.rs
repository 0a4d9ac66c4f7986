//! The search, among the words that OpenClaw adds to a user's own and the folders that it loads.

use super::*;

const WORDS: &str = "Marguerite's biopsy is on the ninth";

#[test]
fn a_first_message_is_known_without_its_envelope_and_the_envelope_is_no_sample() {
    let envelope = "Sender (untrusted metadata):\n```json\n{\"label\": \"control-ui on Wilhelmina's laptop\"}\n```\n\n\
        [Fri 2026-05-01 09:05 UTC] ";
    let prompt = "Read HEARTBEAT.md if it exists and follow its checklist strictly";
    for home in Rich::each().filter(|home| home.host == "openclaw") {
        let a = home.fixture.chat("a");
        home.fixture.say(&a, &format!("{envelope}{WORDS}"), THEN);
        home.fixture.say(&a, prompt, THEN);
        let bare = home.write("root/plugin-x/typed.txt", WORDS);
        home.write("root/plugin-x/other.txt", format!("{envelope}Something else\n{prompt}"));
        assert_eq!(home.delete(&a).assert_ok().found(), [bare]);
    }
}

#[test]
fn of_the_workspace_only_what_the_host_loads_is_searched() {
    for home in Rich::each().filter(|home| home.host == "openclaw") {
        let a = home.fixture.chat("a");
        home.fixture.say(&a, WORDS, THEN);
        let loaded = ["TOOLS.md", "USER.md"].map(|name| home.write(&format!("root/workspace/{name}"), WORDS));
        home.write("root/workspace/project/readme.txt", WORDS);
        assert_eq!(home.delete(&a).assert_ok().found(), loaded);
    }
}

#[test]
fn a_row_that_no_cascade_will_reach_is_found() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    home.agent_db().execute(
        "CREATE TABLE drafts (node TEXT REFERENCES session_nodes (session_key) ON DELETE CASCADE, body)",
    );
    let drafts = [None, Some(&a.key)].map(|node| json!(["drafts", {"node": node, "body": a.secret}]));
    home.agent_db().insert(json!(drafts));
    home.agent_db().insert(json!([["drafts", {"node": b.key, "body": b.secret}]]));
    home.state_db().execute(
        "CREATE TABLE scratch (store TEXT NOT NULL, job TEXT NOT NULL, body,
         FOREIGN KEY (store, job) REFERENCES cron_jobs (store_key, job_id) ON DELETE CASCADE)",
    );
    home.state_db().insert(json!([
        ["cron_jobs", {"store_key": "s", "job_id": "j"}],
        ["scratch", {"store": "s", "job": "j", "body": a.secret}],
    ]));

    assert_eq!(home.delete(&b.key).assert_ok().erased(), [true]);
    let reply = home.delete(&a.key);

    assert_eq!(reply.assert_ok().found(), [format!("{AGENT_DB}#drafts"), format!("{STATE_DB}#scratch")]);
    assert_eq!(home.agent_db().query("SELECT node FROM drafts"), ["NULL"]);
}

#[test]
fn its_row_in_another_agents_database_is_found() {
    let (home, ..) = sqlite_with_bystander();
    home.create_agent_db("work");
    let (a, other) = (home.node("a"), home.node("agent:work:c").agent_db());
    home.database(&other).insert(json!([["message_tool_run_outcomes", {"session_key": a.key}]]));
    assert_eq!(home.delete(&a.key).assert_ok().found(), [format!("{other}#message_tool_run_outcomes")]);
}

#[test]
fn a_store_in_the_workspace_is_searched() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    home.agent_db().execute(&format!("CREATE TABLE plugin_x AS SELECT '{}' AS body", a.secret));
    let store = home.rename(AGENT_DB, "root/workspace/chats/main.sqlite");
    home.write_json("root/openclaw.json", &json!({"session": {"store": home.abs(&store)}}));
    assert_eq!(home.delete(&a.key).assert_ok().found(), [format!("{store}#plugin_x")]);
}

#[test]
fn damage_to_another_agents_messages_refuses_nothing() {
    let (home, ..) = sqlite_with_bystander();
    home.create_agent_db("work");
    let (a, other) = (home.node("a"), home.node("agent:work:c").agent_db());
    let number = |sql: &str| home.database(&other).query(sql)[0].parse::<usize>().unwrap();
    let page = number("SELECT rootpage FROM sqlite_schema WHERE name = 'transcript_events'");
    let (size, mut bytes) = (number("PRAGMA page_size"), home.read(&other));
    bytes[(page - 1) * size..page * size].fill(0xFF);
    home.write(&other, &bytes);

    home.delete(&a.key).assert_ok();

    assert_eq!(home.read(&other), bytes);
    assert!(!home.agent_db().rows().concat().contains(&a.secret));
}

#[test]
fn it_is_not_erased_while_a_fork_that_was_to_go_with_it_stays() {
    for is_fork in [true, false] {
        let home = OpenClaw::sqlite();
        let a = home.chat("a");
        let b = if is_fork { home.fork_node("b", &a) } else { home.node("b") };
        home.agent_db().execute(
            "CREATE TRIGGER stop BEFORE DELETE ON session_nodes BEGIN SELECT raise(ABORT, 'no'); END",
        );

        let reply = home.call(json!({"sessions": [a.key, b.key]}));

        assert_eq!(reply.outcomes(), ["ok", "partial"]);
        assert_eq!(home.find(&a.secret).paths("matches").is_empty(), !is_fork);
        assert_eq!((reply.paths("kept"), reply.warns("search-incomplete")), (vec![], is_fork));
        assert_eq!(reply.erased(), [!is_fork, false]);
    }
}

#[test]
fn a_log_with_only_its_words_is_found_and_called_a_log() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let said = "The heron landed on the boathouse roof at noon";
    home.append(&a.transcript(), jsonl(&[message(said)]));
    let log = home.write("root/logs/gateway.log", said);
    assert_eq!(home.delete(&a.key).assert_ok().assert_kept(&log, &["found"])["what"], "log");
}
