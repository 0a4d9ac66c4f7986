//! Divides a batch's steps on one database into transactions, so that none is long or needs much memory.
//!
//! A job's steps stay together, and so do jobs that share a step. A kill between two transactions therefore leaves
//! each job as a kill before or after its only one would.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use crate::plan::{JobId, Plan, RowEdit, Step};

/// SQLite keeps in memory the pages that a statement changes.
const MOST_BYTES: u64 = 32 << 20;
/// Beside a running host we begin with this much, and then go by the time that it took.
const FIRST_BYTES: u64 = 128 << 10;
/// What a step then counts for, beyond the bytes that the plan knows of.
const STEP_BYTES: u64 = 16 << 10;
/// How long we mean to hold its write lock. The promise is a second, on a slow day too.
const TURN: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_millis(500);

/// Steps that must not be parted, with their weight in bytes.
type Group = (Vec<usize>, u64);

pub(super) struct Shares {
    groups: VecDeque<Group>,
    /// Those of the transaction in hand.
    taken: Vec<Group>,
    budget: u64,
    /// Beside a running host: the shortest transaction so far.
    shortest: Option<Duration>,
}

impl Shares {
    /// `steps` are positions in the plan.
    pub(super) fn new(plan: &Plan, steps: &[usize]) -> Self {
        let mut links = HashMap::new();
        for step in steps.iter().map(|&at| &plan.steps[at]).filter(|step| !is_nobodys(step)) {
            for pair in step.jobs.windows(2) {
                let [one, other] = [pair[0], pair[1]].map(|job| first_linked(&mut links, job));
                links.insert(one.max(other), one.min(other));
            }
        }
        let mut groups = BTreeMap::<_, Group>::new();
        for &at in steps {
            let step = &plan.steps[at];
            let group =
                groups.entry(step.jobs.first().map(|&job| first_linked(&mut links, job))).or_default();
            group.0.push(at);
            group.1 += step.bytes + if plan.host_running { STEP_BYTES } else { 0 };
        }
        Self {
            groups: groups.into_values().collect(),
            taken: Vec::new(),
            budget: if plan.host_running { FIRST_BYTES } else { MOST_BYTES },
            shortest: plan.host_running.then_some(Duration::MAX),
        }
    }

    /// The steps of the next transaction, in the plan's order.
    pub(super) fn next(&mut self) -> Option<Vec<usize>> {
        self.taken = vec![self.groups.pop_front()?];
        let mut weight = self.taken[0].1;
        while let Some(group) = self.groups.pop_front_if(|(_, added)| weight + *added <= self.budget) {
            weight += group.1;
            self.taken.push(group);
        }
        let mut steps = Vec::from_iter(self.taken.iter().flat_map(|(steps, _)| steps).copied());
        steps.sort_unstable();
        Some(steps)
    }

    /// The time after which the transaction in hand is better given up, since a smaller one would be quicker.
    pub(super) fn patience(&self) -> Option<Duration> {
        let shortest = self.shortest.filter(|_| self.taken.len() > 1)?;
        Some(if shortest == Duration::MAX { PATIENCE } else { PATIENCE.max(shortest * 2) })
    }

    /// It was given up, and its steps come again.
    pub(super) fn put_back(&mut self) {
        self.budget = self.taken.iter().map(|(_, weight)| weight).sum::<u64>() / 4;
        self.taken.drain(..).rev().for_each(|group| self.groups.push_front(group));
    }

    /// Sizes the next by the time that the last one took.
    pub(super) fn learn(&mut self, took: Duration) {
        let Some(shortest) = self.shortest.as_mut().filter(|_| !took.is_zero()) else { return };
        *shortest = took.min(*shortest);
        // A column with no index costs each transaction a scan. Smaller ones would only make more scans.
        let factor = TURN.max(*shortest * 3 / 2).div_duration_f64(took).clamp(0.25, 4.0);
        self.budget = ((self.budget as f64 * factor) as u64).clamp(STEP_BYTES, MOST_BYTES);
    }
}

/// Such a step is done for every job, and takes no row of any.
fn is_nobodys(step: &Step) -> bool {
    step.action.row_edit().is_none_or(|edit| matches!(edit, RowEdit::DeleteUnmarked { .. }))
}

fn first_linked(links: &mut HashMap<JobId, JobId>, job: JobId) -> JobId {
    let mut first = job;
    while let Some(&earlier) = links.get(&first).filter(|&&earlier| earlier != first) {
        first = earlier;
    }
    links.insert(job, first);
    first
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Place;
    use crate::plan::Stage;

    /// A step for each of `jobs`, each of which fills a transaction.
    fn shares(jobs: &[&[JobId]], host_running: bool) -> Shares {
        let (mut plan, place) = (Plan { host_running, ..Plan::default() }, Place::read_only("db".as_ref()));
        for jobs in jobs {
            plan.edit_rows(jobs, Stage::Listing, &place, RowEdit::delete("table", "column", "value"));
        }
        plan.steps.iter_mut().for_each(|step| step.bytes = if host_running { 0 } else { MOST_BYTES });
        Shares::new(&plan, &Vec::from_iter(0..jobs.len()))
    }

    #[test]
    fn a_job_is_never_parted_nor_are_jobs_that_share_a_step() {
        let mut shares = shares(&[&[0], &[1], &[2], &[3], &[2, 3], &[1], &[0, 3]], false);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| shares.next())), [vec![0, 2, 3, 4, 6], vec![1, 5]]);
    }

    #[test]
    fn a_transaction_that_is_given_up_comes_again_in_smaller_ones_down_to_one_job() {
        let jobs = Vec::from_iter(0..20);
        let (mut shares, mut done) = (shares(&Vec::from_iter(jobs.chunks(1)), true), Vec::new());
        while let Some(steps) = shares.next() {
            match shares.patience() {
                Some(_) => shares.put_back(),
                None => {
                    done.extend(steps);
                    shares.learn(Duration::from_millis(1));
                }
            }
        }
        assert_eq!(done, jobs);
    }

    /// The time of each transaction, in ms, if each costs `fixed` and each of 5,000 jobs `each`.
    fn holds(fixed: u64, each: u64) -> Vec<u64> {
        let jobs = Vec::from_iter(0..5000);
        let mut shares = shares(&Vec::from_iter(jobs.chunks(1)), true);
        let next = || {
            let took = fixed + each * shares.next()?.len() as u64;
            shares.learn(Duration::from_millis(took));
            Some(took)
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn beside_a_host_transactions_are_short_and_a_scan_in_each_does_not_multiply_them() {
        for (fixed, each) in [(0, 1), (5, 10), (400, 1)] {
            let holds = holds(fixed, each);
            assert!(holds.iter().all(|&hold| hold < 1000), "{holds:?}");
            assert!(holds.iter().sum::<u64>() < 4 * 5000 * each, "{holds:?}");
        }
    }
}
