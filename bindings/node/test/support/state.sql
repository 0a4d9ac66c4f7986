-- As much of OpenClaw 2026.7's state database as the Node and Python tests need.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE schema_meta (meta_key TEXT PRIMARY KEY, role TEXT, schema_version INTEGER, agent_id TEXT);
INSERT INTO schema_meta VALUES ('primary', 'global', 1, NULL);
CREATE TABLE acp_replay_sessions (session_id TEXT PRIMARY KEY, session_key TEXT);
CREATE TABLE acp_replay_events (
  session_id TEXT REFERENCES acp_replay_sessions (session_id) ON DELETE CASCADE,
  seq INTEGER,
  session_key TEXT,
  update_json TEXT
);
-- The caller's own work.
CREATE TABLE commits (n INTEGER PRIMARY KEY);
