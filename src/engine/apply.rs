//! Runs a plan's steps in order, and finishes up after them.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::time::{Duration, Instant};

use super::guards::Guards;
use super::journal::Journal;
use super::pace::Pace;
use super::premises::{self, Broken, Premises};
use super::progress::Progress;
use super::shares::Shares;
use super::{compact, remove, rewrite, rows, write_back};
use crate::path::{Place, Roots};
use crate::plan::{Action, JobId, Plan, Premise, Stage, Step, Test};
use crate::sys::{self, is_full};
use crate::view::{Database, Folder, OpenFolders};

/// How many go under one hold of a running host's write lock.
const ATTACHMENTS_IN_A_TURN: usize = 200;

/// Only saves the ids, which the host's own delete is about to forget.
pub(super) fn save_intents_only(plan: &Plan, journal: &mut Journal) -> Progress {
    let mut progress = Progress::none(plan);
    let jobs = plan.busy_jobs();
    let intents: Vec<_> = jobs.iter().map(|&job| &plan.jobs[job].intent).collect();
    if let Err(error) = journal.save(&intents) {
        progress.fail(jobs, &journal.place, &error);
    }
    progress
}

pub(super) fn apply(plan: &Plan, roots: &Roots, guards: Guards, journal: &mut Journal) -> Progress {
    let premises = Premises::new(plan, &plan.premises);
    let mut about_rows = vec![Vec::new(); plan.jobs.len()];
    for premise in plan.premises.iter().filter(|premise| matches!(premise.test, Test::Rows { .. })) {
        about_rows[premise.job].push(premise);
    }
    let mut run = Execution {
        plan,
        guards,
        premises,
        about_rows,
        pace: Pace::new(plan.host_running),
        progress: Progress::none(plan),
        stopped: vec![None; plan.jobs.len()],
    };
    // These would be lost with the text. If there is no room yet, the next save tries again.
    let _ = journal.save(&Vec::from_iter(run.jobs_with_kept().map(|job| &plan.jobs[job].intent)));
    run.attachments();
    run.stage(Stage::Text);
    // Saved this late so that, on a full disk, the stages above have made room for it.
    run.save_intents(journal);
    for stage in [Stage::Proof, Stage::Record, Stage::Listing] {
        run.stage(stage);
    }
    run.look_for_openers();
    write_back::look_again(plan, &mut run.guards, &mut run.progress);
    run.release_stores();
    run.remove_abandoned_temps();
    run.sync_removals();
    run.compact(roots);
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

struct Execution<'a> {
    plan: &'a Plan,
    guards: Guards,
    premises: Premises<'a>,
    /// For each job, its premises about rows.
    about_rows: Vec<Vec<&'a Premise>>,
    pace: Pace,
    progress: Progress,
    stopped: Vec<Option<Stop>>,
}

impl<'a> Execution<'a> {
    /// A fork needs its source's attachments, so none may be committed to a database while they go.
    fn attachments(&mut self) {
        let (plan, places) = (self.plan, grouped_by_place(self.plan, Stage::Attachment));
        for places in places.chunks(if plan.host_running { ATTACHMENTS_IN_A_TURN } else { usize::MAX }) {
            self.pace.give_way();
            let open = self.premises.databases().filter(|database| rows::may_be_open(plan, database));
            let held: Vec<_> = open.filter_map(|place| rows::begin(place).ok()).collect();
            let started = Instant::now();
            match self.broken_in_records(places.iter().flat_map(|(_, steps)| steps), &held) {
                Ok(mut broken) => self.progress.changed.append(&mut broken),
                Err(error) => {
                    self.stop(plan.busy_jobs().into_iter().map(|job| (job, Stop::Failed)));
                    return self.progress.fail(plan.busy_jobs(), places[0].0, &error);
                }
            }
            self.visit(Stage::Attachment, places);
            self.pace.count(if held.is_empty() { Duration::ZERO } else { started.elapsed() });
        }
    }

