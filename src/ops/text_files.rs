//! Every file in which a host may keep text, each under one name.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::inventory::{Cells, Home, Ledger, Name, Tables, TextPlaces};
use crate::path::{Place, Roots};
use crate::view::{self, FileKind};

/// Tells places apart by where they really are. One root may lie in another, or be a link into it.
pub(super) struct RealPaths(HashMap<PathBuf, PathBuf>);

impl RealPaths {
    pub(super) fn new(roots: &Roots) -> Self {
        let bases = [&roots.root].into_iter().chain(&roots.temp_dirs).chain(&roots.extra_roots);
        Self(bases.filter_map(|base| Some((base.path(), view::real_path(&base.unnoted())?))).collect())
    }

    pub(super) fn of(&self, place: &Place) -> OsString {
        let base = self.0.iter().find(|(given, _)| given.as_os_str() == place.base().as_os_str());
        let base: &Path = base.map_or(place.base(), |(_, real)| real);
        if place.below().as_os_str().is_empty() { base.into() } else { base.join(place.below()).into() }
    }
}

/// Each file and each place that could not be listed. It leaves out the real paths in `passed_over`, and enters no
/// folder that is skipped, or that `enter` declines.
pub(super) fn walk(
    home: &dyn Home,
    roots: &Roots,
    (places, real): (&TextPlaces, &RealPaths),
    passed_over: &HashSet<OsString>,
    enter: impl Fn(&Place) -> bool,
) -> Vec<view::Result<(Place, FileKind)>> {
    let inventory = home.inventory();
    let skipped: HashSet<OsString> = places.skipped.iter().map(|folder| real.of(folder)).collect();
    let stores = inventory.json_stores.iter().map(|store| &store.place);
    let known = inventory.parts.iter().map(|part| &part.place).chain(stores);
    let known = known.chain(inventory.databases.iter().map(|database| &database.place));
    // The config can put a store in a folder that is skipped.
    let is_skipped = |place: &Place| {
        places.skipped.iter().any(|it| it.base() == place.base() && place.below().starts_with(it.below()))
    };
    let outside = known.filter(|place| place.base() != roots.root.base() || is_skipped(place));
    let extra = roots.extra_roots.iter().filter(|extra| !skipped.contains(&real.of(extra)));
    let enter = |folder: &Place| {
        let path = real.of(folder);
        // A session may have any name.
        let is_code =
            || folder.name() == "node_modules" && inventory.parts.iter().all(|it| it.place != *folder);
        !skipped.contains(&path) && !passed_over.contains(&path) && enter(folder) && !is_code()
    };
    let tops = [&roots.root].into_iter().chain(&places.tops).chain(outside).chain(extra).map(Place::unnoted);
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for top in tops.filter(|top| top.split().is_none() || !is_folder(top) || enter(top)) {
        let is_new = |found: &view::Result<(Place, _)>| {
            let path = found.as_ref().ok().map(|(it, _)| real.of(it));
            path.is_none_or(|path| {
                !passed_over.contains(&path) && !skipped.contains(&path) && seen.insert(path)
            })
        };
        found.extend(view::walk(&top, enter).into_iter().filter(is_new));
    }
    found
}

fn is_folder(place: &Place) -> bool {
    matches!(view::kind(place), Ok(Some(FileKind::Folder)))
}

/// The conversations that a row's described columns name.
pub(super) fn owners_of_row(ledger: &dyn Ledger, database: &Tables, table: &str, cell: Cells) -> Vec<Name> {
    let columns = database.tables.iter().filter(|known| known.name == table);
    let marks = columns.filter_map(|table| Some(ledger.mark_of_row(database, table, &cell(table.column)?)));
    marks.flat_map(|mark| ledger.owners(&mark)).collect()
}

/// The same or, where none does or we do not know the database, the host's guess.
pub(super) fn likely_owners_of_row(
    home: &dyn Home,
    database: Option<&Tables>,
    table: &str,
    cell: Cells,
) -> Vec<Name> {
    let described =
        database.map(|it| owners_of_row(home, it, table, cell)).filter(|owners| !owners.is_empty());
    let guessed = || home.guess_owner_of_row(database.and_then(|it| it.agent.as_deref()), cell);
    described.unwrap_or_else(|| Vec::from_iter(guessed()))
}
