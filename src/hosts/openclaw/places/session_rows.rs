//! The sessions of an agent database. Most of their tables cascade from the node and its windows.

use crate::formats::needles::Needles;
use crate::hosts::openclaw::databases::{KnownDatabase, NODES};
use crate::hosts::openclaw::doomed::{Doomed, Fate};
use crate::hosts::openclaw::key::Key;
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database};
use crate::wire::{Kept, What, Why};

const WINDOWS: &str = "session_windows";
const ARCHIVES: &str = "session_transcript_archives";
pub(super) const WORDS: &str = "session_transcript_fts_rows";
pub(super) const CACHE: &str = "cache_entries";

/// The tables that have a session's id in `session_id`, and do not cascade.
pub(super) const BY_ID: [&str; 5] =
    [ARCHIVES, WORDS, "memory_entry_origins", "context_engine_turn_outbox", WINDOWS];
/// Likewise for its key.
pub(super) const BY_KEY: [(&str, &str); 3] = [
    ("conversation_deliveries", "source_session_key"),
    ("session_goal_operations", "session_key"),
    ("message_tool_run_outcomes", "session_key"),
];

/// The size of one id's text.
pub(crate) fn size(database: &Database, id: &str) -> view::Result<u64> {
    let tables = ["transcript_events", "trajectory_runtime_events", "session_transcript_cold_archives"];
    tables
        .iter()
        .map(|table| {
            database.bytes_where(table, &["event_json", "event_zstd", "archive_blob"], ("session_id", id))
        })
        .sum()
}

pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &KnownDatabase,
    database: &Database,
    read_caches: &[(Place, Vec<JobId>)],
) -> view::Result<()> {
    let (home, place) = (doomed.home, &database.place);
    let agent = known.agent.as_deref().unwrap_or(&home.default_agent);
    let store = home.store_of(Some(agent));
    plan_cache(plan, doomed, database, agent, read_caches)?;
    for table in BY_ID {
        for id in database.distinct(table, "session_id")? {
            let Fate::Goes(jobs) = doomed.fate(store, &id) else { continue };
            let bytes = match table {
                WINDOWS => size(database, &id)?,
                ARCHIVES => database.bytes_where(table, &["archive_blob"], ("session_id", &id))?,
                _ => 0,
            };
            let action = Action::EditRows(RowEdit::delete(table, "session_id", &id));
            plan.add_sized(&jobs, Stage::Listing, place, What::Database, bytes, action);
        }
    }
    for (table, column) in BY_KEY {
        for key in database.distinct(table, column)? {
            if let Some(job) = doomed.job_of(&Key::stored(&key, agent)) {
                plan.edit_rows(&[job], Stage::Listing, place, RowEdit::delete(table, column, &key));
            }
        }
    }
    hand_over_shared(plan, doomed, database, agent)?;
    for (key, &job) in &doomed.keys {
        for node in home.listings(key).filter(|listing| listing.database() == Some(place)) {
            let edit = RowEdit::delete(NODES, "session_key", &node.entry.selector.value);
            plan.edit_rows(&[job], Stage::Listing, place, edit);
        }
    }
    Ok(())
}

/// The cache has no column for a session. Its keys hold an id, a file's name or a delivery's id.
fn plan_cache(
    plan: &mut Plan,
    doomed: &Doomed,
    database: &Database,
    agent: &str,
    read_caches: &[(Place, Vec<JobId>)],
) -> view::Result<()> {
    let mut names = Vec::new();
    for (copy, jobs) in read_caches {
        names.extend(jobs.iter().map(|&job| (copy.name().into_owned(), job)));
    }
    for ((id, _), job) in doomed.names().into_iter().filter(|((_, owner), _)| *owner == agent) {
        let spellings = [format!(":{id}:"), format!("/{id}.jsonl"), format!(r"\{id}.jsonl")];
        names.extend(spellings.map(|name| (name, job)));
    }
    database.rows("conversation_deliveries", &["source_session_key", "operation_id"], |row| {
        let job = row.text(0).and_then(|key| doomed.job_of(&Key::stored(&key, agent)));
        names.extend(row.text(1).zip(job));
    })?;
    let (names, columns) = (Needles::new(names), ["scope", "key"]);
    database.rows(CACHE, &columns, |row| {
        let jobs = Vec::from_iter(names.in_bytes(row.bytes(1)));
        if let Some((scope, key)) = row.text(0).zip(row.text(1)).filter(|_| !jobs.is_empty()) {
            let edit = RowEdit::Delete { table: CACHE, columns: columns.into(), values: vec![scope, key] };
            plan.edit_rows(&jobs, Stage::Records, &database.place, edit);
        }
    })
}

/// A window that another node cites would cascade away with ours, so it goes to that node, as in the host's delete.
fn hand_over_shared(plan: &mut Plan, doomed: &Doomed, database: &Database, agent: &str) -> view::Result<()> {
    let (home, place) = (doomed.home, &database.place);
    let store = home.store_of(Some(agent));
    let node_of = |key: &Key| {
        home.listings(key).find(|listing| doomed.survives(key) && listing.database() == Some(place))
    };
    for table in [WINDOWS, ARCHIVES] {
        database.rows(table, &["session_key", "session_id"], |row| {
            let Some((key, id)) = row.text(0).zip(row.text(1)) else { return };
            if doomed.job_of(&Key::stored(&key, agent)).is_none() {
                return;
            }
            let Fate::Shared(jobs, user) = doomed.fate(store, &id) else { return };
            let heir = home.claims(store, &id).into_iter().find_map(|claim| node_of(&claim.key));
            match heir {
                Some(heir) if table == WINDOWS => {
                    let to = heir.entry.selector.value.clone();
                    let edit =
                        RowEdit::Reassign { table, id_column: "session_id", id, column: "session_key", to };
                    plan.edit_rows(&jobs, Stage::Listing, place, edit);
                }
                // Its user is not in this database, so the window goes with our node, and its words must too.
                None if table == WINDOWS && database.has(WORDS) => {
                    let edit = RowEdit::delete(WORDS, "session_id", &id);
                    return plan.edit_rows(&jobs, Stage::Listing, place, edit);
                }
                _ => {}
            }
            plan.keep(&jobs, Kept::at(place, Why::Shared).by(user).in_table(table));
        })?;
    }
    Ok(())
}
