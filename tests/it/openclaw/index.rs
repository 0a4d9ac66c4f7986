//! `sessions.json`: its shapes, its bytes and its copies.

use super::*;

#[test]
fn every_shape_of_entry_names_its_transcript() {
    let keyed = ["sessionFile", "file", "fileName", "path", "id", "sessionId"].map(|field| (None, field));
    let listed =
        ["key", "sessionKey"].map(|key| ["file", "fileName", "path", "id"].map(|field| (Some(key), field)));
    for (key_field, field) in keyed.into_iter().chain(listed.concat()) {
        let suffixes: &[&str] = if matches!(field, "id" | "sessionId") { &[""] } else { &["", ".jsonl"] };
        for suffix in suffixes {
            let index = |chats: &[&Chat]| {
                let entries =
                    chats.iter().map(|chat| (&chat.key, json!({field: format!("{}{suffix}", chat.id)})));
                match key_field {
                    None => entries.collect::<Value>(),
                    Some(name) => {
                        let items: Value =
                            entries.map(|(key, entry)| merged(entry, json!({name: key}))).collect();
                        json!({"version": 1, "sessions": items})
                    }
                }
            };
            let home = OpenClaw::new();
            let (a, b) = (home.chat("a"), home.chat("b"));
            home.write_json(INDEX, &index(&[&a, &b]));
            let before = home.snapshot();
            home.delete(&a.key).assert_ok();
            before.assert_changes(&[a.transcript()], &[INDEX]);
            assert_eq!(home.read_json(INDEX), index(&[&b]));
        }
    }
}

#[test]
fn every_other_byte_survives_wherever_the_entry_is() {
    // JavaScript writes a lone surrogate as an escape. The numbers would not survive a parse and a print.
    let b = r#""agent:main:b": {"sessionId": "b1", "label": "\ud83d \u00e9 é \/ }\"", "n": [1.50, 1e400]}"#;
    let c = r#""agent:main:\u0063" :{ "z":12345678901234567890123,"sessionId":"c1" }"#;
    let a = r#""agent:main:\u0061": {"sessionId": "a1", "label": "\udc00 },"}"#;
    for (open, comma, close) in
        [("{", ",", "}"), ("{\n  ", ",\n  ", "\n}\n"), ("\u{feff}{\r\n\t", ",\r\n\t", "\r\n}\r\n")]
    {
        for order in [[a, b, c], [b, a, c], [b, c, a]] {
            let home = OpenClaw::new();
            home.write(INDEX, format!("{open}{}{close}", order.join(comma)));
            home.delete("agent:main:a").assert_ok();
            assert_eq!(home.read_text(INDEX), format!("{open}{b}{comma}{c}{close}"));
        }
    }
}

#[test]
fn the_last_entry_leaves_an_empty_index() {
    let home = OpenClaw::new();
    home.delete(&home.chat("a").key).assert_ok();
    assert_eq!(home.read_json(INDEX), json!({}));
}

#[test]
fn a_key_that_is_written_twice_goes_twice() {
    let home = OpenClaw::new();
    home.write(
        INDEX,
        r#"{"agent:main:a":{"id":"a1"},"agent:main:b":{"id":"b1"},"agent:main:a":{"id":"a2"}}"#,
    );
    home.delete("agent:main:a").assert_ok();
    assert_eq!(home.read_text(INDEX), r#"{"agent:main:b":{"id":"b1"}}"#);
}

#[cfg(unix)]
#[test]
fn the_index_is_replaced_by_rename_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    for mode in [0o600, 0o664] {
        let home = OpenClaw::new();
        let a = home.chat("a");
        std::fs::set_permissions(home.path(INDEX), PermissionsExt::from_mode(mode)).unwrap();
        let (reader, old) = (std::fs::File::open(home.path(INDEX)).unwrap(), home.read_text(INDEX));
        home.delete(&a.key).assert_ok();
        assert_eq!(home.path(INDEX).metadata().unwrap().permissions().mode() & 0o777, mode);
        assert_eq!(std::io::read_to_string(reader).unwrap(), old);
    }
}

#[test]
fn an_unreadable_index_is_refused_and_named() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.host_delete(&home.chat("gone"));
    let whole = home.read(INDEX);
    for content in [&[][..], b" \n", &whole[..whole.len() / 2], &[0; 64], b"null", b"{} {}"] {
        home.write(INDEX, content);
        for request in
            [json!({"sessions": [a.key]}), json!({"op": "sweep"}), json!({"op": "sweep", "orphans": true})]
        {
            let reply = home.assert_refuses(request, "unreadable-store");
            assert!(reply.message().contains("sessions.json"), "{}", reply.message());
        }
    }
}

#[test]
fn junk_entries_stop_neither_list_nor_delete() {
    let home = OpenClaw::new();
    let b = home.chat("b");
    let junk =
        [json!(null), json!(7), json!([1]), json!({"sessionId": 7, "updatedAt": "x", "spawnedBy": {}})];
    for (n, entry) in junk.into_iter().chain([json!({"sessionId": "agent:main:x"})]).enumerate() {
        home.set_entry(&Chat::named(&format!("junk-{n}")), entry);
    }
    let before = home.snapshot();
    let a = home.chat("a");
    let listed = home.call(json!({"op": "list"})).assert_ok().field("sessions", "session");
    assert!(listed.contains(&a.key) && listed.contains(&b.key), "{listed:?}");
    home.delete(&a.key).assert_ok();
    before.assert_restored();
}

#[test]
fn a_junk_entry_can_be_deleted_and_takes_no_file_with_it() {
    let (home, b, only_b) = with_bystander(OpenClaw::new());
    let a = Chat::named("a");
    for entry in [json!(null), json!(7), json!({}), json!({"sessionId": ""}), json!({"sessionId": b.key})] {
        home.set_entry(&a, entry);
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn the_entry_leaves_old_copies_of_the_index() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let token = uuid("copy");
    let copies = [
        format!("{token}.tmp"),
        format!("4242.{token}.tmp"),
        format!("bak.{THEN}"),
        format!("corrupt-{THEN}"),
    ]
    .map(|suffix| home.write(&format!("{INDEX}.{suffix}"), home.read(INDEX)));
    copies.iter().for_each(|copy| home.set_mtime(copy, THEN - 400 * DAY));
    let reply = home.delete(&a.key);
    reply.assert_ok();
    home.assert_nowhere(&a.secret);
    for copy in &copies {
        assert_eq!(home.read_json(copy), json!({&b.key: home.entry(&b)}));
        assert!(reply.paths("edited").contains(copy));
    }
}

#[test]
fn a_torn_copy_of_the_index_is_never_passed_over_in_silence() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let whole = home.read(INDEX);
    let copy = home.write(&format!("{INDEX}.corrupt-{THEN}"), &whole[..whole.len() - 5]);
    let reply = home.delete(&a.key);
    reply.assert_ok();
    assert!(home.read_text(&copy).contains(&b.secret));
    if home.read_text(&copy).contains(&a.secret) {
        reply.assert_kept(&copy, &["shared", "unproven"]);
    }
}

#[test]
fn the_usage_cache_forgets_its_transcripts() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let usage = |chat: &Chat| json!({home.abs(&chat.transcript()): {"size": 947}});
    let cache = format!("{SESSIONS}/.usage-cost-cache.json");
    home.write_json(&cache, &json!({"version": 7, "files": usage(&b)}));
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.write_json(&cache, &json!({"version": 7, "files": merged(usage(&a), usage(&b))}));
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}
