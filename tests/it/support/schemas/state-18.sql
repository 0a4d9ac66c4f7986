-- What state schema 18 (OpenClaw 2026.9.6) adds to state.sql.
PRAGMA user_version = 18;
INSERT INTO schema_meta VALUES ('primary', 'global', 18, NULL);
CREATE TABLE agent_databases (agent_id, path, schema_version);
CREATE TABLE session_state_events (sequence INTEGER PRIMARY KEY, session_key, session_id, summary);
CREATE TABLE session_state_heads (session_key, agent_id);
CREATE TABLE session_watch_cursors (watcher_session_key, target_session_key);
CREATE TABLE session_upstream_links (session_key, agent_id, upstream_ref_json);
CREATE TABLE worker_session_placements (session_id TEXT PRIMARY KEY, session_key, state, turn_claim_owner);
CREATE TABLE operator_approvals (
  approval_id TEXT PRIMARY KEY, source_session_key, source_session_id, presentation_json);
