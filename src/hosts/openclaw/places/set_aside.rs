//! Lists an upgrade's copies that cannot be cleaned, where they name what goes, and mends those that can be.

use std::io::Read;

use super::left_alone::{SCHEDULE, cron_job_ids};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::names;
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) {
    let schedule = doomed.home.in_root(SCHEDULE);
    let schedules =
        names::with_copies(&schedule).unwrap_or_default().into_iter().filter(|copy| *copy != schedule);
    let (names, job_ids) = (doomed.needles().clone().within_words(), cron_job_ids(doomed));
    // A cron run's task may name only its job.
    let cron_names = job_ids.clone().within_words();
    let databases = doomed.home.uncleaned.iter();
    let databases =
        databases.flat_map(|(file, why)| [&names, &cron_names].map(|it| (file.clone(), *why, it)));
    let schedules =
        schedules.flat_map(|file| [doomed.needles(), &job_ids].map(|it| (file.clone(), Why::Job, it)));
    let mut concerned = HashSet::new();
    for (file, why, needles) in databases.chain(schedules) {
        let mut jobs = BTreeSet::new();
        let read = view::read_raw(&file, |bytes| needles.in_stream(bytes, &mut jobs));
        read.err().inspect(|error| plan.keep_unread(&plan.open_jobs(), error));
        plan.keep(&jobs, Kept::at(&file, why));
        concerned.extend(Some(file).filter(|_| !jobs.is_empty()));
    }
    for (copy, wal) in doomed.home.split.iter().filter(|_| !doomed.home.context.has_renamed) {
        let paired = copy.with_suffix("-wal");
        if (concerned.contains(copy) || concerned.contains(wal))
            && view::size(&paired) == 0
            && wal.may_change()
            && is_wal(wal)
        {
            plan.renames.push((wal.clone(), paired));
        }
    }
}

/// SQLite would discard any other file that has a WAL's name.
fn is_wal(file: &Place) -> bool {
    let mut magic = [0; 4];
    let read = view::read_raw(file, |mut file| file.read_exact(&mut magic));
    read.is_ok() && matches!(magic, [0x37, 0x7f, 0x06, 0x82 | 0x83])
}
