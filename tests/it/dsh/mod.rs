//! DeepSeek Harness. `a` is deleted and `b` is a bystander, unless a test says otherwise.

mod attachments;
mod caller;
mod family;
mod find;
mod ids;
mod list;
mod locks;
mod logs;
mod loss;
mod patches;
mod search;
mod silence;
mod stores;
mod sweep;
mod temp;

use crate::support::*;

/// A home with a bystander, and the snapshot that a complete and exact delete restores.
fn with_bystander() -> (Dsh, Session, Snapshot) {
    let home = Dsh::new();
    let b = home.chat("b");
    let only_b = home.snapshot();
    (home, b, only_b)
}

/// An event from `days` after the builders' time.
fn later_message(days: u64) -> Value {
    merged(user_message("later"), json!({"time": THEN + days * DAY}))
}

/// Damages a log after its header, so that its events cannot be read.
fn damage_events(home: &Dsh, session: &Session) {
    let header = zstd_frame(format!("{}\n", session.header));
    let mut log = home.read(&session.log());
    log[header.len() + 8..header.len() + 40].fill(0xff);
    home.write(&session.log(), log);
}
