//! A gateway of OpenClaw 2026.9. It keeps its database open, and each act is one transaction.

use std::fs::File;
use std::os::fd::AsRawFd;

use rusqlite::{Connection, OptionalExtension};

use super::model::*;
use crate::support::*;

pub struct Gateway9 {
    running: Option<Running>,
    home: OpenClaw,
    pub chats: Chats,
    at_start: Snapshot,
}

struct Running {
    database: Connection,
    /// After the database: closing any descriptor of a file drops this process's locks on it.
    wal_index: File,
    _gateway_lock: Connection,
}

impl Running {
    /// Whether another process holds one of the WAL's eight locks for writing.
    /// For some of them SQLite spins for ten seconds, whatever its timeout, and the delete stands still meanwhile.
    #[allow(unsafe_code)]
    fn is_locked_out(&self) -> bool {
        let mut lock =
            libc::flock { l_type: libc::F_RDLCK as _, l_whence: 0, l_start: 120, l_len: 8, l_pid: 0 };
        // SAFETY: the file is open, and `lock` outlives the call.
        assert_eq!(unsafe { libc::fcntl(self.wal_index.as_raw_fd(), libc::F_GETLK, &mut lock) }, 0);
        i32::from(lock.l_type) != libc::F_UNLCK
    }
}

fn traces(chat: &Chat, text: &str) -> Vec<Trace> {
    let id = &chat.id;
    vec![
        Trace::Rows(format!("session_nodes WHERE current_session_id = '{id}'")),
        Trace::Rows(format!("transcript_events WHERE session_id = '{id}' AND instr(event_json, '{text}')")),
        Trace::Rows(format!("session_transcript_fts WHERE session_id = '{id}' AND text = '{text}'")),
    ]
}

impl Gateway9 {
    fn database(&self) -> &Connection {
        &self.running.as_ref().unwrap().database
    }

    fn execute(&self, sql: &str) {
        self.database().execute_batch(sql).expect(sql);
    }

    fn listed(&self, chat: &Chat) -> Option<Chat> {
        let sql = "SELECT current_session_id FROM session_nodes WHERE session_key = ?1";
        let id: Option<String> =
            self.database().query_row(sql, [&chat.key], |row| row.get(0)).optional().unwrap();
        id.map(|id| chat.with_id(&id))
    }

