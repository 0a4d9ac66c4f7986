//! The other conversations that hold a copy: forks, their origins, and the other end of a spawn.

use std::collections::HashMap;

use super::doomed::{Doomed, Fate, Grounds};
use super::first_line::FirstLine;
use super::home::{Home, Listing};
use super::key::Key;
use super::names::Role;
use super::places::{self, memory};
use super::status::{self, Status};
use crate::hosts::batch;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view;
use crate::wire::{Kept, Why};

/// Lists each holder's transcripts, and the trajectories, rows and dreams that repeat them.
pub(super) fn keep(plan: &mut Plan, doomed: &Doomed, status: &Status) -> view::Result<()> {
    let (home, holders) = (doomed.home, holders(doomed, status));
    if holders.is_empty() {
        return Ok(());
    }
    let (files, indexes) = (status::files_by_key(home), memory::indexes_by_key(home)?);
    // Asks what a delete of the holders would find. Each is numbered as if it were a job.
    let keys = holders.iter().enumerate().map(|(number, (_, _, key))| (key.clone(), number)).collect();
    let as_if = Doomed { home, keys, grounds: Grounds::Keys { cascade: false } };
    let quotes = places::quoting(&as_if)?;
    for (job, why, key) in holders {
        let quotes = quotes.iter().filter(|(number, _)| *number == as_if.keys[&key]).map(|(_, place)| place);
        let texts = (files.get(&key).into_iter().flatten())
            .filter(|file| file.role.holds_messages() || file.role == Role::Trajectory)
            .filter(|file| !matches!(doomed.fate(None, &file.stem), Fate::Goes(_)));
        let indexes = indexes.get(&key).into_iter().flatten().copied();
        for place in texts.map(|file| &file.place).chain(databases(home, &key)).chain(indexes).chain(quotes) {
            plan.keep(&[job], Kept::at(place, why).by(&key));
        }
    }
    Ok(())
}

/// The databases that have a conversation's messages: as a session, as an archive, or for replay.
fn databases<'a>(home: &'a Home, key: &Key) -> Vec<&'a Place> {
    let listed = home.listings(key).filter_map(Listing::database);
    let is_archived = home.evidence.archived.iter().any(|(archived, _)| archived == key);
    let archives = (home.databases.iter())
        .filter(|known| is_archived && known.has_sessions && known.agent.as_deref() == Some(key.agent()));
    listed.chain(archives.map(|known| &known.place)).chain(home.evidence.replays.get(key)).collect()
}

/// The job whose text was copied, why, and the conversation that has the copy. That one may have no entry.
fn holders(doomed: &Doomed, status: &Status) -> Vec<(JobId, Why, Key)> {
    let mut copies = Vec::new();
    for (key, &job) in &doomed.keys {
        let parent = status.parent(key).filter(|_| key.job_of_run().is_none());
        copies.extend(parent.map(|parent| (job, Why::Parent, parent)));
        copies.extend(status.children(key).into_iter().map(|child| (job, Why::Shared, child)));
    }
    let sources = fork_sources(doomed.home);
    // A chat that it spawned began with the task that it wrote.
    for key in doomed.home.live.keys().filter(|key| !key.is_helper() && key.job_of_run().is_none()) {
        let job = status.parent(key).and_then(|parent| doomed.job_of(&parent));
        copies.extend(job.map(|job| (job, Why::Fork, key.clone())));
    }
    for (&fork, &source) in &sources {
        let ancestors = batch::tree(source, |key| sources.get(key).copied());
        if let Some(job) = doomed.job_of(fork) {
            copies.extend(ancestors.iter().map(|&origin| (job, Why::Origin, origin.clone())));
        }
        let jobs = ancestors.into_iter().filter_map(|key| doomed.job_of(key));
        copies.extend(jobs.map(|job| (job, Why::Fork, fork.clone())));
    }
    // Two forks of one conversation have the same text, also once that is gone.
    let mut going_forks = HashMap::<_, Vec<JobId>>::new();
    for (fork, source) in sources.iter().filter(|(_, source)| !doomed.survives(source)) {
        going_forks.entry(source).or_default().extend(doomed.job_of(fork));
    }
    for (&fork, source) in &sources {
        copies
            .extend(going_forks.get(source).into_iter().flatten().map(|&job| (job, Why::Fork, fork.clone())));
    }
    copies.retain(|(_, _, key)| doomed.job_of(key).is_none());
    copies
}

/// Each fork, with the conversation that it copied. For a thread, only its transcript's header tells.
fn fork_sources<'a>(home: &'a Home) -> HashMap<&'a Key, &'a Key> {
    let files = std::cell::LazyCell::new(|| status::files_by_key(home));
    let by_header = |fork: &Key| {
        files.get(fork)?.iter().filter(|file| file.role.holds_messages()).find_map(|file| {
            let source = FirstLine::of(&file.place).source?;
            home.owner(None, source.name().strip_suffix(".jsonl")?).filter(|owner| *owner != fork)
        })
    };
    let entries = home.live.values().flatten().map(|listing| &listing.entry);
    entries
        .filter(|entry| entry.spawned_by.is_none())
        .filter_map(|entry| match &entry.forked_from {
            Some(source) => Some((&entry.key, source)),
            None if entry.is_fork => Some((&entry.key, by_header(&entry.key)?)),
            None => None,
        })
        .collect()
}
