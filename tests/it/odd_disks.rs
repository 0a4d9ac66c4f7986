//! Pipes, link loops, hard links and names that are not text. Devices need root, and are in `tests/faults`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::*;

/// Fails where the request would wait for ever.
fn call_or_time_out(home: &Home, fields: Value) -> Reply {
    let (request, (sender, receiver)) = (home.request(fields).to_string(), mpsc::channel());
    std::thread::spawn(move || sender.send(session_delete::call(request)));
    Reply::new(&receiver.recv_timeout(Duration::from_secs(120)).expect("it hangs"), &home.dir)
}

#[test]
fn a_pipe_in_the_place_of_any_file_stalls_nothing() {
    for generation in Generation::ALL {
        let home = Rich::full(generation);
        let a = home.family("a");
        let before = home.snapshot();
        for (path, _) in before.files() {
            println!("{generation:?}: {path}");
            home.restore(&before);
            home.remove(path);
            make_pipe(&home.path(path));
            let dry_run = merged(home.delete_request(&[&a]), json!({"dryRun": true}));
            for request in [json!({"op": "list"}), json!({"op": "find", "text": "absent"}), dry_run] {
                assert_ne!(call_or_time_out(&home, request)["reason"], "internal");
            }
        }
    }
}

fn make_pipe(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn link_loop(path: &Path) {
    symlink(path, path).unwrap();
}

#[test]
fn a_pipe_or_a_link_loop_among_its_files_goes_with_it() {
    for make in [make_pipe, link_loop] {
        let home = OpenClaw::new();
        home.chat("b");
        let only_b = home.snapshot();
        let a = home.chat("a");
        for suffix in [".trajectory.jsonl", ".trajectory-path.json", ".jsonl.bak-1-2"] {
            make(&home.path(&a.file(suffix)));
        }
        call_or_time_out(&home, json!({"sessions": [a.key]})).assert_ok();
        assert_eq!(only_b.differences(&home.snapshot()), NONE);

        let home = Dsh::new();
        home.chat("b");
        let only_b = home.snapshot();
        let a = home.chat("a");
        home.remove(&a.checkpoint());
        [a.checkpoint(), format!("{}/odd", a.dir)].iter().for_each(|path| make(&home.path(path)));
        call_or_time_out(&home, json!({"sessions": [a.id]})).assert_ok();
        assert_eq!(only_b.differences(&home.snapshot()), NONE);
    }
}

#[test]
fn a_pipe_or_a_link_loop_for_a_store_is_refused() {
    for (make, reason) in [(make_pipe as fn(&Path), "unreadable-store"), (link_loop, "out-of-scope")] {
        for home in Rich::each() {
            let Some(store) = home.fixture.essential_store() else { continue };
            let a = home.family("a");
            home.remove(store);
            make(&home.path(store));
            let before = home.snapshot();
            call_or_time_out(&home, home.delete_request(&[&a])).assert_reason(reason);
            before.assert_unchanged();
        }
    }
}

#[test]
fn a_link_to_a_folder_above_is_not_entered() {
    let home = Dsh::new();
    home.chat("b");
    let only_b = home.snapshot();
    home.symlink(&format!("{}/up", home.chat("a").dir), "root");
    call_or_time_out(&home, json!({"op": "find", "text": "absent"})).assert_ok();
    call_or_time_out(&home, json!({"sessions": ["a"]})).assert_ok();
    only_b.assert_unchanged();
}

#[test]
fn a_backup_made_of_hard_links_keeps_its_bytes() {
    for generation in Generation::ALL {
        let home = Rich::full(generation);
        let a = home.family("a");
        home.mkdir("backup");
        // A database is edited in place, by its host as by us.
        let before = home.snapshot();
        for (at, (path, _)) in before.files().filter(|(path, _)| before.rows(path).is_none()).enumerate() {
            fs::hard_link(home.path(path), home.path(&format!("backup/{at}"))).unwrap();
        }
        let backup = Snapshot::of(&home.path("backup"));
        let reply = home.call(home.delete_request(&[&a]));
        backup.assert_unchanged();
        home.remove("backup");
        assert_eq!(home.snapshot().unreported(&a.secrets, reply.assert_ok()), NONE);
    }
}

/// macOS does not allow such names.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_goes_only_if_it_is_the_conversations() {
    use std::os::unix::ffi::OsStrExt;
    let write = |home: &Home, prefix: &str, suffix: &str, text: &str| {
        let name = [home.abs(prefix).as_bytes(), b"\xff", suffix.as_bytes()].concat();
        let path = std::path::PathBuf::from(std::ffi::OsStr::from_bytes(&name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };

    let home = OpenClaw::new();
    home.chat("b");
    for folder in [SESSIONS, "root/media/inbound", "root/agents"] {
        write(&home, &format!("{folder}/other"), ".jsonl", "someone else's");
    }
    let others = home.snapshot();
    let a = home.chat("a");
    write(&home, &a.file(".jsonl.reset."), "", &a.secret);
    home.list(json!({}));
    assert_eq!(home.find(&a.secret).paths("matches").len(), 3);
    home.delete(&a.key).assert_ok();
    others.assert_unchanged();

    let home = Dsh::new();
    let b = home.chat("b");
    write(&home, &format!("{PROJECT}/a"), "/session.jsonl", &b.plain_log());
    let others = home.snapshot();
    let a = home.chat("a");
    write(&home, &format!("{}/inner", a.dir), "/file", &a.secret);
    home.list(json!({}));
    home.delete("a").assert_ok();
    others.assert_unchanged();
}

#[test]
fn cycles_of_parents_and_of_forks_end() {
    let home = Dsh::new();
    for (id, parent) in [("fork1", "fork2"), ("fork2", "fork1"), ("own", "own")] {
        home.chat_with(id, json!({"parentSession": parent, "isSeeded": true}));
    }
    let forks = home.snapshot();
    for (id, parent) in [("a", "c"), ("b", "a"), ("c", "b")] {
        home.chat_with(id, json!({"parentSession": parent, "origin": "subagent"}));
    }
    call_or_time_out(&home, json!({"op": "list"})).assert_ok();
    assert_eq!(call_or_time_out(&home, json!({"sessions": ["a", "b"]})).outcomes(), ["ok", "ok"]);
    forks.assert_unchanged();

    let home = OpenClaw::new();
    for (name, parent) in [("fork1", "fork2"), ("fork2", "fork1")] {
        home.chat_with(name, json!({"parentSessionKey": Chat::named(parent).key, "forkedFromParent": true}));
    }
    let forks = home.snapshot();
    let [a, b] = [("a", "b"), ("b", "a")].map(|(name, parent)| home.subagent(name, &Chat::named(parent)));
    call_or_time_out(&home, json!({"op": "list"})).assert_ok();
    assert_eq!(call_or_time_out(&home, json!({"sessions": [a.key, b.key]})).outcomes(), ["ok", "ok"]);
    forks.assert_unchanged();
}
