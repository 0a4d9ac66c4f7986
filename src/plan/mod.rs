//! What the engine is asked to do. Plain data: making a plan changes nothing.

mod cuts;
mod intent;
mod masking;
mod premise;
mod step;

use std::collections::BTreeSet;
use std::time::Duration;

pub(crate) use cuts::cuts;
pub(crate) use intent::{Context, Intent, IntentMember};
pub(crate) use masking::{Change, Digest, FileChange, Move, Outcome, Redaction, RowChange};
pub(crate) use premise::{Allowed, Premise, Test};
pub(crate) use step::{Action, Outline, RowEdit, Stage, Step};

use crate::formats::json::Selector;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::sys::Stamp;
use crate::view::{self, LockFormat, LockOwner, Unreadable};
use crate::wire::{HostCall, Kept, Refusal, Warning, WarningCode, What, Why};

/// In the root. It has the intent record.
pub(crate) const OWN_FOLDER: &str = ".session-delete";
/// The engine stages a rewrite beside its file, under a name that ends so. A kill can leave it.
pub(crate) const TEMP_SUFFIX: &str = ".session-delete.tmp";

/// Whether this is such a file, `<name>[.<pid>-<n>].session-delete.tmp`, and its process is gone.
pub(crate) fn is_abandoned_temp(name: &str) -> bool {
    name.strip_suffix(TEMP_SUFFIX).is_some_and(|name| {
        let pid = name.rsplit_once('.').and_then(|(_, mark)| mark.split_once('-')?.0.parse().ok());
        !pid.is_some_and(crate::sys::process::exists)
    })
}

/// A position in [`Plan::jobs`].
pub(crate) type JobId = usize;
/// A sweep's first job, for all that belongs to no one deleted conversation.
pub(crate) const SWEEP_REST: JobId = 0;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub jobs: Vec<Job>,
    /// Run stage by stage, and within a stage in this order.
    pub steps: Vec<Step>,
    pub guards: Vec<Guard>,
    /// Files that the plan was read from. If one changed before the guards were taken, it is made again.
    pub stamps: Vec<(Place, Option<Stamp>)>,
    /// Places that it was read from, and that no guard keeps still. It is made again if, just before its first
    /// step, such a folder has changed, or such a file has changed and has one of `unclaimed` in it.
    pub unguarded: Vec<(Place, Stamp)>,
    /// Folders in which a new conversation would turn up. A change there also stops a job before each attachment.
    pub growing: Vec<(Place, Stamp)>,
    /// The names of files that go because nothing that stays names them.
    pub unclaimed: Vec<String>,
    pub premises: Vec<Premise>,
    /// The host may write while we do, and must not be kept waiting.
    pub host_running: bool,
    /// Files that the running host may write back from memory, each within about this time of our rename.
    pub write_backs: Vec<(Place, Duration)>,
    /// The host is about to write something that has to go too. The engine waits a while for a plan that has it.
    pub is_early: bool,
    /// Files to give another name in their folder, which makes a store readable. The engine then plans again.
    pub renames: Vec<(Place, Place)>,
    /// Each is deleted, or listed, before the first step.
    pub copies: Vec<BackendCopy>,
    /// If there are any, the caller has to make them first, and nothing is deleted yet.
    pub calls: Vec<HostCall>,
    pub warnings: Vec<Warning>,
    /// The stores that it gave up on.
    pub damaged: Vec<Place>,
}

/// One conversation with its descendants. It succeeds or fails apart from the others.
#[derive(Debug, Default)]
pub(crate) struct Job {
    pub session: String,
    pub descendants: Vec<String>,
    pub refusal: Option<Refusal>,
    /// Another job of the batch deletes this one's tree.
    pub covered_by: Option<JobId>,
    pub kept: Vec<Kept>,
    /// What a rerun needs to know once the proof is gone.
    pub intent: Intent,
    /// What it does about an earlier run's intent.
    pub saved: Option<Saved>,
    /// A kill could lose the way to a descendant, so the intent is saved whatever the steps are.
    pub needs_intent: bool,
    /// A store could not be read, or the host may yet write some of it, so the intent stays for a rerun.
    pub stays_open: bool,
    /// Only its log leads to one of its records, so not even a full disk lets the log go first.
    pub needs_log: bool,
    /// For the caller to make once the job has succeeded.
    pub after_calls: Vec<HostCall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saved {
    Resumes,
    /// The user went on with that conversation.
    Abandons,
}

/// A lock of the host's own protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Guard {
    /// `<store>.lock`, created exclusively and naming its owner's pid. We wait for it.
    PidFile { store: Place, format: &'static LockFormat },
    /// An `flock` on this file or, on Windows, these semaphores. Its holder is a live writer.
    Writer { file: Place, semaphores: Vec<String> },
    /// An exclusive transaction on this database, which keeps the host from starting.
    Startup { database: Place },
    /// A lock on this file, which is made, tested and removed only under a lock on `gate`. Its holder is a live writer.
    LockFile { file: Place, gate: Place },
    /// The lock for each line that is added to a store. A writer soon gives up, so it is held only for the rewrite.
    Appends { store: Place, lock: AppendLock },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum AppendLock {
    /// On the store.
    Itself,
    /// On the file `<store>.lock`.
    Beside,
    /// The folder `<store>.lock` is there for as long as it is held.
    Folder,
}

/// Another host's copy of a conversation, made as that host ran its turns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BackendCopy {
    pub job: JobId,
    pub host: String,
    pub id: String,
    /// With `is_inside`, that host's root. Otherwise the record that has the link.
    pub path: String,
    /// That root lies in ours, and is ours to clean.
    pub is_inside: bool,
    /// An earlier delete was to take it and could not, so the intent stays until a request names its root again.
    pub is_awaited: bool,
}

impl Guard {
    pub(crate) fn database(&self) -> Option<&Place> {
        if let Self::Startup { database } = self { Some(database) } else { None }
    }
}

impl Plan {
    pub(crate) fn add(
        &mut self,
        jobs: &[JobId],
        stage: Stage,
        at: &Place,
        what: What,
        action: Action,
    ) -> &mut Step {
        self.steps.push_mut(Step { jobs: jobs.to_vec(), stage, place: at.clone(), what, bytes: 0, action })
    }

