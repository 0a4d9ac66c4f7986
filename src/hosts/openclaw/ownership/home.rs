//! A home that has been read: its folders and databases, and the conversations that are in them now.

use std::sync::OnceLock;

use super::id_claims::{IdClaim, IdClaims};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::runs::RunRecord;
use crate::hosts::openclaw::layout::schema::STATE;
use crate::hosts::openclaw::layout::{
    Config, Dialect, DirId, Entry, File, Gateway, Key, Reach, SessionsDir, names,
};

/// One entry of a live conversation. A half-migrated home has two.
pub(crate) struct Listing {
    pub entry: Entry,
    /// The index or the database that has it.
    pub record: Place,
    pub is_row: bool,
    /// A file that it names and that we may not change.
    pub outside: Option<String>,
}

/// What records say of keys that may have no entry any more.
#[derive(Default)]
pub(crate) struct Evidence {
    pub parents: BTreeMap<Key, Key>,
    /// The newest time that a record gives for each key that it names.
    pub times: HashMap<Key, u64>,
    /// Ids that the host deleted and keeps an archive row of.
    pub archived: BTreeSet<(Key, String)>,
}

pub(crate) struct Workspace {
    pub place: Place,
    /// The agents whose memory index covers it.
    pub agents: Vec<String>,
}

/// Where the host keeps notes, dreams and staged attachments among the user's files.
#[derive(Default)]
pub(crate) struct Workspaces {
    pub inside: Vec<Workspace>,
    /// Those that exist where we may not change them, each with its agent.
    pub outside: Vec<(String, Place)>,
}

pub(crate) struct OpenClawHome<'a> {
    pub roots: &'a Roots,
    pub asked: Asked<'a>,
    pub context: &'a Context,
    pub config: Config,
    pub default_agent: String,
    /// More than one agent has a `global` session, so a record outside their own stores may mean any of them.
    pub is_global_ambiguous: bool,
    pub scope: Reach,
    pub gateway: Gateway,
    pub agents: BTreeSet<String>,
    pub dirs: Vec<SessionsDir>,
    pub workspaces: Workspaces,
    pub live: BTreeMap<Key, Vec<Listing>>,
    pub id_claims: IdClaims,
    pub evidence: Evidence,
    pub runs: Vec<RunRecord>,
    /// Keys for which a database shows a turn that is queued or claimed.
    pub in_turn: HashSet<Key>,
    /// The transcripts' locks whose owners may be alive, each with its folder and its stem.
    pub live_locks: Vec<(DirId, String, Place)>,
    /// The ids that each key has in its database's windows.
    pub windows: HashMap<Key, Vec<String>>,
    /// Whether the state database has the audit table, which came with 2026.7. `None` without that database.
    pub has_audit: Option<bool>,
    /// What could not be read, and may say who owns what. No change is safe then.
    pub unknown_owners: Vec<Unreadable>,
    /// Conversations with a file in another agent's folder.
    pub guests: Vec<(DirId, Key)>,
    /// Copies of databases that we cannot clean, each with the reason.
    pub uncleaned: Vec<(Place, Why)>,
    /// Those among them whose WAL was renamed apart from them, each with that WAL.
    pub split: Vec<(Place, Place)>,
    pub inventory: Inventory,
    /// For each key, the folder and position of its files.
    pub files_by_key: OnceLock<HashMap<Key, Vec<(DirId, usize)>>>,
}

