//! Places that we leave alone and list under `kept`.

use std::collections::BTreeSet;

use super::workspaces::Workspaces;
use crate::formats::needles::Needles;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::gateway::temp_folders;
use crate::parallel;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, FileKind};
use crate::wire::{Kept, Why};

/// Logs, and the files of older or optional features that copy text.
const LEFT_ALONE: [(&str, Why); 5] = [
    ("logs", Why::Log),
    ("session-sqlite-migration-runs", Why::Log),
    ("acp", Why::Unproven),
    ("delivery-queue", Why::Unproven),
    ("internal-agent-runs", Why::Unproven),
];

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed, workspaces: &Workspaces, needles: &Needles<JobId>) {
    keep_mentions(plan, doomed, workspaces, needles);
    keep_out_of_reach(plan, doomed, workspaces);
}

fn keep_mentions(plan: &mut Plan, doomed: &Doomed, workspaces: &Workspaces, needles: &Needles<JobId>) {
    let (home, root) = (doomed.home, &doomed.home.site.root);
    let mut tops: Vec<(Place, Why)> = LEFT_ALONE.map(|(folder, why)| (root.at(folder), why)).into();
    let agents = home.stores.iter().filter(|store| store.is_default);
    tops.extend(agents.filter_map(|store| Some((store.folder.sibling("qmd")?, Why::Unproven))));
    tops.extend(workspaces.inside.iter().map(|workspace| (workspace.place.at("memory/.dreams"), Why::Note)));
    let strays = home.stores.iter().flat_map(|store| &store.strays);
    tops.extend(strays.map(|stray| (stray.clone(), Why::Unproven)));
    tops.extend(temp_folders(home.site).into_iter().map(|folder| (folder, Why::Log)));

    let is_planned =
        |folder: &Place| ["session-corpus", "session-archive-read-cache"].contains(&&*folder.name());
    let (mut files, mut unread) = (Vec::new(), Vec::new());
    for (top, why) in tops {
        for found in view::walk(&top, |folder| !is_planned(folder)) {
            match found {
                Ok((file, FileKind::File)) => files.push((file, why)),
                Ok(_) => {}
                Err(error) => unread.push(error),
            }
        }
    }
    let hits = parallel::map(&files, |(file, _)| {
        let mut jobs = BTreeSet::new();
        // Some of these are databases, which must not be opened like a file.
        let read = view::read_raw(file, |bytes| needles.in_stream(bytes, &mut jobs));
        (jobs, read.err())
    });
    for ((file, why), (jobs, error)) in files.iter().zip(hits) {
        unread.extend(error);
        plan.keep(&jobs, Kept::at(file, *why));
    }

    let schedule = home.in_root("cron/jobs.json");
    for needles in [&cron_job_ids(doomed), needles] {
        let (jobs, read) = view::scan(&schedule, needles);
        plan.keep(&jobs, Kept::at(&schedule, Why::Job));
        unread.extend(read.err());
    }
    // `openclaw` in the temp directory may be another user's. Ours then logs to the folder with its uid.
    unread.retain(|error| !(error.place.below() == "openclaw" && error.place.base() != root.base()));
    let jobs = plan.busy_jobs();
    unread.iter().for_each(|error| plan.keep_unread(&jobs, error));
}

/// Places that may hold more of the conversation, and that we may not look into.
fn keep_out_of_reach(plan: &mut Plan, doomed: &Doomed, workspaces: &Workspaces) {
    let (home, root) = (doomed.home, &doomed.home.site.root);
    for (agent, path) in &workspaces.outside {
        plan.keep(&doomed.jobs_in(agent), Kept::at(path.display(), Why::Outside));
    }
    // Another agent's store that we cannot see may list descendants.
    let jobs = plan.busy_jobs();
    home.gaps.iter().for_each(|gap| plan.keep_unread(&jobs, &gap.error));
    // `memory` has the memory indexes of 2026.4.
    for folder in LEFT_ALONE.into_iter().map(|(folder, _)| root.at(folder)).chain([root.at("memory")]) {
        if matches!(view::kind(&folder), Ok(Some(FileKind::Link))) {
            plan.keep(&jobs, Kept::at(folder, Why::Outside));
        }
    }
}

pub(super) fn cron_job_ids(doomed: &Doomed) -> Needles<JobId> {
    Needles::new(doomed.keys.iter().filter_map(|(key, &job)| {
        Some((key.job_of_run().unwrap_or(key.clone()).cron_job()?.to_owned(), job))
    }))
}
