//! A small OpenClaw home, with `sessions.json`.

use std::io;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::files::{SECRET, days_ago, json_lines, timestamp, write};

pub const TRIP: &str = "agent:main:lisbon";
const CONTACT: &str = "agent:main:telegram:direct:4915";

pub fn build(root: &Path) -> io::Result<()> {
    let folder = root.join("agents").join("main").join("sessions");
    let secret = format!("The flat has {SECRET}.");
    let conversations = [
        ("agent:main:main", "0b5e11aa", "Everyday questions", 1, "What is on today?"),
        (TRIP, "9c2d47b3", "Trip to Lisbon", 3, &secret),
        ("agent:main:subagent:5f1c", "5f1c08de", "Write the arrival notes", 4, &secret),
        (CONTACT, "d81c3f60", "Ana, on Telegram", 9, "Is the shop open on Sunday?"),
        ("agent:main:weekly", "4a2a7e92", "周报草稿", 120, "帮我写这周的周报。"),
        ("agent:main:cron:news", "c7e3a001", "Morning news", 2, "Sum up the news."),
        ("agent:main:cron:news:run:c7e3a000", "c7e3a000", "Morning news", 30, "Sum up the news."),
    ];
    let mut index = Map::new();
    for (key, id, label, age, said) in conversations {
        let (file, time) = (folder.join(format!("{id}.jsonl")), days_ago(age));
        let rest = if key == CONTACT { small_talk(time) } else { String::new() };
        write(&file, transcript(id, time, said) + &rest, time)?;
        let mut entry = json!({"sessionId": id, "sessionFile": file.to_string_lossy(), "updatedAt": time, "label": label});
        if key.contains(":subagent:") {
            entry["spawnedBy"] = TRIP.into();
        }
        index.insert(key.into(), entry);
    }
    write(&folder.join("sessions.json"), format!("{:#}\n", json!(index)), days_ago(1))?;

    // The trip's other copies, and what the host's own delete left of an earlier chat.
    let time = days_ago(3);
    let trace = json!({"traceSchema": "openclaw-trajectory", "schemaVersion": 1, "source": "runtime",
        "sessionId": "9c2d47b3", "sessionKey": TRIP, "data": {"prompt": secret}});
    write(&folder.join("9c2d47b3.trajectory.jsonl"), json_lines(&[trace]), time)?;
    let reset = folder.join("9c2d47b3.jsonl.reset.2026-01-05T04-00-00.000Z");
    write(&reset, transcript("9c2d47b3", time, &secret), time)?;
    let deleted = folder.join("e81f6b20.jsonl.deleted.2026-01-02T18-30-00.000Z");
    write(&deleted, transcript("e81f6b20", days_ago(60), "Forget this one."), days_ago(60))
}

fn transcript(id: &str, time: u64, said: &str) -> String {
    let header = json!({"type": "session", "version": 3, "id": id, "timestamp": timestamp(time)});
    json_lines(&[header, message(time, "user", said)])
}

fn small_talk(time: u64) -> String {
    json_lines(&[
        message(time, "assistant", "Yes, from ten until two. Shall I put something aside for you?"),
        message(time, "user", "Two of the blue mugs, please."),
        message(time, "assistant", "Done. They are at the counter, under your name."),
    ])
}

fn message(time: u64, role: &str, text: &str) -> Value {
    json!({"type": "message", "timestamp": timestamp(time),
        "message": {"role": role, "content": [{"type": "text", "text": text}]}})
}
