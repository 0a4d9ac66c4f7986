//! The memory index: chunks of transcripts and notes, with their search words and vectors.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::dreams::Dreams;
use crate::hosts::openclaw::databases::KnownDatabase;
use crate::hosts::openclaw::doomed::{Doomed, Fate};
use crate::hosts::openclaw::home::Home;
use crate::hosts::openclaw::key::Key;
use crate::path::Place;
use crate::plan::{JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database};
use crate::wire::{Kept, Why};

pub(super) struct Tables {
    sources: &'static str,
    chunks: &'static str,
    words: &'static str,
    vectors: &'static str,
    embeddings: &'static str,
}

/// The names in 2026.4, and since.
pub(super) const TABLES: [Tables; 2] = [
    Tables {
        sources: "files",
        chunks: "chunks",
        words: "chunks_fts",
        vectors: "chunks_vec",
        embeddings: "embedding_cache",
    },
    Tables {
        sources: "memory_index_sources",
        chunks: "memory_index_chunks",
        words: "memory_index_chunks_fts",
        vectors: "memory_index_chunks_vec",
        embeddings: "memory_embedding_cache",
    },
];

/// The stem of the session file that an indexed path names: `sessions/[<agent>/]<file>`.
pub(crate) fn stem_of<'a>(home: &Home, path: &'a str) -> Option<&'a str> {
    let name = path.strip_prefix("sessions/")?.rsplit('/').next()?;
    // A workspace can have a folder of that name too.
    name.contains(".jsonl").then(|| home.stem_of(name))
}

/// The databases in which each conversation's transcripts are indexed.
pub(crate) fn indexes_by_key<'a>(home: &'a Home) -> view::Result<BTreeMap<&'a Key, BTreeSet<&'a Place>>> {
    let mut indexes = BTreeMap::<_, BTreeSet<_>>::new();
    for known in home.databases.iter().filter(|known| known.agent.is_some()) {
        let Some(database) = Database::open(&known.place)? else { continue };
        let store = home.store_of(known.agent.as_deref());
        for tables in &TABLES {
            let paths = database.distinct(tables.sources, "path")?;
            for key in paths.iter().filter_map(|path| home.owner(store, stem_of(home, path)?)) {
                indexes.entry(key).or_default().insert(&known.place);
            }
        }
    }
    Ok(indexes)
}

pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &KnownDatabase,
    database: &Database,
    dreams: &Dreams,
) -> view::Result<()> {
    let agent = known.agent.as_deref().unwrap_or(&doomed.home.default_agent);
    let store = doomed.home.store_of(Some(agent));
    for tables in &TABLES {
        let mut going = BTreeMap::new();
        for path in tables.paths(database)? {
            let mut jobs = match stem_of(doomed.home, &path).map(|stem| doomed.fate(store, stem)) {
                Some(Fate::Goes(jobs)) => jobs.into_iter().collect(),
                Some(_) => continue,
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

pub(super) fn plan_stale(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &KnownDatabase,
    database: &Database,
    job: JobId,
) -> view::Result<()> {
    let (home, agent) = (doomed.home, known.agent.as_deref().unwrap_or_default());
    if home.obstacle(agent).is_some() {
        return Ok(());
    }
    let files = home.stores.iter().filter(|store| store.serves(agent)).flat_map(|store| &store.files);
    let mut present: HashSet<String> = files.map(|file| file.place.name().into_owned()).collect();
    present
        .extend(database.distinct("session_windows", "session_id")?.iter().map(|id| format!("{id}.jsonl")));
    let is_stale = |path: &String| {
        let is_planned = |stem| matches!(doomed.fate(home.store_of(Some(agent)), stem), Fate::Goes(_));
        stem_of(home, path).is_some_and(|stem| !is_planned(stem))
            && path.rsplit('/').next().is_some_and(|name| !present.contains(name))
    };
    for tables in &TABLES {
        let stale = tables.paths(database)?.into_iter().filter(is_stale);
        tables.delete(plan, database, &stale.map(|path| (path, vec![job])).collect())?;
    }
    Ok(())
}

impl Tables {
    pub(super) fn names(&self) -> [&'static str; 4] {
        [self.sources, self.chunks, self.words, self.embeddings]
    }

    fn paths(&self, database: &Database) -> view::Result<BTreeSet<String>> {
        let paths = [database.distinct(self.sources, "path")?, database.distinct(self.chunks, "path")?];
        Ok(paths.into_iter().flatten().collect())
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
        let mut edit = |jobs: &[JobId], edit| plan.edit_rows(jobs, Stage::Records, &database.place, edit);
        for (path, jobs) in going {
            for table in [self.sources, self.chunks, self.words] {
                if database.has(table) {
                    edit(jobs, RowEdit::delete(table, "path", path));
                }
            }
        }
        let has_vectors = database.has(&format!("{}_rowids", self.vectors));
        let (mut freed, mut used) = (BTreeMap::new(), HashSet::new());
        database.rows(self.chunks, &["path", "id", "hash"], |row| {
            match row.text(0).and_then(|path| going.get(&path)) {
                Some(jobs) => {
                    if let Some(id) = row.text(1).filter(|_| has_vectors) {
                        edit(jobs, RowEdit::DeleteVector { table: self.vectors, id });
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
