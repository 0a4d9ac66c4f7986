//! What the host copies into a workspace: a note at each reset, and the nightly dreaming job's quotes.
//!
//! Dreaming quotes messages into a corpus, one line each, and everything else cites those lines by number.

mod files;
mod origins;
mod quoted;
mod rows;

pub(super) use files::{Dreams, read};
