//! What has to stay true of a conversation for its plan to be right. A host may write between any two of our steps.

use std::collections::BTreeSet;

use super::JobId;
use crate::formats::json::By;
use crate::path::Place;
use crate::sys::{Stamp, Touch};
use crate::view::MarkerFormat;

/// Once it no longer holds, nothing more of the job is touched, and its result is `changed`.
#[derive(Debug)]
pub(crate) struct Premise {
    pub job: JobId,
    pub place: Place,
    pub test: Test,
}

#[derive(Debug)]
pub(crate) enum Test {
    /// The file has not been renamed or, with a stamp, written to.
    File(Option<Stamp>),
    /// The file has gained no link, and its mode has not been set.
    Untouched(Touch),
    /// No marker in the folder shows a process that has this conversation open.
    Unopened { format: &'static MarkerFormat, session: String },
    /// Each member of a JSON file that has `value` under `by` has an allowed `field`.
    Members { within: &'static [&'static str], by: By, value: String, field: By, allowed: Allowed },
    /// Each row that has `value` in the column `by` has an allowed `field`.
    Rows { table: &'static str, by: &'static str, value: String, field: &'static str, allowed: Allowed },
}

#[derive(Clone, Debug)]
pub(crate) enum Allowed {
    OneOf(BTreeSet<String>),
    UpTo(u64),
}

impl Allowed {
    pub(crate) fn one_of(values: Vec<String>) -> Self {
        Self::OneOf(BTreeSet::from_iter(values))
    }

    /// A field that is empty or of another type says nothing.
    pub(crate) fn admits(&self, text: Option<&str>, number: u64) -> bool {
        match self {
            Self::OneOf(values) => text.is_none_or(|text| values.contains(text)),
            Self::UpTo(most) => number <= *most,
        }
    }
}
