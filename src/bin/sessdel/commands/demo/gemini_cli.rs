//! A small Gemini CLI home.

use std::io;
use std::path::Path;

use serde_json::json;

use super::files::{SECRET, days_ago, json_lines, timestamp, write};

pub const LETTER: &str = "8a41c6f2-7d03-4b95-a1e8-52f9c0d7b601";
const HELPER: &str = "2e97b5d0-c418-4f6a-93b7-e60a8d1c4f02";
const BYSTANDER: &str = "d53f08ab-61e9-42c7-8b05-9f7e3a2c6d03";

pub fn build(root: &Path) -> io::Result<()> {
    let (project, secret) = (root.join("tmp/letters"), format!("Write to the cleaner about {SECRET}."));
    let conversations = [
        (BYSTANDER, 15, "Draft a note to the landlord."),
        (LETTER, 7, secret.as_str()),
        (HELPER, 7, &secret),
    ];
    let mut history = Vec::new();
    for (id, age, said) in conversations {
        let (time, at) = (days_ago(age), timestamp(days_ago(age)));
        let log = json_lines(&[
            json!({"sessionId": id, "projectHash": "5e1f", "startTime": at, "lastUpdated": at}),
            json!({"id": "1", "timestamp": at, "type": "user", "content": [{"text": said}]}),
        ]);
        let name = match id {
            HELPER => format!("{LETTER}/{id}"),
            _ => format!("session-{}-{}", at[..16].replace(':', "-"), &id[..8]),
        };
        write(&project.join(format!("chats/{name}.jsonl")), log, time)?;
        history.extend((id != HELPER).then(|| json!({"sessionId": id, "message": said, "timestamp": at})));
    }
    let tag = json!({"history": [{"role": "user", "parts": [{"text": secret}]}]});
    write(&project.join("checkpoint-cleaner.json"), tag.to_string(), days_ago(7))?;
    write(&project.join("logs.json"), format!("{:#}", json!(history)), days_ago(7))?;
    write(&project.join(".project_root"), "/code/letters", days_ago(15))
}
