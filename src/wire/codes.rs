//! The sets of codes that replies use. Every set may gain values.

use serde::{Deserialize, Serialize};

/// Why a request, or one session of it, did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Not a request, or past a stated limit.
    InvalidRequest,
    /// Not a key or id of this host.
    InvalidId,
    /// Nothing of it is left to remove or edit.
    Unknown,
    /// A live writer owns it or a descendant, or we cannot tell.
    Active,
    /// It was used after `ifIdleSince`, or while it was being deleted.
    Changed,
    /// Its record points outside the folders that we may change.
    OutOfScope,
    /// A lock was not released in time.
    Busy,
    /// A store could not be read. Nothing was written.
    UnreadableStore,
    /// A store has a layout or schema that we do not know. Nothing was written.
    UnsupportedVersion,
    /// Make the listed `calls`, then ask again with `viaHost: "done"`.
    CallHost,
    /// The paths in `failed` survived. The same request retries them.
    Partial,
    /// A bug. The outcome is unknown.
    Internal,
    /// The root is plainly another host's home, or another program's.
    WrongHost,
    /// A surviving conversation, named in the message, cannot be resumed without it. Delete both.
    Needed,
}

/// Why a place still holds some of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Why {
    /// The conversation in `session` copied its history.
    Fork,
    /// The conversation in `session` holds this sub-agent's task and result.
    Parent,
    /// A surviving conversation uses it, or may.
    Shared,
    /// It is outside what we may change.
    Outside,
    /// We cannot prove whose it is.
    Unproven,
    /// It is the host's log.
    Log,
    /// It is a memory note, which the user may have edited.
    Note,
    /// It is a scheduled job's prompt.
    Job,
    /// The rows are gone, but the database was too large to compact beside a running host.
    NotCompacted,
    /// It could not be read, and may hold some of it.
    Unreadable,
    /// The conversation in `session` is the one that this fork was copied from.
    Origin,
    /// `host` keeps its own copy, as `session`.
    Backend,
    /// It is a checkout or a sandbox that the conversation worked in, and may hold the user's work.
    Worktree,
    /// No rule covers this place, and it has the conversation's key, id or words.
    Found,
    /// It is gone from here, but the running host has it in memory and may write it back.
    InMemory,
    /// It is the store of a project's files that all its conversations share for undo.
    Snapshot,
    /// The conversation was shared, and `path` is the URL of that page.
    Published,
    /// It has the host's settings, instructions or credentials, which a redaction never edits.
    Config,
    /// The conversation in `session` is open, or a process is writing to this file.
    Active,
    /// The text is in an id, a path, or the name of a field or a file.
    Structure,
    /// The text is in reasoning that the model's provider has signed, and would refuse if it differed.
    Signed,
    /// The text is in an image, in base64 or in other encoded data.
    Encoded,
}

/// The kind of place that was removed, edited or kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum What {
    Transcript,
    Archive,
    Checkpoint,
    Trajectory,
    Pointer,
    Lock,
    Temp,
    Attachment,
    Index,
    IndexCopy,
    Cache,
    Records,
    Memory,
    Database,
    Schedule,
    Log,
    #[default]
    Other,
    /// The prompts that the user can recall with the arrow keys.
    History,
}

/// What a conversation is to its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    Main,
    Chat,
    Fork,
    Subagent,
    Cron,
    CronRun,
    /// History lines, rows or side files whose log is gone.
    Remains,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// The host may show the conversation, or restore a record of it, until it restarts.
    HostRunning,
    /// There are transcripts with no known owner, which could be its earlier history.
    Orphans,
    /// There was too much to read to tell whether other conversations quote it. `find` can tell.
    MentionsUnchecked,
    /// A setting or a link puts one of the host's stores where we do not look, so it may still hold the text.
    StoreMoved,
    /// With `removeWorktree`: the host removes the checkout that the message names.
    RemovesWorktree,
    /// The search stopped at its limit, so a copy may be left that is not listed.
    SearchIncomplete,
}
