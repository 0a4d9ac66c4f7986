//! The way out that a refusal gives, when a place cannot be read.

use crate::view::Unreadable;
use crate::wire::{Reason, Refusal};

impl From<Unreadable> for Refusal {
    fn from(error: Unreadable) -> Self {
        let way_out = match error.reason {
            Reason::UnsupportedVersion => "Use a release of session-delete that knows this version",
            Reason::OutOfScope => "Name its real folder as the root, or as an extra root (`extraRoots`)",
            Reason::Busy => "Try again in a moment",
            _ => "Repair or restore it, then try again",
        };
        Refusal::new(error.reason, format!("{error}. Nothing was changed. {way_out}."))
    }
}
