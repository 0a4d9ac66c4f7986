//! A plan must not rest on a place that could not be read, as if it were empty.

use std::collections::HashSet;

use crate::path::{FailedRead, Fault, Roots};
use crate::plan::{JobId, Plan};
use crate::view::Unreadable;
use crate::wire::{Refusal, Why};

/// A place that we may not read is listed as kept. A read that the disk failed refuses the plan, unless that lists it.
pub(super) fn account_for(plan: &mut Plan, roots: &Roots, failed: &[FailedRead]) -> Result<(), Refusal> {
    if failed.is_empty() {
        return Ok(());
    }
    let removals = plan.steps.iter().filter(|step| step.action.is_removal());
    let removed: HashSet<_> = removals.map(|step| step.place.path()).collect();
    let kept = plan.jobs.iter().flat_map(|job| &job.kept).filter(|kept| kept.why == Why::Unreadable);
    let listed: HashSet<String> = kept.map(|kept| kept.path.clone()).collect();
    let jobs: Vec<JobId> = plan.open_jobs();
    for FailedRead { place, cause, fault } in failed {
        let error = Unreadable::new(place, cause.clone());
        match fault {
            Fault::HotJournal => {}
            Fault::System if listed.contains(&place.to_string()) => {
                for job in plan.busy_jobs() {
                    plan.jobs[job].stays_open = true;
                }
            }
            Fault::System => return Err(error.into()),
            // It may be all that names an attachment or a sub-agent.
            Fault::Denied if place.path().ancestors().any(|path| removed.contains(path)) => {
                return Err(error.into());
            }
            // The temp directory is everyone's.
            Fault::Denied if roots.is_temp(place) => {}
            Fault::Denied => plan.keep_unread(&jobs, &error),
        }
    }
    Ok(())
}
