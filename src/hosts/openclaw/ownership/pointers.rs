//! Where a trajectory's pointer leads.

use super::home::OpenClawHome;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{DirId, StoredPath};

/// `None` if the pointer is malformed.
pub(crate) fn target(folders: &mut OpenFolders, pointer: &Place) -> view::Result<Option<StoredPath>> {
    let is_small_file = folders.file_size(pointer)?.is_some_and(|size| size <= MAX_RECORD_BYTES);
    let Some((bytes, _)) = (if is_small_file { folders.read(pointer, MAX_RECORD_BYTES)? } else { None })
    else {
        return Ok(None);
    };
    let fields = Container::document(&bytes).unwrap_or_default();
    let path = fields
        .text("runtimeFile")
        .filter(|_| fields.text("traceSchema").as_deref() == Some("openclaw-trajectory-pointer"));
    Ok(path.filter(|path| path.ends_with(".jsonl")).and_then(|path| StoredPath::absolute(&path)))
}

/// The place that a target means here. Outside the scope, it can only be read.
pub(crate) fn place_of(home: &OpenClawHome, path: &StoredPath) -> Option<Place> {
    let in_dir = home.dir_holding(path).and_then(|(dir, parts)| home.dirs[dir].folder.descend(parts));
    in_dir.or_else(|| home.scope.place_of(path)).or_else(|| {
        let path = path.local()?;
        home.roots.root.outside(path.parent()?).child(path.file_name()?)
    })
}

/// The target of a pointer, unless it is in the pointer's own folder and so is read anyway.
pub(crate) fn readable_target(home: &OpenClawHome, dir: DirId, pointer: &Place) -> Option<Place> {
    let path = target(&mut OpenFolders::default(), pointer).ok()??;
    place_of(home, &path).filter(|_| home.dir_holding(&path).is_none_or(|(holder, _)| holder != dir))
}
