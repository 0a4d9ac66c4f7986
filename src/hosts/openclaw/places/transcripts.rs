//! The files in the sessions folders, and the host's plain-text copies of them in the temp directory.

use super::trajectories::readable_target;
use crate::hosts::openclaw::doomed::{Doomed, Fate};
use crate::hosts::openclaw::first_line::FirstLine;
use crate::hosts::openclaw::gateway::temp_folders;
use crate::hosts::openclaw::ledger::Tie;
use crate::hosts::openclaw::names::{CODEX_LINK, Role};
use crate::hosts::openclaw::store::{File, StoreId};
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage};
use crate::view::{self, FileKind, Trail};
use crate::wire::{Kept, What, Why};

pub(super) struct Removed<'a> {
    pub store: StoreId,
    pub file: &'a File,
    pub jobs: Vec<JobId>,
    /// An entry names its stem, so a rerun finds it without other evidence.
    pub is_listed: bool,
}

pub(super) fn plan<'a>(plan: &mut Plan, doomed: &Doomed<'a>) -> view::Result<Vec<Removed<'a>>> {
    let mut removed = Vec::new();
    for (store, file) in doomed.home.files() {
        match doomed.fate(Some(store), &file.stem) {
            Fate::Stays => {}
            Fate::Shared(jobs, user) => {
                let target =
                    (file.role == Role::Pointer).then(|| readable_target(doomed.home, store, &file.place));
                let target = target.flatten().filter(|target| view::exists(target).unwrap_or(true));
                for place in target.iter().chain([&file.place]) {
                    plan.keep(&jobs, Kept::at(place, Why::Shared).by(&user));
                }
            }
            Fate::Goes(jobs) if file.role == Role::Foreign => {
                plan.keep(&jobs, Kept::at(&file.place, Why::Unproven))
            }
            Fate::Goes(jobs) => {
                let is_listed =
                    doomed.home.claims(Some(store), &file.stem).iter().any(|claim| claim.tie == Tie::Entry);
                removed.push(Removed { store, file, jobs, is_listed });
            }
        }
    }
    let mut trail = Trail::default();
    for Removed { file, jobs, is_listed, .. } in &removed {
        let stage = match file.role {
            Role::Pointer => Stage::Pointers,
            Role::Temp if file.place.name().ends_with(CODEX_LINK) => Stage::Evidence,
            Role::Trajectory if !is_listed => Stage::Evidence,
            Role::Deleted if doomed.is_sweep() => Stage::Evidence,
            _ => Stage::Text,
        };
        let bytes = trail.file_size(&file.place)?.unwrap_or(0);
        let action = if file.role == Role::Deleted { Action::RemoveMarker } else { Action::RemoveFile };
        plan.add_sized(jobs, stage, &file.place, file.role.what(), bytes, action);
        if file.kind == FileKind::Link
            && let Ok(target) = dunce::canonicalize(file.place.path())
        {
            plan.keep(jobs, Kept::at(target.display(), Why::Outside));
        }
    }
    Ok(removed)
}

/// A copy is named for the path of its archive, which changes when a home moves, so its first line decides.
pub(super) fn read_caches(plan: &mut Plan, doomed: &Doomed) -> Vec<(Place, Vec<JobId>)> {
    let mut going = Vec::new();
    for folder in temp_folders(doomed.home.site) {
        for copy in view::places_in(&folder.at("session-archive-read-cache"), |_| true).unwrap_or_default() {
            view::open(&copy).err().inspect(|error| plan.keep_unread(doomed.keys.values(), error));
            if let Some(id) = FirstLine::of(&copy).id
                && let Fate::Goes(jobs) = doomed.fate(None, &id)
            {
                going.push((copy, jobs));
            }
        }
    }
    going
}

/// Among the records, because their names are what finds their rows in the usage cache.
pub(super) fn plan_read_caches(plan: &mut Plan, copies: Vec<(Place, Vec<JobId>)>) {
    for (copy, jobs) in copies {
        plan.remove_file(&jobs, Stage::Records, &copy, What::Temp);
    }
}
