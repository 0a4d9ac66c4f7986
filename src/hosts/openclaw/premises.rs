//! What a plan takes for granted about each conversation, for the engine to test as it writes.

use std::collections::HashMap;

use super::databases::NODES;
use super::doomed::Doomed;
use super::entry::TIMES;
use super::home::{Home, Source};
use super::key::Key;
use super::names::Role;
use crate::formats::json::Match;
use crate::plan::{Allowed, JobId, Plan, Test};
use crate::view::{self, Database, Trail};

/// Its key has the same id, or still none; it has no new child or fork; and, with `idle_since`, no new message.
pub(super) fn state(plan: &mut Plan, doomed: &Doomed, idle_since: Option<u64>) -> view::Result<()> {
    let home = doomed.home;
    let relatives = relatives(doomed);
    for (key, &job) in &doomed.keys {
        let relatives = Allowed::OneOf(relatives.get(key).cloned().unwrap_or_default());
        in_indexes(plan, home, (key, job), &relatives, idle_since);
    }
    for known in home.databases.iter().filter(|known| known.has_sessions && !doomed.keys.is_empty()) {
        let Some(database) = Database::open(&known.place)? else { continue };
        for (key, &job) in &doomed.keys {
            let relatives = Allowed::OneOf(relatives.get(key).cloned().unwrap_or_default());
            in_database(plan, home, &database, (key, job), relatives, idle_since)?;
        }
    }
    let mut trail = Trail::default();
    for (store, file) in home.files().filter(|(_, file)| file.role == Role::Transcript) {
        for job in doomed.fate(Some(store), &file.stem).jobs_if_it_goes().unwrap_or_default() {
            let stamp = if idle_since.is_some() { trail.stamp(&file.place)? } else { None };
            plan.assume(job, &file.place, Test::File(stamp));
        }
    }
    Ok(())
}

/// For each key that goes, the entries that name it as their parent, as they are spelt.
fn relatives<'a>(doomed: &Doomed<'a>) -> HashMap<&'a Key, Vec<String>> {
    let mut relatives = HashMap::<_, Vec<_>>::new();
    for entry in doomed.home.live.values().flatten().map(|listing| &listing.entry) {
        for parent in
            entry.spawned_by.iter().chain(&entry.forked_from).filter(|key| doomed.keys.contains_key(key))
        {
            relatives.entry(parent).or_default().push(entry.selector.value.clone());
        }
    }
    relatives
}

fn in_indexes(
    plan: &mut Plan,
    home: &Home,
    (key, job): (&Key, JobId),
    relatives: &Allowed,
    idle_since: Option<u64>,
) {
    for (at, store) in home.stores.iter().enumerate() {
        for (position, index) in store.indexes.iter().enumerate() {
            let mut assume = |by, value: &str, field, allowed| {
                plan.assume(
                    job,
                    &index.place,
                    Test::Members { within: &[], by, value: value.into(), field, allowed },
                );
            };
            let listed = home.listings(key).filter(|listing| matches!(listing.source, Source::Index { store, index } if (store, index) == (at, position)));
            let entries: Vec<_> = listed.map(|listing| &listing.entry).collect();
            let ids = Allowed::OneOf(entries.iter().filter_map(|entry| entry.id.clone()).collect());
            for name in entries.iter().map(|entry| entry.selector.value.as_str()).chain([key.as_str()]) {
                assume(Match::Name, name, Match::Field("sessionId"), ids.clone());
                for (field, since) in TIMES.into_iter().filter_map(|field| Some((field, idle_since?))) {
                    assume(Match::Name, name, Match::Field(field), Allowed::UpTo(since));
                }
            }
            for field in ["spawnedBy", "parentSessionKey"] {
                assume(Match::Field(field), key.as_str(), Match::Name, relatives.clone());
            }
        }
    }
}

fn in_database(
    plan: &mut Plan,
    home: &Home,
    database: &Database,
    (key, job): (&Key, JobId),
    relatives: Allowed,
    idle_since: Option<u64>,
) -> view::Result<()> {
    let mut assume = |table, by, value: &str, field, allowed| {
        plan.assume(job, &database.place, Test::Rows { table, by, value: value.into(), field, allowed });
    };
    let entry = home
        .listings(key)
        .find(|listing| listing.database() == Some(&database.place))
        .map(|listing| &listing.entry);
    let name = entry.map_or(key.as_str(), |entry| &entry.selector.value);
    let current = Vec::from_iter(entry.and_then(|entry| entry.id.clone()));
    let windows = home.windows.get(key).cloned().unwrap_or_default();
    assume(NODES, "session_key", name, "current_session_id", Allowed::OneOf(current.clone()));
    assume("session_windows", "session_key", name, "session_id", Allowed::OneOf(windows));
    for column in ["spawned_by", "fork_source_session_key"] {
        assume(NODES, column, key.as_str(), "session_key", relatives.clone());
    }
    let Some(since) = idle_since else { return Ok(()) };
    assume(NODES, "session_key", name, "updated_at", Allowed::UpTo(since));
    // A message can be committed before its node's time moves.
    for id in &current {
        let mut last = 0;
        database.rows_where("transcript_events", &["seq"], ("session_id", id), |row| {
            last = last.max(row.number(0))
        })?;
        assume("transcript_events", "session_id", id, "seq", Allowed::UpTo(last));
    }
    Ok(())
}
