//! Read-only access to the disk: all that a host gets. No link below a base is followed.

mod files;
mod frames;
mod links;
mod locks;
mod markers;
mod open_folders;
mod spelling;
mod sql;
mod text;
mod walk;

use std::any::Any;
use std::collections::HashSet;
use std::io::{self, ErrorKind};

pub(crate) use files::{
    Content, DirEntry, FileKind, Folder, OpenFile, exists, kind, list, open, open_store, places_in, read,
    stamp, touch,
};
pub(crate) use links::{
    followed, granted_file, is_same_folder, link_target, may_exist, reach, real_path, resolve, within_reach,
};
pub(crate) use locks::{LockFormat, LockOwner, is_held};
pub(crate) use markers::{Life, Marker, MarkerFormat};
pub(crate) use open_folders::OpenFolders;
pub(crate) use spelling::as_listed;
pub(crate) use sql::{
    Database, Row, RowKey, Shape, failure, has_deleted_bytes, is_blank, is_database, is_whole_pages, quoted,
    read_raw,
};
pub(crate) use text::{GZIP_MAGIC, ZSTD_MAGIC, decoded_cell, head, head_of_cell, scan, scan_lines};
pub(crate) use walk::{files_under, size, walk};

use crate::path::{Fault, Place};
use crate::wire::{Failed, Reason, Why};

pub(crate) type Result<T> = std::result::Result<T, Unreadable>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("Cannot read {place}: {cause}")]
pub(crate) struct Unreadable {
    pub place: Place,
    pub cause: String,
    pub reason: Reason,
    /// The system failed, so another try may succeed.
    pub may_pass: bool,
    /// It is sound, and larger than we read.
    pub is_past_limit: bool,
}

impl Unreadable {
    /// If the cause is an error from the system, the request hears of it too.
    pub(crate) fn new(place: &Place, cause: impl ToString + 'static) -> Self {
        let error = (&cause as &dyn Any).downcast_ref::<io::Error>();
        Self {
            place: place.clone(),
            cause: cause.to_string(),
            reason: Reason::UnreadableStore,
            may_pass: error.and_then(|error| note(place, error)) == Some(Fault::System),
            is_past_limit: error.is_some_and(|error| error.kind() == ErrorKind::FileTooLarge),
        }
    }

    /// Whether it is a link, or otherwise lies where we do not go.
    pub(crate) fn is_link(&self) -> bool {
        self.reason == Reason::OutOfScope
    }

    pub(crate) fn why(&self) -> Why {
        if self.is_link() { Why::Outside } else { Why::Unreadable }
    }

    pub(crate) fn unsupported(place: &Place, cause: impl ToString + 'static) -> Self {
        Self { reason: Reason::UnsupportedVersion, ..Self::new(place, cause) }
    }

    pub(crate) fn outside(place: &Place, cause: impl ToString + 'static) -> Self {
        Self { reason: Reason::OutOfScope, ..Self::new(place, cause) }
    }
}

fn note(place: &Place, error: &io::Error) -> Option<Fault> {
    const SHARING_AND_LOCK_VIOLATION: [i32; 2] = [32, 33];
    let fault = match (error.kind(), error.raw_os_error()) {
        (ErrorKind::OutOfMemory, _) => Fault::System,
        (ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename, _) => return None,
        (ErrorKind::Interrupted, _) | (_, None) => return None,
        // A file that another program holds cannot be removed either, which makes the delete `partial`.
        (_, Some(code)) if cfg!(windows) && SHARING_AND_LOCK_VIOLATION.contains(&code) => return None,
        (ErrorKind::PermissionDenied, _) => Fault::Denied,
        _ => Fault::System,
    };
    place.note_failed_read(fault, error.to_string());
    Some(fault)
}

/// For a reply: the first error about each place.
pub(crate) fn once_each(errors: impl IntoIterator<Item = Unreadable>) -> Vec<Failed> {
    let mut named = HashSet::new();
    let errors = errors.into_iter().filter(|error| named.insert(error.place.path()));
    errors.map(|error| Failed { path: error.place.to_string(), error: error.cause }).collect()
}

impl From<Unreadable> for io::Error {
    fn from(error: Unreadable) -> Self {
        Self::other(error.cause)
    }
}

/// Says which place an error is about.
pub(crate) trait At<T> {
    fn at(self, place: &Place) -> Result<T>;
}

impl<T, E: ToString + 'static> At<T> for std::result::Result<T, E> {
    fn at(self, place: &Place) -> Result<T> {
        self.map_err(|error| Unreadable::new(place, error))
    }
}
