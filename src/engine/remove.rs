//! Removes files and folders. What is already gone is fine, and a link is removed, never followed.

use std::ffi::OsStr;
use std::io;

use crate::limits::MAX_DEPTH;
use crate::path::Place;
use crate::sys;
use crate::view::{DirEntry, FileKind, Folder, OpenFolders};

pub(super) fn file(place: &Place) -> io::Result<()> {
    file_along(&mut OpenFolders::default(), place)
}

pub(super) fn file_along(folders: &mut OpenFolders, place: &Place) -> io::Result<()> {
    folders.around(place)?.map_or(Ok(()), |(folder, name)| file_in(folder, name))
}

/// The names in `last` go only once all else has, and in that order.
pub(super) fn tree(folders: &mut OpenFolders, place: &Place, last: &[String]) -> io::Result<()> {
    folders.around(place)?.map_or(Ok(()), |(folder, name)| tree_in(folder, name, last, 0))
}

fn file_in(folder: &Folder, name: &OsStr) -> io::Result<()> {
    unless_gone(sys::remove_file(&folder.dir, name))
}

fn tree_in(parent: &Folder, name: &OsStr, last: &[String], depth: usize) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(io::Error::other(format!("folders nest deeper than {MAX_DEPTH}")));
    }
    if parent.metadata(name)?.is_some_and(|metadata| !metadata.is_dir()) {
        return file_in(parent, name);
    }
    // Closed before it is removed, which Windows requires.
    if let Some(folder) = parent.folder(name)? {
        let mut first_error = None;
        let is_last = |entry: &DirEntry| last.iter().any(|name| entry.name == name.as_str());
        for entry in folder.entries()?.iter().filter(|entry| !is_last(entry)) {
            let removed = match entry.kind {
                FileKind::Folder => tree_in(&folder, &entry.name, &[], depth + 1),
                _ => file_in(&folder, &entry.name),
            };
            first_error = first_error.or(removed.err());
        }
        first_error.map_or(Ok(()), Err)?;
        last.iter().try_for_each(|name| tree_in(&folder, name.as_ref(), &[], depth + 1))?;
    }
    unless_gone(sys::remove_folder(&parent.dir, name))
}

fn unless_gone(removed: io::Result<()>) -> io::Result<()> {
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
