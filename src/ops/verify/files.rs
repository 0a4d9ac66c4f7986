//! One pass over the home: which files are searched, and how.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

use super::afterwards::{self, Edited};
use super::findings::{Findings, Spot};
use super::rows::Rows;
use crate::inventory::{JsonStore, Part, Tables, TextPlaces};
use crate::limits::MAX_SEARCHED_FILES;
use crate::ops::text_files::{self, RealPaths};
use crate::parallel;
use crate::path::{Place, Roots};
use crate::plan::{Action, Guard, OWN_FOLDER, is_abandoned_temp};
use crate::search::{Content, Hits};
use crate::view::{self, FileKind, OpenFolders};

/// In a folder of installed code, these are the code.
const CODE: [&str; 12] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "map", "node", "wasm", "py", "pack"];

/// What the inventory and the plan say of each place, by its real path.
pub(super) struct Pass<'a> {
    rows: Rows<'a>,
    real: RealPaths,
    /// What goes, what is our own, and unless all is searched, what is a survivor's.
    passed_over: HashSet<OsString>,
    survivors: HashMap<OsString, &'a Part>,
    edits: HashMap<OsString, Vec<&'a Action>>,
    stores: HashMap<OsString, &'a JsonStore>,
    databases: HashMap<OsString, &'a Tables>,
}

pub(super) struct Outcome {
    pub findings: Findings,
    pub edited: Vec<Edited>,
    pub files: u64,
}

impl<'a> Pass<'a> {
    pub(super) fn new(rows: Rows<'a>, roots: &Roots, places: &TextPlaces) -> Self {
        let (real, inventory) = (RealPaths::new(roots), rows.going.inventory());
        let (mut passed_over, mut survivors) =
            (HashSet::from([real.of(&roots.root.at(OWN_FOLDER))]), HashMap::new());
        let mut edits = HashMap::<_, Vec<_>>::new();
        for step in &rows.plan.steps {
            match step.action.is_removal() {
                true => _ = passed_over.insert(real.of(&step.place)),
                false => edits.entry(real.of(&step.place)).or_default().push(&step.action),
            }
        }
        // We may hold it ourselves.
        passed_over.extend(rows.plan.guards.iter().filter_map(Guard::database).map(|lock| real.of(lock)));
        for part in inventory.parts.iter().filter(|part| rows.going.surviving_owner(&part.mark).is_some()) {
            match rows.takes_survivors {
                true => _ = survivors.insert(real.of(&part.place), part),
                false => _ = passed_over.insert(real.of(&part.place)),
            }
        }
        passed_over.extend(places.repeats.iter().filter(|_| !rows.takes_survivors).map(|it| real.of(it)));
        let stores = inventory.json_stores.iter().map(|store| (real.of(&store.place), store)).collect();
        let databases = inventory.databases.iter().map(|tables| (real.of(&tables.place), tables)).collect();
        Self { rows, real, passed_over, survivors, edits, stores, databases }
    }

    pub(super) fn run(&self, roots: &Roots, places: &TextPlaces) -> Outcome {
        let most = if self.rows.takes_survivors { usize::MAX } else { MAX_SEARCHED_FILES };
        let folders = Mutex::new(Vec::new());
        let enter = |folder: &Place, path: &OsString| {
            let mut folders = folders.lock().expect("no walk panics");
            folders.extend((!self.passed_over.contains(path)).then(|| folder.clone()));
            !self.passed_over.contains(path) && folders.len() <= most
        };
        let found = text_files::walk(self.rows.home, roots, (places, &self.real), enter);
        let (mut findings, mut files) = (Findings::default(), Vec::new());
        let is_code = |file: &Place| {
            file.below().extension().is_some_and(|it| CODE.iter().any(|code| it == *code))
                && places
                    .installed
                    .iter()
                    .any(|it| it.base() == file.base() && file.below().starts_with(it.below()))
        };
        for file in found {
            match file {
                Ok((file, _)) if self.passed_over.contains(&self.real.of(&file)) || is_code(&file) => {}
                Ok(file) => files.push(file),
                // The temp directory is everyone's, and a link is not followed.
                Err(error) if error.is_link() || (!error.may_pass && roots.is_temp(&error.place)) => {}
                Err(error) => findings.note(Err(error)),
            }
        }
        let folders = folders.into_inner().expect("no walk panics");
        findings.are_incomplete |= folders.len() > most || files.len() > most;
        files.truncate(most);
        for place in folders.iter().chain(files.iter().map(|(file, _)| file)) {
            findings.add(self.spot(place), self.rows.terms.in_file_name(&place.name()));
        }
        let mut outcome = Outcome { findings, edited: Vec::new(), files: 0 };
        for (findings, searched) in parallel::map_with(&files, |folders, (file, kind)| {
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
            Content::Text if steps.is_some() || store.is_some() => {
                let survivors = store.map(|store| self.survivors_members(store)).unwrap_or_default();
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
