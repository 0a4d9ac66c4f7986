//! The places that a plan edits: what it will leave of a file, and the second look once it has run.

use super::findings::{Findings, Spot};
use super::rows;
use super::terms::Terms;
use crate::path::Place;
use crate::plan::{self, Action};
use crate::search::{Hits, Scanner};
use crate::view::{self, At};

pub(super) enum Edited {
    Database(Place),
    File {
        place: Place,
        /// Cuts out the survivors' own members, which are not searched.
        survivors: Vec<Action>,
        /// A file this long is what the plan made it, and too large to parse again only to see that.
        planned_len: Option<u64>,
    },
}

/// Past this, a second look at a store is skipped while its length is as planned.
const LARGE_STORE: u64 = 8 << 20;

/// Searches what `steps` and `survivors` leave of a shared file.
pub(super) fn in_rest(
    scanner: &Scanner,
    place: &Place,
    steps: &[&Action],
    survivors: Vec<Action>,
    hits: &mut Hits,
) -> view::Result<Edited> {
    let mut planned_len = None;
    if let Some(file) = view::open_store(place)? {
        let all = Vec::from_iter(steps.iter().copied().chain(&survivors));
        scanner.file_without(&file, &plan::cuts(&file, &all).at(place)?, hits)?;
        if file.stamp.len > LARGE_STORE && !steps.is_empty() {
            let cut: usize = plan::cuts(&file, steps).at(place)?.iter().map(ExactSizeIterator::len).sum();
            planned_len = Some(file.stamp.len - cut as u64);
        }
    }
    Ok(Edited::File { place: place.clone(), survivors, planned_len })
}

impl Edited {
    pub(super) fn place(&self) -> &Place {
        let (Self::Database(place) | Self::File { place, .. }) = self;
        place
    }

    pub(super) fn search_again(self, terms: &Terms, findings: &mut Findings) -> view::Result<()> {
        match self {
            Self::Database(place) => rows::residue(&place, terms, findings),
            Self::File { place, planned_len: Some(len), .. } if view::size(&place) == len => Ok(()),
            Self::File { place, survivors, .. } => {
                let mut hits = Hits::new();
                in_rest(&Scanner::new(&terms.matcher, None), &place, &[], survivors, &mut hits)?;
                findings.add(Spot::file(&place), terms.samples_among(hits));
                Ok(())
            }
        }
    }
}
