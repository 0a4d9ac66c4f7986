//! Files and locks on Unix.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt as _, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
pub(crate) use cap_std::fs::Dir;
use cap_std::fs::{FileType, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use rustix::io::Errno;
use rustix::process::{Resource, geteuid, getrlimit};

use super::file_lock::acquired;

pub(crate) fn usual_spelling(path: &Path) -> PathBuf {
    path.components().collect()
}

pub(crate) fn open_base(path: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(path, cap_std::ambient_authority())
}

pub(crate) fn open_folder(dir: &Dir, name: &OsStr) -> io::Result<Dir> {
    dir.open_dir_nofollow(name)
}

pub(crate) fn open_file(dir: &Dir, name: &OsStr) -> io::Result<File> {
    // Without `nonblock`, opening a pipe would wait for ever.
    let file =
        dir.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
    Ok(file.into_std())
}

pub(crate) fn open_to_append(dir: &Dir, name: &OsStr) -> io::Result<File> {
    Ok(dir
        .open_with(name, OpenOptions::new().append(true).follow(FollowSymlinks::No).nonblock(true))?
        .into_std())
}

/// Each name, with its type if the listing tells it.
pub(crate) fn entries(dir: &Dir) -> io::Result<impl Iterator<Item = io::Result<(OsString, FileType)>>> {
    let describe =
        |entry: cap_std::fs::DirEntry| (entry.file_name(), entry.file_type().unwrap_or(FileType::unknown()));
    Ok(dir.entries()?.map(move |entry| entry.map(describe)))
}

pub(crate) fn metadata(dir: &Dir, name: &OsStr) -> io::Result<Metadata> {
    dir.symlink_metadata(name)
}

pub(crate) fn user_id() -> Option<u32> {
    Some(geteuid().as_raw())
}

pub(crate) fn owner_id(dir: &Dir) -> Option<u32> {
    Some(dir.dir_metadata().ok()?.uid())
}

/// Creates a file that only its owner can read. It belongs to the folder's owner, even if we are root.
pub(crate) fn create_private(dir: &Dir, name: &OsStr) -> io::Result<File> {
    let file = dir.open_with(name, OpenOptions::new().write(true).create_new(true).mode(0o600))?.into_std();
    give_to_owner_of(dir, &file).inspect_err(|_| drop(dir.remove_file(name)))?;
    Ok(file)
}

pub(crate) fn create_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    dir.create_dir(name)?;
    give_to_owner_of(dir, &open_file(dir, name)?).inspect_err(|_| drop(dir.remove_dir(name)))
}

fn give_to_owner_of(dir: &Dir, file: &File) -> io::Result<()> {
    let is_root = geteuid().is_root();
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

pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    let is_unsupported = |error: &io::Error| {
        matches!(Errno::from_io_error(error), Some(Errno::NOTSUP | Errno::NOTTY | Errno::INVAL))
    };
    match file.sync_all() {
        // On macOS `sync_all` is `F_FULLFSYNC`, which network shares and some external disks lack.
        Err(error) if cfg!(target_vendor = "apple") && is_unsupported(&error) => Ok(rustix::fs::fsync(file)?),
        result => result,
    }
}

pub(crate) fn sync_folder(dir: &Dir) -> io::Result<()> {
    match sync_file(&dir.open(".")?.into_std()) {
        // Some network and FUSE file systems cannot sync a folder.
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::INVAL | Errno::NOTSUP)) => Ok(()),
        result => result,
    }
}

/// Removes a file, or a link without its target.
pub(crate) fn remove_file(dir: &Dir, name: &OsStr) -> io::Result<()> {
    dir.remove_file(name)
}

pub(crate) fn remove_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    dir.remove_dir(name)
}

/// Renames `from` over `to` if `is_wanted`, which is called right before, returns true.
pub(crate) fn rename_if(
    dir: &Dir,
    (from, to): (&OsStr, &OsStr),
    is_wanted: impl Fn() -> io::Result<bool>,
) -> io::Result<bool> {
    if is_wanted()? { dir.rename(from, dir, to).map(|()| true) } else { Ok(false) }
}

/// An `flock`. It is released explicitly, because a forked child would keep it alive.
pub(crate) struct Lock(File);

impl Lock {
    /// How many this process can hold, and still open the files that it works on.
    pub(crate) fn most_at_once() -> usize {
        const FOR_OTHER_FILES: usize = 64;
        let limit = getrlimit(Resource::Nofile).current;
        let open_files = limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
        open_files - FOR_OTHER_FILES.min(open_files / 2)
    }

    /// Keeps other processes of this library out of a root, without creating anything in it.
    pub(crate) fn on_root(root: &Path) -> io::Result<Option<Self>> {
        let folder = File::open(root)?;
        let is_ours =
            acquired(folder.try_lock()).map_err(|error| io::Error::new(io::ErrorKind::Unsupported, error))?;
        Ok(is_ours.then(|| Self(folder)))
    }

    pub(crate) fn as_writer(dir: &Dir, name: &OsStr, _semaphores: &[String]) -> io::Result<Option<Self>> {
        let file = match open_file(dir, name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => create_private(dir, name)?,
            opened => opened?,
        };
        Ok(acquired(file.try_lock())?.then_some(Self(file)))
    }

    pub(crate) fn has_writer(dir: &Dir, name: &OsStr, _semaphores: &[String]) -> io::Result<bool> {
        match open_file(dir, name).map(Self) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            // A shared lock, so that two of these checks at once do not mistake each other for a writer.
            opened => Ok(!acquired(opened?.0.try_lock_shared())?),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

pub(crate) fn create_private_folder(path: &std::path::Path) -> std::io::Result<()> {
    std::os::unix::fs::DirBuilderExt::mode(&mut std::fs::DirBuilder::new(), 0o700).create(path)
}