    /// Makes the chat's id the current one of its key, in a new node if the key has none.
    fn open_window(&self, chat: &Chat, fields: Value) {
        let Chat { key, id, .. } = chat;
        let entry = merged(json!({"sessionId": id}), fields);
        self.execute(&format!(
            "INSERT INTO session_nodes (session_key, current_session_id, entry_json, updated_at,
                 spawned_by, parent_session_key, fork_source_session_key)
             SELECT '{key}', '{id}', entry, 0,
                 entry ->> 'spawnedBy', entry ->> 'parentSessionKey', entry ->> '$.forkSource.sessionKey'
             FROM (SELECT '{entry}' AS entry) WHERE true
             ON CONFLICT DO UPDATE SET current_session_id = '{id}', entry_json = json_patch(entry_json, '{entry}');
             INSERT INTO session_windows (session_id, session_key, created_at, updated_at)
             VALUES ('{id}', '{key}', {NOW}, {NOW});
             INSERT INTO transcript_events (session_id, seq, event_json, created_at) VALUES ('{id}', 0, '{}', {NOW})",
            chat.header()
        ));
    }

    fn say(&self, chat: &Chat, text: &str) -> Vec<Trace> {
        let Chat { key, id, .. } = chat;
        self.execute(&format!(
            "INSERT INTO transcript_events (session_id, seq, event_json, created_at)
             SELECT '{id}', max(seq) + 1, '{}', {NOW} FROM transcript_events WHERE session_id = '{id}';
             INSERT INTO session_transcript_fts_rows (session_id) VALUES ('{id}');
             INSERT INTO session_transcript_fts (rowid, session_id, text) VALUES (last_insert_rowid(), '{id}', '{text}');
             UPDATE session_nodes SET updated_at = {NOW}, entry_json = json_set(entry_json, '$.updatedAt', {NOW})
             WHERE session_key = '{key}'",
            message(text)
        ));
        traces(chat, text)
    }

    fn write(&self, act: Act, text: &str) -> Option<Commit> {
        let subject = self.chats.subject(act);
        let chat = match (act, self.listed(subject)) {
            (Act::New, _) | (Act::MessageToTarget, None) => {
                let chat = subject.with_id(&uuid(text));
                self.open_window(&chat, json!({}));
                chat
            }
            (_, listed) => listed?,
        };
        let Chat { key, id, .. } = &chat;
        let traces = match act {
            Act::Fork => {
                let fork = Chat::named(text);
                let source = json!({"sessionKey": key, "sessionId": id});
                self.open_window(&fork, json!({"parentSessionKey": key, "forkSource": source}));
                self.execute(&format!(
                    "INSERT INTO transcript_events
                         (session_id, seq, event_json, created_at, event_zstd, event_utf8_bytes, navigation_json)
                     SELECT '{}', seq, event_json, created_at, event_zstd, event_utf8_bytes, navigation_json
                     FROM transcript_events WHERE session_id = '{id}' AND seq > 0",
                    fork.id
                ));
                let mut traces = self.say(&fork, text);
                if *id == subject.id && self.home.exists(&self.chats.upload) {
                    traces.push(Trace::File(self.chats.upload.clone()));
                }
                traces
            }
            Act::Spawn => {
                let child = Chat::named(&format!("subagent:{text}"));
                self.open_window(&child, json!({"spawnedBy": key, "parentSessionKey": key}));
                self.say(&child, text)
            }
            Act::Rewrite => {
                self.execute(&format!(
                    "UPDATE session_nodes SET display_name = '{text}',
                         entry_json = json_set(entry_json, '$.displayName', '{text}')"
                ));
                vec![Trace::Rows(format!(
                    "session_nodes WHERE session_key = '{key}' AND display_name = '{text}'"
                ))]
            }
            _ => self.say(&chat, text),
        };
        Some(Commit { owner: self.chats.owner(act, id), traces })
    }
}

impl Model for Gateway9 {
    fn new() -> Self {
        let home = OpenClaw::sqlite();
        let target = home.node("a");
        let subagent = home.subagent_node("subagent:a1", &target);
        let (chats, attached) = Chats::new(&home, target, subagent, home.node("b"));
        home.compressed_event(&chats.target, &attached);
        Self { running: None, at_start: home.snapshot(), home, chats }
    }

    fn home(&self) -> &Home {
        &self.home
    }

    fn request(&self) -> Value {
        json!({"sessions": [self.chats.target.key]})
    }

    fn planned(&self) -> Vec<Trace> {
        let chats = [&self.chats.target, &self.chats.subagent];
        chats.into_iter().flat_map(|chat| traces(chat, &chat.secret)).collect()
    }

    fn bystander(&self) -> Vec<Trace> {
        traces(&self.chats.bystander, &self.chats.bystander.secret)
    }

    fn secrets(&self) -> Vec<String> {
        vec![self.chats.target.secret.clone(), self.chats.subagent.secret.clone()]
    }

    fn start(&mut self) {
        self.running = None;
        self.home.restore(&self.at_start);
        let database = self.home.agent_db().open();
        database.execute_batch("BEGIN IMMEDIATE; COMMIT").unwrap();
        let wal_index = File::open(self.home.path(&format!("{AGENT_DB}-shm"))).unwrap();
        self.running = Some(Running { database, wal_index, _gateway_lock: self.home.run_sqlite_gateway() });
    }

    fn begin(&mut self, _: Act) -> bool {
        let is_free = !self.running.as_ref().unwrap().is_locked_out();
        if is_free {
            self.execute("BEGIN IMMEDIATE");
        }
        is_free
    }

    /// None: every act holds the write lock.
    fn unguarded(&self, _: Act) -> Vec<String> {
        Vec::new()
    }

    fn commit(&mut self, act: Act, text: &str) -> Option<Commit> {
        let commit = self.write(act, text);
        // A trigger clears the mark on each entry that changes.
        self.execute("UPDATE session_nodes SET entry_valid = 1 WHERE entry_valid = 0; COMMIT");
        commit
    }
}