    pub(crate) fn remove_file(&mut self, jobs: &[JobId], stage: Stage, file: &Place, what: What) {
        self.add(jobs, stage, file, what, Action::RemoveFile).bytes = view::size(file);
    }

    pub(crate) fn remove_tree(&mut self, jobs: &[JobId], stage: Stage, top: &Place, what: What) {
        self.add(jobs, stage, top, what, Action::RemoveTree { last: Vec::new() }).bytes = view::size(top);
    }

    pub(crate) fn edit_rows(&mut self, jobs: &[JobId], stage: Stage, database: &Place, edit: RowEdit) {
        self.add(jobs, stage, database, What::Database, Action::EditRows(edit));
    }

    pub(crate) fn drop_json(&mut self, job: JobId, place: &Place, what: What, selector: Selector) {
        self.add(&[job], Stage::Record, place, what, Action::DropJson { selector, outline: None });
    }

    /// Takes a store's lock if it is edited, or if a kill left the lock behind, since taking it is what clears it.
    pub(crate) fn lock(&mut self, store: &Place, format: &'static LockFormat, is_edited: bool) {
        let lock = || view::read(&store.with_suffix(".lock"), MAX_RECORD_BYTES).ok()?;
        let is_others = |it: LockOwner| it.pid != std::process::id() && it.may_be_alive();
        if is_edited || lock().is_some_and(|(bytes, _)| !format.owner(&bytes).is_some_and(is_others)) {
            self.guards.push(Guard::PidFile { store: store.clone(), format });
        }
    }

    pub(crate) fn assume(&mut self, job: JobId, place: &Place, test: Test) {
        self.premises.push(Premise { job, place: place.clone(), test });
    }

    /// Lists a place that could not be read, or that is behind a link.
    pub(crate) fn keep_unread<'a>(&mut self, jobs: impl IntoIterator<Item = &'a JobId>, error: &Unreadable) {
        self.keep(jobs, Kept::at(&error.place, error.why()));
    }

    pub(crate) fn keep<'a>(&mut self, jobs: impl IntoIterator<Item = &'a JobId>, kept: Kept) {
        for &job in jobs {
            self.jobs[job].kept.push(kept.clone());
        }
    }

    pub(crate) fn warn(&mut self, code: WarningCode, message: impl Into<String>) {
        if self.warnings.iter().all(|warning| warning.code != code) {
            self.warnings.push(Warning { code, message: message.into() });
        }
    }

    /// The jobs of which an earlier run may have done a part.
    pub(crate) fn interrupted_jobs(&self) -> impl Iterator<Item = JobId> {
        (0..self.jobs.len()).filter(|&job| self.jobs[job].saved.is_some())
    }

    /// The jobs that answer for a place that may hold any conversation.
    pub(crate) fn open_jobs(&self) -> Vec<JobId> {
        let is_open = |job: &JobId| self.jobs[*job].refusal.is_none() && self.jobs[*job].covered_by.is_none();
        (0..self.jobs.len()).filter(is_open).collect()
    }

    /// The jobs that have anything to do.
    pub(crate) fn busy_jobs(&self) -> BTreeSet<JobId> {
        self.interrupted_jobs().chain(self.steps.iter().flat_map(|step| step.jobs.iter().copied())).collect()
    }

    /// Drops the steps on a store that turned out to be damaged, and lists it.
    pub(crate) fn give_up_on(&mut self, store: &Place, error: &Unreadable) {
        self.steps.retain(|step| step.place != *store);
        self.keep_unread(&self.open_jobs(), error);
        self.damaged.push(store.clone());
    }
}

impl Kept {
    pub(crate) fn at(path: impl ToString, why: Why) -> Self {
        let what = match why {
            Why::Log => What::Log,
            Why::Note => What::Memory,
            Why::Job => What::Schedule,
            Why::Snapshot => What::Checkpoint,
            Why::NotCompacted => What::Database,
            _ => What::Other,
        };
        Self {
            path: path.to_string(),
            why,
            what,
            session: None,
            table: None,
            rows: None,
            host: None,
            attachment: None,
        }
    }

    pub(crate) fn by(self, session: impl ToString) -> Self {
        Self { session: Some(session.to_string()), ..self }
    }

    pub(crate) fn in_table(self, table: &str) -> Self {
        Self { table: Some(table.into()), what: What::Database, ..self }
    }
}
