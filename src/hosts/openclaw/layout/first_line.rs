//! What the first line of a transcript or a trajectory says of its conversation.

use super::scope::StoredPath;
use crate::hosts::kit::*;

/// The ids in a first line come before any text.
const READ_BYTES: u64 = 8 << 10;

#[derive(Debug, Default)]
pub(crate) struct FirstLine {
    pub id: Option<String>,
    /// The transcript that this one began as a copy of.
    pub source: Option<StoredPath>,
    /// Only a trajectory has these.
    pub key: Option<String>,
    pub transcript: Option<StoredPath>,
    pub time: Option<u64>,
}

impl FirstLine {
    pub(crate) fn transcript_stem(&self) -> Option<&str> {
        self.transcript.as_ref()?.name().strip_suffix(".jsonl")
    }

    /// A file that cannot be read proves nothing.
    pub(crate) fn of(place: &Place) -> Self {
        let bytes = view::head(place, READ_BYTES).unwrap_or_default();
        let line = Container::head(&bytes);
        let is_header = line.text("type").as_deref() == Some("session");
        Self {
            id: line.text("sessionId").or_else(|| line.text("id").filter(|_| is_header)),
            source: line.text("parentSession").and_then(|path| StoredPath::absolute(&path)),
            key: line.text("sessionKey"),
            transcript: line.nested("data").text("sessionFile").and_then(|path| StoredPath::absolute(&path)),
            time: line.text("ts").and_then(|time| time_ms(&time)),
        }
    }
}
