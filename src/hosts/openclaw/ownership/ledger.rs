//! Answers who owns what, and what a sweep may take for deleted.

use super::home::OpenClawHome;
use super::id_claims::IdClaim;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::names::id_in;
use crate::hosts::openclaw::layout::{DirId, File, FileRole, FirstLine, Key, key};

/// Beside a gateway, a younger transcript may be about to get its entry.
const NEW_TRANSCRIPT: Duration = Duration::from_secs(600);

impl Ledger for OpenClawHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    fn name_in(&self, text: &str, agent: Option<&str>) -> Name {
        self.dialect(agent).key(text).0
    }

    fn agent_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        Some(key::parts(name).0)
    }

    fn scope_of(&self, agent: Option<&str>) -> Scope {
        self.dir_of(agent)
    }

    fn claims(&self, dir: Scope, stem: &str) -> Vec<Claim> {
        let claims = self.claims_on(dir, stem).into_iter();
        claims.map(|claim| Claim { session: claim.key.0.clone(), witness: claim.witness }).collect()
    }

    fn ids_of(&self, sessions: &HashMap<Name, JobId>) -> Vec<(Name, String)> {
        let claims = self.id_claims.all().filter(|claim| sessions.contains_key(&claim.key.0));
        claims.map(|claim| (claim.key.0.clone(), claim.name.clone())).collect()
    }

    /// An archive row, or a name with `.deleted` in it.
    fn tombstones(&self) -> Vec<Intent> {
        let files = self
            .files()
            .filter(|&(dir, file)| file.role == FileRole::Deleted && self.is_the_hosts(dir, file));
        let files = files.map(|(dir, File { stem, .. })| {
            // A proof holds only in the folders of its key's agent.
            let owner = self.owner(Some(dir), stem).filter(|key| self.dirs[dir].serves(key.agent()));
            (owner.cloned().unwrap_or_else(|| Key::stand_in(&self.dirs[dir].agents[0])), &**stem)
        });
        let rows = self.evidence.archived.iter().map(|(key, id)| (key.clone(), &**id));
        let tombstone = |(key, stem): (Key, &str)| {
            let ids = BTreeSet::from([stem, id_in(stem)]).into_iter().map(String::from).collect();
            Intent::new(&format!("{}/{stem}", key.agent()), vec![IntentMember { key: key.to_string(), ids }])
        };
        rows.chain(files).map(tombstone).collect()
    }

    fn orphan_ids(&self) -> Vec<(Name, String)> {
        let mut spared = HashSet::new();
        let is_new =
            |file: &File| matches!(view::stamp(&file.place), Ok(Some(stamp)) if stamp.age() < NEW_TRANSCRIPT);
        for (dir, file) in self.files() {
            if self.gateway.is_running && file.role == FileRole::Transcript && is_new(file) {
                spared.extend([&file.stem, id_in(&file.stem)]);
            }
            // An id covers the stems made from it, so it must not reach one that is a live key's history.
            if id_in(&file.stem) != &*file.stem && self.has_living_owner(Some(dir), &file.stem) {
                spared.insert(id_in(&file.stem));
            }
        }
        let files = self.files().filter(|&(dir, file)| self.is_the_hosts(dir, file));
        let stems = files.map(|(dir, file)| (Some(dir), &*self.dirs[dir].agents[0], &*file.stem));
        let ids = self
            .id_claims
            .all()
            .map(|IdClaim { key, name, .. }| (self.dir_of(Some(key.agent())), key.agent(), &**name));
        // The record of a key such as `global` may be about any agent.
        let unplaced = self.id_claims.all().filter(|claim| !claim.key.is_addressable());
        let unplaced = unplaced.flat_map(|claim| self.agents.iter().map(|it| (None, &**it, &*claim.name)));
        let orphans = stems.chain(ids).chain(unplaced).filter(|&(found_in, agent, name)| {
            // A proof holds in every folder of the agent, so an owner in any of them counts.
            let mut dirs =
                (0..self.dirs.len()).filter(|&at| self.dirs[at].serves(agent)).map(Some).chain([found_in]);
            !spared.contains(name)
                && !self.is_locked(name)
                && !dirs
                    .any(|dir| self.has_living_owner(dir, name) || self.has_living_owner(dir, id_in(name)))
        });
        orphans.map(|(_, agent, name)| (Key::stand_in(agent).0, name.into())).collect()
    }

    fn goes_on(&self, member: &IntentMember) -> bool {
        let dir = self.dir_of(Some(self.key(&member.key).agent()));
        member
            .ids
            .iter()
            .any(|id| self.is_locked(id) || self.claims_on(dir, id).into_iter().any(IdClaim::is_current))
    }

    fn proof_of(&self, dir: Scope, stem: &str, proofs: &Proofs) -> Option<JobId> {
        let mut proofs = [stem, id_in(stem)].into_iter().filter_map(|name| proofs.get(name)).flatten();
        proofs
            .find(|(name, _)| dir.is_none_or(|dir| self.dirs[dir].serves(key::parts(name).0)))
            .map(|&(_, job)| job)
    }
}

impl OpenClawHome<'_> {
    /// The config can put a sessions folder among the user's files, and there a name alone does not tell.
    fn is_the_hosts(&self, dir: DirId, file: &File) -> bool {
        file.role != FileRole::Foreign
            && (self.dirs[dir].is_default
                || is_uuid(id_in(&file.stem))
                || !self.claims_on(Some(dir), &file.stem).is_empty()
                || FirstLine::of(&file.place).id.as_deref() == Some(id_in(&file.stem)))
    }

    fn has_living_owner(&self, dir: Scope, stem: &str) -> bool {
        self.claims_on(dir, stem).iter().any(|claim| self.inventory.lives_on(&claim.key))
    }

    fn is_locked(&self, name: &str) -> bool {
        self.live_locks.iter().any(|(_, stem, _)| name == stem || name == id_in(stem))
    }
}
