//! Whole trees of files.

use cap_std::fs::Metadata;

use super::files::metadata;
use super::{DirEntry, FileKind, Folder, Result, Unreadable, kind};
use crate::limits::MAX_DEPTH;
use crate::path::Place;

/// Everything but the folders at or beneath `top`, and each part that could not be listed.
pub(crate) fn walk(top: &Place, enter: impl Fn(&Place) -> bool) -> Vec<Result<(Place, FileKind)>> {
    let top_kind = if top.split().is_none() { Ok(Some(FileKind::Folder)) } else { kind(top) };
    let opened = match top_kind {
        Ok(Some(FileKind::Folder)) => Folder::open(top),
        Ok(Some(kind)) => return vec![Ok((top.clone(), kind))],
        Ok(None) => Ok(None),
        Err(error) => Err(error),
    };
    let mut found = Vec::new();
    descend(opened, 0, &mut |visited| {
        match visited.map(|(folder, entry)| (folder.place.listed(&entry.name), entry.kind)) {
            Ok((inner, FileKind::Folder)) => return enter(&inner),
            other => found.push(other),
        }
        false
    });
    found
}

/// The regular files that a [`walk`] gets to see.
pub(crate) fn files_under(top: &Place, enter: impl Fn(&Place) -> bool) -> Vec<Place> {
    let seen = walk(top, enter).into_iter().flatten();
    seen.filter(|(_, kind)| *kind == FileKind::File).map(|(file, _)| file).collect()
}

/// The bytes in a file or beneath a folder, as far as they can be seen.
pub(crate) fn size(place: &Place) -> u64 {
    let file_size =
        |metadata: Option<Metadata>| metadata.filter(Metadata::is_file).map_or(0, |file| file.len());
    let opened @ Ok(Some(_)) = Folder::open(place) else { return metadata(place).map_or(0, file_size) };
    let mut total = 0;
    descend(opened, 0, &mut |visited| {
        total += visited.and_then(|(folder, entry)| folder.metadata(&entry.name)).map_or(0, file_size);
        true
    });
    total
}

/// Gets each entry with its folder, or what stood in the way. It says whether to enter a folder.
type Visit<'a> = dyn FnMut(Result<(&Folder, &DirEntry)>) -> bool + 'a;

fn descend(opened: Result<Option<Folder>>, depth: usize, visit: &mut Visit) {
    let walked = opened.and_then(|folder| {
        let Some(folder) = folder else { return Ok(()) };
        if depth > MAX_DEPTH {
            return Err(Unreadable::new(&folder.place, format!("folders nest deeper than {MAX_DEPTH}")));
        }
        for entry in folder.entries()? {
            if visit(Ok((&folder, &entry))) && entry.kind == FileKind::Folder {
                descend(folder.folder(&entry.name), depth + 1, visit);
            }
        }
        Ok(())
    });
    if let Err(error) = walked {
        visit(Err(error));
    }
}
