//! Deleting what was confirmed, in batches, so that progress can be shown and Ctrl-C can stop between two.

use std::collections::HashSet;

use session_delete::Why;

use super::summary::Summary;
use super::{Deletion, Outcome};
use crate::homes::HostRoot;
use crate::interrupt;
use crate::ui::Ui;

/// Each batch rewrites the index and compacts the databases once, so it should not be small.
const BATCH: usize = 200;

/// Replaces each planned outcome of `summary` with the real one.
pub fn delete<'a>(ui: &Ui, deletion: &Deletion<'a>, summary: &mut Summary<'a>) {
    let progress = ui.progress("Deleting", summary.going().count());
    for home in deletion.homes {
        for (idle_since, batch) in split(&summary.results, home, deletion) {
            let sessions = batch.iter().map(|&at| summary.results[at].session.clone()).collect();
            let mut request = deletion.request(home, sessions);
            request.dry_run = false;
            request.if_idle_since = Some(idle_since);
            match interrupt::shielded(|| session_delete::delete(&request)) {
                Ok(reply) => {
                    summary.warn_of(home, &reply.warnings);
                    for (&at, outcome) in batch.iter().zip(Outcome::all(home, &request, reply)) {
                        summary.results[at] = outcome;
                    }
                }
                Err(failure) => batch.iter().for_each(|&at| summary.results[at].withdraw(&failure)),
            }
            progress.inc(batch.len() as u64);
        }
    }
    drop_outdated_kept(&mut summary.results);
}

/// The positions of `home`'s planned outcomes, in batches that share an `ifIdleSince`.
fn split(results: &[Outcome], home: &HostRoot, deletion: &Deletion) -> Vec<(u64, Vec<usize>)> {
    let covered: HashSet<&String> = results.iter().flat_map(|one| &one.descendants).collect();
    let mut planned: Vec<(u64, usize)> = (results.iter().enumerate())
        .filter(|(_, one)| one.verdict.is_ok() && one.home == Some(home))
        .map(|(at, one)| (deletion.idle_limit(&one.info), at))
        .collect();
    // Children first: one named in a batch after its parent's would be `unknown`.
    planned.sort_by_key(|&(time, at)| {
        (time, !covered.contains(&results[at].session), results[at].descendants.len())
    });
    (planned.chunk_by(|a, b| a.0 == b.0).flat_map(|same_time| same_time.chunks(BATCH)))
        .map(|batch| (batch[0].0, batch.iter().map(|&(_, at)| at).collect()))
        .collect()
}

/// Drops from `kept` what a later batch deleted, such as the fork of a conversation in an earlier batch.
fn drop_outdated_kept(results: &mut [Outcome]) {
    let removed: HashSet<String> =
        results.iter().flat_map(|one| &one.changes.removed).map(|removed| removed.path.clone()).collect();
    let deleted: HashSet<String> =
        results.iter().filter(|one| one.verdict.is_ok()).flat_map(Outcome::tree).cloned().collect();
    for outcome in results {
        outcome.changes.kept.retain(|kept| {
            let is_copy = matches!(kept.why, Why::Fork | Why::Origin | Why::Parent);
            let holder_went = is_copy && kept.session.as_ref().is_some_and(|holder| deleted.contains(holder));
            !holder_went && !removed.contains(&kept.path)
        });
    }
}
