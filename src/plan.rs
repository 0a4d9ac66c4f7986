//! What a host asks the engine to do. Plain data: making a plan changes nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::formats::json::{Layout, Selector};
use crate::formats::lines::LineEdit;
use crate::path::Place;
use crate::sys::Stamp;
use crate::wire::{HostCall, Kept, Refusal, Warning, WarningCode, What, Why};

/// The engine stages a rewrite beside its file, under a name that ends so. A kill can leave it.
pub(crate) const TEMP_SUFFIX: &str = ".session-delete.tmp";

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

/// One unfinished job in the intent record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub session: String,
    pub members: Vec<IntentMember>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IntentMember {
    pub key: String,
    pub ids: Vec<String>,
}

/// What the engine knows when it asks for a plan.
#[derive(Debug, Default)]
pub(crate) struct Context {
    pub intents: Vec<Intent>,
    /// Guards that we hold ourselves, and that therefore show no other writer.
    pub held: std::collections::HashSet<Guard>,
}

impl Context {
    pub(crate) fn intent(&self, session: &str) -> Option<&Intent> {
        self.intents.iter().find(|intent| intent.session == session)
    }

    pub(crate) fn unfinished_deletes(&self) -> impl Iterator<Item = &Intent> {
        self.intents.iter().filter(|intent| !intent.session.is_empty())
    }
}

/// The order that lets a rerun find whatever a kill left. A job that fails in one stage skips the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// Copies that only an attachment's name leads to.
    AttachmentCopies,
    /// Files that only the conversation's text names.
    Attachments,
    /// Files that can be found again from what is left.
    Text,
    /// Files that are themselves the proof of what belongs to it. The intent is saved before this stage.
    Evidence,
    Pointers,
    /// Its part of shared files and databases. From here on, each step waits for the one before.
    Records,
    /// The record that makes the host list it.
    Listing,
}

#[derive(Debug)]
pub(crate) struct Step {
    /// Every job that needs it. The first one counts its bytes.
    pub jobs: Vec<JobId>,
    pub stage: Stage,
    pub place: Place,
    pub what: What,
    pub bytes: u64,
    pub action: Action,
}

#[derive(Debug)]
pub(crate) enum Action {
    /// A file, or a link itself.
    RemoveFile,
    /// A file whose name alone is the evidence. On a full disk it is emptied before the intent is saved.
    RemoveMarker,
    /// A folder with all in it. The names in `last` go after the others, in that order.
    RemoveTree {
        last: Vec<String>,
    },
    DropJson {
        selector: Selector,
        outline: Option<Arc<Outline>>,
    },
    EditLines(LineEdit),
    /// Also compacts the database.
    EditRows(RowEdit),
    /// Clears free pages, the WAL and search segments.
    Compact,
}

impl Action {
    pub(crate) fn is_removal(&self) -> bool {
        matches!(self, Self::RemoveFile | Self::RemoveMarker | Self::RemoveTree { .. })
    }

    pub(crate) fn is_on_database(&self) -> bool {
        matches!(self, Self::EditRows(_) | Self::Compact)
    }

    pub(crate) fn row_edit(&self) -> Option<&RowEdit> {
        if let Self::EditRows(edit) = self { Some(edit) } else { None }
    }
}

/// Where the top-level members of a JSON file lie, which spares a second parse while it is unchanged.
#[derive(Debug)]
pub(crate) struct Outline {
    pub stamp: Stamp,
    pub names: Vec<String>,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowEdit {
    /// Deletes the rows in which each of the columns has its value.
    Delete { table: &'static str, columns: Vec<&'static str>, values: Vec<String> },
    /// Sets `column` to `to` in the row whose `id_column` is `id`.
    Reassign { table: &'static str, id_column: &'static str, id: String, column: &'static str, to: String },
    /// Deletes a row of a sqlite-vec table, through its shadow tables.
    DeleteVector { table: &'static str, id: String },
}

impl RowEdit {
    pub(crate) fn delete(table: &'static str, column: &'static str, value: &str) -> Self {
        Self::Delete { table, columns: vec![column], values: vec![value.into()] }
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

    pub(crate) fn keep(&mut self, jobs: &[JobId], kept: Kept) {
        jobs.iter().for_each(|&job| self.jobs[job].kept.push(kept.clone()));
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

    /// For each job, whether it has anything to do.
    pub(crate) fn busy_jobs(&self) -> Vec<bool> {
        let mut busy: Vec<bool> = self.jobs.iter().map(|job| job.resumes || job.abandons).collect();
        self.steps.iter().flat_map(|step| &step.jobs).for_each(|&job| busy[job] = true);
        busy
    }

    /// Lists as `unproven` the places that `bolder` would change more of than this plan does.
    pub(crate) fn keep_difference(&mut self, job: JobId, bolder: &Plan) {
        let mut surplus = std::collections::BTreeMap::<&Place, isize>::new();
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
        Self { path: path.to_string(), why, session: None, table: None }
    }

    pub(crate) fn by(self, session: impl ToString) -> Self {
        Self { session: Some(session.to_string()), ..self }
    }

    pub(crate) fn in_table(self, table: &str) -> Self {
        Self { table: Some(table.into()), ..self }
    }
}
