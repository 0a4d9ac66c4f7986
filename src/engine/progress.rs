//! How far a plan got.

use std::collections::{BTreeMap, BTreeSet};

use super::compact;
use crate::path::Place;
use crate::plan::{JobId, Plan, Step};
use crate::wire::Failed;

pub(super) struct Progress {
    /// For each step, the jobs that it was carried out for.
    pub done: Vec<Vec<JobId>>,
    /// For each job.
    pub failed: Vec<Vec<Failed>>,
    /// The jobs whose premises the host broke once we had begun.
    pub changed: BTreeSet<JobId>,
    pub not_compacted: Vec<(Place, JobId)>,
}

type JobsByPlace = BTreeMap<Place, BTreeSet<JobId>>;

impl Progress {
    pub(super) fn none(plan: &Plan) -> Self {
        let (done, failed) = (vec![Vec::new(); plan.steps.len()], vec![Vec::new(); plan.jobs.len()]);
        Self { done, failed, changed: BTreeSet::new(), not_compacted: Vec::new() }
    }

    /// That of a run in which nothing fails.
    pub(super) fn predicted(plan: &Plan) -> Self {
        let done = plan.steps.iter().map(|step| step.jobs.clone()).collect();
        let mut progress = Self { done, ..Self::none(plan) };
        for (database, jobs) in progress.databases(plan) {
            if plan.host_running && !compact::fits_beside_host(&database) {
                progress.leave_uncompacted(jobs, &database);
            }
        }
        progress
    }

    pub(super) fn fail(&mut self, jobs: impl IntoIterator<Item = JobId>, place: &Place, why: &impl ToString) {
        for job in jobs {
            self.failed[job].push(Failed { path: place.to_string(), error: why.to_string() });
        }
    }

    pub(super) fn leave_uncompacted(&mut self, jobs: BTreeSet<JobId>, database: &Place) {
        self.not_compacted.extend(jobs.into_iter().map(|job| (database.clone(), job)));
    }

    /// Each step that was carried out, with the jobs that it was for.
    pub(super) fn finished<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = (&'a Step, &Vec<JobId>)> {
        plan.steps.iter().zip(&self.done).filter(|(_, jobs)| !jobs.is_empty())
    }

    /// Each place that a finished step maps to, with the jobs concerned.
    pub(super) fn touched(&self, plan: &Plan, place_of: impl Fn(&Step) -> Option<Place>) -> JobsByPlace {
        let mut places = JobsByPlace::new();
        for (step, jobs) in self.finished(plan) {
            if let Some(place) = place_of(step) {
                places.entry(place).or_default().extend(jobs);
            }
        }
        places
    }

    pub(super) fn databases(&self, plan: &Plan) -> JobsByPlace {
        self.touched(plan, |step| step.action.is_on_database().then(|| step.place.clone()))
    }
}
