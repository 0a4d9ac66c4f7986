//! Permanently deletes an AI-agent conversation from disk: all of it, and nothing else.
//!
//! [`call`] takes and gives the JSON of the C ABI. [`delete`], [`list`], [`sweep`], [`find`] and [`info`] are the
//! same operations, typed. None of them prints or unwinds, and all are safe from many threads at once.

mod api;
mod ffi;
mod limits;
mod wire;

pub use api::{call, call_beside_other_sqlite, delete, find, info, list, sweep};
pub use wire::*;
