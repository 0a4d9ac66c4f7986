//! What a host asks the engine to do. Plain data: making a plan changes nothing.

mod intent;
mod premise;
mod step;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use intent::{Context, Intent, IntentMember};
pub(crate) use premise::{Allowed, Premise, Test};
pub(crate) use step::{Action, Outline, RowEdit, Stage, Step};

use crate::formats::json::Selector;
use crate::path::Place;
use crate::sys::Stamp;
use crate::view::Unreadable;
use crate::wire::{HostCall, Kept, Reason, Refusal, Warning, WarningCode, What, Why};

/// The engine stages a rewrite beside its file, under a name that ends so. A kill can leave it.
pub(crate) const TEMP_SUFFIX: &str = ".session-delete.tmp";

/// Whether this is such a file, `<name>[.<pid>-<n>].session-delete.tmp`, and its process is gone.
pub(crate) fn is_abandoned_copy(name: &str) -> bool {
    name.strip_suffix(TEMP_SUFFIX).is_some_and(|name| {
        let pid = name.rsplit_once('.').and_then(|(_, mark)| mark.split_once('-')?.0.parse().ok());
        !pid.is_some_and(crate::sys::process::exists)
    })
}

/// A position in [`Plan::jobs`].
pub(crate) type JobId = usize;
/// A sweep's first job, made by [`Job::for_sweep`].
pub(crate) const SWEEP_REST: JobId = 0;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub jobs: Vec<Job>,
    /// Run stage by stage, and within a stage in this order.
    pub steps: Vec<Step>,
    pub guards: Vec<Guard>,
    /// Files that the plan was read from. If one changed before the guards were taken, it is made again.
    pub basis: Vec<(Place, Option<Stamp>)>,
    /// Places that it was read from, and that no guard keeps still. It is made again if, just before its first
    /// step, such a folder has changed, or such a file has changed and has one of `unclaimed` in it.
    pub unguarded: Vec<(Place, Stamp)>,
    /// The names of files that go because nothing that stays names them.
    pub unclaimed: Vec<String>,
    pub premises: Vec<Premise>,
    /// The host may write while we do, and must not be kept waiting.
    pub host_running: bool,
    /// If there are any, the caller has to make them first, and nothing is deleted yet.
    pub calls: Vec<HostCall>,
    pub warnings: Vec<Warning>,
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
    /// What a rerun needs to know once the evidence is gone. Saved only where order is not enough.
    pub intent: Intent,
    /// Order is not enough for this job, whatever its steps are.
    pub needs_intent: bool,
    /// It finishes a saved intent, whose run may have deleted rows and left their text.
    pub resumes: bool,
    /// It only drops a saved intent, because the user went on with that conversation.
    pub abandons: bool,
    /// The disk failed to read a store, so its intent stays for a rerun to finish.
    pub stays_open: bool,
    /// Its listing is a big file that a rerun can do without, so a full disk need not keep it.
    pub can_unlist_early: bool,
}

impl Job {
    /// For what a sweep clears that belongs to no one conversation. Its intent has an empty name, which no
    /// session has, and only makes the next sweep compact the databases.
    pub(crate) fn for_sweep(context: &Context) -> Self {
        Self { resumes: context.intent("").is_some(), ..Self::default() }
    }
}

/// A lock of the host's own protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Guard {
    /// `<store>.lock`, created exclusively and naming its owner's pid. We wait for it.
    PidFile { store: Place },
    /// An `flock` on this file or, on Windows, these semaphores. Its holder is a live writer.
    Writer { file: Place, semaphores: Vec<String> },
    /// An exclusive transaction on this database, which keeps the host from starting.
    Startup { database: Place },
}

impl Plan {
    pub(crate) fn add(&mut self, jobs: &[JobId], stage: Stage, place: &Place, what: What, action: Action) {
        self.add_sized(jobs, stage, place, what, 0, action);
    }

    pub(crate) fn add_sized(
        &mut self,
        jobs: &[JobId],
        stage: Stage,
        place: &Place,
        what: What,
        bytes: u64,
        action: Action,
    ) {
        self.steps.push(Step { jobs: jobs.to_vec(), stage, place: place.clone(), what, bytes, action });
    }

    pub(crate) fn edit_rows(&mut self, jobs: &[JobId], stage: Stage, database: &Place, edit: RowEdit) {
        self.add(jobs, stage, database, What::Database, Action::EditRows(edit));
    }

    pub(crate) fn drop_json(&mut self, job: JobId, place: &Place, what: What, selector: Selector) {
        self.add(&[job], Stage::Records, place, what, Action::DropJson { selector, outline: None });
    }

    pub(crate) fn assume(&mut self, job: JobId, place: &Place, test: Test) {
        self.premises.push(Premise { job, place: place.clone(), test });
    }

    /// Lists a place that could not be read, or that is behind a link.
    pub(crate) fn keep_unread<'a>(&mut self, jobs: impl IntoIterator<Item = &'a JobId>, error: &Unreadable) {
        let why = if error.reason == Reason::OutOfScope { Why::Outside } else { Why::Unreadable };
        self.keep(jobs, Kept::at(&error.place, why));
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

    pub(crate) fn compact(&mut self, jobs: Vec<JobId>, database: &Place) {
        if !jobs.is_empty() {
            self.add(&jobs, Stage::Listing, database, What::Database, Action::Compact);
        }
    }

    pub(crate) fn resumed_jobs(&self) -> impl Iterator<Item = JobId> {
        (0..self.jobs.len()).filter(|&job| self.jobs[job].resumes)
    }

    /// The jobs that have anything to do.
    pub(crate) fn busy_jobs(&self) -> BTreeSet<JobId> {
        let on_intents =
            (0..self.jobs.len()).filter(|&job| self.jobs[job].resumes || self.jobs[job].abandons);
        let on_steps = self.steps.iter().flat_map(|step| step.jobs.iter().copied());
        on_intents.chain(on_steps).collect()
    }

    /// Lists as `unproven` the places that `bolder` would change more of than this plan does.
    pub(crate) fn keep_difference(&mut self, job: JobId, bolder: &Plan) {
        let mut surplus = BTreeMap::<&Place, isize>::new();
        for (plan, sign) in [(bolder, 1), (&*self, -1)] {
            for step in plan.steps.iter().filter(|step| !matches!(step.action, Action::Compact)) {
                *surplus.entry(&step.place).or_default() += sign;
            }
        }
        let places = surplus.into_iter().filter(|&(_, steps)| steps > 0);
        let kept: Vec<Kept> = places.map(|(place, _)| Kept::at(place, Why::Unproven)).collect();
        self.jobs[job].kept.extend(kept);
    }
}

impl Kept {
    pub(crate) fn at(path: impl ToString, why: Why) -> Self {
        Self { path: path.to_string(), why, session: None, table: None, host: None }
    }

    pub(crate) fn by(self, session: impl ToString) -> Self {
        Self { session: Some(session.to_string()), ..self }
    }

    pub(crate) fn in_table(self, table: &str) -> Self {
        Self { table: Some(table.into()), ..self }
    }
}
