//! Deletes at once, beside a writer that follows its host's protocol, and beside a folder that turns into a link.
//!
//! The scheduler decides whether two threads meet. So each test names the meetings that it is about, and plays
//! rounds until it has seen them.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::*;

const PAUSE: Duration = Duration::from_millis(10);
/// Far more than a busy machine needs.
const MAX_ROUNDS: u64 = 1000;

/// The meetings that have not happened yet.
struct Awaited(Mutex<BTreeSet<&'static str>>);

impl Awaited {
    fn saw(&self, meeting: &str, has_happened: bool) {
        if has_happened {
            self.0.lock().unwrap().remove(meeting);
        }
    }
}

/// Plays at least `min_rounds`, and goes on until each of `meetings` has happened.
#[track_caller]
fn race(min_rounds: u64, meetings: &[&'static str], mut play: impl FnMut(u64, &Awaited)) {
    let awaited = Awaited(Mutex::new(meetings.iter().copied().collect()));
    for round in 0..MAX_ROUNDS {
        play(round, &awaited);
        if round + 1 >= min_rounds && awaited.0.lock().unwrap().is_empty() {
            return;
        }
    }
    panic!("in {MAX_ROUNDS} rounds, this never happened: {:?}", awaited.0.lock().unwrap());
}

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

/// Half from threads and half from processes. Each must succeed. Returns whether all were under way at one moment.
fn delete_at_once(home: &Home, sessions: &[&String]) -> bool {
    let start_line = Barrier::new(sessions.len());
    let delete = |at: usize| {
        let fields = json!({"sessions": [sessions[at]]});
        start_line.wait();
        let start = Instant::now();
        match at % 2 {
            #[cfg(feature = "cli")]
            0 => home.call_in_child(&home.request(fields).to_string(), &[]).assert_ok(),
            _ => home.call(fields).assert_ok(),
        };
        (start, Instant::now())
    };
    let (starts, ends): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let deletes: Vec<_> = (0..sessions.len()).map(|at| scope.spawn(move || delete(at))).collect();
        deletes.into_iter().map(|delete| delete.join().unwrap()).unzip()
    });
    starts.iter().max() < ends.iter().min()
}

const WROTE_BETWEEN: &str = "the host wrote between two deletes";
const HOST_WAITED: &str = "the host met a delete's lock";

#[test]
fn a_host_that_locks_its_index_loses_no_write_and_restores_no_entry() {
    race(1, &[WROTE_BETWEEN, HOST_WAITED], |_, awaited| {
        let home = OpenClaw::new();
        let chats: Vec<_> = (0..8).map(|n| home.chat(&format!("a{n}"))).collect();
        let keys: Vec<_> = chats.iter().map(|chat| &chat.key).collect();
        let lock = home.path(&format!("{INDEX}.lock"));
        let write = |n: usize| {
            let mut file = loop {
                thread::sleep(PAUSE);
                match fs::File::create_new(&lock) {
                    Ok(file) => break file,
                    Err(error) => awaited.saw(HOST_WAITED, error.kind() == std::io::ErrorKind::AlreadyExists),
                }
            };
            file.write_all(json!({"pid": std::process::id()}).to_string().as_bytes()).unwrap();
            drop(file);
            let mut index = home.read_json(INDEX);
            let left = keys.iter().filter(|key| index.get(key).is_some()).count();
            awaited.saw(WROTE_BETWEEN, (1..keys.len()).contains(&left));
            thread::sleep(PAUSE);
            index[format!("agent:main:new{n}")] = json!({"sessionId": uuid(&n.to_string())});
            home.write_json("next.json", &index);
            // Windows refuses while a reader has the index open, and the host tries again.
            assert!((0..1000).any(|_| {
                fs::rename(home.path("next.json"), home.path(INDEX))
                    .inspect_err(|_| thread::sleep(PAUSE))
                    .is_ok()
            }));
            fs::remove_file(&lock).unwrap();
        };

        let written = beside(write, || _ = delete_at_once(&home, &keys));

        let new_keys: Vec<_> = (0..written).map(|n| format!("agent:main:new{n}")).collect();
        assert_eq!(home.keys(INDEX), sorted(&new_keys));
        chats.iter().for_each(|chat| home.assert_nowhere(&chat.secret));
    });
}

