//! Trajectories that a pointer names. The path is data, so the file has to prove that it is this conversation's.

use std::collections::{BTreeMap, BTreeSet};

use super::transcripts::Removed;
use crate::formats::json::Container;
use crate::hosts::openclaw::doomed::{Doomed, Fate};
use crate::hosts::openclaw::first_line::FirstLine;
use crate::hosts::openclaw::home::Home;
use crate::hosts::openclaw::names::{self, Role};
use crate::hosts::openclaw::scope::StoredPath;
use crate::hosts::openclaw::store::StoreId;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, Entry, FileKind, Trail};
use crate::wire::{Kept, Reason, What, Why};

/// `None` if the pointer is malformed.
fn target(trail: &mut Trail, pointer: &Place) -> view::Result<Option<StoredPath>> {
    let is_small_file = trail.file_size(pointer)?.is_some_and(|size| size <= MAX_RECORD_BYTES);
    let Some((bytes, _)) = (if is_small_file { trail.read(pointer, MAX_RECORD_BYTES)? } else { None }) else {
        return Ok(None);
    };
    let fields = Container::document(&bytes).unwrap_or_default();
    let path = fields
        .text("runtimeFile")
        .filter(|_| fields.text("traceSchema").as_deref() == Some("openclaw-trajectory-pointer"));
    Ok(path.filter(|path| path.ends_with(".jsonl")).and_then(|path| StoredPath::absolute(&path)))
}

/// The place that a target means here. Outside the scope, that is a grant for this one file.
fn place_of(home: &Home, path: &StoredPath) -> Option<Place> {
    let in_store =
        home.store_holding(path).and_then(|(store, parts)| home.stores[store].folder.descend(parts));
    in_store.or_else(|| home.scope.place_of(path)).or_else(|| {
        let path = path.local()?;
        Place::granted(path.parent()?).child(path.file_name()?)
    })
}

/// The target of a pointer, unless it is in the pointer's own folder and so is read anyway.
pub(crate) fn readable_target(home: &Home, store: StoreId, pointer: &Place) -> Option<Place> {
    let path = target(&mut Trail::default(), pointer).ok()??;
    place_of(home, &path).filter(|_| home.store_holding(&path).is_none_or(|(holder, _)| holder != store))
}

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed, removed: &[Removed]) -> view::Result<()> {
    let home = doomed.home;
    let mut planned: BTreeSet<Place> = removed.iter().map(|removed| removed.file.place.clone()).collect();
    let (mut folders, mut trail) = (BTreeMap::new(), Trail::default());
    for pointer in removed.iter().filter(|removed| removed.file.role == Role::Pointer) {
        let Some(path) = target(&mut trail, &pointer.file.place)? else { continue };
        let Some(place) = place_of(home, &path) else {
            plan.keep(&pointer.jobs, Kept::at(path, Why::Outside));
            continue;
        };
        if home.store_holding(&path).is_none() {
            folders.extend(place.split().map(|(folder, _)| (folder, pointer.store)));
        }
        if !planned.contains(&place) {
            settle(plan, doomed, pointer, &path, &place)?;
            planned.insert(place);
        }
    }
    // A stem that had several ids has one pointer, to the newest. The others' trajectories lie beside that one.
    for (folder, store) in folders {
        let is_jsonl = |entry: &Entry| entry.kind == FileKind::File && entry.text().ends_with(".jsonl");
        let siblings = view::places_in(&folder, is_jsonl).unwrap_or_default();
        for place in siblings.into_iter().filter(|place| !planned.contains(place)) {
            let line = FirstLine::of(&place);
            if let Some(jobs) = jobs_of_sibling(doomed, store, &place, &line) {
                remove_unless_copied(plan, home, &jobs, Stage::Attachments, &place, &line);
            }
        }
    }
    Ok(())
}

