//! The memory index: chunks of transcripts and notes, with their search words and vectors.

use super::dreams::Dreams;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{AGENT_FILE, MEMORY, MemoryTables, WINDOWS};
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

/// The stem of the session file that an indexed path names: `sessions/[<agent>/]<file>`.
pub(crate) fn stem_of<'a>(home: &OpenClawHome, path: &'a str) -> Option<&'a str> {
    let name = path.strip_prefix("sessions/")?.rsplit('/').next()?;
    // A workspace can have a folder of that name too.
    name.contains(".jsonl").then(|| home.stem_of(name))
}

/// The databases in which these conversations' transcripts are indexed.
pub(super) fn indexes_of(holders: &Doomed) -> view::Result<Vec<(JobId, Place)>> {
    let (home, mut indexes) = (holders.home, Vec::new());
    for known in home.inventory.databases.iter().filter(|known| known.agent.is_some()) {
        let Some(database) = Database::open(&known.place)? else { continue };
        let holder = |path: &String| {
            let stem = stem_of(home, path)?;
            folders_for(home, known, path).into_iter().find_map(|dir| holders.job_of(home.owner(dir, stem)?))
        };
        for tables in &MEMORY {
            let paths = database.distinct(tables.sources, "path")?;
            indexes.extend(paths.iter().filter_map(holder).map(|number| (number, known.place.clone())));
        }
    }
    Ok(indexes)
}

/// An indexed path names no folder. An agent can have several, and several agents one index.
fn folders_for(home: &OpenClawHome, known: &Tables, path: &str) -> Vec<Scope> {
    let named = path.split('/').nth(1).filter(|named| known.agents().any(|agent| agent == *named));
    let is_meant = |agent: &str| named.is_none_or(|named| named == agent);
    let serves = |at: &usize| known.agents().any(|agent| is_meant(agent) && home.dirs[*at].serves(agent));
    let folders = Vec::from_iter((0..home.dirs.len()).filter(serves).map(Some));
    if folders.is_empty() { vec![None] } else { folders }
}

/// The jobs that delete a transcript of this stem, and a survivor that has one too.
fn users(doomed: &Doomed, folders: &[Scope], stem: &str) -> (BTreeSet<JobId>, Option<Name>) {
    let jobs = folders.iter().filter_map(|&dir| doomed.fate_of_id(dir, stem).jobs_if_it_goes()).flatten();
    let marks = folders.iter().map(|&dir| Mark::Id(dir, stem.into()));
    (jobs.collect(), marks.filter(|mark| !doomed.goes(mark)).find_map(|mark| doomed.surviving_owner(&mark)))
}

/// A sweep also takes the rows of a transcript that is gone, whoever removed it.
pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &Tables,
    database: &Database,
    dreams: &Dreams,
) -> view::Result<()> {
    if known.agent.is_none() {
        return Ok(());
    }
    let (home, kept) = (doomed.home, |why, table| Kept::at(&database.place, why).in_table(table));
    let knows_all =
        doomed.is_sweep() && known.agents().all(|it| doomed.inventory().gap_in(Some(it)).is_none());
    let present = knows_all.then(|| transcripts_of(home, known, database)).transpose()?;
    let is_stale =
        |path: &str| present.as_ref().zip(path.rsplit('/').next()).is_some_and(|(all, it)| !all.contains(it));
    let dreamers = Vec::from_iter(known.agents().filter(|agent| dreams.concern(agent)));
    for tables in &MEMORY {
        let mut going = BTreeMap::new();
        let outdated = if knows_all { tables.outdated_notes(home, known, database)? } else { HashSet::new() };
        let mut paths = tables.paths(database)?;
        if paths.iter().any(|path| stem_of(home, path).is_some()) {
            for (path, job) in being_indexed(doomed, known) {
                paths.insert(path);
                plan.keep(&[job], kept(Why::InMemory, tables.chunks));
            }
        }
        for path in paths {
            let users =
                stem_of(home, &path).map(|stem| users(doomed, &folders_for(home, known, &path), stem));
            let mut jobs = match users {
                Some((jobs, None)) if !jobs.is_empty() => jobs,
                Some(_) if is_stale(&path) => BTreeSet::from([SWEEP_REST]),
                Some((jobs, survivor)) => {
                    survivor.inspect(|it| plan.keep(&jobs, kept(Why::Shared, tables.chunks).by(it)));
                    continue;
                }
                None if outdated.contains(&path) => BTreeSet::from([SWEEP_REST]),
                None => dreamers.iter().flat_map(|agent| dreams.jobs_changing(agent, &path)).collect(),
            };
            // An earlier run may have edited the file already, so its chunks are read too.
            if path.starts_with("memory/") && !dreamers.is_empty() {
                database.rows_where(tables.chunks, &["text"], ("path", &path), |row| {
                    jobs.extend(dreamers.iter().flat_map(|agent| dreams.jobs_cited_in(agent, row.bytes(0))))
                })?;
            }
            if jobs.is_empty() {
                let jobs =
                    Vec::from_iter(dreamers.iter().flat_map(|agent| dreams.jobs_keeping(agent, &path)));
                tables.of_text(database).for_each(|table| plan.keep(&jobs, kept(Why::Note, table)));
            } else {
                going.insert(path, jobs.into_iter().collect());
            }
        }
        tables.delete(plan, database, &going)?;
    }
    Ok(())
}

