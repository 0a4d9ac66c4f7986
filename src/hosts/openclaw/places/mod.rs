//! Plans the places whose owners only the host's own rules can tell.

mod backends;
mod channels;
mod dreams;
pub(super) mod global;
mod index_copies;
mod keyed_files;
mod left_alone;
pub(super) mod media;
pub(super) mod memory;
mod peers;
mod read_caches;
mod run_records;
mod sandboxes;
mod session_rows;
mod set_aside;
pub(super) mod trajectories;

pub(super) use backends::CODEX_HOME;
pub(super) use index_copies::concerns;
pub(super) use left_alone::{INSTRUCTIONS, SCHEDULE, text_places};

use super::ownership::doomed::Doomed;
use crate::hosts::kit::*;

/// The order matters among records: each comes before whatever is needed to find it.
pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let home = doomed.home;
    backends::plan(plan, doomed)?;
    sandboxes::keep(plan, doomed)?;
    trajectories::plan(plan, doomed)?;
    index_copies::plan(plan, doomed)?;
    channels::plan(plan, doomed)?;
    keyed_files::plan(plan, doomed);
    media::plan_handed_over(plan, doomed);

    let dreams = dreams::read(doomed)?;
    dreams.plan_citations(plan);
    let read_caches = read_caches::find(plan, doomed);
    let has_guest = |agent: &str| {
        home.guests.iter().any(|(dir, key)| home.dirs[*dir].serves(agent) && doomed.job_of(key).is_some())
    };
    let is_concerned = |agent: &str| {
        doomed.is_sweep() || !doomed.jobs_in(agent).is_empty() || has_guest(agent) || dreams.concern(agent)
    };
    let mut databases = Vec::from_iter(
        home.inventory.databases.iter().filter(|it| it.agent.is_none() || it.agents().any(is_concerned)),
    );
    databases.sort_by_key(|known| known.agent.is_none());
    for known in databases {
        let Some(database) = Database::open(&known.place)? else { continue };
        let read = memory::plan(plan, doomed, known, &database, &dreams)
            .and_then(|()| session_rows::plan(plan, doomed, known, &database, &read_caches))
            .and_then(|()| peers::plan(plan, doomed, known, &database))
            .and_then(|()| dreams.plan_rows(plan, doomed, &database))
            .and_then(|()| left_alone::keep_job_rows(plan, doomed, &database));
        match read {
            Err(error) if known.is_derived => plan.give_up_on(&known.place, &error),
            read => read.map(|()| run_records::plan_rows(plan, doomed, &database))?,
        }
    }
    run_records::plan_files(plan, doomed);
    run_records::keep_remembered(plan, doomed);
    dreams.plan_sources(plan);
    read_caches::plan(plan, read_caches);
    global::keep(plan, doomed)?;
    left_alone::keep(plan, doomed);
    set_aside::keep(plan, doomed);
    Ok(())
}

/// The memory indexes, notes and dreams that repeat these conversations.
pub(super) fn repeating(holders: &Doomed) -> view::Result<Vec<(JobId, Place)>> {
    Ok([memory::indexes_of(holders)?, dreams::read(holders)?.places(holders.home)].concat())
}
