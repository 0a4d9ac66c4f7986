//! Finds the databases, and reads the sessions that are in them.

use super::evidence;
use super::home::{Listing, OpenClawHome};
use super::id_claims::IdClaim;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::key::is_agent_id;
use crate::hosts::openclaw::layout::schema::*;
use crate::hosts::openclaw::layout::{Dialect, Entry, INDEX, Key, StoredPath, is_database, runs, schema};

/// Agents, each with the stored path of a database.
type Registered = BTreeSet<(String, String)>;
/// Agents, each with a database, or with why that is out of reach.
type Found = Vec<(String, view::Result<Place>)>;

impl OpenClawHome<'_> {
    pub(super) fn read_databases(&mut self, agent_folders: &[(String, Place)]) {
        let mut registered = BTreeSet::new();
        self.read_database(self.in_root(STATE), Purpose::State, None, &mut registered);
        for file in EARLY_STATE {
            self.read_database(self.in_root(file), Purpose::EarlyState, None, &mut registered);
        }
        let (own, early) = (self.agent_databases(agent_folders, registered), self.early_memory_indexes());
        let mut originals = vec![(self.in_root(STATE), Purpose::State, None)];
        originals.extend(EARLY_STATE.map(|file| (self.in_root(file), Purpose::EarlyState, None)));
        for (purpose, found) in [(Purpose::Agent, own), (Purpose::EarlyMemory, early)] {
            for (agent, place) in found {
                originals.extend(place.iter().map(|place| (place.clone(), purpose, Some(agent.clone()))));
                match place {
                    Ok(place) => self.read_database(place, purpose, Some(agent), &mut BTreeSet::new()),
                    Err(error) => self.note_unseen(&agent, error),
                }
            }
        }
        if self.asked.is_change() || matches!(self.asked, Asked::Redact) {
            self.read_copies(originals);
        }
    }

    /// In each agent's folder, and wherever the state database has `registered` one.
    fn agent_databases(&self, agent_folders: &[(String, Place)], registered: Registered) -> Found {
        let mut found = Found::new();
        for (agent, folder) in agent_folders {
            found.push((agent.clone(), Ok(self.granted_target(folder.at("agent")).at(AGENT_FILE))));
        }
        let root = StoredPath::of(&self.roots.root.path());
        for (agent, path) in registered {
            let path = StoredPath::absolute(&path).unwrap_or_else(|| root.clone().join(&path));
            // The usual place under another root is ours, after a move.
            if path.in_agents("agent").is_none() || self.scope.place_of(&path).is_some() {
                found.push((agent, self.reach(&path, "the config")));
            }
        }
        // Last, because the registry knows better whose a shared one is.
        for agent in std::iter::once(&self.default_agent).chain(&self.agents) {
            let Some(path) = self.config.store(agent) else { continue };
            match self.reach(&path, "`session.store`") {
                database if is_database(&path) => found.push((agent.clone(), database)),
                Ok(index) => found.extend(databases_beside(&index, agent).map(|(its, file)| (its, Ok(file)))),
                Err(_) => {}
            }
        }
        found
    }

    /// In `memory/`, and wherever the config puts one.
    fn early_memory_indexes(&self) -> Found {
        let mut indexes = BTreeSet::new();
        // A link is listed with the places that are out of reach.
        for file in view::places_in(&self.roots.root.at("memory"), |_| true).unwrap_or_default() {
            // Only its copies may be left.
            if let Some((agent, _)) =
                file.name().split_once(".sqlite").filter(|(agent, _)| is_agent_id(agent))
            {
                let index =
                    file.sibling(format!("{agent}.sqlite")).map(|index| (agent.to_ascii_lowercase(), index));
                indexes.extend(index);
            }
        }
        let mut found = Found::from_iter(indexes.into_iter().map(|(agent, index)| (agent, Ok(index))));
        for agent in std::iter::once(&self.default_agent).chain(&self.agents) {
            if let Some(path) = self.config.memory_index(agent) {
                found.push((agent.clone(), self.reach(&path, "`memorySearch.store.path`")));
            }
        }
        found
    }

    /// Adds to `registered` the paths that it lists.
    fn read_database(
        &mut self,
        place: Place,
        purpose: Purpose,
        agent: Option<String>,
        registered: &mut Registered,
    ) {
        if let Some(known) = self.inventory.databases.iter_mut().find(|known| known.place == place) {
            let newcomer = agent.filter(|agent| !known.serves(agent));
            return known.shared_with.extend(newcomer);
        }
        let read = schema::open_checked(&place, purpose).and_then(|database| {
            let Some(database) = database else { return Ok(()) };

            if purpose == Purpose::State {
                self.has_audit = Some(database.has(AUDIT));
            }
            let dialect = self.dialect(agent.as_deref());
            database.rows(AGENT_DATABASES, &["agent_id", "path"], |row| {
                registered.extend(row.text(0).zip(row.text(1)))
            })?;
            self.read_sessions(&database, &dialect)?;
            self.runs.append(&mut runs::in_database(&database, &dialect)?);
            evidence::from_database(self, &database, &dialect)?;
            let described = schema::describe(&database, agent.clone());
            evidence::of_runs(self, &database, described.tables)?;
            self.inventory.databases.push(described);
            Ok(())
        });
        let Err(error) = read else { return };
        match agent.filter(|agent| purpose == Purpose::Agent && self.may_hold_sessions(agent, &error)) {
            _ if error.reason == Reason::Busy || purpose == Purpose::State => self.unknown_owners.push(error),
            // Going on would leave attachments as shared, and nothing to lead a retry to them.
            Some(_) if error.may_pass => self.unknown_owners.push(error),
            Some(agent) => self.note_unseen(&agent, error),
            None => self.inventory.gaps.push(error),
        }
    }

    /// While an agent's sessions are in files, its database is only its memory index.
    fn may_hold_sessions(&self, agent: &str, error: &Unreadable) -> bool {
        let is_in_files = self.live.iter().any(|(key, listings)| key.agent() == agent && !listings[0].is_row);
        let has_sqlite_sessions =
            !self.gateway.startup_locks.is_empty() || self.session_databases().next().is_some();
        error.reason != Reason::UnreadableStore || !is_in_files || has_sqlite_sessions
    }

    fn read_sessions(&mut self, database: &Database, dialect: &Dialect) -> view::Result<()> {
        let key = |text: Option<String>| text.map(|text| dialect.key(&text));
        // Its rows are judged in this folder, whichever agent their key names.
        let dir = self.dir_of(Some(&dialect.agent));
        let columns = [
            "session_key",
            "entry_json",
            "current_session_id",
            "spawned_by",
            "fork_source_session_key",
            "status",
            "label?",
            "updated_at",
            "last_activity_at?",
        ];
        database.rows(NODES, &columns, |row| {
            let Some(spelled) = row.text(0) else { return };
            let mut entry =
                Entry::new(Selector::new(&[], By::Name, &spelled), dialect, &Container::head(row.bytes(1)));
            entry.id = row.text(2).or(entry.id);
            entry.spawned_by = row.text(3).map(|text| dialect.link(&text)).or(entry.spawned_by);
            entry.forked_from = key(row.text(4)).or(entry.forked_from);
            entry.is_running |= row.bytes(5) == b"running";
            entry.title = row.text(6).or(entry.title);
            entry.updated_at = entry.updated_at.max(Some(row.number(7).max(row.number(8))));
            let owned = entry.id.iter().chain(&entry.earlier.ids).map(|id| (id, Witness::Entry));
            for (id, witness) in owned.chain(entry.borrowed.ids.iter().map(|id| (id, Witness::Borrower))) {
                self.id_claims.add(IdClaim::id(&entry.key, id, dir, witness));
            }
            self.add_listing(Listing { entry, record: database.place.clone(), is_row: true, outside: None });
        })?;
        // Without `cascade` a job's node still takes all its windows along.
        let asked_alone = self.asked.request().filter(|request| !request.cascade);
        let alone = HashSet::<Key>::from_iter(
            asked_alone.iter().flat_map(|it| &it.sessions).filter_map(|it| Key::parse(it)),
        );
        database.rows(WINDOWS, &["session_key", "session_id", "updated_at?"], |row| {
            if let Some((key, id)) = key(row.text(0)).zip(row.text(1)) {
                // A cron job's earlier windows are its runs.
                let is_current = self.entries(&key).any(|entry| entry.id.as_ref() == Some(&id));
                if key.cron_job().is_some() && !is_current && !alone.contains(&key) {
                    evidence::pair(self, key.clone(), &id, Witness::Record, row.number(2));
                } else {
                    self.id_claims.add(IdClaim::id(&key, &id, dir, Witness::Entry));
                }
                self.windows.entry(key).or_default().push(id);
            }
        })?;
        let columns = ["session_key", "consumed_event_id?"];
        database.rows_where(PENDING_INPUTS, &columns, ("state", "queued"), |row| {
            self.in_turn.extend(key(row.text(0)).filter(|_| row.text(1).is_none()));
        })?;
        database.rows(PLACEMENTS, &["session_key", "turn_claim_owner?"], |row| {
            self.in_turn.extend(key(row.text(0)).filter(|_| row.text(1).is_some()));
        })
    }
}

/// The SQLite generation keeps the sessions of a configured index in a database beside it. Each comes with its agent.
fn databases_beside(index: &Place, agent: &str) -> impl Iterator<Item = (String, Place)> {
    let name = index.name();
    let name = if name == INDEX { AGENT_FILE } else { &name };
    let base = name.rsplit_once('.').map_or(name, |(base, _)| base);
    let files = [format!("{base}.sqlite"), format!("{base}.{agent}.sqlite")].map(|name| index.sibling(name));
    // The user may have a database of that name too. Only the host's says whose it is.
    files.into_iter().flatten().filter_map(|file| {
        let (database, mut owner) = (Database::open(&file).ok()?.filter(|it| it.has(NODES))?, None);
        database.rows_where(META, &["agent_id"], ("meta_key", "primary"), |row| owner = row.text(0)).ok()?;
        Some((owner?, file))
    })
}
