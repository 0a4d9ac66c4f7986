//! `list`.

use super::*;

fn keys(home: &OpenClaw, filter: Value) -> Vec<String> {
    home.list(filter).field("sessions", "session")
}

#[test]
fn gives_each_kind_with_its_parent() {
    for (home, add) in generations() {
        let source = json!({"sessionKey": "agent:main:a"});
        let newest_run = format!("cron:job:run:{}", Chat::named("cron:job").id);
        let conversations = [
            ("main", json!({}), "main", None),
            ("a", json!({}), "chat", None),
            (
                "subagent:s",
                json!({"spawnedBy": "agent:main:a", "parentSessionKey": "agent:main:a"}),
                "subagent",
                Some("a"),
            ),
            (
                "dashboard:f",
                json!({"parentSessionKey": "agent:main:a", "forkSource": source}),
                "fork",
                Some("a"),
            ),
            ("cron:job", json!({}), "cron", None),
            (newest_run.as_str(), json!({}), "cron-run", Some("cron:job")),
        ];
        for (name, fields, ..) in &conversations {
            add(&home, name, fields.clone());
        }
        let reply = home.list(json!({}));
        assert_eq!(reply.items("sessions").len(), conversations.len());
        for (name, _, kind, parent) in conversations {
            let chat = Chat::named(name);
            let item = reply.session(&chat.key);
            let expected = json!({
                "kind": kind, "title": format!("About {}", chat.secret),
                "agent": "main", "updatedAt": THEN, "active": false,
            });
            assert_eq!(*item, merged(item.clone(), expected));
            assert_eq!(item["parent"], json!(parent.map(|name| Chat::named(name).key)));
            assert!(item["bytes"].as_u64().unwrap() > 0);
        }
    }
}

#[test]
fn the_title_falls_back_to_the_models_and_survives_a_lone_surrogate() {
    let home = OpenClaw::new();
    home.write(
        INDEX,
        r#"{"agent:main:a": {"sessionId": "a1", "displayName": "你好"},
            "agent:main:b": {"sessionId": "b1", "label": "cut \ud83d"}}"#,
    );
    let reply = home.list(json!({}));
    assert_eq!(reply.session("agent:main:a")["title"], "你好");
    assert!(reply.session("agent:main:b")["title"].as_str().unwrap().starts_with("cut "));
}

#[test]
fn the_size_is_that_of_its_own_files() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.subagent("subagent:s", &a);
    let archive = home.write(&a.file(&format!(".jsonl.reset.{STAMP}")), a.transcript_text());
    let [trajectory, pointer] = home.trajectory(&a);
    let size: usize =
        [a.transcript(), archive, trajectory, pointer].iter().map(|file| home.read(file).len()).sum();
    assert_eq!(home.list(json!({})).session(&a.key)["bytes"], size);
}

#[test]
fn age_is_the_newest_activity_in_the_tree_and_no_files_time() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat_with("b", json!({"updatedAt": THEN + DAY})));
    let child = home.subagent("subagent:child", &a);
    let grandchild =
        home.chat_with("subagent:grandchild", json!({"spawnedBy": child.key, "updatedAt": THEN + 9 * DAY}));
    let fork = home.chat_with("fork", json!({"parentSessionKey": b.key, "updatedAt": THEN + 5 * DAY}));
    for chat in [&a, &child, &grandchild] {
        home.set_mtime(&chat.transcript(), THEN - 400 * DAY);
    }
    let reply = home.list(json!({}));
    assert_eq!(reply.session(&a.key)["updatedAt"], THEN + 9 * DAY);
    assert_eq!(reply.session(&b.key)["updatedAt"], THEN + DAY);
    assert_eq!(reply["sessions"][3]["session"], fork.key, "newest first");
    assert_eq!(keys(&home, json!({"idleSince": THEN + DAY})), [b.key]);
    assert_eq!(keys(&home, json!({"idleSince": THEN + DAY - 1})), NONE);
}

#[test]
fn filters_by_kind_and_agent() {
    let home = OpenClaw::new();
    let (a, job) = (home.chat("a"), home.chat("cron:job"));
    let child = home.subagent("agent:work:subagent:s", &a);
    assert_eq!(keys(&home, json!({"kinds": ["cron", "subagent"]})), [job.key, child.key.clone()]);
    assert_eq!(keys(&home, json!({"agent": "Work"})), [child.key]);
    assert_eq!(keys(&home, json!({"agent": "work", "kinds": ["chat"]})), NONE);
    assert_eq!(keys(&home, json!({"kinds": []})), NONE);
}

#[test]
fn a_live_sub_agent_makes_its_parent_active() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let child = home.subagent("subagent:s", &a);
    home.lock(&child.transcript(), std::process::id());
    let reply = home.list(json!({}));
    assert_eq!([a, child, b].map(|chat| reply.session(&chat.key)["active"].clone()), [true, true, false]);
}

#[test]
fn one_unreadable_store_is_named_and_hides_no_other() {
    let home = OpenClaw::new();
    let (a, hidden) = (home.chat("a"), home.chat("agent:work:b"));
    home.write(&hidden.index(), "{\"agent:wo");
    let reply = home.list(json!({}));
    assert_eq!(reply.field("sessions", "session"), [a.key]);
    assert_eq!(reply.paths("unreadable"), [hidden.index()]);
}

#[test]
fn what_the_host_deleted_is_not_listed() {
    let (files, sqlite) = (OpenClaw::new(), OpenClaw::sqlite());
    let a = files.chat("a");
    files.trajectory(&a);
    files.host_delete(&a);
    sqlite.host_delete_node(&sqlite.node("a"));
    assert_eq!([keys(&files, json!({})), keys(&sqlite, json!({}))].concat(), NONE);
}

#[test]
fn a_sub_agent_without_a_label_is_titled_by_its_task() {
    let home = OpenClaw::new();
    let briefing = "[Fri 09:05 UTC] [Subagent Context] You are running as a subagent (depth 1/1).";
    for (name, task) in [("subagent:a", ": Find flights"), ("subagent:b", "\n\nFind flights")] {
        let child = home.chat_with(name, json!({"label": null}));
        home.write(&child.transcript(), jsonl(&[message(&format!("{briefing}\n\n[Subagent Task]{task}"))]));
        assert_eq!(home.list(json!({})).session(&child.key)["title"], "Find flights");
    }
}
