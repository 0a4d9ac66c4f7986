//! What ties an id to a key, or a key to its parent, once no entry does.

use super::home::OpenClawHome;
use super::id_claims::IdClaim;
use super::pointers;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{ARCHIVES, AUDIT, REPLAYS};
use crate::hosts::openclaw::layout::{Dialect, FileRole, FirstLine, GLOBAL, Key, names};

pub(super) fn pair(home: &mut OpenClawHome, key: Key, id: &str, witness: Witness, time: u64) -> Key {
    let key = key.for_transcript(id);
    if names::is_id(id) {
        home.id_claims.add(IdClaim::id(&key, id, None, witness));
    }
    saw(home, &key, time);
    key
}

fn saw(home: &mut OpenClawHome, key: &Key, time: u64) {
    let newest = home.evidence.times.entry(key.clone()).or_default();
    *newest = time.max(*newest);
}

pub(crate) fn from_database(
    home: &mut OpenClawHome,
    database: &Database,
    dialect: &Dialect,
) -> view::Result<()> {
    let mut audited = HashMap::<(String, Option<String>, Option<String>), u64>::new();
    database.rows(AUDIT, &["session_key", "session_id", "occurred_at?", "agent_id?"], |row| {
        if let Some(key) = row.text(0) {
            let agent = (key == GLOBAL).then(|| row.text(3)).flatten();
            let newest = audited.entry((key, row.text(1), agent)).or_default();
            *newest = row.number(2).max(*newest);
        }
    })?;
    for ((key, id, agent), time) in audited {
        let key = agent.and_then(|agent| home.config.global_of(&agent)).unwrap_or_else(|| dialect.key(&key));
        pair(home, key, &id.unwrap_or_default(), Witness::Record, time);
    }
    let columns = ["session_key", "session_id", "reason", "created_at?"];
    database.rows(ARCHIVES, &columns, |row| {
        if let Some((key, id)) = row.text(0).zip(row.text(1)) {
            let key = pair(home, dialect.key(&key), &id, Witness::Record, row.number(3));
            // A proof holds only for its key's agent, and junk names none.
            let key = if key.is_addressable() { key } else { Key::stand_in(&dialect.agent) };
            home.evidence.archived.extend((row.bytes(2) == b"deleted").then_some((key, id)));
        }
    })?;
    database.rows(REPLAYS, &["session_key", "updated_at?"], |row| {
        if let Some(key) = row.text(0).map(|key| dialect.key(&key)) {
            saw(home, &key, row.number(1));
        }
    })
}

/// A cron job that goes takes its runs, and one row of any table may be all that is left to name a run.
pub(crate) fn of_runs(home: &mut OpenClawHome, database: &Database, tables: &[Table]) -> view::Result<()> {
    let mut asked = home.asked.request().into_iter().flat_map(|request| &request.sessions);
    if !asked.any(|text| Key::parse(text).is_some_and(|key| key.cron_job().is_some())) {
        return Ok(());
    }
    for table in tables.iter().filter(|table| table.marks == Marks::Session) {
        let keys = database.distinct(table.name, table.column)?.into_iter().filter_map(|it| Key::parse(&it));
        keys.filter(|key| key.job_of_run().is_some()).for_each(|run| saw(home, &run, 0));
    }
    Ok(())
}

pub(crate) fn from_records(home: &mut OpenClawHome, context: &Context) {
    for run in std::mem::take(&mut home.runs) {
        run.requesters.iter().for_each(|requester| saw(home, requester, 0));
        if let Some(worker) = &run.worker {
            saw(home, worker, run.time);
            if let Some(id) = &run.worker_id {
                pair(home, worker.clone(), id, Witness::Record, run.time);
            }
            if let Some(parent) = run.requesters.first().filter(|parent| run.is_spawn && *parent != worker) {
                home.evidence.parents.insert(worker.clone(), parent.clone());
            }
        }
        home.runs.push(run);
    }
    for member in context.intents.iter().flat_map(|intent| &intent.members) {
        let key = home.key(&member.key);
        member.ids.iter().for_each(|id| home.id_claims.add(IdClaim::id(&key, id, None, Witness::Intent)));
    }
}

pub(crate) fn from_files(home: &mut OpenClawHome) {
    for dir in 0..home.dirs.len() {
        let copied = home.dirs[dir].copies.iter().flat_map(|copy| copy.entries.iter().flatten());
        let distinct: HashMap<_, _> = copied.map(|entry| (Arc::as_ptr(entry), entry.clone())).collect();
        for entry in distinct.into_values() {
            home.claim(&entry, dir, Witness::Record);
            saw(home, &entry.key, 0);
            if let Some(parent) = &entry.spawned_by {
                home.evidence.parents.entry(entry.key.clone()).or_insert_with(|| parent.clone());
            }
        }
        from_trajectories(home, dir);
    }
}

/// A transcript has no key in it, but each line of its trajectory has.
fn from_trajectories(home: &mut OpenClawHome, dir: usize) {
    let files = home.dirs[dir]
        .files
        .iter()
        .filter(|file| matches!(file.role, FileRole::Trajectory | FileRole::Pointer));
    let unowned: Vec<_> = files
        .filter(|file| {
            !home.claims_on(Some(dir), &file.stem).iter().any(|claim| claim.witness == Witness::Entry)
        })
        .collect();
    let lines = parallel::map(&unowned, |file| {
        let trajectory = match file.role {
            FileRole::Pointer => pointers::readable_target(home, dir, &file.place)?,
            _ => file.place.clone(),
        };
        let line = FirstLine::of(&trajectory);
        let names_stem = line.transcript_stem() == Some(&*file.stem);
        let is_about_it = file.role == FileRole::Trajectory
            || names_stem
            || line.id.as_deref() == Some(names::id_in(&file.stem));
        is_about_it.then(|| (file.stem.clone(), line))
    });
    let dialect = home.dialect(Some(&home.dirs[dir].agents[0]));
    for (stem, line) in lines.into_iter().flatten() {
        let Some(key) = line.key.map(|key| dialect.key(&key)) else {
            continue;
        };
        let id = line.id.unwrap_or_else(|| names::id_in(&stem).into());
        let key = pair(home, key, &id, Witness::Header, line.time.unwrap_or(0));
        home.id_claims.add(IdClaim::stem(&key, &stem, dir, Witness::Header));
    }
}
