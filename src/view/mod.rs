//! Read-only access to the disk: all that a host gets. No link below a base is followed.

mod files;
mod owner;
mod spelling;
mod sql;
mod text;
mod trail;
mod walk;
mod watch;

pub(crate) use files::{
    Entry, FileKind, Folder, exists, granted_file, kind, list, may_exist, open, places_in, read, read_whole,
    resolve, stamp, touch, within_limit,
};
pub(crate) use owner::LockOwner;
pub(crate) use spelling::as_listed;
pub(crate) use sql::{Database, Row, failure, is_whole_pages, quoted, read_raw, sqlite_header};
pub(crate) use text::{ZSTD_MAGIC, decoded, decoded_cell, head, scan, scan_lines};
pub(crate) use trail::Trail;
pub(crate) use walk::{files_under, size, walk};
pub(crate) use watch::{Missed, Watch, Watched};

use crate::path::Place;
use crate::wire::{Failed, Reason, Refusal};

pub(crate) type Result<T> = std::result::Result<T, Unreadable>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("Cannot read {place}: {cause}")]
pub(crate) struct Unreadable {
    pub place: Place,
    pub cause: String,
    pub reason: Reason,
}

impl Unreadable {
    pub(crate) fn new(place: &Place, cause: impl ToString) -> Self {
        Self { place: place.clone(), cause: cause.to_string(), reason: Reason::UnreadableStore }
    }

    /// For an error from the system, which [`Watch`] has to hear of.
    pub(crate) fn io(place: &Place, error: std::io::Error) -> Self {
        watch::note(place, &error);
        Self::new(place, error)
    }

    pub(crate) fn unsupported(place: &Place, cause: impl ToString) -> Self {
        Self { reason: Reason::UnsupportedVersion, ..Self::new(place, cause) }
    }

    pub(crate) fn outside(place: &Place, cause: impl ToString) -> Self {
        Self { reason: Reason::OutOfScope, ..Self::new(place, cause) }
    }
}

impl From<Unreadable> for Refusal {
    fn from(error: Unreadable) -> Self {
        let way_out = match error.reason {
            Reason::UnsupportedVersion => "Use a release of session-delete that knows this version",
            Reason::OutOfScope => "Name its real folder as the root or in `extraRoots`",
            Reason::Busy => "Try again in a moment",
            _ => "Repair or restore it, then try again",
        };
        Refusal::new(error.reason, format!("{error}. Nothing was changed. {way_out}."))
    }
}

impl From<Unreadable> for Failed {
    fn from(error: Unreadable) -> Self {
        Self { path: error.place.to_string(), error: error.cause }
    }
}

impl From<Unreadable> for std::io::Error {
    fn from(error: Unreadable) -> Self {
        Self::other(error.cause)
    }
}

/// Says which place an error is about.
pub(crate) trait At<T> {
    fn at(self, place: &Place) -> Result<T>;
}

impl<T, E: ToString> At<T> for std::result::Result<T, E> {
    fn at(self, place: &Place) -> Result<T> {
        self.map_err(|error| Unreadable::new(place, error))
    }
}
