//! The memory index: chunks of transcripts and notes, with their search words and vectors.

use super::dreams::Dreams;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{MEMORY, MemoryTables, WINDOWS};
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
            holders.job_of(home.owner(home.dir_of(known.agent.as_deref()), stem_of(home, path)?)?)
        };
        for tables in &MEMORY {
            let paths = database.distinct(tables.sources, "path")?;
            indexes.extend(paths.iter().filter_map(holder).map(|number| (number, known.place.clone())));
        }
    }
    Ok(indexes)
}

/// A sweep also takes the rows of a transcript that is gone, whoever removed it.
pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    agent: &str,
    database: &Database,
    dreams: &Dreams,
) -> view::Result<()> {
    let dir = doomed.home.dir_of(Some(agent));
    let knows_all = doomed.is_sweep() && doomed.inventory().gap_in(Some(agent)).is_none();
    let present = knows_all.then(|| transcripts_of(doomed.home, agent, database)).transpose()?;
    let is_stale =
        |path: &str| present.as_ref().zip(path.rsplit('/').next()).is_some_and(|(all, it)| !all.contains(it));
    for tables in &MEMORY {
        let mut going = BTreeMap::new();
        let outdated =
            if knows_all { tables.outdated_notes(doomed.home, agent, database)? } else { HashSet::new() };
        for path in tables.paths(database)? {
            let mut jobs = match stem_of(doomed.home, &path).map(|stem| doomed.fate_of_id(dir, stem)) {
                Some(Fate::Goes(jobs)) => jobs.into_iter().collect(),
                Some(_) if is_stale(&path) => BTreeSet::from([SWEEP_REST]),
                Some(_) => continue,
                None if outdated.contains(&path) => BTreeSet::from([SWEEP_REST]),
                None => dreams.jobs_changing(agent, &path),
            };
            // An earlier run may have edited the file already, so its chunks are read too.
            if path.starts_with("memory/") && dreams.concern(agent) {
                database.rows_where(tables.chunks, &["text"], ("path", &path), |row| {
                    jobs.extend(dreams.jobs_cited_in(agent, row.bytes(0)))
                })?;
            }
            if jobs.is_empty() {
                let kept = Kept::at(&database.place, Why::Note).in_table(tables.chunks);
                plan.keep(&dreams.jobs_keeping(agent, &path), kept);
            } else {
                going.insert(path, jobs.into_iter().collect());
            }
        }
        tables.delete(plan, database, &going)?;
    }
    Ok(())
}

/// By their file names, also those that are in the database.
fn transcripts_of(home: &OpenClawHome, agent: &str, database: &Database) -> view::Result<HashSet<String>> {
    let files = home.dirs.iter().filter(|dir| dir.serves(agent)).flat_map(|dir| &dir.files);
    let windows = database.distinct(WINDOWS, "session_id")?.into_iter().map(|id| format!("{id}.jsonl"));
    Ok(files.map(|file| file.place.name().into_owned()).chain(windows).collect())
}

impl MemoryTables {
    fn paths(&self, database: &Database) -> view::Result<BTreeSet<String>> {
        let paths = [database.distinct(self.sources, "path")?, database.distinct(self.chunks, "path")?];
        Ok(paths.into_iter().flatten().collect())
    }

    /// Notes that were edited or removed since they were indexed. The host indexes them anew.
    fn outdated_notes(
        &self,
        home: &OpenClawHome,
        agent: &str,
        database: &Database,
    ) -> view::Result<HashSet<String>> {
        let own = home.workspaces.inside.iter().filter(|it| it.agents.iter().any(|its| its == agent));
        let (own, mut outdated) = (Vec::from_iter(own), HashSet::new());
        if own.is_empty()
            || home.config.gap.is_some()
            || home.workspaces.outside.iter().any(|(its, _)| its == agent)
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
