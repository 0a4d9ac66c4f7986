//! What no session's name or log leads to: temp copies of stores, a stale lock, and stores that are out of reach.

use super::attachments::UPLOADS;
use super::home::DshHome;
use super::layout::Content;
use super::stores;
use crate::hosts::kit::*;

/// A younger temp copy may be a write that is under way.
const STALE: Duration = Duration::from_secs(60);

pub(super) fn plan(plan: &mut Plan, home: &DshHome, going: &Going) -> view::Result<()> {
    let (root, layout) = (&home.roots.root, &home.layout);
    let folders = layout.places(Content::Storages).cloned().chain(stores::checkpoint_folders(layout));
    let is_temp =
        |entry: &DirEntry| is_hosts_temp(entry) || (going.is_sweep() && is_abandoned_temp(&entry.text()));
    // A folder that cannot be listed is reported with its stores.
    let folders =
        folders.chain(root.at(UPLOADS).split().map(|(folder, _)| folder).filter(|_| going.is_sweep()));
    let temps: Vec<Place> =
        folders.flat_map(|folder| view::places_in(&folder, is_temp).unwrap_or_default()).collect();
    if going.is_sweep() {
        for temp in temps {
            if is_abandoned_temp(&temp.name()) || view::stamp(&temp)?.is_some_and(|stamp| stamp.age() > STALE)
            {
                plan.remove_file(&[SWEEP_REST], Stage::Text, &temp, What::Temp);
            }
        }
    } else {
        keep_unproven(plan, home, going, &temps);
    }
    plan.lock(&root.at(UPLOADS), &LockFormat::OWN, false);
    keep_moved(plan, home);
    Ok(())
}

/// DSH writes a store or a checkpoint to `.<uuid>.tmp` and renames it. A kill leaves that copy for good.
fn is_hosts_temp(entry: &DirEntry) -> bool {
    let name = entry.text();
    entry.kind == FileKind::File
        && name.strip_prefix('.').and_then(|name| name.strip_suffix(".tmp")).is_some_and(is_uuid)
}

/// A checkpoint has no id in it, so its session's time of creation is looked for too.
fn keep_unproven(plan: &mut Plan, home: &DshHome, going: &Going, temps: &[Place]) {
    let mut signs = Vec::new();
    for (id, &job) in going.sessions.iter().filter(|_| !temps.is_empty()) {
        signs.push((serde_json::Value::from(&**id).to_string(), job));
        signs.extend(home.logs.header(id).map(|header| (header.created_at.to_string(), job)));
    }
    let needles = Needles::new(signs);
    for temp in temps {
        let (jobs, _as_far_as_it_goes) = view::scan(temp, &needles);
        plan.keep(&jobs, Kept::at(temp, Why::Unproven));
    }
    for (id, folder) in &home.logs.strangers {
        plan.keep(&going.job_of(id).filter(|_| view::size(folder) > 0), Kept::at(folder, Why::Unproven));
    }
}

fn keep_moved(plan: &mut Plan, home: &DshHome) {
    for moved in &home.layout.moved {
        let path = moved.to.clone().unwrap_or_else(|| moved.patch.place.path());
        plan.keep(&plan.open_jobs(), Kept::at(path.display(), Why::Outside));
    }
    for job in &mut plan.jobs {
        // Only the intent tells a rerun which sub-agents to take out of a store, and that it is still to be compacted.
        let has_subagents = job.intent.members.len() > 1 && job.saved != Some(Saved::Abandons);
        job.stays_open |=
            (home.lacks.any_store && has_subagents) || (home.lacks.search_index && job.saved.is_some());
    }
    let moved = home.layout.moved.iter().map(|moved| &moved.patch).chain(&home.links);
    let places: Vec<String> = moved.map(|moved| format!("{}: {}", moved.place, moved.cause)).collect();
    if !places.is_empty() {
        plan.warn(WarningCode::StoreMoved, format!("Not every store was cleaned. {}.", places.join("; ")));
    }
}
