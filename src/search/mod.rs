//! Looks for texts in files and databases, in whatever form a program may have saved them. It knows no host.

mod matcher;
mod scanner;
mod spellings;

pub(crate) use matcher::{Fit, Hits, Matcher};
pub(crate) use scanner::{Content, Scanner};
