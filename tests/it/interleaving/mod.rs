//! A delete is stopped at its system calls, and a model of the host writes in between.
//!
//! Whatever the order, all that the host committed for a survivor is on disk afterwards, and `ok` means that the
//! planned conversation is gone. One window is left out, and `race.rs` says which.

mod dsh;
mod model;
mod openclaw_files;
mod openclaw_sqlite;
mod orders;
mod race;
mod seeded;
mod stops;
