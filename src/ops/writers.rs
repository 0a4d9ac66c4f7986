//! Whether a conversation is in use.

use std::ffi::OsStr;

use crate::inventory::Home;
use crate::plan::{Context, Guard};
use crate::sys;
use crate::view::{self, At, Folder, OpenFolders};

/// Why we take it that the host is writing it. A lock that cannot be tested counts as held.
pub(super) fn sign_of(home: &dyn Home, name: &str, ours: &Context, near: &mut OpenFolders) -> Option<String> {
    let held = home.guards(name).into_iter().filter(|guard| !ours.held.contains(guard)).find_map(|guard| {
        let (file, is_held) = match &guard {
            Guard::LockFile { file, gate } => (file, view::is_held(near, file, gate)),
            Guard::Writer { file, semaphores } => {
                let probe = |(folder, name): (&Folder, &OsStr)| {
                    sys::Lock::has_writer(&folder.dir, name, semaphores).at(file)
                };
                (file, near.around(file).and_then(|found| found.map_or(Ok(false), probe)))
            }
            _ => return None,
        };
        match is_held {
            Ok(is_held) => is_held.then(|| format!("{file} is held")),
            Err(error) => Some(format!("{file} cannot be tested ({})", error.cause)),
        }
    });
    held.or_else(|| home.sign_of_turn(name))
}
