//! A root that cannot be locked, as on NFS.

use std::thread;
use std::time::Duration;

use super::scenario::{Judge, Op, Scenario};
use super::{Case, Tally, trace};
use crate::support::*;

pub fn cases() -> Vec<Case> {
    let run = || {
        let mut tally = Tally::new("the root cannot be locked");
        tally.run("two deletes at once in DSH", two_in_dsh);
        tally.run("two deletes at once in OpenClaw", two_in_openclaw);
        for generation in Generation::ALL {
            tally.run(format_args!("killed with the lock file in {generation:?}"), || killed(generation));
        }
        vec![tally]
    };
    vec![("no flock".into(), Box::new(run))]
}

/// A delete's first `flock` is the one on the root.
fn without_flock(home: &Home, fields: &Value, calls: &str, fault: &str) -> Option<Reply> {
    let faults = [("flock", "error=ENOLCK:when=1"), (calls, fault)];
    trace::disturb(home, fields, &faults.map(|(calls, fault)| (calls.into(), fault.into())))
}

fn two_in_dsh() {
    let home = Dsh::new();
    home.chat("b");
    let only_b = home.snapshot();
    two_at_once(&home, ["a1", "a2"].map(|id| home.chat(id).id), WORKSPACE);
    only_b.assert_restored();
}

/// In two agents, because the lock on one index would make them take turns.
fn two_in_openclaw() {
    const RUNS: &str = "root/subagents/runs.json";
    let home = OpenClaw::new();
    home.write_json(RUNS, &json!({"version": 2, "runs": {}}));
    let add = |agent: &str, name: &str| {
        let parent = home.chat(&format!("agent:{agent}:{name}"));
        let child = home.subagent(&format!("agent:{agent}:subagent:{name}"), &parent);
        let run = json!({
            "runId": child.id, "childSessionKey": child.key, "requesterSessionKey": parent.key, "task": child.secret,
        });
        home.edit_json(RUNS, |store| store["runs"][&child.id] = run);
        parent.key
    };
    let agents = ["main", "work"];
    for agent in agents {
        add(agent, "b");
    }
    let only_b = home.snapshot();
    two_at_once(&home, agents.map(|agent| add(agent, "a")), RUNS);
    only_b.assert_restored();
}

/// Both rewrite `store`, on which the host has no lock.
fn two_at_once(home: &Home, sessions: [String; 2], store: &str) {
    // Each copy is slow to fill and to sync, so that two deletes that took no turns would meet in it.
    let delete = |session| {
        without_flock(home, &json!({"sessions": [session]}), "copy_file_range,fsync", "delay_enter=200ms")
    };
    thread::scope(|scope| {
        let deletes = sessions.map(|session| scope.spawn(move || delete(session).unwrap()));
        while !deletes.iter().all(|delete| delete.is_finished()) {
            assert!(serde_json::from_slice::<Value>(&home.read(store)).is_ok(), "{store} is torn or empty");
            thread::sleep(Duration::from_millis(5));
        }
        for delete in deletes {
            delete.join().unwrap().assert_ok();
        }
    });
}

fn killed(generation: Generation) {
    let scenario = Scenario::new(generation, Op::Delete);
    scenario.reset();
    let reply = without_flock(&scenario.home, &scenario.fields, "fsync", "signal=KILL:when=1");
    assert!(reply.is_none() && scenario.home.exists("root/.session-delete.lock"), "it left no lock file");
    scenario.assert_sound(None);
    scenario.assert_rerun_finishes();
}
