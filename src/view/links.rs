//! The few questions that are answered by following links.
#![allow(clippy::disallowed_methods, reason = "here an error never passes for a missing file")]

use std::path::{Path, PathBuf};

use super::files::if_present;
use super::{At, Result, Unreadable};
use crate::path::{Place, Roots};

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

/// The name that a link leads to, which need not be there.
pub(crate) fn link_target(link: &Place) -> Option<String> {
    Some(link.path().read_link().ok()?.file_name()?.to_str()?.into())
}

/// The place that a path really leads to, if that is under the root or one of `extraRoots`.
pub(crate) fn reach(roots: &Roots, path: &Path) -> Option<Place> {
    // A host makes a store when it first needs it, so the end of the path may be missing.
    let real = |path: &Path| {
        let there = path.ancestors().find(|above| may_exist(&roots.root.outside(above)))?;
        Some(resolve(&roots.root.outside(there)).ok()??.join(path.strip_prefix(there).ok()?))
    };
    let path = real(path)?;
    let mut bases = std::iter::once(&roots.root).chain(&roots.extra_roots);
    bases.find_map(|base| base.descend(path.strip_prefix(real(base.base())?).ok()?))
}

/// Where a folder is, if it is a link to within [`reach`]. Otherwise itself, and then a link fails when it is read.
pub(crate) fn within_reach(roots: &Roots, folder: Place) -> Place {
    let is_link = matches!(super::kind(&folder), Ok(Some(super::FileKind::Link)));
    is_link.then(|| reach(roots, &folder.path())).flatten().unwrap_or(folder)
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
