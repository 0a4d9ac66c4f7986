//! What differs between operating systems.

mod buffered_file;
mod file_lock;
mod open_files;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
#[cfg(unix)]
#[path = "process_unix.rs"]
pub(crate) mod process;
mod programs;
#[cfg(unix)]
#[path = "sqlite_unix.rs"]
pub(crate) mod sqlite;
#[cfg(unix)]
#[path = "sqlite_folder_unix.rs"]
mod sqlite_folder;
mod sqlite_scratch;
mod thread_lock;

use std::time::{Duration, Instant, SystemTime};

use cap_std::fs::Metadata;
pub(crate) use file_lock::{FileLock, Sharing};
pub(crate) use open_files::{OpenFiles, is_open_elsewhere};
pub(crate) use os::*;
pub(crate) use programs::{Program, programs};
pub(crate) use sqlite_scratch::Scratch;
pub(crate) use thread_lock::ThreadLock;

/// Whether Node fails to rename a file over one that we have open.
pub(crate) const OPEN_FILE_BLOCKS_RENAME: bool = cfg!(windows);

/// A file's device and number. Not its creation time: on Windows, a file that takes another's name inherits that.
pub(crate) fn identity(metadata: &Metadata) -> (u64, u64) {
    (cap_fs_ext::MetadataExt::dev(metadata), cap_fs_ext::MetadataExt::ino(metadata))
}

/// A file's identity, size and time of change. It differs once the file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    identity: (u64, u64),
    pub len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().map(cap_std::time::SystemTime::into_std);
        Self { identity: identity(metadata), len: metadata.len(), modified }
    }

    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        self.identity == other.identity
    }

    pub(crate) fn modified_ms(&self) -> u64 {
        self.modified.map_or(0, epoch_ms)
    }

    pub(crate) fn age(&self) -> Duration {
        self.modified.and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }
}

/// Shows what a [`Stamp`] does not: a new link to a file and, except on Windows, a mode that was set again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Touch {
    stamp: Stamp,
    links: u64,
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Touch {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use cap_std::fs::MetadataExt;
        Self {
            stamp: Stamp::of(metadata),
            links: cap_fs_ext::MetadataExt::nlink(metadata),
            #[cfg(unix)]
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

pub(crate) fn is_full(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded)
}

pub(crate) fn epoch_ms(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Asks Linux to start writing the file to disk, so that the next sync is shorter. That sync reports any error.
pub(crate) fn start_writeback(_file: &std::fs::File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open.
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(_file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
}

/// Tries until `attempt` gives something or fails, or `patience` runs out.
pub(crate) fn poll<T, E>(
    patience: Duration,
    mut attempt: impl FnMut() -> Result<Option<T>, E>,
) -> Result<Option<T>, E> {
    let started = Instant::now();
    loop {
        let result = attempt()?;
        if result.is_some() || started.elapsed() >= patience {
            return Ok(result);
        }
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(25)),
        );
    }
}
