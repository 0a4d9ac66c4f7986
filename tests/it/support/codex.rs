//! A home as Codex writes it. A thread is known by its id, and its text is the [`secret`] of that.

use std::cell::Cell;
use std::fs::File;

use super::*;

pub struct Codex {
    home: Home,
    /// Ids begin with the time, so each is later than the last.
    clock: Cell<u64>,
}

impl std::ops::Deref for Codex {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Codex {
    pub const STATE: &str = "root/state_5.sqlite";
    pub const ITEMS: &str = "root/thread_history_1.sqlite";
    pub const GOALS: &str = "root/goals_1.sqlite";
    pub const QUEUE: &str = "root/queue_1.sqlite";
    pub const LOGS: &str = "root/logs_2.sqlite";
    pub const HISTORY: &str = "root/history.jsonl";
    pub const NAMES: &str = "root/session_index.jsonl";
    pub const GATE: &str = "root/thread-writer-locks/.coordination.lock";
    pub const CWD: &str = WORKING_FOLDER;

    /// As 0.177.3, with only the state database.
    pub fn new() -> Self {
        let home = Self::without_databases();
        home.create_database(Self::STATE, CODEX_STATE_SCHEMA);
        [Self::NAMES, "root/session_index.jsonl.lock", Self::GATE]
            .iter()
            .for_each(|it| _ = home.write(it, ""));
        home
    }

    /// As 0.100.0.
    pub fn without_databases() -> Self {
        let home = Home::new("codex");
        home.write(Self::HISTORY, "");
        Self { home, clock: THEN.into() }
    }

    pub fn new_id(&self, name: &str) -> String {
        let time = format!("{:012x}", self.clock.replace(self.clock.get() + 1));
        format!("{}-{}-7{}", &time[..8], &time[8..], &uuid(name)[15..])
    }

    /// `ids` is a thread's id, or `<thread>_<rollout>`.
    pub fn rollout(ids: &str) -> String {
        format!("root/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{ids}.jsonl")
    }

    pub fn lock(id: &str) -> String {
        format!("root/thread-writer-locks/{id}.lock")
    }

    /// A line of a rollout, with its members in Codex's order.
    pub fn record(kind: &str, payload: impl std::fmt::Display) -> String {
        format!("{{\"timestamp\":\"{}\",\"type\":\"{kind}\",\"payload\":{payload}}}\n", rfc3339(THEN))
    }

    /// `links` come after the instructions, which are most of the line.
    pub fn header(id: &str, source: Value, links: Value) -> String {
        let start = json!({"id": id, "timestamp": rfc3339(THEN), "cwd": Self::CWD, "source": source});
        let instructions = json!({"base_instructions": {"text": "You are Codex. ".repeat(200)}});
        Self::record("session_meta", in_order(&[start, instructions, links]))
    }

