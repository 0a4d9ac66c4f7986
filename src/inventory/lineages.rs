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
    /// From the time of each conversation's first message. It gives the forks their kind and source.
    pub(crate) fn link<'a>(inventory: &mut Inventory, firsts: impl Iterator<Item = (&'a Name, u64)>) -> Self {
        let (sessions, mut all) = (&mut inventory.sessions, Self::default());
        let began = firsts.filter_map(|(id, first)| Some((sessions.get(id)?.created_at?, id, first)));
        for (created, id, first) in BTreeSet::from_iter(began) {
            let lineage = all.by_time.entry(first).or_default();
            match sessions.get_mut(id).filter(|it| first < created && it.parent.is_none()) {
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
