//! Kills the process before each call that changes the disk, and makes each such call fail.

use std::collections::HashMap;

use super::redaction::Redaction;
use super::sample::Sample;
use super::scenario::{self, Judge, Op, Scenario};
use super::trace::{self, Call};
use super::{Case, Tally, sync_order};
use crate::support::Generation;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Kill,
    Once(&'static str),
    /// This call fails, and so does every later one that would change the disk.
    FromThenOn(&'static str),
}

const ON_CHANGES: [(&str, Fault); 5] = [
    ("killed before a change", Fault::Kill),
    ("a change fails with EIO, once", Fault::Once("EIO")),
    ("a change fails with ENOSPC, once", Fault::Once("ENOSPC")),
    ("changes fail with EIO, from then on", Fault::FromThenOn("EIO")),
    ("changes fail with ENOSPC, from then on", Fault::FromThenOn("ENOSPC")),
];

pub fn cases(sample: Sample) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    for (generation, op) in scenario::all() {
        cases.extend(both(format!("{generation:?} {op:?}"), move || Scenario::new(generation, op), sample));
    }
    let (generation, op) = (Generation::OpenClawSqlite, Op::DeleteWithBackend);
    cases.extend(both(
        format!("{generation:?} {op:?}"),
        move || Scenario::new(generation, op),
        sample.part(2),
    ));
    for generation in Generation::ALL {
        cases.extend(both(
            format!("{generation:?} Redact"),
            move || Redaction::new(generation),
            sample.part(3),
        ));
    }
    cases
}

fn both<J: Judge>(name: String, new: impl Fn() -> J + Copy + Send + 'static, sample: Sample) -> [Case; 2] {
    [
        (format!("changes {name}"), Box::new(move || changes(&new(), sample))),
        (format!("reads {name}"), Box::new(move || reads(&new(), sample))),
    ]
}

fn changes(scenario: &dyn Judge, sample: Sample) -> Vec<Tally> {
    scenario.reset();
    let calls = trace::record(scenario.home(), scenario.fields());
    let changes: Vec<usize> = (0..calls.len()).filter(|&at| calls[at].changes_disk()).collect();
    // SQLite writes page by page. Unless asked for all, each fault takes another page of such a run.
    let is_same_run = |&a: &usize, &b: &usize| {
        !sample.is_whole
            && calls[a].name == "pwrite64"
            && (&calls[a].name, &calls[a].path) == (&calls[b].name, &calls[b].path)
    };
    let mut tallies = vec![sync_order::check(&calls)];
    for (turn, (kind, fault)) in ON_CHANGES.into_iter().enumerate() {
        let mut tally = Tally::new(kind);
        // Unless asked for all, the four errors take turns.
        let is_its_turn = |&(nth, _): &(usize, _)| sample.is_whole || turn == 0 || nth % 4 == turn - 1;
        let runs = changes.chunk_by(is_same_run).enumerate().filter(is_its_turn);
        for (_, run) in sample.take(runs, if turn == 0 { 1 } else { 4 }) {
            let at = run[run.len() * ((turn + 2) % ON_CHANGES.len()) / ON_CHANGES.len()];
            try_fault(&mut tally, scenario, &calls[..=at], fault);
        }
        tallies.push(tally);
    }
    tallies
}

/// A place that could not be read must not pass for an empty one.
fn reads(scenario: &dyn Judge, sample: Sample) -> Vec<Tally> {
    scenario.reset();
    let calls = trace::record(scenario.home(), scenario.fields());
    let mut seen = HashMap::<_, usize>::new();
    let (mut tally, mut aims) = (Tally::new("a read fails with EIO, once"), Vec::new());
    for (at, call) in calls.iter().enumerate().filter(|(_, call)| call.path.is_some() && !call.changes_disk())
    {
        let repeats = seen.entry((&call.name, &call.path)).or_default();
        *repeats += 1;
        // Each path is walked from the root again and again, and a database is read page by page.
        let is_first_look = *repeats == 1 && call.name == "openat2";
        let starts_reading = matches!(&*call.name, "read" | "getdents64") && calls[at - 1].name != call.name;
        if sample.is_whole || is_first_look || starts_reading {
            aims.push(at);
        }
    }
    for at in sample.take(aims, 1) {
        try_fault(&mut tally, scenario, &calls[..=at], Fault::Once("EIO"));
    }
    vec![tally]
}

/// Aims `fault` at the last of `calls`.
fn try_fault(tally: &mut Tally, scenario: &dyn Judge, calls: &[Call], fault: Fault) {
    let call = calls.last().unwrap();
    let on_call = |action: &str| vec![(call.name.clone(), format!("{action}:when={}", call.nth))];
    let faults = match fault {
        Fault::Kill => on_call("signal=KILL"),
        Fault::Once(error) => on_call(&format!("error={error}")),
        Fault::FromThenOn(error) => {
            let earlier = &calls[..calls.len() - 1];
            let from_now = |name: &str| {
                let made = earlier.iter().filter(|call| call.name == name.trim_start_matches('?')).count();
                (name.to_owned(), format!("error={error}:when={}+", made + 1))
            };
            // Later opens go through: strace cannot tell one that creates from one that reads.
            let open = if call.is_open() { on_call(&format!("error={error}")) } else { Vec::new() };
            trace::CHANGES.split(',').map(from_now).chain(open).collect()
        }
    };
    tally.run(format_args!("{fault:?} at {call}"), || {
        scenario.reset();
        let reply = trace::disturb(scenario.home(), scenario.fields(), &faults);
        assert_eq!(reply.is_none(), matches!(fault, Fault::Kill), "whether it was killed");
        scenario.assert_sound(reply.as_ref());
        scenario.assert_rerun_finishes();
    });
}
