//! OpenClaw homes with databases: the state database of 2026.7, and the SQLite sessions of 2026.9.6.

use super::*;

pub const AGENT_DB: &str = "root/agents/main/agent/openclaw-agent.sqlite";
pub const STATE_DB: &str = "root/state/openclaw.sqlite";
/// The least that the schema accepts beside a compressed event.
pub const NAVIGATION: &str = r#"{"version": 1, "report": {"kind": "canonical"}, "navigation": {}, "reset": {},
    "model": {}, "modelBytes": 0, "modelWithoutCheckpointBytes": 0, "withoutCustomDataBytes": 0}"#;

impl Chat {
    pub fn agent(&self) -> &str {
        self.key.split(':').nth(1).unwrap()
    }

    pub fn agent_db(&self) -> String {
        format!("root/agents/{}/agent/openclaw-agent.sqlite", self.agent())
    }

    /// The path by which the memory index knows its transcript.
    pub fn memory_path(&self) -> String {
        format!("sessions/{}/{}.jsonl", self.agent(), self.id)
    }
}

impl OpenClaw {
    /// 2026.7: sessions in files, beside a state database.
    pub fn with_state_db() -> Self {
        let home = Self::new();
        home.create_database(STATE_DB, STATE_1_SCHEMA);
        home
    }

    /// 2026.9.6: sessions in SQLite. Add conversations with [`Self::node`].
    pub fn sqlite() -> Self {
        let home = Self::new();
        home.create_database(STATE_DB, STATE_18_SCHEMA);
        home.create_agent_db("main");
        home.write(&home.sqlite_gateway_lock(), "");
        home
    }

    /// 2026.8.2: the same, with no compressed events and no map of the search rows.
    pub fn early_sqlite() -> Self {
        let home = Self::new();
        home.create_database(STATE_DB, STATE_15_SCHEMA);
        home.create_database(AGENT_DB, AGENT_19_SCHEMA);
        home.write(&home.sqlite_gateway_lock(), "");
        home
    }

    pub fn create_agent_db(&self, agent: &str) {
        let path = format!("agents/{agent}/agent/openclaw-agent.sqlite");
        let schema = format!("{AGENT_23_SCHEMA} UPDATE schema_meta SET agent_id = '{agent}'");
        self.create_database(&format!("root/{path}"), &schema).insert(json!([
            ["auth_profile_store", {"store_key": "primary", "store_json": {"key": "a credential"}}],
        ]));
        self.state_db().insert(json!([
            ["agent_databases", {"agent_id": agent, "path": path, "schema_version": 23}],
        ]));
    }

    pub fn agent_db(&self) -> Database {
        self.database(AGENT_DB)
    }

    pub fn state_db(&self) -> Database {
        self.database(STATE_DB)
    }

    /// A conversation in SQLite: its node, window, events, search row and audit row. See [`Chat::named`].
    pub fn node(&self, name: &str) -> Chat {
        self.node_with(name, json!({}))
    }

    /// The same, with more fields in the entry. The node's columns follow them, as in the host.
    pub fn node_with(&self, name: &str, fields: Value) -> Chat {
        let chat = Chat::named(name);
        let label = format!("About {}", chat.secret);
        let entry = json!({"sessionId": chat.id, "updatedAt": THEN, "label": label, "status": "done"});
        let entry = merged(entry, fields);
        self.database(&chat.agent_db()).insert(json!([["session_nodes", {
            "session_key": chat.key, "current_session_id": chat.id, "entry_json": entry,
            "updated_at": entry["updatedAt"], "status": entry["status"], "label": entry["label"],
            "display_name": entry["displayName"], "spawned_by": entry["spawnedBy"],
            "parent_session_key": entry["parentSessionKey"],
            "fork_source_session_key": entry["forkSource"]["sessionKey"],
        }]]));
        self.window(&chat);
        self.audit(&chat);
        chat
    }

    pub fn subagent_node(&self, name: &str, parent: &Chat) -> Chat {
        self.node_with(name, json!({"spawnedBy": parent.key, "parentSessionKey": parent.key}))
    }

    /// A fork, whose events repeat its parent's text.
    pub fn fork_node(&self, name: &str, parent: &Chat) -> Chat {
        let source = json!({"sessionKey": parent.key, "sessionId": parent.id});
        let fork = self.node_with(name, json!({"parentSessionKey": parent.key, "forkSource": source}));
        self.compressed_event(&fork, &parent.secret);
        fork
    }

