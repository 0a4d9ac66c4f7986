//! DSH writes a store or a checkpoint to `.<uuid>.tmp` and renames it. A kill leaves that copy for good.

use std::time::Duration;

use super::home::Home;
use super::layout::{Layout, Part};
use super::{Doomed, stores};
use crate::formats::is_uuid;
use crate::formats::needles::Needles;
use crate::path::Place;
use crate::plan::{Plan, SWEEP_REST, Stage};
use crate::view::{self, Entry, FileKind};
use crate::wire::{Kept, What, Why};

/// A younger one may be a write that is under way.
const STALE: Duration = Duration::from_secs(60);

/// A folder that cannot be listed is reported with the stores.
fn copies(layout: &Layout) -> Vec<Place> {
    let is_copy = |entry: &Entry| {
        let name = entry.text();
        let stem = name.strip_prefix('.').and_then(|name| name.strip_suffix(".tmp"));
        entry.kind == FileKind::File && stem.is_some_and(is_uuid)
    };
    let folders = layout.places(Part::Storages).cloned().chain(stores::checkpoint_folders(layout));
    folders.flat_map(|folder| view::places_in(&folder, is_copy).unwrap_or_default()).collect()
}

/// Lists the copies that hold a doomed session's id or, since a checkpoint has no id in it, its time of creation.
pub(super) fn keep(plan: &mut Plan, layout: &Layout, home: &Home, doomed: &Doomed) {
    let copies = copies(layout);
    if copies.is_empty() {
        return;
    }
    let mut signs = Vec::new();
    for (id, &job) in doomed {
        signs.push((serde_json::Value::from(id.as_str()).to_string(), job));
        signs.extend(home.header(id).map(|header| (header.created_at.to_string(), job)));
    }
    let needles = Needles::new(signs);
    for copy in copies {
        let (jobs, _as_far_as_it_goes) = view::scan(&copy, &needles);
        plan.keep(&jobs, Kept::at(&copy, Why::Unproven));
    }
}

pub(super) fn sweep(plan: &mut Plan, layout: &Layout) -> view::Result<()> {
    for copy in copies(layout) {
        if view::stamp(&copy)?.is_some_and(|stamp| stamp.age() > STALE) {
            plan.remove_file(&[SWEEP_REST], Stage::Text, &copy, What::Temp);
        }
    }
    Ok(())
}
