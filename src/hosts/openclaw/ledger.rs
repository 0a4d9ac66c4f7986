//! Who claims which id or stem, and on what grounds.

use std::collections::HashMap;

use super::key::Key;
use super::names;
use super::store::{Store, StoreId};
use crate::view;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    /// The key's entry names it as its own.
    Entry,
    /// The key's entry needs it, but it is another's.
    Uses,
    /// Our intent record says so.
    Intent,
    /// A row or a line of the host's records pairs the two.
    Record,
    /// A trajectory does.
    Trajectory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub key: Key,
    /// An id, which covers every stem made from it, or one stem.
    pub name: String,
    pub is_id: bool,
    /// Where it was made. An id, or a claim without a store, holds in all stores of the key's agent.
    pub store: Option<StoreId>,
    pub tie: Tie,
}

impl Claim {
    pub(crate) fn id(key: &Key, id: &str, store: Option<StoreId>, tie: Tie) -> Self {
        Self { key: key.clone(), name: id.into(), is_id: true, store, tie }
    }

    pub(crate) fn stem(key: &Key, stem: &str, store: StoreId, tie: Tie) -> Self {
        Self { key: key.clone(), name: stem.into(), is_id: false, store: Some(store), tie }
    }

    /// Whether an entry that is there now makes it.
    pub(crate) fn is_current(&self) -> bool {
        matches!(self.tie, Tie::Entry | Tie::Uses)
    }
}

/// By the name in lower case, because some disks ignore case.
#[derive(Default)]
pub(crate) struct Ledger(HashMap<String, Vec<Claim>>);

impl Ledger {
    pub(crate) fn add(&mut self, claim: Claim) {
        let claims = self.0.entry(claim.name.to_lowercase()).or_default();
        if !claims.contains(&claim) {
            claims.push(claim);
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Claim> {
        self.0.values().flatten()
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        !self.named(name).is_empty()
    }

    fn named(&self, name: &str) -> &[Claim] {
        // Unlike `any`, a fold looks at many bytes at once, and this runs several times for every file.
        let has_capitals =
            name.bytes().fold(!name.is_ascii(), |found, byte| found | byte.is_ascii_uppercase());
        let claims = if has_capitals { self.0.get(&name.to_lowercase()) } else { self.0.get(name) };
        claims.map_or(&[], Vec::as_slice)
    }

    /// The claims on a stem or an id: in one store, or anywhere.
    pub(crate) fn on<'a>(&'a self, stem: &str, within: Option<(StoreId, &Store)>) -> Vec<&'a Claim> {
        let holds = |claim: &Claim, name: &str| match within {
            None => claim.name == name,
            Some((id, store)) => {
                let is_here = claim.store == Some(id)
                    || (store.serves(claim.key.agent()) && (claim.is_id || claim.store.is_none()));
                is_here && (claim.name == name || is_same_file(store, claim))
            }
        };
        let mut claims: Vec<&Claim> = self.named(stem).iter().filter(|claim| holds(claim, stem)).collect();
        let id = names::id_in(stem);
        // `a-topic-1` is no thread of `a` if it is an id itself.
        if id != stem && !claims.iter().any(|claim| claim.is_id && claim.is_current()) {
            claims.extend(self.named(id).iter().filter(|claim| claim.is_id && holds(claim, id)));
        }
        claims
    }
}

/// For a claim that differs from a stem only in case: whether the disk takes one for the other.
fn is_same_file(store: &Store, claim: &Claim) -> bool {
    let spelled = store.folder.descend(format!("{}.jsonl", claim.name).split('/'));
    !store.stems.contains(&claim.name) && spelled.is_some_and(|place| view::exists(&place).unwrap_or(false))
}
