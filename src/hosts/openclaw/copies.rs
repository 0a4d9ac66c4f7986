//! The surviving conversations that hold a copy: forks, and the other end of a spawn.

use super::doomed::{Doomed, Grounds};
use super::home::Source;
use super::key::Key;
use super::names::Role;
use super::places::{self, memory};
use super::status::{self, Status};
use crate::hosts::batch;
use crate::plan::{JobId, Plan};
use crate::view;
use crate::wire::{Kept, Why};

/// Lists each holder's transcripts, and the trajectories, memory index and dreams that repeat them.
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
        let texts = files.get(&key).into_iter().flatten().filter(|file| {
            matches!(file.role, Role::Transcript | Role::Archive | Role::Checkpoint | Role::Trajectory)
        });
        let databases =
            home.live.get(&key).into_iter().flatten().filter_map(|listing| match &listing.source {
                Source::Database(database) => Some(database),
                Source::Index { .. } => None,
            });
        let indexes = indexes.get(&key).into_iter().flatten().copied();
        for place in texts.map(|file| &file.place).chain(databases).chain(indexes).chain(quotes) {
            plan.keep(&[job], Kept::at(place, why).by(&key));
        }
    }
    Ok(())
}

/// The job whose text was copied, why, and the conversation that has the copy.
fn holders(doomed: &Doomed, status: &Status) -> Vec<(JobId, Why, Key)> {
    let home = doomed.home;
    let mut copies = Vec::new();
    for (key, &job) in &doomed.keys {
        let parent = status.parent(key).filter(|_| key.job_of_run().is_none());
        copies.extend(parent.map(|parent| (job, Why::Parent, parent)));
        copies.extend(status.children(key).into_iter().map(|child| (job, Why::Shared, child)));
    }
    let source = |key: &Key| {
        home.entries(key).find_map(|entry| entry.forked_from.clone().filter(|_| entry.spawned_by.is_none()))
    };
    for (fork, first) in home.live.keys().filter_map(|key| Some((key, source(key)?))) {
        copies.extend(
            batch::tree(first, source)
                .iter()
                .filter_map(|key| Some((doomed.job_of(key)?, Why::Fork, fork.clone()))),
        );
    }
    copies.retain(|(_, _, key)| doomed.survives(key));
    copies
}
