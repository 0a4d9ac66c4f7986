//! `list`.

use super::*;

#[test]
fn gives_each_session_once_with_its_title_kind_parent_and_size() {
    let home = Dsh::new();
    let a = home.chat("a");
    let (child, fork) = (home.subagent("child", &a), home.fork("fork", &a));
    let older = home.write(&format!("{}/session.v3.jsonl.zstd", a.dir), a.compressed_log());
    let reply = home.list(json!({}));
    assert_eq!(reply.items("sessions").len(), 3);
    for (session, kind, parent) in
        [(&a, "chat", None), (&child, "subagent", Some("a")), (&fork, "fork", Some("a"))]
    {
        let item = reply.session(&session.id);
        let expected = json!({"title": session.title(), "kind": kind, "updatedAt": THEN, "active": false});
        assert_eq!(*item, merged(item.clone(), expected));
        assert_eq!(item["parent"], json!(parent));
    }
    let size: usize = a.files().iter().chain([&older]).map(|file| home.read(file).len()).sum();
    assert_eq!(reply.session("a")["bytes"], size);
    assert_eq!(
        home.list(json!({"kinds": ["fork", "subagent"]})).field("sessions", "session"),
        ["child", "fork"]
    );
}

#[test]
fn without_a_checkpoint_the_title_is_the_logs_last() {
    let home = Dsh::new();
    let odd = home.chat("odd id/对话");
    home.log_events(&odd, &[event("session/title", json!({"title": "改名"}))]);
    assert_eq!(home.list(json!({})).session(&odd.id)["title"], "改名");
}

#[test]
fn a_title_that_the_checkpoint_has_not_caught_up_with_is_listed_and_exported() {
    let home = Dsh::new();
    let a = home.chat("a");
    let rows = json!({"title": {"ver": 1, "seq": 1, "val": "Cached"}});
    home.write(&a.checkpoint(), json!({"version": 7, "record": {"rows": rows}}).to_string());
    assert_eq!(home.list(json!({})).session("a")["title"], "Cached");

    home.log_events(&a, &[merged(event("session/title", json!({"title": "Renamed"})), json!({"seq": 2}))]);
    assert_eq!(home.list(json!({})).session("a")["title"], "Renamed");
    assert_eq!(
        home.call(json!({"op": "export", "session": "a", "format": "markdown"}))["name"],
        "Renamed.md"
    );
}

#[test]
fn age_is_the_newest_event_in_the_tree_and_no_files_time() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    home.log_events(&child, &[later_message(9)]);
    home.log_events(&home.fork("fork", &b), &[later_message(5)]);
    for session in [&a, &child] {
        home.set_mtime(&session.log(), THEN - 400 * DAY);
    }
    assert_eq!(home.list(json!({})).session("a")["updatedAt"], THEN + 9 * DAY);
    assert_eq!(home.list(json!({"idleSince": THEN})).field("sessions", "session"), ["b"]);
}

#[test]
fn a_damaged_log_is_named_and_hides_no_other() {
    let (home, ..) = with_bystander();
    let (damaged, torn) = (home.chat("damaged"), home.chat("torn"));
    home.write(&damaged.log(), "not zstd");
    home.append(&torn.log(), &zstd_frame(jsonl(&[later_message(1)]))[..20]);
    let reply = home.list(json!({}));
    assert_eq!(reply.session("b")["kind"], "chat");
    assert_eq!(reply.session("torn")["title"], torn.title());
    assert!(reply.paths("unreadable").contains(&damaged.log()), "{:#}", reply.json);
}
