//! Deletes the copies that other hosts keep of a conversation, each by a request of its own to that host.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::engine::Report;
use crate::path::Place;
use crate::plan::{BackendCopy, Context, JobId, Plan};
use crate::sys;
use crate::wire::*;

/// The copies in one root, which one request takes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Store {
    host: String,
    root: PathBuf,
    is_inside: bool,
    idle_since: Option<u64>,
}

struct Answer {
    result: SessionResult,
    warnings: Vec<Warning>,
    /// Otherwise it is from a dry run.
    is_done: bool,
}

impl Answer {
    fn is_absent(&self) -> bool {
        matches!(self.result.status.reason, Some(Reason::Unknown | Reason::InvalidId))
    }
}

#[derive(Default)]
struct State {
    answers: BTreeMap<(Store, String), Answer>,
    /// The copies that go, or went, with each job.
    taken: BTreeSet<(JobId, Store, String)>,
    refused: BTreeMap<JobId, Refusal>,
}

pub(super) struct Backends<'a> {
    location: &'a Location,
    named: &'a BTreeMap<String, PathBuf>,
    /// `None` in a sweep.
    delete: Option<&'a DeleteRequest>,
    state: RefCell<State>,
}

impl<'a> Backends<'a> {
    pub(super) fn of_delete(request: &'a DeleteRequest) -> Self {
        let (location, named) = (&request.location, &request.backend_roots);
        Self { location, named, delete: Some(request), state: RefCell::default() }
    }

    pub(super) fn of_sweep(request: &'a SweepRequest) -> Self {
        Self {
            location: &request.location,
            named: &request.backend_roots,
            delete: None,
            state: RefCell::default(),
        }
    }

    /// The jobs that a copy stands in the way of.
    pub(super) fn refused(&self) -> BTreeMap<JobId, Refusal> {
        self.state.borrow().refused.clone()
    }

    fn store(&self, copy: &BackendCopy, plan: &Plan) -> Option<Store> {
        let root = if copy.is_inside { copy.path.as_ref() } else { self.named.get(&copy.host)?.as_path() };
        // The user may have gone on with a copy of their own since the delete that a sweep finishes.
        let began_at = plan.jobs[copy.job].intent.began_at.filter(|_| !copy.is_inside);
        let idle_since = self.delete.map_or(began_at, |request| request.if_idle_since);
        Some(Store { host: copy.host.clone(), root: root.into(), is_inside: copy.is_inside, idle_since })
    }

    /// Lists in the plan each copy that stays. False if one refuses its job, which makes the plan stale.
    pub(super) fn review(&self, plan: &mut Plan, context: &Context) -> bool {
        for copy in &plan.copies {
            let intent = &mut plan.jobs[copy.job].intent;
            let saved = context.intent(&intent.session).map(|it| it.began_at.unwrap_or(context.saved_at));
            intent.began_at = saved.or_else(|| Some(sys::epoch_ms(SystemTime::now())));
        }
        let copies =
            BTreeMap::from_iter(plan.copies.iter().map(|copy| (copy.clone(), self.store(copy, plan))));
        let mut new =
            Vec::from_iter(copies.iter().filter_map(|(copy, store)| Some((store.clone()?, copy.id.clone()))));
        new.retain(|copy| !self.state.borrow().answers.contains_key(copy));
        self.ask(new, true);

        let State { answers, taken, refused } = &mut *self.state.borrow_mut();
        let refusals = refused.len();
        taken.retain(|(_, store, id)| answers[&(store.clone(), id.clone())].is_done);
        let inside = answers.iter().filter(|((store, _), answer)| store.is_inside && !answer.is_absent());
        let inside = BTreeSet::from_iter(inside.map(|((store, id), _)| (&store.host, id)));
        for (copy, store) in copies {
            let job = &mut plan.jobs[copy.job];
            let at = |path: &str| Kept {
                host: Some(copy.host.clone()),
                ..Kept::at(path, Why::Backend).by(&copy.id)
            };
            // Unless we have seen where it is, it may be in a root that nobody named.
            let elsewhere =
                (!copy.is_inside && !inside.contains(&(&copy.host, &copy.id))).then(|| at(&copy.path));
            let Some(store) = store else {
                job.stays_open |= copy.is_awaited;
                job.kept.extend(elsewhere);
                continue;
            };
            let path = store.root.display().to_string();
            let kept = at(&path);
            let answer @ Answer { result: SessionResult { status, changes, .. }, is_done, .. } =
                &answers[&(store.clone(), copy.id.clone())];
            let is_begun = self.delete.is_none() || job.saved.is_some();
            match status.reason {
                _ if answer.is_absent() => job.kept.extend(elsewhere.filter(|it| it.path != path)),
                None => {
                    job.kept.retain(|it| *is_done || it.why != Why::Found || !is_cleared(changes, &it.path));
                    // The host's own delete comes first, and destroys the link.
                    job.kept.extend((!plan.calls.is_empty()).then_some(kept));
                }
                Some(reason) if is_begun || matches!(reason, Reason::Active | Reason::Needed) => {
                    job.stays_open |= reason != Reason::Changed;
                    job.kept
                        .retain(|it| it.why != Why::Found || !Path::new(&it.path).starts_with(&store.root));
                    job.kept.push(kept);
                }
                Some(reason) => {
                    let message = format!(
                        "Its copy in {} ({path}) has to go first. {}",
                        copy.host,
                        status.message.as_deref().unwrap_or_default()
                    );
                    refused.insert(copy.job, Refusal::new(reason, message));
                }
            }
            if status.ok || *is_done {
                taken.insert((copy.job, store, copy.id));
            }
        }
        refused.len() == refusals
    }

