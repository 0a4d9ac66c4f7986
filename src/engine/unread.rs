//! A plan must not rest on a place that could not be read, as if it were empty.

use std::collections::HashSet;

use crate::path::Site;
use crate::plan::{JobId, Plan};
use crate::view::{Missed, Watch};
use crate::wire::{Kept, Refusal, Why};

/// Makes a plan. A failed read refuses it, and a place that we may not read is listed as kept.
pub(crate) fn account_for_unread(
    site: &Site,
    planner: impl FnOnce() -> Result<Plan, Refusal>,
) -> Result<Plan, Refusal> {
    let watch = Watch::default();
    let mut plan = watch.over(planner)?;
    let mut denied = Vec::new();
    for missed in watch.missed() {
        match missed {
            Missed::Failed(error) => return Err(error.into()),
            Missed::Denied(error) => denied.push(error),
        }
    }
    if denied.is_empty() {
        return Ok(plan);
    }
    let removals = plan.steps.iter().filter(|step| step.action.is_removal());
    let removed: HashSet<_> = removals.map(|step| step.place.path()).collect();
    let jobs: Vec<JobId> = (0..plan.jobs.len()).filter(|&job| plan.jobs[job].refusal.is_none()).collect();
    for error in denied {
        // It may be all that names an attachment or a sub-agent.
        if error.place.path().ancestors().any(|path| removed.contains(path)) {
            return Err(error.into());
        }
        // The temp directory is everyone's.
        if site.temp_dirs.iter().all(|temp| temp.base() != error.place.base()) {
            plan.keep(&jobs, Kept::at(&error.place, Why::Unproven));
        }
    }
    Ok(plan)
}
