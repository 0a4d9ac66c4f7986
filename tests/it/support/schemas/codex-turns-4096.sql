-- Written by dump.py from a real host's database. Do not edit.
PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 4096;
BEGIN;
CREATE TABLE facts ( turn INTEGER NOT NULL REFERENCES turns(id) ON DELETE CASCADE, ordinal INTEGER NOT NULL, fact_index INTEGER NOT NULL, item_id TEXT, payload BLOB, PRIMARY KEY(turn,ordinal,fact_index) );
CREATE TABLE turns ( id INTEGER PRIMARY KEY, rollout TEXT NOT NULL, turn_id TEXT NOT NULL, position INTEGER NOT NULL, final_agent_ordinal INTEGER, UNIQUE(rollout,turn_id) );
CREATE INDEX private_turns ON turns(rollout) WHERE position<0;
CREATE INDEX unsupported ON facts(turn) WHERE payload IS NULL;
COMMIT;
