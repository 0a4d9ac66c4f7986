//! Claude Code. `a` is deleted and `b` is a bystander, unless a test says otherwise.

mod damage;
mod family;
mod files;
mod list;
mod older;
mod open;
mod remains;

use crate::support::*;

const PROJECT: &str = ClaudeCode::PROJECT;
const HISTORY: &str = ClaudeCode::HISTORY;

/// A home with a bystander, and the snapshot that a complete and exact delete restores.
fn with_bystander() -> (ClaudeCode, String, Snapshot) {
    let home = ClaudeCode::new();
    let b = home.chat("b");
    let only_b = home.snapshot();
    (home, b, only_b)
}
