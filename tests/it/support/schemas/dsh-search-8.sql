-- Written by dump.py from a real host's database. Do not edit.
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = wal;
PRAGMA application_id = 1146308689;
PRAGMA user_version = 8;
BEGIN;
CREATE VIRTUAL TABLE persisted_docs USING fts5( text, session_id UNINDEXED, seq UNINDEXED, type UNINDEXED, time UNINDEXED, surface UNINDEXED, codepoint_length UNINDEXED, tokenize = 'unicode61' );
CREATE TABLE persisted_sessions ( id TEXT PRIMARY KEY, version INTEGER NOT NULL, created_at INTEGER NOT NULL, cwd TEXT, parent_session TEXT, seed_length INTEGER, delegation_depth INTEGER, agent_preset TEXT, revision TEXT NOT NULL, generation INTEGER NOT NULL ) STRICT;
CREATE TABLE search_state ( singleton INTEGER PRIMARY KEY CHECK (singleton = 1), global_generation INTEGER NOT NULL ) STRICT;
COMMIT;
