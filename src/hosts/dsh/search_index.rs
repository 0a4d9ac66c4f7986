//! The optional search database. A script in DSH's config sets its path, so it is found by its application id.

use std::io::Read;

use crate::hosts::kit::*;

const SEARCH_INDEX: u32 = u32::from_be_bytes(*b"DSHQ");
const LOG_STORE: u32 = u32::from_be_bytes(*b"DSHP");
const SCHEMA: u64 = 8;
/// How deep below a root we look for it.
const LEVELS: usize = 2;
const TABLES: &[Table] = &[
    Table::new("persisted_docs", "session_id", Marks::Session, Stage::Record).holding(Holds::Text, &[]),
    Table::new("persisted_sessions", "id", Marks::Session, Stage::Record).holding(Holds::Text, &[]),
];

/// DSH's databases, and whether each is a search index: those that a patch or `extraRoots` names, and those in the
/// top two levels of its folders and of the home.
pub(super) fn databases(roots: &Roots, named: &[Place]) -> Vec<view::Result<(Place, bool)>> {
    let is_top = |folder: &Place| folder.below().iter().count() < LEVELS;
    let (mut candidates, mut found) = (view::files_under(&roots.root, is_top), Vec::new());
    for extra in &roots.extra_roots {
        match view::granted_file(extra) {
            Ok(Some(file)) => candidates.push(file),
            Ok(None) => candidates.extend(view::files_under(extra, is_top)),
            Err(error) => found.push(Err(error)),
        }
    }
    candidates.extend(named.iter().filter(|place| place.split().is_some()).cloned());
    let mut seen = BTreeSet::new();
    for place in candidates.into_iter().filter(|place| seen.insert(place.path())) {
        let is_named = || named.iter().any(|named| named.path() == place.path());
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

pub(super) fn describe(place: Place) -> Tables {
    Tables {
        place,
        agent: None,
        shared_with: Vec::new(),
        tables: TABLES,
        accounted_for: Vec::new(),
        followers: Vec::new(),
        is_derived: true,
        is_cache: true,
        keeps_deleted_bytes: false,
    }
}

/// The sessions that have rows in it.
pub(super) fn ids(place: &Place, is_search_index: bool) -> view::Result<Vec<String>> {
    if !is_search_index {
        return Err(Unreadable::unsupported(place, "it is the SQLite log store of DSH 0.1.1"));
    }
    let Some(database) = Database::open(place)? else { return Ok(Vec::new()) };
    let version = database.pragma("user_version")?;
    if version != SCHEMA {
        return Err(Unreadable::unsupported(place, format!("it has schema {version}, and we know {SCHEMA}")));
    }
    let ids = TABLES.iter().map(|table| database.distinct(table.name, table.column));
    Ok(ids.collect::<view::Result<Vec<_>>>()?.concat())
}
