//! With `session.scope: "global"`, each agent's main session is stored under the key `global`.

use super::*;

const MAIN: &str = "agent:main:main";

fn scoped(home: OpenClaw) -> OpenClaw {
    home.write_json("root/openclaw.json", &json!({"session": {"scope": "global"}}));
    home
}

/// With a transcript from before a reset, which only an audit row ties to it.
fn add_global(home: &OpenClaw, agent: &str) -> Chat {
    let chat = Chat { key: "global".into(), ..Chat::named(&format!("agent:{agent}:main")) };
    home.add(&chat, json!({}));
    home.trajectory(&chat);
    let earlier = chat.with_id(&uuid(agent));
    home.write(&earlier.file(&format!(".jsonl.reset.{STAMP}")), earlier.transcript_text());
    let row = json!({"agent_id": agent, "session_key": "global", "session_id": earlier.id});
    home.state_db().insert(json!([["audit_events", row]]));
    chat
}

fn add_replay(home: &OpenClaw, key: &str, text: &str) {
    home.state_db().insert(json!([
        ["acp_replay_sessions", {"session_id": key, "session_key": key}],
        ["acp_replay_events", {"session_id": key, "session_key": key, "update_json": {"text": text}}],
    ]));
}

#[test]
fn it_is_listed_as_the_main_session_and_goes_by_either_name() {
    for name in [MAIN, "global"] {
        let (home, _, only_b) = with_bystander(scoped(OpenClaw::with_state_db()));
        let global = add_global(&home, "main");
        let helper = home.subagent("subagent:s", &global);
        home.add(&Chat::named("main").with_id(&uuid("from before the scope was set")), json!({}));
        ["global", MAIN].into_iter().for_each(|key| add_replay(&home, key, &global.secret));
        let listing = home.list(json!({}));
        assert_eq!(listing.session(MAIN)["kind"], "main");
        assert_eq!(listing.session(&helper.key)["parent"], MAIN);

        assert_eq!(home.delete(name).assert_ok().descendants(), [helper.key]);

        only_b.assert_restored();
    }
}

#[test]
fn in_sqlite_it_goes_and_so_does_what_the_hosts_delete_left() {
    for is_left_over in [false, true] {
        let home = scoped(OpenClaw::sqlite());
        home.node("b");
        let only_b = home.snapshot();
        let main = home.node("main");
        if is_left_over {
            home.remove(&home.host_delete_node(&main));
        }
        let rename =
            |table| format!("UPDATE {table} SET session_key = 'global' WHERE session_key = '{MAIN}';");
        let renames =
            ["session_nodes", "session_windows", "session_transcript_archives"].map(rename).concat();
        home.agent_db().execute(&format!("BEGIN; PRAGMA defer_foreign_keys = ON; {renames} COMMIT"));
        home.state_db().execute(&rename("audit_events"));

        if is_left_over { home.sweep(false) } else { home.delete(MAIN) }.assert_ok();

        only_b.assert_restored();
        home.assert_nowhere(&main.secret);
    }
}

#[test]
fn another_agents_stays_and_so_does_what_may_be_eithers() {
    for (going, staying) in [("main", "second"), ("second", "main")] {
        let home = scoped(OpenClaw::with_state_db());
        home.chat(&format!("agent:{going}:b"));
        let other = add_global(&home, staying);
        let helper = home.subagent(&format!("agent:{going}:subagent:s"), &other);
        add_replay(&home, "global", &other.secret);
        let before = home.snapshot();
        add_global(&home, going);

        let reply = home.delete(&format!("agent:{going}:main"));

        before.assert_restored();
        reply.assert_ok().assert_kept(STATE_DB, &["shared"]);
        assert_eq!(reply.assert_kept(&helper.transcript(), &["shared"])["session"], helper.key);
        home.sweep(true);
        before.assert_restored();
    }
}

#[test]
fn under_another_scope_it_is_not_the_main_session() {
    let home = OpenClaw::with_state_db();
    add_global(&home, "main");
    let before = home.snapshot();
    let main = Chat::named("main").with_id(&uuid("since the scope changed"));
    home.add(&Chat { secret: secret("newer"), ..main }, json!({}));
    home.delete(MAIN).assert_ok();
    before.assert_restored();
}
