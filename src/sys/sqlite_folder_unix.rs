//! Keeps SQLite inside the folder that we opened.
//!
//! SQLite opens and removes a WAL by path, and the folder may have been swapped for a link by then. So while a
//! `PinnedFolder` lives, this thread's SQLite calls on its files become `openat`, `fstatat` and `unlinkat` on it.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};
use std::io;
use std::marker::PhantomData;
use std::mem::transmute;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

// As SQLite is compiled: with large files.
#[cfg(not(target_env = "gnu"))]
use libc::{fstatat, stat as Stat};
#[cfg(target_env = "gnu")]
use libc::{fstatat64 as fstatat, stat64 as Stat};
use rusqlite::ffi;

use super::Dir;

thread_local! {
    /// Each folder's path, with a `/` at its end.
    static PINNED: RefCell<Vec<(Vec<u8>, RawFd)>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct PinnedFolder {
    dir: Dir,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl PinnedFolder {
    /// `dir` is the open folder `base/below`. Also gives that path with the links in `base` resolved, since SQLite
    /// is told to refuse a path with a link in it.
    pub(crate) fn new(dir: Dir, base: &Path, below: &Path) -> io::Result<(Self, PathBuf)> {
        if !install() {
            return Err(io::Error::other("SQLite cannot be kept inside a folder on this system"));
        }
        let path = base.canonicalize()?.join(below);
        let spelled = path.join("").as_os_str().as_bytes().to_vec();
        PINNED.with_borrow_mut(|pinned| pinned.push((spelled, dir.as_raw_fd())));
        Ok((Self { dir, _stays_on_its_thread: PhantomData }, path))
    }
}

impl Drop for PinnedFolder {
    fn drop(&mut self) {
        PINNED.with_borrow_mut(|pinned| pinned.retain(|&(_, fd)| fd != self.dir.as_raw_fd()));
    }
}

/// Sets the hooks only once: a second time would replace the `open` hook of `sqlite_unix.rs`, which wraps ours.
pub(super) fn install() -> bool {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    // SAFETY: each hook has the signature of its system call.
    *IS_INSTALLED.get_or_init(|| unsafe {
        set_hooks(&[(c"open", open as _), (c"stat", stat as _), (c"unlink", unlink as _)])
    })
}

/// # Safety
/// Each hook needs the signature that SQLite gives the system call of its name.
pub(super) unsafe fn set_hooks(hooks: &[(&CStr, *const ())]) -> bool {
    // SAFETY: the names are C strings, and the caller vouches for the hooks.
    unsafe {
        let vfs = ffi::sqlite3_vfs_find(c"unix".as_ptr());
        let Some(set) = vfs.as_ref().and_then(|vfs| vfs.xSetSystemCall) else { return false };
        hooks.iter().all(|&(name, hook)| {
            set(vfs, name.as_ptr(), transmute::<*const (), ffi::sqlite3_syscall_ptr>(hook)) == ffi::SQLITE_OK
        })
    }
}

/// For `openat` and the like: a pinned folder and a name in it, or else `AT_FDCWD` and the whole path.
fn resolve(path: &CStr) -> (RawFd, *const c_char) {
    let name_start = path.to_bytes().iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    let folder = &path.to_bytes()[..name_start];
    // `try_with`: a caller's own connection may close after this thread's locals were dropped.
    let pinned =
        PINNED.try_with(|pinned| Some(pinned.borrow().iter().rfind(|(known, _)| known == folder)?.1));
    pinned.ok().flatten().map_or((libc::AT_FDCWD, path.as_ptr()), |fd| (fd, path[name_start..].as_ptr()))
}

pub(super) unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    // SAFETY: SQLite passes a C string, and a pinned descriptor is open.
    unsafe {
        let (folder, name) = resolve(CStr::from_ptr(path));
        libc::openat(folder, name, flags, mode)
    }
}

/// SQLite calls this on a database, to give a new WAL the same mode and owner.
unsafe extern "C" fn stat(path: *const c_char, found: *mut Stat) -> c_int {
    // SAFETY: as in `open`, and `found` is SQLite's to fill.
    unsafe {
        let (folder, name) = resolve(CStr::from_ptr(path));
        fstatat(folder, name, found, 0)
    }
}

unsafe extern "C" fn unlink(path: *const c_char) -> c_int {
    // SAFETY: as in `open`.
    unsafe {
        let (folder, name) = resolve(CStr::from_ptr(path));
        libc::unlinkat(folder, name, 0)
    }
}

/// The device and inode of the file that [`open`] would get.
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
pub(super) fn identity(path: &CStr) -> Option<(u64, u64)> {
    let (folder, name) = resolve(path);
    // SAFETY: all zeroes is a valid `stat`, and `name` points into `path`.
    unsafe {
        let mut found: Stat = std::mem::zeroed();
        let is_found = fstatat(folder, name, &mut found, libc::AT_SYMLINK_NOFOLLOW) == 0;
        is_found.then_some((found.st_dev as u64, found.st_ino as u64))
    }
}
