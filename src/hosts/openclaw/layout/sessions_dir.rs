//! A sessions folder: its indexes, their copies, and the files of its conversations.

use super::dialect::Dialect;
use super::entry::Entry;
use super::first_line::FirstLine;
use super::names::{CopyKind, FileRole};
use super::scope::StoredPath;
use super::{index, names};
use crate::hosts::kit::*;

pub(crate) const INDEX: &str = "sessions.json";
pub(crate) const USAGE_CACHE: &str = ".usage-cost-cache.json";
const IMPORT_ARCHIVE: &str = "session-sqlite-import-archive";

/// A position in `OpenClawHome::dirs`.
pub(crate) type DirId = usize;

pub(crate) struct SessionsDir {
    pub folder: Place,
    pub path: StoredPath,
    pub agents: Vec<String>,
    /// It is `agents/<agent>/sessions`.
    pub is_default: bool,
    pub indexes: Vec<Index>,
    /// Links to those of them that lie elsewhere. The host takes its lock beside the link.
    pub index_links: Vec<Place>,
    pub copies: Vec<IndexCopy>,
    /// Other files that are named after an index, such as a copy that the user made.
    pub strays: Vec<Place>,
    pub files: Vec<File>,
    /// The stems of `files`.
    pub stems: HashSet<Arc<str>>,
    /// Folders inside it, in which an entry names a file.
    pub subfolders: Vec<Vec<String>>,
}

pub(crate) struct Index {
    pub place: Place,
    pub entries: Vec<Entry>,
    /// `None` if there is no such file.
    pub outline: Option<Arc<Outline>>,
}

pub(crate) struct IndexCopy {
    pub place: Place,
    pub kind: CopyKind,
    pub stamp: Stamp,
    /// Shared between copies, of which there can be thousands. `None` if it does not parse.
    pub entries: Option<Vec<Arc<Entry>>>,
}

#[derive(Debug)]
pub(crate) struct File {
    pub place: Place,
    pub kind: FileKind,
    pub stem: Arc<str>,
    pub role: FileRole,
}

impl SessionsDir {
    pub(crate) fn new(folder: Place, is_default: bool) -> Self {
        Self {
            path: StoredPath::of(&folder.path()),
            folder,
            agents: Vec::new(),
            is_default,
            indexes: Vec::new(),
            index_links: Vec::new(),
            copies: Vec::new(),
            strays: Vec::new(),
            files: Vec::new(),
            stems: HashSet::new(),
            subfolders: Vec::new(),
        }
    }

    pub(crate) fn serves(&self, agent: &str) -> bool {
        self.agents.iter().any(|served| served == agent)
    }

    pub(crate) fn serve(&mut self, agent: &str) {
        if !self.serves(agent) {
            self.agents.push(agent.into());
        }
    }

    /// The first agent of an index owns its keys that have no prefix.
    pub(crate) fn add_index(&mut self, place: Place, dialect: &Dialect) -> view::Result<()> {
        self.serve(&dialect.agent);
        if self.indexes.iter().any(|index| index.place == place) {
            return Ok(());
        }
        let mut index = Index { place, entries: Vec::new(), outline: None };
        if let Some(file) = view::open_store(&index.place)? {
            let parsed = index::parse(&file, dialect)??;
            index.entries = parsed.entries;
            index.outline = Some(Arc::new(parsed.outline));
        }
        self.indexes.push(index);
        Ok(())
    }

    /// Reads the folders. `is_stem` knows the stems and ids that records name.
    pub(crate) fn read_files(
        &mut self,
        dialect: &Dialect,
        is_stem: &dyn Fn(&str) -> bool,
    ) -> view::Result<()> {
        let mut copies = self.read_folder(is_stem)?;
        for parts in self.subfolders.clone() {
            let Some(folder) = self.folder.descend(&parts) else { continue };
            for entry in view::list(&folder)? {
                let name = format!("{}/{}", parts.join("/"), entry.text());
                self.add(folder.listed(&entry.name), entry.kind, names::parse(&name, is_stem));
            }
        }
        let cold = self.folder.at("cold");
        for entry in view::list(&cold)?.into_iter().filter(|entry| entry.text().contains(".jsonl")) {
            self.add_by_first_line(cold.listed(entry.name), entry.kind, FileRole::Archive);
        }
        if let Some(archive) = self.folder.sibling(IMPORT_ARCHIVE).filter(|_| self.is_default) {
            copies.append(&mut self.read_import_archive(&archive, is_stem)?);
        }
        self.read_copies(copies, dialect)
    }

