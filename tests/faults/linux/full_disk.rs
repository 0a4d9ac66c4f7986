//! A disk that is really full: a small tmpfs, in the mount namespace that `.ci/faults` makes.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::redaction::Redaction;
use super::scenario::{self, Judge, Scenario};
use super::{Case, Tally};
use crate::support::*;

const PAGE: u64 = 4096;
const BALLAST: &str = "ballast";

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    for (generation, op) in scenario::all() {
        let case = move || vec![with_little_room(&Scenario::new(generation, op))];
        cases.push((format!("full disk {generation:?} {op:?}"), Box::new(case)));
    }
    for generation in Generation::ALL {
        let case = move || vec![with_little_room(&Redaction::new(generation))];
        cases.push((format!("full disk {generation:?} Redact"), Box::new(case)));
    }
    cases.push(("full disk, big files".into(), Box::new(|| vec![big_files_go()])));
    cases.push(("full disk, compacting".into(), Box::new(|| vec![no_room_to_compact()])));
    cases
}

struct SmallDisk<'a>(&'a Path);

impl<'a> SmallDisk<'a> {
    /// Mounts over the home, which is then empty.
    fn mount(home: &'a Home) -> Self {
        let mounted =
            Command::new("mount").args(["-t", "tmpfs", "-o", "size=16m", "small"]).arg(&home.dir).status();
        assert!(mounted.unwrap().success(), "cannot mount a tmpfs");
        Self(&home.dir)
    }

    fn fill(&self, free_pages: u64) {
        let mut ballast = std::fs::File::create(self.0.join(BALLAST)).unwrap();
        let error =
            std::iter::repeat_with(|| ballast.write_all(&[1; 1 << 16])).find_map(Result::err).unwrap();
        assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
        ballast.set_len(ballast.metadata().unwrap().len() - free_pages * PAGE).unwrap();
    }
}

impl Drop for SmallDisk<'_> {
    fn drop(&mut self) {
        Command::new("umount").arg("--lazy").arg(self.0).status().unwrap();
    }
}

fn with_little_room(scenario: &dyn Judge) -> Tally {
    let (home, mut tally) = (scenario.home(), Tally::new("a full tmpfs"));
    let disk = SmallDisk::mount(home);
    for free_pages in [0, 1, 2, 4, 8, 16, 32, 64, 128] {
        tally.run(format_args!("{free_pages} pages free"), || {
            scenario.reset();
            disk.fill(free_pages);
            let reply = home.call(scenario.fields().clone());
            home.remove(BALLAST);
            assert!(reply["ok"] == true || reply["reason"] == "partial", "refused: {}", reply.message());
            scenario.assert_sound(Some(&reply));
            scenario.assert_rerun_finishes();
        });
    }
    tally
}

/// The transcript is freed whether or not that makes room for the rewrite of a store.
fn big_files_go() -> Tally {
    let mut tally = Tally::new("a full tmpfs");
    let padding = |bytes: usize| " ".repeat(bytes);
    for (store_bytes, is_enough) in [(0, true), (4 << 20, false)] {
        let check = |home: &Home, session: &str, transcripts: &[String], store: &str| {
            home.append(store, padding(store_bytes));
            transcripts.iter().for_each(|file| home.append(file, padding(1 << 20)));
            let before = home.snapshot();
            let disk = SmallDisk::mount(home);
            home.restore(&before);
            disk.fill(0);
            let mut reply = home.delete(session);
            assert!(transcripts.iter().all(|file| !home.exists(file)), "not freed: {}", reply.message());
            if !is_enough {
                assert!(reply.assert_reason("partial").paths("failed").contains(&store.into()));
                assert_eq!(home.read(store), before.bytes(store).unwrap());
                home.remove(BALLAST);
                reply = home.delete(session);
            }
            reply.assert_ok();
            home.assert_nowhere(&secret(session));
            assert!(!home.read_text(store).contains(&format!("\"{session}\"")));
        };
        tally.run(format_args!("OpenClaw, index of {store_bytes}"), || {
            let home = OpenClaw::with_state_db();
            home.chat("b");
            let a = home.chat("a");
            home.audit(&a);
            let [trajectory, _] = home.trajectory(&a);
            check(&home, &a.key, &[a.transcript(), trajectory], INDEX);
        });
        for has_child in [false, true] {
            tally.run(format_args!("DSH, store of {store_bytes}, sub-agent: {has_child}"), || {
                let home = Dsh::new();
                home.chat("b");
                let a = home.chat("a");
                let child = has_child.then(|| home.subagent("child", &a).log());
                check(&home, &a.id, &child.into_iter().chain([a.log()]).collect::<Vec<_>>(), WORKSPACE);
            });
        }
    }
    tally.run("a sweep with nothing but an archive to free", || {
        let home = OpenClaw::with_state_db();
        let a = home.chat("a");
        home.audit(&a);
        home.append(&home.host_delete(&a), padding(2 << 20));
        let before = home.snapshot();
        let disk = SmallDisk::mount(&home);
        home.restore(&before);
        disk.fill(0);
        home.call(json!({"op": "sweep"})).assert_ok();
        home.assert_nowhere(&a.id);
    });
    tally
}

/// The rows go whether it is the temp folder or the database's own disk that cannot take a copy.
fn no_room_to_compact() -> Tally {
    let mut tally = Tally::new("a full tmpfs");
    for (label, is_temp_small, megabytes) in
        [("the temp folder", true, 40), ("beside the database", false, 3)]
    {
        tally.run(format_args!("no room {label}"), || {
            let (home, temp) = (OpenClaw::sqlite(), Home::new("none"));
            let (a, b) = (home.node("a"), home.node("b"));
            home.agent_db().add_ballast(megabytes, &a.secret);
            let before = home.snapshot();
            let disk = SmallDisk::mount(if is_temp_small { &temp } else { &home });
            home.restore(&before);
            disk.fill(256);
            // As a host would, it keeps the WAL from going when we close.
            let other = home.agent_db().open();
            other.execute_batch("SELECT count(*) FROM session_nodes").unwrap();

            let reply = home.call(json!({"sessions": [a.key], "tempDir": temp.dir}));

            reply.assert_ok().assert_kept(AGENT_DB, &["not-compacted"]);
            assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [b.key]);
            assert!(home.read(&format!("{AGENT_DB}-wal")).is_empty(), "the disk was left full");
            drop(other);
            std::fs::remove_file(disk.0.join(BALLAST)).unwrap();
            assert_eq!(home.sweep(false).assert_ok().paths("kept"), NONE);
            home.assert_nowhere(&a.secret);
        });
    }
    tally
}
