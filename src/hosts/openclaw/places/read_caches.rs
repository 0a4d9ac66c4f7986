//! The host's plain-text copies of compressed archives, in the temp directory.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{FirstLine, temp_folders};
use crate::hosts::openclaw::ownership::doomed::Doomed;

/// A copy is named for the path of its archive, which changes when a home moves, so its first line decides.
pub(super) fn find(plan: &mut Plan, doomed: &Doomed) -> Vec<(Place, Vec<JobId>)> {
    let mut going = Vec::new();
    for folder in temp_folders(doomed.home.roots) {
        for copy in view::places_in(&folder.at("session-archive-read-cache"), |_| true).unwrap_or_default() {
            view::open(&copy).err().inspect(|error| plan.keep_unread(&plan.open_jobs(), error));
            if let Some(id) = FirstLine::of(&copy).id
                && let Fate::Goes(jobs) = doomed.fate_of_id(None, &id)
            {
                going.push((copy, jobs));
            }
        }
    }
    going
}

/// Among the records, because their names are what finds their rows in the usage cache.
pub(super) fn plan(plan: &mut Plan, copies: Vec<(Place, Vec<JobId>)>) {
    for (copy, jobs) in copies {
        plan.remove_file(&jobs, Stage::Record, &copy, What::Temp);
    }
}