impl OpenClawHome<'_> {
    /// Unless it is missing, or is among the gaps.
    pub(crate) fn open_state(&self) -> view::Result<Option<Database>> {
        let state = self.in_root(STATE);
        let is_known = self.inventory.databases.iter().any(|known| known.place == state);
        if is_known { Database::open(&state) } else { Ok(None) }
    }

    /// The databases of the SQLite generation.
    pub(crate) fn session_databases(&self) -> impl Iterator<Item = &Tables> {
        self.inventory.databases.iter().filter(|known| known.agent.is_some() && !known.is_derived)
    }

    pub(crate) fn files_of(&self, key: &str) -> impl Iterator<Item = &File> + use<'_> {
        let by_key = self.files_by_key.get_or_init(|| {
            let mut files = HashMap::<Key, Vec<_>>::new();
            for (dir, (at, file)) in self
                .dirs
                .iter()
                .zip(0..)
                .flat_map(|(it, dir)| it.files.iter().enumerate().map(move |it| (dir, it)))
            {
                let owned = self
                    .claims_on(Some(dir), &file.stem)
                    .into_iter()
                    .filter(|it| it.witness != Witness::Borrower);
                owned.for_each(|claim| files.entry(claim.key.clone()).or_default().push((dir, at)));
            }
            files
        });
        by_key.get(key).into_iter().flatten().map(|&(dir, at)| &self.dirs[dir].files[at])
    }

    pub(crate) fn is_before_2026_7(&self) -> bool {
        let has_early_state =
            || self.inventory.databases.iter().any(|known| known.agent.is_none() && !known.is_derived);
        self.has_audit.map_or_else(has_early_state, |has_audit| !has_audit)
    }

    /// Of an agent's own store or, with `None`, of one that has everyone's records.
    pub(crate) fn dialect(&self, agent: Option<&str>) -> Dialect {
        let linked_global = self.config.global_of(&self.default_agent).filter(|_| !self.is_global_ambiguous);
        Dialect {
            agent: agent.unwrap_or(&self.default_agent).into(),
            own_global: agent.map_or_else(|| linked_global.clone(), |agent| self.config.global_of(agent)),
            linked_global,
        }
    }

    /// As a store that has everyone's records means it.
    pub(crate) fn key(&self, text: &str) -> Key {
        self.dialect(None).key(text)
    }

    /// Whether the host stores this conversation as `global`.
    pub(crate) fn is_global(&self, key: &Key) -> bool {
        self.config.global_of(key.agent()).as_ref() == Some(key)
    }

    pub(crate) fn listings(&self, key: &str) -> impl Iterator<Item = &Listing> + use<'_> {
        self.live.get(key).into_iter().flatten()
    }

    pub(crate) fn entries(&self, key: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.listings(key).map(|listing| &listing.entry)
    }

    /// The files of every folder.
    pub(crate) fn files(&self) -> impl Iterator<Item = (DirId, &File)> {
        self.dirs.iter().enumerate().flat_map(|(at, dir)| dir.files.iter().map(move |file| (at, file)))
    }

    /// The stem that a file of this name would have in a sessions folder.
    pub(crate) fn stem_of<'n>(&self, name: &'n str) -> &'n str {
        names::parse(name, &|stem| self.id_claims.knows(stem)).0
    }

    pub(crate) fn is_main(&self, key: &Key) -> bool {
        key.rest() == self.config.main_key()
    }

    pub(crate) fn claims_on(&self, dir: Option<DirId>, stem: &str) -> Vec<&IdClaim> {
        self.id_claims.on(stem, dir.map(|dir| (dir, &self.dirs[dir])))
    }

    /// The conversation that a stem or an id most likely belongs to.
    pub(crate) fn owner(&self, dir: Option<DirId>, stem: &str) -> Option<&Key> {
        let claims = self.claims_on(dir, stem).into_iter();
        claims
            .min_by_key(|claim| (claim.witness != Witness::Entry, claim.witness == Witness::Borrower))
            .map(|claim| &claim.key)
    }

    /// The folder whose names an agent's database uses.
    pub(crate) fn dir_of(&self, agent: Option<&str>) -> Option<DirId> {
        self.dirs.iter().rposition(|dir| agent.is_some_and(|agent| dir.serves(agent)))
    }

    /// For a place that may have this agent's conversations.
    pub(super) fn note_unseen(&mut self, agent: &str, error: Unreadable) {
        self.inventory.gaps.push(error.clone());
        self.inventory.unseen_agents.entry(agent.into()).or_insert(error);
    }

    /// A descendant or a second user of a file can be in any index. One that is out of scope shares no file with ours.
    pub(super) fn note_dir(&mut self, agent: &str, read: view::Result<()>) {
        match read {
            Err(error) if error.reason == Reason::OutOfScope => self.note_unseen(agent, error),
            read => self.unknown_owners.extend(read.err()),
        }
    }
}
