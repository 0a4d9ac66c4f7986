//! A rollout's name and its first line.

use std::io::{BufRead, BufReader, Read};

use crate::hosts::kit::*;

/// The first line is mostly Codex's instructions. Without one of these words, only its start is worth parsing.
const LINKS: [&str; 4] = ["parent_thread_id", "forked_from_id", "history_base", "\"subagent\""];
const START: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Header {
    pub is_sound: bool,
    pub is_subagent: bool,
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    /// The thread or the rollout that has its earlier history.
    pub base: Option<String>,
    /// Where that history ends there: before this ordinal, and after this many bytes.
    pub base_end: Option<u64>,
    pub base_len: Option<u64>,
    pub cwd: Option<String>,
    pub created_at: Option<u64>,
}

/// From `rollout-<time>-<thread>[_<rollout>].<ending>`: the thread, the rollout's own id, and the ending.
pub(super) fn ids(name: &str) -> Option<(&str, Option<&str>, &str)> {
    let (stem, ending) = name.strip_prefix("rollout-")?.split_once('.')?;
    let (stem, own) = stem.split_once('_').map_or((stem, None), |(stem, own)| (stem, Some(own)));
    let thread = stem.get(stem.len().checked_sub(36)?..)?;
    (is_uuid(thread) && own.is_none_or(is_uuid)).then_some((thread, own, ending))
}

/// A UUIDv7 begins with the time, in ms since 1970.
pub(super) fn time_in(id: &str) -> Option<u64> {
    u64::from_str_radix(&id.get(..13).filter(|_| id.get(14..15) == Some("7"))?.replace('-', ""), 16).ok()
}

/// Any other ending is that of a copy.
pub(super) fn is_log(ending: &str) -> bool {
    matches!(ending, "jsonl" | "jsonl.zst" | "json")
}

impl Header {
    pub(super) fn read(file: &OpenFile) -> Self {
        let mut line = Vec::new();
        let _as_far_as_it_goes = file.text().and_then(|text| {
            BufReader::with_capacity(24 << 10, text.take(4 << 20)).read_until(b'\n', &mut line)
        });
        let has = |word: &str| memchr::memmem::find(&line, word.as_bytes()).is_some();
        let is_linked = LINKS.into_iter().any(has);
        let record = Container::head(if is_linked { &line } else { &line[..line.len().min(START)] });
        let meta = record.head_of("payload");
        let source = meta.nested("source");
        let spawner = || source.nested("subagent").nested("thread_spawn").text("parent_thread_id");
        let has_source = if is_linked { meta.get("source").is_some() } else { has("\"source\"") };
        Self {
            is_sound: has_source && record.text("type").as_deref() == Some("session_meta"),
            is_subagent: source.get("subagent").is_some(),
            parent: meta.text("parent_thread_id").or_else(spawner),
            forked_from: meta.text("forked_from_id"),
            base: meta.nested("history_base").text("thread_id"),
            base_end: meta.nested("history_base").number("end_ordinal_exclusive"),
            base_len: meta.nested("history_base").number("end_byte_offset"),
            cwd: meta.text("cwd"),
            created_at: meta.text("timestamp").and_then(|time| time_ms(&time)),
        }
    }
}
