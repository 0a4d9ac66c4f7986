//! The host's databases: which there are, and whether we know their schemas.

use crate::path::Place;
use crate::view::{self, Database, Unreadable};

pub(crate) const STATE: &str = "state/openclaw.sqlite";
/// Where 2026.4 keeps what later moved into the state database.
pub(crate) const EARLY_STATE: [&str; 2] = ["tasks/runs.sqlite", "flows/registry.sqlite"];
pub(crate) const AGENT_FILE: &str = "openclaw-agent.sqlite";
pub(crate) const NODES: &str = "session_nodes";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// An agent's memory index and, in the SQLite generation, its sessions.
    Agent,
    /// Records about all agents' sessions.
    State,
    /// The memory index of 2026.4.
    EarlyMemory,
    EarlyState,
}

#[derive(Clone, Debug)]
pub(crate) struct KnownDatabase {
    pub place: Place,
    pub agent: Option<String>,
    pub has_sessions: bool,
}

/// Opens it, unless it has a schema that no captured release has.
pub(crate) fn open_checked(place: &Place, purpose: Purpose) -> view::Result<Option<Database>> {
    let Some(database) = Database::open(place)? else { return Ok(None) };
    let known = match purpose {
        Purpose::Agent if database.has(NODES) => &[23][..],
        Purpose::Agent => &[1],
        Purpose::State => &[1, 18],
        Purpose::EarlyMemory | Purpose::EarlyState => &[0],
    };
    let mut versions = vec![database.pragma("user_version")?];
    if versions == [0] && database.content_tables().is_empty() {
        return Ok(None);
    }
    database.rows_where("schema_meta", &["schema_version"], ("meta_key", "primary"), |row| {
        versions.push(row.number(0))
    })?;
    match versions.into_iter().find(|version| !known.contains(version)) {
        Some(version) => {
            Err(Unreadable::unsupported(place, format!("it has schema {version}, and we know {known:?}")))
        }
        None => Ok(Some(database)),
    }
}
