//! Plans a sweep. A missing entry is no proof of deletion: a host that lost its index writes a nearly empty one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::doomed::{Doomed, Fate, Grounds, Proofs};
use super::first_line::FirstLine;
use super::home::Home;
use super::key::Key;
use super::ledger::Claim;
use super::names::{self, Role};
use super::places;
use super::status::is_live_lock;
use super::store::{File, StoreId};
use crate::formats::is_uuid;
use crate::path::Site;
use crate::plan::{Context, Intent, IntentMember, Job, JobId, Plan, SWEEP_REST};
use crate::view;
use crate::wire::{Reason, Refusal, WarningCode};

/// Beside a gateway, a younger transcript may be about to get its entry.
const NEW_TRANSCRIPT: Duration = Duration::from_secs(600);

pub(super) fn plan(site: &Site, orphans: bool, context: &Context) -> Result<Plan, Refusal> {
    let home = Home::read(site, context, []);
    home.require_readable()?;
    // Only an agent that the config no longer has can be passed over.
    let configured =
        home.config.agents().into_iter().map(|(agent, _)| agent).chain([home.default_agent.clone()]);
    if let Some(error) =
        configured.filter_map(|agent| home.obstacle(&agent)).find(|error| error.reason != Reason::OutOfScope)
    {
        return Err(error.clone().into());
    }
    let bold = Sweep::new(&home, context).plan(true)?;
    let mut plan = if orphans {
        bold
    } else {
        let mut plan = Sweep::new(&home, context).plan(false)?;
        plan.keep_difference(SWEEP_REST, &bold);
        plan
    };
    home.gaps.iter().for_each(|gap| plan.keep_unread(&[SWEEP_REST], &gap.error));
    if home.gateway.is_running && !plan.busy_jobs().is_empty() {
        plan.warn(
            WarningCode::HostRunning,
            "The gateway is running, and may restore a record until it restarts.",
        );
    }
    Ok(plan)
}

/// The config can put a store among the user's files, and there a name alone does not tell.
fn is_the_hosts(home: &Home, store: StoreId, file: &File) -> bool {
    file.role != Role::Foreign
        && (home.stores[store].is_default
            || is_uuid(names::id_in(&file.stem))
            || !home.claims(Some(store), &file.stem).is_empty()
            || FirstLine::of(&file.place).id.as_deref() == Some(names::id_in(&file.stem)))
}

struct Sweep<'a> {
    home: &'a Home<'a>,
    plan: Plan,
    proven: Proofs,
    /// The keys that the proven ids had.
    keys: HashMap<Key, JobId>,
    /// Stems that a live process is writing.
    locked: HashSet<&'a str>,
}

impl<'a> Sweep<'a> {
    fn new(home: &'a Home<'a>, context: &Context) -> Self {
        let locks = home.files().map(|(_, file)| file).filter(|file| is_live_lock(file));
        let mut sweep = Self {
            home,
            plan: Plan { jobs: vec![Job::for_sweep(context)], ..Plan::default() },
            proven: HashMap::new(),
            keys: HashMap::new(),
            locked: locks.flat_map(|lock| [&lock.stem, names::id_in(&lock.stem)]).collect(),
        };
        context.unfinished_deletes().for_each(|intent| sweep.add(intent.clone(), true));
        for (key, id) in &home.evidence.archived {
            sweep.add_deleted(key, id);
        }
        for (at, file) in home.files() {
            if file.role == Role::Deleted && is_the_hosts(home, at, file) {
                // The intent record knows an id only under a key, so one without an owner gets a stand-in.
                let stand_in = || Key::stored(&format!("deleted:{}", file.stem), &home.stores[at].agents[0]);
                let key = home.owner(Some(at), &file.stem).cloned().unwrap_or_else(stand_in);
                sweep.add_deleted(&key, &file.stem);
            }
        }
        sweep
    }

    fn add_deleted(&mut self, key: &Key, stem: &str) {
        let ids: BTreeSet<String> = [stem, names::id_in(stem)].map(String::from).into();
        if !self.proven.get(stem).into_iter().flatten().any(|(agent, _)| agent == key.agent()) {
            let member = IntentMember { key: key.to_string(), ids: ids.into_iter().collect() };
            self.add(
                Intent {
                    session: format!("{}/{stem}", key.agent()),
                    members: vec![member],
                    kept: Vec::new(),
                },
                false,
            );
        }
    }

