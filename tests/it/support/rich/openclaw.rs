//! Everything that OpenClaw keeps of a conversation, in each generation.

use std::path::PathBuf;

use super::Generation::{OpenClawEarly, OpenClawFiles, OpenClawSqlite};
use super::*;

const EARLY_MEMORY: &str = "root/memory/main.sqlite";
const EARLY_TASKS: &str = "root/tasks/runs.sqlite";
const EARLY_RUNS: &str = "root/subagents/runs.json";
const BACKUP: &str = "root/agents/main/sessions/sessions.json.bak.1767225600000";
const USAGE: &str = "root/agents/main/sessions/.usage-cost-cache.json";
const CORPUS: &str = "memory/.dreams/session-corpus/2026-01-01.txt";
const CANDIDATES: &str = "root/workspace/memory/dreaming/light/2026-01-01.md";

/// The memory index of a file generation, and its tables of sources and of chunks.
fn memory_index(generation: Generation) -> [&'static str; 3] {
    match generation {
        OpenClawEarly => [EARLY_MEMORY, "files", "chunks"],
        _ => [AGENT_DB, "memory_index_sources", "memory_index_chunks"],
    }
}

pub struct OpenClawFixture {
    home: OpenClaw,
    generation: Generation,
}

/// 2026.4: sessions in files, with separate memory, task and flow databases.
pub fn early() -> OpenClawFixture {
    OpenClawFixture { home: empty(OpenClawEarly), generation: OpenClawEarly }
}

/// 2026.7: sessions in files, beside a state database.
pub fn files() -> OpenClawFixture {
    OpenClawFixture { home: empty(OpenClawFiles), generation: OpenClawFiles }
}

/// 2026.9.6: sessions in SQLite.
pub fn sqlite() -> OpenClawFixture {
    OpenClawFixture { home: empty(OpenClawSqlite), generation: OpenClawSqlite }
}

fn empty(generation: Generation) -> OpenClaw {
    if generation == OpenClawSqlite {
        let home = OpenClaw::sqlite();
        home.create_agent_db("work");
        home.write(&format!("root/workspace/{CORPUS}"), "");
        home.write(CANDIDATES, "# Light Sleep\n\n");
        return home;
    }
    let home = if generation == OpenClawFiles { OpenClaw::with_state_db() } else { OpenClaw::new() };
    if generation == OpenClawFiles {
        home.create_database(AGENT_DB, AGENT_1_SCHEMA);
    } else {
        home.create_database(EARLY_MEMORY, MEMORY_SCHEMA);
        home.create_database(EARLY_TASKS, TASKS_SCHEMA);
        home.write_json(EARLY_RUNS, &json!({"version": 2, "runs": {}}));
    }
    home.write(BACKUP, "{}");
    home.write_json(USAGE, &json!({"files": {}}));
    home
}

impl Fixture for OpenClawFixture {
    fn home(&self) -> &Home {
        &self.home
    }

    fn chat(&self, name: &str) -> String {
        match self.generation {
            OpenClawSqlite => self.home.node(name).key,
            _ => self.home.chat(name).key,
        }
    }

    fn id(&self, session: &str) -> String {
        Chat::named(session).id
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        let (name, parent) = (format!("subagent:{name}"), Chat::named(parent));
        match self.generation {
            OpenClawSqlite => self.home.subagent_node(&name, &parent).key,
            _ => self.home.subagent(&name, &parent).key,
        }
    }

    fn fork(&self, name: &str, source: &str) -> String {
        match self.generation {
            OpenClawSqlite => self.home.fork_node(name, &Chat::named(source)).key,
            _ => self.home.fork(name, &Chat::named(source)).key,
        }
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        Furnisher { home: &self.home, generation: self.generation, wants }.family(name, is_deleted)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        let (home, chat) = (&self.home, Chat::named(session));
        if self.generation == OpenClawSqlite {
            let database = home.database(&chat.agent_db());
            let seq = home.next_seq(&chat);
            database.insert(json!([["transcript_events", {
                "session_id": chat.id, "seq": seq, "event_json": message(text), "created_at": at,
            }]]));
            return database.execute(&format!(
                "UPDATE session_nodes SET updated_at = {at}, entry_json = json_set(entry_json, '$.updatedAt', {at})
                 WHERE session_key = '{session}'"
            ));
        }
        if !home.exists(&chat.transcript()) {
            home.write(&chat.transcript(), jsonl(&[chat.header()]));
        }
        home.append(&chat.transcript(), jsonl(&[message(text)]));
        home.edit_json(&chat.index(), |index| index[session]["updatedAt"] = at.into());
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        let (home, chat) = (&self.home, Chat::named(session));
        if self.generation != OpenClawSqlite {
            return Box::new(LockFile(home.path(&home.lock(&chat.transcript(), std::process::id()))));
        }
        let database = home.database(&chat.agent_db());
        database.insert(json!([
            ["session_pending_inputs", {"session_key": chat.key, "session_id": chat.id, "state": "queued"}],
        ]));
        Box::new(QueuedInput { database, _gateway: home.run_sqlite_gateway() })
    }

