//! A plan must not rest on a place that could not be read, as if it were empty.

use std::collections::HashSet;

use crate::path::Site;
use crate::plan::{JobId, Plan};
use crate::view::Missed;
use crate::wire::{Refusal, Why};

/// A place that we may not read is listed as kept. A read that the disk failed refuses the plan, unless that lists it.
pub(super) fn account_for(plan: &mut Plan, site: &Site, missed: Vec<Missed>) -> Result<(), Refusal> {
    if missed.is_empty() {
        return Ok(());
    }
    let removals = plan.steps.iter().filter(|step| step.action.is_removal());
    let removed: HashSet<_> = removals.map(|step| step.place.path()).collect();
    let kept = plan.jobs.iter().flat_map(|job| &job.kept).filter(|kept| kept.why == Why::Unreadable);
    let listed: HashSet<String> = kept.map(|kept| kept.path.clone()).collect();
    let jobs: Vec<JobId> = (0..plan.jobs.len()).filter(|&job| plan.jobs[job].refusal.is_none()).collect();
    for missed in missed {
        match missed {
            Missed::HotJournal(_) => {}
            Missed::Failed(error) if listed.contains(&error.place.to_string()) => {
                for job in plan.busy_jobs() {
                    plan.jobs[job].stays_open = true;
                }
            }
            Missed::Failed(error) => return Err(error.into()),
            // It may be all that names an attachment or a sub-agent.
            Missed::Denied(error) if error.place.path().ancestors().any(|path| removed.contains(path)) => {
                return Err(error.into());
            }
            // The temp directory is everyone's.
            Missed::Denied(error) if site.temp_dirs.iter().any(|temp| temp.base() == error.place.base()) => {}
            Missed::Denied(error) => plan.keep_unread(&jobs, &error),
        }
    }
    Ok(())
}
