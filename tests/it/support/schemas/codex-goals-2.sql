-- Written by dump.py from a real host's database. Do not edit.
PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
BEGIN;
CREATE TABLE _sqlx_migrations ( version BIGINT PRIMARY KEY, description TEXT NOT NULL, installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, success BOOLEAN NOT NULL, checksum BLOB NOT NULL, execution_time BIGINT NOT NULL );
CREATE TABLE thread_goal_continuation_deferrals ( thread_id TEXT PRIMARY KEY NOT NULL REFERENCES thread_goals(thread_id) ON DELETE CASCADE );
CREATE TABLE thread_goals ( thread_id TEXT PRIMARY KEY NOT NULL, goal_id TEXT NOT NULL, objective TEXT NOT NULL, status TEXT NOT NULL CHECK(status IN ( 'active', 'paused', 'blocked', 'usage_limited', 'budget_limited', 'complete' )), token_budget INTEGER, tokens_used INTEGER NOT NULL DEFAULT 0, time_used_seconds INTEGER NOT NULL DEFAULT 0, created_at_ms INTEGER NOT NULL, updated_at_ms INTEGER NOT NULL );
INSERT INTO _sqlx_migrations VALUES (2, '', 0, 1, x'', 0);
COMMIT;
