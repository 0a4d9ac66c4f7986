//! Locks, as named kernel objects. They touch no file, and end with their process.

use std::ffi::OsStr;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, WAIT_ABANDONED, WAIT_OBJECT_0, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::SYNCHRONIZE;
use windows_sys::Win32::System::Threading::{
    CreateMutexW, CreateSemaphoreW, OpenSemaphoreW, ReleaseMutex, ReleaseSemaphore, SEMAPHORE_MODIFY_STATE,
    WaitForSingleObject,
};

use super::{Dir, has_code, owned, wide};

pub(crate) struct Lock(#[allow(dead_code, reason = "held until they are dropped")] Vec<Held>);

impl Lock {
    /// A process may have millions of handles.
    pub(crate) fn most_at_once() -> usize {
        usize::MAX
    }

    /// Keeps other processes of this library out of a root, in any logon session. It creates no file.
    pub(crate) fn on_root(root: &Path) -> io::Result<Option<Self>> {
        let digest = crate::formats::sha256_hex(root.to_string_lossy().to_lowercase());
        let name = wide(format!("Global\\session-delete-{digest}"));
        // SAFETY: `name` ends in NUL and outlives the call, and the handle is new.
        let mutex = unsafe { owned(CreateMutexW(null(), 0, name.as_ptr())) };
        Ok(acquire(mutex)?.map(|mutex| Self(vec![Held::Mutex(mutex)])))
    }

    /// Takes all of `semaphores`, or none.
    pub(crate) fn as_writer(_: &Dir, _name: &OsStr, semaphores: &[String]) -> io::Result<Option<Self>> {
        let mut held = Vec::new();
        for name in semaphores.iter().map(wide) {
            // SAFETY: `name` ends in NUL and outlives the call, and the handle is new.
            let created = unsafe { owned(CreateSemaphoreW(null(), 1, 1, name.as_ptr())) };
            let Some(semaphore) = acquire(created)? else { return Ok(None) };
            held.push(Held::Semaphore(semaphore));
        }
        Ok(Some(Self(held)))
    }

    /// Opens the semaphores without creating them, so that this check is not mistaken for a writer.
    pub(crate) fn has_writer(_: &Dir, _name: &OsStr, semaphores: &[String]) -> io::Result<bool> {
        for name in semaphores.iter().map(wide) {
            // SAFETY: `name` ends in NUL and outlives the call, and the handle is new.
            let opened =
                unsafe { owned(OpenSemaphoreW(SYNCHRONIZE | SEMAPHORE_MODIFY_STATE, 0, name.as_ptr())) };
            let is_absent = opened.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
            if !is_absent && acquire(opened)?.map(Held::Semaphore).is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `None` if the mutex or semaphore is already held.
fn acquire(opened: io::Result<OwnedHandle>) -> io::Result<Option<OwnedHandle>> {
    let object = match opened {
        // It exists, so it is in use: by another user, or by a process that runs as administrator.
        Err(error) if has_code(&error, ERROR_ACCESS_DENIED) => return Ok(None),
        opened => opened?,
    };
    // SAFETY: the handle is open.
    match unsafe { WaitForSingleObject(object.as_raw_handle(), 0) } {
        WAIT_OBJECT_0 | WAIT_ABANDONED => Ok(Some(object)),
        WAIT_TIMEOUT => Ok(None),
        _ => Err(io::Error::last_os_error()),
    }
}

enum Held {
    /// Only the thread that took it can release it.
    Mutex(OwnedHandle),
    Semaphore(OwnedHandle),
}

impl Drop for Held {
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
