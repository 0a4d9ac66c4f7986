//! The homes that a command covers, and the things in them.

use std::path::Path;

use serde::Serialize;
use session_delete::{Kind, Location, SessionInfo};

#[derive(Serialize)]
pub struct HostRoot {
    pub host: String,
    pub root: String,
    #[serde(skip)]
    pub location: Location,
}

/// An item of a reply, with the `host` and `root` that it came from.
#[derive(Serialize)]
pub struct Tagged<'a, T> {
    #[serde(flatten)]
    pub home: &'a HostRoot,
    #[serde(flatten)]
    pub item: T,
}

/// A conversation's key or id, and its home. If the host no longer lists it, it has no `info`, but may have files.
#[derive(Clone)]
pub struct Conversation<'a> {
    pub home: &'a HostRoot,
    pub session: String,
    pub info: Option<SessionInfo>,
}

impl<'a> Conversation<'a> {
    pub fn listed(home: &'a HostRoot, info: SessionInfo) -> Self {
        Self { home, session: info.session.clone(), info: Some(info) }
    }

    pub fn is_main(&self) -> bool {
        self.info.as_ref().is_some_and(|info| info.kind == Kind::Main)
    }
}

impl PartialEq for HostRoot {
    fn eq(&self, other: &Self) -> bool {
        (&self.host, &self.root) == (&other.host, &other.root)
    }
}

impl std::fmt::Display for HostRoot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({})", self.host, self.root)
    }
}

impl HostRoot {
    pub fn tag<T>(&self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = Tagged<'_, T>> {
        items.into_iter().map(|item| Tagged { home: self, item })
    }

    /// `path` from the root, if it is inside this home.
    pub fn relative(&self, path: &str) -> String {
        Path::new(path).strip_prefix(&self.root).unwrap_or(Path::new(path)).display().to_string()
    }
}

/// Such as `dsh (/a) or openclaw (/b)`.
pub fn or_list<'a>(homes: impl IntoIterator<Item = &'a HostRoot>) -> String {
    homes.into_iter().map(HostRoot::to_string).collect::<Vec<_>>().join(" or ")
}
