//! Requests. An unknown field or a `null` is an error: a slip must neither delete nor select the real home.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use super::Kind;

/// Where a host keeps its conversations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// One of `info`'s `knownHosts`, such as `openclaw`.
    pub host: String,
    /// The host's state directory. Default: as the host finds it.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub root: Option<PathBuf>,
    /// The directory that holds the host's temp folders. Default: as the host finds it.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub temp_dir: Option<PathBuf>,
    /// Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    /// may also be the file of its search database, and for opencode its state folder.
    #[serde(default)]
    pub extra_roots: Vec<PathBuf>,
}

/// Deletes conversations by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct DeleteRequest {
    #[serde(flatten)]
    pub location: Location,
    /// Keys or ids, as `list` gives them.
    pub sessions: Vec<String>,
    /// Same checks, same reply, no change.
    #[serde(default)]
    pub dry_run: bool,
    /// Also delete every sub-agent session beneath each. Never forks.
    #[serde(default = "yes")]
    pub cascade: bool,
    /// Refuse, as `changed`, a session whose tree was used after this time (ms since 1970).
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub if_idle_since: Option<u64>,
    /// Sessions that the caller knows to be live. They are refused as `active`.
    #[serde(default)]
    pub live_sessions: Vec<String>,
    /// Only with `dryRun`: preview a session whose writer the caller will stop first.
    #[serde(default)]
    pub assume_idle: bool,
    /// Only with `dryRun`: read the logs to give `tokens`.
    #[serde(default)]
    pub count_tokens: bool,
    /// DSH: also remove attachments that no other conversation uses.
    #[serde(default)]
    pub unshared_attachments: bool,
    /// DSH: the stores that the caller edits itself, through the running host.
    #[serde(default)]
    pub caller_edits: Vec<CallerStore>,
    /// DSH: where the running host says that its stores are, which no patch file may show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stores: Vec<HostStore>,
    /// DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unsent_attachments: BTreeMap<String, Vec<String>>,
    /// OpenClaw: the caller's step in the exchange with a running gateway.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub via_host: Option<ViaHost>,
    /// OpenClaw, with `viaHost`: have the gateway stop a conversation in mid-run.
    #[serde(default)]
    pub stop_active: bool,
    /// OpenClaw, with `viaHost`: let the gateway remove the conversation's worktree, uncommitted work included.
    #[serde(default)]
    pub remove_worktree: bool,
    /// Where to search for what no rule removes.
    #[serde(default)]
    pub verify: Verify,
    /// OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub backend_roots: BTreeMap<String, PathBuf>,
}

/// Where a delete searches for the conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verify {
    /// In all that is not a surviving conversation's own file or row.
    #[default]
    Unclaimed,
    /// In the survivors too, and with no limit.
    All,
    Off,
}

impl DeleteRequest {
    pub fn new(location: Location, sessions: Vec<String>) -> Self {
        Self {
            location,
            sessions,
            dry_run: false,
            cascade: true,
            if_idle_since: None,
            live_sessions: Vec::new(),
            assume_idle: false,
            count_tokens: false,
            unshared_attachments: false,
            caller_edits: Vec::new(),
            stores: Vec::new(),
            unsent_attachments: BTreeMap::new(),
            via_host: None,
            stop_active: false,
            remove_worktree: false,
            verify: Verify::default(),
            backend_roots: BTreeMap::new(),
        }
    }
}

/// A store that a running DSH rewrites from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CallerStore {
    Workspace,
    Schedule,
}

/// One of a running DSH's stores. It is cleaned only under the root or `extraRoots`, and is otherwise `kept`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HostStore {
    pub holds: StoreContent,
    /// Its folder, or the search database's file. Left out for a store that is not on this disk.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

impl HostStore {
    pub fn new(holds: StoreContent, path: Option<PathBuf>) -> Self {
        Self { holds, path }
    }
}

/// What one of DSH's stores holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StoreContent {
    Logs,
    Storages,
    Attachments,
    /// Tool results that were too large for a log.
    Spills,
    Search,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViaHost {
    /// The caller can reach the gateway.
    Available,
    /// The caller has made the `calls` of a `call-host` reply.
    Done,
}

/// Lists conversations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ListRequest {
    #[serde(flatten)]
    pub location: Location,
    /// Only those whose tree was not used after this time (ms since 1970).
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub idle_since: Option<u64>,
    /// Only these kinds. An empty list matches nothing.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<Kind>>,
    /// Only this OpenClaw agent's.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Only those that began in this very folder.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// Only those of this OpenClaw channel, such as `telegram`.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// Only those with this contact or group, by its whole id. Never a main chat.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
    /// Leave out each agent's newest this many that the other filters match, whatever their age.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub keep_last: Option<u32>,
}

impl ListRequest {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            idle_since: None,
            kinds: None,
            agent: None,
            project: None,
            channel: None,
            peer: None,
            keep_last: None,
        }
    }
}

/// Removes what is provably left from deleted conversations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SweepRequest {
    #[serde(flatten)]
    pub location: Location,
    /// Same checks, same reply, no change.
    #[serde(default)]
    pub dry_run: bool,
    /// Also remove what has no known owner.
    #[serde(default)]
    pub orphans: bool,
    /// DSH: the stores that the running host has in memory. They are left alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caller_edits: Vec<CallerStore>,
    /// DSH: where the running host says that its stores are, which no patch file may show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stores: Vec<HostStore>,
    /// DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unsent_attachments: BTreeMap<String, Vec<String>>,
    /// OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub backend_roots: BTreeMap<String, PathBuf>,
}

impl SweepRequest {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            dry_run: false,
            orphans: false,
            caller_edits: Vec::new(),
            stores: Vec::new(),
            unsent_attachments: BTreeMap::new(),
            backend_roots: BTreeMap::new(),
        }
    }
}

/// Searches every place where the host keeps text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct FindRequest {
    #[serde(flatten)]
    pub location: Location,
    /// The exact text. Give one of `text`, `texts`, `pattern` and `secrets`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// Any of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
    /// A regular expression, as Rust's `regex` reads it.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// Well-known shapes of keys and tokens.
    #[serde(default)]
    pub secrets: bool,
    #[serde(default)]
    pub ignore_case: bool,
}

impl FindRequest {
    pub fn new(location: Location, text: String) -> Self {
        Self { location, text, texts: Vec::new(), pattern: None, secrets: false, ignore_case: false }
    }
}

/// Asks for the library's version and the homes on this machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct InfoRequest {
    /// Only this host.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Look only here, and say which host's home it is.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub root: Option<PathBuf>,
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub temp_dir: Option<PathBuf>,
    #[serde(default)]
    pub extra_roots: Vec<PathBuf>,
    /// With neither `host` nor `root`: also the homes of the hosts other than OpenClaw and DSH.
    #[serde(default)]
    pub all_hosts: bool,
}

fn yes() -> bool {
    true
}

/// For Rust callers who deserialize a request themselves.
pub(super) fn not_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}
