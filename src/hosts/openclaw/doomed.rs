//! The one place that decides whether something that bears a key, an id or a stem goes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::home::Home;
use super::key::Key;
use super::ledger::{Claim, Tie};
use super::names;
use super::store::{Store, StoreId};
use crate::formats::needles::Needles;
use crate::plan::JobId;

#[derive(Debug)]
pub(crate) enum Fate {
    Stays,
    Goes(Vec<JobId>),
    /// It would go, but this conversation uses it too.
    Shared(Vec<JobId>, Key),
}

impl Fate {
    pub(crate) fn jobs_if_it_goes(self) -> Option<Vec<JobId>> {
        if let Self::Goes(jobs) = self { Some(jobs) } else { None }
    }
}

/// Ids and stems that are known to be deleted, each with the agents in which that holds, and their jobs.
pub(crate) type Proofs = HashMap<String, Vec<(String, JobId)>>;

pub(crate) enum Grounds {
    /// A delete: all that the keys own goes.
    Keys { cascade: bool },
    /// A sweep: only these ids and stems go, each within its agent. Its keys take only what has no id.
    Proven(Proofs),
}

pub(crate) struct Doomed<'a> {
    pub home: &'a Home<'a>,
    pub keys: HashMap<Key, JobId>,
    pub grounds: Grounds,
}

impl<'a> Doomed<'a> {
    pub(crate) fn is_sweep(&self) -> bool {
        matches!(self.grounds, Grounds::Proven(_))
    }

    pub(crate) fn job_of(&self, key: &Key) -> Option<JobId> {
        self.keys.get(key).copied()
    }

    /// A cron run needs no entry of its own: it lives as long as its job.
    pub(crate) fn survives(&self, key: &Key) -> bool {
        !self.keys.contains_key(key)
            && (self.home.live.contains_key(key) || key.job_of_run().is_some_and(|job| self.survives(&job)))
    }

    /// The fate of a stem or an id: in one store, or anywhere.
    pub(crate) fn fate(&self, store: Option<StoreId>, stem: &str) -> Fate {
        match &self.grounds {
            Grounds::Keys { .. } => self.fate_by_claims(&self.home.claims(store, stem)),
            Grounds::Proven(proven) => self.fate_by_proofs(proven, store, stem),
        }
    }

    /// The last of the jobs that delete a stem or an id, where one job is all that is needed.
    pub(crate) fn job_deleting(&self, store: Option<StoreId>, stem: &str) -> Option<JobId> {
        self.fate(store, stem).jobs_if_it_goes()?.pop()
    }

    fn fate_by_proofs(&self, proven: &Proofs, store: Option<StoreId>, stem: &str) -> Fate {
        let mut proofs = [stem, names::id_in(stem)].into_iter().filter_map(|name| proven.get(name)).flatten();
        let holds_here = |agent: &str| store.is_none_or(|store| self.home.stores[store].serves(agent));
        let is_in_use = || self.home.claims(store, stem).into_iter().any(Claim::is_current);
        match proofs.find(|(agent, _)| holds_here(agent)) {
            Some(&(_, job)) if !is_in_use() => Fate::Goes(vec![job]),
            _ => Fate::Stays,
        }
    }

    fn fate_by_claims(&self, claims: &[&Claim]) -> Fate {
        let ours =
            || claims.iter().filter(|claim| claim.tie != Tie::Uses && self.keys.contains_key(&claim.key));
        if ours().next().is_none() {
            return Fate::Stays;
        }
        let jobs: BTreeSet<JobId> = ours().map(|claim| self.keys[&claim.key]).collect();
        // Against an entry, the old records of a key that is gone count for nothing.
        let is_certain = ours().any(|claim| matches!(claim.tie, Tie::Entry | Tie::Intent));
        let rivals = claims.iter().filter(|claim| !self.keys.contains_key(&claim.key));
        let rivals = rivals.filter(|claim| self.survives(&claim.key) || !is_certain);
        match rivals.min_by_key(|claim| !claim.is_current()) {
            Some(rival) => Fate::Shared(jobs.into_iter().collect(), rival.key.clone()),
            None => Fate::Goes(jobs.into_iter().collect()),
        }
    }

    /// Each id and stem that goes, with its agent and its job.
    pub(crate) fn names(&self) -> BTreeMap<(&str, &str), JobId> {
        let candidates: Vec<(&str, &str, JobId)> = match &self.grounds {
            Grounds::Keys { .. } => {
                let claims = self.home.ledger.all();
                claims
                    .filter_map(|claim| Some((&*claim.name, claim.key.agent(), self.job_of(&claim.key)?)))
                    .collect()
            }
            Grounds::Proven(proven) => proven
                .iter()
                .flat_map(|(name, proofs)| proofs.iter().map(move |(agent, job)| (&**name, &**agent, *job)))
                .collect(),
        };
        let goes = |name: &str, agent: &str| {
            matches!(self.fate(self.home.store_of(Some(agent)), name), Fate::Goes(_))
        };
        candidates
            .into_iter()
            .filter(|(name, agent, _)| goes(name, agent))
            .map(|(name, agent, job)| ((name, agent), job))
            .collect()
    }

    /// Finds their keys and ids in a text.
    pub(crate) fn needles(&self) -> Needles<JobId> {
        /// A shorter id would be found in any text.
        const SHORTEST_ID: usize = 8;
        let mut needles = Vec::new();
        for (key, &job) in &self.keys {
            let spellings = self.home.entries(key).map(|entry| &entry.selector.value);
            needles
                .extend(spellings.filter(|text| Key::parse(text).is_some()).map(|text| (text.clone(), job)));
            needles.push((key.to_string(), job));
        }
        for ((name, _), job) in self.names() {
            if name.len() >= SHORTEST_ID {
                needles.push((name.to_owned(), job));
            }
        }
        Needles::new(needles)
    }

    /// Whether something of one of this store's agents goes.
    pub(crate) fn concerns(&self, store: &Store) -> bool {
        store.agents.iter().any(|agent| !self.jobs_in(agent).is_empty())
    }

    /// The jobs that delete something of this agent.
    pub(crate) fn jobs_in(&self, agent: &str) -> Vec<JobId> {
        let by_key = self.keys.iter().filter(|(key, _)| key.agent() == agent).map(|(_, &job)| job);
        let proofs = match &self.grounds {
            Grounds::Proven(proven) => Some(proven.values().flatten()),
            Grounds::Keys { .. } => None,
        };
        let by_proof = proofs.into_iter().flatten().filter(|(found, _)| found == agent).map(|&(_, job)| job);
        by_key.chain(by_proof).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
