//! A delete takes all of a conversation, and nothing else.

use std::path::Path;

use super::*;

#[test]
fn a_family_goes_as_the_dry_run_and_the_reply_say_and_bystanders_are_unchanged() {
    for home in Rich::each() {
        // Its name starts like the other's.
        home.family("a1");
        let bystanders = home.snapshot();
        let a = home.family("a");
        let before = home.snapshot();
        let (members, all) = ([&a.descendants[..], std::slice::from_ref(&a.session)].concat(), listed(&home));
        assert!(!a.descendants.is_empty() && members.iter().all(|member| all.contains(member)));

        let reply = call_as_foretold(&home, home.delete_request(&[&a]));

        let after = home.snapshot();
        assert_eq!(bystanders.lost(&before, &after), NONE);
        assert_eq!(after.unreported(&a.secrets, &reply), NONE);
        assert_eq!(reply.descendants(), a.descendants);
        assert!(listed(&home).iter().eq(all.iter().filter(|session| !members.contains(session))));
        assert!(!a.secrets.iter().any(|secret| reply.to_string().contains(secret)), "the reply quotes it");

        let (diff, removed) = (before.diff(&after), reply.paths("removed"));
        let is_named = |path: &String| removed.iter().any(|named| Path::new(path).starts_with(named));
        assert!(
            diff.removed.iter().all(is_named) && !removed.iter().any(|path| home.exists(path)),
            "{diff:?}"
        );
        assert_eq!((diff.edited, diff.added), (reply.paths("edited"), Vec::new()));
    }
}

#[test]
fn a_second_delete_is_unknown_and_changes_nothing() {
    for home in Rich::each() {
        home.fixture.chat("b");
        let a = home.family("a");
        home.call(home.delete_request(&[&a])).assert_ok();
        assert_delete_refuses(&home, home.delete_request(&[&a]), "unknown");
        assert_eq!(home.assert_refuses(json!({"sessions": a.descendants}), "unknown").paths("removed"), NONE);
    }
}

#[test]
fn sub_agents_go_at_any_depth_and_leave_no_word() {
    for home in Rich::each() {
        let fixture = &home.fixture;
        fixture.subagent("of-b", &fixture.chat("b"));
        let only_b = home.snapshot();
        let a = fixture.chat("a");
        let child = fixture.subagent("child", &a);
        let grandchild = fixture.subagent("grandchild", &child);

        let reply = home.delete(&a);

        assert_eq!(reply.assert_ok().descendants(), sorted(&[&child, &grandchild]));
        assert_eq!(reply.paths("kept"), NONE);
        only_b.assert_restored();
        assert_eq!(home.snapshot().holding_any(&[a, child, grandchild].map(|name| secret(&name))), NONE);
    }
}

#[test]
fn without_cascade_a_sub_agent_stays() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        let child = home.fixture.subagent("child", &a);
        let reply = home.call(json!({"sessions": [a], "cascade": false}));
        assert_eq!(reply.assert_ok().descendants(), NONE);
        assert_eq!(listed(&home), [child.as_str()]);
        assert!(home.find(&secret(&child)).field("matches", "session").contains(&child));
        home.assert_nowhere(&secret(&a));
    }
}

#[test]
fn a_fork_stays_with_its_sub_agents_and_each_place_with_its_copy_is_listed() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        let fork = home.fixture.fork("f", &a);
        let survivors = [fork.clone(), home.fixture.subagent("of-f", &fork)];
        let places = || survivors.each_ref().map(|session| home.find(&secret(session)).paths("matches"));
        let places_before = places();

        let reply = home.delete(&a);

        assert_eq!(reply.assert_ok().descendants(), NONE);
        assert_eq!(listed(&home), sorted(&survivors));
        assert_eq!(places(), places_before);
        let copies = home.find(&secret(&a)).paths("matches");
        assert_ne!(copies, NONE);
        copies.iter().for_each(|path| assert_eq!(reply.assert_kept(path, &["fork"])["session"], fork));

        home.delete(&fork).assert_ok();
        home.assert_nowhere(&secret(&a));
    }
}

#[test]
fn deleting_a_fork_leaves_its_source() {
    for home in Rich::each() {
        let b = home.fixture.chat("b");
        let only_b = home.snapshot();
        home.delete(&home.fixture.fork("f", &b)).assert_ok();
        only_b.assert_restored();
    }
}
