//! The few questions that are answered by following links.
#![allow(clippy::disallowed_methods, reason = "here an error never passes for a missing file")]

use std::path::{Path, PathBuf};

use super::files::if_present;
use super::{At, Result, Unreadable};
use crate::path::Place;

/// Where it really is, or `None` if nothing is there. A link to nothing is an error: its disk may not be mounted.
pub(crate) fn resolve(place: &Place) -> Result<Option<PathBuf>> {
    let path = place.path();
    if let Some(real) = if_present(dunce::canonicalize(&path)).at(place)? {
        return Ok(Some(real));
    }
    match path.ancestors().find(|above| above.symlink_metadata().is_ok()) {
        Some(link) if link.is_symlink() && !link.exists() => {
            Err(Unreadable::new(&place.outside(link), "it is a link to something that is not there"))
        }
        _ => Ok(None),
    }
}

/// The file that it leads to, for settings, which are only read.
pub(crate) fn followed(place: &Place) -> Result<Option<Place>> {
    Ok(resolve(place)?.and_then(|real| place.outside(real.parent()?).child(real.file_name()?)))
}

/// True also when we cannot tell.
pub(crate) fn may_exist(place: &Place) -> bool {
    !matches!(resolve(place), Ok(None))
}

/// For comparing two paths. One that loops, or that we may not follow, leads to nothing of ours.
pub(crate) fn real_path(place: &Place) -> Option<PathBuf> {
    let real = dunce::canonicalize(place.path());
    // Windows has many odd errors for a drive that is not there.
    #[cfg(unix)]
    if let Err(error) = &real
        && !matches!(error.raw_os_error(), Some(libc::ELOOP | libc::EACCES | libc::EPERM))
    {
        super::note(place, error);
    }
    real.ok()
}

/// Whether two spellings, in whatever letter case and through whatever links, lead to one folder.
pub(crate) fn is_same_folder(place: &Place, path: &Path) -> bool {
    place.path() == path || real_path(place).is_some_and(|real| real_path(&place.outside(path)) == Some(real))
}

/// If what a request granted is a file and no folder, that file. Like any base, it may be a link.
pub(crate) fn granted_file(base: &Place) -> Result<Option<Place>> {
    if !if_present(base.base().metadata()).at(base)?.is_some_and(|found| found.is_file()) {
        return Ok(None);
    }
    let file = dunce::canonicalize(base.base()).at(base)?;
    Ok(file.parent().zip(file.file_name()).map(|(folder, name)| base.respelled(folder).listed(name)))
}
