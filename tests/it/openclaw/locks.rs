//! The transcript lock and the index lock.

use super::*;

#[test]
fn a_dead_writers_lock_goes_with_the_conversation() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    home.lock(&b.transcript(), std::process::id());
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.lock(&a.transcript(), DEAD_PID);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[cfg(target_os = "linux")]
#[test]
fn a_reused_pid_is_no_writer() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let lock = home.lock(&a.transcript(), std::process::id());
    home.edit_json(&lock, |lock| lock["starttime"] = 1.into());
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_live_writer_is_active_and_its_lock_is_named() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let child = home.subagent("subagent:s", &a);
    for writing in [&a, &child] {
        let lock = home.lock(&writing.transcript(), std::process::id());
        for dry_run in [false, true] {
            let reply = home.assert_refuses(json!({"sessions": [a.key], "dryRun": dry_run}), "active");
            assert!(reply.message().contains(&format!("{}.jsonl.lock", writing.id)), "{}", reply.message());
        }
        home.call(json!({"sessions": [a.key], "dryRun": true, "assumeIdle": true})).assert_ok();
        home.remove(&lock);
    }
}

#[test]
fn a_lock_that_is_still_being_written_is_active() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.write(&a.file(".jsonl.lock"), "");
    home.assert_refuses(json!({"sessions": [a.key]}), "active");
}

#[test]
fn a_dead_writers_index_lock_is_taken_over() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    home.lock(INDEX, DEAD_PID);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_write_made_under_the_index_lock_is_waited_for_and_survives() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), Chat::named("b"));
    let lock = home.lock(INDEX, std::process::id());
    let mut index = home.read_json(INDEX);
    std::thread::scope(|scope| {
        let delete = scope.spawn(|| home.delete(&a.key));
        std::thread::sleep(std::time::Duration::from_millis(300));
        index[&b.key] = home.entry(&b);
        home.rename(&home.write_json("next.json", &index), INDEX);
        home.remove(&lock);
        delete.join().unwrap().assert_ok();
    });
    assert_eq!(home.keys(INDEX), [b.key]);
}

#[test]
fn an_index_lock_that_is_never_released_is_busy() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.lock(INDEX, std::process::id());
    home.assert_refuses(json!({"sessions": [a.key]}), "busy");
}

#[cfg(unix)]
#[test]
#[ignore = "only root can give files away: .ci/root runs it"]
fn as_root_on_another_users_home() {
    use std::os::unix::fs::{MetadataExt, chown};
    const USER: u32 = 4242;

    let home = OpenClaw::new();
    let a = home.chat("a");
    let running = home.chat_with("running", mid_run());
    let c = home.chat("c");
    home.gateway_lock(&format!("openclaw-{USER}"), std::process::id());
    let paths = || home.snapshot().nodes.into_keys().map(|path| home.path(&path)).collect::<Vec<_>>();
    paths().iter().for_each(|path| chown(path, Some(USER), Some(USER)).unwrap());

    home.assert_refuses(json!({"sessions": [running.key]}), "active");
    assert!(home.delete(&a.key).assert_ok().warns("host-running"));
    // This leaves an intent record.
    home.call(json!({"sessions": [c.key], "viaHost": "available"})).assert_reason("call-host");
    for path in paths() {
        let metadata = path.metadata().unwrap();
        assert_eq!((metadata.uid(), metadata.gid()), (USER, USER), "{}", path.display());
    }
}
