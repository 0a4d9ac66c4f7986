//! A home as opencode writes it. A conversation is known by its id, and its text is the [`secret`] of that.

use std::cell::Cell;

use super::*;

pub struct Opencode {
    home: Home,
    /// Each message is later than the last.
    clock: Cell<u64>,
}

impl std::ops::Deref for Opencode {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Opencode {
    pub const DATABASE: &str = "root/opencode.db";
    pub const HISTORY: &str = "state/prompt-history.jsonl";
    pub const PINS: &str = "state/session.json";

    /// As 1.19.5.
    pub fn new() -> Self {
        let home = Self::without_database();
        home.create_database(Self::DATABASE, OPENCODE_SCHEMA).insert(json!([["project", {"id": "app"}]]));
        home
    }

    /// As 1.1.65.
    pub fn without_database() -> Self {
        let mut home = Home::new("opencode");
        home.extra_roots.push(home.path("state"));
        home.write("root/storage/migration", "2");
        home.write(Self::HISTORY, "");
        home.write_json(Self::PINS, &json!({"pinned": []}));
        Self { home, clock: (THEN - DAY).into() }
    }

    pub fn id(name: &str) -> String {
        format!("ses_{}", &sha256(name)[..26])
    }

    pub fn tick(&self) -> u64 {
        self.clock.replace(self.clock.get() + 1)
    }

    pub fn db(&self) -> Database {
        self.database(Self::DATABASE)
    }

    /// A row with no message.
    pub fn row(&self, name: &str, fields: Value) -> String {
        let id = Self::id(name);
        let row = json!({
            "id": id, "project_id": "app", "slug": name, "directory": self.abs("app"), "title": secret(&id),
            "time_created": self.tick(), "time_updated": THEN,
        });
        self.db().insert(json!([["session", merged(row, fields)], ["event_sequence", {"aggregate_id": id}]]));
        id
    }

    /// One that `opencode run` began, which adds nothing to the history.
    pub fn headless(&self, name: &str, fields: Value) -> String {
        let id = self.row(name, fields);
        self.prompt(&id, &secret(&id));
        id
    }

    /// One that was begun in the terminal.
    pub fn chat(&self, name: &str) -> String {
        let id = self.headless(name, json!({}));
        self.append(Self::HISTORY, Self::history_line(&secret(&id)));
        id
    }

    pub fn subagent(&self, name: &str, parent: &str) -> String {
        self.headless(name, json!({"parent_id": parent}))
    }

    /// Its copied messages have new ids and their old times.
    pub fn fork(&self, name: &str, source: &str) -> String {
        let id = self.headless(name, json!({}));
        self.db().execute(&format!(
            "INSERT INTO message SELECT id || '{name}', '{id}', time_created, time_updated, data
               FROM message WHERE session_id = '{source}';
             INSERT INTO part SELECT id || '{name}', message_id || '{name}', '{id}', time_created, time_updated, data
               FROM part WHERE session_id = '{source}'"
        ));
        id
    }

    /// A message with one part, and the event that repeats that.
    pub fn message(&self, id: &str, data: Value, part: Value) {
        let time = self.tick();
        let message = format!("msg_{time}");
        self.db().insert(json!([
            ["message", {"id": message, "session_id": id, "time_created": time, "data": data}],
            ["part", {"id": format!("prt_{time}"), "message_id": message, "session_id": id, "data": part}],
            ["event", {"id": format!("evt_{time}"), "aggregate_id": id, "seq": time, "data": {"part": part}}],
        ]));
    }

    pub fn prompt(&self, id: &str, text: &str) {
        self.message(id, json!({"role": "user"}), json!({"type": "text", "text": text}));
    }

    pub fn reply(&self, id: &str, part: Value) {
        self.message(id, json!({"role": "assistant", "time": {"created": THEN, "completed": THEN}}), part);
    }

    /// A prompt in the terminal.
    pub fn type_in(&self, id: &str, text: &str) {
        self.prompt(id, text);
        self.append(Self::HISTORY, Self::history_line(text));
    }

    pub fn history_line(input: &str) -> String {
        jsonl(&[json!({"input": input, "parts": [], "mode": "normal"})])
    }

    pub fn update(&self, id: &str, assignments: &str) {
        self.db().execute(&format!("UPDATE session SET {assignments} WHERE id = '{id}'"));
    }

