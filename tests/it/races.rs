//! Deletes at once, beside a writer that follows its host's protocol, and beside a folder that turns into a link.

use std::fs;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::support::*;

/// Calls `step` with 0, 1, 2 and so on for as long as `work` runs. Returns the number of steps.
fn beside(mut step: impl FnMut(usize) + Send, work: impl FnOnce() + Send) -> usize {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let stepper = scope.spawn(|| {
            let mut steps = 0;
            while steps == 0 || !is_done.load(Ordering::Relaxed) {
                step(steps);
                steps += 1;
            }
            steps
        });
        let worked = scope.spawn(work).join();
        is_done.store(true, Ordering::Relaxed);
        worked.unwrap();
        stepper.join().unwrap()
    })
}

/// Half from threads and half from processes.
fn delete_at_once(home: &Home, sessions: &[&String]) {
    thread::scope(|scope| {
        for (at, session) in sessions.iter().enumerate() {
            scope.spawn(move || {
                let fields = json!({"sessions": [session]});
                match at % 2 {
                    #[cfg(feature = "cli")]
                    0 => home.call_in_child(&home.request(fields).to_string(), &[]).assert_ok(),
                    _ => home.call(fields).assert_ok(),
                };
            });
        }
    });
}

const PAUSE: Duration = Duration::from_millis(10);

#[test]
fn a_host_that_locks_its_index_loses_no_write_and_restores_no_entry() {
    let home = OpenClaw::new();
    let chats: Vec<_> = (0..8).map(|n| home.chat(&format!("a{n}"))).collect();
    let lock = home.path(&format!("{INDEX}.lock"));
    let write = |n: usize| {
        let mut file = loop {
            thread::sleep(PAUSE);
            if let Ok(file) = fs::File::create_new(&lock) {
                break file;
            }
        };
        file.write_all(json!({"pid": std::process::id()}).to_string().as_bytes()).unwrap();
        drop(file);
        let mut index = home.read_json(INDEX);
        thread::sleep(PAUSE);
        index[format!("agent:main:new{n}")] = json!({"sessionId": uuid(&n.to_string())});
        home.write_json("next.json", &index);
        // Windows refuses while a reader has the index open, and the host tries again.
        assert!((0..1000).any(|_| {
            fs::rename(home.path("next.json"), home.path(INDEX)).inspect_err(|_| thread::sleep(PAUSE)).is_ok()
        }));
        fs::remove_file(&lock).unwrap();
    };

    let written =
        beside(write, || delete_at_once(&home, &chats.iter().map(|chat| &chat.key).collect::<Vec<_>>()));

    let new_keys: Vec<_> = (0..written).map(|n| format!("agent:main:new{n}")).collect();
    assert_eq!(home.keys(INDEX), sorted(&new_keys));
    chats.iter().for_each(|chat| home.assert_nowhere(&chat.secret));
}

#[test]
fn a_gateway_that_writes_its_database_loses_no_commit() {
    let home = OpenClaw::sqlite();
    let b = home.node("b");
    let chats: Vec<_> = (0..4).map(|n| home.node(&format!("a{n}"))).collect();
    let (gateway, connection) = (home.run_sqlite_gateway(), home.agent_db().open());
    connection.busy_timeout(Duration::from_secs(120)).unwrap();
    let id = &b.id;
    let insert = "INSERT INTO transcript_events (session_id, seq, event_json) VALUES (?1, 100 + ?2, '{}')";
    connection.execute(insert, (id, -1)).unwrap();
    let commit = move |n: usize| {
        connection.execute(insert, (id, n as i64)).unwrap();
        thread::sleep(PAUSE);
    };

    let commits =
        beside(commit, || delete_at_once(&home, &chats.iter().map(|chat| &chat.key).collect::<Vec<_>>()));

    drop(gateway);
    // On a busy machine, a delete may have put off compacting.
    home.call(json!({"op": "sweep"})).assert_ok();
    assert_eq!(home.agent_db().query("SELECT 1 FROM transcript_events WHERE seq >= 100").len(), commits);
    assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [b.key]);
    chats.iter().for_each(|chat| home.assert_nowhere(&chat.secret));
}

