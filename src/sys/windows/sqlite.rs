//! Windows locks belong to a handle, so a second SQLite in the process needs no special care.

use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{LockFile, UnlockFile};

use super::patience::patiently;
use super::{Dir, has_code};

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

/// Whether anyone has a lock on this byte. Windows tells only by refusing ours, which we hold for an instant.
pub(crate) fn is_locked(file: &File, byte: u32) -> io::Result<bool> {
    // SAFETY: the handle is open.
    if unsafe { LockFile(file.as_raw_handle(), byte, 0, 1, 0) } != 0 {
        // SAFETY: as above.
        unsafe { UnlockFile(file.as_raw_handle(), byte, 0, 1, 0) };
        return Ok(false);
    }
    let error = io::Error::last_os_error();
    if has_code(&error, ERROR_LOCK_VIOLATION) { Ok(true) } else { Err(error) }
}
