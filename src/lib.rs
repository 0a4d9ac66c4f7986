//! Permanently deletes an AI-agent conversation from disk: all of it, and nothing else.
//!
//! [`call`] takes and gives the JSON of the C ABI. [`delete`], [`list`], [`sweep`], [`find`] and [`info`] are the
//! same operations, typed. None of them prints or unwinds, and all are safe from many threads at once.
#![deny(clippy::disallowed_methods, clippy::print_stdout, clippy::print_stderr, clippy::exit)]

mod advice;
mod api;
#[allow(clippy::disallowed_methods)]
mod engine;
mod ffi;
mod formats;
#[cfg(any(test, fuzzing))]
#[allow(clippy::disallowed_methods)]
#[path = "../tests/fuzz/targets/mod.rs"]
pub mod fuzz;
mod hosts;
mod inventory;
#[cfg(test)]
#[allow(clippy::disallowed_methods, unsafe_code)]
#[path = "../tests/isolation/mod.rs"]
mod isolation;
mod limits;
mod masking;
mod ops;
mod parallel;
mod path;
mod plan;
mod search;
#[allow(clippy::disallowed_methods, unsafe_code)]
mod sys;
mod view;
mod wire;

pub use api::reading::*;
pub use api::{Look, look, name_hider, redact};
pub use api::{call, call_beside_other_sqlite, delete, endpoint, find, info, list, sweep};
pub use wire::*;
