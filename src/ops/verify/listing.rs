//! Which files and folders a search takes: all but what goes, what is code and, by default, what is a survivor's.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::Mutex;

use super::findings::Findings;
use crate::inventory::{Going, Home, Part};
use crate::limits::MAX_SEARCHED_FILES;
use crate::ops::text_files::{self, RealPaths};
use crate::path::{Place, Roots};
use crate::plan::{Guard, OWN_FOLDER, Plan};
use crate::view::FileKind;

/// In a folder of installed code, these are the code.
const CODE: [&str; 12] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "map", "node", "wasm", "py", "pack"];

pub(super) struct Listing<'a> {
    pub real: RealPaths,
    pub files: Vec<(Place, FileKind)>,
    pub folders: Vec<Place>,
    /// The survivors' parts by their real paths, if they are searched.
    pub survivors: HashMap<OsString, &'a Part>,
    /// What could not be listed.
    pub findings: Findings,
}

pub(super) fn list<'a>(
    home: &dyn Home,
    roots: &Roots,
    (going, plan): (&'a Going, &Plan),
    takes_survivors: bool,
) -> Listing<'a> {
    let (real, places, parts) = (RealPaths::new(roots), home.text_places(), &going.inventory().parts);
    let (mut passed_over, mut survivors) = (HashSet::with_capacity(parts.len()), HashMap::new());
    passed_over.insert(real.of(&roots.root.at(OWN_FOLDER)));
    passed_over.extend(plan.steps.iter().filter(|it| it.action.is_removal()).map(|it| real.of(&it.place)));
    // We may hold it ourselves.
    passed_over.extend(plan.guards.iter().filter_map(Guard::database).map(|lock| real.of(lock)));
    for part in parts.iter().filter(|part| going.surviving_owner(&part.mark).is_some()) {
        match takes_survivors {
            true => _ = survivors.insert(real.of(&part.place), part),
            false => _ = passed_over.insert(real.of(&part.place)),
        }
    }
    passed_over.extend(places.repeats.iter().filter(|_| !takes_survivors).map(|it| real.of(it)));

    let most = if takes_survivors { usize::MAX } else { MAX_SEARCHED_FILES };
    let folders = Mutex::new(Vec::new());
    let enter = |folder: &Place| {
        let mut folders = folders.lock().expect("no walk panics");
        folders.push(folder.clone());
        folders.len() <= most
    };
    let is_code = |file: &Place| {
        file.below().extension().is_some_and(|it| CODE.iter().any(|code| it == *code))
            && places
                .installed
                .iter()
                .any(|it| it.base() == file.base() && file.below().starts_with(it.below()))
    };
    let (mut findings, mut files) = (Findings::default(), Vec::new());
    for file in text_files::walk(home, roots, (&places, &real), &passed_over, enter) {
        match file {
            Ok((file, _)) if is_code(&file) => {}
            Ok(file) => files.push(file),
            // The temp directory is everyone's, and a link is not followed.
            Err(error) if error.is_link() || (!error.may_pass && roots.is_temp(&error.place)) => {}
            Err(error) => findings.note(Err(error)),
        }
    }
    let folders = folders.into_inner().expect("no walk panics");
    findings.are_incomplete |= folders.len() > most || files.len() > most;
    files.truncate(most);
    Listing { real, files, folders, survivors, findings }
}
