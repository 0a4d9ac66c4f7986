//! Reads a home: its stores and databases, and the conversations that are in them now.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::config::Config;
use super::databases::{self, AGENT_FILE, EARLY_STATE, KnownDatabase, NODES, Purpose, STATE};
use super::entry::{Entry, Names};
use super::evidence::{self, Evidence};
use super::gateway::Gateway;
use super::key::{Key, is_agent_id};
use super::ledger::{Claim, Ledger, Tie};
use super::names::{self, Role};
use super::runs::{self, Run};
use super::scope::{Scope, StoredPath};
use super::store::{INDEX, Store, StoreId};
use crate::formats::json::{Container, Match, Selector};
use crate::path::{Place, Site};
use crate::plan::Context;
use crate::view::{self, Database, FileKind, Folder, Unreadable};
use crate::wire::Reason;

/// One entry of a live conversation. A half-migrated home has two.
pub(super) struct Listing {
    pub entry: Entry,
    pub source: Source,
    /// A file that it names and that we may not change.
    pub outside: Option<String>,
}

pub(super) enum Source {
    Index { store: StoreId, index: usize },
    Database(Place),
}

pub(super) struct Home<'a> {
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
    pub(super) fn read(
        site: &'a Site,
        context: &Context,
        also_agents: impl IntoIterator<Item = String>,
    ) -> Self {
        let (config, config_read) = Config::read(site);
        let scope = Scope::new(site);
        let mut home = Self {
            site,
            default_agent: config.default_agent(),
            gateway: Gateway::find(site, &scope, &config, context),
            agents: config
                .agents()
                .into_iter()
                .map(|(id, _)| id)
                .chain([config.default_agent()])
                .chain(also_agents)
                .collect(),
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
        let runs = runs::in_files(&site.root, &home.default_agent).map(|runs| home.runs.extend(runs));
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
    pub(super) fn require_readable(&self) -> view::Result<()> {
        let blocks_all = |(agent, error): &&(Option<String>, Unreadable)| {
            agent.is_none() || error.reason != Reason::OutOfScope
        };
        self.unreadable.iter().find(blocks_all).map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    pub(super) fn key(&self, text: &str) -> Key {
        Key::stored(text, &self.default_agent)
    }

    pub(super) fn entries(&self, key: &Key) -> impl Iterator<Item = &Entry> {
        self.live.get(key).into_iter().flatten().map(|listing| &listing.entry)
    }

    pub(super) fn is_main(&self, key: &Key) -> bool {
        key.rest() == self.config.main_key()
    }

    pub(super) fn claims(&self, store: Option<StoreId>, stem: &str) -> Vec<&Claim> {
        self.ledger.on(stem, store.map(|store| (store, &self.stores[store])))
    }

    /// The conversation that a stem or an id most likely belongs to.
    pub(super) fn owner(&self, store: Option<StoreId>, stem: &str) -> Option<&Key> {
        let claims = self.claims(store, stem).into_iter();
        claims.min_by_key(|claim| (claim.tie != Tie::Entry, claim.tie == Tie::Uses)).map(|claim| &claim.key)
    }

    /// The store whose names an agent's database uses.
    pub(super) fn store_of(&self, agent: Option<&str>) -> Option<StoreId> {
        self.stores.iter().rposition(|store| agent.is_some_and(|agent| store.serves(agent)))
    }

    fn note(&mut self, agent: Option<String>, read: view::Result<()>) {
        self.unreadable.extend(read.err().map(|error| (agent, error)));
    }

    /// Gives each agent's folder.
    fn read_stores(&mut self) -> Vec<(String, Place)> {
        let (root, mut folders) = (&self.site.root, Vec::new());
        let listed = view::list(&root.at("agents")).map(|entries| {
            let agents =
                entries.iter().filter(|entry| is_agent_id(&entry.text()) && entry.kind != FileKind::File);
            folders = agents
                .map(|entry| (entry.text().to_ascii_lowercase(), root.at("agents").listed(&entry.name)))
                .collect();
        });
        self.note(None, listed);
        for (agent, folder) in &folders {
            self.agents.insert(agent.clone());
            self.add_index(self.granted_target(folder.at("sessions")).at(INDEX), agent, true);
        }
        if view::exists(&root.at("sessions").at(INDEX)).unwrap_or(true) {
            self.add_index(root.at("sessions").at(INDEX), &self.default_agent.clone(), false);
        }
        for store in &self.stores {
            let paths = store
                .indexes
                .iter()
                .flat_map(|index| &index.entries)
                .filter_map(|entry| entry.file.as_deref());
            let roots = paths.filter_map(|path| StoredPath::absolute(path)?.in_agents("sessions"));
            roots.filter(|(_, agent)| store.serves(agent)).for_each(|(root, _)| self.scope.record_root(root));
        }
        for agent in std::iter::once(self.default_agent.clone()).chain(self.agents.clone()) {
            match self.config.index(&agent).map(|path| self.reach(&path, "`session.store`")) {
                Some(Ok(index)) => self.add_index(index, &agent, false),
                Some(Err(error)) => self.note(Some(agent), Err(error)),
                None => {}
            }
        }
        folders
    }

    /// A folder that is reached through a link is in scope if `extraRoots` names where it really is.
    fn granted_target(&self, folder: Place) -> Place {
        let is_linked = !self.site.extra_roots.is_empty() && Folder::open(&folder).is_err();
        let real = is_linked.then(|| dunce::canonicalize(folder.path()).ok()).flatten();
        real.and_then(|real| self.scope.place_of(&StoredPath::of(&real))).unwrap_or(folder)
    }

    fn reach(&self, path: &StoredPath, named_by: &str) -> view::Result<Place> {
        let outside = || {
            Unreadable::outside(
                &Place::granted(path.to_string().as_ref()),
                format!("{named_by} puts it outside the root"),
            )
        };
        self.scope.place_of_setting(path).filter(|place| place.split().is_some()).ok_or_else(outside)
    }

    fn add_index(&mut self, index: Place, agent: &str, is_default: bool) {
        let Some((folder, _)) = index.split() else { return };
        let at = self.stores.iter().position(|store| store.folder == folder).unwrap_or_else(|| {
            self.stores.push(Store::new(folder, is_default));
            self.stores.len() - 1
        });
        let read = self.stores[at].add_index(index, agent);
        self.note(Some(agent.into()), read);
    }

    fn claim_entries(&mut self) {
        for store in 0..self.stores.len() {
            for index in 0..self.stores[store].indexes.len() {
                for entry in std::mem::take(&mut self.stores[store].indexes[index].entries) {
                    let outside = self.claim(&entry, store, Tie::Entry);
                    self.add_listing(Listing { entry, source: Source::Index { store, index }, outside });
                }
            }
        }
    }

    fn add_listing(&mut self, listing: Listing) {
        self.live.entry(listing.entry.key.clone()).or_default().push(listing);
    }

    /// Claims all that an entry in `store` names. Gives its current transcript, if that is out of scope.
    pub(super) fn claim(&mut self, entry: &Entry, store: StoreId, tie: Tie) -> Option<String> {
        let key = match &entry.id {
            Some(id) if tie != Tie::Entry => entry.key.clone().for_transcript(id),
            _ => entry.key.clone(),
        };
        // Without a file, ClawX takes whatever stands in the id's place for its name.
        let file = entry
            .file
            .as_ref()
            .or(entry.id.as_ref().filter(|id| !names::is_id(id) && Key::parse(id).is_none()));
        let outside = file.filter(|file| !self.claim_file(&key, file, store, tie)).cloned();
        let current = Names { ids: entry.id.iter().cloned().collect(), files: Vec::new() };
        let borrowed = (tie == Tie::Entry).then_some((&entry.borrowed, Tie::Uses));
        for (names, tie) in [(&current, tie), (&entry.earlier, tie)].into_iter().chain(borrowed) {
            for id in names.ids.iter().filter(|id| names::is_id(id)) {
                self.ledger.add(Claim::id(&key, id, Some(store), tie));
            }
            // A checkpoint is named for the transcript that it was taken from.
            for file in &names.files {
                self.claim_file(
                    &key,
                    file.split_once(".checkpoint.").map_or(file, |(transcript, _)| transcript),
                    store,
                    tie,
                );
            }
        }
        outside
    }

    /// False if the file is not in a sessions folder of the same agent.
    fn claim_file(&mut self, key: &Key, file: &str, from: StoreId, tie: Tie) -> bool {
        let path = StoredPath::absolute(file).unwrap_or_else(|| self.stores[from].path.clone().join(file));
        let Some((store, mut parts)) = self.store_holding(&path) else { return false };
        let is_own = store == from || self.stores[store].serves(key.agent());
        let name = parts.join("/");
        let stem = name.strip_suffix(".jsonl").unwrap_or(&name);
        if is_own || tie == Tie::Entry {
            self.ledger.add(Claim::stem(key, stem, store, if is_own { tie } else { Tie::Uses }));
        }
        parts.pop();
        if !parts.is_empty() && !self.stores[store].subfolders.contains(&parts) {
            if self.stores[store].folder.descend(&parts).is_none_or(|folder| Folder::open(&folder).is_err()) {
                return false;
            }
            self.stores[store].subfolders.push(parts);
        }
        is_own
    }

    /// The store that a stored path lies in, and its parts below that folder.
    pub(super) fn store_holding(&self, path: &StoredPath) -> Option<(StoreId, Vec<String>)> {
        let below = |path: &StoredPath| {
            let inside =
                self.stores.iter().enumerate().filter_map(|(at, store)| Some((at, path.strip(&store.path)?)));
            // A store that the config put in a folder with other things owns nothing deeper.
            let inside = inside
                .filter(|&(at, parts)| parts.len() == 1 || (parts.len() > 1 && self.stores[at].is_default));
            inside.min_by_key(|(_, parts)| parts.len()).map(|(at, parts)| (at, parts.to_vec()))
        };
        let moved = || {
            let (_, agent) = path.in_agents("sessions")?;
            let store = self.stores.iter().position(|store| store.is_default && store.serves(&agent))?;
            Some((store, vec![path.name().to_owned()]))
        };
        below(path).or_else(moved).or_else(|| below(&StoredPath::of(&self.scope.place_of(path)?.path())))
    }

    /// The host follows a transcript that is a link, so its entry uses the link's target.
    fn claim_link_targets(&mut self) {
        let mut links = Vec::new();
        for (at, store) in self.stores.iter().enumerate() {
            for file in
                store.files.iter().filter(|file| file.kind == FileKind::Link && file.role == Role::Transcript)
            {
                let users = self.claims(Some(at), &file.stem).into_iter().filter(|claim| claim.is_current());
                links.extend(users.map(|claim| (claim.key.clone(), at, file.place.clone())));
            }
        }
        for (key, store, link) in links {
            if let Ok(target) = dunce::canonicalize(link.path()) {
                self.claim_file(&key, &target.to_string_lossy(), store, Tie::Uses);
            }
            self.live
                .get_mut(&key)
                .into_iter()
                .flatten()
                .for_each(|listing| listing.outside = Some(link.to_string()));
        }
    }

    fn read_databases(&mut self, agent_folders: &[(String, Place)]) {
        let root = &self.site.root;
        let mut moved = HashMap::new();
        self.read_database(root.at(STATE), Purpose::State, None, &mut moved);
        EARLY_STATE
            .into_iter()
            .for_each(|file| self.read_database(root.at(file), Purpose::EarlyState, None, &mut moved));

        let mut found: Vec<_> = (agent_folders.iter())
            .map(|(agent, folder)| {
                (agent.clone(), Purpose::Agent, Ok(self.granted_target(folder.at("agent")).at(AGENT_FILE)))
            })
            .collect();
        for (agent, path) in moved {
            let path =
                StoredPath::absolute(&path).unwrap_or_else(|| StoredPath::of(&root.path()).join(&path));
            // The usual place under another root is ours, after a move.
            if path.in_agents("agent").is_none() || self.scope.place_of(&path).is_some() {
                found.push((agent, Purpose::Agent, self.reach(&path, "the config")));
            }
        }
        for entry in view::list(&root.at("memory")).unwrap_or_default() {
            if let Some(agent) = entry.text().strip_suffix(".sqlite").filter(|agent| is_agent_id(agent)) {
                found.push((
                    agent.to_ascii_lowercase(),
                    Purpose::EarlyMemory,
                    Ok(root.at("memory").listed(&entry.name)),
                ));
            }
        }
        for agent in &self.agents {
            let configured = self.config.memory_index(agent);
            found.extend(configured.map(|path| {
                (agent.clone(), Purpose::EarlyMemory, self.reach(&path, "`memorySearch.store.path`"))
            }));
        }
        for (agent, purpose, place) in found {
            match place {
                Ok(place) => self.read_database(place, purpose, Some(agent), &mut HashMap::new()),
                Err(error) => self.note(Some(agent), Err(error)),
            }
        }
    }

    /// Adds to `agent_databases` the paths that it lists.
    fn read_database(
        &mut self,
        place: Place,
        purpose: Purpose,
        agent: Option<String>,
        agent_databases: &mut HashMap<String, String>,
    ) {
        if self.databases.iter().any(|known| known.place == place) {
            return;
        }
        let read = databases::open_checked(&place, purpose).and_then(|database| {
            let Some(database) = database else { return Ok(()) };
            let has_sessions = purpose == Purpose::Agent && database.has(NODES);
            self.databases.push(KnownDatabase { place, agent: agent.clone(), has_sessions });
            let owner = agent.clone().unwrap_or_else(|| self.default_agent.clone());
            database.rows("agent_databases", &["agent_id", "path"], |row| {
                agent_databases.extend(row.text(0).zip(row.text(1)))
            })?;
            self.read_sessions(&database, &owner)?;
            self.runs.append(&mut runs::in_database(&database, &owner)?);
            evidence::from_database(self, &database, &owner)
        });
        self.note(agent, read);
    }

    fn read_sessions(&mut self, database: &Database, agent: &str) -> view::Result<()> {
        let key = |text: Option<String>| text.map(|text| Key::stored(&text, agent));
        let columns = [
            "session_key",
            "entry_json",
            "current_session_id",
            "spawned_by",
            "fork_source_session_key",
            "status",
            "label",
            "updated_at",
            "last_activity_at",
        ];
        database.rows(NODES, &columns, |row| {
            let Some(spelled) = row.text(0) else { return };
            let mut entry =
                Entry::new(Selector::new(&[], Match::Name, &spelled), agent, &Container::head(row.bytes(1)));
            entry.id = row.text(2).or(entry.id);
            entry.spawned_by = key(row.text(3)).or(entry.spawned_by);
            entry.forked_from = key(row.text(4)).or(entry.forked_from);
            entry.is_running |= row.bytes(5) == b"running";
            entry.title = row.text(6).or(entry.title);
            entry.updated_at = entry.updated_at.max(Some(row.number(7).max(row.number(8))));
            let owned = entry.id.iter().chain(&entry.earlier.ids).map(|id| (id, Tie::Entry));
            for (id, tie) in owned.chain(entry.borrowed.ids.iter().map(|id| (id, Tie::Uses))) {
                self.ledger.add(Claim::id(&entry.key, id, None, tie));
            }
            self.add_listing(Listing {
                entry,
                source: Source::Database(database.place.clone()),
                outside: None,
            });
        })?;
        database.rows("session_windows", &["session_key", "session_id"], |row| {
            if let Some((key, id)) = key(row.text(0)).zip(row.text(1)) {
                self.ledger.add(Claim::id(&key, &id, None, Tie::Entry));
            }
        })?;
        database.rows_where(
            "session_pending_inputs",
            &["session_key", "consumed_event_id"],
            ("state", "queued"),
            |row| {
                self.in_turn.extend(key(row.text(0)).filter(|_| row.text(1).is_none()));
            },
        )?;
        database.rows("worker_session_placements", &["session_key", "turn_claim_owner"], |row| {
            self.in_turn.extend(key(row.text(0)).filter(|_| row.text(1).is_some()));
        })
    }
}
