//! Files and locks on Unix.

use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt as _, PermissionsExt, fchown};
use std::path::Path;

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};

pub(crate) fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

pub(crate) fn owner_id(metadata: &Metadata) -> Option<u32> {
    Some(metadata.uid())
}

/// Creates a file that only its owner can read. It belongs to the folder's owner, even if we are root.
pub(crate) fn create_private(dir: &Dir, name: &OsStr) -> io::Result<File> {
    let file = dir.open_with(name, OpenOptions::new().write(true).create_new(true).mode(0o600))?.into_std();
    give_to_owner_of(dir, &file).inspect_err(|_| drop(dir.remove_file(name)))?;
    Ok(file)
}

pub(crate) fn create_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    dir.create_dir(name)?;
    give_to_owner_of(dir, &open_plain(dir, name)?).inspect_err(|_| drop(dir.remove_dir(name)))
}

fn give_to_owner_of(dir: &Dir, file: &File) -> io::Result<()> {
    // SAFETY: `geteuid` has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    match dir.dir_metadata()? {
        folder if is_root && folder.uid() != 0 => fchown(file, Some(folder.uid()), Some(folder.gid())),
        _ => Ok(()),
    }
}

pub(crate) fn copy_access(from: &File, to: &File) -> io::Result<()> {
    let (old, new) = (from.metadata()?, to.metadata()?);
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        match fchown(to, Some(old.uid()), Some(old.gid())) {
            // A user cannot give a file to a group that they are not in, and the host's own rewrite does not.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && old.uid() == new.uid() => {}
            result => result?,
        }
    }
    to.set_permissions(PermissionsExt::from_mode(old.mode()))
}

pub(crate) fn sync_folder(dir: &Dir) -> io::Result<()> {
    match dir.open(".")?.sync_all() {
        // Some network and FUSE file systems cannot sync a folder.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOTSUP)) => Ok(()),
        result => result,
    }
}

/// Runs `change`, which removes or replaces `name`. On Unix no other program can stand in its way.
pub(crate) fn insist<T>(_: &Dir, _name: &OsStr, mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    change()
}

fn open_plain(dir: &Dir, name: &OsStr) -> io::Result<File> {
    Ok(dir
        .open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?
        .into_std())
}

/// An `flock`. It is released explicitly, because a forked child would keep it alive.
pub(crate) struct Lock(File);

impl Lock {
    /// Excludes our other processes from a root, without creating anything in it.
    pub(crate) fn on_root(root: &Path) -> io::Result<Option<Self>> {
        let folder = File::open(root)?;
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            // NFS cannot lock a folder. The hosts' own locks still apply there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(Self(folder))),
        }
    }

    pub(crate) fn as_writer(dir: &Dir, name: &OsStr, _semaphore: &str) -> io::Result<Option<Self>> {
        let file = match open_plain(dir, name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => create_private(dir, name)?,
            opened => opened?,
        };
        Ok(acquired(file.try_lock())?.then_some(Self(file)))
    }

    pub(crate) fn has_writer(dir: &Dir, name: &OsStr, _semaphore: &str) -> io::Result<bool> {
        match open_plain(dir, name).map(Self) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            // Shared, so that two looks do not take each other for a writer.
            opened => Ok(!acquired(opened?.0.try_lock_shared())?),
        }
    }
}

fn acquired(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _closing_releases_it_too = self.0.unlock();
    }
}
