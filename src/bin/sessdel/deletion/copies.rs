//! A back end's copy that is itself among the chosen, as when both hold the text of a `find`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use session_delete::{Reason, Removed};

use super::Outcome;
use super::summary::Summary;
use crate::backends;
use crate::homes::HostRoot;

impl<'a> Summary<'a> {
    /// Drops such copies from the preview's `kept`, and notes the homes that keep no other.
    pub(super) fn settle_chosen_copies(&mut self, homes: &'a [HostRoot]) {
        for home in homes {
            let going = self.results.iter().filter(|one| one.goes_from(home));
            let going: HashSet<String> = going.flat_map(|one| one.tree().cloned()).collect();
            let (mut has_chosen, mut has_other) = (false, false);
            for one in self.results.iter_mut().filter(|one| one.verdict.is_ok()) {
                one.changes.kept.retain(|kept| {
                    let Some((_, id)) = backends::copy(kept).filter(|(host, _)| **host == home.host) else {
                        return true;
                    };
                    let is_chosen = going.contains(id);
                    *(if is_chosen { &mut has_chosen } else { &mut has_other }) = true;
                    !is_chosen
                });
            }
            self.homes_of_chosen_copies.extend((has_chosen && !has_other).then_some(home));
        }
    }

    /// Such a home counts as named, so that the library takes each copy with its conversation, and checks both.
    pub(super) fn name_homes_of_chosen_copies(&mut self) {
        for home in &self.homes_of_chosen_copies {
            self.backends.roots.entry(home.host.clone()).or_insert(home.root.clone().into());
        }
    }

    /// A copy that went with its conversation is `unknown` by its own turn, and shares that one's result.
    pub(super) fn credit_copies(&mut self, home: &HostRoot, planned: &[usize]) {
        for &at in planned {
            let copy = &self.results[at];
            let is_its =
                |it: &Removed| Path::new(&it.path).starts_with(&home.root) && it.path.contains(&copy.session);
            let was_gone = copy.verdict.failure().is_some_and(|it| it.is_any(&[Reason::Unknown]));
            let mut owners = self.going().take_while(|_| was_gone).filter(|one| one.home != Some(home));
            let erased = owners.find(|one| one.changes.removed.iter().any(is_its)).map(|owner| owner.erased);
            drop(owners);
            if let Some(erased) = erased {
                (self.results[at].verdict, self.results[at].erased) = (None.into(), erased);
            }
        }
    }

    /// Whether another home's conversations have copies in this one that go.
    pub(super) fn is_backend(&self, home: &HostRoot) -> bool {
        let Some(root) = self.backends.roots.get(&home.host) else {
            return self.homes_of_chosen_copies.contains(&home);
        };
        let mut removed =
            self.going().filter(|one| one.home != Some(home)).flat_map(|one| &one.changes.removed);
        removed.any(|removed| Path::new(&removed.path).starts_with(root))
    }
}

/// In a preview, such a copy is in two homes' plans. Its files count once.
pub(super) fn bytes<'a>(outcomes: impl Iterator<Item = &'a Outcome<'a>>) -> u64 {
    let mut homes = HashMap::new();
    let own_bytes = |one: &'a Outcome| {
        let repeated =
            one.changes.removed.iter().filter(|it| *homes.entry(&it.path).or_insert(one.home) != one.home);
        one.changes.bytes.saturating_sub(repeated.map(|it| it.bytes).sum())
    };
    outcomes.map(own_bytes).sum()
}
