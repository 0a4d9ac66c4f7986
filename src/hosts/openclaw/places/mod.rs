//! Plans each kind of place in which a conversation leaves something.

mod dreams;
mod elsewhere;
mod entries;
mod media;
pub(super) mod memory;
mod reports;
mod run_records;
pub(super) mod session_rows;
mod state_rows;
pub(super) mod trajectories;
mod transcripts;
mod unedited_rows;
pub(super) mod workspaces;

use super::databases::STATE;
use super::doomed::Doomed;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, Database};

/// The order matters among records: each comes before whatever is needed to find it.
pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let home = doomed.home;
    let (workspaces, needles) = (workspaces::find(home), doomed.needles());
    let removed = transcripts::plan(plan, doomed)?;
    elsewhere::keep(plan, doomed, &removed)?;
    trajectories::plan(plan, doomed, &removed)?;
    media::plan(plan, doomed, &workspaces, &removed)?;
    entries::plan_caches_and_copies(plan, doomed, &needles)?;

    let dreams = dreams::Dreams::read(doomed, &workspaces, &needles)?;
    dreams.plan_citations(plan);
    let concerned = home.databases.iter().filter(|known| {
        known.agent.as_ref().is_none_or(|agent| {
            !doomed.jobs_in(agent).is_empty()
                || dreams.concern(agent)
                || plan.jobs.iter().any(|job| job.resumes)
        })
    });
    let mut concerned: Vec<_> = concerned.collect();
    concerned.sort_by_key(|known| known.agent.is_none());
    let read_caches = transcripts::read_caches(plan, doomed);
    let mut damaged = Vec::new();
    for known in &concerned {
        let Some(database) = Database::open(&known.place)? else { continue };
        let planned = plan.steps.len();
        let read = memory::plan(plan, doomed, known, &database, &dreams)
            .and_then(|()| session_rows::plan(plan, doomed, known, &database, &read_caches))
            .and_then(|()| state_rows::plan(plan, doomed, &database))
            .and_then(|()| dreams.plan_rows(plan, doomed, &database))
            .and_then(|()| unedited_rows::keep_other_tables(plan, doomed, &database, &needles));
        match read {
            // It is only a memory index.
            Err(error) if known.agent.is_some() && !known.has_sessions => {
                plan.steps.truncate(planned);
                plan.keep_unread(&doomed.keys.values().copied().collect::<Vec<_>>(), &error);
                damaged.push(&known.place);
            }
            read => read.map(|()| run_records::plan_rows(plan, doomed, &database))?,
        }
    }
    run_records::plan_files(plan, doomed, &workspaces);
    dreams.plan_sources(plan);
    transcripts::plan_read_caches(plan, read_caches);
    entries::plan_listings(plan, doomed)?;

    for known in concerned.into_iter().filter(|known| !damaged.contains(&&known.place)) {
        unedited_rows::compact_residue(plan, &known.place, &needles)?;
    }
    reports::plan(plan, doomed, &workspaces, &needles);
    plan.host_running = home.gateway.is_running;
    if !plan.host_running && !plan.steps.is_empty() {
        plan.guards.extend(home.gateway.startup_locks.iter().cloned());
    }
    Ok(())
}

/// The notes and dreams that quote these conversations.
pub(super) fn quoting(conversations: &Doomed) -> view::Result<Vec<(JobId, Place)>> {
    let (workspaces, needles) = (workspaces::find(conversations.home), conversations.needles());
    let state = conversations.home.in_root(STATE);
    Ok(dreams::Dreams::read(conversations, &workspaces, &needles)?.places(&state))
}

/// Cache and search rows whose transcript is gone, whoever removed it.
pub(super) fn plan_stale_caches(plan: &mut Plan, doomed: &Doomed, job: JobId) -> view::Result<()> {
    entries::plan_stale_usage(plan, doomed, job)?;
    for known in doomed.home.databases.iter().filter(|known| known.agent.is_some()) {
        if let Some(database) = Database::open(&known.place)? {
            memory::plan_stale(plan, doomed, known, &database, job)?;
        }
    }
    Ok(())
}
