//! One delete beside a model that acts at given calls, and what has to hold afterwards.

use super::model::*;
use super::stops::{Call, Kind, Stoppable};
use crate::support::*;

/// When the host acts, counted in our calls.
#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub act: Act,
    /// From the start of the delete, or from the end of the act before.
    pub after: usize,
    /// From its first move to its second. A host is quicker than any sleep of ours, so one cuts this short.
    pub lasts: usize,
}

/// Lasts until we wait for the host.
pub const SLOW: usize = usize::MAX;

pub struct Race {
    pub reply: Reply,
    pub calls: Vec<Call>,
    pub writes: Vec<Write>,
    /// Whether a lock of ours kept the host waiting.
    pub has_blocked: bool,
    only_if_idle: bool,
}

#[derive(Debug)]
pub struct Write {
    pub act: Act,
    /// How many calls we had made when the host began, and when it committed.
    pub began: usize,
    pub ended: usize,
    commit: Commit,
}

impl Race {
    pub fn run(model: &mut impl Model, only_if_idle: bool, cues: &[Cue]) -> Self {
        model.start();
        let guard = if only_if_idle { json!({"ifIdleSince": THEN + DAY}) } else { json!({}) };
        let delete = Stoppable::new(model.home(), merged(model.request(), guard));
        let mut host =
            Host { model, cues, began: None, idle_from: 0, writes: Vec::new(), was_blocked: false };
        let mut calls = Vec::new();
        let reply = delete.run(|call| {
            host.move_before(calls.len(), call);
            calls.push(call.clone());
        });
        if host.began.is_some() {
            host.commit(calls.len());
        }
        Self { reply, calls, writes: host.writes, has_blocked: host.was_blocked, only_if_idle }
    }

    /// `ok`, or the reason.
    pub fn outcome(&self) -> &str {
        self.reply["reason"].as_str().unwrap_or("ok")
    }

    /// Whether we had already removed or replaced something when the host committed.
    pub fn was_under_way(&self, write: &Write) -> bool {
        self.calls[..write.ended].iter().any(Call::replaces_a_file)
    }

    /// Each way in which the disk breaks a promise.
    pub fn faults(&self, model: &impl Model) -> Vec<String> {
        let (home, is_ok) = (model.home(), self.outcome() == "ok");
        let disk = Disk::of(home);
        let lost = |traces: &[Trace]| -> Vec<String> {
            traces.iter().filter(|trace| !disk.has(trace)).map(|trace| format!("lost: {trace:?}")).collect()
        };
        let left = |traces: &[Trace]| -> Vec<String> {
            let left = traces.iter().filter(|trace| is_ok && disk.has(trace));
            left.map(|trace| format!("ok, but left: {trace:?}")).collect()
        };
        let mut faults = [lost(&model.bystander()), left(&model.planned())].concat();
        if !["ok", "changed", "active", "partial"].contains(&self.outcome()) {
            faults.push(format!("no host gives cause for this: {}", self.reply.message()));
        }
        // A delete names a key. If a chat began under it before our first change, we may have planned for that one.
        let first_successor = self.writes.iter().find(|write| write.commit.owner == Owner::Successor);
        let is_successor_planned = first_successor.is_some_and(|first| {
            let traces = &first.commit.traces;
            let has_gone =
                if is_ok { !traces.iter().any(|trace| disk.has(trace)) } else { self.writes.len() > 1 };
            !self.was_under_way(first) && has_gone
        });
        for Write { commit: Commit { owner, traces }, .. } in &self.writes {
            let is_asked_for =
                *owner == Owner::Target || (*owner == Owner::Successor && is_successor_planned);
            faults.extend(if is_asked_for && !self.only_if_idle { left(traces) } else { lost(traces) });
        }
        if is_ok && self.writes.iter().all(|write| write.act != Act::Fork) {
            let snapshot = home.snapshot();
            let holders = snapshot.holding_any(&model.secrets());
            faults.extend(holders.iter().map(|file| format!("ok, but its text is in {file}")));
        }
        faults
    }

    /// The calls that change something, with the host's moves among them.
    pub fn story(&self) -> String {
        let mut lines = Vec::new();
        for at in 0..=self.calls.len() {
            for Write { act, began, ended, .. } in &self.writes {
                lines.extend((*began == at).then(|| format!("{at:6} the host begins {act:?}")));
                lines.extend((*ended == at).then(|| format!("{at:6} the host commits {act:?}")));
            }
            let is_told = |call: &&Call| {
                call.replaces_a_file()
                    || call.kind == Kind::Sleep
                    || self.writes.iter().any(|write| write.ended == at)
            };
            let call = self.calls.get(at).filter(is_told);
            lines.extend(call.map(|call| format!("{at:6} {:?} {}", call.kind, call.path)));
        }
        format!("{}\n{} {}", lines.join("\n"), self.outcome(), self.reply.message())
    }
}

/// Takes a model through its cues, one after the other.
struct Host<'a, M> {
    model: &'a mut M,
    cues: &'a [Cue],
    began: Option<usize>,
    idle_from: usize,
    writes: Vec<Write>,
    was_blocked: bool,
}

impl<M: Model> Host<'_, M> {
    fn move_before(&mut self, at: usize, call: &Call) {
        let Some(cue) = self.cues.first() else { return };
        if self.began.is_none() && at >= self.idle_from + cue.after {
            self.began = self.model.begin(cue.act).then_some(at);
            self.was_blocked |= self.began.is_none();
        }
        let is_due = self.began.is_some_and(|began| at - began >= cue.lasts || call.kind == Kind::Sleep);
        // The one window that is left out. We have made our last check, and no system call can rename or unlink a
        // file on condition that it is still as it was. So a host that shares no lock with us commits one call later.
        let is_in_window = call.replaces_a_file() && self.model.unguarded(cue.act).contains(&call.path);
        if is_due && !is_in_window {
            self.commit(at);
        }
    }

    fn commit(&mut self, at: usize) {
        let (act, began) = (self.cues[0].act, self.began.take().unwrap());
        let commit = self.model.commit(act, &secret(&format!("cue {}", self.cues.len())));
        self.writes.extend(commit.map(|commit| Write { act, began, ended: at, commit }));
        (self.cues, self.idle_from) = (&self.cues[1..], at);
    }
}
