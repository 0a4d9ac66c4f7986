//! What is in a home, as plain data.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use crate::formats::json::Selector;
use crate::path::Place;
use crate::plan::{Action, AppendLock, Outline, Stage};
use crate::sys::Stamp;
use crate::view::{self, Database, LockFormat, OpenFolders, Unreadable};
use crate::wire::{Kind, Refusal, What};

/// What a request calls a conversation.
pub(crate) type Name = Arc<str>;
/// The host's number for a folder within which an id is unique. `None` is the whole home.
pub(crate) type Scope = Option<usize>;

#[derive(Default)]
pub(crate) struct Inventory {
    pub sessions: BTreeMap<Name, Session>,
    pub parts: Vec<Part>,
    pub logs: Vec<Log>,
    /// Cleaned in this order.
    pub json_stores: Vec<JsonStore>,
    pub databases: Vec<Tables>,
    /// The places that could not be read.
    pub gaps: Vec<Unreadable>,
    /// The agents whose conversations one of those may hide.
    pub unseen_agents: BTreeMap<String, Unreadable>,
    /// Why nothing may be changed, such as an index that does not parse.
    pub refusal: Option<Refusal>,
    /// Why `orphans` cannot be trusted, such as logs that may be on a disk that is not mounted.
    pub doubt_of_orphans: Option<Refusal>,
    /// The host may write while we do, and must not be kept waiting.
    pub is_running: bool,
}

/// The default is one that only records remember.
#[derive(Default)]
pub(crate) struct Session {
    /// `None` for a chat.
    pub kind: Option<Kind>,
    /// It has an entry or a log. Otherwise only records remember it.
    pub is_alive: bool,
    /// `list` shows it.
    pub is_listed: bool,
    /// The id of the transcript that it writes to now.
    pub id: Option<String>,
    /// Its name as its entry has it, if that differs.
    pub spelling: Option<String>,
    pub parent: Option<(Name, Link)>,
    /// The conversation whose history it began with.
    pub source: Option<Name>,
    /// Those whose logs it reads its earlier history from.
    pub needs: Vec<Name>,
    /// The folder that it began in.
    pub project: Option<String>,
    pub created_at: Option<u64>,
    /// Its own record cannot tell its parent, so others' records do.
    pub is_damaged: bool,
    /// Why we may not change it.
    pub obstacle: Option<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// A sub-agent, which goes with its parent.
    Helper,
    /// One run of a scheduled job. It goes with the job, and until then needs no entry of its own.
    Run,
    /// A chat that the user can go on with.
    Chat,
}

/// How a file, a member or a row says whose it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Session(Name),
    /// A transcript's id, which the host's [`Ledger`](super::Ledger) ties to conversations.
    Id(Scope, Arc<str>),
    /// It is no conversation's, and stays.
    Nobody,
}

/// A file or a folder that goes whole.
pub(crate) struct Part {
    pub place: Place,
    pub what: What,
    pub stage: Stage,
    pub mark: Mark,
    /// `None` if the host writes no such name. It is then only listed.
    pub removal: Option<Action>,
    pub holds_text: bool,
    /// The host can make it again, so a sweep takes it once its conversation has no log.
    pub is_cache: bool,
    /// If the host has them at hand.
    pub bytes: Option<u64>,
}

/// A file of messages, one to a line. It is a part, or lies in one.
pub(crate) struct Log {
    pub place: Place,
    pub mark: Mark,
    /// The host appends to it. An archive is not.
    pub is_current: bool,
    pub is_damaged: bool,
    /// How it was when the host's description was read from it.
    pub stamp: Option<Stamp>,
}

/// A JSON file, or one of JSON lines, with something of many conversations.
pub(crate) struct JsonStore {
    pub place: Place,
    pub what: What,
    pub stage: Stage,
    pub members: Vec<(Name, Selector)>,
    pub is_cache: bool,
    /// Of `<file>.lock`, which is held while it is rewritten.
    pub lock: Option<&'static LockFormat>,
    /// For a file of lines: what the host holds while it adds one.
    pub append_lock: Option<AppendLock>,
    pub outline: Option<Arc<Outline>>,
    /// A running host that read it before our rename writes it back within about this time.
    pub written_back: Option<Duration>,
}

/// An SQLite database.
pub(crate) struct Tables {
    pub place: Place,
    /// The agent whose conversations it has. `None` if it has everyone's.
    pub agent: Option<String>,
    /// The agents that keep theirs in it too.
    pub shared_with: Vec<String>,
    pub tables: &'static [Table],
    /// Those that the host's `refine` cleans, or that hold no conversation.
    pub accounted_for: Vec<&'static str>,
    /// Those that a trigger or the host keeps in step with the others. A cascade needs no mention.
    pub followers: Vec<&'static str>,
    /// It only repeats what is elsewhere, so damage to it refuses nothing.
    pub is_derived: bool,
    /// The host drops the rows of a log that is gone, and leaves their words. So does a sweep, and it compacts.
    pub is_cache: bool,
    /// The host's own delete leaves no tombstone, and the bytes of its rows. A sweep compacts whenever any linger.
    pub keeps_deleted_bytes: bool,
}

/// A table may be missing. One that is there without its column refuses.
pub(crate) struct Table {
    pub name: &'static str,
    pub column: &'static str,
    pub marks: Marks,
    pub stage: Stage,
    pub holds: Holds,
    /// The columns that count in a conversation's size.
    pub sized: &'static [&'static str],
    /// Its rows with no mark are diagnostics that may quote anyone, and go with every conversation.
    pub loses_unmarked: bool,
}

