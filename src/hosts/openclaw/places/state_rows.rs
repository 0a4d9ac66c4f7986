//! The rows of the state database that belong to one session.

use crate::hosts::openclaw::doomed::Doomed;
use crate::plan::{Plan, RowEdit, Stage};
use crate::view::{self, Database};

/// Each table with a column that holds its owner's key.
pub(super) const BY_KEY: [(&str, &str); 18] = [
    ("acp_replay_events", "session_key"),
    ("acp_replay_sessions", "session_key"),
    ("acp_sessions", "session_key"),
    ("audit_events", "session_key"),
    ("command_log_entries", "session_key"),
    ("commitments", "session_key"),
    ("cron_run_logs", "session_key"),
    ("current_conversation_bindings", "target_session_key"),
    ("delivery_queue_entries", "session_key"),
    ("managed_outgoing_image_records", "session_key"),
    ("operator_approvals", "source_session_key"),
    ("session_state_events", "session_key"),
    ("session_state_heads", "session_key"),
    ("session_upstream_links", "session_key"),
    ("session_watch_cursors", "target_session_key"),
    ("session_watch_cursors", "watcher_session_key"),
    ("tui_last_sessions", "session_key"),
    ("worker_session_placements", "session_key"),
];
/// The tables in which `session_id` is a transcript's id. Elsewhere it can mean something else.
const BY_ID: [&str; 3] = ["audit_events", "session_state_events", "worker_session_placements"];

/// In whichever database they turn up.
pub(super) fn plan(plan: &mut Plan, doomed: &Doomed, database: &Database) -> view::Result<()> {
    for (table, column) in BY_KEY {
        // A sweep's key may have other ids, which nothing proves deleted.
        if doomed.is_sweep() && BY_ID.contains(&table) {
            continue;
        }
        for key in database.distinct(table, column)? {
            if let Some(job) = doomed.job_of(&doomed.home.key(&key)) {
                plan.edit_rows(&[job], Stage::Records, &database.place, RowEdit::delete(table, column, &key));
            }
        }
    }
    for table in BY_ID {
        for id in database.distinct(table, "session_id")? {
            if let Some(jobs) = doomed.fate(None, &id).jobs_if_it_goes() {
                let edit = RowEdit::delete(table, "session_id", &id);
                plan.edit_rows(&jobs, Stage::Records, &database.place, edit);
            }
        }
    }
    Ok(())
}
