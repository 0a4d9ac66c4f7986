//! Deleting what was confirmed, in batches, so that progress can be shown and Ctrl-C can stop between two.

use std::collections::{BTreeMap, HashMap, HashSet};

use session_delete::{Reason, Why};

use super::summary::Summary;
use super::{Deletion, Outcome};
use crate::gateway::Gateway;
use crate::homes::HostRoot;
use crate::ui::Ui;
use crate::{backends, interrupt};

/// Each batch reads the home, rewrites the index and compacts the databases, so a longer list gets larger batches.
const BATCHES: usize = 8;
const SMALLEST_BATCH: usize = 200;
/// The library's search samples the words of only so many conversations.
const LARGEST_BATCH: usize = 4_000;

/// Positions in a summary's results, and the `ifIdleSince` that they are sent with.
struct Batch {
    idle_since: u64,
    members: Vec<usize>,
}

/// Replaces each planned outcome of `summary` with the real one.
pub fn delete<'a>(ui: &Ui, deletion: &Deletion<'a>, summary: &mut Summary<'a>) {
    let progress = ui.progress("Deleting", summary.going().count());
    summary.forget_preview();
    // Without its copy, the library could not tell that a conversation has none left elsewhere.
    let mut homes = Vec::from_iter(deletion.homes);
    homes.sort_by_key(|home| summary.is_backend(home));
    summary.name_homes_of_chosen_copies();
    for home in homes {
        let batches = split(&summary.results, home, deletion);
        for batch in &batches {
            batch.delete(ui, deletion, home, summary);
            progress.inc(batch.members.len() as u64);
        }
        let planned = Vec::from_iter(batches.iter().flat_map(|batch| batch.members.iter().copied()));
        // A list gives each conversation one parent, so a source may have come before a fork that needs it.
        let is_needed = |at: &usize| {
            summary.results[*at].verdict.failure().is_some_and(|it| it.is_any(&[Reason::Needed]))
        };
        if batches.len() > 1 {
            let needed = planned.iter().copied().filter(is_needed).collect();
            Batch::new(needed, &summary.results, deletion).delete(ui, deletion, home, summary);
        }
        summary.credit_copies(home, &planned);
    }
    drop_outdated_kept(&mut summary.results);
}

impl Batch {
    fn new(members: Vec<usize>, results: &[Outcome], deletion: &Deletion) -> Self {
        Self { idle_since: deletion.idle_limit(members.iter().flat_map(|&at| &results[at].info)), members }
    }

    fn delete<'a>(&self, ui: &Ui, deletion: &Deletion<'a>, home: &'a HostRoot, summary: &mut Summary<'a>) {
        let members = self.withdraw_used(deletion, home, summary);
        if members.is_empty() {
            return;
        }
        let sessions = members.iter().map(|&at| summary.results[at].session.clone()).collect();
        let mut request = deletion.request(home, sessions, &summary.backends);
        request.dry_run = false;
        request.verify = deletion.reach.verify();
        request.if_idle_since = Some(self.idle_since);
        let gateway = if deletion.reach.gateway { Gateway::connect(home) } else { Ok(None) };
        let delete = |gateway: Option<Gateway>| match gateway {
            Some(gateway) => gateway.delete(ui, &request),
            None => session_delete::delete(&request),
        };
        match gateway.and_then(|gateway| interrupt::shielded(|| delete(gateway))) {
            Ok(reply) => {
                summary.note(home, &reply);
                for (&at, outcome) in members.iter().zip(Outcome::all(home, &request, reply)) {
                    summary.results[at] = Outcome { info: summary.results[at].info.take(), ..outcome };
                }
            }
            Err(failure) => members.iter().for_each(|&at| summary.results[at].withdraw(&failure)),
        }
    }

    /// A relative that is dated in the future moves the batch's limit, so a dry run tests each other member's own.
    /// Gives the members that pass.
    fn withdraw_used(&self, deletion: &Deletion, home: &HostRoot, summary: &mut Summary) -> Vec<usize> {
        let mut earlier = BTreeMap::<u64, Vec<usize>>::new();
        for &at in &self.members {
            earlier.entry(deletion.idle_limit(&summary.results[at].info)).or_default().push(at);
        }
        earlier.remove(&self.idle_since);
        let mut passed = self.members.clone();
        for (limit, members) in earlier {
            let sessions = members.iter().map(|&at| summary.results[at].session.clone()).collect();
            let mut request = deletion.request(home, sessions, &summary.backends);
            request.if_idle_since = Some(limit);
            for (at, now) in
                members.into_iter().zip(Outcome::all(home, &request, session_delete::delete(&request)))
            {
                if let Some(failure) = now.verdict.failure().filter(|it| it.is_any(&[Reason::Changed])) {
                    summary.results[at].withdraw(failure);
                    passed.retain(|&other| other != at);
                }
            }
        }
        passed
    }
}

/// `home`'s planned outcomes, in batches of whole families that share an `ifIdleSince`.
fn split(results: &[Outcome], home: &HostRoot, deletion: &Deletion) -> Vec<Batch> {
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    for (at, first) in
        families(results, home).into_iter().enumerate().filter(|&(at, _)| results[at].goes_from(home))
    {
        members.entry(first).or_default().push(at);
    }
    let mut families =
        Vec::from_iter(members.into_values().map(|members| Batch::new(members, results, deletion)));
    families.sort_by_key(|family| family.idle_since);
    let count = |family: &Batch| family.members.iter().map(|&at| results[at].tree().count()).sum::<usize>();
    // The gateway takes a call for each conversation, which Ctrl-C should not have to wait long for.
    let most =
        if deletion.reach.gateway { SMALLEST_BATCH } else { batch_size(families.iter().map(count).sum()) };
    let (mut batches, mut filled) = (Vec::<Batch>::new(), 0);
    for family in families {
        let added = count(&family);
        match batches.last_mut() {
            Some(last) if last.idle_since == family.idle_since && filled + added <= most => {
                last.members.extend(family.members);
                filled += added;
            }
            _ => {
                batches.push(family);
                filled = added;
            }
        }
    }
    batches
}

fn batch_size(conversations: usize) -> usize {
    let size = conversations.div_ceil(BATCHES);
    // The library may hold a lock file open for each.
    #[cfg(unix)]
    let size = rlimit::Resource::NOFILE.get_soft().map_or(size, |open| (size as u64).min(open / 2) as usize);
    size.clamp(SMALLEST_BATCH, LARGEST_BATCH)
}

/// For each outcome, the first of its relatives. They share a batch: a child named after its parent's would be
/// `unknown`, a source without its fork `needed`, and one whose text is in a later batch would not be erased.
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
    let copies: HashSet<(String, String)> = (results.iter().filter(|one| one.verdict.is_ok()))
        .flat_map(|one| one.tree().filter_map(|name| Some((one.home?.host.clone(), name.clone()))))
        .collect();
    for outcome in results {
        outcome.changes.kept.retain(|kept| {
            let is_copy = matches!(kept.why, Why::Fork | Why::Origin | Why::Parent | Why::Found);
            let holder_went = is_copy && kept.session.as_ref().is_some_and(|holder| deleted.contains(holder));
            let copy_went =
                backends::copy(kept).is_some_and(|(host, id)| copies.contains(&(host.clone(), id.clone())));
            !holder_went && !copy_went && !removed.contains(&kept.path)
        });
    }
}
