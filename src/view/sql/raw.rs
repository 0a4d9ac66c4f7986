//! The bytes of a database. Opening and closing it like any file would drop the caller's locks on it.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::path::Place;
use crate::sys::{self, sqlite::PinnedFolder};
use crate::view::{At, FileKind, Folder, Result, kind, stamp};

/// The path to open it by, which leads into the same folder for as long as that is pinned.
pub(super) fn pinned_path(place: &Place) -> Result<(PathBuf, PinnedFolder)> {
    let (folder, name) = Folder::around(place)?.ok_or("its folder is gone").at(place)?;
    // Resolved, since SQLite is told to refuse a link anywhere in the path.
    // On Windows it is verbatim, so that it may be long and each name in it is literal.
    let path = place.base().canonicalize().at(place)?.join(folder.place.below());
    Ok((path.join(name), PinnedFolder::new(folder.dir, &path).at(place)?))
}

/// Reads the bytes of a regular file that may be a database.
pub(crate) fn read_raw<T>(place: &Place, read: impl FnOnce(&File) -> io::Result<T>) -> Result<Option<T>> {
    if kind(place)? != Some(FileKind::File) {
        return Ok(None);
    }
    let (path, _pinned) = pinned_path(place)?;
    match sys::sqlite::read_raw(&path, read) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).at(place),
    }
}

/// Whether a file of this size can be a database.
pub(crate) fn is_whole_pages(size: u64) -> bool {
    size > 0 && size.is_multiple_of(512)
}

/// The first bytes of a file, if it is a database.
pub(crate) fn sqlite_header(place: &Place) -> Result<Option<[u8; 100]>> {
    if !stamp(place)?.is_some_and(|stamp| is_whole_pages(stamp.len)) {
        return Ok(None);
    }
    let mut header = [0; 100];
    read_raw(place, |mut file| file.read_exact(&mut header))?;
    Ok(header.starts_with(b"SQLite format 3\0").then_some(header))
}
