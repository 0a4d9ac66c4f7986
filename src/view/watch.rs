//! Keeps track of the reads that the system failed while a plan was made.
//!
//! A host passes over much that it cannot read, such as another user's temp folder or a damaged log. But a read
//! that failed proves nothing, so every one is noted here, whatever the host then makes of it.

use std::cell::RefCell;
use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, PoisonError};

use super::Unreadable;
use crate::path::Place;

#[derive(Clone, Debug)]
pub(crate) enum Missed {
    /// We have no right to read it.
    Denied(Unreadable),
    /// The disk failed, or the process ran out of memory or descriptors.
    Failed(Unreadable),
    /// A database whose killed writer's journal is still to be rolled back.
    HotJournal(Unreadable),
}

#[derive(Clone, Default)]
pub(crate) struct Watch(Arc<Mutex<Vec<Missed>>>);

thread_local! {
    static CURRENT: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

impl Watch {
    /// This thread's, to hand to the threads that work for it.
    pub(crate) fn current() -> Self {
        CURRENT.with_borrow(Clone::clone).unwrap_or_default()
    }

    pub(crate) fn over<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub(crate) fn missed(&self) -> Vec<Missed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub(super) fn note(place: &Place, error: &io::Error) {
    const SHARING_AND_LOCK_VIOLATION: [i32; 2] = [32, 33];
    let kind = match (error.kind(), error.raw_os_error()) {
        (ErrorKind::OutOfMemory, _) => Missed::Failed,
        (ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename, _) => return,
        (ErrorKind::Interrupted, _) | (_, None) => return,
        // A file that another program holds cannot be removed either, which makes the delete `partial`.
        (_, Some(code)) if cfg!(windows) && SHARING_AND_LOCK_VIOLATION.contains(&code) => return,
        (ErrorKind::PermissionDenied, _) => Missed::Denied,
        _ => Missed::Failed,
    };
    noted(kind, Unreadable::new(place, error));
}

pub(super) fn noted(kind: fn(Unreadable) -> Missed, error: Unreadable) -> Unreadable {
    Watch::current().0.lock().unwrap_or_else(PoisonError::into_inner).push(kind(error.clone()));
    error
}

/// Reads from the file at `place`, and notes a failure.
pub(crate) struct Watched<'a, R>(pub R, pub &'a Place);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect_err(|error| note(self.1, error))
    }
}
