//! Looks for texts in files and databases, in whatever form a program may have saved them. It knows no host.

mod matcher;
mod pattern;
mod scanner;
mod shapes;
pub(crate) mod spellings;
mod veil;

pub(crate) use matcher::{Fit, Hits, Matcher};
pub(crate) use pattern::{Pattern, Seen};
pub(crate) use scanner::{Content, Scanner};
pub(crate) use shapes::has_random_word;
pub(crate) use veil::Veil;