#[test]
fn a_gateway_that_writes_its_database_loses_no_commit() {
    // SQLite's handler cannot be a closure.
    static HAS_WAITED: AtomicBool = AtomicBool::new(false);
    fn wait(tries: i32) -> bool {
        HAS_WAITED.store(true, Ordering::Relaxed);
        thread::sleep(PAUSE);
        tries < 12_000
    }

    race(1, &[WROTE_BETWEEN, HOST_WAITED], |_, awaited| {
        let home = OpenClaw::sqlite();
        let b = home.node("b");
        let chats: Vec<_> = (0..4).map(|n| home.node(&format!("a{n}"))).collect();
        let keys: Vec<_> = chats.iter().map(|chat| &chat.key).collect();
        let (gateway, mut connection) = (home.run_sqlite_gateway(), home.agent_db().open());
        connection.busy_handler(Some(wait)).unwrap();
        let id = &b.id;
        // Each event says how many of the others its commit saw.
        let insert = "INSERT INTO transcript_events (session_id, seq, event_json, created_at)
                      SELECT ?1, 100 + ?2, json_object('others', count(*) - 1), 0 FROM session_nodes";
        connection.execute(insert, (id, -1)).unwrap();
        let commit = move |n: usize| {
            connection.execute(insert, (id, n as i64)).unwrap();
            thread::sleep(PAUSE);
        };

        let commits = beside(commit, || _ = delete_at_once(&home, &keys));

        drop(gateway);
        // On a busy machine, a delete may have put off compacting.
        home.call(json!({"op": "sweep"})).assert_ok();
        let events =
            |filter| home.agent_db().query(&format!("SELECT 1 FROM transcript_events WHERE {filter}")).len();
        assert_eq!(events("seq >= 100"), commits);
        assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [b.key]);
        chats.iter().for_each(|chat| home.assert_nowhere(&chat.secret));
        awaited.saw(WROTE_BETWEEN, events("event_json ->> 'others' BETWEEN 1 AND 3") > 0);
        awaited.saw(HOST_WAITED, HAS_WAITED.load(Ordering::Relaxed));
    });
}

#[test]
fn whole_families_go_at_once_from_shared_stores() {
    const OVERLAPPED: &str = "all the deletes were under way together";
    for generation in Generation::ALL {
        let home = Rich::seeded(generation, 1);
        home.family("b");
        let families = ["a1", "a2", "a3"].map(|name| home.family(name));
        let sessions = families.each_ref().map(|family| &family.session);
        let before = home.snapshot();
        home.restore(&before);
        let reply = home.call(json!({"sessions": sessions}));
        let in_a_batch = home.snapshot();
        for family in &families {
            assert_eq!(in_a_batch.unreported(&family.secrets, reply.assert_ok()), NONE, "{generation:?}");
        }
        race(1, &[OVERLAPPED], |_, awaited| {
            home.restore(&before);
            awaited.saw(OVERLAPPED, delete_at_once(&home, &sessions));
            assert_eq!(in_a_batch.differences(&home.snapshot()), NONE, "{generation:?}");
        });
    }
}

#[cfg(unix)]
#[test]
fn a_dsh_session_never_goes_while_its_writer_holds_the_lock() {
    const REFUSED: &str = "a delete met the writer's lock";
    race(10, &[REFUSED, HOST_WAITED], |round, awaited| {
        let home = Dsh::new();
        let a = home.chat("a");
        // Some turns outlast a delete's patience, and others leave it many gaps.
        let turn = if round % 5 == 0 { PAUSE * 30 } else { PAUSE / 5 };
        let take_a_turn = |_| {
            let Ok(lock) = fs::File::open(home.path(&a.lock())) else { return };
            let is_locked = lock.try_lock().is_ok();
            awaited.saw(HOST_WAITED, !is_locked);
            if is_locked {
                let before = home.exists(&a.log());
                thread::sleep(turn);
                assert_eq!(home.exists(&a.log()), before, "the log went under its writer");
                lock.unlock().unwrap();
            }
            thread::sleep(turn);
        };
        beside(take_a_turn, || {
            let is_refused = |reply: &Reply| reply["reason"] == "active" || reply["reason"] == "busy";
            let replies = std::iter::repeat_with(|| home.delete("a")).take(100_000);
            let mut replies = replies.inspect(|reply| awaited.saw(REFUSED, is_refused(reply)));
            replies.find(|reply| !is_refused(reply)).unwrap().assert_ok();
        });
        home.assert_nowhere(&a.secret);
    });
}

#[cfg(unix)]
mod swapped_for_a_link {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    const SWAPPED: &str = "the link came in the midst of a delete";
    const FINISHED: &str = "such a delete, or its rerun, took all of the conversation";

    /// Deletes beside `swap`, which returns whether it came at the moment that the test is about.
    fn delete_beside(
        home: &Home,
        (session, secret): (&str, &str),
        awaited: &Awaited,
        swap: impl Fn() -> bool + Sync,
    ) {
        let [is_deleting, has_met, is_ok] = [false; 3].map(AtomicBool::new);
        let step = |_| {
            let was_deleting = is_deleting.load(Ordering::SeqCst);
            has_met.fetch_or(swap() && was_deleting && is_deleting.load(Ordering::SeqCst), Ordering::SeqCst);
        };
        beside(step, || {
            is_deleting.store(true, Ordering::SeqCst);
            let reply = home.delete(session);
            is_deleting.store(false, Ordering::SeqCst);
            assert_ne!(reply["reason"], "internal");
            is_ok.store(reply["ok"] == true, Ordering::SeqCst);
        });
        if has_met.into_inner() {
            awaited.saw(SWAPPED, true);
            let is_ok = is_ok.into_inner() || home.delete(session)["ok"] == true;
            let is_gone =
                home.snapshot().holding(tail(secret)).iter().all(|path| path.starts_with("outside/"));
            awaited.saw(FINISHED, is_ok && is_gone);
        }
    }

