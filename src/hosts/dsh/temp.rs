//! Tool output that was too large for a log: spill folders and subprocess logs in the temp directory.

use super::layout::{Content, Layout};
use super::log_folders::LogFolders;
use super::{ids, root};
use crate::hosts::kit::*;

#[derive(Default)]
pub(super) struct TempFiles {
    /// Each `dsh-spill-*/session-<hash>` folder, with the files in it.
    pub spills: BTreeMap<Place, Vec<Place>>,
    pub subprocess_logs: Vec<Place>,
    /// Each `dsh-*` folder that we may read.
    pub runs: Vec<Place>,
    /// This user's other homes, which write to the same temp directory. Ours may be a copy of one.
    pub neighbours: Vec<LogFolders>,
    /// Folders that cannot be listed, and may hold any session's.
    pub unread: Vec<Unreadable>,
    /// The same, but most likely another user's. They count only for a session that owns or names them.
    pub closed: Vec<Unreadable>,
}

impl TempFiles {
    pub(super) fn read(roots: &Roots, layout: &Layout) -> Self {
        let inside = |folder: &Place, prefix: &str, unread: &mut Vec<Unreadable>| {
            let found = view::places_in(folder, |entry| entry.text().starts_with(prefix));
            found.map_err(|error| unread.push(error)).unwrap_or_default()
        };
        let mut files = Self::default();
        let runs: Vec<Place> =
            roots.temp_dirs.iter().flat_map(|temp| inside(temp, "dsh-", &mut files.unread)).collect();
        for folder in runs.iter().filter(|folder| folder.name().starts_with("dsh-subprocess-")) {
            files.subprocess_logs.extend(inside(folder, "dsh-subprocess-", &mut files.closed));
        }
        let is_spill =
            |entry: &DirEntry| entry.kind == FileKind::Folder && entry.text().starts_with("session-");
        let usual = runs.iter().filter(|folder| folder.name().starts_with("dsh-spill-"));
        for folder in usual.chain(layout.places(Content::Spills)) {
            let unread = if runs.contains(folder) { &mut files.closed } else { &mut files.unread };
            for spill in
                view::places_in(folder, is_spill).map_err(|error| unread.push(error)).unwrap_or_default()
            {
                match view::places_in(&spill, |_| true) {
                    Ok(inner) => drop(files.spills.insert(spill, inner)),
                    Err(error) => files.closed.push(error),
                }
            }
        }
        files.runs = runs.into_iter().filter(|run| matches!(Folder::open(run), Ok(Some(_)))).collect();
        if !files.spills.is_empty() || !files.subprocess_logs.is_empty() {
            files.neighbours = neighbours(roots);
        }
        files
    }

    /// File names start with random hex, so a name alone identifies a file, wherever the temp directory was.
    pub(super) fn describe(&self, going: &Going) -> Attachments {
        let mut all = Attachments::default();
        let elsewhere = || self.neighbours.iter().flat_map(|home| &home.sessions);
        all.neighbours.extend(
            elsewhere().flat_map(|(id, it)| Vec::from_iter(it.described_logs(&Mark::Session((**id).into())))),
        );
        let by_folder = |ids: &mut dyn Iterator<Item = Name>| -> HashMap<String, Name> {
            let ids = ids.take_while(|_| !self.spills.is_empty() || !self.closed.is_empty());
            ids.map(|id| (ids::spill_folder(&id), id)).collect()
        };
        let owners = by_folder(&mut going.inventory().sessions.keys().chain(going.sessions.keys()).cloned());
        let neighbours = by_folder(&mut elsewhere().map(|(id, _)| (**id).into()));
        let is_in_doubt = self.neighbours.iter().any(|home| !home.unreadable.is_empty());
        let item = |file: &Place, folder: &Place, goes_if| Attachment {
            files: vec![file.clone()],
            owner: owners.get(&*folder.name()).cloned(),
            used_elsewhere: neighbours
                .get(&*folder.name())
                .cloned()
                .map(Some)
                .or(is_in_doubt.then_some(None)),
            links: vec![file.name().into()],
            names: vec![file.name().into()],
            ..Attachment::new(What::Temp, goes_if)
        };
        for (folder, files) in &self.spills {
            all.items.extend(files.iter().map(|file| item(file, folder, GoesIf::Carried)));
            let owner = owners.get(&*folder.name()).cloned();
            if owner.is_some() || !files.is_empty() {
                all.folders.push(AttachmentFolder {
                    place: folder.clone(),
                    what: What::Temp,
                    files: files.clone(),
                    owner,
                });
            }
        }
        all.items.extend(self.subprocess_logs.iter().map(|file| item(file, file, GoesIf::Carried)));
        let closed = self.closed.iter().filter(|error| !error.may_pass);
        all.items.extend(closed.map(|error| item(&error.place, &error.place, GoesIf::Never(error.why()))));
        all
    }
}

/// The homes that DSH would pick by itself, if `roots` is another one in the same environment.
fn neighbours(roots: &Roots) -> Vec<LogFolders> {
    if !roots.temp_dirs.iter().any(|temp| view::is_same_folder(temp, &std::env::temp_dir())) {
        return Vec::new();
    }
    let others = BTreeSet::from([root::default(), root::usual()]).into_iter().flatten();
    let others = others.filter(|other| !view::is_same_folder(&roots.root, other));
    others.map(|other| LogFolders::read_at(&roots.root.outside(&other))).collect()
}
