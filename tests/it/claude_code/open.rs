//! Beside a Claude Code that runs.

use std::thread;
use std::time::Duration;

use super::*;

#[cfg(feature = "cli")]
#[test]
fn a_session_is_active_while_its_process_lives_and_a_kill_leaves_a_marker_that_goes() {
    let (home, b, _) = with_bystander();
    let host = home.idle_child(std::process::Stdio::null());
    home.marker(std::process::id(), &b, json!({}));
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.marker(host.pid(), &a, json!({}));

    let reply = home.assert_refuses(json!({"sessions": [a]}), "active");

    for part in [&format!("process {}", host.pid()), "/exit"] {
        assert!(reply.message().contains(part), "{}", reply.message());
    }
    drop(host);
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[cfg(target_os = "linux")]
#[test]
fn a_pid_counts_only_with_the_start_of_its_process() {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let start = stat.rsplit(") ").next().unwrap().split(' ').nth(19).unwrap();
    let domain = format!("linux:machine:{}", std::fs::read_link("/proc/self/ns/pid").unwrap().display());
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.marker(std::process::id(), &a, json!({"procStart": start, "pidDomain": domain}));
    home.assert_refuses(json!({"sessions": [a]}), "active");
    home.marker(std::process::id(), &a, json!({"procStart": format!("{start}1"), "pidDomain": domain}));
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_pid_that_a_younger_process_has_now_is_no_sign() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.marker(std::process::id(), &a, json!({"startedAt": 1_000_000_000_000_u64}));
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_marker_from_another_pid_namespace_holds_only_its_own_session() {
    let (home, b, _) = with_bystander();
    let marker = home.marker(0x7fff_fff0, &b, json!({"pidDomain": "linux:machine:pid:[1]"}));
    let reply = home.assert_refuses(json!({"sessions": [b]}), "active");
    assert!(reply.message().contains(&home.abs(&marker)), "{}", reply.message());
    home.delete(&home.chat("a")).assert_ok();
    assert!(home.exists(&marker));
}

#[test]
fn a_half_written_marker_of_a_live_process_may_be_any_sessions() {
    let (home, b, _) = with_bystander();
    let marker = home.write(&format!("root/sessions/{}.json", std::process::id()), "{\"pid\":");
    let reply = home.assert_refuses(json!({"sessions": [b]}), "active");
    assert!(reply.message().contains("remove the file"), "{}", reply.message());
    home.rename(&marker, "root/sessions/2147483632.json");
    home.delete(&b).assert_ok();
}

/// Starts the delete of `session` while the history is locked, and lets go after `meanwhile`.
fn delete_behind_the_lock(home: &ClaudeCode, session: &str, meanwhile: impl FnOnce()) -> Reply {
    home.mkdir(ClaudeCode::HISTORY_LOCK);
    let request = home.request(json!({"sessions": [session]})).to_string();
    let delete = thread::spawn(move || session_delete::call(request));
    thread::sleep(Duration::from_millis(400));
    assert!(home.exists(&home.transcript(session)), "it did not wait");
    meanwhile();
    home.remove(ClaudeCode::HISTORY_LOCK);
    Reply::new(&delete.join().unwrap(), &home.dir)
}

#[test]
fn a_delete_waits_for_the_lock_folder_and_keeps_what_its_holder_wrote() {
    let (home, b, _) = with_bystander();
    let (before, line) =
        (home.read_text(HISTORY), ClaudeCode::history_line(&b, "typed meanwhile", json!({})));
    delete_behind_the_lock(&home, &home.chat("a"), || home.append(HISTORY, &line)).assert_ok();
    assert_eq!((home.read_text(HISTORY), home.exists(ClaudeCode::HISTORY_LOCK)), (before + &line, false));
}

#[test]
fn a_session_that_is_opened_while_the_delete_waits_stays() {
    let (home, b, only_b) = with_bystander();
    let reply = delete_behind_the_lock(&home, &b, || _ = home.marker(std::process::id(), &b, json!({})));
    assert!(matches!(reply.outcomes()[..], ["active" | "changed"]), "{}", reply.json);
    assert_eq!(only_b.changes().removed.len() + only_b.changes().edited.len(), 0);
}

#[test]
fn a_paste_that_a_survivor_repeats_while_the_delete_waits_stays() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let file = home.paste(&a, "what both pasted");
    home.set_mtime(&file, THEN);
    delete_behind_the_lock(&home, &a, || _ = home.paste(&b, "what both pasted"));
    assert!(home.exists(&file));
}

#[cfg(unix)]
#[test]
fn a_stale_lock_folder_is_taken_over() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.mkdir(ClaudeCode::HISTORY_LOCK);
    home.age_folder(ClaudeCode::HISTORY_LOCK);
    home.delete(&a).assert_ok();
    assert_eq!(only_b.differences(&home.snapshot()), NONE);
}
