//! `find`.

use super::*;

#[test]
fn after_a_delete_the_text_is_only_where_it_was_kept() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let fork = home.fork("fork", &a);
    let spill =
        home.write(&format!("tmp/dsh-spill-Ab12Cd/session-{}/result.txt", &sha256("a")[..12]), &a.secret);
    let reply = home.find(&a.secret);
    assert_eq!(reply.paths("matches"), sorted(&[a.log(), a.checkpoint(), fork.log(), spill]));
    assert_eq!(reply.field("matches", "session"), ["a", "fork"]);

    let deleted = home.delete("a");
    assert_eq!(home.find(&a.secret).paths("matches"), [fork.log()]);
    deleted.assert_kept(&fork.log(), &["fork"]);
}

#[test]
fn every_place_that_holds_a_survivors_copy_is_kept() {
    let home = Dsh::new();
    let parent = home.chat("parent");
    let child = home.chat_with("child", json!({"parentSession": "parent", "origin": "subagent"}));
    home.chat_with(
        "earlier-fork",
        json!({"parentSession": "parent", "isSeeded": true, "createdAt": THEN - 1}),
    );
    home.log_events(&parent, &[catalog_event(&child), user_message(&child.secret)]);
    let fork = home.fork("fork", &parent);
    home.edit_json(&fork.checkpoint(), |file| file["record"]["rows"]["turnOutline"] = json!(child.secret));
    home.create_database("root/search/sessions.db", SEARCH_SCHEMA).insert(json!([
        ["persisted_sessions", {"id": "fork"}],
        ["persisted_docs", {"session_id": "fork", "text": child.secret}],
    ]));

    let deleted = home.delete("child");

    assert_eq!(deleted.assert_ok().field("kept", "session"), ["fork", "parent"]);
    let left = home.find(&child.secret).paths("matches");
    assert_eq!(left.len(), 4);
    for path in &left {
        deleted.assert_kept(path, &["fork", "parent"]);
    }
}

#[test]
fn looks_in_every_place_where_the_host_keeps_text() {
    let home = Dsh::new();
    let places = [
        "root/sessions/old.jsonl",
        "root/storages/schedule.json",
        "root/storages/message_feedback.json",
        "root/storages/session_projcache/sessions/gone.json.bak.202601010000",
        "root/attachments/v1/file-objects/ab/abcd",
        "tmp/dsh-subprocess-Ab12Cd/dsh-subprocess-53-1-0a1b2c3d4e5f-stdout.log",
    ];
    for place in places.into_iter().chain(["tmp/another-program.log"]) {
        home.write(place, "{\"text\": \"a pasted key\"}\n");
    }
    assert_eq!(home.find("a pasted key").paths("matches"), sorted(&places));
}

#[test]
fn sees_escaped_text_in_a_late_frame_of_a_log_with_an_encoded_id() {
    let home = Dsh::new();
    let odd = home.chat("odd id/对话");
    home.log_events(&odd, &[user_message("say \"你好\"\nagain")]);
    assert_eq!(home.find("\"你好\"\nagain").field("matches", "session"), [odd.id]);
}

#[test]
fn a_damaged_log_is_reported_and_searched_up_to_the_damage() {
    let (home, b, _) = with_bystander();
    damage_events(&home, &b);
    let torn = home.chat("torn");
    home.append(&torn.log(), &zstd_frame(jsonl(&[later_message(1)]))[..20]);
    let reply = home.call(json!({"op": "find", "text": torn.secret}));
    assert!(reply.paths("matches").contains(&torn.log()));
    assert!(reply.paths("unreadable").contains(&b.log()));
}
