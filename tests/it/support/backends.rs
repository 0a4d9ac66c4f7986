//! The copy that Codex keeps of an OpenClaw conversation whose turns it ran.

use base64::Engine;

use super::*;

pub fn rollout_in(root: &str, thread: &str) -> String {
    format!("{root}/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{thread}.jsonl")
}

/// A Codex thread with a row and a rollout that both have `text`.
pub fn codex_thread(home: &Home, root: &str, seed: &str, text: &str) -> String {
    let (id, state) = (uuid(seed), format!("{root}/state_5.sqlite"));
    if !home.exists(&state) {
        home.create_database(&state, CODEX_STATE_SCHEMA);
        home.write(&format!("{root}/thread-writer-locks/.coordination.lock"), "");
    }
    let meta = json!({"type": "session_meta", "payload": {"id": id, "source": "vscode"}});
    let said = json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}});
    home.write(&rollout_in(root, &id), format!("{meta}\n{said}\n"));
    home.database(&state).insert(json!([["threads", {"id": id, "title": text, "updated_at_ms": THEN}]]));
    id
}

/// The plugin's three rows for a thread. Without a chat, a reset has dropped the binding.
pub fn bind_thread(home: &Home, chat: Option<&Chat>, root: &str, thread: &str) {
    let row = |namespace: &str, key: String, value: Value| {
        let row =
            json!({"plugin_id": "codex", "namespace": namespace, "entry_key": key, "value_json": value});
        home.database(STATE_DB)
            .execute(&format!("DELETE FROM plugin_state_entries WHERE entry_key = '{key}'"));
        home.database(STATE_DB).insert(json!([["plugin_state_entries", row]]));
    };
    let record = json!({"threadId": thread, "rolloutPath": format!("/moved/{}", rollout_in(root, thread))});
    if let Some(chat) = chat {
        let hash = base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(hex::decode(sha256(&chat.key)).unwrap());
        let value = json!({"sessionId": chat.id, "binding": record});
        row("app-server-thread-bindings", format!("session-key:main:{hash}"), value);
    }
    row("app-server-managed-threads", format!("sha256:{}", sha256(thread)), record.clone());
    row("session-catalog-resident.1f", format!("thread:{}", sha256(thread)), json!({"row": record}));
}
