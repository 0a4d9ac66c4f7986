//! What a key is, and which conversation it names.

use super::*;

#[test]
fn what_is_not_a_key_selects_nothing() {
    let home = OpenClaw::new();
    let main = home.chat("main");
    let malformed =
        ["", " ", "main", "global", "*", "agent", "agent:", "agent:main", "agent:main:", "agent::main"];
    let bad_agents =
        ["agent:..:main", "agent:../main:main", "agent:a\\b:main", "agent:-a:main", "agent:a b:main"];
    for name in malformed.into_iter().chain(bad_agents).chain([main.id.as_str()]) {
        home.assert_refuses(json!({"sessions": [name]}), "invalid-id");
    }
}

#[test]
fn a_key_matches_whole_and_is_no_pattern() {
    for (home, add) in generations() {
        add(&home, "session-10", json!({}));
        for rest in ["session-1", "session-100", "session-%", "session-1_", "*", "../main", "' OR ''='"] {
            home.assert_refuses(json!({"sessions": [format!("agent:main:{rest}")]}), "unknown");
        }
        home.assert_refuses(json!({"sessions": ["agent:nobody:session-10"]}), "unknown");
    }
}

#[test]
fn letter_case_is_ignored() {
    for (home, add) in generations() {
        add(&home, "b", json!({}));
        let only_b = home.snapshot();
        add(&home, "session-a", json!({}));
        let reply = home.delete("Agent:MAIN:Session-A");
        assert_eq!(reply.assert_ok()["results"][0]["session"], "Agent:MAIN:Session-A");
        only_b.assert_restored();
    }
}

#[test]
fn spellings_that_normalise_alike_go_together() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    home.chat("Slack:Channel:C1");
    home.chat("slack:channel:c1");
    home.delete("agent:main:slack:channel:C1").assert_ok();
    only_b.assert_restored();
}

#[test]
fn matrix_and_signal_ids_keep_their_case() {
    for (kept, deleted) in [
        ("matrix:channel:!room:example.org", "matrix:channel:!Room:example.org"),
        ("matrix:group:!Room:example.org", "matrix:group:!room:example.org"),
        ("signal:group:abc+/=", "signal:group:aBc+/="),
    ] {
        let home = OpenClaw::new();
        home.chat(kept);
        let before = home.snapshot();
        let a = home.chat(deleted);
        home.delete(&a.key).assert_ok();
        before.assert_restored();
        home.assert_refuses(json!({"sessions": [a.key]}), "unknown");
    }
}

#[test]
fn the_main_session_goes_by_name_and_another_agents_stays() {
    for (home, add) in generations() {
        if home.exists(AGENT_DB) {
            home.create_agent_db("work");
        }
        add(&home, "b", json!({}));
        add(&home, "agent:work:main", json!({}));
        let before = home.snapshot();
        add(&home, "main", json!({}));
        home.delete("agent:main:main").assert_ok();
        before.assert_restored();
    }
}

#[test]
fn main_is_no_alias_of_the_configured_main_session() {
    let home = OpenClaw::new();
    home.write_json("root/openclaw.json", &json!({"session": {"mainKey": "home"}}));
    home.chat("home");
    let before = home.snapshot();
    let former = home.chat("main");
    home.trajectory(&former);
    home.host_delete(&former);
    home.delete(&former.key).assert_ok();
    before.assert_restored();

    home.assert_refuses(json!({"sessions": [former.key]}), "unknown");
}
