//! A conversation's family, and whether and when it was in use.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::home::Home;
use super::key::Key;
use super::ledger::Tie;
use super::names::Role;
use super::store::File;
use crate::limits::MAX_RECORD_BYTES;
use crate::view::{self, LockOwner};

/// The host takes over a transcript lock of this age that names nobody.
const UNNAMED_LOCK_LIFE: Duration = Duration::from_secs(30 * 60);
/// A gateway's start time is known only to about a second.
const START_SLACK_MS: u64 = 10_000;

pub(crate) struct Status<'a> {
    home: &'a Home<'a>,
    children: HashMap<Key, BTreeSet<&'a Key>>,
    /// The transcript locks whose owners may be alive.
    locks: HashMap<&'a Key, &'a File>,
}

impl<'a> Status<'a> {
    pub(crate) fn new(home: &'a Home<'a>) -> Self {
        let mut status = Self { home, children: HashMap::new(), locks: HashMap::new() };
        for key in home.live.keys().chain(&home.evidence.keys) {
            if let Some(parent) = status.parent(key).filter(|_| key.is_helper() || key.job_of_run().is_some())
            {
                status.children.entry(parent).or_default().insert(key);
            }
        }
        for (store, lock) in home.files().filter(|(_, file)| is_live_lock(file)) {
            for claim in home.claims(Some(store), &lock.stem) {
                status.locks.insert(&claim.key, lock);
            }
        }
        status
    }

    /// The key that spawned it, or whose run it is. An entry has the last word over old records.
    pub(crate) fn parent(&self, key: &Key) -> Option<Key> {
        let spawned_by = match self.home.live.contains_key(key) {
            true => self.home.entries(key).find_map(|entry| entry.spawned_by.as_ref()),
            false => self.home.evidence.parents.get(key),
        };
        key.job_of_run().or(spawned_by.cloned())
    }

    pub(crate) fn children(&self, key: &Key) -> Vec<Key> {
        self.children.get(key).into_iter().flatten().map(|&child| child.clone()).collect()
    }

    /// Why we take it that a turn is running.
    pub(crate) fn writer(&self, key: &Key) -> Option<String> {
        if let Some(lock) = self.locks.get(key) {
            return Some(format!("a live process holds {}", lock.place));
        }
        // These marks outlive a crash, so they count only under the gateway that made them.
        let gateway = &self.home.gateway;
        let is_recent = |time: u64| {
            gateway.started_at.is_none_or(|started| time.saturating_add(START_SLACK_MS) >= started)
        };
        let is_marked = self.home.in_turn.contains(key)
            || self.home.entries(key).any(|entry| entry.is_running && entry.updated_at.is_none_or(is_recent));
        (gateway.is_running && is_marked).then(|| "the gateway is running a turn of it".into())
    }

    /// By the host's records. A file's time, which a copy or a restore changes, is the last resort.
    pub(crate) fn used_at(&self, key: &Key, files: impl FnOnce() -> Vec<&'a File>) -> u64 {
        let listed = self.home.entries(key).filter_map(|entry| entry.updated_at).max();
        let recorded = || self.home.evidence.times.get(key).copied().filter(|&time| time > 0);
        let written =
            || files().iter().filter_map(|file| Some(view::stamp(&file.place).ok()??.modified_ms())).max();
        listed.or_else(recorded).or_else(written).unwrap_or(0)
    }
}

/// True also when we cannot tell.
pub(crate) fn is_live_lock(file: &File) -> bool {
    file.role == Role::Lock
        && match view::read(&file.place, MAX_RECORD_BYTES) {
            Ok(Some((bytes, stamp))) => {
                LockOwner::parse(&bytes).map_or(stamp.age() < UNNAMED_LOCK_LIFE, |owner| owner.may_be_alive())
            }
            Ok(None) => false,
            Err(_) => true,
        }
}

/// The files that each key claims.
pub(crate) fn files_by_key<'a>(home: &'a Home<'a>) -> HashMap<&'a Key, Vec<&'a File>> {
    let mut files = HashMap::<_, Vec<&File>>::new();
    for (store, file) in home.files() {
        let claims = home.claims(Some(store), &file.stem).into_iter().filter(|claim| claim.tie != Tie::Uses);
        for key in claims.map(|claim| &claim.key).collect::<BTreeSet<_>>() {
            files.entry(key).or_default().push(file);
        }
    }
    files
}