    /// Deletes again and again while `folder` keeps turning into a link to a copy of it outside the root.
    fn assert_the_copy_survives(home: &Home, (session, secret): (&str, &str), folder: &str) {
        let files = Snapshot::of(&home.path(folder));
        files.files().for_each(|(path, bytes)| drop(home.write(&format!("outside/{path}"), bytes)));
        let (before, outside) = (home.snapshot(), Snapshot::of(&home.path("outside")));
        let (folder, aside) = (home.path(folder), home.path("aside"));
        let doomed = files.holding(secret);
        let is_half_removed = |folder: &std::path::Path| {
            (1..doomed.len()).contains(&doomed.iter().filter(|path| folder.join(path).exists()).count())
        };
        race(30, &[SWAPPED, FINISHED], |round, awaited| {
            home.restore(&before);
            let pause = || thread::sleep(Duration::from_micros(100 * (round % 30)));
            let swap = || {
                // Odd rounds lie in wait for the first removal. Even ones strike at any moment.
                if round % 2 == 0 {
                    pause();
                } else if !is_half_removed(&folder) {
                    thread::sleep(Duration::from_micros(50));
                    return false;
                }
                if fs::rename(&folder, &aside).is_err() {
                    return false;
                }
                // The delete may remove the link, or the folder above it.
                let is_in_time = symlink(home.path("outside"), &folder).is_ok() && is_half_removed(&aside);
                pause();
                let _ = fs::remove_file(&folder);
                let _ = fs::rename(&aside, &folder);
                is_in_time
            };
            delete_beside(home, (session, secret), awaited, swap);
            outside.assert_unchanged();
        });
    }

    #[test]
    fn a_folder_of_openclaw_leads_nowhere() {
        for folder in [SESSIONS, "root/agents/main"] {
            let home = OpenClaw::new();
            let a = home.chat("a");
            (0..20).for_each(|n| drop(home.write(&a.file(&format!(".jsonl.bak-1-{n}")), &a.secret)));
            assert_the_copy_survives(&home, (&a.key, &a.secret), folder);
        }
    }

    #[test]
    fn a_folder_of_dsh_leads_nowhere() {
        for folder in ["", "/a", "/a/inner"] {
            let home = Dsh::new();
            let a = home.chat("a");
            (0..20).for_each(|n| drop(home.write(&format!("{}/inner/{n}", a.dir), &a.secret)));
            assert_the_copy_survives(&home, (&a.id, &a.secret), &format!("{PROJECT}{folder}"));
        }
    }

    /// SQLite opens and removes its files by path, at several moments, so this link comes and goes without pause.
    #[test]
    fn a_folder_of_a_database_leads_nowhere() {
        let home = OpenClaw::sqlite();
        let a = home.node("a");
        home.write("outside/openclaw.sqlite", home.read(STATE_DB));
        home.write("outside/openclaw.sqlite-wal", "another's");
        let mode_of = |path: &str| Some(fs::metadata(home.path(path)).ok()?.permissions());
        let (folder, aside, link) = (home.path("root/state"), home.path("aside"), home.path("link"));
        let before = home.snapshot();
        race(150, &[SWAPPED, FINISHED], |round, awaited| {
            home.restore(&before);
            fs::set_permissions(home.path("outside/openclaw.sqlite"), PermissionsExt::from_mode(0o606))
                .unwrap();
            let outside = Snapshot::of(&home.path("outside"));
            symlink(home.path("outside"), &link).unwrap();
            let swap = || {
                thread::sleep(Duration::from_micros(200 * (round % 50)));
                for (from, to) in [(&folder, &aside), (&link, &folder)] {
                    fs::rename(from, to).unwrap();
                }
                let has_been_opened = aside.join("openclaw.sqlite-wal").exists();
                thread::sleep(Duration::from_micros(100));
                for (from, to) in [(&folder, &link), (&aside, &folder)] {
                    fs::rename(from, to).unwrap();
                }
                // Here too, because a rerun may remove the WAL.
                assert_ne!(mode_of(&format!("{STATE_DB}-wal")), mode_of("outside/openclaw.sqlite"));
                has_been_opened
            };
            delete_beside(&home, (&a.key, &a.secret), awaited, swap);
            outside.assert_unchanged();
            assert_ne!(mode_of(&format!("{STATE_DB}-wal")), mode_of("outside/openclaw.sqlite"));
        });
    }
}
