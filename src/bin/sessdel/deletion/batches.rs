//! Deleting what was confirmed, in batches, so that progress can be shown and Ctrl-C can stop between two.

use std::collections::{HashMap, HashSet};

use session_delete::Why;

use super::summary::Summary;
use super::{Deletion, Outcome};
use crate::gateway::Gateway;
use crate::homes::HostRoot;
use crate::interrupt;
use crate::ui::Ui;

/// Each batch rewrites the index and compacts the databases once, so it should not be small.
const BATCH: usize = 200;

/// Replaces each planned outcome of `summary` with the real one.
pub fn delete<'a>(ui: &Ui, deletion: &Deletion<'a>, summary: &mut Summary<'a>) {
    let progress = ui.progress("Deleting", summary.going().count());
    summary.forget_preview();
    for home in deletion.homes {
        for (idle_since, batch) in split(&summary.results, home, deletion) {
            let sessions = batch.iter().map(|&at| summary.results[at].session.clone()).collect();
            let mut request = deletion.request(home, sessions);
            request.dry_run = false;
            request.verify = deletion.reach.verify();
            request.if_idle_since = Some(idle_since);
            let gateway = if deletion.reach.gateway { Gateway::connect(home) } else { Ok(None) };
            let delete = |gateway: Option<Gateway>| match gateway {
                Some(gateway) => gateway.delete(ui, &request),
                None => session_delete::delete(&request),
            };
            match gateway.and_then(|gateway| interrupt::shielded(|| delete(gateway))) {
                Ok(reply) => {
                    summary.note(home, &reply);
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
    let families = families(results, home);
    let mut planned: Vec<(u64, usize, usize)> = (results.iter().enumerate())
        .filter(|(_, one)| one.goes_from(home))
        .map(|(at, one)| (deletion.idle_limit(&one.info), families[at], at))
        .collect();
    planned.sort_unstable();
    let mut batches: Vec<(u64, Vec<usize>)> = Vec::new();
    for family in planned.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (time, members) = (family[0].0, family.iter().map(|&(.., at)| at));
        match batches.last_mut() {
            Some((last, batch)) if *last == time && batch.len() + family.len() <= BATCH => {
                batch.extend(members)
            }
            _ => batches.push((time, members.collect())),
        }
    }
    batches
}

/// For each outcome, the first of its relatives. They share a batch: a child named after its parent's would be
/// `unknown`, and one whose text is in a relative of a later batch would not be erased.
fn families(results: &[Outcome], home: &HostRoot) -> Vec<usize> {
    fn first(links: &mut [usize], mut at: usize) -> usize {
        while links[at] != at {
            links[at] = links[links[at]];
            at = links[at];
        }
        at
    }
    let planned = || results.iter().enumerate().filter(|(_, one)| one.goes_from(home));
    let positions: HashMap<&String, usize> =
        planned().flat_map(|(at, one)| one.tree().map(move |name| (name, at))).collect();
    let mut links = Vec::from_iter(0..results.len());
    for (at, one) in planned() {
        let parent = one.info.iter().flat_map(|info| &info.parent);
        for &relative in one.tree().chain(parent).filter_map(|name| positions.get(name)) {
            let (a, b) = (first(&mut links, at), first(&mut links, relative));
            links[a.max(b)] = a.min(b);
        }
    }
    (0..links.len()).map(|at| first(&mut links, at)).collect()
}

/// Drops from `kept` what a later batch deleted, such as a conversation that quoted one of an earlier batch.
fn drop_outdated_kept(results: &mut [Outcome]) {
    let removed: HashSet<String> =
        results.iter().flat_map(|one| &one.changes.removed).map(|removed| removed.path.clone()).collect();
    let deleted: HashSet<String> =
        results.iter().filter(|one| one.verdict.is_ok()).flat_map(Outcome::tree).cloned().collect();
    for outcome in results {
        outcome.changes.kept.retain(|kept| {
            let is_copy = matches!(kept.why, Why::Fork | Why::Origin | Why::Parent | Why::Found);
            let holder_went = is_copy && kept.session.as_ref().is_some_and(|holder| deleted.contains(holder));
            !holder_went && !removed.contains(&kept.path)
        });
    }
}
