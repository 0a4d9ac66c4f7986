//! Where DSH keeps text, and whose each place is.

use std::collections::HashMap;

use super::home::Home;
use super::layout::{Layout, Part};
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
    home: Home,
    layout: Layout,
}

impl<'a> Places<'a> {
    pub(super) fn new(site: &'a Site) -> Self {
        let layout = Layout::read(site);
        let (home, temp) = (Home::read(site, &layout), TempFiles::read(site, &layout));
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
        Self { site, temp, owners, home, layout }
    }

    fn is_outside(&self, place: &Place) -> bool {
        place.base() != self.site.root.base()
    }

    /// The logs and stores in `extraRoots`, and DSH's files in the temp directory.
    fn outside(&self, databases: impl Iterator<Item = Place>) -> Vec<Place> {
        let sessions = self.home.sessions.values();
        let logs = sessions.flat_map(|session| session.folders.iter().chain(&session.loose_logs)).cloned();
        let attachments = self
            .layout
            .places(Part::Attachments)
            .flat_map(|home| [home.at("attachments"), home.at("cache/attachments")]);
        let stores =
            logs.chain(databases).chain(self.layout.places(Part::Storages).cloned()).chain(attachments);
        let temp = self.temp.spills.keys().chain(&self.temp.subprocess_logs).cloned();
        stores.filter(|place| self.is_outside(place)).chain(temp).collect()
    }

    /// What cannot be searched, though no walk would say so.
    fn hidden(&self) -> Vec<Unreadable> {
        let patches = self.layout.moved.iter().map(|moved| &moved.patch).chain(&self.layout.unread);
        let spills = self.temp.closed.iter().filter(|error| error.place.name().starts_with("session-"));
        let mut hidden: Vec<Unreadable> = patches.chain(&self.temp.unread).chain(spills).cloned().collect();
        hidden.extend(self.home.unreadable.iter().filter(|error| self.is_outside(&error.place)).cloned());
        for log in self.home.sessions.values().flat_map(|session| &session.logs) {
            // With its first bytes damaged, a compressed log would pass for plain text that has no match.
            if !log.has_header && log.stamp.len > 0 && log.place.name().ends_with(".zstd") {
                hidden.push(Unreadable::new(&log.place, "its header is damaged"));
            }
        }
        hidden
    }
}

impl Haystack for Places<'_> {
    fn places(&self) -> Vec<view::Result<(Place, FileKind)>> {
        let mut hidden = self.hidden();
        // The bytes of a damaged database are still searched.
        let databases =
            search_index::databases(self.site, &self.layout).into_iter().map(|found| match found {
                Ok((place, _)) => place,
                Err(error) => {
                    hidden.push(error.clone());
                    error.place
                }
            });
        let enter =
            |folder: &Place| folder.below().iter().count() > 1 || !NOT_TEXT.contains(&&*folder.name());
        let tops = std::iter::once(self.site.root.clone()).chain(self.outside(databases));
        tops.flat_map(|top| view::walk(&top, enter)).chain(hidden.into_iter().map(Err)).collect()
    }

    fn owners_of_file(&self, place: &Place, _: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some((folder, _)) = place.split() else { return Vec::new() };
        if stores::checkpoint_folders(&self.layout).any(|checkpoints| checkpoints == folder) {
            return Vec::from_iter(stores::checkpoint_id(&place.name()).map(str::to_owned));
        }
        Vec::from_iter(self.owners.get(place).or(self.owners.get(&folder)).cloned())
    }

    fn owner_of_row(&self, _: &Place, cell: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        cell("session_id").or_else(|| cell("id"))
    }
}
