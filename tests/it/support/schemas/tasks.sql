-- Task records: `tasks/runs.sqlite` in OpenClaw 2026.4, and part of the state database since.
CREATE TABLE task_runs (
  task_id TEXT PRIMARY KEY, runtime, source_id, requester_session_key, owner_key, child_session_key,
  parent_flow_id, run_id, label, task, status, progress_summary);
CREATE TABLE task_delivery_state (
  task_id TEXT PRIMARY KEY REFERENCES task_runs ON DELETE CASCADE, requester_origin_json);
