//! A root that is missing, or that belongs to another host or another program.

use super::*;

/// Each program, files as it lays them out, and a name that a slip could pass as a session.
const PROGRAMS: [(&str, &[&str], &str); 4] = [
    (
        "codex",
        &["sessions/2026/12/26/rollout-2026-12-26T10-00-00-01.jsonl", "history.jsonl", "config.toml"],
        "12",
    ),
    (
        "claude-code",
        &["agents/reviewer.md", "agents/main/notes.md", "projects/-work/1.jsonl", "sessions/41.json"],
        "agent:main:main",
    ),
    ("another agent", &["sessions/--work-app--/2026-12-26_1.jsonl"], "2026-12-26_1"),
    ("a notebook", &["sessions/notes.jsonl", "storages/mine.txt"], "notes"),
];

/// `target` has the fields that aim each request elsewhere. Returns the refusal of the delete.
#[track_caller]
fn assert_every_operation_refuses(home: &Home, target: Value, session: &str, reason: &str) -> Reply {
    for fields in [
        json!({"op": "sweep"}),
        json!({"op": "sweep", "orphans": true}),
        json!({"op": "list"}),
        json!({"op": "find", "text": "anything"}),
    ] {
        home.assert_refuses(merged(fields, target.clone()), reason);
    }
    assert_delete_refuses(home, merged(json!({"sessions": [session]}), target), reason)
}

/// The hosts whose home `info` takes this root for.
fn recognised_as(home: &Home) -> Vec<String> {
    let reply = session_delete::call(json!({"op": "info", "root": home.root()}).to_string());
    Reply::new(&reply, &home.dir).field("hosts", "host")
}

#[test]
fn another_programs_folder_is_refused() {
    for host in known_hosts() {
        for (_, files, session) in PROGRAMS.into_iter().filter(|(program, ..)| *program != host) {
            let home = Home::new(host);
            files
                .iter()
                .for_each(|file| drop(home.write(&format!("root/{file}"), "{\"type\":\"session\"}\n")));
            assert_every_operation_refuses(&home, json!({}), session, "wrong-host");
            assert!(!recognised_as(&home).contains(&host.into()));
        }
    }
}

#[test]
fn another_hosts_home_is_refused_and_named() {
    let homes: Vec<_> = Rich::each().map(|home| (home.fixture.chat("a"), home)).collect();
    for (_, home) in &homes {
        assert_eq!(recognised_as(home), [home.host]);
        for host in known_hosts().into_iter().filter(|host| *host != home.host) {
            let (session, _) = homes.iter().find(|(_, other)| other.host == host).expect("it has a fixture");
            let reply = assert_every_operation_refuses(home, json!({"host": host}), session, "wrong-host");
            assert!(reply.message().contains(&format!("of {}", home.host)), "{}", reply.message());
        }
    }
}

#[test]
fn a_home_that_was_never_used_is_not_anothers() {
    for used in Rich::each() {
        let home = Home::new(used.host);
        home.write("root/.DS_Store", "");
        home.mkdir("root/sessions");
        home.assert_refuses(json!({"sessions": [used.fixture.chat("a")]}), "unknown");
    }
}

#[test]
fn a_root_that_is_missing_or_a_file_is_refused() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        for root in ["missing", &home.write("a-file", "")] {
            assert_every_operation_refuses(&home, json!({"root": home.path(root)}), &a, "unreadable-store");
        }
    }
}
