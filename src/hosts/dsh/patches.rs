//! DSH's patch files, which can move a store by a script that we cannot run.

use super::home::Home;
use super::search_index;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::{Place, Site};
use crate::view::{self, Unreadable};
use crate::wire::{Reason, Refusal};

/// The stores that a patch puts where this request does not look.
pub(super) struct Moved {
    pub logs: Option<Unreadable>,
    others: Vec<Unreadable>,
}

impl Moved {
    pub(super) fn read(site: &Site, home: &Home) -> Self {
        let mut moved = Self { logs: None, others: Vec::new() };
        for (patch, row) in rows(&site.root) {
            let moves = |what: &str| Unreadable::outside(&patch, format!("it moves {what} out of our sight"));
            let setting = |plugin: &str, key: &str| setting(&row, key).filter(|_| row.contains(plugin));
            let is_not_at = |usual: &'static str| move |value: &str| path_in_home(value) != Some(usual);
            if setting("session-persistence", "root:").is_some_and(is_not_at("sessions"))
                && !home.has_extra_logs
            {
                moved.logs = Some(moves("the logs"));
            }
            if setting("storage-json", "root:").is_some_and(is_not_at("storages")) {
                moved.others.push(moves("the checkpoints and schedules"));
            }
            if setting("spill-local", "root:").is_some() {
                moved.others.push(moves("large tool results"));
            }
            if setting("session-query-sqlite", "path:").is_some_and(|path| is_search_hidden(site, path)) {
                moved.others.push(moves("the search database"));
            }
        }
        moved
    }

    /// Why a missing log proves nothing in this home, if that is so.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let patch = &self.logs.as_ref()?.place;
        let message = format!("{patch} moves the logs out of the home. Name their folder in `extraRoots`.");
        Some(Refusal::new(Reason::OutOfScope, message))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Unreadable> {
        self.logs.iter().chain(&self.others)
    }
}

/// Each list item of each patch file, without comments.
fn rows(root: &Place) -> Vec<(Place, String)> {
    let folder = root.at("profiles");
    let profiles = view::places_in(&folder, |_| true).unwrap_or_default();
    let mut rows = Vec::new();
    for patch in std::iter::once(root.clone()).chain(profiles).map(|folder| folder.at("cordis.patch.yml")) {
        let Ok(Some((bytes, _))) = view::read(&patch, MAX_RECORD_BYTES) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> =
            text.lines().map(|line| line.split_once('#').map_or(line, |(code, _)| code).trim()).collect();
        rows.extend(lines.join("\n").split("\n-").map(|row| (patch.clone(), row.to_owned())));
    }
    rows
}

/// The rest of the line after `key`.
fn setting<'a>(row: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = row.split_once(key)?;
    Some(rest.trim_start().lines().next()?.trim_end_matches(['}', ' ']))
}

/// The `path` of `!!js dshHomePath('path')`.
fn path_in_home(value: &str) -> Option<&str> {
    let argument = value.strip_prefix("!!js")?.trim().strip_prefix("dshHomePath(")?.strip_suffix(')')?;
    Some(argument.trim_matches(['\'', '"']))
}

fn is_search_hidden(site: &Site, path: &str) -> bool {
    // DSH makes the file at the first search, so one that is missing from a place that we look in is not hidden.
    let is_in_sight = |place: Place| {
        place.below().iter().count() <= search_index::LEVELS
            && view::kind(&place).is_ok_and(|kind| kind != Some(view::FileKind::Link))
    };
    let in_home = path_in_home(path).and_then(|path| site.root.descend(path.split('/')));
    !path.contains(":memory:")
        && !in_home.is_some_and(is_in_sight)
        && search_index::databases(site).is_ok_and(|found| found.is_empty())
}
