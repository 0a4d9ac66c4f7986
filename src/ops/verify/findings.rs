//! What a search came upon, and how that joins what a job already lists.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::terms::Terms;
use crate::inventory::Name;
use crate::path::Place;
use crate::search::Hits;
use crate::view::{self, Unreadable};
use crate::wire::{Kept, What, Why};

/// A file or a table, and the survivor whose own it is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub place: Place,
    pub table: Option<String>,
    pub survivor: Option<Name>,
    pub what: What,
}

#[derive(Default)]
pub(super) struct Findings {
    pub hits: BTreeMap<Spot, Hits>,
    pub unread: Vec<Unreadable>,
    /// It stopped at a limit.
    pub are_incomplete: bool,
}

impl Spot {
    pub(super) fn file(place: &Place) -> Self {
        Self { place: place.clone(), table: None, survivor: None, what: What::Other }
    }

    pub(super) fn database(place: &Place, table: Option<&str>) -> Self {
        Self { table: table.map(String::from), what: What::Database, ..Self::file(place) }
    }
}

impl Findings {
    pub(super) fn add(&mut self, spot: Spot, mut hits: Hits) {
        if !hits.is_empty() {
            self.hits.entry(spot).or_default().append(&mut hits);
        }
    }

    /// A log can have the words and no name, and is then only found.
    pub(super) fn name_logs(&mut self, left_alone: &[(Place, Why)]) {
        let logs = Vec::from_iter(left_alone.iter().filter(|it| it.1 == Why::Log).map(|it| it.0.path()));
        for (mut spot, hits) in std::mem::take(&mut self.hits) {
            if spot.what == What::Other && logs.iter().any(|top| spot.place.path().starts_with(top)) {
                spot.what = What::Log;
            }
            self.add(spot, hits);
        }
    }

    pub(super) fn excuse_ids(&mut self, ids_only: &[Place], terms: &Terms) {
        for (spot, hits) in std::mem::take(&mut self.hits) {
            let is_excused = ids_only.iter().any(|top| spot.place.path().starts_with(top.path()));
            self.add(spot, if is_excused { terms.samples_among(hits) } else { hits });
        }
    }

    pub(super) fn note(&mut self, read: view::Result<()>) {
        match read {
            Err(error) if error.is_past_limit => self.are_incomplete = true,
            read => self.unread.extend(read.err()),
        }
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        other.hits.into_iter().for_each(|(spot, hits)| self.add(spot, hits));
        self.unread.append(&mut other.unread);
        self.are_incomplete |= other.are_incomplete;
    }

    /// What was found of each job, by the job that `job_of` gives a conversation.
    pub(super) fn by_job(
        &self,
        terms: &Terms,
        job_of: impl Fn(&Name) -> Option<usize>,
    ) -> HashMap<usize, Vec<Kept>> {
        let mut found = HashMap::<_, Vec<Kept>>::new();
        for (Spot { place, table, survivor, what }, hits) in &self.hits {
            let session = survivor.as_deref().map(String::from);
            let kept = Kept { session, table: table.clone(), what: *what, ..Kept::at(place, Why::Found) };
            for job in HashSet::<usize>::from_iter(terms.owners(hits).filter_map(&job_of)) {
                found.entry(job).or_default().push(kept.clone());
            }
        }
        found
    }

    pub(super) fn unread(&self) -> impl Iterator<Item = Kept> {
        self.unread.iter().map(|error| Kept::at(&error.place, error.why()))
    }
}

/// Adds the places that no rule has listed. A database that is listed for a fork still has its other tables named.
pub(super) fn join(listed: &mut Vec<Kept>, more: impl IntoIterator<Item = Kept>) {
    let known: HashSet<(&Path, Option<&str>)> =
        listed.iter().map(|it| (it.path.as_ref(), it.table.as_deref())).collect();
    let paths: HashSet<&Path> = known.iter().map(|(path, _)| *path).collect();
    let is_new = |kept: &Kept| match &kept.table {
        Some(table) if kept.session.is_none() => !known.contains(&(kept.path.as_ref(), Some(table))),
        _ => !Path::new(&kept.path).ancestors().any(|path| paths.contains(path)),
    };
    let mut new: Vec<Kept> = more.into_iter().filter(is_new).collect();
    listed.append(&mut new);
    listed.sort();
    listed.dedup();
}
