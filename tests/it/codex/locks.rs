//! Beside a Codex that runs.

use std::io::Write;
use std::thread;
use std::time::Duration;

use super::*;

#[test]
fn a_lock_file_that_nobody_holds_goes_and_a_held_one_is_active() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let lock = home.lock_file(&Codex::lock(&a));
    let reply = home.assert_refuses(json!({"sessions": [a]}), "active");
    assert!(reply.message().contains("`codex app-server daemon stop`"), "{}", reply.message());
    drop(lock);
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_loaded_thread_that_has_no_rollout_yet_is_active() {
    let (home, ..) = with_bystander();
    let a = home.new_id("a");
    let _lock = home.lock_file(&Codex::lock(&a));
    home.append(Codex::HISTORY, Codex::history_line(&a, "its first prompt", THEN));
    home.assert_refuses(json!({"sessions": [a]}), "active");
    assert_eq!(home.list(json!({})).session(&a)["active"], true);
}

#[cfg(all(target_os = "linux", feature = "cli"))]
#[test]
fn the_process_that_holds_its_lock_or_writes_its_rollout_is_named_until_it_ends() {
    for takes_lock in [true, false] {
        let (home, _, only_b) = with_bystander();
        let a = home.chat("a");
        let path = if takes_lock { Codex::lock(&a) } else { Codex::rollout(&a) };
        let file = std::fs::File::options().append(true).create(true).open(home.path(&path)).unwrap();
        takes_lock.then(|| file.lock().unwrap());
        // The shell's snapshot is what makes a list ask.
        home.write(&format!("root/shell_snapshots/{a}.1.sh"), "");
        let host = home.idle_child(file);

        let reply = home.assert_refuses(json!({"sessions": [a]}), "active");

        assert!(reply.message().contains(&format!("(process {})", host.pid())), "{}", reply.message());
        assert_eq!(home.list(json!({})).session(&a)["active"], true);
        drop(host);
        // A child that another test is starting may have a copy of the descriptor.
        wait_until(|| home.delete(&a)["ok"] == true);
        only_b.assert_restored();
    }
}

#[cfg(all(target_os = "linux", feature = "cli"))]
#[test]
fn a_process_that_only_reads_its_rollout_is_no_writer() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let _pager = home.idle_child(std::fs::File::open(home.path(&Codex::rollout(&a))).unwrap());
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[cfg(target_os = "linux")]
fn wait_until(is_done: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Elsewhere the old file is watched too briefly for a test on a busy machine.
#[cfg(target_os = "linux")]
#[test]
fn the_line_of_a_writer_that_waited_on_the_old_history_is_carried_over() {
    let (home, b, _) = with_bystander();
    let (before, a) = (home.read_text(Codex::HISTORY), home.chat("a"));
    let (path, line) = (home.path(Codex::HISTORY), Codex::history_line(&b, "typed meanwhile", THEN));
    let mut old = std::fs::File::options().append(true).open(&path).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            wait_until(|| std::fs::read_to_string(&path).unwrap() == before);
            old.lock().unwrap();
            old.write_all(line.as_bytes()).unwrap();
            drop(LockedFile(old));
        });
        assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    });
    assert_eq!(home.read_text(Codex::HISTORY), before + &line);
}

#[test]
fn a_delete_waits_for_each_lock_of_a_writer_and_keeps_what_that_wrote() {
    let locks = [
        (Codex::HISTORY, Codex::HISTORY),
        (Codex::NAMES, "root/session_index.jsonl.lock"),
        (Codex::NAMES, Codex::GATE),
    ];
    // Windows lets nobody read a locked file.
    for (store, lock) in locks.into_iter().filter(|(store, lock)| cfg!(unix) || store != lock) {
        let (home, b, _) = with_bystander();
        let (before, a) = (home.read_text(store), home.chat("a"));
        home.name(&a, "Lisbon");
        let line = jsonl(&[json!({"id": b, "session_id": b})]);
        let (mut held, request) = (home.lock_file(lock), home.request(json!({"sessions": [a]})).to_string());
        let delete = thread::spawn(move || session_delete::call(request));
        thread::sleep(Duration::from_millis(300));
        assert!(home.exists(&Codex::rollout(&a)), "it did not wait for {lock}");
        if store == lock {
            held.0.write_all(line.as_bytes()).unwrap()
        } else {
            home.append(store, &line)
        }
        drop(held);
        Reply::new(&delete.join().unwrap(), &home.dir).assert_ok();
        assert_eq!(home.read_text(store), before + &line);
    }
}

#[test]
fn a_lock_on_the_names_that_stays_held_is_busy_before_any_change() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.name(&a, "Lisbon");
    let _held = home.lock_file("root/session_index.jsonl.lock");
    home.assert_refuses(json!({"sessions": [a]}), "busy");
}
