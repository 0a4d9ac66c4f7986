//! The optional search database. A script in DSH's config sets its path, so it is found by its application id.

use std::collections::BTreeSet;
use std::io::Read;

use super::Doomed;
use super::layout::{Layout, Part};
use crate::path::{Place, Site};
use crate::plan::{JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database, Unreadable};
use crate::wire::Reason;

const SEARCH_INDEX: u32 = u32::from_be_bytes(*b"DSHQ");
const LOG_STORE: u32 = u32::from_be_bytes(*b"DSHP");
const SCHEMA: u64 = 8;
/// How deep below a root we look for it.
const LEVELS: usize = 2;
const TABLES: [(&str, &str); 2] = [("persisted_docs", "session_id"), ("persisted_sessions", "id")];

pub(super) struct SearchIndex {
    pub place: Place,
    pub ids: BTreeSet<String>,
}

/// DSH's databases, and whether each is a search index: those that a patch or `extraRoots` names, and those in the
/// top two levels of its folders and of the home.
pub(super) fn databases(site: &Site, layout: &Layout) -> Vec<view::Result<(Place, bool)>> {
    let is_top = |folder: &Place| folder.below().iter().count() < LEVELS;
    let (mut candidates, mut found) = (view::files_under(&site.root, is_top), Vec::new());
    for extra in &site.extra_roots {
        match view::granted_file(extra) {
            Ok(Some(file)) => candidates.push(file),
            Ok(None) => candidates.extend(view::files_under(extra, is_top)),
            Err(error) => found.push(Err(error)),
        }
    }
    candidates.extend(layout.places(Part::Search).filter(|place| place.split().is_some()).cloned());
    let mut seen = BTreeSet::new();
    for place in candidates.into_iter().filter(|place| seen.insert(place.path())) {
        let is_named = || layout.places(Part::Search).any(|named| named.path() == place.path());
        match application_id(&place) {
            Ok(Some(SEARCH_INDEX)) if !view::is_whole_pages(view::size(&place)) => {
                found.push(Err(Unreadable::new(&place, "it ends in the middle of a page")));
            }
            Ok(Some(id @ (SEARCH_INDEX | LOG_STORE))) => found.push(Ok((place, id == SEARCH_INDEX))),
            Ok(None) if is_named() && view::size(&place) > 0 => {
                found.push(Err(Unreadable::new(&place, "it is not a database")));
            }
            Ok(_) => {}
            Err(error) => found.push(Err(error)),
        }
    }
    found
}

/// `None` for a file that does not start as a database. Its length is not asked, since it may be cut short.
fn application_id(place: &Place) -> view::Result<Option<u32>> {
    let mut header = Vec::new();
    // A smaller file may be a lock that we must not open.
    if view::stamp(place)?.is_some_and(|stamp| stamp.len >= 512) {
        view::read_raw(place, |file| file.take(72).read_to_end(&mut header))?;
    }
    let Some(&id) = header.last_chunk().filter(|_| header.starts_with(b"SQLite format 3\0")) else {
        return Ok(None);
    };
    let id = u32::from_be_bytes(id);
    // Until its first checkpoint, a new database has its application id only in the WAL.
    if id == 0
        && view::size(&place.with_suffix("-wal")) > 0
        && let Some(database) = Database::open(place)?
    {
        return Ok(Some(database.pragma("application_id")? as u32));
    }
    Ok(Some(id))
}

/// The indexes, and those that cannot be read. DSH rebuilds an index, so a damaged one refuses nothing.
pub(super) fn read(site: &Site, layout: &Layout) -> view::Result<(Vec<SearchIndex>, Vec<Unreadable>)> {
    let (mut indexes, mut unread) = (Vec::new(), Vec::new());
    for found in databases(site, layout) {
        match found.and_then(|(place, is_search_index)| SearchIndex::read(place, is_search_index)) {
            Ok(index) => indexes.extend(index),
            Err(error) if matches!(error.reason, Reason::UnsupportedVersion | Reason::Busy) => {
                return Err(error);
            }
            Err(error) => unread.push(error),
        }
    }
    Ok((indexes, unread))
}

impl SearchIndex {
    fn read(place: Place, is_search_index: bool) -> view::Result<Option<Self>> {
        if !is_search_index {
            return Err(Unreadable::unsupported(&place, "it is the SQLite log store of DSH 0.1.1"));
        }
        let Some(database) = Database::open(&place)? else { return Ok(None) };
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
        Ok(Some(Self { place, ids }))
    }

    pub(super) fn plan(&self, plan: &mut Plan, doomed: &Doomed) {
        for (id, &job) in self.ids.iter().filter_map(|id| doomed.get_key_value(id)) {
            for (table, column) in TABLES {
                plan.edit_rows(&[job], Stage::Records, &self.place, RowEdit::delete(table, column, id));
            }
        }
        plan.compact(interrupted_jobs(plan), &self.place);
    }

    /// At its next search DSH drops the rows of a log that is gone, and leaves their words in the file.
    pub(super) fn clear_dropped_rows(&self, plan: &mut Plan, logless: &Doomed) {
        let jobs: BTreeSet<JobId> =
            logless.iter().filter(|(id, _)| !self.ids.contains(*id)).map(|(_, &job)| job).collect();
        plan.compact(jobs.into_iter().collect(), &self.place);
    }
}

/// The jobs whose killed run may have deleted rows and left their words. Dropping an intent does not undo that.
pub(super) fn interrupted_jobs(plan: &Plan) -> Vec<JobId> {
    (0..plan.jobs.len()).filter(|&job| plan.jobs[job].resumes || plan.jobs[job].abandons).collect()
}
