//! The rules of a batch that are the same for every host.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::plan::{Context, Job, JobId, Plan};
use crate::wire::{DeleteRequest, Reason, Refusal};

/// `first` and all beneath it, parents before children. A cycle ends where it closes.
pub(super) fn tree<N: Clone + Eq + Hash, C: IntoIterator<Item = N>>(
    first: N,
    mut children: impl FnMut(&N) -> C,
) -> Vec<N> {
    let (mut seen, mut members) = (HashSet::from([first.clone()]), vec![first]);
    let mut next = 0;
    while let Some(member) = members.get(next).cloned() {
        members.extend(children(&member).into_iter().filter(|child| seen.insert(child.clone())));
        next += 1;
    }
    members
}

/// For each of `tops`, the greatest `value` in its [`tree`]. Walking each tree would be quadratic in a long chain.
pub(super) fn greatest_in_trees<N: Clone + Eq + Hash, V: Copy + Ord, C: IntoIterator<Item = N>>(
    tops: impl IntoIterator<Item = N>,
    children: impl Fn(&N) -> C,
    value: impl Fn(&N) -> V,
) -> HashMap<N, V> {
    let (mut values, mut parents) = (HashMap::new(), HashMap::<N, Vec<N>>::new());
    let mut waiting: Vec<N> = tops.into_iter().collect();
    while let Some(member) = waiting.pop() {
        if !values.contains_key(&member) {
            for child in children(&member) {
                parents.entry(child.clone()).or_default().push(member.clone());
                waiting.push(child);
            }
            values.insert(member.clone(), value(&member));
        }
    }
    // The greatest values rise first, so each member keeps the first that reaches it.
    let mut rising: Vec<(N, V)> = values.into_iter().collect();
    rising.sort_unstable_by_key(|&(_, value)| value);
    let mut greatest = HashMap::new();
    while let Some((member, value)) = rising.pop() {
        rising.extend(parents.remove(&member).into_iter().flatten().map(|parent| (parent, value)));
        greatest.entry(member).or_insert(value);
    }
    greatest
}

/// A requested session's tree, with the session first, and why it may not go.
pub(super) struct Target<N> {
    pub members: Vec<N>,
    pub refusal: Option<Refusal>,
}

impl<N> Target<N> {
    pub(super) fn invalid(message: String) -> Self {
        Self { members: Vec::new(), refusal: Some(Refusal::new(Reason::InvalidId, message)) }
    }
}

/// Makes one job for each target, and says which job deletes each member.
/// Larger trees choose first, so that a session that another covers leaves the work to that one.
pub(super) fn assign<N: Clone + Eq + Hash + ToString>(
    request: &DeleteRequest,
    context: &Context,
    targets: &mut [Target<N>],
) -> (Plan, HashMap<N, JobId>) {
    for &job in &context.changed {
        targets[job].refusal.get_or_insert_with(|| used_meanwhile(&request.sessions[job]));
    }
    let jobs = request.sessions.iter().zip(&*targets).map(|(session, target)| Job {
        session: session.clone(),
        descendants: target.members.iter().skip(1).map(N::to_string).collect(),
        refusal: target.refusal.clone(),
        ..Job::default()
    });
    let mut plan = Plan { jobs: jobs.collect(), ..Plan::default() };
    let mut accepted: Vec<JobId> = (0..targets.len()).filter(|&job| targets[job].refusal.is_none()).collect();
    accepted.sort_by_key(|&job| std::cmp::Reverse(targets[job].members.len()));
    let mut owners = HashMap::new();
    for job in accepted {
        let members = &targets[job].members;
        plan.jobs[job].covered_by = owners.get(&members[0]).copied();
        let owner = plan.jobs[job].covered_by.unwrap_or(job);
        for member in members {
            owners.entry(member.clone()).or_insert(owner);
        }
    }
    (plan, owners)
}

/// The members of each target that may go, children before their parents.
pub(super) fn children_first<N>(targets: &[Target<N>]) -> impl Iterator<Item = &N> {
    targets.iter().filter(|target| target.refusal.is_none()).flat_map(|target| target.members.iter().rev())
}

pub(super) fn active(session: impl std::fmt::Display, sign: impl std::fmt::Display) -> Refusal {
    Refusal::new(Reason::Active, format!("{session} is in use: {sign}. Stop or close it, then try again."))
}

pub(super) fn used_meanwhile(session: impl std::fmt::Display) -> Refusal {
    Refusal::new(
        Reason::Changed,
        format!("{session} was used after this delete had begun. List it again to see how."),
    )
}

/// Refuses a member that was used after the request's `ifIdleSince`.
pub(super) fn changed(
    request: &DeleteRequest,
    session: impl std::fmt::Display,
    used_at: impl FnOnce() -> u64,
) -> Option<Refusal> {
    request.if_idle_since.filter(|&since| used_at() > since).map(|_| {
        Refusal::new(
            Reason::Changed,
            format!("{session} was used after `ifIdleSince`. List it again to see when."),
        )
    })
}