    /// If an entry names one of its ids, the user went on with that conversation.
    fn add(&mut self, intent: Intent, is_saved: bool) {
        let members: Vec<(Key, &IntentMember)> =
            intent.members.iter().map(|member| (self.home.key(&member.key), member)).collect();
        let is_in_use = |key: &Key, id: &String| {
            let claims = self.home.claims(self.home.store_of(Some(key.agent())), id);
            self.locked.contains(id.as_str()) || claims.into_iter().any(Claim::is_current)
        };
        let goes_on = members.iter().any(|(key, member)| member.ids.iter().any(|id| is_in_use(key, id)));
        let job = self.plan.jobs.len();
        for (key, member) in members.into_iter().filter(|_| !goes_on) {
            for id in &member.ids {
                self.proven.entry(id.clone()).or_default().push((key.agent().into(), job));
            }
            self.keys.entry(key).or_insert(job);
        }
        self.plan.jobs.push(Job {
            intent,
            resumes: is_saved && !goes_on,
            abandons: is_saved && goes_on,
            ..Job::default()
        });
    }

    /// A run of a job that has an entry is that job's history.
    fn is_alive(&self, key: &Key) -> bool {
        self.home.live.contains_key(key)
            || key.job_of_run().is_some_and(|job| self.home.live.contains_key(&job))
    }

    /// A proof holds in every store of the agent, so an owner in any of them counts.
    fn has_living_owner(&self, found_in: Option<StoreId>, agent: &str, name: &str) -> bool {
        let home = self.home;
        let stores = (0..home.stores.len()).filter(|&at| home.stores[at].serves(agent)).map(Some);
        let claims_in = |store| [home.claims(store, name), home.claims(store, names::id_in(name))].concat();
        stores.chain([found_in]).flat_map(claims_in).any(|claim| self.is_alive(&claim.key))
    }

    fn spare_new_transcripts(&mut self) {
        let is_new =
            |file: &File| matches!(view::stamp(&file.place), Ok(Some(stamp)) if stamp.age() < NEW_TRANSCRIPT);
        for (_, file) in self.home.files().filter(|(_, file)| file.role == Role::Transcript && is_new(file)) {
            self.locked.extend([&file.stem, names::id_in(&file.stem)]);
        }
    }

    fn add_orphans(&mut self) {
        let home = self.home;
        if home.gateway.is_running {
            self.spare_new_transcripts();
        }
        let files = home.files().filter(|&(at, file)| is_the_hosts(home, at, file));
        let stems = files.map(|(at, file)| (Some(at), &*home.stores[at].agents[0], &*file.stem));
        let ids = home
            .ledger
            .all()
            .map(|Claim { key, name, .. }| (home.store_of(Some(key.agent())), key.agent(), &**name));
        for (store, agent, name) in stems.chain(ids) {
            if !self.is_unseen(agent)
                && !self.has_living_owner(store, agent, name)
                && !self.locked.contains(name)
            {
                self.proven.entry(name.into()).or_default().push((agent.into(), SWEEP_REST));
            }
        }
        for key in home.evidence.keys.iter().filter(|key| key.is_addressable()) {
            if !self.is_alive(key) && !self.is_unseen(key.agent()) {
                self.keys.entry(key.clone()).or_insert(SWEEP_REST);
            }
        }
    }

    fn is_unseen(&self, agent: &str) -> bool {
        self.home.obstacle(agent).is_some()
    }

    fn take_safe_proofs(&mut self) -> Proofs {
        let mut proven = std::mem::take(&mut self.proven);
        // An id covers the stems made from it, so it must not reach one that is a live key's history.
        for (at, file) in self.home.files() {
            let id = names::id_in(&file.stem);
            if id != file.stem
                && self.home.claims(Some(at), &file.stem).iter().any(|claim| self.is_alive(&claim.key))
                && let Some(proofs) = proven.get_mut(id)
            {
                proofs.retain(|&(_, job)| job != SWEEP_REST);
            }
        }
        for proofs in proven.values_mut() {
            proofs.retain(|(agent, _)| !self.is_unseen(agent));
        }
        proven
    }

    /// A key with a transcript that stays may be in use again, under an index that was lost.
    fn free_keys(&self, doomed: &Doomed) -> HashMap<Key, JobId> {
        let mut keys = self.keys.clone();
        keys.retain(|key, _| !self.home.live.contains_key(key) && !self.is_unseen(key.agent()));
        for (at, file) in self.home.files().filter(|(_, file)| file.role == Role::Transcript) {
            if matches!(doomed.fate(Some(at), &file.stem), Fate::Stays) {
                for claim in self.home.claims(Some(at), &file.stem) {
                    keys.remove(&claim.key);
                }
            }
        }
        keys
    }

    fn plan(mut self, orphans: bool) -> view::Result<Plan> {
        if orphans {
            self.add_orphans();
        }
        let grounds = Grounds::Proven(self.take_safe_proofs());
        let mut doomed = Doomed { home: self.home, keys: HashMap::new(), grounds };
        doomed.keys = self.free_keys(&doomed);
        let mut plan = self.plan;
        places::plan(&mut plan, &doomed)?;
        places::plan_stale_caches(&mut plan, &doomed, SWEEP_REST)?;
        super::premises::state(&mut plan, &doomed, None)?;
        Ok(plan)
    }
}
