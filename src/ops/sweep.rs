//! Plans a sweep. A missing entry or log is no proof of deletion: a host that lost its index writes an empty one.

use std::collections::{HashMap, HashSet};

use super::attachments::Unshared;
use super::places::{self, Places};
use super::{unproven, writers};
use crate::inventory::{Fate, Going, Home, Ledger, Name, Proofs};
use crate::plan::{Context, Intent, Job, JobId, Plan, SWEEP_REST, Saved};
use crate::view::{self, OpenFolders};
use crate::wire::{Refusal, Why};

pub(crate) fn plan(home: &dyn Home, orphans: bool, context: &Context) -> Result<Plan, Refusal> {
    let inventory = home.inventory();
    inventory.refusal.clone().map_or(Ok(()), Err)?;
    let sweep = |orphans, unseen| Sweep::new(home, context, unseen).plan(orphans);
    let mut plan = sweep(true, Unseen::MayLive)?;
    let has_any =
        !plan.steps.is_empty() || plan.jobs[SWEEP_REST].kept.iter().any(|it| it.why == Why::Unproven);
    inventory.doubt_of_orphans.clone().filter(|_| orphans && has_any).map_or(Ok(()), Err)?;
    let mut bolder = Vec::new();
    if !orphans {
        bolder.push(std::mem::replace(&mut plan, sweep(false, Unseen::MayLive)?));
    }
    if !inventory.unseen_agents.is_empty() {
        bolder.push(sweep(false, Unseen::AreGone)?);
    }
    for kept in Vec::from_iter(bolder.iter().flat_map(|bolder| unproven::places(&plan, bolder))) {
        plan.keep(&[SWEEP_REST], kept);
    }
    Ok(plan)
}

/// What a plan assumes of the conversations in a store that it cannot read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unseen {
    MayLive,
    /// Only to list what stays because of that store.
    AreGone,
}

struct Sweep<'a> {
    home: &'a dyn Home,
    context: &'a Context,
    unseen: Unseen,
    plan: Plan,
    proofs: Proofs,
    /// The names that the proven ids had.
    names: HashMap<Name, JobId>,
}

impl<'a> Sweep<'a> {
    fn new(home: &'a dyn Home, context: &'a Context, unseen: Unseen) -> Self {
        let saved = context.owes_compaction.then_some(Saved::Resumes);
        let plan = Plan {
            jobs: vec![Job { intent: Intent::to_compact(), saved, ..Job::default() }],
            ..Plan::default()
        };
        let mut sweep = Self { home, context, unseen, plan, proofs: Proofs::new(), names: HashMap::new() };
        context.intents.iter().for_each(|intent| sweep.add(intent.clone(), true));
        for tombstone in home.tombstones() {
            if !sweep.is_proven(&tombstone) {
                sweep.add(tombstone, false);
            }
        }
        sweep
    }

    fn is_proven(&self, tombstone: &Intent) -> bool {
        tombstone.members.iter().all(|member| {
            let is_its_agents =
                |(name, _): &(Name, _)| self.home.agent_of(name) == self.home.agent_of(&member.key);
            member.ids.iter().all(|id| self.proofs.get(id).is_some_and(|had| had.iter().any(is_its_agents)))
        })
    }

    /// A job that finishes a delete, unless the user went on with that conversation.
    fn add(&mut self, intent: Intent, is_saved: bool) {
        let (job, goes_on) =
            (self.plan.jobs.len(), intent.members.iter().any(|member| self.home.goes_on(member)));
        for member in intent.members.iter().filter(|_| !goes_on) {
            let name = self.home.name_in(&member.key, None);
            member.ids.iter().for_each(|id| self.prove(&name, id.clone(), job));
            self.names.entry(name).or_insert(job);
        }
        let saved = is_saved.then_some(if goes_on { Saved::Abandons } else { Saved::Resumes });
        // Only the record could lead a later sweep to what this one cannot see.
        let stays_open = saved == Some(Saved::Resumes)
            && intent.members.iter().any(|it| !self.is_in_sight(&self.home.name_in(&it.key, None)));
        self.plan.jobs.push(Job { intent, saved, stays_open, ..Job::default() });
    }

    fn prove(&mut self, name: &Name, id: String, job: JobId) {
        if self.is_in_sight(name) {
            self.proofs.entry(id).or_default().push((name.clone(), job));
        }
    }

    fn is_in_sight(&self, name: &str) -> bool {
        self.unseen == Unseen::AreGone || self.home.inventory().gap_in(self.home.agent_of(name)).is_none()
    }

    /// Whether nothing shows that the name is in use.
    fn is_free(&self, name: &str) -> bool {
        !self.home.inventory().is_alive(name)
            && self.is_in_sight(name)
            && writers::sign_of(self.home, name, self.context, &mut OpenFolders::default()).is_none()
    }

    fn plan(mut self, orphans: bool) -> view::Result<Plan> {
        let (home, inventory) = (self.home, self.home.inventory());
        // Remains may be the only copy of a conversation, so it takes a delete.
        let unowned = inventory.sessions.iter().filter(|(_, it)| !it.is_remains()).map(|(name, _)| name);
        let unowned = unowned.filter(|name| !inventory.lives_on(name) && self.is_free(name));
        let unowned: HashSet<&Name> = unowned.collect();
        if orphans {
            home.orphan_ids().into_iter().for_each(|(name, id)| self.prove(&name, id, SWEEP_REST));
            unowned.iter().for_each(|&name| _ = self.names.entry(name.clone()).or_insert(SWEEP_REST));
        }
        let mut names = std::mem::take(&mut self.names);
        names.retain(|name, _| self.is_free(name));
        let mut going = Going::new(home, names, Some(self.proofs));
        // A name with a log that stays may be in use again, under an index that was lost.
        for log in inventory.logs.iter().filter(|log| log.is_current) {
            if matches!(going.fate(&log.mark), Fate::Stays) {
                (home as &dyn Ledger)
                    .owners(&log.mark)
                    .iter()
                    .for_each(|name| _ = going.sessions.remove(name));
            }
        }
        let unshared = match orphans {
            false => Unshared::Stay,
            // A file that the host touched under an earlier plan is in use, however old it looks.
            true if !self.context.changed.is_empty() => Unshared::AreListed,
            true => Unshared::Go,
        };
        Places { unowned, unshared, ..Places::new(home, &going) }.plan(&mut self.plan)?;
        places::name_kinds(&mut self.plan, inventory);
        Ok(self.plan)
    }
}
