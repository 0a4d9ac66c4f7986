//! A conversation's entry in the index, in the index's copies, and in the usage cache.

use std::time::Duration;

use crate::formats::json::{Container, Match, Selector};
use crate::formats::needles::Needles;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::home::Source;
use crate::hosts::openclaw::names::CopyKind;
use crate::hosts::openclaw::scope::StoredPath;
use crate::hosts::openclaw::store::{Index, IndexCopy, StoreId, USAGE_CACHE};
use crate::limits::MAX_STORE_BYTES;
use crate::plan::{Action, Guard, JobId, Plan, SWEEP_REST, Stage, TEMP_SUFFIX};
use crate::view;
use crate::wire::{Kept, What, Why};

/// Beside a gateway, a younger temp copy is about to become the index.
const WRITE_IN_PROGRESS: Duration = Duration::from_secs(10);
/// A sweep takes a temp copy of this age for a crash's leftover.
const STALE_TEMP: Duration = Duration::from_secs(60);

pub(super) fn plan_listings(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let home = doomed.home;
    let mut keys: Vec<_> = doomed.keys.iter().collect();
    // A tree that spans indexes stays listed, at its top, for as long as any of it is left.
    keys.sort_by_key(|&(key, &job)| (plan.jobs[job].intent.session == key.as_str(), key));
    for (key, &job) in keys {
        for listing in home.listings(key) {
            let Source::Index { store, index } = listing.source else { continue };
            let Index { place, outline, .. } = &home.stores[store].indexes[index];
            let selector = listing.entry.selector_while_unchanged();
            let action = Action::DropJson { selector, outline: outline.clone() };
            plan.add(&[job], Stage::Listing, place, What::Index, action);
        }
    }
    for store in &home.stores {
        let is_concerned = doomed.concerns(store);
        for index in &store.indexes {
            let is_edited =
                plan.steps.iter().rev().any(|step| step.stage == Stage::Listing && step.place == index.place);
            // Taking a lock that a kill left behind is what clears it.
            if is_edited || (is_concerned && view::exists(&index.place.with_suffix(".lock"))?) {
                plan.guards.push(Guard::PidFile { store: index.place.clone() });
            }
            plan.basis.push((index.place.clone(), index.outline.as_ref().map(|outline| outline.stamp)));
        }
    }
    Ok(())
}

pub(super) fn plan_caches_and_copies(
    plan: &mut Plan,
    doomed: &Doomed,
    needles: &Needles<JobId>,
) -> view::Result<()> {
    for (at, store) in doomed.home.stores.iter().enumerate() {
        if doomed.concerns(store) {
            plan_usage(plan, doomed, at, |_, stem| doomed.fate(Some(at), stem).jobs_if_it_goes())?;
        }
        for copy in &store.copies {
            plan_copy(plan, doomed, at, copy, needles);
        }
    }
    Ok(())
}

pub(super) fn plan_stale_usage(plan: &mut Plan, doomed: &Doomed, job: JobId) -> view::Result<()> {
    for (at, store) in doomed.home.stores.iter().enumerate() {
        let is_gone = |name: &str| {
            store.folder.child(name).is_some_and(|file| matches!(view::exists(&file), Ok(false)))
        };
        plan_usage(plan, doomed, at, |name, _| is_gone(name).then(|| vec![job]))?;
    }
    Ok(())
}

/// `jobs_for` gets a file's name and stem. The cache holds no text and is rebuilt, so a damaged one is left.
fn plan_usage(
    plan: &mut Plan,
    doomed: &Doomed,
    store: StoreId,
    jobs_for: impl Fn(&str, &str) -> Option<Vec<JobId>>,
) -> view::Result<()> {
    let cache = doomed.home.stores[store].folder.at(USAGE_CACHE);
    let Some((bytes, _)) = view::read(&cache, MAX_STORE_BYTES)? else { return Ok(()) };
    for path in Container::document(&bytes).unwrap_or_default().values(&["files"], Match::Name) {
        let name = StoredPath::absolute(&path).map_or(path.clone(), |path| path.name().to_owned());
        for job in jobs_for(&name, doomed.home.stem_of(&name)).unwrap_or_default() {
            plan.drop_json(job, &cache, What::Cache, Selector::new(&["files"], Match::Name, &path));
        }
    }
    Ok(())
}

fn plan_copy(plan: &mut Plan, doomed: &Doomed, store: StoreId, copy: &IndexCopy, needles: &Needles<JobId>) {
    let is_ours = copy.place.name().ends_with(TEMP_SUFFIX);
    let (is_temp, age) = (copy.kind == CopyKind::Temp, copy.stamp.age());
    if doomed.is_sweep() && is_temp && (is_ours || age > STALE_TEMP) {
        return plan.remove_file(&[SWEEP_REST], Stage::Text, &copy.place, What::IndexCopy);
    }
    if is_ours {
        // What a killed rewrite of ours left. Under the root's lock, nobody is writing it.
        let listed =
            doomed.keys.iter().filter(|(key, _)| doomed.home.live.contains_key(key)).map(|(_, &job)| job);
        if let Some(job) = listed.chain(plan.resumed_jobs()).min() {
            plan.remove_file(&[job], Stage::Text, &copy.place, What::IndexCopy);
        }
        return;
    }
    if is_temp && doomed.home.gateway.is_running && age < WRITE_IN_PROGRESS {
        return;
    }
    let Some(entries) = &copy.entries else {
        let (jobs, read) = view::scan(&copy.place, needles);
        read.err().inspect(|error| plan.keep_unread(doomed.keys.values(), error));
        return plan.keep(&jobs, Kept::at(&copy.place, Why::Shared));
    };
    for entry in entries {
        let stem = || Some(entry.file.as_ref()?.rsplit(['/', '\\']).next()?.trim_end_matches(".jsonl"));
        let by_id = || doomed.job_deleting(Some(store), entry.id.as_deref().or_else(stem)?);
        if let Some(job) = if doomed.is_sweep() { by_id() } else { doomed.job_of(&entry.key) } {
            plan.drop_json(job, &copy.place, What::IndexCopy, entry.selector.clone());
        }
    }
}
