-- What OpenClaw's state schemas 1 and 18 have in common, with fewer columns.
CREATE TABLE schema_meta (meta_key TEXT PRIMARY KEY, role, schema_version, agent_id);
CREATE TABLE audit_events (sequence INTEGER PRIMARY KEY, occurred_at, agent_id, session_key, session_id);
CREATE TABLE subagent_runs (
  run_id TEXT PRIMARY KEY, child_session_key, controller_session_key, requester_session_key, payload_json);
CREATE TABLE acp_sessions (session_key TEXT PRIMARY KEY, session_id, last_error);
CREATE TABLE acp_replay_sessions (session_id TEXT PRIMARY KEY, session_key);
CREATE TABLE acp_replay_events (
  session_id TEXT REFERENCES acp_replay_sessions ON DELETE CASCADE, seq, session_key, update_json);
CREATE TABLE delivery_queue_entries (queue_name, id, session_key, entry_json);
CREATE TABLE current_conversation_bindings (binding_key TEXT PRIMARY KEY, target_session_key, record_json);
CREATE TABLE managed_outgoing_image_records (attachment_id TEXT PRIMARY KEY, session_key, record_json);
CREATE TABLE plugin_state_entries (plugin_id, namespace, entry_key, value_json);
CREATE TABLE cron_jobs (store_key, job_id, name, job_json);
CREATE TABLE capture_events (id INTEGER PRIMARY KEY, session_id, data_text);