    /// While we hold the write lock on the `open` databases, only the rows of these steps' jobs are read.
    fn broken_in_records<'s>(
        &mut self,
        steps: impl IntoIterator<Item = &'s usize>,
        open: &[Database],
    ) -> Broken {
        let jobs = BTreeSet::from_iter(steps.into_iter().flat_map(|&at| &self.plan.steps[at].jobs));
        let premises = jobs.into_iter().flat_map(|&job| self.about_rows[job].iter().copied());
        let mut broken = self.premises.broken_in_stores()?;
        broken.append(&mut Premises::new(self.plan, premises).broken_in_records(open)?);
        Ok(broken)
    }

    /// The premises about one file that is about to go. For an attachment, also that no fork has appeared.
    fn broken_for(&mut self, folders: &mut OpenFolders, step: &Step) -> Broken {
        // Opened first, so that the tests are the last calls before the removal.
        folders.around(&step.place)?;
        let mut broken = self.premises.broken_in_file(folders, &step.place)?;
        if step.stage == Stage::Attachment {
            broken.append(&mut self.premises.broken_in_stores()?);
            broken.extend(step.jobs.iter().filter(|_| premises::has_grown(self.plan)));
        }
        Ok(broken)
    }

    /// No lock keeps some hosts from opening a conversation, so we look before each stage and after the last.
    fn look_for_openers(&mut self) {
        match self.premises.broken_by_openers() {
            Ok(mut broken) => self.progress.changed.append(&mut broken),
            Err(error) => {
                self.stop(self.plan.busy_jobs().into_iter().map(|job| (job, Stop::Failed)));
                self.progress.fail(self.plan.busy_jobs(), &error.place, &error.cause);
            }
        }
    }

    fn stage(&mut self, stage: Stage) {
        self.visit(stage, &grouped_by_place(self.plan, stage));
    }

    fn visit(&mut self, stage: Stage, places: &[(&Place, Vec<usize>)]) {
        self.look_for_openers();
        let (mut stops, mut folders) = (Vec::new(), OpenFolders::default());
        for (place, steps) in places {
            if steps.iter().all(|&at| self.plan.steps[at].action.is_on_database()) {
                // A failure, such as a lock that stays held, would only repeat itself in the later transactions.
                let (mut shares, mut performed) = (Shares::new(self.plan, steps), Ok(()));
                while let Some(steps) = shares.next() {
                    match performed.is_ok().then(|| self.transact(place, &steps, shares.patience())) {
                        Some(Ok(Some(took))) => shares.learn(took),
                        Some(Ok(None)) => {
                            shares.put_back();
                            continue;
                        }
                        Some(Err(error)) => performed = Err(error),
                        None => {}
                    }
                    stops.append(&mut self.note(stage, place, &steps, &performed));
                }
            } else {
                let performed = self.perform(&mut folders, place, steps);
                stops.append(&mut self.note(stage, place, steps, &performed));
            }
            if stage.is_ordered() {
                self.stop(stops.drain(..));
            }
        }
        self.stop(stops);
    }

    /// Notes how steps went, and gives the jobs that have to stop.
    fn note(
        &mut self,
        stage: Stage,
        place: &Place,
        steps: &[usize],
        performed: &io::Result<()>,
    ) -> Vec<(JobId, Stop)> {
        let ready = Vec::from_iter(steps.iter().map(|&at| (at, self.ready_jobs(at))));
        let Err(error) = performed else {
            let done = ready.into_iter().filter(|(_, jobs)| !jobs.is_empty());
            done.for_each(|(at, jobs)| self.progress.done[at] = jobs);
            return Vec::new();
        };
        let jobs: BTreeSet<JobId> = ready.into_iter().flat_map(|(_, jobs)| jobs).collect();
        let stops = jobs.iter().map(|&job| (job, self.stop_for(job, stage, error))).collect();
        self.progress.fail(jobs, place, error);
        stops
    }

    /// Edits rows in one transaction, and gives how long that held the write lock. `None` if it was rolled back
    /// for taking longer than `patience`.
    fn transact(
        &mut self,
        place: &Place,
        steps: &[usize],
        patience: Option<Duration>,
    ) -> io::Result<Option<Duration>> {
        if self.ready_actions(steps).iter().all(|action| action.row_edit().is_none()) {
            return Ok(Some(Duration::ZERO));
        }
        self.pace.give_way();
        let database = rows::begin(place)?;
        let started = Instant::now();
        let broken = self.broken_in_records(steps, std::slice::from_ref(&database));
        let actions = self.wanted(steps, broken)?;
        let took = rows::edit_and_commit(database, &actions, patience.map(|it| started + it))?
            .map(|at| at - started);
        self.pace.count(started.elapsed());
        Ok(took)
    }

    fn stop(&mut self, stops: impl IntoIterator<Item = (JobId, Stop)>) {
        for (job, stop) in stops {
            self.stopped[job] = Some(stop);
        }
    }

    fn stop_for(&self, job: JobId, stage: Stage, error: &io::Error) -> Stop {
        if is_full(error) && stage == Stage::Record && !self.plan.jobs[job].needs_log {
            Stop::NoRoom
        } else {
            Stop::Failed
        }
    }

    fn ready_jobs(&self, at: usize) -> Vec<JobId> {
        let step = &self.plan.steps[at];
        // What it shares with a conversation that now stays is that one's.
        if step.jobs.iter().any(|job| self.progress.changed.contains(job)) {
            return Vec::new();
        }
        let frees_room = step.stage == Stage::Listing && step.action.is_removal();
        let is_ready = |job: &JobId| self.stopped[*job].is_none_or(|stop| stop == Stop::NoRoom && frees_room);
        step.jobs.iter().copied().filter(is_ready).collect()
    }

    fn ready_actions(&self, steps: &[usize]) -> Vec<&'a Action> {
        let ready = steps.iter().filter(|&&at| !self.ready_jobs(at).is_empty());
        ready.map(|&at| &self.plan.steps[at].action).collect()
    }

    /// The actions that are still wanted, now that the premises have been tested.
    fn wanted(&mut self, steps: &[usize], broken: Broken) -> io::Result<Vec<&'a Action>> {
        self.progress.changed.append(&mut broken?);
        Ok(self.ready_actions(steps))
    }

    fn perform(&mut self, folders: &mut OpenFolders, place: &Place, steps: &[usize]) -> io::Result<()> {
        let actions = self.ready_actions(steps);
        let Some(&first) = actions.iter().find(|action| action.is_removal()).or(actions.first()) else {
            return Ok(());
        };
        match first {
            Action::RemoveOutside(stamp) if folders.stamp(place)?.is_some_and(|now| now != *stamp) => {
                Err(io::Error::other("it changed after we had read whose it is"))
            }
            Action::RemoveFile
            | Action::RemoveMarker
            | Action::RemoveLock
            | Action::RemoveOutside(_)
            | Action::RemoveTree { .. } => {
                let broken = self.broken_for(folders, &self.plan.steps[steps[0]]);
                match first {
                    _ if self.wanted(steps, broken)?.is_empty() => Ok(()),
                    Action::RemoveTree { last } => remove::tree(folders, place, last),
                    Action::RemoveLock if let Some(removed) = self.guards.remove_lock_file(place) => removed,
                    _ => remove::file_along(folders, place),
                }
            }
            Action::DropJson { .. } | Action::EditLines(_) => {
                self.guards.require_for(place)?;
                let turn = self.guards.turn_at(place)?;
                let wanted = || {
                    let broken = self.premises.broken_in_records(&[]);
                    self.wanted(steps, broken)
                };
                let replaced = rewrite::cut(place, wanted);
                self.guards.give_back()?;
                let replaced = replaced?;
                turn.map_or(Ok(()), |turn| turn.end(replaced))
            }
            Action::EditRows(_) | Action::Compact => self.transact(place, steps, None).map(drop),
        }
    }

    /// The jobs whose intent has to remember a place.
    fn jobs_with_kept(&self) -> impl Iterator<Item = JobId> {
        self.plan.busy_jobs().into_iter().filter(|&job| !self.plan.jobs[job].intent.kept.is_empty())
    }

    fn save_intents(&mut self, journal: &mut Journal) {
        let plan = self.plan;
        let unordered =
            plan.steps.iter().filter(|step| step.stage == Stage::Proof || step.action.is_on_database());
        let mut jobs: BTreeSet<JobId> = unordered.flat_map(|step| step.jobs.iter().copied()).collect();
        jobs.extend(
            (0..plan.jobs.len()).filter(|&job| plan.jobs[job].needs_intent || plan.jobs[job].stays_open),
        );
        jobs.extend(self.jobs_with_kept());
        jobs.retain(|job| self.stopped[*job].is_none() && !self.progress.changed.contains(job));
        let intents: Vec<_> = jobs.iter().map(|&job| &plan.jobs[job].intent).collect();
        let mut saved = journal.save(&intents);
        if saved.as_ref().is_err_and(is_full) {
            self.make_room();
            saved = journal.save(&intents);
        }
        if let Err(error) = saved {
            self.stop(jobs.iter().map(|&job| (job, Stop::Failed)));
            self.progress.fail(jobs, &journal.place, &error);
        }
    }

    /// Frees, ahead of their turn, the big files that a rerun can do without. It stops at the first that stays,
    /// so that no parent goes before its child. That step is tried again, and reported, in its turn.
    fn make_room(&mut self) {
        let plan = self.plan;
        for (at, step) in plan.steps.iter().enumerate() {
            if step.stage < Stage::Proof || self.ready_jobs(at) != step.jobs {
                continue;
            }
            let can_unlist = step.jobs.iter().all(|&job| !plan.jobs[job].needs_log);
            let freed = match step.action {
                Action::RemoveMarker => rewrite::replace(&step.place, None, |_| Ok(())).map(drop),
                _ if can_unlist && step.stage == Stage::Listing && step.action.is_removal() => self
                    .perform(&mut OpenFolders::default(), &step.place, &[at])
                    .map(|()| self.progress.done[at] = self.ready_jobs(at)),
                _ => Ok(()),
            };
            if freed.is_err() {
                return;
            }
        }
    }

    fn release_stores(&mut self) {
        for (lock, error) in self.guards.release_stores() {
            self.progress.fail(self.plan.busy_jobs(), &lock, &error);
        }
    }

    fn remove_abandoned_temps(&mut self) {
        let is_rewritten = |action: &Action| {
            matches!(action, Action::DropJson { .. } | Action::EditLines(_) | Action::RemoveMarker)
        };
        let folder_of =
            |step: &Step| step.place.split().filter(|_| is_rewritten(&step.action)).map(|(folder, _)| folder);
        for (folder, jobs) in self.progress.touched(self.plan, folder_of) {
            if let Err(error) = rewrite::remove_abandoned_temps(&folder) {
                self.progress.fail(jobs, &folder, &error);
            }
        }
    }

    fn sync_removals(&mut self) {
        let folder_of =
            |step: &Step| step.place.split().filter(|_| step.action.is_removal()).map(|(folder, _)| folder);
        for (place, jobs) in self.progress.touched(self.plan, folder_of) {
            if let Err(error) = sync_folder(&place) {
                self.progress.fail(jobs, &place, &error);
            }
        }
    }

    fn compact(&mut self, roots: &Roots) {
        for (place, jobs) in self.progress.databases(self.plan) {
            self.pace.give_way();
            match compact::compact(&place, roots, self.plan.host_running) {
                Ok(true) => {}
                Ok(false) => self.progress.leave_uncompacted(jobs, &place),
                Err(error) => self.progress.fail(jobs, &place, &error),
            }
        }
    }

    fn forget_intents(&mut self, journal: &mut Journal) {
        let waiting: BTreeSet<JobId> = self.progress.not_compacted.iter().map(|&(_, job)| job).collect();
        let busy = self.plan.busy_jobs();
        let is_finished = |&job: &JobId| {
            let worker = self.plan.jobs[job].covered_by.unwrap_or(job);
            (busy.contains(&job) || busy.contains(&worker))
                && self.progress.failed[worker].is_empty()
                && !waiting.contains(&worker)
                && !self.progress.changed.contains(&worker)
                && !self.plan.jobs[worker].stays_open
        };
        let finished: Vec<JobId> = (0..self.plan.jobs.len()).filter(is_finished).collect();
        let sessions = finished.iter().map(|&job| self.plan.jobs[job].intent.session.as_str());
        if let Err(error) = journal.forget(sessions) {
            self.progress.fail(finished, &journal.place, &error);
        }
    }
}

fn sync_folder(place: &Place) -> io::Result<()> {
    Folder::open(place)?.map_or(Ok(()), |folder| sys::sync_folder(&folder.dir))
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
