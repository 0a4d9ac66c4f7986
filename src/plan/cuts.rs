//! The bytes that a plan's edits take out of a shared file.

use std::collections::HashSet;
use std::io;
use std::ops::Range;

use super::step::Action;
use crate::formats::json::{self, By, Selector};
use crate::formats::{self, lines};
use crate::limits::MAX_STORE_BYTES;
use crate::sys::Stamp;
use crate::view::OpenFile;

/// In order, and without overlap.
pub(crate) fn cuts(source: &OpenFile, actions: &[&Action]) -> io::Result<Vec<Range<usize>>> {
    match outlined_cuts(actions, source.stamp) {
        Some(cuts) => Ok(cuts),
        None if actions.is_empty() => Ok(Vec::new()),
        None => source.seek_to(0).and_then(|()| fresh_cuts(source, actions)),
    }
}

/// The cuts, without reading, if the file is as the plan saw it.
fn outlined_cuts(actions: &[&Action], stamp: Stamp) -> Option<Vec<Range<usize>>> {
    let (mut names, mut seen) = (HashSet::new(), None);
    for action in actions {
        let Action::DropJson { selector, outline: Some(outline) } = action else { return None };
        if outline.stamp != stamp || selector.by != By::Name || !selector.within.is_empty() {
            return None;
        }
        names.insert(&selector.value);
        seen = Some(outline);
    }
    seen.map(|outline| outline.layout.cuts(|at| names.contains(&outline.names[at])))
}

fn fresh_cuts(source: &OpenFile, actions: &[&Action]) -> io::Result<Vec<Range<usize>>> {
    let bytes = source.read_whole(MAX_STORE_BYTES)?;
    let (mut selectors, mut line_edits) = (Vec::<&Selector>::new(), Vec::new());
    for action in actions {
        match action {
            Action::DropJson { selector, .. } => selectors.push(selector),
            Action::EditLines(edit) => line_edits.push(edit),
            _ => unreachable!("only edits of a file's text are grouped here"),
        }
    }
    let mut cuts = if line_edits.is_empty() { Vec::new() } else { lines::cuts(&bytes, &line_edits) };
    if !selectors.is_empty() {
        cuts.append(&mut json::cuts(&bytes, &selectors).map_err(io::Error::other)?);
    }
    Ok(formats::merged(cuts))
}
