//! A writer's lock on a file that is made, tested and removed only under the lock of another, its gate.

use std::fs::File;
use std::io;
use std::time::Duration;

use super::remove;
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::sys::{self, FileLock, Sharing};
use crate::view::Folder;

pub(super) struct LockFile {
    pub place: Place,
    gate: Place,
    lock: Option<FileLock>,
    /// We made the file, so no step removes it.
    is_ours: bool,
}

/// Also says whether it was created.
fn open_or_create(place: &Place) -> io::Result<(File, bool)> {
    let (folder, name) = Folder::around(place)?.ok_or(io::ErrorKind::NotFound)?;
    match sys::open_file(&folder.dir, name) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Ok((sys::create_private(&folder.dir, name)?, true))
        }
        opened => Ok((opened?, false)),
    }
}

/// Waits for the lock on a file that is there for no other purpose, and stays.
pub(super) fn wait_for(place: &Place) -> io::Result<FileLock> {
    FileLock::take(open_or_create(place)?.0, Sharing::Exclusive, HOST_LOCK_WAIT)?.ok_or_else(stays_locked)
}

pub(super) fn stays_locked() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "its lock is held")
}

impl LockFile {
    /// `None` if a writer has it.
    pub(super) fn take(place: &Place, gate: &Place) -> io::Result<Option<Self>> {
        let _gate = wait_for(gate)?;
        let (file, is_ours) = open_or_create(place)?;
        let lock = FileLock::take(file, Sharing::Exclusive, Duration::ZERO);
        if is_ours && lock.is_err() {
            remove::file(place)?;
        }
        Ok(lock?.map(|lock| Self { place: place.clone(), gate: gate.clone(), lock: Some(lock), is_ours }))
    }

    /// Windows may not remove a file that is open. Under the gate, nobody can take it in between.
    pub(super) fn remove(&mut self) -> io::Result<()> {
        let Some(lock) = self.lock.take() else { return Ok(()) };
        let _gate = wait_for(&self.gate)?;
        drop(lock);
        remove::file(&self.place)
    }

    pub(super) fn release(&mut self) -> io::Result<()> {
        if self.is_ours { self.remove() } else { Ok(()) }
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        let _the_host_clears_it = self.release();
    }
}
