//! OpenClaw homes with sessions in files.

use super::*;

pub const SESSIONS: &str = "root/agents/main/sessions";
pub const INDEX: &str = "root/agents/main/sessions/sessions.json";
/// A time as OpenClaw writes it in an archive's name.
pub const STAMP: &str = "2026-01-01T00-00-00.000Z";

pub struct OpenClaw(pub Home);

impl std::ops::Deref for OpenClaw {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.0
    }
}

/// A conversation that a builder wrote.
#[derive(Clone, Debug)]
pub struct Chat {
    pub key: String,
    pub id: String,
    pub secret: String,
    /// Its agent's sessions folder.
    pub dir: String,
}

impl Chat {
    /// Names a conversation, and writes nothing. `name` is a whole key, or the rest of a key of `main`.
    pub fn named(name: &str) -> Self {
        let key = if name.starts_with("agent:") { name.into() } else { format!("agent:main:{name}") };
        let dir = format!("root/agents/{}/sessions", key.split(':').nth(1).unwrap());
        Self { id: uuid(&key), secret: secret(&key), key, dir }
    }

    /// The same key under another id, as before a reset.
    pub fn with_id(&self, id: &str) -> Self {
        Self { id: id.into(), ..self.clone() }
    }

    pub fn file(&self, suffix: &str) -> String {
        format!("{}/{}{suffix}", self.dir, self.id)
    }

    pub fn transcript(&self) -> String {
        self.file(".jsonl")
    }

    pub fn index(&self) -> String {
        format!("{}/sessions.json", self.dir)
    }

    pub fn header(&self) -> Value {
        json!({"type": "session", "version": 3, "id": self.id, "timestamp": "2026-01-01T00:00:00.000Z"})
    }

    pub fn transcript_text(&self) -> String {
        jsonl(&[self.header(), message(&self.secret)])
    }

    pub fn trajectory_text(&self) -> String {
        jsonl(&[json!({
            "traceSchema": "openclaw-trajectory", "schemaVersion": 1, "source": "runtime",
            "type": "session.started", "ts": "2026-01-01T00:00:00.000Z",
            "sessionId": self.id, "sessionKey": self.key, "data": {"prompt": self.secret},
        })])
    }
}

/// A UUID that depends only on `seed`.
pub fn uuid(seed: &str) -> String {
    let hex = sha256(format!("uuid {seed}"));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}

/// A transcript line.
pub fn message(text: &str) -> Value {
    json!({
        "type": "message", "id": &sha256(text)[..8], "timestamp": "2026-01-01T00:00:00.000Z",
        "message": {"role": "user", "content": text, "timestamp": THEN},
    })
}

impl OpenClaw {
    pub fn new() -> Self {
        let home = Home::new("openclaw");
        home.write("root/openclaw.json", "{}\n");
        Self(home)
    }

    /// A transcript and its index entry. See [`Chat::named`].
    pub fn chat(&self, name: &str) -> Chat {
        self.chat_with(name, json!({}))
    }

    /// The same, with more fields in the entry.
    pub fn chat_with(&self, name: &str, fields: Value) -> Chat {
        let chat = Chat::named(name);
        self.add(&chat, fields);
        chat
    }

    pub fn subagent(&self, name: &str, parent: &Chat) -> Chat {
        self.chat_with(name, json!({"spawnedBy": parent.key}))
    }

    /// A fork, whose transcript repeats its parent's text.
    pub fn fork(&self, name: &str, parent: &Chat) -> Chat {
        let fork = self.chat_with(name, json!({"parentSessionKey": parent.key, "forkedFromParent": true}));
        let header = merged(fork.header(), json!({"parentSession": self.abs(&parent.transcript())}));
        self.write(&fork.transcript(), jsonl(&[header, message(&parent.secret), message(&fork.secret)]));
        fork
    }

    pub fn add(&self, chat: &Chat, fields: Value) {
        self.write(&chat.transcript(), chat.transcript_text());
        self.set_entry(chat, merged(self.entry(chat), fields));
    }

    /// The index entry that the host would write.
    pub fn entry(&self, chat: &Chat) -> Value {
        json!({
            "sessionId": chat.id, "sessionFile": self.abs(&chat.transcript()), "updatedAt": THEN,
            "label": format!("About {}", chat.secret), "status": "done",
        })
    }

    pub fn set_entry(&self, chat: &Chat, entry: Value) {
        if !self.exists(&chat.index()) {
            self.write(&chat.index(), "{}");
        }
        self.edit_json(&chat.index(), |index| index[&chat.key] = entry);
    }

    pub fn drop_entry(&self, chat: &Chat) {
        self.edit_json(&chat.index(), |index| drop(index.as_object_mut().unwrap().remove(&chat.key)));
    }

    /// The keys of a keyed index, sorted.
    pub fn keys(&self, index: &str) -> Vec<String> {
        sorted(&self.read_json(index).as_object().unwrap().keys().collect::<Vec<_>>())
    }

    /// A trajectory beside the transcript, and its pointer. Returns both paths.
    pub fn trajectory(&self, chat: &Chat) -> [String; 2] {
        let trajectory = self.write(&chat.file(".trajectory.jsonl"), chat.trajectory_text());
        let pointer = self.pointer(chat, &self.abs(&trajectory));
        [trajectory, pointer]
    }

    pub fn pointer(&self, chat: &Chat, runtime_file: &str) -> String {
        let pointer = json!({
            "traceSchema": "openclaw-trajectory-pointer", "schemaVersion": 1,
            "sessionId": chat.id, "runtimeFile": runtime_file,
        });
        self.write_json(&chat.file(".trajectory-path.json"), &pointer)
    }

    /// What the host's `sessions.delete` does. Returns the archive's path.
    pub fn host_delete(&self, chat: &Chat) -> String {
        self.drop_entry(chat);
        self.rename(&chat.transcript(), &chat.file(&format!(".jsonl.deleted.{STAMP}")))
    }

    /// A transcript or index lock, as the process `pid` would write it.
    pub fn lock(&self, locked_file: &str, pid: u32) -> String {
        let mut lock = json!({"pid": pid, "createdAt": now_text()});
        if let Some(ticks) = start_time(pid) {
            lock["starttime"] = ticks.into();
        }
        self.write_json(&format!("{locked_file}.lock"), &lock)
    }

    /// Makes this process the home's running gateway.
    pub fn run_gateway(&self) -> String {
        self.gateway_lock(&self.host_temp_name(), std::process::id())
    }

    pub fn gateway_lock(&self, temp_name: &str, pid: u32) -> String {
        let config = self.abs("root/openclaw.json");
        let mut lock = json!({"pid": pid, "createdAt": now_text(), "configPath": config});
        if let Some(ticks) = start_time(pid) {
            lock["startTime"] = ticks.into();
        }
        self.write_json(&format!("tmp/{temp_name}/gateway.{}.lock", &sha256(&config)[..8]), &lock)
    }

    /// The name of the folder for the gateway's locks.
    pub fn host_temp_name(&self) -> String {
        #[cfg(unix)]
        return format!("openclaw-{}", std::os::unix::fs::MetadataExt::uid(&self.root().metadata().unwrap()));
        #[cfg(not(unix))]
        return "openclaw".into();
    }
}

/// A pid that no process has: it is above the limit of Linux and macOS, and far above what Windows hands out.
pub const DEAD_PID: u32 = 2_000_000_000;

fn now_text() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string()
}

/// Field 22 of `/proc/<pid>/stat`, which the host records only on Linux.
fn start_time(pid: u32) -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
}
