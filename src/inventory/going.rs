//! The one place that decides whether something that bears a name or an id goes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use super::data::{Inventory, Mark, Name, Scope};
use super::ledger::{Claim, Jobs, Ledger, Proofs, Witness};
use crate::formats::needles::Needles;
use crate::plan::JobId;

/// A shorter name or id would be found in any text.
const SHORTEST_NEEDLE: usize = 8;

#[derive(Debug)]
pub(crate) enum Fate {
    Stays,
    Goes(Vec<JobId>),
    /// It would go, but this conversation uses it too.
    Shared(Vec<JobId>, Name),
}

impl Fate {
    pub(crate) fn jobs_if_it_goes(self) -> Option<Vec<JobId>> {
        if let Self::Goes(jobs) = self { Some(jobs) } else { None }
    }
}

/// The conversations that a plan deletes.
pub(crate) struct Going<'a> {
    pub ledger: &'a dyn Ledger,
    pub sessions: Jobs,
    /// In a sweep, only these ids go. Its `sessions` then take only what bears no id.
    pub proofs: Option<Proofs>,
    /// They must not have been used after this time.
    pub idle_since: Option<u64>,
    ids: OnceLock<BTreeMap<(Name, String), JobId>>,
    needles: OnceLock<Needles<JobId>>,
}

impl<'a> Going<'a> {
    pub(crate) fn new(ledger: &'a dyn Ledger, sessions: Jobs, proofs: Option<Proofs>) -> Self {
        Self { ledger, sessions, proofs, idle_since: None, ids: OnceLock::new(), needles: OnceLock::new() }
    }

    pub(crate) fn inventory(&self) -> &'a Inventory {
        self.ledger.inventory()
    }

    pub(crate) fn is_sweep(&self) -> bool {
        self.proofs.is_some()
    }

    pub(crate) fn job_of(&self, name: &str) -> Option<JobId> {
        self.sessions.get(name).copied()
    }

    pub(crate) fn survives(&self, name: &str) -> bool {
        let Some(session) = self.inventory().sessions.get(name) else { return false };
        self.job_of(name).is_none()
            && (session.is_alive || session.run_of().is_some_and(|job| self.survives(job)))
    }

    pub(crate) fn surviving_owner(&self, mark: &Mark) -> Option<Name> {
        match mark {
            Mark::Session(name) => Some(name.clone()).filter(|name| self.survives(name)),
            Mark::Id(scope, id) => {
                self.ledger.claims(*scope, id).into_iter().map(|it| it.session).find(|it| self.survives(it))
            }
            Mark::Nobody => None,
        }
    }

    pub(crate) fn fate(&self, mark: &Mark) -> Fate {
        match mark {
            Mark::Session(name) => self.job_of(name).map_or(Fate::Stays, |job| Fate::Goes(vec![job])),
            Mark::Id(scope, id) => self.fate_of_id(*scope, id),
            Mark::Nobody => Fate::Stays,
        }
    }

    pub(crate) fn goes(&self, mark: &Mark) -> bool {
        matches!(self.fate(mark), Fate::Goes(_))
    }

    /// The jobs that any of these marks goes with.
    pub(crate) fn jobs_taking<'m>(&self, marks: impl IntoIterator<Item = &'m Mark>) -> BTreeSet<JobId> {
        marks.into_iter().filter_map(|mark| self.fate(mark).jobs_if_it_goes()).flatten().collect()
    }

    pub(crate) fn fate_of_id(&self, scope: Scope, id: &str) -> Fate {
        let claims = || self.ledger.claims(scope, id);
        match self.proofs.as_ref().map(|proofs| self.ledger.proof_of(scope, id, proofs)) {
            None => self.fate_by_claims(&claims()),
            Some(Some(job)) if !claims().iter().any(|claim| claim.witness.is_current()) => {
                Fate::Goes(vec![job])
            }
            Some(_) => Fate::Stays,
        }
    }

    /// The last of the jobs that delete an id, where one job is all that is needed.
    pub(crate) fn job_deleting(&self, scope: Scope, id: &str) -> Option<JobId> {
        self.fate_of_id(scope, id).jobs_if_it_goes()?.pop()
    }

    fn fate_by_claims(&self, claims: &[Claim]) -> Fate {
        let owned = claims.iter().filter(|claim| claim.witness != Witness::Borrower);
        let ours = owned.filter_map(|claim| Some((claim.witness, self.job_of(&claim.session)?)));
        let Some((strongest, _)) = ours.clone().min() else { return Fate::Stays };
        let jobs = ours.map(|(_, job)| job).collect::<BTreeSet<_>>().into_iter().collect();
        // Against an entry, the old records of a conversation that is gone count for nothing.
        let is_certain = strongest <= Witness::Intent;
        let rivals = claims.iter().filter(|claim| self.job_of(&claim.session).is_none());
        let rivals = rivals.filter(|claim| !is_certain || self.survives(&claim.session));
        match rivals.min_by_key(|claim| !claim.witness.is_current()) {
            Some(rival) => Fate::Shared(jobs, rival.session.clone()),
            None => Fate::Goes(jobs),
        }
    }

    /// Each id that goes, under the conversation that has it.
    pub(crate) fn ids(&self) -> &BTreeMap<(Name, String), JobId> {
        self.ids.get_or_init(|| {
            let mut ids = BTreeMap::new();
            for (id, had) in self.proofs.iter().flatten() {
                ids.extend(had.iter().map(|(name, job)| ((name.clone(), id.clone()), *job)));
            }
            for (name, id) in if self.is_sweep() { Vec::new() } else { self.ledger.ids_of(&self.sessions) } {
                ids.insert((name.clone(), id), self.sessions[&name]);
            }
            let scope_of = |name: &str| self.ledger.scope_of(self.ledger.agent_of(name));
            ids.retain(|(name, id), _| matches!(self.fate_of_id(scope_of(name), id), Fate::Goes(_)));
            ids
        })
    }

    /// Finds their names and ids in a text.
    pub(crate) fn needles(&self) -> &Needles<JobId> {
        self.needles.get_or_init(|| {
            let mut needles: Vec<(String, JobId)> =
                self.ids().iter().map(|((_, id), &job)| (id.clone(), job)).collect();
            for (name, &job) in &self.sessions {
                let spelling =
                    self.inventory().sessions.get(name).and_then(|session| session.spelling.clone());
                needles.extend(spelling.into_iter().chain([name.to_string()]).map(|text| (text, job)));
            }
            Needles::new(needles.into_iter().filter(|(text, _)| text.len() >= SHORTEST_NEEDLE))
        })
    }

    /// The jobs that delete something of this agent.
    pub(crate) fn jobs_in(&self, agent: &str) -> Vec<JobId> {
        let by_proof = self.proofs.iter().flat_map(HashMap::values).flatten().map(|(name, job)| (name, job));
        let jobs = self
            .sessions
            .iter()
            .chain(by_proof)
            .filter(|(name, _)| self.ledger.agent_of(name) == Some(agent));
        jobs.map(|(_, &job)| job).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
