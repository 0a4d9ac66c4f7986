//! A back end's copy that is itself among the chosen, as when both hold the text of a `find`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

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

    /// Such a home goes first. It then counts as named, so that the library sees for itself that no copy is left.
    pub(super) fn name_if_cleared(&mut self, home: &HostRoot, planned: &[usize]) {
        if self.homes_of_chosen_copies.contains(&home)
            && planned.iter().all(|&at| self.results[at].verdict.is_ok())
        {
            self.backends.roots.entry(home.host.clone()).or_insert(home.root.clone().into());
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
