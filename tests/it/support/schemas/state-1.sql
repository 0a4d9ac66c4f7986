-- What state schema 1 (OpenClaw 2026.7) adds to state.sql.
PRAGMA user_version = 1;
INSERT INTO schema_meta VALUES ('primary', 'global', 1, NULL);
CREATE TABLE cron_run_logs (store_key, job_id, seq, ts, summary, session_id, session_key, entry_json);
CREATE TABLE commitments (id TEXT PRIMARY KEY, session_key, record_json);
CREATE TABLE command_log_entries (id TEXT PRIMARY KEY, session_key, entry_json);
CREATE TABLE sandbox_registry_entries (container_name TEXT PRIMARY KEY, session_key, entry_json);
CREATE TABLE tui_last_sessions (scope_key TEXT PRIMARY KEY, session_key);
