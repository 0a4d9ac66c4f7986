//! Text in a database that no row edit reaches: in tables that we do not know, and in free pages.

use std::collections::BTreeSet;

use super::reports::cron_job_ids;
use super::{dreams, memory, run_records, session_rows, state_rows};
use crate::formats::needles::Needles;
use crate::hosts::openclaw::databases::NODES;
use crate::hosts::openclaw::doomed::Doomed;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, Database};
use crate::wire::{Kept, Why};

/// Tables that a trigger or the host itself keeps in step with those that we edit, and the credentials.
const DERIVED: [&str; 6] = [
    session_rows::CACHE,
    "memory_index_paths_fts",
    "session_canonical_validation_pending",
    "memory_session_tombstones",
    "auth_profile_store",
    "auth_profile_state",
];

/// The host adds tables without changing its schema number, so all that we do not edit are searched.
pub(super) fn keep_other_tables(
    plan: &mut Plan,
    doomed: &Doomed,
    database: &Database,
    needles: &Needles<JobId>,
) -> view::Result<()> {
    let cron_jobs = cron_job_ids(doomed);
    for table in other_tables(database)? {
        let (mut jobs, is_schedule) = (BTreeSet::new(), table == "cron_jobs");
        database.rows(table, &["*"], |row| {
            jobs.append(&mut row.scan(needles).0);
            if is_schedule {
                jobs.append(&mut row.scan(&cron_jobs).0);
            }
        })?;
        let kept = Kept::at(&database.place, if is_schedule { Why::Job } else { Why::Unproven });
        plan.keep(&jobs, kept.in_table(table));
    }
    Ok(())
}

/// Those that we do not edit, and that no deletion cascades into.
fn other_tables(database: &Database) -> view::Result<Vec<&str>> {
    let mut known: BTreeSet<&str> = [NODES, dreams::PLUGIN_STATE, super::elsewhere::SANDBOXES]
        .into_iter()
        .chain(DERIVED)
        .chain(run_records::TABLES)
        .collect();
    known.extend(session_rows::BY_ID);
    // Only the trigger on its row map clears it.
    known.extend(database.has(session_rows::WORDS).then_some("session_transcript_fts"));
    known.extend(session_rows::BY_KEY.iter().chain(&state_rows::BY_KEY).map(|(table, _)| *table));
    known.extend(memory::TABLES.iter().flat_map(|tables| -> [&str; 4] { tables.names() }));
    let mut others = Vec::new();
    for table in database.content_tables().into_iter().filter(|table| !known.contains(table)) {
        others.push((table, database.cascades_from(table)?));
    }
    let follows =
        |parents: &[String], known: &BTreeSet<&str>| parents.iter().any(|parent| known.contains(&**parent));
    while let Some(at) = others.iter().position(|(_, parents)| follows(parents, &known)) {
        known.insert(others.swap_remove(at).0);
    }
    Ok(others.into_iter().map(|(table, _)| table).collect())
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
    plan.compact(jobs.intersection(&plan.busy_jobs()).copied().collect(), database);
    Ok(())
}
