//! Codex. `a` is deleted and `b` is a bystander, unless a test says otherwise.

mod damage;
mod databases;
mod family;
mod files;
mod homes;
mod list;
mod locks;
mod remains;

use crate::support::*;

/// A home with a bystander, and the snapshot that a complete and exact delete restores.
fn with_bystander() -> (Codex, String, Snapshot) {
    let home = Codex::new();
    let b = home.chat("b");
    let only_b = home.snapshot();
    (home, b, only_b)
}
