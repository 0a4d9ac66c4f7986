//! Our own lock on a root.

use std::io::ErrorKind;

use super::pid_file::PidFile;
use crate::limits::TURN_WAIT;
use crate::path::Place;
use crate::sys::{self, ThreadLock};
use crate::view::{self, At, LockFormat};
use crate::wire::{Reason, Refusal};

/// While it is held, no other thread or process of ours changes this root.
pub(super) struct RootLock {
    _processes: Option<sys::Lock>,
    _lock_file: Option<PidFile>,
    _threads: ThreadLock,
}

impl RootLock {
    pub(super) fn take(root: &Place) -> Result<Self, Refusal> {
        let path = dunce::canonicalize(root.base()).at(root)?;
        let busy = || {
            Refusal::new(Reason::Busy, format!("Another delete is still at work in {root}. Try again later."))
        };
        let thread_lock = ThreadLock::take(&path, TURN_WAIT).ok_or_else(busy)?;
        let store = root.at(".session-delete");
        let lock = match sys::poll(TURN_WAIT, || sys::Lock::on_root(&path)) {
            Err(error) if error.kind() == ErrorKind::Unsupported => None,
            taken => Some(taken.at(root)?.ok_or_else(busy)?),
        };
        // Where a folder cannot be locked, as on NFS, a lock file stands in. Whoever sees one respects it.
        let lock_file = if lock.is_none() || view::exists(&store.with_suffix(".lock"))? {
            Some(PidFile::take(&store, &LockFormat::OWN, TURN_WAIT).at(root)?.ok_or_else(busy)?)
        } else {
            None
        };
        Ok(Self { _processes: lock, _lock_file: lock_file, _threads: thread_lock })
    }
}