fn settle(
    plan: &mut Plan,
    doomed: &Doomed,
    pointer: &Removed,
    path: &StoredPath,
    place: &Place,
) -> view::Result<()> {
    let (home, jobs) = (doomed.home, &pointer.jobs);
    match view::kind(place) {
        Ok(None) => return Ok(()),
        Ok(Some(FileKind::File)) => {}
        Err(error) if error.reason != Reason::OutOfScope => return Err(error),
        _ => {
            plan.keep(jobs, Kept::at(place, Why::Outside));
            return Ok(());
        }
    }
    let (name, line) = (place.name(), FirstLine::of(place));
    let stem = home.stem_of(&name);
    let is_ours = |name: &str| match doomed.fate(Some(pointer.store), name) {
        Fate::Goes(owners) => owners.iter().any(|job| jobs.contains(job)),
        _ => false,
    };
    // The host writes other characters of an id as `_`.
    let is_named_for_it = is_ours(stem) || stem == names::id_in(&pointer.file.stem).replace('.', "_");
    let names_another = !is_ours(stem) && !home.claims(None, stem).is_empty();
    let is_unclaimed_id_of_ours =
        |id: &str| home.claims(None, id).is_empty() && line.transcript_stem().is_some_and(is_ours);
    let line_is_ours = line.id.as_deref().map(|id| is_ours(id) || is_unclaimed_id_of_ours(id));
    let is_another_agents = match home.store_holding(path) {
        Some((store, _)) => store != pointer.store,
        None => path.in_agents("sessions").is_some(),
    };
    if line_is_ours.unwrap_or(is_named_for_it) && !names_another && !is_another_agents {
        let stage = if pointer.is_listed { Stage::Text } else { Stage::Evidence };
        remove_unless_copied(plan, home, jobs, stage, place, &line);
    } else {
        let others = [Some(stem), line.id.as_deref()].into_iter().flatten().filter(|name| !is_ours(name));
        match others.filter_map(|name| home.owner(None, name)).next() {
            Some(user) => plan.keep(jobs, Kept::at(place, Why::Shared).by(user)),
            None => plan.keep(jobs, Kept::at(place, Why::Unproven)),
        }
    }
    Ok(())
}

/// No pointer names it, so its name, its key and its transcript all have to agree.
fn jobs_of_sibling(doomed: &Doomed, store: StoreId, place: &Place, line: &FirstLine) -> Option<Vec<JobId>> {
    let (home, id) = (doomed.home, line.id.as_ref()?);
    let key = home.key(line.key.as_ref()?);
    let is_doomed = doomed.job_of(&key).or(doomed.job_of(&key.for_transcript(id))).is_some();
    let is_unshared =
        matches!(doomed.fate(Some(store), id), Fate::Goes(_)) || home.claims(None, id).is_empty();
    let stem = line.transcript_stem()?;
    let is_proven = is_doomed && is_unshared && place.name() == format!("{id}.jsonl");
    doomed.fate(Some(store), stem).jobs_if_it_goes().filter(|_| is_proven)
}

/// If this home is a copy, a trajectory outside it is still the original's.
fn remove_unless_copied(
    plan: &mut Plan,
    home: &Home,
    jobs: &[JobId],
    stage: Stage,
    place: &Place,
    line: &FirstLine,
) {
    let is_from_elsewhere = match &line.transcript {
        Some(transcript) => !is_in_our_stores(home, transcript),
        None => home.scope.has_moved() || has_own_pointer(place),
    };
    if is_from_elsewhere && place.base() != home.site.root.base() {
        plan.keep(jobs, Kept::at(place, Why::Outside));
    } else {
        plan.remove_file(jobs, stage, place, What::Trajectory);
    }
}

/// Whether the path leads there as it stands, and not only once it is read as a moved home's.
fn is_in_our_stores(home: &Home, file: &StoredPath) -> bool {
    let folder = file.clone().join("..").local().and_then(|folder| dunce::canonicalize(folder).ok());
    let mut stores = home.stores.iter().filter_map(|store| dunce::canonicalize(store.folder.path()).ok());
    folder.is_some_and(|folder| stores.any(|store| folder.starts_with(store)))
}

/// Then it lies in the sessions folder of another home.
fn has_own_pointer(trajectory: &Place) -> bool {
    let name = trajectory.name();
    let pointer =
        name.strip_suffix(".jsonl").and_then(|name| trajectory.sibling(format!("{name}-path.json")));
    pointer.is_some_and(|pointer| view::exists(&pointer).unwrap_or(true))
}
