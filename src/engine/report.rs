//! Turns a plan and its progress into what the caller is told.

use std::collections::HashSet;

use super::progress::Progress;
use crate::plan::{JobId, Plan};
use crate::wire::*;

#[derive(Default)]
pub(crate) struct Report {
    /// One for each job. A job with nothing to do is `unknown`.
    pub results: Vec<SessionResult>,
    pub warnings: Vec<Warning>,
    pub calls: Vec<HostCall>,
    pub after_calls: Vec<HostCall>,
}

impl Report {
    pub(super) fn new(mut plan: Plan, progress: Progress) -> Self {
        let busy = plan.busy_jobs();
        for &job in &progress.changed {
            let job = &mut plan.jobs[job];
            let message = format!(
                "{} was used while it was being deleted, so the rest of it was left. The reply lists what had gone by then.",
                job.session
            );
            job.refusal = Some(Refusal::new(Reason::Changed, message));
        }
        let mut changes = changes(&plan, progress);
        let mut statuses: Vec<Status> = (0..plan.jobs.len())
            .map(|job| {
                refusal(&plan, job, busy.contains(&job), &changes[job])
                    .map_or_else(Status::default, Status::from)
            })
            .collect();
        for (at, job) in plan.jobs.iter().enumerate() {
            if let Some(cover) = job.covered_by {
                statuses[at] = statuses[cover].clone();
                changes[at].failed = changes[cover].failed.clone();
            }
        }
        let waits_for_host = statuses.iter().any(|status| status.reason == Some(Reason::CallHost));
        let succeeded = plan.jobs.iter().zip(&statuses).filter(|(_, status)| status.ok);
        let after_calls = succeeded.flat_map(|(job, _)| job.after_calls.clone()).collect();
        let results =
            plan.jobs.into_iter().zip(statuses).zip(changes).map(|((job, status), changes)| SessionResult {
                session: job.session,
                status,
                erased: false,
                descendants: job.descendants,
                changes,
            });
        Self {
            results: results.collect(),
            warnings: plan.warnings,
            calls: if waits_for_host { plan.calls } else { Vec::new() },
            after_calls,
        }
    }
}

fn changes(plan: &Plan, progress: Progress) -> Vec<Changes> {
    let mut changes: Vec<Changes> = (plan.jobs.iter().zip(progress.failed))
        .map(|(job, failed)| Changes { kept: job.kept.clone(), failed, ..Changes::default() })
        .collect();
    let (mut removed, mut edited) = (HashSet::new(), HashSet::new());
    for (step, done) in plan.steps.iter().zip(&progress.done) {
        let path = || step.place.to_string();
        let is_removal = step.action.is_removal();
        if let Some(&job) = done.first().filter(|_| !is_removal || removed.insert(&step.place)) {
            changes[job].bytes += step.bytes;
            if is_removal {
                changes[job].removed.push(Removed { path: path(), what: step.what, bytes: step.bytes });
            }
        }
        for &job in done.iter().filter(|&&job| !is_removal && edited.insert((job, &step.place))) {
            changes[job].edited.push(Edited { path: path(), what: step.what });
        }
        let user = step.jobs.iter().find(|job| progress.changed.contains(job));
        for &job in step.jobs.iter().filter(|_| done.is_empty()) {
            if let Some(&user) = user {
                let kept = Kept::at(path(), Why::Shared).by(&plan.jobs[user].session);
                changes[job].kept.extend(Some(kept).filter(|_| !progress.changed.contains(&job)));
            } else if !changes[job].failed.is_empty() {
                let error = "left for the retry, since an earlier step failed".into();
                changes[job].failed.push(Failed { path: path(), error });
            }
        }
    }
    for (place, job) in progress.not_compacted {
        changes[job].kept.push(Kept::at(place, Why::NotCompacted));
    }
    for changes in &mut changes {
        changes.kept.sort();
        changes.kept.dedup();
        let mut named = HashSet::new();
        changes.failed.retain(|failed| named.insert(failed.path.clone()));
    }
    changes
}

fn refusal(plan: &Plan, job: JobId, is_busy: bool, changes: &Changes) -> Option<Refusal> {
    let session = &plan.jobs[job].session;
    if let Some(Failed { path, error }) = changes.failed.first() {
        let message =
            format!("The delete is not complete. {path}: {error}. Mend that and repeat the request.");
        return Some(Refusal::new(Reason::Partial, message));
    }
    plan.jobs[job].refusal.clone().or_else(|| match (is_busy, plan.calls.is_empty()) {
        (true, true) => None,
        (true, false) => Some(Refusal::new(
            Reason::CallHost,
            "The host is running. Make the listed `calls`, then repeat the request with `viaHost: \"done\"`.",
        )),
        (false, _) => Some(Refusal::new(
            Reason::Unknown,
            format!("Nothing of {session} is left to delete here. Check the name and the root."),
        )),
    })
}
