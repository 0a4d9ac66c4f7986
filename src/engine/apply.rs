//! Runs a plan's steps in order, and verifies the result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::time::Duration;

use super::journal::Journal;
use super::lock::Guards;
use super::{compact, remove, rewrite, rows};
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage, Step};
use crate::sys;
use crate::view::{self, Folder, Trail};
use crate::wire::{Failed, What};

/// A host that had read its index before our rename writes it back within about this time.
const WRITE_BACK_WAIT: Duration = Duration::from_millis(250);
const WRITE_BACK_LOOKS: usize = 8;

/// How far a plan got.
pub(super) struct Progress {
    /// For each step, the jobs that it was carried out for.
    pub done: Vec<Vec<JobId>>,
    /// For each job.
    pub failed: Vec<Vec<Failed>>,
    pub not_compacted: Vec<(Place, JobId)>,
}

impl Progress {
    fn none(plan: &Plan) -> Self {
        let (done, failed) = (vec![Vec::new(); plan.steps.len()], vec![Vec::new(); plan.jobs.len()]);
        Self { done, failed, not_compacted: Vec::new() }
    }

    fn fail(&mut self, jobs: impl IntoIterator<Item = JobId>, place: &Place, error: &impl ToString) {
        let failure = Failed { path: place.to_string(), error: error.to_string() };
        jobs.into_iter().for_each(|job| self.failed[job].push(failure.clone()));
    }

    /// Each place that a finished step maps to, with the jobs concerned.
    fn touched(
        &self,
        plan: &Plan,
        place: impl Fn(&Step) -> Option<Place>,
    ) -> BTreeMap<Place, BTreeSet<JobId>> {
        let mut places = BTreeMap::<_, BTreeSet<_>>::new();
        for (step, jobs) in plan.steps.iter().zip(&self.done).filter(|(_, jobs)| !jobs.is_empty()) {
            if let Some(place) = place(step) {
                places.entry(place).or_default().extend(jobs);
            }
        }
        places
    }

    fn databases(&self, plan: &Plan) -> BTreeMap<Place, BTreeSet<JobId>> {
        self.touched(plan, |step| step.action.is_on_database().then(|| step.place.clone()))
    }
}

/// The progress of a run in which nothing fails.
pub(super) fn predict(plan: &Plan) -> Progress {
    let done = plan.steps.iter().map(|step| step.jobs.clone()).collect();
    let mut progress = Progress { done, ..Progress::none(plan) };
    for (place, jobs) in progress.databases(plan) {
        if plan.host_running && !compact::fits_beside_host(&place) {
            progress.not_compacted.extend(jobs.into_iter().map(|job| (place.clone(), job)));
        }
    }
    progress
}

/// Only saves the ids, which the host's own delete is about to forget.
pub(super) fn hand_over(plan: &Plan, journal: &mut Journal) -> Progress {
    let mut progress = Progress::none(plan);
    let jobs: Vec<JobId> =
        (0..).zip(plan.busy_jobs()).filter_map(|(job, is_busy)| is_busy.then_some(job)).collect();
    if let Err(error) = journal.save(&jobs.iter().map(|&job| &plan.jobs[job].intent).collect::<Vec<_>>()) {
        progress.fail(jobs, &journal.place, &error);
    }
    progress
}

pub(super) fn apply(plan: &Plan, guards: Guards, journal: &mut Journal) -> Progress {
    let mut run = Run { plan, guards, progress: Progress::none(plan), stopped: vec![None; plan.jobs.len()] };
    for stage in [Stage::AttachmentCopies, Stage::Attachments, Stage::Text] {
        run.stage(stage);
    }
    // Saved this late so that, on a full disk, the stages above have made room for it.
    run.save_intents(journal);
    for stage in [Stage::Evidence, Stage::Pointers, Stage::Records, Stage::Listing] {
        run.stage(stage);
    }
    if plan.host_running {
        run.look_again();
    }
    run.release_stores();
    run.sync_removals();
    run.compact();
    run.forget_intents(journal);
    run.progress
}

/// Why a job takes no further step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Failed,
    /// A write had no room, and a rerun can do without the files that are left. They still go.
    NoRoom,
}

struct Run<'a> {
    plan: &'a Plan,
    guards: Guards,
    progress: Progress,
    stopped: Vec<Option<Stop>>,
}

