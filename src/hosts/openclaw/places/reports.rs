//! Places that we leave alone and list under `kept`, and text that no row shows any more.

use std::collections::BTreeSet;

use super::workspaces::Workspaces;
use super::{dreams, memory, run_records, session_rows, state_rows};
use crate::formats::needles::Needles;
use crate::hosts::openclaw::databases::NODES;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::gateway::temp_folders;
use crate::parallel;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, Database, FileKind};
use crate::wire::{Kept, Why};

/// Logs, and the files of older or optional features that copy text.
const LEFT_ALONE: [(&str, Why); 5] = [
    ("logs", Why::Log),
    ("session-sqlite-migration-runs", Why::Log),
    ("acp", Why::Unproven),
    ("delivery-queue", Why::Unproven),
    ("internal-agent-runs", Why::Unproven),
];
/// Tables that a trigger or the host itself keeps in step with those that we edit, and the credentials.
const DERIVED: [&str; 7] = [
    "cache_entries",
    "memory_index_paths_fts",
    "session_canonical_validation_pending",
    "session_transcript_fts",
    "memory_session_tombstones",
    "auth_profile_store",
    "auth_profile_state",
];

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed, workspaces: &Workspaces, needles: &Needles<JobId>) {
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
    let files = tops.iter().flat_map(|(top, why)| {
        view::walk(top, |folder| !is_planned(folder)).into_iter().map(move |found| (found, *why))
    });
    let files: Vec<_> = files
        .filter_map(|(found, why)| {
            found.ok().filter(|(_, kind)| *kind == FileKind::File).map(|(file, _)| (file, why))
        })
        .collect();
    let hits = parallel::map(&files, |(file, _)| {
        let mut jobs = BTreeSet::new();
        // Some of these are databases, which must not be opened like a file.
        let _as_far_as_it_goes = view::read_raw(file, |bytes| needles.in_stream(bytes, &mut jobs));
        jobs
    });
    for ((file, why), jobs) in files.iter().zip(hits) {
        plan.keep(&jobs.into_iter().collect::<Vec<_>>(), Kept::at(file, *why));
    }

    let (jobs_file, busy) = (home.in_root("cron/jobs.json"), plan.busy_jobs());
    let scheduled: Vec<JobId> = view::scan(&jobs_file, &cron_job_ids(doomed))
        .0
        .into_iter()
        .chain(view::scan(&jobs_file, needles).0)
        .collect();
    plan.keep(&scheduled, Kept::at(&jobs_file, Why::Job));
    for (agent, path) in &workspaces.outside {
        plan.keep(&doomed.jobs_in(agent), Kept::at(path.display(), Why::Outside));
    }
    // Another agent's store that we cannot see may list descendants.
    let jobs: Vec<JobId> = (0..busy.len()).filter(|&job| busy[job]).collect();
    home.unreadable.iter().for_each(|(_, error)| plan.keep(&jobs, Kept::at(&error.place, Why::Outside)));
    // `memory` has the memory indexes of 2026.4.
    for folder in LEFT_ALONE.into_iter().map(|(folder, _)| root.at(folder)).chain([root.at("memory")]) {
        if matches!(view::kind(&folder), Ok(Some(FileKind::Link))) {
            plan.keep(&jobs, Kept::at(folder, Why::Outside));
        }
    }
}

fn cron_job_ids(doomed: &Doomed) -> Needles<JobId> {
    Needles::new(doomed.keys.iter().filter_map(|(key, &job)| {
        Some((key.job_of_run().unwrap_or(key.clone()).cron_job()?.to_owned(), job))
    }))
}

/// The host adds tables without changing its schema number, so all that we do not edit are searched.
pub(super) fn unknown_tables(
    plan: &mut Plan,
    doomed: &Doomed,
    database: &Database,
    needles: &Needles<JobId>,
) -> view::Result<()> {
    let mut known: BTreeSet<&str> =
        [NODES, dreams::PLUGIN_STATE].into_iter().chain(DERIVED).chain(run_records::TABLES).collect();
    known.extend(session_rows::BY_ID);
    known.extend(session_rows::BY_KEY.iter().chain(&state_rows::BY_KEY).map(|(table, _)| *table));
    known.extend(memory::TABLES.iter().flat_map(|tables| -> [&str; 4] { tables.names() }));
    let mut others = Vec::new();
    for table in database.content_tables().into_iter().filter(|table| !known.contains(table)) {
        others.push((table, database.cascades_from(table)?));
    }
    while let Some(at) =
        others.iter().position(|(_, parents)| parents.iter().any(|parent| known.contains(parent.as_str())))
    {
        known.insert(others.swap_remove(at).0);
    }
    let cron_jobs = cron_job_ids(doomed);
    for (table, _) in others {
        let (mut jobs, is_schedule) = (BTreeSet::new(), table == "cron_jobs");
        database.rows(table, &["*"], |row| {
            jobs.append(&mut row.scan(needles).0);
            if is_schedule {
                jobs.append(&mut row.scan(&cron_jobs).0);
            }
        })?;
        let kept = Kept::at(&database.place, if is_schedule { Why::Job } else { Why::Unproven });
        plan.keep(&jobs.into_iter().collect::<Vec<_>>(), kept.in_table(table));
    }
    Ok(())
}

/// Rows that the host or a killed run of ours deleted leave their text in free pages and in the WAL.
pub(super) fn compact_residue(
    plan: &mut Plan,
    database: &Place,
    needles: &Needles<JobId>,
) -> view::Result<()> {
    let mut jobs: BTreeSet<JobId> = plan.resumed_jobs().collect();
    if plan.steps.iter().all(|step| step.place != *database) {
        for file in [database.clone(), database.with_suffix("-wal")] {
            view::read_raw(&file, |bytes| needles.in_stream(bytes, &mut jobs))?;
        }
    }
    // A survivor's row can name a key for good, so this alone must not make a conversation known.
    let busy = plan.busy_jobs();
    plan.compact(jobs.into_iter().filter(|&job| busy[job]).collect(), database);
    Ok(())
}
