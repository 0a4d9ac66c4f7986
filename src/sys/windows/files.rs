//! Folders and files, through verbatim (`\\?\`) paths, as Node reaches them.
//!
//! cap-std would list and remove by ordinary paths. Those take the folder `a.` for its neighbour `a`, take
//! `con.jsonl` for a device, and do not reach a network share.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use cap_std::fs::{FileType, Metadata};
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_DIRECTORY, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_SHARE_READ,
    FILE_SHARE_WRITE, GetFileAttributesW, INVALID_FILE_ATTRIBUTES,
};

use super::patience::patiently;
use super::{has_code, wide};
use crate::sys::Stamp;

/// An open folder.
pub(crate) struct Dir {
    /// Verbatim, and through no link.
    pub(super) path: PathBuf,
    /// While it is open, nobody can rename or remove this folder or one above it, so `path` stays true.
    _pin: File,
}

impl Dir {
    fn open(path: PathBuf) -> io::Result<Self> {
        let pin =
            patiently(|| unfollowed().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE).open(&path))?;
        // `is_dir` is false for a link or a junction, even to a folder.
        if !pin.metadata()?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self { path, _pin: pin })
    }
}

/// Opens a file, a folder, or a link itself.
fn unfollowed() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

/// As Node's `path.resolve` spells it: with backslashes, and without `..` or a needless `\\?\`.
pub(crate) fn usual_spelling(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    dunce::simplified(&absolute).components().collect()
}

pub(crate) fn open_base(path: &Path) -> io::Result<Dir> {
    Dir::open(fs::canonicalize(path)?)
}

pub(crate) fn open_folder(dir: &Dir, name: &OsStr) -> io::Result<Dir> {
    let path = dir.path.join(name);
    // Check before opening: holding a file open, even for an instant, could fail the host's rename of it.
    // SAFETY: the name ends in NUL and outlives the call.
    let attributes = unsafe { GetFileAttributesW(wide(&path).as_ptr()) };
    if attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY == 0 {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    Dir::open(path)
}

pub(crate) fn open_file(dir: &Dir, name: &OsStr) -> io::Result<File> {
    let file = patiently(|| unfollowed().read(true).open(dir.path.join(name)))?;
    if file.metadata()?.is_symlink() { Err(io::Error::other("it is a link")) } else { Ok(file) }
}

pub(crate) fn open_to_append(dir: &Dir, name: &OsStr) -> io::Result<File> {
    // A handle that can only append cannot be locked.
    patiently(|| unfollowed().read(true).append(true).open(dir.path.join(name)))
}

/// Each name, with its type if the listing tells it.
pub(crate) fn entries(dir: &Dir) -> io::Result<impl Iterator<Item = io::Result<(OsString, FileType)>>> {
    let describe = |entry: fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => (entry.file_name(), FileType::dir()),
        Ok(kind) if kind.is_file() => (entry.file_name(), FileType::file()),
        _ => (entry.file_name(), FileType::unknown()),
    };
    Ok(fs::read_dir(&dir.path)?.map(move |entry| entry.map(describe)))
}

pub(crate) fn metadata(dir: &Dir, name: &OsStr) -> io::Result<Metadata> {
    patiently(|| metadata_now(&dir.path.join(name)))
}

fn metadata_now(path: &Path) -> io::Result<Metadata> {
    Metadata::from_file(&unfollowed().access_mode(0).open(path)?)
}

pub(crate) fn user_id() -> Option<u32> {
    None
}

pub(crate) fn owner_id(_: &Dir) -> Option<u32> {
    None
}

/// Creates a file with the folder's inherited access rules, as the hosts do.
pub(crate) fn create_private(dir: &Dir, name: &OsStr) -> io::Result<File> {
    patiently(|| File::create_new(dir.path.join(name)))
}

pub(crate) fn create_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    patiently(|| fs::create_dir(dir.path.join(name)))
}

pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Windows documents no way to sync a folder. NTFS journals the change.
pub(crate) fn sync_folder(_: &Dir) -> io::Result<()> {
    Ok(())
}

/// Removes a file, or a link or junction without its target.
pub(crate) fn remove_file(dir: &Dir, name: &OsStr) -> io::Result<()> {
    remove(&dir.path.join(name), |path| {
        let is_folder_link = fs::symlink_metadata(path)?.file_type().is_symlink_dir();
        if is_folder_link { fs::remove_dir(path) } else { fs::remove_file(path) }
    })
}

pub(crate) fn remove_folder(dir: &Dir, name: &OsStr) -> io::Result<()> {
    remove(&dir.path.join(name), |path| fs::remove_dir(path))
}

fn remove(path: &Path, unlink: fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let removed = patiently(|| {
        let stamp = Stamp::of(&metadata_now(path)?);
        past_read_only(path, || unlink(path)).map(|()| stamp)
    })?;
    // On FAT, on a share and on older Windows, a deleted file stays until its last reader closes it.
    patiently(|| match metadata_now(path) {
        Ok(found) if Stamp::of(&found) == removed => {
            Err(io::Error::from_raw_os_error(ERROR_SHARING_VIOLATION as i32))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    })
}

/// Renames `from` over `to` if `is_wanted`, which is called right before each attempt, returns true.
pub(crate) fn rename_if(
    dir: &Dir,
    (from, to): (&OsStr, &OsStr),
    is_wanted: impl Fn() -> io::Result<bool>,
) -> io::Result<bool> {
    let (from, to) = (dir.path.join(from), dir.path.join(to));
    patiently(|| {
        past_read_only(&to, || if is_wanted()? { fs::rename(&from, &to).map(|()| true) } else { Ok(false) })
    })
}

/// Runs `change`. If that is denied, tries again without `path`'s read-only flag, and restores it on failure.
fn past_read_only<T>(path: &Path, change: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let denied = match change() {
        Err(error) if has_code(&error, ERROR_ACCESS_DENIED) => error,
        result => return result,
    };
    let Some(original) =
        fs::symlink_metadata(path).ok().map(|found| found.permissions()).filter(fs::Permissions::readonly)
    else {
        return Err(denied);
    };
    let mut writable = original.clone();
    #[allow(clippy::permissions_set_readonly_false, reason = "on Windows it grants nobody anything")]
    writable.set_readonly(false);
    fs::set_permissions(path, writable)?;
    change().inspect_err(|_| drop(fs::set_permissions(path, original)))
}
