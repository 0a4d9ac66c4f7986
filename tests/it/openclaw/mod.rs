//! OpenClaw, in every generation. `a` is deleted and `b` is a bystander, unless a test says otherwise.

mod backends;
mod batches;
mod channels;
mod confinement;
mod dreams;
mod family;
mod files;
mod find;
mod gateway;
mod global;
mod history;
mod index;
mod keys;
mod list;
mod locks;
mod loss;
mod media;
mod memory;
mod records;
mod releases;
mod reported;
mod reset_note;
mod search;
mod selectors;
mod silence;
mod sqlite;
mod stores;
mod sweep;
mod trajectories;
mod upgraded;

use crate::support::*;

/// Adds a bystander in files, and takes the snapshot that a complete and exact delete restores.
fn with_bystander(home: OpenClaw) -> (OpenClaw, Chat, Snapshot) {
    let b = home.chat("b");
    home.trajectory(&b);
    let only_b = home.snapshot();
    (home, b, only_b)
}

/// The same, in the SQLite generation.
fn sqlite_with_bystander() -> (OpenClaw, Chat, Snapshot) {
    let home = OpenClaw::sqlite();
    let b = home.node("b");
    home.index_memory(&b.memory_path(), &b.secret);
    let only_b = home.snapshot();
    (home, b, only_b)
}

/// The fields of an entry whose turn began just now.
fn mid_run() -> Value {
    json!({"status": "running", "updatedAt": std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() * 1000})
}

/// Adds a conversation with more fields in its entry.
type Add = fn(&OpenClaw, &str, Value) -> Chat;

/// An empty home of each generation, with the way to add a conversation to it.
fn generations() -> [(OpenClaw, Add); 2] {
    [(OpenClaw::new(), OpenClaw::chat_with), (OpenClaw::sqlite(), OpenClaw::node_with)]
}
