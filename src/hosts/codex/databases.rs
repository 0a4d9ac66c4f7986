//! Codex's databases. Tables have moved between them, so each is asked for all.

use crate::hosts::kit::*;

const STEMS: [&str; 8] =
    ["state", "thread_history", "turn_metadata", "goals", "queue", "memories", "memories_v2", "logs"];
pub(super) const EDGES: &str = "thread_spawn_edges";
pub(super) const GOALS: &str = "thread_goals";

const fn table(name: &'static str, column: &'static str) -> Table {
    Table::new(name, column, Marks::Session, Stage::Record)
}

const TABLES: &[Table] = &[
    Table { stage: Stage::Listing, ..table("threads", "id").holding(Holds::Text, &[]) },
    table(EDGES, "child_thread_id"),
    table(EDGES, "parent_thread_id"),
    table("thread_dynamic_tools", "thread_id"),
    table("thread_attachments", "thread_id"),
    table("guardian_review_feedback", "thread_id"),
    table("thread_read_receipts", "thread_id"),
    table("session_model_ids", "session_id"),
    table("rollout_migration_skipped_rollouts", "rollout_path"),
    table("thread_items", "thread_id").holding(Holds::Messages, &["item_json"]),
    table("thread_realtime_items", "thread_id").holding(Holds::Messages, &["item_json"]),
    table("thread_turns", "thread_id"),
    table("thread_history_projection_state", "thread_id"),
    table("turns", "rollout"),
    table(GOALS, "thread_id").holding(Holds::Messages, &["objective"]),
    table("queued_items", "thread_id").holding(Holds::Messages, &["payload_json"]),
    // A trigger on `queued_items` puts the id back here.
    Table { stage: Stage::Listing, ..table("queued_thread_revisions", "thread_id") },
    table("stage1_outputs", "thread_id").holding(Holds::Text, &["raw_memory", "rollout_summary"]),
    table("jobs", "job_key"),
    Table { loses_unmarked: true, ..table("logs", "thread_id") },
];
/// Bookmarks, which may be the id of the last thread that was looked at.
const BOOKMARKS: [&str; 2] = ["backfill_state", "rollout_migration_state"];

/// The stem and the generation in `<stem>[_<n>].sqlite`.
pub(super) fn name(file: &str) -> Option<(&str, u32)> {
    let stem = file.strip_suffix(".sqlite")?;
    let numbered = stem.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse().ok()?)));
    Some(numbered.unwrap_or((stem, 0))).filter(|(stem, _)| STEMS.contains(stem))
}

pub(super) fn describe(place: Place, is_index: bool) -> Tables {
    Tables {
        place,
        agent: None,
        shared_with: Vec::new(),
        tables: TABLES,
        accounted_for: BOOKMARKS.into(),
        followers: Vec::new(),
        is_derived: !is_index,
        is_cache: false,
        keeps_deleted_bytes: true,
    }
}

/// The values by which its rows name threads. One that only `logs` has never was a conversation: it made a title.
pub(super) fn marks(database: &Database) -> view::Result<BTreeSet<String>> {
    let values =
        TABLES.iter().filter(|it| !it.loses_unmarked).map(|it| database.distinct(it.name, it.column));
    Ok(values.collect::<view::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The tables of a newer schema that tie rows to threads by something other than an id, which no search would find.
pub(super) fn opaque_tables(database: &Database) -> view::Result<Vec<&str>> {
    let is_new = |name: &&str| TABLES.iter().all(|it| it.name != *name) && !BOOKMARKS.contains(name);
    let is_link = |column: &&String| {
        let stem = ["_id", "_key", "_ref"].iter().find_map(|it| column.strip_suffix(it)).unwrap_or(column);
        ["thread", "rollout", "session", "conversation"].iter().any(|word| stem.ends_with(word))
    };
    let mut opaque = BTreeSet::new();
    for table in database.content_tables().into_iter().filter(is_new) {
        for column in database.columns(table)?.iter().filter(is_link) {
            let has_no_id = |value: &String| split_at_uuid(value).is_none();
            database
                .rows(table, &[column], |row| opaque.extend(row.value(0).filter(has_no_id).map(|_| table)))?;
        }
    }
    Ok(opaque.into_iter().collect())
}