impl Run<'_> {
    fn stage(&mut self, stage: Stage) {
        let (mut stops, mut trail) = (Vec::new(), Trail::default());
        for (place, steps) in grouped_by_place(self.plan, stage) {
            let ready: Vec<(usize, Vec<JobId>)> = steps
                .into_iter()
                .map(|at| (at, self.ready_jobs(at)))
                .filter(|(_, jobs)| !jobs.is_empty())
                .collect();
            let actions: Vec<&Action> = ready.iter().map(|&(at, _)| &self.plan.steps[at].action).collect();
            match self.perform(&mut trail, place, &actions) {
                Ok(()) => ready.into_iter().for_each(|(at, jobs)| self.progress.done[at] = jobs),
                Err(error) => {
                    let jobs: BTreeSet<JobId> = ready.into_iter().flat_map(|(_, jobs)| jobs).collect();
                    stops.extend(jobs.iter().map(|&job| (job, self.stop_for(job, stage, &error))));
                    self.progress.fail(jobs, place, &error);
                }
            }
            if stage >= Stage::Records {
                stops.drain(..).for_each(|(job, stop)| self.stopped[job] = Some(stop));
            }
        }
        stops.into_iter().for_each(|(job, stop)| self.stopped[job] = Some(stop));
    }

    fn stop_for(&self, job: JobId, stage: Stage, error: &io::Error) -> Stop {
        if is_full(error) && stage == Stage::Records && self.plan.jobs[job].can_unlist_early {
            Stop::NoRoom
        } else {
            Stop::Failed
        }
    }

    fn ready_jobs(&self, at: usize) -> Vec<JobId> {
        let step = &self.plan.steps[at];
        let frees_room = step.stage == Stage::Listing && step.action.is_removal();
        let is_ready = |job: &JobId| self.stopped[*job].is_none_or(|stop| stop == Stop::NoRoom && frees_room);
        step.jobs.iter().copied().filter(is_ready).collect()
    }

    fn perform(&mut self, trail: &mut Trail, place: &Place, actions: &[&Action]) -> io::Result<()> {
        let Some(first) = actions.iter().find(|action| action.is_removal()).or(actions.first()) else {
            return Ok(());
        };
        match first {
            Action::RemoveFile => remove::file_along(trail, place),
            Action::RemoveMarker => {
                // An attempt to empty it may have been cut short.
                let temp = rewrite::temp_of(place);
                if view::exists(&temp)? {
                    remove::file(&temp)?;
                }
                remove::file_along(trail, place)
            }
            Action::RemoveTree { last } => remove::tree(trail, place, last),
            Action::DropJson { .. } | Action::EditLines(_) => {
                self.guards.require_for(place)?;
                rewrite::cut(place, actions).map(drop)
            }
            Action::EditRows(_) | Action::Compact => {
                let edits: Vec<_> = actions.iter().filter_map(|action| action.row_edit()).collect();
                if edits.is_empty() { Ok(()) } else { rows::edit(place, &edits) }
            }
        }
    }

    fn save_intents(&mut self, journal: &mut Journal) {
        let plan = self.plan;
        let unordered =
            plan.steps.iter().filter(|step| step.stage == Stage::Evidence || step.action.is_on_database());
        let mut jobs: BTreeSet<JobId> = unordered.flat_map(|step| step.jobs.iter().copied()).collect();
        jobs.extend((0..plan.jobs.len()).filter(|&job| plan.jobs[job].needs_intent));
        jobs.retain(|&job| self.stopped[job].is_none());
        let intents: Vec<_> = jobs.iter().map(|&job| &plan.jobs[job].intent).collect();
        let mut saved = journal.save(&intents);
        if saved.as_ref().is_err_and(is_full) {
            self.make_room();
            saved = journal.save(&intents);
        }
        if let Err(error) = saved {
            jobs.iter().for_each(|&job| self.stopped[job] = Some(Stop::Failed));
            self.progress.fail(jobs, &journal.place, &error);
        }
    }

    /// Frees, ahead of their turn, the big files that a rerun can do without. It stops at the first that stays,
    /// so that no parent goes before its child. That step is tried again, and reported, in its turn.
    fn make_room(&mut self) {
        let plan = self.plan;
        for (at, step) in plan.steps.iter().enumerate() {
            if step.stage < Stage::Evidence || step.jobs.iter().any(|&job| self.stopped[job].is_some()) {
                continue;
            }
            let can_unlist = step.jobs.iter().all(|&job| plan.jobs[job].can_unlist_early);
            let freed = match step.action {
                Action::RemoveMarker => rewrite::replace(&step.place, None, |_| Ok(())).map(drop),
                _ if can_unlist && step.stage == Stage::Listing && step.action.is_removal() => self
                    .perform(&mut Trail::default(), &step.place, &[&step.action])
                    .map(|()| self.progress.done[at].clone_from(&step.jobs)),
                _ => Ok(()),
            };
            if freed.is_err() {
                return;
            }
        }
    }

    fn release_stores(&mut self) {
        let busy = self.plan.busy_jobs();
        for (lock, error) in self.guards.release_stores() {
            self.progress.fail((0..busy.len()).filter(|&job| busy[job]), &lock, &error);
        }
    }

    fn sync_removals(&mut self) {
        let folder_of =
            |step: &Step| step.place.split().filter(|_| step.action.is_removal()).map(|(folder, _)| folder);
        for (place, jobs) in self.progress.touched(self.plan, folder_of) {
            let folder = Folder::open(&place).map_err(io::Error::from);
            if let Err(error) =
                folder.and_then(|folder| folder.map_or(Ok(()), |folder| sys::sync_folder(&folder.dir)))
            {
                self.progress.fail(jobs, &place, &error);
            }
        }
    }

    fn compact(&mut self) {
        for (place, jobs) in self.progress.databases(self.plan) {
            match compact::compact(&place, self.plan.host_running) {
                Ok(true) => {}
                Ok(false) => {
                    self.progress.not_compacted.extend(jobs.into_iter().map(|job| (place.clone(), job)))
                }
                Err(error) => self.progress.fail(jobs, &place, &error),
            }
        }
    }

    /// A running host may have written an entry or a file back.
    fn look_again(&mut self) {
        let plan = self.plan;
        let index_of = |step: &Step| (step.what == What::Index).then(|| step.place.clone());
        for (place, jobs) in self.progress.touched(plan, index_of) {
            let steps = plan
                .steps
                .iter()
                .zip(&self.progress.done)
                .filter(|(step, done)| step.place == place && !done.is_empty());
            let actions: Vec<&Action> = steps.map(|(step, _)| &step.action).collect();
            if let Err(error) = keep_cut(&place, &actions) {
                self.progress.fail(jobs, &place, &error);
            }
        }
        let removed =
            |step: &Step| (step.action.is_removal() && step.what != What::Lock).then(|| step.place.clone());
        for (place, jobs) in self.progress.touched(plan, removed) {
            if !matches!(view::exists(&place), Ok(false)) {
                self.progress.fail(jobs, &place, &"the running host wrote it again");
            }
        }
    }

    fn forget_intents(&mut self, journal: &mut Journal) {
        let waiting: BTreeSet<JobId> = self.progress.not_compacted.iter().map(|&(_, job)| job).collect();
        let busy = self.plan.busy_jobs();
        let is_finished = |&job: &JobId| {
            let worker = self.plan.jobs[job].covered_by.unwrap_or(job);
            (busy[job] || busy[worker])
                && self.progress.failed[worker].is_empty()
                && !waiting.contains(&worker)
        };
        let finished: Vec<JobId> = (0..busy.len()).filter(is_finished).collect();
        if let Err(error) =
            journal.forget(finished.iter().map(|&job| self.plan.jobs[job].intent.session.as_str()))
        {
            self.progress.fail(finished, &journal.place, &error);
        }
    }
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// Cuts again until the members have stayed away for one look.
fn keep_cut(place: &Place, actions: &[&Action]) -> io::Result<()> {
    for _ in 0..WRITE_BACK_LOOKS {
        std::thread::sleep(WRITE_BACK_WAIT);
        if !rewrite::cut(place, actions)? {
            return Ok(());
        }
    }
    Err(io::Error::other("the running host keeps restoring the entry, so stop it or use `viaHost`"))
}

/// A stage's steps, with all that concern one place at the position of the first.
fn grouped_by_place(plan: &Plan, stage: Stage) -> Vec<(&Place, Vec<usize>)> {
    let (mut groups, mut positions) = (Vec::<(&Place, Vec<usize>)>::new(), HashMap::new());
    for (at, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.stage == stage) {
        let position = *positions.entry(&step.place).or_insert_with(|| {
            groups.push((&step.place, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(at);
    }
    groups
}
