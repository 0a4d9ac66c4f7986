//! Stores that the config moves.

use super::*;

fn chat_in(home: &OpenClaw, dir: &str, name: &str) -> Chat {
    let chat = Chat { dir: dir.into(), ..Chat::named(name) };
    home.add(&chat, json!({}));
    chat
}

fn move_store(home: &OpenClaw, store: &str) {
    home.write_json("root/openclaw.json", &json!({"session": {"store": home.abs(store)}}));
}

#[test]
fn a_store_for_each_agent_inside_the_root() {
    let home = OpenClaw::new();
    move_store(&home, "root/stores/{agentId}/sessions.json");
    home.edit_json("root/openclaw.json", |config| config["agents"] = json!({"list": [{"id": "work"}]}));
    chat_in(&home, "root/stores/work", "agent:work:b");
    let only_b = home.snapshot();
    let a = chat_in(&home, "root/stores/work", "agent:work:a");
    assert_eq!(
        home.call(json!({"op": "list"})).field("sessions", "session"),
        ["agent:work:a", "agent:work:b"]
    );
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn one_store_that_all_agents_share() {
    let home = OpenClaw::new();
    move_store(&home, "root/store/sessions.json");
    chat_in(&home, "root/store", "agent:main:a");
    let before = home.snapshot();
    home.delete(&chat_in(&home, "root/store", "agent:work:a").key).assert_ok();
    before.assert_restored();
}

#[test]
fn a_store_outside_needs_extra_roots() {
    let home = OpenClaw::new();
    move_store(&home, "vault/{agentId}/sessions.json");
    chat_in(&home, "vault/main", "b");
    let only_b = home.snapshot();
    let a = chat_in(&home, "vault/main", "a");
    let refusal = home.assert_refuses(json!({"sessions": [a.key]}), "out-of-scope");
    assert!(refusal.message().contains("extraRoots"));
    home.mkdir("vault-2");
    home.assert_refuses(json!({"sessions": [a.key], "extraRoots": [home.path("vault-2")]}), "out-of-scope");
    home.call(json!({"sessions": [a.key], "extraRoots": [home.path("vault")]})).assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_config_may_be_json5_with_a_bom_under_its_old_name() {
    let home = OpenClaw::new();
    home.remove("root/openclaw.json");
    let store = json!(home.abs("root/store/sessions.json"));
    home.write("root/clawdbot.json", format!("\u{feff}// mine\r\n{{session: {{store: {store},}},}}\r\n"));
    let a = chat_in(&home, "root/store", "a");
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn an_unreadable_config_is_never_nothing_found() {
    let home = OpenClaw::new();
    home.write("root/openclaw.json", "{\"session\": {\"store\": \"");
    let a = chat_in(&home, "root/store", "a");
    home.assert_refuses(json!({"sessions": [a.key]}), "unreadable-store");
}

#[test]
fn the_store_from_before_there_were_agents() {
    let home = OpenClaw::new();
    chat_in(&home, "root/sessions", "b");
    let only_b = home.snapshot();
    home.delete(&chat_in(&home, "root/sessions", "a").key).assert_ok();
    only_b.assert_restored();
}

#[cfg(unix)]
#[test]
fn extra_roots_admit_what_was_moved_behind_a_link() {
    for linked in ["agents", "agents/main", "workspace"] {
        for (home, add) in generations() {
            add(&home, "b", json!({}));
            // The host stores a transcript's real path.
            let a = Chat::named("a");
            let real = a.transcript().replace(&format!("root/{linked}"), &format!("disk/{linked}"));
            add(&home, "a", json!({"sessionFile": home.abs(&real)}));
            let line = format!("[main/sessions/main/{}#L2] User: {}\n", a.id, a.secret);
            home.write("root/workspace/memory/.dreams/session-corpus/2026-01-01.txt", line);
            if !home.exists(AGENT_DB) {
                home.create_database(AGENT_DB, "PRAGMA user_version = 1");
            }
            let link = format!("root/{linked}");
            home.symlink(&link, &home.rename(&link, &format!("disk/{linked}")));
            home.call(json!({"sessions": [a.key], "extraRoots": [home.path("disk")]})).assert_ok();
            home.assert_nowhere(&a.secret);
        }
    }
}

#[test]
fn every_database_that_is_registered_for_an_agent_is_read() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    home.rename(AGENT_DB, "root/store/sessions.sqlite");
    home.state_db().execute("UPDATE agent_databases SET path = 'store/sessions.sqlite'");
    home.create_agent_db("main");
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn settings_may_come_from_included_files() {
    let home = OpenClaw::new();
    let config = json!({"$include": ["./parts/base.json5"], "session": {"mainKey": "main"}, "tools": {"$include": "gone"}});
    home.write_json("root/openclaw.json", &config);
    home.write("root/parts/base.json5", "{session: {$include: 'session.json5'}}");
    let a = chat_in(&home, "root/store", "a");
    let request = json!({"sessions": [a.key]});
    assert!(home.assert_refuses(request.clone(), "unreadable-store").message().contains("session.json5"));
    let part = home.write("root/parts/session.json5", "{$include: 'session.json5'}");
    home.assert_refuses(request, "unreadable-store");

    home.write_json(&part, &json!({"store": home.abs("root/store/sessions.json")}));
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[cfg(unix)]
#[test]
fn extra_roots_admit_records_behind_a_link() {
    for folder in ["state", "cron"] {
        let home = OpenClaw::with_state_db();
        let job = home.chat("cron:job");
        home.audit(&job);
        home.write("root/cron/runs/job.jsonl", jsonl(&[json!({"jobId": "job", "summary": job.secret})]));
        let link = format!("root/{folder}");
        home.symlink(&link, &home.rename(&link, &format!("disk/{folder}")));
        if folder == "state" {
            home.assert_refuses(json!({"sessions": [job.key]}), "out-of-scope");
        } else {
            // The logs of runs say nothing of who owns a file, so they are no cause to refuse.
            home.delete(&job.key).assert_ok().assert_kept(&link, &["outside"]);
        }
        home.call(json!({"sessions": [job.key], "extraRoots": [home.path("disk")]})).assert_ok();
        home.assert_nowhere(&job.secret);
        home.assert_nowhere(&job.id);
    }
}

#[cfg(feature = "cli")]
#[test]
fn a_variable_in_the_store_comes_from_the_environment_then_the_env_file_then_the_config() {
    for source in 0..3 {
        let home = OpenClaw::new();
        let a = Chat { dir: "root/chats".into(), ..Chat::named("a") };
        home.add(&a, json!({}));
        let value = |at: usize| home.abs(if at == source { "root/chats" } else { "root/wrong" });
        let store = json!({"store": "${CHAT_FOLDER}/sessions.json"});
        home.write_json(
            "root/openclaw.json",
            &json!({"session": store, "env": {"vars": {"CHAT_FOLDER": value(2)}}}),
        );
        if source < 2 {
            home.write("root/.env", format!("# paths\nexport CHAT_FOLDER='{}' # here\n", value(1)));
        }
        let (request, exported) = (home.request(json!({"sessions": [a.key]})).to_string(), value(0));
        home.call_in_child(
            &request,
            Vec::from_iter((source == 0).then_some(("CHAT_FOLDER", &*exported))).as_slice(),
        )
        .assert_ok();
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_variable_with_no_value_refuses_in_the_store_and_is_listed_in_a_workspace() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.write_json("root/openclaw.json", &json!({"session": {"store": "${NOT_SET_HERE}/sessions.json"}}));
    for request in [json!({"sessions": [a.key]}), json!({"op": "sweep", "orphans": true})] {
        assert!(home.assert_refuses(request, "unreadable-store").message().contains("NOT_SET_HERE"));
    }
    let config = home
        .write_json("root/openclaw.json", &json!({"agents": {"defaults": {"workspace": "${NOT_SET_HERE}"}}}));
    home.delete(&a.key).assert_ok().assert_kept(&config, &["unreadable"]);
    home.assert_nowhere(&a.secret);
}

#[cfg(unix)]
#[test]
fn an_index_that_is_a_link_is_cleaned_once_its_folder_is_granted_and_stays_a_link() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let real = home.rename(INDEX, "synced/index.json");
    home.symlink(INDEX, &real);
    home.assert_refuses(json!({"sessions": [a.key]}), "out-of-scope");
    home.call(json!({"sessions": [a.key], "extraRoots": [home.abs("synced")]})).assert_ok();
    assert!(home.path(INDEX).is_symlink() && home.exists(&b.transcript()));
    assert_eq!(home.keys(&real), [b.key]);
    home.assert_nowhere(&a.secret);
}

#[test]
fn its_transcript_in_another_agents_folder_goes_unless_something_there_claims_it() {
    for is_claimed in [false, true] {
        let (home, ..) = with_bystander(OpenClaw::new());
        let a = home.chat("agent:second:a");
        let twin = Chat::named("twin").with_id(&a.id);
        home.write(&twin.transcript(), a.transcript_text());
        if is_claimed {
            home.trajectory(&twin);
        }
        home.delete(&a.key).assert_ok();
        assert_eq!(home.exists(&twin.transcript()), is_claimed);
    }
}

#[cfg(unix)]
#[test]
fn an_index_that_is_a_link_into_the_root_needs_its_folder_granted_too() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.symlink(INDEX, &home.rename(INDEX, "root/synced/index.json"));
    home.assert_refuses(json!({"sessions": [a.key], "extraRoots": [home.abs("tmp")]}), "out-of-scope");
    home.call(json!({"sessions": [a.key], "extraRoots": [home.abs("root/synced")]})).assert_ok();
    assert!(home.path(INDEX).is_symlink());
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_database_that_the_store_names_is_every_agents() {
    const STORE: &str = "root/chats/all.sqlite";
    let home = OpenClaw::sqlite();
    let second = Chat::named("agent:second:x").agent_db();
    home.rename(AGENT_DB, &second);
    let [a, b] = ["agent:second:a", "agent:second:b"].map(|key| home.node(key));
    home.rename(&second, AGENT_DB);
    let c = home.node("c");
    home.rename(AGENT_DB, STORE);
    // The memory index stays in the agent's own database.
    home.create_database(AGENT_DB, AGENT_23_SCHEMA);
    home.index_memory(&c.memory_path(), &c.secret);
    let archive = home.write(&format!("root/chats/{}.jsonl.reset.{STAMP}", a.id), a.transcript_text());
    let agents = json!({"list": [{"id": "main"}, {"id": "second"}]});
    home.write_json("root/openclaw.json", &json!({"session": {"store": home.abs(STORE)}, "agents": agents}));
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();

    home.delete(&a.key).assert_ok();

    home.assert_nowhere(&a.secret);
    assert!(!home.exists(&archive));
    assert_eq!(home.database(STORE).query("SELECT session_key FROM session_nodes"), [c.key, b.key]);
}

#[test]
fn a_store_that_names_an_index_stands_for_a_database_beside_it() {
    for (index, file) in [
        ("all.json", "all.sqlite"),
        ("all.json", "all.main.sqlite"),
        ("sessions.json", "openclaw-agent.sqlite"),
    ] {
        let (home, b, _) = sqlite_with_bystander();
        let a = home.node("a");
        let database = home.rename(AGENT_DB, &format!("root/chats/{file}"));
        let store = home.abs(&format!("root/chats/{index}"));
        home.write_json("root/openclaw.json", &json!({"session": {"store": store}}));
        home.delete(&a.key).assert_ok();
        home.assert_nowhere(&a.secret);
        assert_eq!(home.database(&database).query("SELECT session_key FROM session_nodes"), [b.key]);
    }
}
