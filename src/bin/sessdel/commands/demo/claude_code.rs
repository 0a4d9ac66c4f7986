//! A small Claude Code home.

use std::io;
use std::path::Path;

use serde_json::json;

use super::files::{SECRET, days_ago, json_lines, timestamp, write};

pub const GUIDE: &str = "3f6b2a90-41c7-4e58-9a0d-7c15e2b84f01";
const HELPER: &str = "a7c41e9";
const BYSTANDER: &str = "c81d5e24-90ab-4f36-b7e2-0d4a6c193f02";
/// Claude Code's own clean-up took its transcript, and left its prompt.
const REMAINS: &str = "5e09b7d3-2c68-4a1f-8e94-b3f7a0d25c03";

pub fn build(root: &Path) -> io::Result<()> {
    let secret = format!("Tell the guests about {SECRET}.");
    let prompt = |id, project, time, said| json!({"display": said, "pastedContents": {}, "timestamp": time, "project": project, "sessionId": id});
    let mut history = vec![prompt(REMAINS, "/code/shop", days_ago(100), "Explain this stack trace.")];
    let conversations = [
        (BYSTANDER, "Fix the checkout", "/code/shop", 20, "The basket forgets its items."),
        (GUIDE, "Write the guest guide", "/code/guide", 6, secret.as_str()),
    ];
    for (id, title, project, age, said) in conversations {
        let (folder, time) = (root.join("projects").join(project.replace('/', "-")), days_ago(age));
        let message = |record: &str| {
            json!({"type": "user", "uuid": format!("{record}{}", &id[8..]), "sessionId": id, "cwd": project,
                "timestamp": timestamp(time), "message": {"role": "user", "content": said}})
        };
        let title = json!({"type": "custom-title", "customTitle": title, "sessionId": id});
        write(&folder.join(format!("{id}.jsonl")), json_lines(&[message("00000001"), title]), time)?;
        history.push(prompt(id, project, time, said));
        if id == GUIDE {
            let task = json_lines(&[message("00000002")]);
            write(&folder.join(format!("{id}/subagents/agent-{HELPER}.jsonl")), task, time)?;
            write(
                &root.join(format!("file-history/{id}/5d1f0c2e@v1")),
                format!("# Guide\n\nUse {SECRET}.\n"),
                time,
            )?;
        }
    }
    write(&root.join("history.jsonl"), json_lines(&history), days_ago(6))
}