    /// One id of a key, with its transcript.
    pub fn window(&self, chat: &Chat) {
        let Chat { key, id, secret, .. } = chat;
        let search_row = i64::from_str_radix(&sha256(id)[..12], 16).unwrap();
        let database = self.database(&chat.agent_db());
        database.insert(json!([
            ["session_windows", {"session_id": id, "session_key": key, "updated_at": THEN}],
            ["transcript_events", {"session_id": id, "seq": 0, "event_json": chat.header(), "created_at": THEN}],
            ["transcript_events", {"session_id": id, "seq": 1, "event_json": message(secret), "created_at": THEN}],
            ["transcript_event_identities", {"session_id": id, "event_id": "e1", "seq": 1}],
            ["trajectory_runtime_events", {"session_id": id, "seq": 0, "event_json": chat.trajectory_text()}],
            ["session_transcript_fts", {"rowid": search_row, "session_id": id, "text": secret}],
        ]));
        if !database.query("PRAGMA table_info(session_transcript_fts_rows)").is_empty() {
            database.insert(json!([["session_transcript_fts_rows", {"id": search_row, "session_id": id}]]));
        }
    }

    /// One more message, stored as the host stores a long one.
    pub fn compressed_event(&self, chat: &Chat, text: &str) {
        let database = self.database(&chat.agent_db());

        let event = message(&format!("{text} ").repeat(100)).to_string();
        database.insert(json!([["transcript_events", {
            "session_id": chat.id, "seq": self.next_seq(chat), "created_at": THEN,
            "event_zstd": blob(zstd_frame(&event)), "event_utf8_bytes": event.len(),
            "navigation_json": NAVIGATION,
        }]]));
    }

    pub fn next_seq(&self, chat: &Chat) -> usize {
        let events = format!("SELECT 1 FROM transcript_events WHERE session_id = '{}'", chat.id);
        self.database(&chat.agent_db()).query(&events).len()
    }

    pub fn audit(&self, chat: &Chat) {
        self.state_db().insert(json!([["audit_events", {
            "agent_id": chat.agent(), "session_key": chat.key, "session_id": chat.id, "occurred_at": THEN,
        }]]));
    }

    /// Puts a file's text in the memory index of 2026.9.6.
    pub fn index_memory(&self, path: &str, text: &str) {
        let source = if path.starts_with("sessions/") { "sessions" } else { "memory" };
        let (id, hash) = (sha256(path), sha256(text));
        self.agent_db().insert(json!([
            ["memory_index_sources", {"path": path, "source": source}],
            ["memory_index_chunks", {"id": id, "path": path, "source": source, "hash": hash, "text": text}],
            ["memory_index_chunk_provenance", {"chunk_id": id}],
        ]));
        self.agent_db().execute(&format!(
            "INSERT OR IGNORE INTO memory_embedding_cache (provider, model, provider_key, hash, embedding, updated_at)
             VALUES ('mock', 'embed', 'key', '{hash}', x'00', {THEN})"
        ));
    }

    /// What `sessions.delete` does in 2026.9.6. Returns the archive file's path.
    pub fn host_delete_node(&self, chat: &Chat) -> String {
        let generation = &sha256(&chat.id)[..32];
        let name = format!("{}.jsonl.deleted.{STAMP}.{generation}.zst", chat.id);
        let archive = zstd_frame(chat.transcript_text());
        let database = self.database(&chat.agent_db());
        database.insert(json!([["session_transcript_archives", {
            "session_id": chat.id, "generation": generation, "session_key": chat.key, "reason": "deleted",
            "encoding": "zstd", "archive_blob": blob(&archive), "archive_name": name, "created_at": THEN,
        }]]));
        database.execute(&format!(
            "DELETE FROM session_transcript_fts_rows WHERE session_id = '{}';
             DELETE FROM session_nodes WHERE session_key = '{}'",
            chat.id, chat.key
        ));
        self.write(&format!("{}/{name}", chat.dir), archive)
    }

    /// Holds the lock that a 2026.9.6 gateway holds, until the result is dropped.
    pub fn run_sqlite_gateway(&self) -> rusqlite::Connection {
        let lock = self.database(&self.sqlite_gateway_lock()).open();
        lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE").unwrap();
        lock
    }

    fn sqlite_gateway_lock(&self) -> String {
        format!("root/tmp/{}/gateway.state.lock.sqlite", self.host_temp_name())
    }
}