    /// Gives the copies of an index that it finds.
    fn read_folder(&mut self, is_stem: &dyn Fn(&str) -> bool) -> view::Result<Vec<(Place, CopyKind)>> {
        let mut copies = Vec::new();
        let index_names: Vec<String> = self
            .indexes
            .iter()
            .map(|index| &index.place)
            .chain(&self.index_links)
            .map(|it| it.name().into_owned())
            .collect();
        for entry in view::list(&self.folder)? {
            let (name, place) = (entry.text(), self.folder.listed(&entry.name));
            if let Some(kind) = index_names.iter().find_map(|index| names::copy_of_index(&name, index)) {
                copies.push((place, kind));
            } else if name.starts_with(".openclaw-trajectory-") && name.ends_with(".tmp") {
                self.add_by_first_line(place, entry.kind, FileRole::Trajectory);
            } else if index_names.iter().any(|index| name.starts_with(index)) {
                if !index_names.iter().any(|index| name == *index) && !name.ends_with(".lock") {
                    self.strays.push(place);
                }
            } else if !name.ends_with(TEMP_SUFFIX) {
                self.add(place, entry.kind, names::parse(&name, is_stem));
            }
        }
        Ok(copies)
    }

    /// Where an upgrade to SQLite moved the files. Gives the copies of an index that it finds.
    fn read_import_archive(
        &mut self,
        archive: &Place,
        is_stem: &dyn Fn(&str) -> bool,
    ) -> view::Result<Vec<(Place, CopyKind)>> {
        let mut copies = Vec::new();
        let is_known = |(stem, role): &&(&str, FileRole)| {
            *role != FileRole::Foreign && (is_stem(stem) || is_stem(names::id_in(stem)))
        };
        for entry in view::list(archive)?.into_iter().filter(|entry| !entry.text().ends_with(TEMP_SUFFIX)) {
            let (name, place) = (entry.text(), archive.listed(&entry.name));
            let readings: Vec<_> =
                names::before_import(&name).map(|name| names::parse(name, is_stem)).collect();
            if name.starts_with("legacy-store.") {
                copies.push((place, CopyKind::Backup));
            } else if let Some(&reading) = readings.iter().find(is_known).or(readings.first()) {
                self.add(place, entry.kind, reading);
            }
        }
        Ok(copies)
    }

    fn add(&mut self, place: Place, kind: FileKind, (stem, role): (&str, FileRole)) {
        if !stem.is_empty() && (role != FileRole::Foreign || kind != FileKind::Folder) {
            let stem = self.stems.get(stem).cloned().unwrap_or_else(|| stem.into());
            self.stems.insert(stem.clone());
            self.files.push(File { place, kind, stem, role });
        }
    }

    /// For a file whose name does not say whose it is.
    fn add_by_first_line(&mut self, place: Place, kind: FileKind, role: FileRole) {
        if let Some(id) = FirstLine::of(&place).id {
            self.add(place, kind, (&id, role));
        }
    }

    fn read_copies(&mut self, copies: Vec<(Place, CopyKind)>, dialect: &Dialect) -> view::Result<()> {
        let mut seen = HashMap::<(String, Option<String>, Option<String>), Arc<Entry>>::new();
        for (place, kind) in copies {
            if view::kind(&place)? != Some(FileKind::File) {
                continue;
            }
            let Some(file) = view::open(&place)? else { continue };
            let share = |entry: Entry| {
                let identity = (entry.selector.value.clone(), entry.id.clone(), entry.file.clone());
                match seen.get(&identity).filter(|known| known.selector == entry.selector) {
                    Some(known) => known.clone(),
                    None => seen.entry(identity).insert_entry(Arc::new(entry)).get().clone(),
                }
            };
            let parsed = index::parse(&file, dialect)?.ok();
            let entries = parsed.map(|parsed| parsed.entries.into_iter().map(share).collect());
            self.copies.push(IndexCopy { place, kind, stamp: file.stamp, entries });
        }
        Ok(())
    }
}
