//! A lock on a path, among the threads of this process. It touches no file.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// With the pid, so that a forked child does not wait for a thread that it does not have.
type Ticket = (u32, PathBuf);

static TAKEN: Mutex<Vec<Ticket>> = Mutex::new(Vec::new());
static RELEASED: Condvar = Condvar::new();

pub(crate) struct ThreadLock(Ticket);

impl ThreadLock {
    pub(crate) fn take(path: &Path, patience: Duration) -> Option<Self> {
        let ticket = (std::process::id(), path.to_owned());
        let taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = RELEASED.wait_timeout_while(taken, patience, |taken| taken.contains(&ticket));
        let (mut taken, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        (!wait.timed_out()).then(|| {
            taken.push(ticket.clone());
            Self(ticket)
        })
    }
}

impl Drop for ThreadLock {
    fn drop(&mut self) {
        TAKEN.lock().unwrap_or_else(PoisonError::into_inner).retain(|ticket| *ticket != self.0);
        RELEASED.notify_all();
    }
}
