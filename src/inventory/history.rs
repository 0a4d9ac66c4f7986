//! Prompt histories whose lines bear no conversation's mark. Only their text says whose they are.

use super::data::Name;
use crate::formats::lines::LineEdit;
use crate::path::Place;

pub(crate) struct HistoryLine {
    pub place: Place,
    /// Takes it out, with each line that equals it.
    pub edit: LineEdit,
    /// The conversations in which it was typed.
    pub typed_in: Vec<Name>,
}

/// What the running host may write back from memory.
#[derive(Default)]
pub(crate) struct InMemory {
    pub files: Vec<Place>,
    /// Where it is at work. What an earlier delete listed in there may still come back.
    pub within: Vec<Place>,
}

impl HistoryLine {
    pub(crate) fn new(place: &Place, line: &[u8], typed_in: Vec<Name>) -> Self {
        Self { place: place.clone(), edit: LineEdit { text: line.into(), keep_numbering: false }, typed_in }
    }
}
