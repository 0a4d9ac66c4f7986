//! `usage`: every file of a home, counted once under the kind of place that it is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use crate::inventory::{Home, Ledger, Mark, Tables};
use crate::parallel;
use crate::path::{Place, Roots};
use crate::view::{self, Database, FileKind, OpenFolders};
use crate::wire::{UsagePart, UsagePlace, UsageReply, What, Why};

const LARGEST: usize = 3;
const DATABASE_ENDINGS: [&str; 2] = [".sqlite", ".db"];

/// Files and folders, each with its kind and whether it is a listed conversation's.
type Kinds = HashMap<PathBuf, (What, bool)>;

pub(crate) fn usage(home: &dyn Home, roots: &Roots) -> UsageReply {
    let (kinds, mut unreadable) = (kinds(home, roots), Vec::new());
    let found = tops(home, roots).into_iter().flat_map(|top| view::walk(&top, |_| true));
    let found = found.filter_map(|found| found.map_err(|error| unreadable.push(error)).ok());
    let files = Vec::from_iter(found.filter(|(_, kind)| *kind == FileKind::File).map(|(file, _)| file));
    let stamps = parallel::map_with(&files, |folders: &mut OpenFolders, file| folders.stamp(file));

    let (mut parts, mut seen) = (BTreeMap::<What, (UsagePart, HashMap<PathBuf, u64>)>::new(), HashSet::new());
    for (file, stamp) in files.iter().zip(stamps) {
        // A hard link takes no room, and one top may lie in another.
        let stamp = stamp.map_err(|error| unreadable.push(error)).ok().flatten();
        let Some(bytes) = stamp.filter(|stamp| seen.insert(*stamp)).map(|stamp| stamp.len) else { continue };
        let (what, is_listed) = kind_of(file, &kinds);
        let (part, places) = parts.entry(what).or_default();
        (part.bytes, part.files) = (part.bytes + bytes, part.files + 1);
        part.listed += if is_listed { bytes } else { 0 };
        *places
            .entry(file.base().components().chain(file.below().components().take(1)).collect())
            .or_default() += bytes;
    }
    let databases = home.inventory().databases.iter().filter(|it| !it.is_derived);
    let rows =
        databases.filter_map(|tables| listed_rows(home, tables).map_err(|error| unreadable.push(error)).ok());
    let rows: u64 = rows.sum();
    parts.entry(What::Database).and_modify(|(part, _)| part.listed = part.bytes.min(part.listed + rows));

    let finish = |(what, (part, places)): (What, (UsagePart, HashMap<PathBuf, u64>))| {
        let mut places = Vec::from_iter(places.into_iter().map(|(path, bytes)| (Reverse(bytes), path)));
        places.sort();
        let place =
            |(Reverse(bytes), path): (_, PathBuf)| UsagePlace { path: path.display().to_string(), bytes };
        UsagePart { what, largest: places.into_iter().take(LARGEST).map(place).collect(), ..part }
    };
    let mut parts = Vec::from_iter(parts.into_iter().map(finish));
    parts.sort_by_key(|part| Reverse(part.bytes));
    let bytes = parts.iter().map(|part| part.bytes).sum();
    UsageReply { bytes, parts, unreadable: view::once_each(unreadable), ..UsageReply::default() }
}

/// The granted folders, and whatever else of the host's lies outside them. Not the temp folder, which is everyone's.
fn tops(home: &dyn Home, roots: &Roots) -> Vec<Place> {
    let (inventory, granted) = (home.inventory(), || [&roots.root].into_iter().chain(&roots.extra_roots));
    let parts = inventory.parts.iter().map(|part| part.place.clone());
    let stores = inventory.json_stores.iter().map(|store| store.place.clone());
    let databases =
        inventory.databases.iter().flat_map(|it| ["", "-wal", "-shm"].map(|end| it.place.with_suffix(end)));
    let known = home.text_places().tops.into_iter().chain(parts).chain(stores).chain(databases);
    // An extra root may be a file.
    let as_entry = |top: &Place| Some(top.outside(top.base().parent()?).listed(top.base().file_name()?));
    let folders =
        granted().filter_map(|top| if top.base().is_file() { as_entry(top) } else { Some(top.clone()) });
    folders.chain(known.filter(|place| granted().all(|top| top.base() != place.base()))).collect()
}

/// The more exact come later, and win.
fn kinds(home: &dyn Home, roots: &Roots) -> Kinds {
    let (inventory, places, mut kinds) = (home.inventory(), home.text_places(), Kinds::new());
    let mut add = |place: &Place, what| _ = kinds.insert(place.path(), (what, false));
    places.tops.iter().filter(|top| roots.is_temp(top)).for_each(|top| add(top, What::Temp));
    for top in [&roots.root].into_iter().chain(&roots.extra_roots) {
        home.shared_places().iter().for_each(|(name, what)| add(&top.at(name), *what));
    }
    for (place, why) in &places.left_alone {
        match why {
            Why::Log => add(place, What::Log),
            Why::Note => add(place, What::Memory),
            _ => {}
        }
    }
    inventory.json_stores.iter().for_each(|store| add(&store.place, store.what));
    inventory.databases.iter().for_each(|database| add(&database.place, What::Database));
    kinds.extend(inventory.parts.iter().map(|it| (it.place.path(), (it.what, is_listed(home, &it.mark)))));
    kinds
}

fn kind_of(file: &Place, kinds: &Kinds) -> (What, bool) {
    let (path, name) = (file.path(), file.name());
    let name = ["-wal", "-shm", "-journal"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    match path.ancestors().find_map(|it| kinds.get(it)) {
        Some(&kind @ (_, true)) => kind,
        _ if DATABASE_ENDINGS.iter().any(|end| name.ends_with(end)) => (What::Database, false),
        kind => kind.copied().unwrap_or_default(),
    }
}

fn is_listed(ledger: &dyn Ledger, mark: &Mark) -> bool {
    ledger
        .owners(mark)
        .iter()
        .any(|name| ledger.inventory().sessions.get(name).is_some_and(|it| it.is_listed))
}

fn listed_rows(ledger: &dyn Ledger, tables: &Tables) -> view::Result<u64> {
    let (Some(database), mut bytes) = (Database::open(&tables.place)?, 0) else { return Ok(0) };
    for table in tables.tables.iter().filter(|table| !table.sized.is_empty()) {
        database.sizes((table.name, table.column), table.sized, None, |value, size| {
            if is_listed(ledger, &ledger.mark_of_row(tables, table, &value)) {
                bytes += size;
            }
        })?;
    }
    Ok(bytes)
}