#[test]
fn whole_families_go_at_once_from_shared_stores() {
    for generation in Generation::ALL {
        let home = Rich::seeded(generation, 1);
        home.family("b");
        let families = ["a1", "a2", "a3"].map(|name| home.family(name));
        let sessions = families.each_ref().map(|family| &family.session);
        let before = home.snapshot();
        home.restore(&before);
        home.call(json!({"sessions": sessions})).assert_ok();
        let in_a_batch = home.snapshot();
        home.restore(&before);
        delete_at_once(&home, &sessions);
        assert_eq!(in_a_batch.differences(&home.snapshot()), NONE, "{generation:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_dsh_session_never_goes_while_its_writer_holds_the_lock() {
    for _ in 0..10 {
        let home = Dsh::new();
        let a = home.chat("a");
        let take_a_turn = |_| {
            let Ok(lock) = fs::File::open(home.path(&a.lock())) else { return };
            if lock.try_lock().is_ok() {
                let before = home.exists(&a.log());
                thread::sleep(PAUSE / 5);
                assert_eq!(home.exists(&a.log()), before, "the log went under its writer");
                lock.unlock().unwrap();
            }
            thread::sleep(PAUSE / 5);
        };
        beside(take_a_turn, || {
            let is_refused = |reply: &Reply| reply["reason"] == "active" || reply["reason"] == "busy";
            let mut replies = std::iter::repeat_with(|| home.delete("a")).take(100_000);
            replies.find(|reply| !is_refused(reply)).unwrap().assert_ok();
        });
        home.assert_nowhere(&a.secret);
    }
}

/// Deletes again and again while `folder` keeps turning into a link to a copy of it outside the root.
#[cfg(unix)]
fn assert_the_copy_survives(home: &Home, session: &str, folder: &str) {
    let files = Snapshot::of(&home.path(folder));
    files.files().for_each(|(path, bytes)| drop(home.write(&format!("outside/{path}"), bytes)));
    let (before, outside) = (home.snapshot(), Snapshot::of(&home.path("outside")));
    let (folder, aside) = (home.path(folder), home.path("aside"));
    for round in 0..30 {
        home.restore(&before);
        let pause = || thread::sleep(Duration::from_micros(100 * round));
        let swap = |_| {
            pause();
            if fs::rename(&folder, &aside).is_ok() {
                // The delete may remove the link, or the folder above it.
                let _ = std::os::unix::fs::symlink(home.path("outside"), &folder);
                pause();
                let _ = fs::remove_file(&folder);
                let _ = fs::rename(&aside, &folder);
            }
        };
        beside(swap, || assert_ne!(home.delete(session)["reason"], "internal"));
        outside.assert_unchanged();
    }
}

#[cfg(unix)]
#[test]
fn a_folder_of_openclaw_that_is_swapped_for_a_link_leads_nowhere() {
    for folder in [SESSIONS, "root/agents/main"] {
        let home = OpenClaw::new();
        let a = home.chat("a");
        (0..20).for_each(|n| drop(home.write(&a.file(&format!(".jsonl.bak-1-{n}")), &a.secret)));
        assert_the_copy_survives(&home, &a.key, folder);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_of_dsh_that_is_swapped_for_a_link_leads_nowhere() {
    for folder in ["", "/a", "/a/inner"] {
        let home = Dsh::new();
        let a = home.chat("a");
        (0..20).for_each(|n| drop(home.write(&format!("{}/inner/{n}", a.dir), &a.secret)));
        assert_the_copy_survives(&home, &a.id, &format!("{PROJECT}{folder}"));
    }
}

/// SQLite opens and removes its files by path, at several moments, so this link comes and goes without pause.
#[cfg(unix)]
#[test]
fn a_folder_of_a_database_that_is_swapped_for_a_link_leads_nowhere() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    home.write("outside/openclaw.sqlite", home.read(STATE_DB));
    home.write("outside/openclaw.sqlite-wal", "another's");
    let mode_of = |path: &str| Some(fs::metadata(home.path(path)).ok()?.permissions());
    let (folder, aside, link) = (home.path("root/state"), home.path("aside"), home.path("link"));
    let before = home.snapshot();
    for round in 0..150 {
        home.restore(&before);
        let odd_mode = std::os::unix::fs::PermissionsExt::from_mode(0o606);
        fs::set_permissions(home.path("outside/openclaw.sqlite"), odd_mode).unwrap();
        let outside = Snapshot::of(&home.path("outside"));
        let _ = std::os::unix::fs::symlink(home.path("outside"), &link);
        let swap = |_| {
            thread::sleep(Duration::from_micros(200 * (round % 50)));
            for (from, to) in [(&folder, &aside), (&link, &folder)] {
                fs::rename(from, to).unwrap();
            }
            thread::sleep(Duration::from_micros(100));
            for (from, to) in [(&folder, &link), (&aside, &folder)] {
                fs::rename(from, to).unwrap();
            }
        };
        beside(swap, || assert_ne!(home.delete(&a.key)["reason"], "internal"));
        outside.assert_unchanged();
        assert_ne!(mode_of(&format!("{STATE_DB}-wal")), mode_of("outside/openclaw.sqlite"));
    }
}
