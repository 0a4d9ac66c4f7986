//! Ties forks to their sources, and nested sub-agents to their parents.

use std::collections::{HashMap, HashSet};

use super::{Nest, ProjectLog, ProjectLogs};
use crate::formats::needles::Needles;
use crate::inventory::{Asked, Going, Holder, Inventory, Link, Mark, Mentions, Name};
use crate::parallel;
use crate::wire::{Kind, Why};

/// A shorter id of a message could be in any log.
const SHORTEST_ID: usize = 16;

impl ProjectLogs {
    pub(super) fn is_fork(&self, id: &str) -> bool {
        self.of(id).iter().any(|log| log.ends.is_fork)
    }

    pub(super) fn forks(&self) -> Vec<(&Name, &ProjectLog)> {
        self.all().filter(|(_, log)| log.ends.is_fork).collect()
    }

    pub(super) fn link_forks(&self, inventory: &mut Inventory) {
        let forks = self.forks();
        let logs = self.all().filter(|_| !forks.is_empty());
        let by_stem = HashMap::<_, _>::from_iter(logs.map(|(id, log)| (log.stem(), id)));
        for (id, file) in parallel::map(&forks, |(id, log)| (*id, log.early(|it| it.source.clone()))) {
            let source = file.and_then(|file| by_stem.get(file.split('.').next()?).copied());
            if let Some(fork) = inventory.sessions.get_mut(id) {
                fork.kind = Some(Kind::Fork);
                fork.source = source.filter(|source| *source != id).cloned().or(fork.source.take());
            }
        }
    }

    /// All lie under the top conversation. Which began which matters only to a list, or if one of them is named.
    pub(super) fn link_nested(&self, inventory: &mut Inventory, asked: Asked, named: &HashSet<&str>) {
        let is_asked =
            |agents: &[Name]| matches!(asked, Asked::List) || agents.iter().any(|it| named.contains(&**it));
        let nests =
            Vec::from_iter(self.nests.iter().filter(|it| it.agents.len() > 1 && is_asked(&it.agents)));
        let links = parallel::map(&nests, |Nest { agents, .. }| {
            let logs = agents.iter().flat_map(|parent| self.of(parent).iter().map(move |log| (parent, log)));
            let links = logs
                .flat_map(|(parent, log)| log.read_all().children.into_iter().map(move |it| (it, parent)));
            Vec::from_iter(links.filter(|(child, parent)| child != *parent && agents.contains(child)))
        });
        for (child, parent) in links.concat() {
            inventory.sessions.entry(child).and_modify(|it| it.parent = Some((parent.clone(), Link::Helper)));
        }
    }

    /// Copied messages keep their ids, which ties a fork to a source that was exported or moved first.
    pub(crate) fn holders(&self, going: &Going) -> Vec<Holder> {
        let (inventory, forks) = (going.inventory(), self.forks());
        let firsts =
            parallel::map(&forks, |(id, log)| (*id, log.early(|it| it.message_ids.first().cloned())));
        let (mut staying, mut unlinked, mut holders) = (HashMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (id, first) in firsts.into_iter().filter_map(|(id, first)| Some((id, first?))) {
            match going.job_of(id) {
                _ if first.len() < SHORTEST_ID => {}
                None => staying.entry(first).or_default().push(id),
                Some(job) => unlinked.extend(inventory.sources_of(id).is_empty().then_some((first, job))),
            }
        }
        for (id, &job) in going.sessions.iter().filter(|_| !staying.is_empty()) {
            let (origins, messages) =
                (inventory.sources_of(id), self.of(id).iter().flat_map(|it| &it.content().message_ids));
            let copies =
                messages.filter_map(|it| staying.get(it)).flatten().filter(|it| !origins.contains(it));
            holders.extend(copies.map(|&fork| Holder { job, why: Why::Fork, session: fork.clone() }));
        }
        for (job, marks) in Mentions::in_logs(&inventory.logs, &Needles::new(unlinked), &|_| true).by_needle {
            let origins = marks.iter().filter_map(Mark::session).filter(|id| !self.is_fork(id));
            holders.extend(origins.map(|origin| Holder { job, why: Why::Origin, session: origin.clone() }));
        }
        holders
    }
}
