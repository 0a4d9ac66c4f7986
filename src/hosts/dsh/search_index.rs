//! The optional search database. A script in DSH's config sets its path, so it is found by its application id.

use std::collections::BTreeSet;

use super::Doomed;
use crate::path::{Place, Site};
use crate::plan::{JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database, Unreadable};

const SEARCH_INDEX: u32 = u32::from_be_bytes(*b"DSHQ");
const LOG_STORE: u32 = u32::from_be_bytes(*b"DSHP");
const SCHEMA: u64 = 8;
/// How deep below a root we look for it.
pub(super) const LEVELS: usize = 2;
const TABLES: [(&str, &str); 2] = [("persisted_docs", "session_id"), ("persisted_sessions", "id")];

pub(super) struct SearchIndex {
    pub place: Place,
    pub ids: BTreeSet<String>,
}

/// DSH's databases, and whether each is a search index: those that `extraRoots` names, and those in the top two
/// levels of its folders and of the home.
pub(super) fn databases(site: &Site) -> view::Result<Vec<(Place, bool)>> {
    let is_top = |folder: &Place| folder.below().iter().count() < LEVELS;
    let mut candidates = view::files_under(&site.root, is_top);
    for extra in &site.extra_roots {
        match view::granted_file(extra)? {
            Some(file) => candidates.push(file),
            None => candidates.extend(view::files_under(extra, is_top)),
        }
    }
    let mut found = Vec::new();
    for place in candidates {
        match application_id(&place)? {
            SEARCH_INDEX => found.push((place, true)),
            LOG_STORE => found.push((place, false)),
            _ => {}
        }
    }
    Ok(found)
}

/// Zero for a file that is no database, or has none.
fn application_id(place: &Place) -> view::Result<u32> {
    let Some(header) = view::sqlite_header(place)? else { return Ok(0) };
    let id = u32::from_be_bytes([header[68], header[69], header[70], header[71]]);
    // Until its first checkpoint, a new database has its application id only in the WAL.
    if id == 0
        && view::size(&place.with_suffix("-wal")) > 0
        && let Some(database) = Database::open(place)?
    {
        return Ok(database.pragma("application_id")? as u32);
    }
    Ok(id)
}

pub(super) fn read(site: &Site) -> view::Result<Vec<SearchIndex>> {
    let mut indexes = Vec::new();
    for (place, is_search_index) in databases(site)? {
        if !is_search_index {
            return Err(Unreadable::unsupported(&place, "it is the SQLite log store of DSH 0.1.1"));
        }
        let Some(database) = Database::open(&place)? else { continue };
        let version = database.pragma("user_version")?;
        if version != SCHEMA {
            return Err(Unreadable::unsupported(
                &place,
                format!("it has schema {version}, and we know {SCHEMA}"),
            ));
        }
        let mut ids = BTreeSet::new();
        for (table, column) in TABLES {
            ids.extend(database.distinct(table, column)?);
        }
        indexes.push(SearchIndex { place, ids });
    }
    Ok(indexes)
}

impl SearchIndex {
    pub(super) fn plan(&self, plan: &mut Plan, doomed: &Doomed) {
        for (id, &job) in self.ids.iter().filter_map(|id| doomed.get_key_value(id)) {
            for (table, column) in TABLES {
                plan.edit_rows(&[job], Stage::Records, &self.place, RowEdit::delete(table, column, id));
            }
        }
        plan.compact(plan.resumed_jobs().collect(), &self.place);
    }

    /// At its next search DSH drops the rows of a log that is gone, and leaves their words in the file.
    pub(super) fn clear_dropped_rows(&self, plan: &mut Plan, logless: &Doomed) {
        let jobs: BTreeSet<JobId> =
            logless.iter().filter(|(id, _)| !self.ids.contains(*id)).map(|(_, &job)| job).collect();
        plan.compact(jobs.into_iter().collect(), &self.place);
    }
}