    /// What the user typed: once as the model gets it, and once as an event.
    pub fn prompt(text: &str) -> String {
        let content = json!([{"type": "input_text", "text": text}]);
        let item = json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]});
        Self::record("response_item", json!({"type": "message", "role": "user", "content": content}))
            + &Self::record("event_msg", json!({"type": "item_completed", "item": item}))
    }

    pub fn tool_output(text: &str) -> String {
        Self::record("response_item", json!({"type": "function_call_output", "output": text}))
    }

    /// A rollout with a first prompt, and its row if there is a database.
    pub fn thread(&self, name: &str, source: Value, links: Value) -> String {
        let id = self.new_id(name);
        let (rollout, text) = (Self::rollout(&id), secret(&id));
        self.set_mtime(&self.write(&rollout, Self::header(&id, source, links) + &Self::prompt(&text)), THEN);
        if self.exists(Self::STATE) {
            self.database(Self::STATE).insert(json!([["threads", {
                "id": id, "rollout_path": self.abs(&rollout), "cwd": Self::CWD, "title": text,
                "first_user_message": text, "created_at": THEN / 1000, "updated_at": THEN / 1000,
            }]]));
        }
        id
    }

    /// One that was begun in the terminal.
    pub fn chat(&self, name: &str) -> String {
        let id = self.thread(name, "cli".into(), json!({}));
        self.append(Self::HISTORY, Self::history_line(&id, &secret(&id), THEN));
        id
    }

    pub fn subagent(&self, name: &str, parent: &str) -> String {
        let link = json!({"parent_thread_id": parent});
        let id = self.thread(name, json!({"subagent": {"thread_spawn": link}}), link);
        let edge = json!({"parent_thread_id": parent, "child_thread_id": id});
        self.database(Self::STATE).insert(json!([["thread_spawn_edges", edge]]));
        id
    }

    /// One with a full copy of its source.
    pub fn legacy_fork(&self, name: &str, source: &str) -> String {
        let id = self.thread(name, "cli".into(), json!({"forked_from_id": source, "history_mode": "legacy"}));
        self.log(&id, self.read(&Self::rollout(source)));
        id
    }

    /// One that reads its history from `base`, which is `source` or one of its later rollouts.
    pub fn paginated_fork(&self, name: &str, source: &str, base: &str) -> String {
        self.thread(
            name,
            "cli".into(),
            json!({"forked_from_id": source, "history_base": {"thread_id": base}}),
        )
    }

    /// Undoes a turn, which starts a second rollout. Gives the id of that.
    pub fn revert(&self, id: &str) -> String {
        let own = self.new_id(&format!("{id} reverted"));
        let header = Self::header(id, "cli".into(), json!({"history_base": {"thread_id": id}}));
        let rollout = self.write(&Self::rollout(&format!("{id}_{own}")), header + &Self::prompt(&secret(id)));
        self.set_mtime(&rollout, THEN);
        self.update(id, &format!("rollout_path = '{}'", self.abs(&rollout)));
        own
    }

    pub fn update(&self, id: &str, assignments: &str) {
        self.database(Self::STATE).execute(&format!("UPDATE threads SET {assignments} WHERE id = '{id}'"));
    }

    /// Adds to its first rollout.
    pub fn log(&self, id: &str, lines: impl AsRef<[u8]>) {
        self.append(&Self::rollout(id), lines);
        self.set_mtime(&Self::rollout(id), THEN);
    }

    pub fn history_line(id: &str, text: &str, at: u64) -> String {
        format!("{{\"session_id\":\"{id}\",\"ts\":{},\"text\":{}}}\n", at / 1000, json!(text))
    }

    pub fn name(&self, id: &str, name: &str) {
        self.append(
            Self::NAMES,
            jsonl(&[json!({"id": id, "thread_name": name, "updated_at": rfc3339(THEN)})]),
        );
    }

    /// A long paste, which only the user's message names. Gives its file.
    pub fn attachment(&self, id: &str) -> String {
        let file = self.write(&format!("root/attachments/{}/pasted-text.txt", uuid(id)), secret(id));
        self.log(id, Self::prompt(&format!("Read {}", self.abs(&file))));
        file
    }

    pub fn pasted_image(&self, id: &str) -> String {
        let file = self.write(&format!("tmp/codex-clipboard-{}.png", &sha256(id)[..6]), secret(id));
        let event = json!({"type": "user_message", "message": "", "local_images": [self.abs(&file)]});
        self.log(id, Self::record("event_msg", event));
        file
    }

    pub fn hook_output(&self, id: &str) -> String {
        self.write(&format!("tmp/hook_outputs/{id}/{}.txt", uuid("output")), secret(id))
    }

    /// In `memories` or `memories_v2`.
    pub fn summary(&self, folder: &str, id: &str) -> String {
        let path = format!("root/{folder}/rollout_summaries/2026-01-01-{}.md", &sha256(id)[..8]);
        self.write(&path, format!("thread_id: {id}\n\n{}\n", secret(id)))
    }

    /// What `codex delete` does to a thread that has only a rollout and its row: the words stay in free pages.
    pub fn host_delete(&self, id: &str) {
        self.remove(&Self::rollout(id));
        self.database(Self::STATE).execute(&format!(
            "PRAGMA secure_delete = OFF; DELETE FROM threads WHERE id = '{id}';
             DELETE FROM thread_spawn_edges WHERE '{id}' IN (parent_thread_id, child_thread_id)"
        ));
    }
}

/// A file under the lock that Rust programs take.
pub struct LockedFile(pub File);

impl Home {
    /// Makes the file if it is missing, and holds it open to append.
    pub fn lock_file(&self, relative: &str) -> LockedFile {
        let file = File::options().read(true).append(true).create(true).open(self.path(relative)).unwrap();
        file.lock().unwrap();
        LockedFile(file)
    }
}

impl Drop for LockedFile {
    // Closing is not enough: a child that another test is starting may have a copy of the descriptor.
    fn drop(&mut self) {
        let _wine_fails_although_it_unlocks = self.0.unlock();
    }
}
