//! The survivors that hold a copy of what goes: forks, their origins, and the other end of a spawn.

use std::collections::HashMap;

use crate::inventory::{Going, Holder, Holds, Home, Link, Mark, Name, Session};
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, Database};
use crate::wire::{Kept, Why};

/// Lists each place that has a holder's text.
pub(super) fn keep(plan: &mut Plan, home: &dyn Home, going: &Going) -> view::Result<()> {
    let mut holders = by_links(going);
    holders.append(&mut home.other_holders(going, plan));
    holders.retain(|holder| going.job_of(&holder.session).is_none());
    if holders.is_empty() {
        return Ok(());
    }
    let numbered =
        Going::new(home, holders.iter().map(|holder| holder.session.clone()).zip(0..).collect(), None);
    let mut places = vec![Vec::new(); holders.len()];
    for (number, place) in copies(going, &numbered)?.into_iter().chain(home.other_copies(&numbered)?) {
        places[number].push(place);
    }
    for Holder { job, why, session } in holders {
        for place in &places[numbered.sessions[&session]] {
            plan.keep(&[job], Kept::at(place, why).by(&session));
        }
    }
    Ok(())
}

/// The parts and databases that have the text of each of `holders`.
fn copies(going: &Going, holders: &Going) -> view::Result<Vec<(JobId, Place)>> {
    let (inventory, mut copies) = (going.inventory(), Vec::new());
    let mut add = |mark: &Mark, place: &Place| {
        let numbers = going.ledger.owners(mark).into_iter().filter_map(|owner| holders.job_of(&owner));
        let staying = numbers.filter(|_| !going.goes(mark));
        copies.extend(staying.map(|number| (number, place.clone())));
    };
    inventory.parts.iter().filter(|part| part.holds_text).for_each(|part| add(&part.mark, &part.place));
    for tables in &inventory.databases {
        let Some(database) = Database::open(&tables.place)? else { continue };
        for table in tables.tables.iter().filter(|table| table.holds != Holds::Records) {
            for value in database.distinct(table.name, table.column)? {
                add(&going.ledger.mark_of_row(tables, table, &value), &tables.place);
            }
        }
    }
    Ok(copies)
}

fn by_links(going: &Going) -> Vec<Holder> {
    let (inventory, mut holders) = (going.inventory(), Vec::new());
    let mut add = |job: Option<JobId>, why, session: &Name| {
        holders.extend(job.map(|job| Holder { job, why, session: session.clone() }));
    };
    // Each under the conversation that spawned it, or that it is a fork of.
    let (mut helpers, mut forks) =
        (HashMap::<&Name, Vec<(&Session, JobId)>>::new(), HashMap::<_, Vec<_>>::new());
    for (name, session, job) in
        going.sessions.iter().filter_map(|(it, &job)| Some((it, inventory.sessions.get(it)?, job)))
    {
        let parent = session.parent.as_ref().filter(|(_, link)| *link != Link::Run).map(|(parent, _)| parent);
        if let Some(parent) = parent {
            add(Some(job), Why::Parent, parent);
            helpers.entry(parent).or_default().push((session, job));
        }
        let origins = inventory.sources_of(name).into_iter().filter(|source| Some(*source) != parent);
        origins.for_each(|origin| add(Some(job), Why::Origin, origin));
        forks.entry(session.source.as_ref().filter(|source| !going.survives(source))).or_default().push(job);
    }
    for (name, session) in inventory.sessions.iter().filter(|(name, _)| going.job_of(name).is_none()) {
        match &session.parent {
            // It began with the task that its parent wrote.
            Some((parent, Link::Chat)) => add(going.job_of(parent), Why::Fork, name),
            Some((parent, _)) if session.source.is_none() => add(going.job_of(parent), Why::Shared, name),
            _ => {}
        }
        let Some(source) = &session.source else { continue };
        // Two forks of one conversation have the same text, also once that is gone.
        forks.get(&Some(source)).into_iter().flatten().for_each(|&job| add(Some(job), Why::Fork, name));
        for source in inventory.sources_of(name) {
            add(going.job_of(source), Why::Fork, name);
            // It also inherited the task and result of each sub-agent that the source had by then.
            for (helper, job) in helpers.get(source).into_iter().flatten() {
                let was_earlier =
                    helper.created_at.zip(session.created_at).is_none_or(|(helper, fork)| helper <= fork);
                add(Some(*job).filter(|_| was_earlier), Why::Fork, name);
            }
        }
    }
    holders
}