/// Which [`Mark`] a column has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    Session,
    Id,
    Nobody,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Records,
    /// A copy of what was said, such as search words.
    Text,
    /// Events, as a [`Log`] has them.
    Messages,
}

impl Mark {
    pub(crate) fn session(&self) -> Option<&Name> {
        if let Self::Session(name) = self { Some(name) } else { None }
    }
}

impl Log {
    /// A sound one that the host appends to.
    pub(crate) fn of(session: &Name, place: Place, stamp: Option<Stamp>) -> Self {
        Self { place, mark: Mark::Session(session.clone()), is_current: true, is_damaged: false, stamp }
    }
}

impl JsonStore {
    pub(crate) fn new(place: Place, what: What, stage: Stage, members: Vec<(Name, Selector)>) -> Self {
        Self {
            place,
            what,
            stage,
            members,
            is_cache: false,
            lock: None,
            append_lock: None,
            outline: None,
            written_back: None,
        }
    }
}

impl Part {
    pub(crate) fn file(place: Place, what: What, stage: Stage, mark: Mark) -> Self {
        let removal = Some(Action::RemoveFile);
        Self { place, what, stage, mark, removal, holds_text: true, is_cache: false, bytes: None }
    }

    pub(crate) fn size(&self, folders: &mut OpenFolders) -> u64 {
        self.bytes.unwrap_or_else(|| match self.removal {
            Some(Action::RemoveTree { .. }) => view::size(&self.place),
            _ => folders.file_size(&self.place).ok().flatten().unwrap_or(0),
        })
    }
}

impl Tables {
    /// The one that has everyone's conversations, and in which the host's own delete leaves their bytes.
    pub(crate) fn primary(place: Place, tables: &'static [Table]) -> Self {
        let (agent, shared_with, accounted_for, followers, is_derived, is_cache) = Default::default();
        let keeps_deleted_bytes = true;
        Self {
            place,
            agent,
            shared_with,
            tables,
            accounted_for,
            followers,
            is_derived,
            is_cache,
            keeps_deleted_bytes,
        }
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = &str> {
        self.agent.iter().chain(&self.shared_with).map(String::as_str)
    }

    pub(crate) fn serves(&self, agent: &str) -> bool {
        self.agent.is_none() || self.agents().any(|its| its == agent)
    }

    pub(crate) fn has_rule_for(&self, table: &str) -> bool {
        self.tables.iter().any(|described| described.name == table) || self.accounted_for.contains(&table)
    }

    /// The tables of a newer schema that have rows with one of these columns, and that no cascade cleans. An error
    /// if one has a link that would fail a delete halfway.
    pub(crate) fn loose_tables(&self, database: &Database, links: &[&str]) -> view::Result<Vec<String>> {
        let mut loose = Vec::new();
        for table in database.content_tables().into_iter().filter(|table| !self.has_rule_for(table)) {
            if let Some(known) = database.outlives(table)?.iter().find(|it| self.has_rule_for(it)) {
                return Err(Unreadable::unsupported(
                    &self.place,
                    format!("its table {table} links to {known}"),
                ));
            }
            let follows = database.cascades_from(table)?.iter().any(|it| self.has_rule_for(it));
            for column in
                database.columns(table)?.iter().filter(|it| !follows && links.contains(&it.as_str()))
            {
                loose.extend((!database.distinct(table, column)?.is_empty()).then(|| table.to_owned()));
            }
        }
        Ok(loose)
    }

    pub(crate) fn of_messages(&self) -> impl Iterator<Item = &'static Table> {
        self.tables.iter().filter(|table| table.holds == Holds::Messages)
    }
}

impl Table {
    pub(crate) const fn new(name: &'static str, column: &'static str, marks: Marks, stage: Stage) -> Self {
        Self { name, column, marks, stage, holds: Holds::Records, sized: &[], loses_unmarked: false }
    }

    pub(crate) const fn holding(self, holds: Holds, sized: &'static [&'static str]) -> Self {
        Self { holds, sized, ..self }
    }
}

impl Session {
    pub(crate) fn is_remains(&self) -> bool {
        self.kind == Some(Kind::Remains)
    }

    /// The conversation that it goes with.
    pub(crate) fn goes_with(&self) -> Option<&Name> {
        self.parent.as_ref().filter(|(_, link)| *link != Link::Chat).map(|(parent, _)| parent)
    }

    /// The scheduled job whose run it is.
    pub(crate) fn run_of(&self) -> Option<&Name> {
        self.parent.as_ref().filter(|(_, link)| *link == Link::Run).map(|(job, _)| job)
    }
}

impl Inventory {
    pub(crate) fn is_alive(&self, name: &str) -> bool {
        self.sessions.get(name).is_some_and(|session| session.is_alive)
    }

    /// Whether it is alive, or is the history of a scheduled job that is.
    pub(crate) fn lives_on(&self, name: &str) -> bool {
        self.is_alive(name)
            || self.sessions.get(name).and_then(Session::run_of).is_some_and(|job| self.is_alive(job))
    }

    /// The conversation that it began as a copy of, the source of that, and so on.
    pub(crate) fn sources_of(&self, name: &str) -> Vec<&Name> {
        let (source_of, mut seen) =
            (|name: &str| self.sessions.get(name)?.source.as_ref(), HashSet::from([name]));
        std::iter::successors(source_of(name), |source| source_of(source))
            .take_while(|it| seen.insert(it))
            .collect()
    }

    /// Why conversations of this agent may be out of sight.
    pub(crate) fn gap_in(&self, agent: Option<&str>) -> Option<&Unreadable> {
        self.unseen_agents.get(agent?)
    }
}
