//! One row of a query. A cell of an unexpected type reads as empty.

use std::collections::BTreeSet;

use rusqlite::types::ValueRef;

use crate::formats::lines;
use crate::formats::needles::{Meaning, Needles};
use crate::view::decoded_cell;

pub(crate) struct Row<'a>(pub(super) &'a rusqlite::Row<'a>);

impl Row<'_> {
    /// Text or a blob. Anything else is empty.
    pub(crate) fn bytes(&self, column: usize) -> &[u8] {
        match self.0.get_ref(column) {
            Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => bytes,
            _ => &[],
        }
    }

    /// Text that is not empty.
    pub(crate) fn text(&self, column: usize) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes(column)).into_owned()).filter(|text| !text.is_empty())
    }

    /// The same, or a whole number as text. SQLite takes that for the number in a column of numbers.
    pub(crate) fn value(&self, column: usize) -> Option<String> {
        self.text(column).or_else(|| Some(self.0.get::<_, i64>(column).ok()?.to_string()))
    }

    pub(crate) fn is_blob(&self, column: usize) -> bool {
        matches!(self.0.get_ref(column), Ok(ValueRef::Blob(_)))
    }

    pub(crate) fn number(&self, column: usize) -> u64 {
        self.0.get::<_, f64>(column).map_or(0, |number| number as u64)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.0.as_ref().column_count()).map(|column| self.bytes(column))
    }

    /// The needles in its cells, and whether each compressed one could be read.
    pub(crate) fn scan<T: Meaning>(&self, needles: &Needles<T>) -> (BTreeSet<T>, bool) {
        self.scan_lines(needles, |_| true)
    }

    /// The same, in the lines whose start `is_wanted`.
    pub(crate) fn scan_lines<T: Meaning>(
        &self,
        needles: &Needles<T>,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> (BTreeSet<T>, bool) {
        let (mut found, mut is_whole) = (BTreeSet::new(), true);
        for cell in self.cells() {
            match decoded_cell(cell) {
                Some(text) => {
                    is_whole &= text
                        .and_then(|text| needles.in_stream(lines::Only::new(text, &is_wanted), &mut found))
                        .is_ok()
                }
                None if is_wanted(cell) => found.append(&mut needles.in_bytes(cell)),
                None => {}
            }
        }
        (found, is_whole)
    }
}
