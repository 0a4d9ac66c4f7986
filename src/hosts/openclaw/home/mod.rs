//! Reads a home: its stores and databases, and the conversations that are in them now.

mod claims;
mod read_databases;
mod read_stores;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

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
use crate::view::{self, Database, Unreadable};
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
    /// The ids that each key has in `session_windows`.
    pub windows: HashMap<Key, Vec<String>>,
    /// Whether the state database has `audit_events`, which came with 2026.7. `None` without that database.
    has_audit: Option<bool>,
    pub gaps: Vec<Gap>,
}

/// A store that could not be read.
pub(crate) struct Gap {
    pub error: Unreadable,
    pub hides: Hides,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Hides {
    /// Who owns what, so that no change is safe.
    Owners,
    /// Conversations of this agent.
    Agent(String),
    /// Only copies of text, or records of runs.
    Copies,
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
            windows: HashMap::new(),
            has_audit: None,
            gaps: Vec::new(),
        };
        home.note(Hides::Owners, config_read);
        let agent_folders = home.read_stores();
        home.claim_entries();
        home.read_databases(&agent_folders);
        for runs in runs::in_files(&home) {
            let read = runs.map(|runs| home.runs.extend(runs));
            home.note(Hides::Copies, read);
        }
        evidence::from_records(&mut home, context);
        for at in 0..home.stores.len() {
            let ledger = &home.ledger;
            let read = home.stores[at].read_files(&|name| ledger.knows(name));
            home.note_store(&home.stores[at].agents[0].clone(), read);
        }
        home.claim_link_targets();
        evidence::from_files(&mut home);
        home
    }

    /// For a change.
    pub(crate) fn require_readable(&self) -> view::Result<()> {
        self.gaps.iter().find(|gap| gap.hides == Hides::Owners).map_or(Ok(()), |gap| Err(gap.error.clone()))
    }

    /// Opens one of `databases`.
    pub(crate) fn open_database(&self, place: &Place) -> view::Result<Option<Database>> {
        if self.databases.iter().any(|known| known.place == *place) {
            Database::open(place)
        } else {
            Ok(None)
        }
    }

    pub(crate) fn is_before_2026_7(&self) -> bool {
        let has_early_state = || self.databases.iter().any(|known| known.agent.is_none());
        self.has_audit.map_or_else(has_early_state, |has_audit| !has_audit)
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
        self.gaps
            .iter()
            .find(|gap| matches!(&gap.hides, Hides::Agent(unseen) if unseen == agent))
            .map(|gap| &gap.error)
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

    fn note(&mut self, hides: Hides, read: view::Result<()>) {
        self.gaps.extend(read.err().map(|error| Gap { error, hides }));
    }

    /// A descendant or a second user of a file can be in any index. One that is out of scope shares no file with ours.
    fn note_store(&mut self, agent: &str, read: view::Result<()>) {
        let is_outside = read.as_ref().is_err_and(|error| error.reason == Reason::OutOfScope);
        self.note(if is_outside { Hides::Agent(agent.into()) } else { Hides::Owners }, read);
    }
}
