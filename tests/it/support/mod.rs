//! Throwaway homes, builders that fill them as the hosts would, and ways to judge the outcome.
//!
//! Paths are relative to the home, with `/` on every OS: `root/...` is the host's state directory,
//! `tmp/...` its temp directory, and anything else is outside both.

// Which helpers are used depends on the target and the features.
#![allow(dead_code, unused_imports)]

mod backends;
mod claude_code;
mod codex;
mod database;
mod dsh;
mod gemini_cli;
mod home;
mod library;
mod openclaw;
mod openclaw_sqlite;
mod opencode;
mod redaction;
mod replay;
mod reply;
mod rich;
mod schemas;
mod snapshot;

pub use backends::*;
pub use claude_code::*;
pub use codex::*;
pub use database::*;
pub use dsh::*;
pub use gemini_cli::*;
pub use home::*;
pub use library::*;
pub use openclaw::*;
pub use openclaw_sqlite::*;
pub use opencode::*;
pub use redaction::*;
pub use reply::*;
pub use rich::*;
pub use schemas::*;
pub use serde_json::{Value, json};
pub use snapshot::*;

/// When the builders' conversations were last used, in ms since 1970: 2026-01-01.
pub const THEN: u64 = 1_767_225_600_000;
pub const DAY: u64 = 86_400_000;
/// Where the builders' conversations began.
pub const WORKING_FOLDER: &str = if cfg!(windows) { r"C:\work\app" } else { "/work/app" };

/// The text that a builder puts in the conversation `name`. It is one word, and no secret is part of another.
pub fn secret(name: &str) -> String {
    format!("secret{}x", &sha256(name)[..16])
}

/// The end of a secret. A search index stores only this when the word before it starts alike.
pub fn tail(text: &str) -> &str {
    text.strip_prefix("secret").map_or(text, |digits| &digits[4..])
}

pub fn sha256(data: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(data))
}

/// One checksummed zstd frame.
pub fn zstd_frame(data: impl AsRef<[u8]>) -> Vec<u8> {
    let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
    compressor.include_checksum(true).unwrap();
    compressor.compress(data.as_ref()).unwrap()
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// One object with the members of each of `parts` in turn. A `Value` would sort them.
pub fn in_order(parts: &[Value]) -> String {
    let members = parts.iter().flat_map(|part| part.as_object().unwrap());
    format!("{{{}}}", Vec::from_iter(members.map(|(name, value)| format!("\"{name}\":{value}"))).join(","))
}

pub fn rfc3339(time: u64) -> String {
    humantime::format_rfc3339_millis(std::time::UNIX_EPOCH + std::time::Duration::from_millis(time))
        .to_string()
}

/// `base` with the members of `extra` added or replaced.
pub fn merged(mut base: Value, extra: Value) -> Value {
    base.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    base
}

/// So many for each unit of `SESSION_DELETE_SEEDS`, which is usually 3.
pub fn seeds(per_unit: u64) -> std::ops::Range<u64> {
    0..per_unit * std::env::var("SESSION_DELETE_SEEDS").map_or(3, |count| count.parse().unwrap())
}