    pub fn pin(&self, id: &str) {
        self.edit_json(Self::PINS, |pins| pins["pinned"].as_array_mut().unwrap().push(id.into()));
    }

    pub fn output_file(&self, id: &str) -> String {
        self.write(&format!("root/tool-output/tool_{}", &id[4..]), secret(id))
    }

    /// A long output, which only a part's field names. Gives its file.
    pub fn output(&self, id: &str) -> String {
        let file = self.output_file(id);
        self.reply(id, json!({"type": "tool", "state": {"metadata": {"outputPath": self.abs(&file)}}}));
        file
    }

    pub fn plan_name(&self, id: &str) -> String {
        self.db()
            .query(&format!("SELECT time_created || '-' || slug || '.md' FROM session WHERE id = '{id}'"))
            .concat()
    }

    pub fn diff(&self, id: &str) -> String {
        self.write_json(&format!("root/storage/session_diff/{id}.json"), &json!([{"after": secret(id)}]))
    }

    /// In the JSON store, with one prompt. Gives the files of the session, the message and the part.
    pub fn in_files(&self, id: &str, fields: Value) -> [String; 3] {
        let created = self.tick();
        let info = json!({
            "id": id, "slug": "old", "projectID": "app", "directory": self.abs("app"), "title": secret(id),
            "time": {"created": created, "updated": THEN},
        });
        let session = self.write_json(&format!("root/storage/session/app/{id}.json"), &merged(info, fields));
        let [message, part] = self.file_message(id, self.tick(), json!({"type": "text", "text": secret(id)}));
        [session, message, part]
    }

    pub fn file_message(&self, id: &str, time: u64, part: Value) -> [String; 2] {
        let name = format!("msg_{time}{}", &id[4..10]);
        let message = json!({"id": name, "sessionID": id, "role": "user", "time": {"created": time}});
        let part = merged(json!({"id": "prt_1", "sessionID": id, "messageID": name}), part);
        [
            self.write_json(&format!("root/storage/message/{id}/{name}.json"), &message),
            self.write_json(&format!("root/storage/part/{name}/prt_1.json"), &part),
        ]
    }

    /// What `opencode session delete` does: the words stay in free pages.
    pub fn host_delete(&self, id: &str) {
        self.db().execute(&format!(
            "PRAGMA secure_delete = OFF; DELETE FROM session WHERE id = '{id}';
             DELETE FROM event_sequence WHERE aggregate_id = '{id}'"
        ));
    }

    /// Has the database open, as an idle terminal does, until the result is dropped.
    pub fn run(&self) -> Running {
        Running::new(self.path(Self::DATABASE))
    }

    /// A reply that has no end yet.
    pub fn begin_reply(&self, id: &str) {
        let (time, data) = (self.tick(), json!({"role": "assistant", "time": {"created": THEN}}));
        let row = json!({"id": format!("msg_{time}"), "session_id": id, "time_created": time, "data": data});
        self.db().insert(json!([["message", row]]));
    }
}

/// A connection, and on Unix a lock like its own that outlives a snapshot: to close a file drops a POSIX lock.
pub struct Running {
    _connection: rusqlite::Connection,
    #[cfg(unix)]
    index: std::fs::File,
}

impl Running {
    fn new(path: std::path::PathBuf) -> Self {
        let connection = rusqlite::Connection::open(&path).unwrap();
        connection.execute_batch("SELECT count(*) FROM session").unwrap();
        #[cfg(unix)]
        let index = std::fs::File::open(path.with_extension("db-shm")).unwrap();
        let running = Self {
            _connection: connection,
            #[cfg(unix)]
            index,
        };
        #[cfg(unix)]
        running.lock(libc::F_RDLCK as _);
        running
    }

    #[cfg(unix)]
    #[allow(unsafe_code)]
    fn lock(&self, kind: libc::c_short) {
        use std::os::fd::AsRawFd;
        // SAFETY: all zeroes is a valid `flock`, the descriptor is open, and the lock outlives the call.
        let result = unsafe {
            let lock = libc::flock { l_type: kind, l_start: 128, l_len: 1, ..std::mem::zeroed() };
            libc::fcntl(self.index.as_raw_fd(), libc::F_OFD_SETLK, &lock)
        };
        assert_eq!(result, 0);
    }
}

#[cfg(unix)]
impl Drop for Running {
    // Closing is not enough: a child that another test is starting may have a copy of the descriptor.
    fn drop(&mut self) {
        self.lock(libc::F_UNLCK as _);
    }
}
