-- Flow records: `flows/registry.sqlite` in OpenClaw 2026.4, and part of the state database since.
CREATE TABLE flow_runs (flow_id TEXT PRIMARY KEY, sync_mode, owner_key, status, goal);
