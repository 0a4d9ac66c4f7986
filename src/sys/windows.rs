//! Files and locks on Windows.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_DIR_NOT_EMPTY, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, HANDLE,
    WAIT_ABANDONED, WAIT_OBJECT_0, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Threading::{
    CreateMutexW, CreateSemaphoreW, ReleaseMutex, ReleaseSemaphore, WaitForSingleObject,
};

/// How long a virus scanner or an indexer may hold a file.
const SCANNER_WAIT: Duration = Duration::from_secs(2);

pub(crate) fn identity(metadata: &Metadata) -> (u64, u64) {
    (0, metadata.creation_time())
}

pub(crate) fn owner_id(_: &Metadata) -> Option<u32> {
    None
}

/// Creates a file with the folder's inherited access rules, as the hosts do.
pub(crate) fn create_private(dir: &Dir, name: &OsStr) -> io::Result<File> {
    Ok(dir.open_with(name, OpenOptions::new().write(true).create_new(true))?.into_std())
}

pub(crate) fn create_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    dir.create_dir(name)
}

pub(crate) fn copy_access(from: &File, to: &File) -> io::Result<()> {
    to.set_permissions(from.metadata()?.permissions())
}

/// Windows offers no way to sync a folder. NTFS journals the change.
pub(crate) fn sync_folder(_: &Dir) -> io::Result<()> {
    Ok(())
}

/// Runs `change`, which removes or replaces `name`, past a read-only flag and a scanner's brief hold.
pub(crate) fn insist<T>(dir: &Dir, name: &OsStr, mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const PASSING: [u32; 4] =
        [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_DIR_NOT_EMPTY];
    let done = super::poll(SCANNER_WAIT, || match change() {
        Err(error) if error.raw_os_error().is_some_and(|code| PASSING.contains(&(code as u32))) => {
            let _the_next_attempt_reports_it = clear_read_only(dir, name);
            Ok(None)
        }
        result => result.map(Some),
    })?;
    done.map_or_else(change, Ok)
}

fn clear_read_only(dir: &Dir, name: &OsStr) -> io::Result<()> {
    let metadata = dir.symlink_metadata(name)?;
    let mut permissions = metadata.permissions();
    if metadata.is_symlink() || !permissions.readonly() {
        return Ok(());
    }
    permissions.set_readonly(false);
    dir.set_permissions(name, permissions)
}

/// A held kernel object. A mutex belongs to the thread that took it.
pub(crate) enum Lock {
    Mutex(OwnedHandle),
    Semaphore(OwnedHandle),
}

impl Lock {
    /// Excludes our other processes from a root, without creating anything in it.
    pub(crate) fn on_root(root: &Path) -> io::Result<Option<Self>> {
        let digest = crate::formats::sha256_hex(root.to_string_lossy().to_lowercase());
        let name = wide(&format!("Local\\session-delete-{digest}"));
        // SAFETY: `name` ends in NUL and outlives the call.
        Ok(acquire(unsafe { CreateMutexW(null(), 0, name.as_ptr()) })?.map(Self::Mutex))
    }

    pub(crate) fn as_writer(_: &Dir, _name: &OsStr, semaphore: &str) -> io::Result<Option<Self>> {
        let name = wide(semaphore);
        // SAFETY: `name` ends in NUL and outlives the call.
        Ok(acquire(unsafe { CreateSemaphoreW(null(), 1, 1, name.as_ptr()) })?.map(Self::Semaphore))
    }

    pub(crate) fn has_writer(dir: &Dir, name: &OsStr, semaphore: &str) -> io::Result<bool> {
        Ok(Self::as_writer(dir, name, semaphore)?.is_none())
    }
}

fn acquire(created: HANDLE) -> io::Result<Option<OwnedHandle>> {
    if created.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is valid, new and ours alone.
    let (handle, waited) =
        unsafe { (OwnedHandle::from_raw_handle(created), WaitForSingleObject(created, 0)) };
    match waited {
        WAIT_OBJECT_0 | WAIT_ABANDONED => Ok(Some(handle)),
        WAIT_TIMEOUT => Ok(None),
        _ => Err(io::Error::last_os_error()),
    }
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

impl Drop for Lock {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and we hold its object.
        unsafe {
            match self {
                Self::Mutex(handle) => ReleaseMutex(handle.as_raw_handle()),
                Self::Semaphore(handle) => ReleaseSemaphore(handle.as_raw_handle(), 1, null_mut()),
            }
        };
    }
}
