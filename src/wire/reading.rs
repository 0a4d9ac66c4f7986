//! The operations that only look: `show`, `export` and `usage`.

use serde::{Deserialize, Serialize};

use super::request::not_null;
use super::{Failed, Location, Refusal, Reply, Status, What};

/// Reads what was said in a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ShowRequest {
    #[serde(flatten)]
    pub location: Location,
    /// A key or an id, as `list` gives it.
    pub session: String,
    /// Only this many messages, from the end.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub last: Option<usize>,
}

impl ShowRequest {
    pub fn new(location: Location, session: String) -> Self {
        Self { location, session, last: None }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShowReply {
    #[serde(flatten)]
    pub status: Status,
    /// The oldest first, earlier histories included.
    pub messages: Vec<Message>,
    /// Places that could not be read in full. Messages may be missing.
    pub unreadable: Vec<Failed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Message {
    pub role: Role,
    /// As stored: escape it before showing it.
    pub text: String,
    /// In ms since 1970, where the host has a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
}

/// Who speaks. A `tool` message is a call, its result, or another agent's report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    User,
    Assistant,
    Tool,
}

/// Makes a document of a conversation and its sub-agents. It writes nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportRequest {
    #[serde(flatten)]
    pub location: Location,
    /// A key or an id, as `list` gives it.
    pub session: String,
    #[serde(default)]
    pub format: ExportFormat,
}

impl ExportRequest {
    pub fn new(location: Location, session: String) -> Self {
        Self { location, session, format: ExportFormat::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExportFormat {
    #[default]
    Markdown,
    Json,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ExportReply {
    #[serde(flatten)]
    pub status: Status,
    /// The document. Files that the host keeps inside its messages are in it.
    pub text: String,
    /// A name for the document that is safe on every system.
    pub name: String,
    /// How many messages it has.
    pub messages: u64,
    /// The files to copy along with it. A damaged log is among them.
    pub attachments: Vec<ExportedFile>,
    /// Places that could not be read in full. Messages may be missing.
    pub unreadable: Vec<Failed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ExportedFile {
    pub path: String,
    /// A name for the copy that is safe on every system, and unique in this export.
    pub name: String,
}

/// Asks where a home's space is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct UsageRequest {
    #[serde(flatten)]
    pub location: Location,
}

impl UsageRequest {
    pub fn new(location: Location) -> Self {
        Self { location }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UsageReply {
    #[serde(flatten)]
    pub status: Status,
    /// The size of every file in the root, in `extraRoots` and in the host's own temp folders.
    pub bytes: u64,
    /// One for each kind of place, the largest first. They add up to `bytes`.
    pub parts: Vec<UsagePart>,
    /// Places that could not be measured.
    pub unreadable: Vec<Failed>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UsagePart {
    pub what: What,
    pub bytes: u64,
    pub files: u64,
    /// How much of `bytes` is the own files and rows of the conversations that `list` gives.
    pub listed: u64,
    /// Where most of it lies: up to three files or folders.
    pub largest: Vec<UsagePlace>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UsagePlace {
    pub path: String,
    pub bytes: u64,
}

super::reply::replies!(ShowReply, ExportReply, UsageReply);
