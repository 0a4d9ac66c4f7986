//! A small Codex home: its logs and side files, without the databases that repeat them.

use std::io;
use std::path::Path;

use serde_json::json;

use super::files::{SECRET, days_ago, json_lines, timestamp, write};

pub const KEYPAD: &str = "019b3c70-5a10-7c21-8d4e-6f0a1b2c3d01";
const HELPER: &str = "019b3c70-6b20-7c21-8d4e-6f0a1b2c3d02";
const BYSTANDER: &str = "019a8e11-7c30-7c21-8d4e-6f0a1b2c3d03";
/// Codex's own delete took its log, and left its prompt.
const REMAINS: &str = "019a1f05-8d40-7c21-8d4e-6f0a1b2c3d04";

pub fn build(root: &Path) -> io::Result<()> {
    let secret = format!("Make the keypad accept {SECRET}.");
    let conversations = [
        (BYSTANDER, "Speed up the build", "/code/shop", 40, "Why does the build take ten minutes?"),
        (KEYPAD, "Program the keypad", "/code/keypad", 5, secret.as_str()),
        (HELPER, "Test the keypad", "/code/keypad", 5, &secret),
    ];
    let prompt = |id, time: u64, said| json!({"session_id": id, "ts": time / 1000, "text": said});
    let (mut history, mut names) =
        (vec![prompt(REMAINS, days_ago(100), "Rename the old tables.")], Vec::new());
    for (id, title, project, age, said) in conversations {
        let (time, at) = (days_ago(age), timestamp(days_ago(age)));
        let mut meta = json!({"id": id, "timestamp": at, "cwd": project, "source": "cli"});
        if id == HELPER {
            meta["source"] = json!({"subagent": {"thread_spawn": {"parent_thread_id": KEYPAD, "depth": 1}}});
        } else {
            history.push(prompt(id, time, said));
        }
        let log = json_lines(&[
            json!({"timestamp": at, "type": "session_meta", "payload": meta}),
            json!({"timestamp": at, "type": "event_msg", "payload": {"type": "user_message", "message": said}}),
        ]);
        let (folder, began) = (at[..10].replace('-', "/"), at[..19].replace(':', "-"));
        write(&root.join(format!("sessions/{folder}/rollout-{began}-{id}.jsonl")), log, time)?;
        names.push(json!({"id": id, "thread_name": title, "updated_at": at}));
    }
    let time = days_ago(5);
    write(&root.join(format!("shell_snapshots/{KEYPAD}.sh")), "export PWD=/code/keypad\n", time)?;
    write(&root.join("session_index.jsonl"), json_lines(&names), time)?;
    write(&root.join("session_index.jsonl.lock"), "", time)?;
    write(&root.join("history.jsonl"), json_lines(&history), time)
}
