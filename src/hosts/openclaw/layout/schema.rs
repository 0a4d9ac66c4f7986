//! The host's databases and tables: which there are, and whether we know their schemas.

use std::sync::LazyLock;

use crate::hosts::kit::Holds::{Messages, Text};
use crate::hosts::kit::Stage::{Listing, Record};
use crate::hosts::kit::*;

pub(crate) const STATE: &str = "state/openclaw.sqlite";
/// Where 2026.4 keeps what later moved into the state database.
pub(crate) const EARLY_STATE: [&str; 2] = ["tasks/runs.sqlite", "flows/registry.sqlite"];
/// Where 2026.5 keeps the plugins' rows.
pub(crate) const EARLY_PLUGIN_STATE: &str = "plugin-state/state.sqlite";
pub(crate) const AGENT_FILE: &str = "openclaw-agent.sqlite";

pub(crate) const META: &str = "schema_meta";
pub(crate) const NODES: &str = "session_nodes";
pub(crate) const WINDOWS: &str = "session_windows";
pub(crate) const EVENTS: &str = "transcript_events";
pub(crate) const ARCHIVES: &str = "session_transcript_archives";
pub(crate) const COLD_ARCHIVES: &str = "session_transcript_cold_archives";
pub(crate) const PENDING_INPUTS: &str = "session_pending_inputs";
const SEARCH: &str = "session_transcript_fts";
/// From 2026.9.6, this maps a session's id to its rows in the search table. Its trigger clears those.
const SEARCH_MAP: &str = "session_transcript_fts_rows";
pub(crate) const DELIVERIES: &str = "conversation_deliveries";
/// The chats of channels, which all of an agent's sessions share.
pub(crate) const PEERS: &str = "conversations";
pub(crate) const PEER_LINKS: &str = "session_conversations";
pub(crate) const INGRESS: &str = "channel_ingress_events";
pub(crate) const CLAIM_ORIGINS: &str = "memory_entry_origins";
pub(crate) const CACHE: &str = "cache_entries";
pub(crate) const AGENT_DATABASES: &str = "agent_databases";
pub(crate) const AUDIT: &str = "audit_events";
pub(crate) const REPLAYS: &str = "acp_replay_sessions";
pub(crate) const PLACEMENTS: &str = "worker_session_placements";
pub(crate) const REPLY_IMAGES: &str = "managed_outgoing_image_records";
pub(crate) const PLUGIN_STATE: &str = "plugin_state_entries";
pub(crate) const SANDBOXES: &str = "sandbox_registry_entries";
pub(crate) const WORKTREES: &str = "worktrees";
pub(crate) const SUBAGENT_RUNS: &str = "subagent_runs";
pub(crate) const TASKS: &str = "task_runs";
pub(crate) const TASK_DELIVERIES: &str = "task_delivery_state";
pub(crate) const FLOWS: &str = "flow_runs";
pub(crate) const CRON_JOBS: &str = "cron_jobs";
pub(crate) const CRON_RUNS: &str = "cron_run_logs";

const fn by_id(name: &'static str, stage: Stage) -> Table {
    Table::new(name, "session_id", Marks::Id, stage)
}

const fn by_key(name: &'static str, stage: Stage) -> Table {
    Table::new(name, "session_key", Marks::Session, stage)
}

/// The tables whose rows belong to one conversation, in whichever database they turn up. Many more cascade from these.
const TABLES: &[Table] = &[
    // First, so that it can be left out where the map spares us a scan of it.
    by_id(SEARCH, Listing),
    by_id(EVENTS, Listing).holding(Messages, &["event_json", "event_zstd"]),
    by_id(ARCHIVES, Listing).holding(Messages, &["archive_blob"]),
    by_id(COLD_ARCHIVES, Listing).holding(Messages, &["archive_blob"]),
    by_id(PENDING_INPUTS, Listing).holding(Messages, &[]),
    by_id("trajectory_runtime_events", Listing).holding(Text, &["event_json", "event_zstd"]),
    by_id(SEARCH_MAP, Listing),
    by_id(CLAIM_ORIGINS, Listing),
    by_id("context_engine_turn_outbox", Listing),
    by_id(WINDOWS, Listing),
    by_key(NODES, Listing).holding(Text, &[]),
    by_key("session_goal_operations", Listing),
    by_key("message_tool_run_outcomes", Listing),
    Table::new(DELIVERIES, "source_session_key", Marks::Session, Listing),
    by_key("acp_replay_events", Record).holding(Messages, &[]),
    by_key(REPLAYS, Record).holding(Text, &[]),
    by_key("acp_sessions", Record),
    by_key(AUDIT, Record),
    by_id(AUDIT, Record),
    by_key("command_log_entries", Record),
    by_key("commitments", Record),
    by_key(CRON_RUNS, Record),
    by_key("delivery_queue_entries", Record),
    by_key(REPLY_IMAGES, Record),
    by_key("session_state_events", Record),
    by_id("session_state_events", Record),
    by_key("session_state_heads", Record),
    by_key("session_upstream_links", Record),
    by_key("tui_last_sessions", Record),
    by_key(PLACEMENTS, Record),
    by_id(PLACEMENTS, Record),
    Table::new("current_conversation_bindings", "target_session_key", Marks::Session, Record),
    Table::new("operator_approvals", "source_session_key", Marks::Session, Record),
    Table::new("session_watch_cursors", "target_session_key", Marks::Session, Record),
    Table::new("session_watch_cursors", "watcher_session_key", Marks::Session, Record),
    // A job's prompt can name an upload.
    Table::new(CRON_JOBS, "job_id", Marks::Nobody, Record).holding(Messages, &[]),
];

