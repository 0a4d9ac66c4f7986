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

/// Whether a database of this size has nothing but its headers. Programs lock such a one, so it may not open.
pub(crate) fn is_blank(place: &Place, size: u64) -> Result<bool> {
    const HEADERS: usize = 108;
    if size > 1 << 16 || kind(&place.with_suffix("-wal"))?.is_some() {
        return Ok(false);
    }
    let mut bytes = Vec::new();
    read_raw(place, |file| file.take(2 << 16).read_to_end(&mut bytes))?;
    Ok(bytes.len() as u64 == size && bytes.iter().skip(HEADERS).all(|&byte| byte == 0))
}

/// Whether deleted rows may linger: in a WAL, in free pages, or in the unused room of a table's page.
pub(crate) fn has_deleted_bytes(place: &Place) -> Result<bool> {
    let has_wal = stamp(&place.with_suffix("-wal"))?.is_some_and(|wal| wal.len > 0);
    let Some(header) = sqlite_header(place)? else { return Ok(false) };
    let has_free_pages = number::<4>(&header, 36) != 0;
    let scan = |file: &File| {
        let (mut file, mut page) = (io::BufReader::with_capacity(1 << 20, file), vec![0; size(&header, 16)]);
        file.read_exact(&mut page)?;
        // Even a compaction leaves stale bytes in those.
        let schema = schema_pages(&page);
        for page_number in 2.. {
            match file.read_exact(&mut page) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                read => read?,
            }
            if is_unclean_leaf(&page) && !schema.contains(&page_number) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    Ok(has_wal || has_free_pages || read_raw(place, scan)? == Some(true))
}

fn is_unclean_leaf(page: &[u8]) -> bool {
    const TABLE_LEAF: u8 = 13;
    let gap = page.get(8 + 2 * number::<2>(page, 3)..size(page, 5)).unwrap_or_default();
    let has_free_blocks = number::<2>(page, 1) != 0;
    page[0] == TABLE_LEAF && (has_free_blocks || gap.iter().any(|&byte| byte != 0))
}

/// The pages that the first one leads to.
fn schema_pages(first: &[u8]) -> Vec<usize> {
    const TABLE_INTERIOR: usize = 5;
    if number::<1>(first, 100) != TABLE_INTERIOR {
        return Vec::new();
    }
    let cells = (0..number::<2>(first, 103)).map(|cell| number::<2>(first, 112 + 2 * cell));
    cells.chain([108]).map(|at| number::<4>(first, at)).collect()
}

fn number<const BYTES: usize>(bytes: &[u8], at: usize) -> usize {
    bytes.iter().skip(at).take(BYTES).fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// Where two bytes cannot hold the number, the format has 1 or 0 for it.
fn size(bytes: &[u8], at: usize) -> usize {
    Some(number::<2>(bytes, at)).filter(|&size| size > 1).unwrap_or(1 << 16)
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
