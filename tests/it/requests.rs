//! Bad requests. They run in a child process, so that one that wrongly selects the user's home finds a throwaway one.

use crate::support::*;

/// The same conversation in `root`, and in the home that the host would find.
fn home() -> (OpenClaw, Chat) {
    let home = OpenClaw::new();
    let chat = home.chat("a");
    for file in [INDEX, &chat.transcript()] {
        home.write(&file.replacen("root", ".openclaw", 1), home.read(file));
    }
    (home, chat)
}

#[track_caller]
fn assert_invalid(home: &Home, request: &str, cause: &str) -> Reply {
    let before = home.snapshot();
    let reply = home.call_in_child(request, &[]);
    reply.assert_reason("invalid-request");
    assert!(reply.message().contains(cause), "{request}: {}", reply.message());
    before.assert_unchanged();
    reply
}

#[test]
fn a_path_that_is_null_empty_or_relative_selects_no_home() {
    let (home, chat) = home();
    let operations = [
        json!({"sessions": [chat.key]}),
        json!({"op": "list"}),
        json!({"op": "sweep"}),
        json!({"op": "info"}),
    ];
    for operation in operations.into_iter().chain([json!({"op": "find", "text": chat.secret})]) {
        for path in [json!(null), json!(""), json!("root"), json!("."), json!("~/.openclaw")] {
            for (field, value) in
                [("root", path.clone()), ("tempDir", path.clone()), ("extraRoots", json!([path]))]
            {
                let request = merged(home.request(operation.clone()), json!({field: value}));
                assert_invalid(&home, &request.to_string(), if value == json!([null]) { "" } else { field });
            }
        }
    }
}

#[test]
fn a_field_that_the_operation_does_not_take_is_named() {
    let (home, chat) = home();
    for (fields, stray) in [
        (json!({"sessions": [chat.key]}), "dryrun"),
        (json!({"sessions": [chat.key]}), "dry_run"),
        (json!({"sessions": [chat.key]}), "orphans"),
        (json!({"op": "sweep"}), "cascade"),
        (json!({"op": "list"}), "dryRun"),
        (json!({"op": "find", "text": "x"}), "dryRun"),
        (json!({"op": "info"}), "dryRun"),
    ] {
        assert_invalid(&home, &home.request(merged(fields, json!({stray: true}))).to_string(), stray);
    }
}

#[test]
fn a_doubled_field_does_not_win() {
    let (home, chat) = home();
    let request = home.request(json!({"op": "delete", "sessions": [chat.key], "dryRun": true})).to_string();
    for (field, value) in [
        ("dryRun", json!(false)),
        ("op", json!("delete")),
        ("sessions", json!([])),
        ("host", json!("dsh")),
        ("root", json!(home.path(".openclaw"))),
    ] {
        let doubled = format!("{}, \"{field}\": {value}}}", request.strip_suffix('}').unwrap());
        assert_invalid(&home, &doubled, field);
    }
}

#[test]
fn a_value_of_the_wrong_type_is_named() {
    let (home, chat) = home();
    for (field, value) in [
        ("dryRun", json!("true")),
        ("dryRun", json!(null)),
        ("cascade", json!(0)),
        ("sessions", json!(chat.key)),
        ("sessions", json!([chat.key, null])),
        ("ifIdleSince", json!("yesterday")),
        ("ifIdleSince", json!(null)),
        ("ifIdleSince", json!(-1)),
        ("viaHost", json!("yes")),
        ("host", json!("otherclaw")),
    ] {
        let fields = merged(json!({"sessions": [chat.key]}), json!({field: value}));
        assert_invalid(&home, &home.request(fields).to_string(), field);
    }
}

#[test]
fn a_required_field_has_no_default() {
    let (home, chat) = home();
    assert_invalid(&home, &home.request(json!({})).to_string(), "sessions");
    assert_invalid(&home, &home.request(json!({"op": "find"})).to_string(), "text");
    assert_invalid(&home, &home.request(json!({"op": "find", "text": ""})).to_string(), "text");
    let no_host = json!({"root": home.root(), "tempDir": home.temp_dir(), "sessions": [chat.key]});
    assert_invalid(&home, &no_host.to_string(), "host");
}

#[test]
fn only_a_dry_run_may_assume_that_a_session_is_idle() {
    let (home, chat) = home();
    let request = home.request(json!({"sessions": [chat.key], "assumeIdle": true}));
    assert_invalid(&home, &request.to_string(), "assumeIdle");
}

#[test]
fn a_refusal_has_its_operations_shape() {
    let (home, _) = home();
    for (op, list) in [
        ("delete", "results"),
        ("list", "sessions"),
        ("sweep", "removed"),
        ("find", "matches"),
        ("info", "hosts"),
    ] {
        let reply = assert_invalid(&home, &home.request(json!({"op": op, "stray": 1})).to_string(), "");
        assert_eq!(reply[list], json!([]));
    }
}
