//! A back end's copy that is itself among the chosen, as when both hold the text of a `find`.

use std::collections::HashSet;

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
        self.backends.roots.contains_key(&home.host) || self.homes_of_chosen_copies.contains(&home)
    }
}
