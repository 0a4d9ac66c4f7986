//! `list` and `find` write nothing: `Home::list` and `Home::find` compare the disk before and after.

use super::*;

#[test]
fn list_gives_each_conversation_once_with_its_kind_and_parent() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        let (fork, child) = (home.fixture.fork("f", &a), home.fixture.subagent("child", &a));

        let reply = home.list(json!({}));

        assert_eq!((reply.items("sessions").len(), reply.paths("unreadable").len()), (3, 0));
        for (session, kind, parent) in
            [(&a, "chat", None), (&fork, "fork", Some(&a)), (&child, "subagent", Some(&a))]
        {
            let item = reply.session(session);
            assert_eq!([&item["kind"], &item["parent"]], [&json!(kind), &json!(parent)]);
            assert_eq!(home.list(json!({"kinds": [kind]})).field("sessions", "session"), [session.as_str()]);
        }
    }
}

#[test]
fn find_names_each_file_of_the_home_that_holds_the_text() {
    for home in Rich::each() {
        let (a, b) = (home.family("a"), home.fixture.chat("b"));
        let (disk, reply) = (home.snapshot(), home.find(&a.secrets[0]));
        assert_eq!(reply.paths("matches"), disk.holding(&a.secrets[0]));
        let owners = reply.field("matches", "session");
        assert!(owners.contains(&a.session) && !owners.contains(&b), "{owners:?}");
        assert_eq!(home.find("nobody said this").paths("matches"), NONE);
    }
}

#[test]
fn a_conversation_without_the_field_never_matches_and_keep_last_spares_the_newest() {
    for home in Rich::each() {
        ["a", "b", "c"].iter().for_each(|name| _ = home.fixture.chat(name));
        let listed = |filter| home.list(filter).field("sessions", "session");

        for filter in
            [json!({"channel": "telegram"}), json!({"peer": "a"}), json!({"project": home.abs("none")})]
        {
            assert_eq!(listed(filter), NONE);
        }
        assert_eq!(listed(json!({"keepLast": 2})), listed(json!({}))[2..]);
    }
}
