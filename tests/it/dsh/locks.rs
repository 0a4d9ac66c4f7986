//! Live sessions, and deletes at the same time.

use super::*;

#[test]
fn a_held_lock_anywhere_in_the_tree_is_active_until_it_is_released() {
    let (home, b, only_b) = with_bystander();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    let _neighbour_is_open = home.hold_lock(&b);
    for open in [&a, &child] {
        let _lock = home.hold_lock(open);
        home.assert_refuses(json!({"sessions": ["a"]}), "active");
        home.assert_refuses(json!({"sessions": ["a"], "dryRun": true}), "active");
        let preview = home.call(json!({"sessions": ["a"], "dryRun": true, "assumeIdle": true}));
        assert_eq!(preview.assert_ok().descendants(), ["child"]);
        assert_eq!(home.list(json!({})).session("a")["active"], true);
    }
    assert_eq!(home.list(json!({})).session("a")["active"], false);
    home.delete("a").assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_session_without_a_lock_file_gains_none_from_a_dry_run_or_a_refusal() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.remove(&a.lock());
    let before = home.snapshot();
    home.call(json!({"sessions": ["a"], "dryRun": true})).assert_ok();
    before.assert_unchanged();
    home.assert_refuses(json!({"sessions": ["a"], "ifIdleSince": THEN - 1}), "changed");
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.dir));
    only_b.assert_restored();
}

#[test]
fn sixteen_threads_each_delete_another_session() {
    let (home, _, only_b) = with_bystander();
    let sessions: Vec<_> = (0..16).map(|n| home.chat(&format!("a{n}"))).collect();
    let start = std::sync::Barrier::new(sessions.len());
    std::thread::scope(|scope| {
        for session in &sessions {
            scope.spawn(|| {
                start.wait();
                home.delete(&session.id).assert_ok();
            });
        }
    });
    only_b.assert_restored();
}

/// macOS starts a program with a low limit, and lets it raise that.
#[cfg(all(unix, feature = "cli"))]
#[test]
fn a_tree_with_more_locks_than_open_files_is_refused_unless_sessdel_can_raise_the_limit() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    (0..70).for_each(|n| drop(home.subagent(&format!("child{n}"), &a)));
    let request = home.request(json!({"sessions": ["a"]})).to_string();
    let delete_under = |limit: &str| {
        let script = format!(r#"ulimit {limit} && printf %s "$1" | "$0" call"#);
        let output =
            home.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_sessdel"), &request]).output();
        Reply::new(str::from_utf8(&output.unwrap().stdout).unwrap(), &home.dir)
    };
    let before = home.snapshot();
    assert!(delete_under("-n 64").assert_reason("invalid-request").message().contains("ulimit -n"));
    before.assert_unchanged();
    delete_under("-S -n 64").assert_ok();
    only_b.assert_restored();
}