pub(crate) struct MemoryTables {
    pub sources: &'static str,
    pub chunks: &'static str,
    pub words: &'static str,
    pub vectors: &'static str,
    pub embeddings: &'static str,
}

/// The memory index in 2026.4, and since.
pub(crate) const MEMORY: [MemoryTables; 2] = [
    MemoryTables {
        sources: "files",
        chunks: "chunks",
        words: "chunks_fts",
        vectors: "chunks_vec",
        embeddings: "embedding_cache",
    },
    MemoryTables {
        sources: "memory_index_sources",
        chunks: "memory_index_chunks",
        words: "memory_index_chunks_fts",
        vectors: "memory_index_chunks_vec",
        embeddings: "memory_embedding_cache",
    },
];

/// The tables that `places` cleans, and the credentials.
fn accounted_for() -> Vec<&'static str> {
    let mut tables =
        vec![CACHE, PEERS, PLUGIN_STATE, SANDBOXES, SUBAGENT_RUNS, TASKS, TASK_DELIVERIES, FLOWS];
    tables.extend(MEMORY.iter().flat_map(|it| [it.sources, it.chunks, it.words]));
    tables.extend(["auth_profile_store", "auth_profile_state"]);
    tables
}

fn followers(database: &Database) -> Vec<&'static str> {
    let mut tables =
        vec!["memory_index_paths_fts", "session_canonical_validation_pending", "memory_session_tombstones"];
    tables.extend(MEMORY.iter().map(|it| it.embeddings));
    tables.extend(database.has(SEARCH_MAP).then_some(SEARCH));
    tables
}

/// The table from which a session's search rows are deleted, by `session_id`.
pub(crate) fn search_rows(database: &Database) -> Option<&'static str> {
    [SEARCH_MAP, SEARCH].into_iter().find(|table| database.has(table))
}

pub(crate) fn describe(database: &Database, agent: Option<String>) -> Tables {
    Tables {
        place: database.place.clone(),
        // While an agent's sessions are in files, its database is only its memory index.
        is_derived: agent.is_some() && !database.has(NODES),
        agent,
        shared_with: Vec::new(),
        tables: if database.has(SEARCH_MAP) { &TABLES[1..] } else { TABLES },
        accounted_for: accounted_for(),
        followers: followers(database),
        is_cache: false,
        keeps_deleted_bytes: false,
    }
}

/// A database that the host has set aside. Its rows go as the original's do, and are nobody's messages.
pub(crate) fn describe_copy(database: &Database, agent: Option<String>) -> Tables {
    static AS_RECORDS: LazyLock<Vec<Table>> =
        LazyLock::new(|| TABLES.iter().map(|it| Table::new(it.name, it.column, it.marks, Record)).collect());
    Tables { is_derived: true, tables: &AS_RECORDS, ..describe(database, agent) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// An agent's memory index and, in the SQLite generation, its sessions.
    Agent,
    /// Records about all agents' sessions.
    State,
    /// The memory index of 2026.4.
    EarlyMemory,
    EarlyState,
}

/// Opens it, unless it is too new. One number covers several layouts, so each reader asks for what it needs.
pub(crate) fn open_checked(place: &Place, purpose: Purpose) -> view::Result<Option<Database>> {
    let Some(database) = Database::open(place)? else { return Ok(None) };
    let (newest, layout) = match purpose {
        Purpose::Agent if database.has(NODES) => (23, ""),
        // Some betas keep their sessions in other tables.
        Purpose::Agent => (1, " without the table session_nodes"),
        Purpose::State => (18, ""),
        Purpose::EarlyMemory | Purpose::EarlyState => (0, ""),
    };
    let mut version = database.pragma("user_version")?;
    if version == 0 && database.content_tables().is_empty() {
        return Ok(None);
    }
    database.rows_where(META, &["schema_version"], ("meta_key", "primary"), |row| {
        version = version.max(row.number(0))
    })?;
    if version > newest {
        let cause = format!("it has schema {version}, and the newest that we know{layout} is {newest}");
        return Err(Unreadable::unsupported(place, cause));
    }
    Ok(Some(database))
}
