//! Lets our SQLite share a database with another copy of SQLite in the same process.
//!
//! POSIX locks belong to the process: we could not see the caller's, and closing any descriptor of the file
//! would drop them. So our SQLite takes open-file-description locks, which do conflict with them, and its
//! descriptors are "parked": kept open for reuse when SQLite closes them.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fs::File;
use std::io::{self, Seek};
use std::mem::{ManuallyDrop, zeroed};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) use super::sqlite_folder::PinnedFolder;
use super::sqlite_folder::{self, set_hooks};

unsafe extern "C" {
    #[link_name = "session_delete_ofd_fcntl"]
    fn ofd_fcntl(fd: c_int, command: c_int, ...) -> c_int;
}

struct Descriptor {
    /// Closed only by `close_parked`: closing it would drop the caller's locks.
    file: ManuallyDrop<File>,
    identity: (u64, u64),
    access: c_int,
    pid: u32,
    is_parked: bool,
}

static DESCRIPTORS: Mutex<Vec<Descriptor>> = Mutex::new(Vec::new());
static IS_ISOLATED: OnceLock<bool> = OnceLock::new();

/// Installs the hooks, once, before our first connection. A Rust caller shares our SQLite and needs none.
pub(crate) fn isolate_locks() {
    IS_ISOLATED.get_or_init(|| locks_conflict().unwrap_or(false) && install_hooks());
}

/// Fails if the hooks were asked for and do not work here. POSIX locks would lose the caller's commits.
pub(crate) fn check_isolation() -> io::Result<()> {
    match IS_ISOLATED.get() {
        Some(false) => Err(io::Error::other(
            "this system cannot lock a database apart from the calling process; use the `sessdel` program",
        )),
        _ => Ok(()),
    }
}

/// Closes the parked descriptors of files that have been deleted.
pub(crate) fn close_unlinked() {
    close_parked(|descriptor| descriptor.file.metadata().is_ok_and(|metadata| metadata.nlink() == 0));
}

/// Whether this file can be read as a database without parking more than half of the process's descriptors.
pub(crate) fn has_room_for(path: &Path) -> bool {
    let most = rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(u64::MAX) / 2;
    let is_below = (descriptors().len() as u64) < most;
    is_below
        || CString::new(path.as_os_str().as_bytes())
            .ok()
            .and_then(|path| sqlite_folder::identity(&path))
            .is_none_or(|identity| descriptors().iter().any(|it| it.identity == identity))
}

/// Reads the bytes of a file that may be a database, and leaves the caller's locks on it alone.
pub(crate) fn read_raw<T>(path: &Path, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let flags = libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NOFOLLOW | libc::O_NONBLOCK;
    // SAFETY: `path` is a C string.
    let fd = unsafe { open_hook(path.as_ptr(), flags, 0) };
    if fd < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: `fd` is open, and only `close_hook` gives it up.
    let file = ManuallyDrop::new(unsafe { File::from_raw_fd(fd) });
    let result = (&*file).rewind().and_then(|()| read(&file));
    let mut magic = [0; 16];
    let is_other_file = file.read_exact_at(&mut magic, 0).is_ok() && &magic != b"SQLite format 3\0";
    // SAFETY: `fd` came from `open_hook`.
    unsafe { close_hook(fd) };
    if is_other_file && !path.to_bytes().ends_with(b"-shm") {
        close_parked(|descriptor| descriptor.file.as_raw_fd() == fd);
    }
    result
}

/// Whether anyone has a lock on this byte, the caller included. It takes none.
pub(crate) fn is_locked(file: &File, byte: u32) -> io::Result<bool> {
    let mut lock = libc::flock { l_start: byte as _, l_len: 1, ..whole_file(libc::F_WRLCK as _) };
    // SAFETY: the descriptor is open, and `lock` outlives the call.
    match unsafe { ofd_fcntl(file.as_raw_fd(), libc::F_GETLK, &mut lock) } {
        0 => Ok(lock.l_type != libc::F_UNLCK as libc::c_short),
        _ => Err(io::Error::last_os_error()),
    }
}

