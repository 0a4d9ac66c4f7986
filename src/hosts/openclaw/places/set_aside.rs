//! Lists an upgrade's copies that cannot be cleaned, where they name what goes.

use super::left_alone::{SCHEDULE, cron_job_ids};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::names;
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) {
    let schedule = doomed.home.in_root(SCHEDULE);
    let schedules =
        names::with_copies(&schedule).unwrap_or_default().into_iter().filter(|copy| *copy != schedule);
    let (names, job_ids) = (doomed.needles().clone().within_words(), cron_job_ids(doomed));
    let databases = doomed.home.uncleaned.iter().map(|(file, why)| (file.clone(), *why, &names));
    let schedules =
        schedules.flat_map(|file| [doomed.needles(), &job_ids].map(|it| (file.clone(), Why::Job, it)));
    for (file, why, needles) in databases.chain(schedules) {
        let mut jobs = BTreeSet::new();
        let read = view::read_raw(&file, |bytes| needles.in_stream(bytes, &mut jobs));
        read.err().inspect(|error| plan.keep_unread(&plan.open_jobs(), error));
        plan.keep(&jobs, Kept::at(file, why));
    }
}
