//! The schemas of real hosts' databases, as `dump.py` wrote them.

/// OpenClaw 2026.4.23.
pub const MEMORY_SCHEMA: &str = include_str!("openclaw-memory-0.sql");
pub const TASKS_SCHEMA: &str = include_str!("openclaw-tasks-0.sql");
pub const FLOWS_SCHEMA: &str = include_str!("openclaw-flows-0.sql");

/// OpenClaw 2026.7.1-2.
pub const AGENT_1_SCHEMA: &str = include_str!("openclaw-agent-1.sql");
pub const STATE_1_SCHEMA: &str = include_str!("openclaw-state-1.sql");

/// OpenClaw 2026.8.2.
pub const AGENT_19_SCHEMA: &str = include_str!("openclaw-agent-19.sql");
pub const STATE_15_SCHEMA: &str = include_str!("openclaw-state-15.sql");

/// OpenClaw 2026.9.6.
pub const AGENT_23_SCHEMA: &str = include_str!("openclaw-agent-23.sql");
pub const STATE_18_SCHEMA: &str = include_str!("openclaw-state-18.sql");

/// DSH 0.2.1.
pub const SEARCH_SCHEMA: &str = include_str!("dsh-search-8.sql");

/// Codex 0.177.3. `memories_v2_1.sqlite` has the schema of `memories_1.sqlite`.
pub const CODEX_STATE_SCHEMA: &str = include_str!("codex-state-64.sql");
pub const CODEX_HISTORY_SCHEMA: &str = include_str!("codex-history-10.sql");
pub const CODEX_TURNS_SCHEMA: &str = include_str!("codex-turns-4096.sql");
pub const CODEX_GOALS_SCHEMA: &str = include_str!("codex-goals-2.sql");
pub const CODEX_QUEUE_SCHEMA: &str = include_str!("codex-queue-2.sql");
pub const CODEX_MEMORIES_SCHEMA: &str = include_str!("codex-memories-2.sql");
pub const CODEX_LOGS_SCHEMA: &str = include_str!("codex-logs-2.sql");

/// Codex 0.145.0. It has the same goals and logs, and none of the other databases.
pub const CODEX_STATE_42_SCHEMA: &str = include_str!("codex-state-42.sql");
pub const CODEX_MEMORIES_1_SCHEMA: &str = include_str!("codex-memories-1.sql");

/// Codex 0.120.0, which keeps its memories in the state database, and 0.110.0, which keeps its logs there too.
pub const CODEX_STATE_24_SCHEMA: &str = include_str!("codex-state-24.sql");
pub const CODEX_STATE_18_SCHEMA: &str = include_str!("codex-state-18.sql");

/// opencode 1.19.5.
pub const OPENCODE_SCHEMA: &str = include_str!("opencode-38.sql");
