//! One name for each folder. A disk may answer to other letter case, another Unicode form or a short name, and a
//! folder that is known by two names would have two sets of owners.

use std::ffi::{OsStr, OsString};

use super::{FileKind, Folder};
use crate::path::Place;
use crate::sys;

/// The same place, with each folder in it spelled as its parent lists it.
pub(crate) fn as_listed(place: &Place) -> Place {
    let mut listed = place.top();
    let mut folder = Folder::open(&listed).ok().flatten();
    for name in place.below() {
        let other = folder.as_ref().and_then(|folder| other_name(folder, name));
        let name = other.as_deref().unwrap_or(name);
        listed = listed.listed(name);
        folder = folder.and_then(|folder| folder.folder(name).ok().flatten());
    }
    listed
}

fn other_name(parent: &Folder, name: &OsStr) -> Option<OsString> {
    let identity =
        |name: &OsStr| parent.metadata(name).ok()?.filter(|found| found.is_dir()).as_ref().map(sys::identity);
    let wanted = identity(name)?;
    let entries = parent.entries().ok()?;
    if entries.iter().any(|entry| entry.name == name) {
        return None;
    }
    let mut same = entries
        .into_iter()
        .filter(|entry| entry.kind == FileKind::Folder && identity(&entry.name) == Some(wanted));
    // Some network disks give every folder the same identity.
    same.next().filter(|_| same.next().is_none()).map(|entry| entry.name)
}