    fn essential_store(&self) -> Option<&'static str> {
        Some(if self.generation == OpenClawSqlite { AGENT_DB } else { INDEX })
    }

    fn edited_table(&self) -> Option<[&'static str; 2]> {
        let [database, _, chunks] = memory_index(self.generation);
        Some([database, chunks])
    }
}

struct LockFile(PathBuf);

impl Drop for LockFile {
    fn drop(&mut self) {
        // It is gone if a delete wrongly took it, which the test reports.
        let _ = std::fs::remove_file(&self.0);
    }
}

struct QueuedInput {
    database: Database,
    _gateway: rusqlite::Connection,
}

impl Drop for QueuedInput {
    fn drop(&mut self) {
        self.database.execute("DELETE FROM session_pending_inputs");
    }
}

struct Furnisher<'a> {
    home: &'a OpenClaw,
    generation: Generation,
    wants: &'a dyn Fn() -> bool,
}

impl Furnisher<'_> {
    fn family(&self, name: &str, is_deleted: bool) -> Family {
        let top = self.member(name, json!({}));
        let mut members = vec![top.clone()];
        for child in [format!("agent:work:subagent:{name}"), format!("subagent:{name}")] {
            if (self.wants)() {
                let parent = members.last().unwrap();
                let child = self.member(&child, json!({"spawnedBy": parent.key}));
                if (self.wants)() {
                    self.run_record(parent, &child);
                }
                members.push(child);
            }
        }
        if self.generation == OpenClawSqlite {
            self.maybe(Self::dream, &top);
        } else {
            self.maybe(Self::index_copy_and_usage, &top);
            self.maybe(Self::reply_image, &top);
            for chat in &members {
                self.maybe(|this, chat| drop(this.home.trajectory(chat)), chat);
            }
            if (self.wants)() && !is_deleted {
                self.home.fork(&format!("{name}-fork"), &top);
            }
        }
        self.maybe(Self::upload, &top);
        self.maybe(Self::memory, &top);
        // A sweep has no proof that an earlier id was deleted.
        if !is_deleted {
            self.maybe(Self::earlier_id, &top);
        }
        for chat in members.iter().filter(|_| is_deleted) {
            match self.generation {
                OpenClawSqlite => self.home.host_delete_node(chat),
                _ => self.home.host_delete(chat),
            };
        }
        Family::of(members.into_iter().map(|member| member.key))
    }

    fn maybe(&self, add: fn(&Self, &Chat), chat: &Chat) {
        if (self.wants)() {
            add(self, chat);
        }
    }

    fn member(&self, name: &str, fields: Value) -> Chat {
        let home = self.home;
        let chat = match self.generation {
            OpenClawSqlite => home.node_with(name, fields),
            _ => home.chat_with(name, fields),
        };
        if self.generation != OpenClawEarly && (self.wants)() {
            home.state_db().insert(json!([
                ["acp_replay_sessions", {"session_id": chat.id, "session_key": chat.key}],
                ["acp_replay_events", {"session_id": chat.id, "session_key": chat.key, "update_json": chat.secret}],
            ]));
        }
        chat
    }

    fn run_record(&self, parent: &Chat, child: &Chat) {
        let home = self.home;
        let folder = format!("root/workspace/.openclaw/attachments/{}", uuid(&child.id));
        home.write(&format!("{folder}/brief.txt"), &child.secret);
        let record = json!({
            "runId": child.id, "childSessionKey": child.key, "requesterSessionKey": parent.key,
            "task": child.secret, "attachmentsDir": home.abs(&folder),
        });
        let task = json!(["task_runs", {
            "task_id": child.id, "runtime": "subagent", "requester_session_key": parent.key,
            "owner_key": parent.key, "child_session_key": child.key, "task": child.secret, "status": "succeeded",
        }]);
        if self.generation == OpenClawEarly {
            home.database(EARLY_TASKS).insert(json!([task]));
            home.edit_json(EARLY_RUNS, |file| file["runs"][&child.id] = record);
        } else {
            home.state_db().insert(json!([task, ["subagent_runs", {
                "run_id": child.id, "child_session_key": child.key, "requester_session_key": parent.key,
                "payload_json": record,
            }]]));
        }
    }

    /// In files, only a trajectory outside the root ties it to the key.
    fn earlier_id(&self, chat: &Chat) {
        let (home, old) = (self.home, chat.with_id(&uuid(&format!("earlier {}", chat.key))));
        if self.generation == OpenClawSqlite {
            return home.window(&old);
        }
        home.write(&old.file(&format!(".jsonl.reset.{STAMP}")), old.transcript_text());
        let trajectory = home.write(&format!("traces/{}.jsonl", old.id), old.trajectory_text());
        home.pointer(&old, &home.abs(&trajectory));
    }

    fn index_copy_and_usage(&self, chat: &Chat) {
        let home = self.home;
        home.edit_json(BACKUP, |index| index[&chat.key] = home.entry(chat));
        home.edit_json(USAGE, |cache| cache["files"][home.abs(&chat.transcript())] = json!({"size": 1}));
    }

    fn upload(&self, chat: &Chat) {
        let (home, id) = (self.home, uuid(&format!("upload {}", chat.key)));
        let (name, link) = (format!("notes---{id}.txt"), format!("media://inbound/notes---{id}.txt"));
        home.write(&format!("root/media/inbound/{name}"), &chat.secret);
        if self.generation == OpenClawSqlite {
            home.write(
                &format!("root/workspace/media/inbound/openclaw-staged-{id}/input-{name}"),
                &chat.secret,
            );
            home.state_db().insert(json!([
                ["acp_replay_sessions", {"session_id": id, "session_key": chat.key}],
                ["acp_replay_events", {"session_id": id, "session_key": chat.key, "update_json": link}],
            ]));
            home.compressed_event(chat, &link);
        } else {
            home.append(&chat.transcript(), jsonl(&[message(&link)]));
        }
    }

    fn reply_image(&self, chat: &Chat) {
        let (home, id) = (self.home, uuid(&format!("reply {}", chat.key)));
        let original = home.write(&format!("root/media/outgoing/originals/{id}.png"), &chat.secret);
        let record = json!({"sessionKey": chat.key, "original": {"path": home.abs(&original)}});
        home.write_json(&format!("root/media/outgoing/records/{id}.json"), &record);
    }

    fn memory(&self, chat: &Chat) {
        let path = match self.generation {
            OpenClawSqlite => return self.home.index_memory(&chat.memory_path(), &chat.secret),
            OpenClawEarly => format!("sessions/{}.jsonl", chat.id),
            _ => chat.memory_path(),
        };
        let [database, sources, chunks] = memory_index(self.generation);
        let chunk = json!({"id": sha256(&path), "path": path, "source": "sessions", "text": chat.secret});
        self.home.database(database).insert(json!([
            [sources, {"path": path, "source": "sessions"}], [chunks, chunk], [format!("{chunks}_fts"), chunk],
        ]));
    }

    fn dream(&self, Chat { key, id, secret, .. }: &Chat) {
        let (home, corpus) = (self.home, format!("root/workspace/{CORPUS}"));
        home.append(&corpus, format!("[main/sessions/main/{id}#L2] User: {secret}\n"));
        let line = home.read_text(&corpus).lines().count();
        home.append(
            CANDIDATES,
            format!("- Candidate: User: {secret}\n  - evidence: {CORPUS}:{line}-{line}\n"),
        );
        let claim = format!("memory:claim:{}", &sha256(secret)[..12]);
        let recall =
            json!({"key": claim, "path": CORPUS, "startLine": line, "endLine": line, "snippet": secret});
        home.state_db().insert(json!([["plugin_state_entries", {
            "plugin_id": "memory-core", "namespace": "short-term-recall", "entry_key": sha256(&claim),
            "value_json": {"version": 1, "key": claim, "value": recall},
        }]]));
        home.agent_db().insert(json!([["memory_entry_origins", {
            "entry_key": claim, "agent_id": "main", "session_id": id, "session_key": key,
        }]]));
    }
}
