//! A root that belongs to another host, or to another program.

use crate::support::*;

/// Files as these programs lay them out, each with a name that a slip could pass as a session.
const OTHERS: [(&[&str], &str); 4] = [
    (&["sessions/2026/12/26/rollout-2026-12-26T10-00-00-01.jsonl", "history.jsonl", "config.toml"], "12"),
    (
        &["agents/reviewer.md", "agents/main/notes.md", "projects/-work/1.jsonl", "sessions/41.json"],
        "agent:main:main",
    ),
    (&["sessions/--work-app--/2026-12-26_1.jsonl"], "2026-12-26_1"),
    (&["sessions/notes.jsonl", "storages/mine.txt"], "notes"),
];

fn assert_every_operation_refuses(home: &Home, session: &str) {
    for fields in [
        json!({"sessions": [session]}),
        json!({"sessions": [session], "dryRun": true}),
        json!({"op": "sweep", "orphans": true}),
        json!({"op": "list"}),
        json!({"op": "find", "text": "anything"}),
    ] {
        home.assert_refuses(fields, "wrong-host");
    }
}

#[test]
fn another_programs_folder_is_refused() {
    for host in ["openclaw", "dsh"] {
        for (files, session) in OTHERS {
            let home = Home::new(host);
            files
                .iter()
                .for_each(|file| drop(home.write(&format!("root/{file}"), "{\"type\":\"session\"}\n")));
            assert_every_operation_refuses(&home, session);
            let asked = session_delete::call(json!({"op": "info", "root": home.root()}).to_string());
            assert_eq!(
                Reply::new(&asked, &home.dir).field("hosts", "host").iter().find(|found| *found == host),
                None
            );
        }
    }
}

#[test]
fn the_other_hosts_home_is_refused_and_named() {
    let (mut openclaw, mut dsh) = (OpenClaw::new(), Dsh::new());
    let (key, id) = (openclaw.chat("a").key, dsh.chat("a").id);
    (openclaw.0.host, dsh.0.host) = ("dsh", "openclaw");
    assert_every_operation_refuses(&openclaw, &id);
    assert_every_operation_refuses(&dsh, &key);
    assert!(dsh.delete(&key).message().contains("of dsh"));
}

#[test]
fn a_home_that_was_never_used_is_not_anothers() {
    for (host, session) in [("openclaw", "agent:main:a"), ("dsh", "a")] {
        let home = Home::new(host);
        home.write("root/.DS_Store", "");
        home.mkdir("root/sessions");
        home.assert_refuses(json!({"sessions": [session]}), "unknown");
    }
}
