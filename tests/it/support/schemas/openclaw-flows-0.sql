-- Written by dump.py from a real host's database. Do not edit.
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
BEGIN;
CREATE TABLE flow_runs ( flow_id TEXT PRIMARY KEY, shape TEXT, sync_mode TEXT NOT NULL DEFAULT 'managed', owner_key TEXT NOT NULL, requester_origin_json TEXT, controller_id TEXT, revision INTEGER NOT NULL DEFAULT 0, status TEXT NOT NULL, notify_policy TEXT NOT NULL, goal TEXT NOT NULL, current_step TEXT, blocked_task_id TEXT, blocked_summary TEXT, state_json TEXT, wait_json TEXT, cancel_requested_at INTEGER, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, ended_at INTEGER );
CREATE INDEX idx_flow_runs_owner_key ON flow_runs(owner_key);
CREATE INDEX idx_flow_runs_status ON flow_runs(status);
CREATE INDEX idx_flow_runs_updated_at ON flow_runs(updated_at);
COMMIT;
