//! What a model of a host can do, and how to tell whether what it wrote is still there.

use std::cell::OnceCell;
use std::fs;

use rusqlite::Connection;

use crate::support::*;

/// The time of all that a model writes. `ifIdleSince` lies between [`THEN`] and this.
pub const NOW: u64 = THEN + 2 * DAY;

/// Each model starts with a target that has an attachment and a sub-agent, and with a bystander.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    MessageToTarget,
    MessageToSubagent,
    MessageToBystander,
    /// `/new` in the target.
    New,
    /// The user forks the target. The fork names its attachment.
    Fork,
    /// The target starts another sub-agent.
    Spawn,
    /// The host saves its list of conversations, with a new title in it.
    Rewrite,
}

impl Act {
    pub const ALL: [Self; 7] = [
        Self::MessageToTarget,
        Self::MessageToSubagent,
        Self::MessageToBystander,
        Self::New,
        Self::Fork,
        Self::Spawn,
        Self::Rewrite,
    ];
}

/// An act has two moves, and any number of our calls can come between them.
pub trait Model {
    fn new() -> Self;

    fn home(&self) -> &Home;

    /// The delete, with no `ifIdleSince`.
    fn request(&self) -> Value;

    /// All that the target and its sub-agent have at the start.
    fn planned(&self) -> Vec<Trace>;

    /// All that the bystander has at the start.
    fn bystander(&self) -> Vec<Trace>;

    /// The texts of the target and its sub-agent.
    fn secrets(&self) -> Vec<String>;

    /// Puts the home back as it was at the start, and starts the host.
    fn start(&mut self);

    /// Takes the locks that the host would, and reads what it will write back. False if it has to wait.
    fn begin(&mut self, act: Act) -> bool;

    /// The files that the act writes or starts to use, and for which it shares no lock with us.
    fn unguarded(&self, act: Act) -> Vec<String>;

    /// Writes `text` and lets the locks go. `None` if the conversation is gone, so that the host gives up.
    fn commit(&mut self, act: Act, text: &str) -> Option<Commit>;
}

#[derive(Debug)]
pub struct Commit {
    pub owner: Owner,
    pub traces: Vec<Trace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The target as it was at the start, or a sub-agent of it.
    Target,
    /// A later chat under the target's key, or a sub-agent of it.
    Successor,
    Other,
}

/// Something on the disk.
#[derive(Clone, Debug)]
pub enum Trace {
    File(String),
    Text {
        file: String,
        text: String,
    },
    Json {
        file: &'static str,
        pointer: String,
        value: Value,
    },
    /// What follows `FROM`, in the agent's database.
    Rows(String),
}

/// A home once the delete has ended.
pub struct Disk<'a> {
    home: &'a Home,
    database: OnceCell<Connection>,
}

impl<'a> Disk<'a> {
    pub fn of(home: &'a Home) -> Self {
        Self { home, database: OnceCell::new() }
    }

    pub fn has(&self, trace: &Trace) -> bool {
        let home = self.home;
        match trace {
            Trace::File(file) => home.exists(file),
            Trace::Text { file, text } => fs::read(home.path(file)).is_ok_and(|bytes| {
                String::from_utf8_lossy(&zstd::decode_all(&bytes[..]).unwrap_or(bytes)).contains(text)
            }),
            Trace::Json { file, pointer, value } => home.read_json(file).pointer(pointer) == Some(value),
            Trace::Rows(rows) => {
                let database = self.database.get_or_init(|| home.database(AGENT_DB).open());
                database.prepare(&format!("SELECT 1 FROM {rows}")).unwrap().exists([]).unwrap()
            }
        }
    }
}

/// Saves a store as both hosts do: by renaming a new file over it.
pub fn replace_json(home: &Home, file: &str, value: &Value) {
    home.rename(&home.write_json("next.json", value), file);
}

/// The conversations that both models of OpenClaw start with, and the target's upload.
pub struct Chats {
    pub target: Chat,
    pub subagent: Chat,
    pub bystander: Chat,
    pub upload: String,
}

impl Chats {
    /// Writes the upload, and gives the message that names it.
    pub fn new(home: &Home, target: Chat, subagent: Chat, bystander: Chat) -> (Self, String) {
        let name = format!("inbound/{}.png", uuid("an upload"));
        let upload = home.write(&format!("root/media/{name}"), &target.secret);
        (
            Self { target, subagent, bystander, upload },
            format!("[media attached: media://{name} (image/png)]"),
        )
    }

    /// The conversation that an act starts from.
    pub fn subject(&self, act: Act) -> &Chat {
        match act {
            Act::MessageToSubagent => &self.subagent,
            Act::MessageToBystander | Act::Rewrite => &self.bystander,
            _ => &self.target,
        }
    }

    /// `id` is what the subject's key stands for once the act is done.
    pub fn owner(&self, act: Act, id: &str) -> Owner {
        match act {
            Act::MessageToBystander | Act::Rewrite | Act::Fork => Owner::Other,
            _ if id == self.subject(act).id => Owner::Target,
            _ => Owner::Successor,
        }
    }
}
