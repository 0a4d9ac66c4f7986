//! Where DSH keeps text, and whose each place is.

use std::collections::HashMap;

use super::home::{Home, Log};
use super::patches::Moved;
use super::temp::TempFiles;
use super::{ids, search_index, stores};
use crate::path::{Place, Site};
use crate::search::Haystack;
use crate::view::{self, FileKind, Unreadable};

/// Installed code and settings, not conversations.
const NOT_TEXT: [&str; 2] = ["profiles", "node_modules"];

pub(super) struct Places<'a> {
    site: &'a Site,
    temp: TempFiles,
    /// A session's folders, loose logs and spill folders.
    owners: HashMap<Place, String>,
    /// What cannot be searched, and a walk of the root would not report.
    hidden: Vec<Unreadable>,
}

impl<'a> Places<'a> {
    pub(super) fn new(site: &'a Site) -> Self {
        let (home, temp) = (Home::read(site), TempFiles::read(site));
        let spills: HashMap<String, &String> =
            home.sessions.keys().map(|id| (ids::spill_folder(id), id)).collect();
        let mut owners: HashMap<Place, String> = (temp.spills.keys())
            .filter_map(|folder| Some((folder.clone(), (*spills.get(&*folder.name())?).clone())))
            .collect();
        for (id, session) in &home.sessions {
            owners.extend(
                session.folders.iter().chain(&session.loose_logs).map(|place| (place.clone(), id.clone())),
            );
        }
        let mut hidden: Vec<Unreadable> = Moved::read(site, &home).all().cloned().collect();
        hidden.extend(home.unreadable.iter().filter(|error| error.place.base() != site.root.base()).cloned());
        // With its first bytes damaged, a compressed log would pass for plain text that has no match.
        let is_garbled = |log: &&Log| {
            let is_packed = log.place.name().ends_with(".zstd") && log.stamp.len > 0;
            is_packed && !log.has_header
        };
        let garbled = home.sessions.values().flat_map(|session| &session.logs).filter(is_garbled);
        hidden.extend(garbled.map(|log| Unreadable::new(&log.place, "its header is damaged")));
        Self { site, temp, owners, hidden }
    }
}

impl Haystack for Places<'_> {
    fn places(&self) -> Vec<view::Result<(Place, FileKind)>> {
        let is_elsewhere = |place: &&Place| place.base() != self.site.root.base();
        let mut hidden = self.hidden.clone();
        let databases = search_index::databases(self.site).unwrap_or_else(|error| {
            hidden.extend(Some(error).filter(|_| !self.site.extra_roots.is_empty()));
            Vec::new()
        });
        let outside = (self.owners.keys().filter(|place| !self.temp.spills.contains_key(place)))
            .chain(databases.iter().map(|(place, _)| place))
            .filter(is_elsewhere)
            .chain(self.temp.spills.keys())
            .chain(&self.temp.subprocess_logs);
        let enter =
            |folder: &Place| folder.below().iter().count() > 1 || !NOT_TEXT.contains(&&*folder.name());
        let walked =
            std::iter::once(&self.site.root).chain(outside).flat_map(|place| view::walk(place, enter));
        walked.chain(hidden.into_iter().map(Err)).collect()
    }

    fn owners_of_file(&self, place: &Place, _: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some((folder, _)) = place.split() else { return Vec::new() };
        if folder == stores::checkpoint_folder(&self.site.root) {
            return Vec::from_iter(stores::checkpoint_id(&place.name()).map(str::to_owned));
        }
        Vec::from_iter(self.owners.get(place).or(self.owners.get(&folder)).cloned())
    }

    fn owner_of_row(&self, _: &Place, cell: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        cell("session_id").or_else(|| cell("id"))
    }
}
