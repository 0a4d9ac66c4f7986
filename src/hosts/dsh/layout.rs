//! Where a home keeps its stores: in their usual places, and wherever a patch puts them.

use std::iter::once;
use std::path::{Path, PathBuf};

use super::patches::{Patches, Setting};
use super::{ids, search_index};
use crate::path::{Place, Site, is_same_folder};
use crate::view::{self, Unreadable};
use crate::wire::{Reason, Refusal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Logs,
    Storages,
    /// The folder that has `attachments/` and `cache/` in it.
    Attachments,
    Spills,
    Search,
}

/// Each part, with the plugin and the key that place it, and its name in a message.
const SETTINGS: [(Part, &str, &str, &str); 5] = [
    (Part::Logs, "session-persistence", "root", "the logs"),
    (Part::Storages, "storage-json", "root", "the checkpoints and schedules"),
    (Part::Attachments, "attachment-local", "dshHome", "the attachments"),
    (Part::Spills, "spill-local", "root", "large tool results"),
    (Part::Search, "session-query-sqlite", "path", "the search database"),
];

/// A store that a patch puts where this request does not reach.
pub(super) struct Moved {
    pub part: Part,
    pub patch: Unreadable,
    /// Unless a script decides it.
    pub to: Option<PathBuf>,
}

pub(super) struct Layout {
    places: Vec<(Part, Place)>,
    pub moved: Vec<Moved>,
    /// Patches that could not be read, and may move anything.
    pub unread: Vec<Unreadable>,
    /// Whether one of `extraRoots` is a folder of logs.
    has_extra_logs: bool,
}

impl Layout {
    pub(super) fn read(site: &Site) -> Self {
        let (patches, logs) = (Patches::read(&site.root), site.root.at("sessions"));
        let is_usual = |folder: &Place| is_same_folder(&folder.path(), &logs.path());
        let has_extra_logs = site.extra_roots.iter().any(is_usual)
            || extra_folders(site, "sessions").any(|folder| !is_usual(&folder) && has_projects(&folder));
        let places = vec![
            (Part::Logs, logs.clone()),
            (Part::Storages, site.root.at("storages")),
            (Part::Attachments, site.root.clone()),
        ];
        let mut layout = Self { places, moved: Vec::new(), unread: patches.unread.clone(), has_extra_logs };
        for (part, plugin, key, what) in SETTINGS {
            // The minimal profile's row for the logs.
            let is_row =
                |it: &Setting| patches.is_of(it, plugin) || (part == Part::Logs && it.id == "sessions");
            let moves = |it: &&Setting| it.key == key && is_row(it) && it.value != ":memory:";
            for setting in patches.settings.iter().filter(moves) {
                let to = setting.path(&site.root);
                if !layout.follow(site, part, to.as_deref()) {
                    let patch =
                        Unreadable::outside(&setting.patch, format!("it moves {what} out of our sight"));
                    layout.moved.push(Moved { part, patch, to });
                }
            }
        }
        layout
    }

    /// Adds the place that a part was moved to. False if the request does not reach it.
    fn follow(&mut self, site: &Site, part: Part, to: Option<&Path>) -> bool {
        if self.places(part).any(|known| Some(&*known.path()) == to) {
            return true;
        }
        // A folder of logs with no project may be a disk that is not mounted.
        let reached = to.and_then(|to| reach(site, to));
        let mut found = Vec::from_iter(reached.filter(|place| part != Part::Logs || has_projects(place)));
        if found.is_empty() && to.is_none() {
            // Only the request can say where a script leads.
            let sign = match part {
                Part::Storages => Some(("storages", "session_projcache")),
                Part::Attachments => Some(("", "attachments/v1")),
                _ => None,
            };
            if let Some((usual, sign)) = sign {
                found.extend(
                    extra_folders(site, usual).filter(|folder| view::may_exist(&folder.at(sign).path())),
                );
            }
        }
        let is_reached = !found.is_empty();
        for place in found {
            if !self.places(part).any(|known| is_same_folder(&known.path(), &place.path())) {
                self.places.push((part, place));
            }
        }
        is_reached
            || match part {
                Part::Logs if to.is_none_or(|to| !has_projects(&Place::granted(to))) => self.has_extra_logs,
                Part::Search if to.is_none_or(|to| !view::may_exist(to)) => {
                    search_index::databases(site, self).iter().any(Result::is_ok)
                }
                _ => false,
            }
    }

    pub(super) fn places(&self, part: Part) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(move |(of, _)| *of == part).map(|(_, place)| place)
    }

    /// The patch that puts this part out of reach.
    pub(super) fn hides(&self, part: Part) -> Option<&Unreadable> {
        self.moved.iter().find(|moved| moved.part == part).map(|moved| &moved.patch)
    }

    pub(super) fn has_other_logs(&self) -> bool {
        self.has_extra_logs || self.places(Part::Logs).count() > 1
    }

    /// Why a missing log proves nothing in this home, if that is so.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let patch = &self.hides(Part::Logs)?.place;
        let message = format!("{patch} moves the logs out of the home. Name their folder in `extraRoots`.");
        Some(Refusal::new(Reason::OutOfScope, message))
    }
}

/// Each of `extraRoots` and, in case it is a whole home, the `usual` folder in it.
pub(super) fn extra_folders(site: &Site, usual: &'static str) -> impl Iterator<Item = Place> {
    site.extra_roots.iter().flat_map(move |extra| once(extra.clone()).chain(extra.child(usual)))
}

fn has_projects(folder: &Place) -> bool {
    view::list(folder).is_ok_and(|entries| entries.iter().any(|entry| ids::is_project(&entry.text())))
}

/// The place that a path really leads to, if that is under the root or one of `extraRoots`.
fn reach(site: &Site, path: &Path) -> Option<Place> {
    // DSH makes a store when it first needs it, so the end of the path may be missing.
    let real = |path: &Path| {
        let there = path.ancestors().find(|above| view::may_exist(above))?;
        Some(view::resolve(there).ok()??.join(path.strip_prefix(there).ok()?))
    };
    let path = real(path)?;
    let mut bases = once(&site.root).chain(&site.extra_roots);
    bases.find_map(|base| base.descend(path.strip_prefix(real(base.base())?).ok()?))
}
