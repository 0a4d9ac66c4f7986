//! Where a home keeps its stores: in their usual places, and wherever a patch puts them.

use std::iter::once;

use super::patches::{Patches, Setting};
use super::{ids, search_index};
use crate::hosts::kit::*;

/// The place of `Attachments` is the folder that has `attachments/` and `cache/` in it.
pub(super) type Content = StoreContent;

/// Each content, with the plugin and the key that place it, and its name in a message.
const SETTINGS: [(Content, &str, &str, &str); 5] = [
    (Content::Logs, "session-persistence", "root", "the logs"),
    (Content::Storages, "storage-json", "root", "the checkpoints and schedules"),
    (Content::Attachments, "attachment-local", "dshHome", "the attachments"),
    (Content::Spills, "spill-local", "root", "large tool results"),
    (Content::Search, "session-query-sqlite", "path", "the search database"),
];

/// A store that a patch puts where this request does not reach.
pub(super) struct Moved {
    pub content: Content,
    pub patch: Unreadable,
    /// Unless a script decides it.
    pub to: Option<PathBuf>,
}

pub(super) struct Layout {
    places: Vec<(Content, Place)>,
    pub moved: Vec<Moved>,
    /// Patches that could not be read, and may move anything.
    pub unread: Vec<Unreadable>,
    /// Whether one of `extraRoots` is a folder of logs.
    has_extra_logs: bool,
}

impl Layout {
    pub(super) fn read(roots: &Roots, running: &[HostStore]) -> Self {
        let (patches, logs) = (Patches::read(&roots.root), roots.root.at("sessions"));
        let is_usual = |folder: &Place| view::is_same_folder(folder, &logs.path());
        let has_extra_logs = roots.extra_roots.iter().any(is_usual)
            || extra_folders(roots, "sessions").any(|folder| !is_usual(&folder) && has_projects(&folder));
        let places = vec![
            (Content::Logs, logs.clone()),
            (Content::Storages, roots.root.at("storages")),
            (Content::Attachments, roots.root.clone()),
        ];
        let mut layout = Self { places, moved: Vec::new(), unread: patches.unread.clone(), has_extra_logs };
        for (content, plugin, key, what) in SETTINGS {
            // The minimal profile's row for the logs.
            let is_row =
                |it: &Setting| patches.is_of(it, plugin) || (content == Content::Logs && it.id == "sessions");
            let moves = |it: &&Setting| it.key == key && is_row(it) && it.value != ":memory:";
            for setting in patches.settings.iter().filter(moves) {
                let to = setting.path(&roots.root);
                if !layout.follow(roots, content, to.as_deref()) {
                    let patch =
                        Unreadable::outside(&setting.patch, format!("it moves {what} out of our sight"));
                    layout.moved.push(Moved { content, patch, to });
                }
            }
            for store in running.iter().filter(|store| store.holds == content) {
                layout.follow_running(roots, store, what);
            }
        }
        layout
    }

    /// The running host knows what a script decided, and what a patch on its command line did.
    fn follow_running(&mut self, roots: &Roots, store: &HostStore, what: &str) {
        let (content, path) = (store.holds, store.path.as_deref());
        let to = match content {
            Content::Attachments => {
                path.filter(|it| it.ends_with("attachments/v1")).and_then(|it| it.ancestors().nth(2))
            }
            Content::Spills if path.is_some_and(|it| is_usual_spill_folder(roots, it)) => return,
            _ => path,
        };
        if to.is_some() && self.follow(roots, content, to) {
            return;
        }
        let to = to.or(path).map(Path::to_owned);
        if !self.moved.iter().any(|moved| moved.content == content && moved.to == to) {
            let patch = Unreadable::outside(&roots.root, format!("its DSH keeps {what} out of our sight"));
            self.moved.push(Moved { content, patch, to });
        }
    }

    /// Adds the place that some content was moved to. False if the request does not reach it.
    fn follow(&mut self, roots: &Roots, content: Content, to: Option<&Path>) -> bool {
        if self.places(content).any(|known| Some(&*known.path()) == to) {
            return true;
        }
        // A folder of logs with no project may be a disk that is not mounted.
        let reached = to.and_then(|to| view::reach(roots, to));
        let mut found =
            Vec::from_iter(reached.filter(|place| content != Content::Logs || has_projects(place)));
        if found.is_empty() && to.is_none() {
            // Only the request can say where a script leads.
            let sign = match content {
                Content::Storages => Some(("storages", "session_projcache")),
                Content::Attachments => Some(("", "attachments/v1")),
                _ => None,
            };
            if let Some((usual, sign)) = sign {
                found.extend(extra_folders(roots, usual).filter(|folder| view::may_exist(&folder.at(sign))));
            }
        }
        let is_reached = !found.is_empty();
        for place in found {
            if !self.places(content).any(|known| view::is_same_folder(known, &place.path())) {
                self.places.push((content, place));
            }
        }
        is_reached
            || match content {
                Content::Logs if to.is_none_or(|to| !has_projects(&roots.root.outside(to))) => {
                    self.has_extra_logs
                }
                Content::Search if to.is_none_or(|to| !view::may_exist(&roots.root.outside(to))) => {
                    search_index::databases(roots, &self.search_files()).iter().any(Result::is_ok)
                }
                _ => false,
            }
    }

    pub(super) fn places(&self, content: Content) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(move |(of, _)| *of == content).map(|(_, place)| place)
    }

    pub(super) fn search_files(&self) -> Vec<Place> {
        self.places(Content::Search).cloned().collect()
    }

    /// The patch that puts this out of reach.
    pub(super) fn hides(&self, content: Content) -> Option<&Unreadable> {
        self.moved.iter().find(|moved| moved.content == content).map(|moved| &moved.patch)
    }

    pub(super) fn has_other_logs(&self) -> bool {
        self.has_extra_logs || self.places(Content::Logs).count() > 1
    }

    /// Why a missing log proves nothing in this home, if that is so.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let patch = &self.hides(Content::Logs)?.place;
        let message = format!(
            "{patch} moves the logs out of the home. Name their folder as an extra root (`extraRoots`)."
        );
        Some(Refusal::new(Reason::OutOfScope, message))
    }
}

/// Each of `extraRoots` and, in case it is a whole home, the `usual` folder in it.
pub(super) fn extra_folders(roots: &Roots, usual: &'static str) -> impl Iterator<Item = Place> {
    roots.extra_roots.iter().flat_map(move |extra| once(extra.clone()).chain(extra.child(usual)))
}

fn is_usual_spill_folder(roots: &Roots, folder: &Path) -> bool {
    let is_in = |temp: &Place| folder.parent().is_some_and(|above| view::is_same_folder(temp, above));
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"dsh-spill-"))
        && roots.temp_dirs.iter().any(is_in)
}

fn has_projects(folder: &Place) -> bool {
    view::list(folder).is_ok_and(|entries| entries.iter().any(|entry| ids::is_project(&entry.text())))
}
