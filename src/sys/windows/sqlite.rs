//! Windows locks belong to a handle, so a second SQLite in the process needs no special care.

use std::fs::File;
use std::io;
use std::path::Path;

use super::patience::patiently;

pub(crate) fn isolate_locks() {}

pub(crate) fn check_isolation() -> io::Result<()> {
    Ok(())
}

pub(crate) fn close_unlinked() {}

/// Reads the bytes of a file that may be a database.
pub(crate) fn read_raw<T>(path: &Path, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
    read(&patiently(|| File::open(path))?)
}
