//! One request's search. It outlives a plan: a new plan reuses it, and it looks again after the last.

use std::collections::{HashMap, HashSet};

use super::afterwards::Edited;
use super::files::{self, Outcome};
use super::findings::{self, Findings};
use super::listing;
use super::rows::Rows;
use super::samples;
use super::terms::Terms;
use crate::inventory::{Going, Home, Jobs, Name};
use crate::limits::MAX_SEARCHED_BYTES;
use crate::parallel;
use crate::path::Roots;
use crate::plan::Plan;
use crate::search::Scanner;
use crate::wire::{DeleteReply, Reason, Searched, Verify, Warning, WarningCode};

const TOO_LARGE: &str = "A compressed file or a database cell was too large to search in full.";

pub(crate) struct Search<'a> {
    roots: &'a Roots,
    verify: Verify,
    done: Option<Done>,
}

struct Done {
    terms: Terms,
    findings: Findings,
    edited: Vec<Edited>,
    searched: Searched,
    /// How many steps the plan had that it was made for.
    steps: usize,
    /// Those that it looked for, with their jobs in the latest plan.
    sessions: Jobs,
    /// The job that does the work of each.
    workers: Vec<usize>,
    /// Conversations with the same founder repeat each other.
    founders: HashMap<Name, Name>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(roots: &'a Roots, verify: Verify) -> Self {
        Self { roots, verify, done: None }
    }

    /// Lists in the plan what its steps would leave.
    pub(crate) fn before(&mut self, plan: &mut Plan, home: &dyn Home, going: &Going) {
        if self.verify == Verify::Off {
            return;
        }
        // A new plan is made under the host's locks, which a second pass would hold for long.
        let covers = |done: &Done| going.sessions.keys().all(|name| done.sessions.contains_key(name));
        // But the host may have written a row between that plan and its pass, which this plan deletes.
        let is_current = |done: &Done| done.findings.hits.is_empty() || plan.steps.len() <= done.steps;
        let done = match self.done.take().filter(covers).filter(is_current) {
            Some(done) => done,
            None => self.pass(plan, home, going),
        };
        let workers = (0..plan.jobs.len()).map(|job| plan.jobs[job].covered_by.unwrap_or(job)).collect();
        let done = self.done.insert(Done { sessions: going.sessions.clone(), workers, ..done });

        let removed: HashSet<_> =
            plan.steps.iter().filter(|it| it.action.is_removal()).map(|it| &it.place).collect();
        done.findings.hits.retain(|spot, _| !removed.contains(&spot.place));
        let mut found = done.findings.by_job(&done.terms, |name| going.job_of(name));
        for job in plan.open_jobs() {
            let found = found.remove(&job).into_iter().flatten();
            findings::join(&mut plan.jobs[job].kept, found.chain(done.findings.unread()));
        }
        if done.findings.are_incomplete || done.terms.are_incomplete {
            let message = match (done.findings.are_incomplete, self.verify) {
                (true, Verify::Unclaimed) => {
                    "The search for other copies stopped at its limit. One of everything has none."
                }
                (true, _) => TOO_LARGE,
                (false, _) => {
                    "Not every conversation's words could be read, so only its name and ids were searched for."
                }
            };
            plan.warn(WarningCode::SearchIncomplete, message);
        } else if self.verify == Verify::All {
            // It has read what the host's rule left out.
            plan.warnings.retain(|warning| warning.code != WarningCode::MentionsUnchecked);
        }
    }

    fn pass(&self, plan: &Plan, home: &dyn Home, going: &Going) -> Done {
        let (roots, takes_survivors) = (self.roots, self.verify == Verify::All);
        let (terms, listing) = parallel::both(
            home.inventory().parts.len(),
            || Terms::new(home, going),
            || listing::list(home, roots, (going, plan), takes_survivors),
        );
        let scanner = Scanner::new(&terms.matcher, (!takes_survivors).then_some(MAX_SEARCHED_BYTES));
        let rows = Rows { home, going, plan, terms: &terms, scanner: &scanner, takes_survivors };
        let Outcome { mut findings, edited, files } = files::search(rows, listing);
        if !findings.hits.is_empty() {
            let places = home.text_places();
            findings.name_logs(&places.left_alone);
            findings.excuse_ids(&places.ids_only, &terms);
        }
        let searched = Searched { files, bytes: scanner.bytes_read() };
        let founders = going.sessions.keys().map(|it| (it.clone(), samples::founder(home.inventory(), it)));
        let founders = founders.collect();
        let (sessions, workers, steps) = (Jobs::new(), Vec::new(), plan.steps.len());
        Done { terms, findings, edited, searched, steps, sessions, workers, founders }
    }

    /// Searches the edited places again, and says of each result whether it is erased.
    pub(crate) fn after(self, reply: &mut DeleteReply) {
        let Some(Done { terms, edited, searched, sessions, workers, founders, .. }) = self.done else {
            return;
        };
        reply.searched = searched;
        if reply.dry_run || workers.len() != reply.results.len() {
            return;
        }
        let succeeded = reply.results.iter().filter(|result| result.status.ok);
        let was_edited: HashSet<&str> =
            succeeded.flat_map(|it| &it.changes.edited).map(|it| &*it.path).collect();
        let mut findings = Findings::default();
        for edited in edited.into_iter().filter(|edited| was_edited.contains(&*edited.place().to_string())) {
            let read = edited.search_again(&terms, &mut findings);
            findings.note(read);
        }
        let mut found: HashMap<_, _> = findings.by_job(&terms, |name| sessions.get(name).copied());
        for (job, result) in reply.results.iter_mut().enumerate().filter(|(_, result)| result.status.ok) {
            let found = found.remove(&job).into_iter().flatten();
            findings::join(&mut result.changes.kept, found.chain(findings.unread()));
        }
        if has_stopped_holder(reply, &sessions, &founders, self.verify) {
            let message =
                "What was to go with a conversation that stayed was not searched, and may repeat another.";
            reply.warnings.push(Warning { code: WarningCode::SearchIncomplete, message: message.into() });
        }
        if findings.are_incomplete {
            reply.warnings.push(Warning { code: WarningCode::SearchIncomplete, message: TOO_LARGE.into() });
        }
        let is_checked = reply.warnings.is_empty();
        for (job, worker) in workers.into_iter().enumerate() {
            let is_clean =
                |job: usize| reply.results[job].status.ok && reply.results[job].changes.kept.is_empty();
            reply.results[job].erased = is_checked && is_clean(job) && is_clean(worker);
        }
    }
}

/// The search passed over all that was to go. So whether a job stopped whose places may repeat one that succeeded.
fn has_stopped_holder(
    reply: &DeleteReply,
    sessions: &Jobs,
    founders: &HashMap<Name, Name>,
    verify: Verify,
) -> bool {
    let (mut stopped, mut gone) = (HashSet::new(), HashSet::new());
    for (name, &job) in sessions {
        let family = founders.get(name).filter(|_| verify != Verify::All);
        match reply.results[job].status.reason {
            None => _ = gone.insert(family),
            Some(Reason::Unknown) => {}
            Some(_) => _ = stopped.insert(family),
        }
    }
    !stopped.is_disjoint(&gone)
}
