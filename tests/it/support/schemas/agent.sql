-- The parts of OpenClaw's agent schema 23 that a delete meets: its names, keys and cascades, with fewer columns.
PRAGMA user_version = 23;
CREATE TABLE schema_meta (meta_key TEXT PRIMARY KEY, role, schema_version, agent_id);
CREATE TABLE auth_profile_store (store_key TEXT PRIMARY KEY, store_json);
CREATE TABLE conversations (conversation_id TEXT PRIMARY KEY, label);
CREATE TABLE memory_session_tombstones (session_id TEXT PRIMARY KEY, agent_id, reason);

CREATE TABLE session_nodes (
  session_key TEXT PRIMARY KEY, current_session_id TEXT NOT NULL, entry_json TEXT NOT NULL,
  entry_valid INTEGER NOT NULL DEFAULT 1, updated_at INTEGER NOT NULL, status, parent_session_key, spawned_by,
  fork_source_session_key, label, display_name);
CREATE TABLE session_windows (
  session_id TEXT PRIMARY KEY, session_key TEXT NOT NULL REFERENCES session_nodes ON DELETE CASCADE,
  previous_session_id, updated_at);

-- These go with their node or window.
CREATE TABLE transcript_events (
  session_id TEXT NOT NULL REFERENCES session_windows ON DELETE CASCADE, seq INTEGER NOT NULL,
  event_json TEXT, created_at, event_zstd BLOB, event_utf8_bytes, PRIMARY KEY (session_id, seq));
CREATE TABLE transcript_event_identities (
  session_id TEXT, event_id TEXT, seq INTEGER, PRIMARY KEY (session_id, event_id),
  FOREIGN KEY (session_id, seq) REFERENCES transcript_events ON DELETE CASCADE);
CREATE TABLE trajectory_runtime_events (
  session_id TEXT REFERENCES session_windows ON DELETE CASCADE, seq INTEGER, event_json TEXT,
  PRIMARY KEY (session_id, seq));
CREATE TABLE session_transcript_cold_archives (
  session_id TEXT PRIMARY KEY REFERENCES session_windows ON DELETE CASCADE, archive_name, archive_sha256,
  storage, archive_blob BLOB);
CREATE TABLE session_pending_inputs (
  seq INTEGER PRIMARY KEY, session_key TEXT REFERENCES session_nodes ON DELETE CASCADE,
  session_id TEXT REFERENCES session_windows ON DELETE CASCADE, message_json, state);
CREATE TABLE session_progress_cards (
  session_key TEXT PRIMARY KEY REFERENCES session_nodes ON DELETE CASCADE, markdown);

-- These do not.
CREATE TABLE session_transcript_archives (
  session_id TEXT, generation TEXT, session_key TEXT, reason, encoding, archive_blob BLOB, archive_name,
  created_at, PRIMARY KEY (session_id, generation));
CREATE TABLE cache_entries (scope TEXT, key TEXT, value_json, blob BLOB, PRIMARY KEY (scope, key));
CREATE TABLE conversation_deliveries (
  operation_id TEXT PRIMARY KEY, conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
  source_session_key, reply_text);
CREATE TABLE context_engine_turn_outbox (advancement_key TEXT PRIMARY KEY, session_id, payload_json);
CREATE TABLE session_goal_operations (session_key TEXT, operation_id TEXT, session_id, result_json);
CREATE TABLE message_tool_run_outcomes (id INTEGER PRIMARY KEY, session_key, outcome);
CREATE TABLE memory_entry_origins (entry_key TEXT, agent_id TEXT, session_id TEXT, session_key);

CREATE VIRTUAL TABLE session_transcript_fts USING fts5(text, session_id UNINDEXED, message_id UNINDEXED);
CREATE TABLE session_transcript_fts_rows (id INTEGER PRIMARY KEY, session_id TEXT, message_id);
CREATE TRIGGER unindex_message AFTER DELETE ON session_transcript_fts_rows
BEGIN DELETE FROM session_transcript_fts WHERE rowid = OLD.id; END;

CREATE TABLE memory_index_sources (id INTEGER PRIMARY KEY, path TEXT, source TEXT, hash);
CREATE TABLE memory_index_chunks (
  chunk_rowid INTEGER PRIMARY KEY, id TEXT UNIQUE, path TEXT, source TEXT, hash, model, text);
CREATE TABLE memory_index_chunk_provenance (
  chunk_id TEXT PRIMARY KEY REFERENCES memory_index_chunks (id) ON DELETE CASCADE, origin_class);
CREATE TABLE memory_embedding_cache (provider, model, provider_key, hash, embedding);
CREATE VIRTUAL TABLE memory_index_chunks_fts USING fts5(text, id UNINDEXED, path UNINDEXED, source UNINDEXED);
CREATE TRIGGER index_chunk AFTER INSERT ON memory_index_chunks BEGIN
  INSERT INTO memory_index_chunks_fts (rowid, text, id, path, source)
  VALUES (NEW.chunk_rowid, NEW.text, NEW.id, NEW.path, NEW.source);
END;
CREATE TRIGGER unindex_chunk AFTER DELETE ON memory_index_chunks
BEGIN DELETE FROM memory_index_chunks_fts WHERE rowid = OLD.chunk_rowid; END;
CREATE VIRTUAL TABLE memory_index_paths_fts USING fts5(path, source UNINDEXED);
CREATE TRIGGER index_path AFTER INSERT ON memory_index_sources
BEGIN INSERT INTO memory_index_paths_fts (rowid, path, source) VALUES (NEW.id, NEW.path, NEW.source); END;
CREATE TRIGGER unindex_path AFTER DELETE ON memory_index_sources
BEGIN DELETE FROM memory_index_paths_fts WHERE rowid = OLD.id; END;