/// The gateway's calls set its indexer off, which commits what it has read even if that is gone by then.
/// These paths are cleared whether or not they have rows yet. A sweep takes rows that come later.
fn being_indexed(doomed: &Doomed, known: &Tables) -> Vec<(String, JobId)> {
    let (home, mut paths) = (doomed.home, Vec::new());
    let is_second = home.asked.request().is_some_and(|it| it.via_host == Some(ViaHost::Done));
    if !is_second || !home.gateway.is_running || known.place.name() != AGENT_FILE {
        return paths;
    }
    for (key, job) in doomed.keys.iter().filter(|(key, _)| known.serves(key.agent())) {
        for file in home.files_of(key).filter(|file| file.role.holds_messages()) {
            let names = [file.place.name().into_owned(), format!("{}.jsonl", file.stem)];
            paths.extend(names.map(|name| (format!("sessions/{}/{name}", key.agent()), *job)));
        }
    }
    paths
}

/// By their file names, also those that are in a database: this one, or the one that `session.store` names.
fn transcripts_of(home: &OpenClawHome, known: &Tables, database: &Database) -> view::Result<HashSet<String>> {
    let dirs = home.dirs.iter().filter(|dir| known.agents().any(|agent| dir.serves(agent)));
    let files = dirs.flat_map(|dir| &dir.files).map(|file| file.place.name().into_owned());
    let own = database.distinct(WINDOWS, "session_id")?;
    let windows = own.iter().chain(home.windows.values().flatten()).map(|id| format!("{id}.jsonl"));
    Ok(files.chain(windows).collect())
}

impl MemoryTables {
    fn of_text(&self, database: &Database) -> impl Iterator<Item = &'static str> {
        [self.chunks, self.words].into_iter().filter(|table| database.has(table))
    }

    fn paths(&self, database: &Database) -> view::Result<BTreeSet<String>> {
        let paths = [database.distinct(self.sources, "path")?, database.distinct(self.chunks, "path")?];
        Ok(paths.into_iter().flatten().collect())
    }

    /// Notes that were edited or removed since they were indexed. The host indexes them anew.
    fn outdated_notes(
        &self,
        home: &OpenClawHome,
        known: &Tables,
        database: &Database,
    ) -> view::Result<HashSet<String>> {
        let own = home.workspaces.inside.iter().filter(|it| it.agents.iter().any(|its| known.serves(its)));
        let (own, mut outdated) = (Vec::from_iter(own), HashSet::new());
        if own.is_empty()
            || home.config.gap.is_some()
            || home.workspaces.outside.iter().any(|(its, _)| known.serves(its))
        {
            return Ok(outdated);
        }
        database.rows(self.sources, &["path", "hash?"], |row| {
            let is_note =
                |path: &String| path == "MEMORY.md" || (path.starts_with("memory/") && path.ends_with(".md"));
            let Some((path, hash)) = row.text(0).filter(is_note).zip(row.text(1)) else { return };
            let differs = |note: Place| {
                view::read(&note, MAX_STORE_BYTES).is_ok_and(|read| {
                    read.is_none_or(|(bytes, _)| {
                        hash.len() == 64 && hash != sha256_hex(&*String::from_utf8_lossy(&bytes))
                    })
                })
            };
            if own.iter().all(|workspace| workspace.place.descend(path.split('/')).is_some_and(differs)) {
                outdated.insert(path);
            }
        })?;
        Ok(outdated)
    }

    fn delete(
        &self,
        plan: &mut Plan,
        database: &Database,
        going: &BTreeMap<String, Vec<JobId>>,
    ) -> view::Result<()> {
        if going.is_empty() {
            return Ok(());
        }
        let mut edit = |jobs: &[JobId], edit| plan.edit_rows(jobs, Stage::Record, &database.place, edit);
        for (path, jobs) in going {
            for table in [self.sources, self.chunks, self.words] {
                if database.has(table) {
                    edit(jobs, RowEdit::delete(table, "path", path));
                }
            }
        }
        let has_vectors = database.has_vectors(self.vectors);
        let (mut freed, mut used) = (BTreeMap::new(), HashSet::new());
        database.rows(self.chunks, &["path", "id", "hash"], |row| {
            match row.text(0).and_then(|path| going.get(&path)) {
                Some(jobs) => {
                    if let Some(id) = row.text(1).filter(|_| has_vectors) {
                        edit(jobs, RowEdit::delete(self.vectors, "id", &id));
                    }
                    freed.extend(row.text(2).map(|hash| (hash, jobs)));
                }
                None => used.extend(row.text(2)),
            }
        })?;
        // Embeddings are cached by the hash of their text, which two conversations can share.
        freed.retain(|hash, _| database.has(self.embeddings) && !used.contains(hash));
        for (hash, jobs) in &freed {
            edit(jobs, RowEdit::delete(self.embeddings, "hash", hash));
        }
        Ok(())
    }
}
