//! What a home's places hold beyond its inventory, for a redaction to edit or to leave, and for `find` to read.

use crate::path::Place;
use crate::plan::{Digest, Guard};
use crate::view::{self, LockFormat, MarkerFormat};
use crate::wire::What;

/// A place that none of this covers, nor the inventory, is searched and never edited.
#[derive(Default)]
pub(crate) struct Contents {
    /// Each is a file, or a folder with all beneath it.
    pub places: Vec<(Place, Holding)>,
    /// The files in a project that the host loads into prompts, with `/` between folders.
    pub in_projects: &'static [&'static str],
    /// Roots inside this one, each with its host's name.
    pub nested: Vec<(&'static str, Place)>,
    /// The tables with what was said that a delete has no rule for.
    pub tables: &'static [&'static str],
    /// A table of which only some rows have what was said: its name, a column, and how that begins in those rows.
    pub mixed_tables: &'static [(&'static str, &'static str, &'static [&'static str])],
    pub digests: &'static [Digest],
    pub tags: Option<Tags>,
    /// Held for as long as anything is edited.
    pub guards: Vec<Guard>,
    /// Of `<log>.lock`, which the host holds while it adds to a log.
    pub log_lock: Option<&'static LockFormat>,
    /// The folder in which a process says which conversation it has open.
    pub markers: Option<(Place, &'static MarkerFormat)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holding {
    /// What was said.
    Text(What),
    /// The same, in files whose SHA-256 the host's records have. Its first digits may be in a file's path too.
    Hashed(What),
    /// Settings, instructions or credentials.
    Settings,
    /// Copies of the user's project files.
    Snapshots,
    /// Pictures and their scaled copies.
    Images,
}

/// Single words that the host takes from what was said.
pub(crate) struct Tags {
    /// A list of them in the record that they came from.
    pub field: &'static str,
    /// What stands before and after one in a note.
    pub in_notes: [&'static str; 2],
}

impl Contents {
    pub(crate) fn add(&mut self, holding: Holding, places: impl IntoIterator<Item = Place>) {
        self.places.extend(places.into_iter().map(|place| (place, holding)));
    }

    pub(crate) fn add_in(&mut self, folder: &Place, holding: Holding, names: &[&'static str]) {
        self.add(holding, names.iter().map(|name| folder.at(name)));
    }

    /// All in a folder that has one of these names, with the backups that are named after it.
    pub(crate) fn add_with_copies(&mut self, folder: &Place, holding: Holding, names: &[&str]) {
        let is_meant = |name: &str| {
            let mut rests = names.iter().filter_map(|start| name.strip_prefix(start));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '~', '-']))
        };
        self.add(holding, view::places_in(folder, |it| is_meant(&it.text())).unwrap_or_default());
    }

    pub(crate) fn holding(&self, wanted: impl Fn(Holding) -> bool) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(move |(_, holding)| wanted(*holding)).map(|(place, _)| place)
    }
}
