//! Lists conversations, and the cron runs that can be deleted alone.

use std::collections::{BTreeSet, HashMap};

use super::first_prompt;
use super::home::Home;
use super::key::Key;
use super::ledger::Tie;
use super::places::session_rows;
use super::status::{self, Status};
use super::store::File;
use crate::hosts::{batch, title};
use crate::parallel;
use crate::path::{Place, Site};
use crate::plan::Context;
use crate::view::{self, Database, Trail, Unreadable};
use crate::wire::{Kind, SessionInfo};

pub(super) fn list(site: &Site) -> (Vec<SessionInfo>, Vec<Unreadable>) {
    let home = Home::read(site, &Context::default(), []);
    let (status, files) = (Status::new(&home), status::files_by_key(&home));
    let files_of = |key: &Key| files.get(key).cloned().unwrap_or_default();
    let mut unreadable: Vec<_> = home.gaps.iter().map(|gap| gap.error.clone()).collect();
    unreadable.dedup_by(|a, b| a.place == b.place);
    let mut stored = HashMap::new();
    for database in home.databases.iter().filter(|database| database.has_sessions) {
        unreadable.extend(read_rows(&home, &database.place, &mut stored).err());
    }

    // A job's newest run shares the job's transcript. Once its own records are gone, nothing of it can go alone.
    let is_separate = |name: &str| !home.claims(None, name).iter().any(|claim| claim.is_current());
    let runs = home.ledger.all().filter(|claim| {
        claim.key.job_of_run().is_some() && (claim.tie == Tie::Record || is_separate(&claim.name))
    });
    let keys: BTreeSet<&Key> =
        home.live.keys().chain(runs.map(|claim| &claim.key)).filter(|key| key.is_addressable()).collect();
    let (tops, children) = (|| keys.iter().copied().cloned(), |key: &Key| status.children(key));
    let used_at = batch::greatest_in_trees(tops(), children, |key| status.used_at(key, || files_of(key)));
    let is_active = batch::greatest_in_trees(tops(), children, |key| status.writer(key).is_some());
    let sessions = parallel::map_with(&keys.into_iter().collect::<Vec<_>>(), |trail: &mut Trail, &key| {
        let own_files = files_of(key);
        let (row_bytes, row_prompt) = stored.get(key).cloned().unwrap_or_default();
        let (spawner, source) =
            (status.parent(key), home.entries(key).find_map(|entry| entry.forked_from.clone()));
        let label = |key: &Key| home.entries(key).find_map(|entry| entry.title.clone());
        let text = label(key)
            .or_else(|| label(&key.job_of_run()?))
            .or(row_prompt)
            .or_else(|| first_prompt::in_files(&own_files));
        SessionInfo {
            session: key.to_string(),
            title: text.as_deref().and_then(title),
            kind: kind(&home, key, spawner.is_some(), source.is_some()),
            parent: spawner.or(source).map(|parent| parent.to_string()),
            agent: Some(key.agent().into()),
            updated_at: used_at[key],
            bytes: row_bytes + size_of_files(&home, trail, key, &own_files),
            active: is_active[key],
        }
    });
    (sessions, unreadable)
}

fn kind(home: &Home, key: &Key, was_spawned: bool, was_forked: bool) -> Kind {
    if key.job_of_run().is_some() {
        Kind::CronRun
    } else if key.cron_job().is_some() {
        Kind::Cron
    } else if (was_spawned && key.is_helper()) || key.is_subagent() {
        Kind::Subagent
    } else if home.is_main(key) {
        Kind::Main
    } else if was_forked {
        Kind::Fork
    } else {
        Kind::Chat
    }
}

/// The transcript that a cron job shares with its newest run counts once, for the job.
fn size_of_files(home: &Home, trail: &mut Trail, key: &Key, files: &[&File]) -> u64 {
    let job = key.job_of_run();
    let is_the_jobs =
        |file: &File| home.claims(None, &file.stem).iter().any(|claim| Some(&claim.key) == job.as_ref());
    files.iter().filter(|file| !is_the_jobs(file)).filter_map(|file| trail.file_size(&file.place).ok()?).sum()
}

/// Adds each conversation's size in the database, and its first prompt.
fn read_rows(
    home: &Home,
    place: &Place,
    stored: &mut HashMap<Key, (u64, Option<String>)>,
) -> view::Result<()> {
    let Some(database) = Database::open(place)? else { return Ok(()) };
    for listing in home.live.values().flatten().filter(|listing| listing.database() == Some(place)) {
        let (bytes, prompt) = stored.entry(listing.entry.key.clone()).or_default();
        let mut ids = Vec::new();
        let key = ("session_key", listing.entry.selector.value.as_str());
        database.rows_where("session_windows", &["session_id"], key, |row| ids.extend(row.text(0)))?;
        for id in &ids {
            *bytes += session_rows::size(&database, id)?;
        }
        if let Some(id) = listing.entry.id.as_ref().filter(|_| listing.entry.title.is_none()) {
            *prompt = first_prompt::in_database(&database, id)?;
        }
    }
    Ok(())
}