fn close_parked(is_due: impl Fn(&Descriptor) -> bool) {
    for descriptor in descriptors().extract_if(.., |descriptor| descriptor.is_parked && is_due(descriptor)) {
        drop(ManuallyDrop::into_inner(descriptor.file));
    }
}

fn descriptors() -> MutexGuard<'static, Vec<Descriptor>> {
    let mut descriptors = DESCRIPTORS.lock().unwrap_or_else(PoisonError::into_inner);
    // A descriptor inherited through `fork` shares the parent's locks.
    let pid = std::process::id();
    descriptors.retain(|descriptor| descriptor.pid == pid);
    descriptors
}

fn install_hooks() -> bool {
    let hooks = [(c"open", open_hook as *const ()), (c"close", close_hook as _), (c"fcntl", ofd_fcntl as _)];
    // SAFETY: each hook has the signature that SQLite gives the system call of its name.
    sqlite_folder::install() && unsafe { set_hooks(&hooks) }
}

/// Whether a lock through the hook conflicts with a POSIX lock of this process.
fn locks_conflict() -> io::Result<bool> {
    let scratch = scratch_file()?;
    rustix::fs::fcntl_lock(&scratch, rustix::fs::FlockOperation::NonBlockingLockExclusive)?;
    let mut lock = whole_file(libc::F_WRLCK as _);
    // SAFETY: the descriptor is open, and `lock` outlives the call.
    let asked = unsafe { ofd_fcntl(scratch.as_raw_fd(), libc::F_GETLK, &mut lock) == 0 };
    Ok(asked && lock.l_type == libc::F_WRLCK as libc::c_short)
}

/// In memory, so that `locks_conflict` works on a full disk.
#[cfg(target_os = "linux")]
fn scratch_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"session-delete", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
use tempfile::tempfile as scratch_file;

fn whole_file(kind: libc::c_short) -> libc::flock {
    // SAFETY: all zeroes is a valid `flock`, and covers the whole file.
    libc::flock { l_type: kind, ..unsafe { zeroed() } }
}

unsafe extern "C" fn open_hook(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    // SAFETY: SQLite passes a C string.
    let spelled = unsafe { CStr::from_ptr(path) };
    let name = spelled.to_bytes();
    // SAFETY: as above.
    let open = || unsafe { sqlite_folder::open(path, flags, mode) };
    // SQLite takes no locks on these, and `O_EXCL` means a temporary file.
    if name.ends_with(b"-wal") || name.ends_with(b"-journal") || flags & libc::O_EXCL != 0 {
        return open();
    }
    let access = flags & libc::O_ACCMODE;
    if let Some(identity) = sqlite_folder::identity(spelled) {
        let wanted = (true, identity, access);
        if let Some(parked) =
            descriptors().iter_mut().find(|it| (it.is_parked, it.identity, it.access) == wanted)
        {
            parked.is_parked = false;
            return parked.file.as_raw_fd();
        }
    }
    let fd = open();
    // SQLite rejects descriptors 0 to 2 and opens again, so those must not be handed back.
    if fd > 2 {
        // SAFETY: `fd` is open, and is closed only once it has left the list.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(fd) });
        if let Some(metadata) = file.metadata().ok().filter(std::fs::Metadata::is_file) {
            let identity = (metadata.dev(), metadata.ino());
            descriptors().push(Descriptor {
                file,
                identity,
                access,
                pid: std::process::id(),
                is_parked: false,
            });
        }
    }
    fd
}

unsafe extern "C" fn close_hook(fd: c_int) -> c_int {
    match descriptors().iter_mut().find(|descriptor| descriptor.file.as_raw_fd() == fd) {
        Some(descriptor) => {
            descriptor.is_parked = true;
            // SAFETY: `fd` is open, and the lock outlives the call.
            unsafe { ofd_fcntl(fd, libc::F_SETLK, &mut whole_file(libc::F_UNLCK as _)) }
        }
        // SAFETY: SQLite gives up this descriptor.
        None => unsafe { libc::close(fd) },
    }
}
