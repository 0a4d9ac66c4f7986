//! A conversation's entry in the index's copies and in the usage cache.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{
    CopyKind, DirId, IndexCopy, LOCKS, SessionsDir, StoredPath, USAGE_CACHE,
};
use crate::hosts::openclaw::ownership::doomed::Doomed;

/// Beside a gateway, a younger temp copy is about to become the index.
const WRITE_IN_PROGRESS: Duration = Duration::from_secs(10);
/// A sweep takes a temp copy of this age for a crash's leftover.
const STALE_TEMP: Duration = Duration::from_secs(60);

/// Whether something of one of this folder's agents goes.
pub(crate) fn concerns(going: &Going, dir: &SessionsDir) -> bool {
    dir.agents.iter().any(|agent| !going.jobs_in(agent).is_empty())
}

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    for (at, dir) in doomed.home.dirs.iter().enumerate() {
        if doomed.is_sweep() || concerns(doomed, dir) {
            plan_usage(plan, doomed, at)?;
        }
        if concerns(doomed, dir) {
            dir.index_links.iter().for_each(|link| plan.lock(link, &LOCKS, true));
        }
        dir.copies.iter().for_each(|copy| plan_copy(plan, doomed, at, copy));
    }
    Ok(())
}

/// A sweep also drops the files that are gone. The cache holds no text and is rebuilt, so a damaged one is left.
fn plan_usage(plan: &mut Plan, doomed: &Doomed, dir: DirId) -> view::Result<()> {
    let folder = &doomed.home.dirs[dir].folder;
    let cache = folder.at(USAGE_CACHE);
    let Some((bytes, _)) = view::read(&cache, MAX_STORE_BYTES)? else { return Ok(()) };
    for path in Container::document(&bytes).unwrap_or_default().values(&["files"], By::Name) {
        let name = StoredPath::absolute(&path).map_or(path.clone(), |path| path.name().to_owned());
        let is_stale = || {
            doomed.is_sweep() && folder.child(&name).is_some_and(|it| matches!(view::exists(&it), Ok(false)))
        };
        let jobs = doomed.fate_of_id(Some(dir), doomed.home.stem_of(&name)).jobs_if_it_goes();
        for job in jobs.or_else(|| is_stale().then(|| vec![SWEEP_REST])).unwrap_or_default() {
            plan.drop_json(job, &cache, What::Cache, Selector::new(&["files"], By::Name, &path));
        }
    }
    Ok(())
}

fn plan_copy(plan: &mut Plan, doomed: &Doomed, dir: DirId, copy: &IndexCopy) {
    let is_ours = copy.place.name().ends_with(TEMP_SUFFIX);
    let (is_temp, age) = (copy.kind == CopyKind::Temp, copy.stamp.age());
    if doomed.is_sweep() && is_temp && (is_ours || age > STALE_TEMP) {
        return plan.remove_file(&[SWEEP_REST], Stage::Text, &copy.place, What::IndexCopy);
    }
    if is_ours {
        // What a killed rewrite of ours left. Under the root's lock, nobody is writing it.
        let listed =
            doomed.keys.iter().filter(|(key, _)| doomed.home.live.contains_key(key)).map(|&(_, job)| job);
        if let Some(job) = listed.chain(plan.interrupted_jobs()).min() {
            plan.remove_file(&[job], Stage::Text, &copy.place, What::IndexCopy);
        }
        return;
    }
    if is_temp && doomed.home.gateway.is_running && age < WRITE_IN_PROGRESS {
        return;
    }
    let Some(entries) = &copy.entries else {
        let (jobs, read) = view::scan(&copy.place, doomed.needles());
        read.err().inspect(|error| plan.keep_unread(&plan.open_jobs(), error));
        return plan.keep(&jobs, Kept::at(&copy.place, Why::Shared));
    };
    for entry in entries {
        let stem = || Some(entry.file.as_ref()?.rsplit(['/', '\\']).next()?.trim_end_matches(".jsonl"));
        let by_id = || doomed.job_deleting(Some(dir), entry.id.as_deref().or_else(stem)?);
        if let Some(job) = if doomed.is_sweep() { by_id() } else { doomed.job_of(&entry.key) } {
            plan.drop_json(job, &copy.place, What::IndexCopy, entry.selector.clone());
        }
    }
}
