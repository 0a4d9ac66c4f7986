//! DSH writes a store or a checkpoint to `.<uuid>.tmp` and renames it. A kill leaves that copy for good.

use std::time::Duration;

use super::home::Home;
use super::{Doomed, stores};
use crate::formats::needles::Needles;
use crate::path::Place;
use crate::plan::{Action, Plan, SWEEP_REST, Stage};
use crate::view::{self, FileKind};
use crate::wire::{Kept, What, Why};

/// A younger one may be a write that is under way.
const STALE: Duration = Duration::from_secs(60);

fn copies(root: &Place) -> view::Result<Vec<Place>> {
    let mut copies = Vec::new();
    for folder in [root.at("storages"), stores::checkpoint_folder(root)] {
        for entry in view::list(&folder)?.into_iter().filter(|entry| entry.kind == FileKind::File) {
            let name = entry.text();
            let stem = name.strip_prefix('.').and_then(|name| name.strip_suffix(".tmp"));
            if stem.is_some_and(|stem| {
                stem.len() == 36 && stem.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
            }) {
                copies.push(folder.listed(&entry.name));
            }
        }
    }
    Ok(copies)
}

/// Lists the copies that hold a doomed session's id or, since a checkpoint has no id in it, its time of creation.
pub(super) fn keep(plan: &mut Plan, root: &Place, home: &Home, doomed: &Doomed) -> view::Result<()> {
    let copies = copies(root)?;
    if copies.is_empty() {
        return Ok(());
    }
    let needles = Needles::new(doomed.iter().flat_map(|(id, &job)| {
        let header = home.sessions.get(id).and_then(|session| session.header.as_ref());
        let created = header.map(|header| header.created_at.to_string());
        created
            .into_iter()
            .chain([serde_json::Value::from(id.as_str()).to_string()])
            .map(move |sign| (sign, job))
    }));
    for copy in copies {
        let (jobs, _as_far_as_it_goes) = view::scan(&copy, &needles);
        plan.keep(&Vec::from_iter(jobs), Kept::at(&copy, Why::Unproven));
    }
    Ok(())
}

pub(super) fn sweep(plan: &mut Plan, root: &Place) -> view::Result<()> {
    for copy in copies(root)? {
        if let Some(stamp) = view::stamp(&copy)?.filter(|stamp| stamp.age() > STALE) {
            plan.add_sized(&[SWEEP_REST], Stage::Text, &copy, What::Temp, stamp.len, Action::RemoveFile);
        }
    }
    Ok(())
}
