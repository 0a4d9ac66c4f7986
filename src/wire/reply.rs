//! Replies. Each may gain fields. A refused request still has its operation's shape.

use serde::{Deserialize, Serialize};

use super::{Kind, Reason, WarningCode, What, Why};

/// A reason, with a message that names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
}

impl Refusal {
    pub(crate) fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }
}

/// What the replies of all operations have in common.
pub(crate) trait Reply: Serialize {
    fn refused(refusal: Refusal) -> Self;
}

macro_rules! replies {
    ($($reply:ty),*) => {$(
        impl Reply for $reply {
            fn refused(refusal: Refusal) -> Self {
                Self { status: refusal.into(), ..Self::default() }
            }
        }
    )*};
}
pub(super) use replies;
replies!(DeleteReply, ListReply, SweepReply, FindReply, InfoReply);

/// Whether it worked. `reason` and `message` are there exactly when `ok` is false.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Status {
    pub ok: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Default for Status {
    fn default() -> Self {
        Self { ok: true, reason: None, message: None }
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        Self { ok: false, reason: Some(refusal.reason), message: Some(refusal.message) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeleteReply {
    /// The worst of `results`: `partial`, or else the first refusal.
    #[serde(flatten)]
    pub status: Status,
    pub dry_run: bool,
    pub bytes: u64,
    pub warnings: Vec<Warning>,
    /// One for each of `sessions`, in its order.
    pub results: Vec<SessionResult>,
    /// The gateway calls to make, in order, when a result is `call-host`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<HostCall>,
    /// With `viaHost`: the gateway calls to make once this reply, the last, is in. No request follows them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after_calls: Vec<HostCall>,
    /// What the search for other copies read.
    #[serde(default)]
    pub searched: Searched,
    /// With `countTokens`: by how much the totals that are added up from the host's logs will fall.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Searched {
    pub files: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SessionResult {
    pub session: String,
    #[serde(flatten)]
    pub status: Status,
    /// It is gone: it is `ok`, nothing is `kept`, there is no warning, and the search ran to its end.
    #[serde(default)]
    pub erased: bool,
    /// The sub-agent sessions that go with it.
    pub descendants: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
}

/// What happened on disk or, in a dry run, what would.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Changes {
    /// The size of the removed files and of the deleted transcript rows.
    pub bytes: u64,
    pub removed: Vec<Removed>,
    pub edited: Vec<Edited>,
    pub kept: Vec<Kept>,
    pub failed: Vec<Failed>,
}

impl Changes {
    pub(crate) fn merged(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for mut part in parts {
            all.bytes += part.bytes;
            all.removed.append(&mut part.removed);
            all.edited.append(&mut part.edited);
            all.kept.append(&mut part.kept);
            all.failed.append(&mut part.failed);
        }
        all.edited.sort_by(|a, b| a.path.cmp(&b.path));
        all.edited.dedup();
        all.kept.sort();
        all.kept.dedup();
        all.failed.sort_by(|a, b| a.path.cmp(&b.path));
        all.failed.dedup();
        all
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Removed {
    pub path: String,
    pub what: What,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Edited {
    pub path: String,
    pub what: What,
}

/// A place that still holds some of a conversation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Kept {
    pub path: String,
    pub why: Why,
    #[serde(default)]
    pub what: What,
    /// The surviving conversation that has or uses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The table, when `path` is a database.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// For a sweep's `unproven`: how many rows of `table`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// For `backend`: the host that has the copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// DSH: the id of the attachment, which can have several places. A scaled copy of an unknown picture has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
}

/// A path that could not be changed or read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Failed {
    pub path: String,
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

/// A call to the host's own API.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HostCall {
    pub method: String,
    pub params: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListReply {
    #[serde(flatten)]
    pub status: Status,
    /// Newest first.
    pub sessions: Vec<SessionInfo>,
    pub unreadable: Vec<Failed>,
    /// OpenClaw: all of the home's agents, whatever the filters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// With `peer`: those that may have its messages, and are left out since they are not its alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionInfo {
    pub session: String,
    /// The user's or the model's text, as stored: escape it before showing it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub kind: Kind,
    /// The conversation that spawned it, that it was forked from, or whose run it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The OpenClaw agent that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The folder that it began in, for a host that works in one. Escape it before showing it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The OpenClaw channel that it belongs to, or else the last one that it talked on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The id of the one contact or group that it is with. Escape it before showing it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
    /// The ids of its transcripts, earlier ones included, where they differ from `session`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
    /// The newest activity in its tree (ms since 1970).
    pub updated_at: u64,
    /// Its own size on disk, without its descendants.
    pub bytes: u64,
    /// A live writer owns it or a descendant, or we cannot tell.
    pub active: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SweepReply {
    #[serde(flatten)]
    pub status: Status,
    pub dry_run: bool,
    pub warnings: Vec<Warning>,
    #[serde(flatten)]
    pub changes: Changes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FindReply {
    #[serde(flatten)]
    pub status: Status,
    pub matches: Vec<Match>,
    /// Places that could not be searched in full. The text may be there.
    pub unreadable: Vec<Failed>,
    /// The folders that it does not search: installed code, and the user's own files.
    #[serde(default)]
    pub skipped: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Match {
    pub path: String,
    /// The conversation that this place belongs to, where known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The table, when the text is in a row. Absent for a database's raw bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InfoReply {
    #[serde(flatten)]
    pub status: Status,
    pub version: String,
    /// The homes that exist on this machine.
    pub hosts: Vec<FoundHome>,
    /// Every name that `host` takes.
    #[serde(default, rename = "knownHosts")]
    pub known_hosts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FoundHome {
    pub host: String,
    pub root: String,
    /// Set for a home that the host uses only when started with this profile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}
