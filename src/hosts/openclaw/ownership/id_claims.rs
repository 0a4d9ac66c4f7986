//! Which key claims which id or stem, and what says so.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{DirId, Key, SessionsDir, names};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct IdClaim {
    pub key: Key,
    /// An id, which covers every stem made from it, or one stem.
    pub name: String,
    pub is_id: bool,
    /// Where it was made. An id, or a claim without a folder, holds in all folders of the key's agent.
    pub dir: Option<DirId>,
    pub witness: Witness,
}

impl IdClaim {
    pub(crate) fn id(key: &Key, id: &str, dir: Option<DirId>, witness: Witness) -> Self {
        Self { key: key.clone(), name: id.into(), is_id: true, dir, witness }
    }

    pub(crate) fn stem(key: &Key, stem: &str, dir: DirId, witness: Witness) -> Self {
        Self { key: key.clone(), name: stem.into(), is_id: false, dir: Some(dir), witness }
    }

    /// Whether an entry that is there now makes it.
    pub(crate) fn is_current(&self) -> bool {
        self.witness.is_current()
    }
}

/// By the name in lower case, because some disks ignore case.
#[derive(Default)]
pub(crate) struct IdClaims(HashMap<String, Vec<IdClaim>>);

impl IdClaims {
    pub(crate) fn add(&mut self, claim: IdClaim) {
        let claims = self.0.entry(claim.name.to_lowercase()).or_default();
        if !claims.contains(&claim) {
            claims.push(claim);
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &IdClaim> {
        self.0.values().flatten()
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        !self.named(name).is_empty()
    }

    fn named(&self, name: &str) -> &[IdClaim] {
        // This runs several times for every file, and most names are in lower case already.
        self.0.get(name).or_else(|| self.0.get(&name.to_lowercase())).map_or(&[], Vec::as_slice)
    }

    /// The claims on a stem or an id: in one folder, or anywhere.
    pub(crate) fn on<'a>(&'a self, stem: &str, within: Option<(DirId, &SessionsDir)>) -> Vec<&'a IdClaim> {
        let holds = |claim: &IdClaim, name: &str| match within {
            None => claim.name == name,
            Some((id, dir)) => {
                // A key such as `global` names no agent, so its record may be about any folder.
                let is_here = claim.dir == Some(id)
                    || (claim.dir.is_none() && !claim.key.is_addressable())
                    || (dir.serves(claim.key.agent()) && (claim.is_id || claim.dir.is_none()));
                is_here && (claim.name == name || is_same_file(dir, claim))
            }
        };
        let mut claims: Vec<&IdClaim> = self.named(stem).iter().filter(|claim| holds(claim, stem)).collect();
        let id = names::id_in(stem);
        // `a-topic-1` is no thread of `a` if it is an id itself.
        if id != stem && !claims.iter().any(|claim| claim.is_id && claim.is_current()) {
            claims.extend(self.named(id).iter().filter(|claim| claim.is_id && holds(claim, id)));
        }
        claims
    }
}

/// For a claim that differs from a stem only in case: whether the disk takes one for the other.
fn is_same_file(dir: &SessionsDir, claim: &IdClaim) -> bool {
    let spelled = dir.folder.descend(format!("{}.jsonl", claim.name).split('/'));
    !dir.stems.contains(&*claim.name) && spelled.is_some_and(|place| view::exists(&place).unwrap_or(false))
}
