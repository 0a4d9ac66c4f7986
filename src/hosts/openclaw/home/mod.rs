//! Reads a home: its stores and databases, and the conversations that are in them now.

mod claims;
mod read_databases;
mod read_stores;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::config::Config;
use super::databases::KnownDatabase;
use super::entry::Entry;
use super::evidence::{self, Evidence};
use super::gateway::Gateway;
use super::key::Key;
use super::ledger::{Claim, Ledger, Tie};
use super::names;
use super::runs::{self, Run};
use super::scope::Scope;
use super::store::{File, Store, StoreId};
use crate::path::{Place, Site};
use crate::plan::Context;
use crate::view::{self, Unreadable};
use crate::wire::Reason;

/// One entry of a live conversation. A half-migrated home has two.
pub(crate) struct Listing {
    pub entry: Entry,
    pub source: Source,
    /// A file that it names and that we may not change.
    pub outside: Option<String>,
}

impl Listing {
    /// The database that has it, if it is not in an index.
    pub(crate) fn database(&self) -> Option<&Place> {
        match &self.source {
            Source::Database(database) => Some(database),
            Source::Index { .. } => None,
        }
    }
}

pub(crate) enum Source {
    Index { store: StoreId, index: usize },
    Database(Place),
}

pub(crate) struct Home<'a> {
    pub site: &'a Site,
    pub config: Config,
    pub default_agent: String,
    pub scope: Scope,
    pub gateway: Gateway,
    pub agents: BTreeSet<String>,
    pub stores: Vec<Store>,
    pub databases: Vec<KnownDatabase>,
    pub live: BTreeMap<Key, Vec<Listing>>,
    pub ledger: Ledger,
    pub evidence: Evidence,
    pub runs: Vec<Run>,
    /// Keys for which a database shows a turn that is queued or claimed.
    pub in_turn: HashSet<Key>,
    /// What could not be read, and the agent that it concerns, if only one.
    pub unreadable: Vec<(Option<String>, Unreadable)>,
}

impl<'a> Home<'a> {
    /// Reads all that it can. `also_agents` may have a store where the config says, and nothing in the root.
    pub(crate) fn read(
        site: &'a Site,
        context: &Context,
        also_agents: impl IntoIterator<Item = String>,
    ) -> Self {
        let (config, config_read) = Config::read(site);
        let scope = Scope::new(site);
        let configured = config.agents().into_iter().map(|(id, _)| id);
        let mut home = Self {
            site,
            default_agent: config.default_agent(),
            gateway: Gateway::find(site, &scope, &config, context),
            agents: configured.chain([config.default_agent()]).chain(also_agents).collect(),
            config,
            scope,
            stores: Vec::new(),
            databases: Vec::new(),
            live: BTreeMap::new(),
            ledger: Ledger::default(),
            evidence: Evidence::default(),
            runs: Vec::new(),
            in_turn: HashSet::new(),
            unreadable: Vec::new(),
        };
        home.note(None, config_read);
        let agent_folders = home.read_stores();
        home.claim_entries();
        home.read_databases(&agent_folders);
        let runs = runs::in_files(&home).map(|runs| home.runs.extend(runs));
        home.note(None, runs);
        evidence::from_records(&mut home, context);
        for at in 0..home.stores.len() {
            let ledger = &home.ledger;
            let read = home.stores[at].read_files(&|name| ledger.knows(name));
            home.note(home.stores[at].agents.first().cloned(), read);
        }
        home.claim_link_targets();
        evidence::from_files(&mut home);
        home
    }

    /// For a change. A descendant or a second user of a file can be in any store, so all must be readable.
    /// One that is out of scope refuses only its own agent's conversations.
    pub(crate) fn require_readable(&self) -> view::Result<()> {
        let blocks_all = |(agent, error): &&(Option<String>, Unreadable)| {
            agent.is_none() || error.reason != Reason::OutOfScope
        };
        self.unreadable.iter().find(blocks_all).map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    pub(crate) fn key(&self, text: &str) -> Key {
        Key::stored(text, &self.default_agent)
    }

    pub(crate) fn listings(&self, key: &Key) -> impl Iterator<Item = &Listing> + use<'_> {
        self.live.get(key).into_iter().flatten()
    }

    pub(crate) fn entries(&self, key: &Key) -> impl Iterator<Item = &Entry> {
        self.listings(key).map(|listing| &listing.entry)
    }

    /// The files of every store.
    pub(crate) fn files(&self) -> impl Iterator<Item = (StoreId, &File)> {
        self.stores.iter().enumerate().flat_map(|(at, store)| store.files.iter().map(move |file| (at, file)))
    }

    /// The stem that a file of this name would have in a store.
    pub(crate) fn stem_of<'n>(&self, name: &'n str) -> &'n str {
        names::parse(name, &|stem| self.ledger.knows(stem)).0
    }

    /// Why a store of this agent could not be read. It may have entries that we do not see.
    pub(crate) fn obstacle(&self, agent: &str) -> Option<&Unreadable> {
        self.unreadable.iter().find(|(unseen, _)| unseen.as_deref() == Some(agent)).map(|(_, error)| error)
    }

    pub(crate) fn is_main(&self, key: &Key) -> bool {
        key.rest() == self.config.main_key()
    }

    pub(crate) fn claims(&self, store: Option<StoreId>, stem: &str) -> Vec<&Claim> {
        self.ledger.on(stem, store.map(|store| (store, &self.stores[store])))
    }

    /// The conversation that a stem or an id most likely belongs to.
    pub(crate) fn owner(&self, store: Option<StoreId>, stem: &str) -> Option<&Key> {
        let claims = self.claims(store, stem).into_iter();
        claims.min_by_key(|claim| (claim.tie != Tie::Entry, claim.tie == Tie::Uses)).map(|claim| &claim.key)
    }

    /// The store whose names an agent's database uses.
    pub(crate) fn store_of(&self, agent: Option<&str>) -> Option<StoreId> {
        self.stores.iter().rposition(|store| agent.is_some_and(|agent| store.serves(agent)))
    }

    fn note(&mut self, agent: Option<String>, read: view::Result<()>) {
        self.unreadable.extend(read.err().map(|error| (agent, error)));
    }
}
