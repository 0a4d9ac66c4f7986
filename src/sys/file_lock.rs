//! The lock that Rust programs take on a file: `flock`, or `LockFileEx` on Windows.

use std::fs::{File, TryLockError};
use std::io;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) enum Sharing {
    /// Keeps writers out. Unlike the other, it lets Windows read the file through another handle.
    Shared,
    Exclusive,
}

/// It is released explicitly, because a forked child would keep it alive.
pub(crate) struct FileLock(File);

impl FileLock {
    /// `None` if its holder did not let go in time.
    pub(crate) fn take(file: File, sharing: Sharing, patience: Duration) -> io::Result<Option<Self>> {
        let attempt = || match sharing {
            Sharing::Shared => acquired(file.try_lock_shared()),
            Sharing::Exclusive => acquired(file.try_lock()),
        };
        Ok(super::poll(patience, || attempt().map(|is_ours| is_ours.then_some(())))?.map(|()| Self(file)))
    }

    pub(crate) fn file(&self) -> &File {
        &self.0
    }
}

pub(super) fn acquired(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}
