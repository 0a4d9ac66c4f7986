//! The request and the reply of `redact`.

use serde::{Deserialize, Serialize};

use super::request::not_null;
use super::{Failed, Kept, Location, Refusal, Reply, Status, Warning, What};

/// Replaces a text wherever the host keeps conversations, and keeps every conversation.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct RedactRequest {
    #[serde(flatten)]
    pub location: Location,
    /// The exact text, of 8 characters or more. Give one of `text`, `texts`, `pattern` and `secrets`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
    /// A regular expression. It stands for the distinct values that it matches, at most 100.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// Every key and token of a well-known shape.
    #[serde(default)]
    pub secrets: bool,
    /// Same checks, same reply, no change.
    #[serde(default)]
    pub dry_run: bool,
    /// Sessions that the caller knows to be live. They are kept as `active`.
    #[serde(default)]
    pub live_sessions: Vec<String>,
}

impl RedactRequest {
    pub fn new(location: Location, texts: Vec<String>) -> Self {
        Self { location, texts, ..Self::default() }
    }
}

/// Without the texts.
impl std::fmt::Debug for RedactRequest {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("RedactRequest").field("location", &self.location).finish_non_exhaustive()
    }
}

/// Where a path or a name has the text in it, that part is given as `*`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RedactReply {
    #[serde(flatten)]
    pub status: Status,
    pub dry_run: bool,
    pub edited: Vec<Redacted>,
    /// Where the text still is, or may be.
    pub kept: Vec<Kept>,
    pub failed: Vec<Failed>,
    pub warnings: Vec<Warning>,
    /// The folders that it does not search.
    pub skipped: Vec<String>,
}

impl Reply for RedactReply {
    fn refused(refusal: Refusal) -> Self {
        Self { status: refusal.into(), ..Self::default() }
    }
}

/// A place in which the text was replaced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Redacted {
    pub path: String,
    pub what: What,
    /// How often. 0 for a database that was only compacted, and for a record that only got a file's new hash.
    pub count: u64,
    /// The conversation that this place belongs to, where known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
}
