//! Forks that have no link to their source. Their copied messages keep their times, and so are older than they are.

use std::collections::{BTreeSet, HashMap};

use super::{Going, Holder, Inventory, Name};
use crate::wire::{Kind, Why};

/// The conversations that begin with the same message, the oldest first.
#[derive(Default)]
pub(crate) struct Lineages {
    by_time: HashMap<u64, Vec<Name>>,
    times: HashMap<Name, u64>,
}

impl Lineages {
    /// Gives the forks their kind and source. It takes the time of each conversation's first message that can be
    /// read, and whether an earlier one is damaged.
    pub(crate) fn link<'a>(
        inventory: &mut Inventory,
        firsts: impl Iterator<Item = (&'a Name, (u64, bool))>,
    ) -> Self {
        let (sessions, mut all) = (&mut inventory.sessions, Self::default());
        let began = firsts
            .filter_map(|(id, first)| Some((sessions.get(id)?.created_at.unwrap_or(u64::MAX), id, first)));
        let began = BTreeSet::from_iter(began);
        let copied = BTreeSet::from_iter(began.iter().filter(|it| it.2.0 < it.0).map(|it| it.2.0));
        for (created, id, (first, is_late)) in began {
            let lost = copied.range(created..).next().filter(|&&time| is_late && time < first);
            let first = *lost.unwrap_or(&first);
            let lineage = all.by_time.entry(first).or_default();
            // Without its own time, only an earlier conversation shows that it is a fork.
            let is_copy = first < created && (created != u64::MAX || !lineage.is_empty());
            match sessions.get_mut(id).filter(|it| is_copy && it.parent.is_none()) {
                Some(fork) => (fork.kind, fork.source) = (Some(Kind::Fork), lineage.first().cloned()),
                None if lineage.is_empty() => {}
                None => continue,
            }
            lineage.push(id.clone());
            all.times.insert(id.clone(), first);
        }
        all
    }

    pub(crate) fn of(&self, id: &str) -> &[Name] {
        self.times.get(id).map_or(&[], |time| &self.by_time[time])
    }

    /// A fork may have been made from any earlier one of its lineage.
    pub(crate) fn holders(&self, going: &Going) -> Vec<Holder> {
        let mut holders = Vec::new();
        for (id, &job) in &going.sessions {
            let later = self.of(id).iter().skip_while(|it| *it != id).filter(|it| going.survives(it));
            holders.extend(later.map(|fork| Holder { job, why: Why::Fork, session: fork.clone() }));
        }
        holders
    }
}
