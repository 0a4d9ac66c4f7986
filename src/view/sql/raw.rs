//! The bytes of a database. Opening and closing it like any file would drop the caller's locks on it.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::path::Place;
use crate::sys::{self, sqlite::PinnedFolder};
use crate::view::{At, FileKind, Folder, Result, Unreadable, kind, stamp};

/// The path to open it by, which leads into the same folder for as long as that is pinned.
pub(super) fn pinned_path(place: &Place) -> Result<Option<(PathBuf, PinnedFolder)>> {
    let Some((folder, name)) = Folder::around(place)? else { return Ok(None) };
    let (pinned, path) = PinnedFolder::new(folder.dir, place.base(), folder.place.below()).at(place)?;
    Ok(Some((path.join(name), pinned)))
}

/// Reads the bytes of a regular file that may be a database.
pub(crate) fn read_raw<T>(place: &Place, read: impl FnOnce(&File) -> io::Result<T>) -> Result<Option<T>> {
    if kind(place)? != Some(FileKind::File) {
        return Ok(None);
    }
    let Some((path, _pinned)) = pinned_path(place)? else { return Ok(None) };
    match sys::sqlite::read_raw(&path, read) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|error| Unreadable::new(place, error)),
    }
}

/// Whether a file of this size can be a database.
pub(crate) fn is_whole_pages(size: u64) -> bool {
    size > 0 && size.is_multiple_of(512)
}

/// For a file that a search comes upon. A database's descriptor stays open, and the delete still needs some.
pub(crate) fn is_database(place: &Place) -> Result<bool> {
    if pinned_path(place)?.is_some_and(|(path, _pinned)| !sys::sqlite::has_room_for(&path)) {
        return Err(Unreadable::new(place, "too many databases are open; raise `ulimit -n`"));
    }
    Ok(sqlite_header(place)?.is_some())
}

/// Whether deleted rows may linger: in a WAL, in free pages, or in the unused room of a table's page.
pub(crate) fn has_deleted_bytes(place: &Place) -> Result<bool> {
    const TABLE_LEAF: u8 = 13;
    let has_wal = stamp(&place.with_suffix("-wal"))?.is_some_and(|wal| wal.len > 0);
    let Some(header) = sqlite_header(place)? else { return Ok(false) };
    let has_free_pages = header[36..40] != [0; 4];
    let number = |bytes: &[u8], at: usize| {
        bytes.get(at..at + 2).map_or(0, |it| usize::from(it[0]) << 8 | usize::from(it[1]))
    };
    // Where two bytes cannot hold the number, the format has 1 or 0 for it.
    let or_largest = |number: usize| if number <= 1 { 1 << 16 } else { number };
    let is_unclean = |page: &[u8]| {
        let gap = page.get(8 + 2 * number(page, 3)..or_largest(number(page, 5))).unwrap_or_default();
        let has_free_blocks = number(page, 1) != 0;
        page.first() == Some(&TABLE_LEAF) && (has_free_blocks || gap.iter().any(|&byte| byte != 0))
    };
    let scan = |file: &File| {
        let (mut file, mut page) =
            (io::BufReader::with_capacity(1 << 20, file), vec![0; or_largest(number(&header, 16))]);
        loop {
            match file.read_exact(&mut page) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(false),
                read if read.is_err() || is_unclean(&page) => return read.map(|()| true),
                _ => {}
            }
        }
    };
    Ok(has_wal || has_free_pages || read_raw(place, scan)? == Some(true))
}

/// The first bytes of a file, if it is a database.
pub(super) fn sqlite_header(place: &Place) -> Result<Option<[u8; 100]>> {
    if !stamp(place)?.is_some_and(|stamp| is_whole_pages(stamp.len)) {
        return Ok(None);
    }
    let mut header = [0; 100];
    read_raw(place, |mut file| file.read_exact(&mut header))?;
    Ok(header.starts_with(b"SQLite format 3\0").then_some(header))
}