    /// Deletes the copies that the last plan takes. False if there were none left.
    pub(super) fn run(&self) -> bool {
        let mut due = Vec::from_iter(
            self.state.borrow().taken.iter().map(|(_, store, id)| (store.clone(), id.clone())),
        );
        due.retain(|copy| !self.state.borrow().answers[copy].is_done);
        let has_any = !due.is_empty();
        self.ask(due, false);
        has_any
    }

    fn ask(&self, copies: Vec<(Store, String)>, dry_run: bool) {
        let mut by_store = BTreeMap::<Store, BTreeSet<String>>::new();
        copies.into_iter().for_each(|(store, id)| _ = by_store.entry(store).or_default().insert(id));
        for (store, ids) in by_store {
            let Location { temp_dir, extra_roots, .. } = self.location.clone();
            let extra_roots = if store.is_inside { Vec::new() } else { extra_roots };
            let location =
                Location { host: store.host.clone(), root: Some(store.root.clone()), temp_dir, extra_roots };
            let mut request = DeleteRequest::new(location, ids.iter().cloned().collect());
            request.dry_run = dry_run;
            request.if_idle_since = store.idle_since;
            // A root inside ours is searched with ours.
            request.verify = self.delete.filter(|_| !store.is_inside).map_or(Verify::Off, |it| it.verify);
            let DeleteReply { status, results, warnings, .. } = super::delete(&request);
            let results = results
                .into_iter()
                .chain(std::iter::repeat(SessionResult { status, ..SessionResult::default() }));
            for (id, result) in ids.into_iter().zip(results) {
                let answer = Answer { result, warnings: warnings.clone(), is_done: !dry_run };
                self.state.borrow_mut().answers.insert((store.clone(), id), answer);
            }
        }
    }

    /// The host's own report with the copies in it. Once a copy has gone, even a refusal needs one to say so.
    pub(super) fn conclude(
        self,
        report: Result<Report, Refusal>,
        refused: impl FnOnce(&Status) -> Report,
        root: &Place,
        dry_run: bool,
    ) -> Result<Report, Refusal> {
        let has_run = self.state.borrow().answers.values().any(|answer| answer.is_done);
        let mut report = match report {
            Err(refusal) if has_run => refused(&refusal.into()),
            report => report?,
        };
        self.report(&mut report.results, &mut report.warnings, dry_run);
        report.results.iter_mut().filter(|_| has_run).for_each(|result| admit_changes(result, root));
        Ok(report)
    }

    /// Adds what became of each copy to its conversation's result.
    fn report(self, results: &mut [SessionResult], warnings: &mut Vec<Warning>, dry_run: bool) {
        let State { mut answers, taken, .. } = self.state.into_inner();
        for (job, store, id) in taken {
            let host = store.host.clone();
            let Some(answer) = answers.remove(&(store, id)).filter(|it| it.is_done || dry_run) else {
                continue;
            };
            // A sweep's jobs can shift between two plans, and its results are merged anyway.
            let (result, mut theirs) = (&mut results[job.min(results.len() - 1)], answer.result.changes);
            theirs.kept.iter_mut().for_each(|kept| kept.host = Some(host.clone()));
            if !theirs.failed.is_empty() && result.status.ok {
                result.status = answer.result.status;
            }
            result.changes = Changes::merged([theirs, std::mem::take(&mut result.changes)].into_iter());
            let new = Vec::from_iter(
                answer.warnings.into_iter().filter(|new| warnings.iter().all(|it| it.code != new.code)),
            );
            warnings.extend(new);
        }
    }
}

/// A refusal says that nothing has changed. One that comes after a copy has gone makes the delete `partial`.
fn admit_changes(SessionResult { status, changes, .. }: &mut SessionResult, root: &Place) {
    let has_changes = !changes.removed.is_empty() || !changes.edited.is_empty();
    if has_changes && matches!(status.reason, Some(Reason::UnreadableStore | Reason::Busy)) {
        let message = status.message.take().unwrap_or_default();
        let cause = message.split_once(" Nothing was ").map_or(&*message, |(cause, _)| cause);
        changes.failed.push(Failed { path: root.to_string(), error: cause.into() });
        let message = format!("Only its copy in a back end is deleted. {cause} Repeat the request.");
        *status = Refusal::new(Reason::Partial, message).into();
    }
}

/// Whether the back end's delete takes care of a place that our search came upon.
fn is_cleared(changes: &Changes, path: &str) -> bool {
    changes.removed.iter().any(|removed| Path::new(path).starts_with(&removed.path))
        || changes.edited.iter().any(|edited| path.strip_suffix("-wal").unwrap_or(path) == edited.path)
}
