//! A small DeepSeek Harness home.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::files::{SECRET, days_ago, json_lines, write};

pub const ALARM: &str = "session-7d41";
const HELPER: &str = "b20e93c5";
const BYSTANDER: &str = "session-e6f8";

pub fn build(root: &Path) -> io::Result<()> {
    let secret = format!("The office has {SECRET}.");
    let conversations = [
        (ALARM, "Script the office alarm", 2, secret.as_str()),
        (HELPER, "Test the alarm script", 2, &secret),
        (BYSTANDER, "修复登录页面的样式", 45, "登录按钮没有对齐。"),
    ];
    for (id, title, age, said) in conversations {
        let time = days_ago(age);
        let mut header = json!({"type": "session", "version": 4, "id": id, "createdAt": time, "cwd": "/app",
            "isSeeded": false, "delegationDepth": 0});
        if id == HELPER {
            header["parentSession"] = ALARM.into();
            header["origin"] = "subagent".into();
            header["delegationDepth"] = 1.into();
        }
        let events = [
            json!({"type": "user/message", "seq": 0, "time": time,
                "data": {"role": "user", "content": [{"type": "text", "text": said}]}}),
            json!({"type": "session/title", "seq": 1, "time": time, "data": {"title": title}}),
        ];
        let log = [frame(&[header])?, frame(&events)?].concat();
        write(&root.join(format!("sessions/--app--/{id}/session.v4.jsonl.zstd")), log, time)?;

        let checkpoint = json!({"version": 7, "record": {
            "identity": {"formatVersion": 4, "createdAt": time, "cwd": "/app"},
            "rows": {"title": {"ver": 1, "seq": 1, "val": title},
                "titleInput": {"ver": 3, "seq": 1, "val": {"first": {"seq": 0, "text": said}}}}}});
        write(
            &root.join(format!("storages/session_projcache/sessions/{id}.json")),
            checkpoint.to_string(),
            time,
        )?;
    }
    let workspaces = json!({"unit": {"name": "workspace", "version": 2},
        "global": {"initialized": true, "workspaceIds": ["app"], "archivedSessionIds": [], "pinnedSessionIds": [ALARM]},
        "tables": {"workspaces": {"app": {"path": "/app", "title": "app", "sessionIds": [ALARM, BYSTANDER]}}}});
    write(&root.join("storages/workspace.json"), format!("{workspaces:#}\n"), days_ago(2))
}

fn frame(lines: &[Value]) -> io::Result<Vec<u8>> {
    zstd::encode_all(json_lines(lines).as_bytes(), 0)
}
