//! Windows locks belong to a handle, so a second SQLite in the process needs no special care.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::Dir;
use super::patience::patiently;

/// While a folder is open, neither it nor one above it can be swapped for a link.
pub(crate) struct PinnedFolder(#[allow(dead_code, reason = "held until it is dropped")] Dir);

impl PinnedFolder {
    /// Also gives its path: verbatim, so that it may be long and each name in it is literal.
    pub(crate) fn new(dir: Dir, _base: &Path, _below: &Path) -> io::Result<(Self, PathBuf)> {
        let path = dir.path.clone();
        Ok((Self(dir), path))
    }
}

pub(crate) fn isolate_locks() {}

pub(crate) fn check_isolation() -> io::Result<()> {
    Ok(())
}

pub(crate) fn close_unlinked() {}

pub(crate) fn has_room_for(_: &Path) -> bool {
    true
}

/// Reads the bytes of a file that may be a database.
pub(crate) fn read_raw<T>(path: &Path, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
    read(&patiently(|| File::open(path))?)
}
