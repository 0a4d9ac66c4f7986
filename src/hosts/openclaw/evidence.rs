//! What ties an id to a key, or a key to its parent, once no entry does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::first_line::FirstLine;
use super::home::Home;
use super::key::Key;
use super::ledger::{Claim, Tie};
use super::names::{self, Role};
use super::places::trajectories;
use crate::parallel;
use crate::path::Place;
use crate::plan::Context;
use crate::view::{self, Database};

#[derive(Default)]
pub(crate) struct Evidence {
    /// For sub-agents that have no entry any more.
    pub parents: BTreeMap<Key, Key>,
    /// The newest time that a record gives for a key.
    pub times: HashMap<Key, u64>,
    /// Ids that the host deleted and keeps an archive row of.
    pub archived: BTreeSet<(Key, String)>,
    /// The database in which a key has ACP replay rows.
    pub replays: HashMap<Key, Place>,
    /// Every key that a record names.
    pub keys: BTreeSet<Key>,
}

fn pair(home: &mut Home, key: Key, id: &str, tie: Tie, time: u64) -> Key {
    let key = key.for_transcript(id);
    if names::is_id(id) {
        home.ledger.add(Claim::id(&key, id, None, tie));
    }
    saw(home, &key, time);
    key
}

fn saw(home: &mut Home, key: &Key, time: u64) {
    let newest = home.evidence.times.entry(key.clone()).or_default();
    *newest = time.max(*newest);
    home.evidence.keys.insert(key.clone());
}

pub(crate) fn from_database(home: &mut Home, database: &Database, agent: &str) -> view::Result<()> {
    let mut audited = HashMap::<(String, Option<String>), u64>::new();
    database.rows("audit_events", &["session_key", "session_id", "occurred_at?"], |row| {
        if let Some(key) = row.text(0) {
            let newest = audited.entry((key, row.text(1))).or_default();
            *newest = row.number(2).max(*newest);
        }
    })?;
    for ((key, id), time) in audited {
        pair(home, Key::stored(&key, agent), &id.unwrap_or_default(), Tie::Record, time);
    }
    let columns = ["session_key", "session_id", "reason", "created_at?"];
    database.rows("session_transcript_archives", &columns, |row| {
        if let Some((key, id)) = row.text(0).zip(row.text(1)) {
            let key = pair(home, Key::stored(&key, agent), &id, Tie::Record, row.number(3));
            home.evidence.archived.extend((row.bytes(2) == b"deleted").then_some((key, id)));
        }
    })?;
    database.rows("acp_replay_sessions", &["session_key", "updated_at?"], |row| {
        if let Some(key) = row.text(0).map(|key| Key::stored(&key, agent)) {
            saw(home, &key, row.number(1));
            home.evidence.replays.insert(key, database.place.clone());
        }
    })
}

pub(crate) fn from_records(home: &mut Home, context: &Context) {
    for run in std::mem::take(&mut home.runs) {
        run.requesters.iter().for_each(|requester| saw(home, requester, 0));
        if let Some(worker) = &run.worker {
            saw(home, worker, run.time);
            if let Some(id) = &run.worker_id {
                pair(home, worker.clone(), id, Tie::Record, run.time);
            }
            if let Some(parent) = run.requesters.first().filter(|parent| run.is_spawn && *parent != worker) {
                home.evidence.parents.insert(worker.clone(), parent.clone());
            }
        }
        home.runs.push(run);
    }
    for member in context.intents.iter().flat_map(|intent| &intent.members) {
        let key = home.key(&member.key);
        member.ids.iter().for_each(|id| home.ledger.add(Claim::id(&key, id, None, Tie::Intent)));
    }
}

pub(crate) fn from_files(home: &mut Home) {
    for store in 0..home.stores.len() {
        let copied = home.stores[store].copies.iter().flat_map(|copy| copy.entries.iter().flatten());
        let distinct: HashMap<_, _> = copied.map(|entry| (Arc::as_ptr(entry), entry.clone())).collect();
        for entry in distinct.into_values() {
            home.claim(&entry, store, Tie::Record);
            saw(home, &entry.key, 0);
            if let Some(parent) = &entry.spawned_by {
                home.evidence.parents.entry(entry.key.clone()).or_insert_with(|| parent.clone());
            }
        }
        from_trajectories(home, store);
    }
}

/// A transcript has no key in it, but each line of its trajectory has.
fn from_trajectories(home: &mut Home, store: usize) {
    let files =
        home.stores[store].files.iter().filter(|file| matches!(file.role, Role::Trajectory | Role::Pointer));
    let unowned: Vec<_> = files
        .filter(|file| !home.claims(Some(store), &file.stem).iter().any(|claim| claim.tie == Tie::Entry))
        .collect();
    let lines = parallel::map(&unowned, |file| {
        let trajectory = match file.role {
            Role::Pointer => trajectories::readable_target(home, store, &file.place)?,
            _ => file.place.clone(),
        };
        let line = FirstLine::of(&trajectory);
        let names_stem = line.transcript_stem() == Some(&file.stem);
        let is_about_it = file.role == Role::Trajectory
            || names_stem
            || line.id.as_deref() == Some(names::id_in(&file.stem));
        is_about_it.then(|| (file.stem.clone(), line))
    });
    for (stem, line) in lines.into_iter().flatten() {
        let Some(key) = line.key.map(|key| Key::stored(&key, &home.stores[store].agents[0])) else {
            continue;
        };
        let id = line.id.unwrap_or_else(|| names::id_in(&stem).into());
        let key = pair(home, key, &id, Tie::Trajectory, line.time.unwrap_or(0));
        home.ledger.add(Claim::stem(&key, &stem, store, Tie::Trajectory));
    }
}
