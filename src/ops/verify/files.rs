//! One pass over the listed files: how each is searched.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use super::afterwards::{self, Edited};
use super::findings::{Findings, Spot};
use super::listing::Listing;
use super::rows::Rows;
use crate::inventory::{HistoryLine, JsonStore, Part, Tables};
use crate::ops::history;
use crate::ops::text_files::RealPaths;
use crate::parallel;
use crate::path::Place;
use crate::plan::{Action, is_abandoned_temp};
use crate::search::{Content, Hits};
use crate::view::{self, FileKind, OpenFolders};

/// What the inventory and the plan say of each place, by its real path.
struct Pass<'a> {
    rows: Rows<'a>,
    real: RealPaths,
    survivors: HashMap<OsString, &'a Part>,
    edits: HashMap<OsString, Vec<&'a Action>>,
    stores: HashMap<OsString, &'a JsonStore>,
    databases: HashMap<OsString, &'a Tables>,
    /// For each history with no marks, what cuts out the survivors' lines that would be hits.
    histories: HashMap<OsString, Vec<Action>>,
}

pub(super) struct Outcome {
    pub findings: Findings,
    pub edited: Vec<Edited>,
    pub files: u64,
}

pub(super) fn search<'a>(rows: Rows<'a>, listing: Listing<'a>) -> Outcome {
    let Listing { real, files, folders, survivors, mut findings } = listing;
    let (inventory, mut edits) = (rows.going.inventory(), HashMap::<_, Vec<_>>::new());
    for step in rows.plan.steps.iter().filter(|step| !step.action.is_removal()) {
        edits.entry(real.of(&step.place)).or_default().push(&step.action);
    }
    let stores = inventory.json_stores.iter().map(|store| (real.of(&store.place), store)).collect();
    let databases = inventory.databases.iter().map(|tables| (real.of(&tables.place), tables)).collect();
    let (mut histories, matcher) = (HashMap::<_, Vec<_>>::new(), &rows.terms.matcher);
    let has_hit = |line: &HistoryLine| {
        let mut hits = Hits::new();
        matcher.in_bytes(&line.edit.text, &mut hits);
        !rows.takes_survivors && !hits.is_empty()
    };
    for (place, cut) in history::survivors_lines(rows.home, rows.going, has_hit) {
        histories.entry(real.of(&place)).or_default().push(cut);
    }
    let pass = Pass { rows, real, survivors, edits, stores, databases, histories };
    for place in folders.iter().chain(files.iter().map(|(file, _)| file)) {
        let hits = pass.rows.terms.in_file_name(&place.name());
        if !hits.is_empty() {
            findings.add(pass.spot(place), hits);
        }
    }
    pass.run(&files, findings)
}

impl Pass<'_> {
    fn run(&self, files: &[(Place, FileKind)], findings: Findings) -> Outcome {
        let mut outcome = Outcome { findings, edited: Vec::new(), files: 0 };
        for (findings, searched) in parallel::map_with(files, |folders, (file, kind)| {
            let mut findings = Findings::default();
            let searched = self.search(folders, file, *kind, &mut findings);
            // A file that went meanwhile has nothing.
            let searched = searched.map_err(|error| findings.note(Err(error))).unwrap_or(Some(None));
            (findings, searched)
        }) {
            outcome.findings.absorb(findings);
            outcome.files += u64::from(searched.is_some());
            outcome.edited.extend(searched.flatten());
        }
        outcome
    }

    fn spot(&self, place: &Place) -> Spot {
        let (path, mut spot) = (self.real.of(place), Spot::file(place));
        if let Some(part) =
            Path::new(&path).ancestors().take(3).find_map(|it| self.survivors.get(it.as_os_str()))
        {
            (spot.survivor, spot.what) = (self.rows.going.surviving_owner(&part.mark), part.what);
        }
        Spot { what: self.stores.get(&path).map_or(spot.what, |store| store.what), ..spot }
    }

    /// `None` if there was nothing to read. Otherwise also what to look at again, if the plan edits it.
    fn search(
        &self,
        folders: &mut OpenFolders,
        file: &Place,
        kind: FileKind,
        findings: &mut Findings,
    ) -> view::Result<Option<Option<Edited>>> {
        let (path, scanner, mut hits) = (self.real.of(file), self.rows.scanner, Hits::new());
        let (steps, store) = (self.edits.get(&path), self.stores.get(&path));
        // The engine removes these from each folder in which it rewrites a file.
        let is_swept = || self.edits.keys().any(|it| Path::new(it).parent() == Path::new(&path).parent());
        let read = match Content::of(folders, file, kind)? {
            Content::Nothing => return Ok(None),
            _ if is_abandoned_temp(&file.name()) && is_swept() => return Ok(None),
            Content::Database => match self.databases.get(&path) {
                Some(known) => self
                    .rows
                    .in_known(known, findings)
                    .map(|()| steps.map(|_| Edited::Database(file.clone()))),
                None => self.rows.in_unknown(file, findings).map(|()| None),
            },
            Content::Text if steps.is_some() || store.is_some() || self.histories.contains_key(&path) => {
                let survivors = store.map(|store| self.survivors_members(store));
                let survivors = survivors.or(self.histories.get(&path).cloned()).unwrap_or_default();
                let edited = afterwards::in_rest(
                    scanner,
                    file,
                    steps.map_or(&[], Vec::as_slice),
                    survivors,
                    &mut hits,
                );
                edited.map(|edited| steps.map(|_| edited))
            }
            Content::Text => {
                folders.open(file)?.map_or(Ok(()), |file| scanner.file(&file, &mut hits)).map(|()| None)
            }
        };
        if !hits.is_empty() {
            findings.add(self.spot(file), hits);
        }
        read.map(Some)
    }

    fn survivors_members(&self, store: &JsonStore) -> Vec<Action> {
        let own = store
            .members
            .iter()
            .filter(|(name, _)| !self.rows.takes_survivors && self.rows.going.survives(name));
        own.map(|(_, selector)| Action::DropJson {
            selector: selector.clone(),
            outline: store.outline.clone(),
        })
        .collect()
    }
}
