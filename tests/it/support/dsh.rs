//! DeepSeek Harness homes.

use super::*;

pub const PROJECT: &str =
    if cfg!(windows) { "root/sessions/--C-work-app--" } else { "root/sessions/--work-app--" };
pub const WORKSPACE: &str = "root/storages/workspace.json";
pub const CHECKPOINTS: &str = "root/storages/session_projcache/sessions";

pub struct Dsh(pub Home);

impl std::ops::Deref for Dsh {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.0
    }
}

/// A session that a builder wrote.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub secret: String,
    pub dir: String,
    pub header: Value,
}

impl Session {
    /// Names a session, and writes nothing.
    pub fn named(id: &str) -> Self {
        let header = json!({
            "type": "session", "version": 4, "id": id, "createdAt": THEN,
            "cwd": WORKING_FOLDER, "isSeeded": false, "delegationDepth": 0,
        });
        Self { id: id.into(), secret: secret(id), dir: format!("{PROJECT}/{}", encode_id(id)), header }
    }

    pub fn log(&self) -> String {
        format!("{}/session.v4.jsonl.zstd", self.dir)
    }

    pub fn lock(&self) -> String {
        format!("{}/session.lock", self.dir)
    }

    pub fn checkpoint(&self) -> String {
        format!("{CHECKPOINTS}/{}.json", self.id)
    }

    fn has_checkpoint(&self) -> bool {
        self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    }

    /// The files that [`Dsh::add`] writes.
    pub fn files(&self) -> Vec<String> {
        [self.log(), self.lock()]
            .into_iter()
            .chain(self.has_checkpoint().then(|| self.checkpoint()))
            .collect()
    }

    pub fn title(&self) -> String {
        format!("About {}", self.secret)
    }

    fn events(&self) -> [Value; 2] {
        [user_message(&self.secret), event("session/title", json!({"title": self.title()}))]
    }

    pub fn plain_log(&self) -> String {
        format!("{}\n{}", self.header, jsonl(&self.events()))
    }

    /// The header in a frame of its own, then a frame of events.
    pub fn compressed_log(&self) -> Vec<u8> {
        [zstd_frame(format!("{}\n", self.header)), zstd_frame(jsonl(&self.events()))].concat()
    }
}

pub fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "seq": 1, "time": THEN, "data": data})
}

pub fn user_message(text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    event("user/message", json!({"role": "user", "source": {"kind": "user"}, "content": content}))
}

pub fn catalog_event(child: &Session) -> Value {
    event("subagent/catalog", json!({"version": 0, "childId": child.id, "mode": "continuable"}))
}

fn encode_id(id: &str) -> String {
    let only_dots = matches!(id, "." | "..");
    let encode = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if !only_dots && (byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) => {
            char::from(byte).to_string()
        }
        _ => format!("~{unit:04X}"),
    };
    id.encode_utf16().map(encode).collect()
}

impl Dsh {
    pub fn new() -> Self {
        let home = Home::new("dsh");
        home.mkdir(PROJECT);
        let workspace = json!({
            "unit": {"name": "workspace", "version": 2},
            "global": {"workspaceIds": ["w1"], "archivedSessionIds": [], "pinnedSessionIds": []},
            "tables": {"workspaces": {"w1": {"path": WORKING_FOLDER, "title": "app", "sessionIds": []}}},
        });
        home.write_json(WORKSPACE, &workspace);
        Self(home)
    }

    /// A conversation: its log, lock file, checkpoint and place in the workspace.
    pub fn chat(&self, id: &str) -> Session {
        self.chat_with(id, json!({}))
    }

    /// The same, with more fields in the header.
    pub fn chat_with(&self, id: &str, header: Value) -> Session {
        let mut session = Session::named(id);
        session.header = merged(session.header, header);
        self.add(&session);
        session
    }

    pub fn subagent(&self, id: &str, parent: &Session) -> Session {
        let header = json!({"parentSession": parent.id, "origin": "subagent", "delegationDepth": 1});
        let child = self.chat_with(id, header);
        self.log_events(parent, &[catalog_event(&child)]);
        child
    }

    /// A user's fork, which inherits every event that its parent has now.
    pub fn fork(&self, id: &str, parent: &Session) -> Session {
        let fork = self.chat_with(id, json!({"parentSession": parent.id, "isSeeded": true}));
        let parent_log = String::from_utf8(zstd::decode_all(&self.read(&parent.log())[..]).unwrap()).unwrap();
        self.write(&fork.log(), zstd_frame(format!("{}\n", fork.header)));
        self.append(&fork.log(), zstd_frame(parent_log.split_once('\n').unwrap().1));
        self.log_events(&fork, &[event("session/end-seed", json!({"inherited": true}))]);
        self.log_events(&fork, &fork.events());
        fork
    }

    pub fn add(&self, session: &Session) {
        self.write(&session.log(), session.compressed_log());
        self.write(&session.lock(), "");
        if session.has_checkpoint() {
            let rows = json!({
                "title": {"ver": 1, "seq": 1, "val": session.title()},
                "sessionListMetadata": {"ver": 1, "seq": 1, "val": {"blank": false, "lastPromptAt": THEN}},
            });
            let record = json!({"identity": {"formatVersion": 4, "createdAt": THEN}, "rows": rows});
            self.write_json(&session.checkpoint(), &json!({"version": 7, "record": record}));
        }
        if session.header["origin"] != "subagent" {
            self.edit_json(WORKSPACE, |store| {
                let ids = store["tables"]["workspaces"]["w1"]["sessionIds"].as_array_mut().unwrap();
                ids.push(session.id.as_str().into());
            });
        }
    }

    pub fn log_events(&self, session: &Session, events: &[Value]) {
        self.append(&session.log(), zstd_frame(jsonl(events)));
    }

    pub fn workspace_ids(&self) -> Vec<String> {
        let ids = self.read_json(WORKSPACE)["tables"]["workspaces"]["w1"]["sessionIds"].take();
        serde_json::from_value(ids).unwrap()
    }

    /// Holds the session's write lock, as a DSH that has it open does, until the result is dropped.
    #[cfg(unix)]
    pub fn hold_lock(&self, session: &Session) -> HeldLock {
        let file = std::fs::File::open(self.path(&session.lock())).unwrap();
        file.lock().unwrap();
        HeldLock(file)
    }

    /// On Windows it is a semaphore, which ends with its last handle.
    #[cfg(windows)]
    #[allow(unsafe_code)]
    pub fn hold_lock(&self, session: &Session) -> std::os::windows::io::OwnedHandle {
        use windows_sys::Win32::System::Threading::{CreateSemaphoreW, WaitForSingleObject};

        let name = format!("Local\\dsh-session-lock-{}\0", sha256(self.abs(&session.lock()).to_lowercase()));
        let name: Vec<u16> = name.encode_utf16().collect();
        // SAFETY: the name ends in NUL, and a handle that can be waited for is open and ours.
        unsafe {
            let semaphore = CreateSemaphoreW(std::ptr::null(), 1, 1, name.as_ptr());
            assert_eq!(WaitForSingleObject(semaphore, 0), 0, "the semaphore is held");
            std::os::windows::io::FromRawHandle::from_raw_handle(semaphore)
        }
    }
}

#[cfg(unix)]
pub struct HeldLock(std::fs::File);

#[cfg(unix)]
impl Drop for HeldLock {
    // Closing is not enough: a child that another test is starting may have a copy of the descriptor.
    fn drop(&mut self) {
        self.0.unlock().unwrap();
    }
}
