//! Every file that `find` and `redact` read, and the folders that they leave out.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::text_files::{self, RealPaths};
use crate::inventory::{Contents, Holding, Home};
use crate::path::{Place, Roots};
use crate::view::{self, FileKind, Unreadable};
use crate::wire::What;

#[derive(Default)]
pub(super) struct WholeHome {
    pub files: Vec<Place>,
    pub folders: Vec<Place>,
    /// Those that lead to something that is not searched under another name.
    pub links: Vec<Place>,
    pub skipped: BTreeSet<String>,
    pub unreadable: Vec<Unreadable>,
}

/// The host's own description, with the files of each project that it loads into prompts.
pub(super) fn contents(home: &dyn Home, roots: &Roots) -> Contents {
    let mut contents = home.contents();
    let projects = home.inventory().sessions.values().filter_map(|session| session.project.as_deref());
    // Asking for a share that is not connected can take a minute.
    let is_local = |project: &&str| {
        let path = dunce::simplified(Path::new(project));
        path.is_absolute() && !path.to_string_lossy().starts_with(r"\\")
    };
    for project in BTreeSet::from_iter(projects).into_iter().filter(is_local) {
        let folder = roots.root.outside(project.as_ref()).unnoted();
        let files = contents.in_projects.iter().map(|name| folder.at(name));
        contents.add(Holding::Settings, Vec::from_iter(files.filter(|file| file.path().is_file())));
    }
    contents
}

/// It enters none of `others`, which are another host's to search.
pub(super) fn list(home: &dyn Home, roots: &Roots, contents: &Contents, others: &[Place]) -> WholeHome {
    let (mut places, real) = (home.text_places(), RealPaths::new(roots));
    let settings = Vec::from_iter(contents.holding(|it| it == Holding::Settings));
    places.skipped.append(&mut places.installed);
    places.skipped.retain(|place| !settings.contains(&place));
    places.tops.extend(settings.iter().copied().cloned());
    let folders = Mutex::new(Vec::new());
    let enter = |folder: &Place| {
        folders.lock().expect("no walk panics").push(folder.clone());
        true
    };
    let passed_over = HashSet::from_iter(others.iter().map(|root| real.of(root)));
    let mut whole = WholeHome::default();
    for found in text_files::walk(home, roots, (&places, &real), &passed_over, enter) {
        match found {
            Ok((file, FileKind::File)) => whole.files.push(file),
            Ok((link, FileKind::Link)) => whole.links.push(link),
            Ok(_) => {}
            Err(error) => whole.unreadable.push(error),
        }
    }
    whole.folders = folders.into_inner().expect("no walk panics");
    let is_part = |place: &Place| home.inventory().parts.iter().any(|part| part.place == *place);
    let code = whole.folders.iter().filter(|it| it.name() == "node_modules" && !is_part(it));
    let skipped = places.skipped.iter().filter(|it| view::may_exist(&it.unnoted())).chain(code);
    whole.skipped = skipped.map(Place::to_string).collect();
    // The host's own, such as the one to its latest log. They have no text, wherever they lead.
    let pointers = home.inventory().parts.iter().filter(|part| part.what == What::Pointer);
    if !whole.links.is_empty() {
        let pointers = HashSet::<_>::from_iter(pointers.map(|part| &part.place));
        let has_expired = |link: &Place| roots.is_temp(link) && matches!(link.path().try_exists(), Ok(false));
        whole.links.retain(|link| !pointers.contains(link) && !has_expired(link));
    }
    whole.follow_links(&real, &settings);
    whole
}

impl WholeHome {
    /// Settings are often links into a folder of dotfiles. Those to files are read, and those to folders skipped.
    fn follow_links(&mut self, real: &RealPaths, settings: &[&Place]) {
        if self.links.is_empty() {
            return;
        }
        let searched = HashSet::<_>::from_iter(self.files.iter().chain(&self.folders).map(|it| real.of(it)));
        let settings = Vec::<PathBuf>::from_iter(settings.iter().map(|it| it.path()));
        for link in std::mem::take(&mut self.links) {
            let is_setting = settings.iter().any(|setting| link.path().starts_with(setting));
            match view::followed(&link).unwrap_or_default() {
                Some(target) if searched.contains(target.path().as_os_str()) => {}
                Some(target) if is_setting && target.path().is_file() => self.files.push(target),
                // A socket, such as a daemon's, or a device stores nothing.
                Some(target) if matches!(view::kind(&target), Ok(Some(FileKind::Special))) => {}
                _ if is_setting => _ = self.skipped.insert(link.to_string()),
                _ => self.links.push(link),
            }
        }
    }
}
