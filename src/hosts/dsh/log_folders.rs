//! The sessions of a home, as their folders and headers show them.

use super::layout::{Content, Layout, extra_folders};
use super::log::Header;
use super::session::SessionFiles;
use super::{ids, log};
use crate::hosts::kit::*;

#[derive(Debug, Default)]
pub(super) struct LogFolders {
    pub sessions: BTreeMap<String, SessionFiles>,
    /// Folders that may hold sessions that we cannot see.
    pub unreadable: Vec<Unreadable>,
    /// Folders with neither a log nor a lock, by the id that their name would be. They are never removed.
    pub strangers: Vec<(String, Place)>,
    /// The folders that a new session would turn up in, as they were before we listed them.
    pub listed: Vec<(Place, Stamp)>,
    pub log_roots: Vec<PathBuf>,
    /// Whether `sessions/` has a project folder. One stays behind when its last session is deleted.
    pub has_projects: bool,
}

impl LogFolders {
    pub(super) fn read(roots: &Roots, layout: &Layout) -> Self {
        let mut all = Self::default();
        let usual = roots.root.at("sessions");
        // If that is a link, the request may name its target. Not on Windows, where the names of DSH's locks
        // depend on the path that DSH uses.
        let named = roots.extra_roots.iter().find(|extra| view::is_same_folder(extra, &usual.path()));
        let is_link = cfg!(unix) && matches!(view::kind(&usual), Ok(Some(FileKind::Link)));
        all.read_log_root(named.filter(|_| is_link).unwrap_or(&usual), true);
        // A session that we knew by two paths would be locked twice, and look like its own writer.
        all.log_roots.push(usual.path());
        for other in layout.places(Content::Logs).cloned().chain(extra_folders(roots, "sessions")) {
            if !all.log_roots.iter().any(|path| view::is_same_folder(&other, path)) {
                all.read_log_root(&other, false);
                all.log_roots.push(other.path());
            }
        }
        all
    }

    /// Another home than the request's.
    pub(super) fn read_at(root: &Place) -> Self {
        let mut all = Self::default();
        all.read_log_root(&root.at("sessions"), true);
        all
    }

    /// Why a change would rest on a partial view.
    pub(super) fn obstacle(&self) -> Option<Unreadable> {
        let mut logs = self.sessions.values().flat_map(|session| &session.logs);
        let too_new = logs.find(|log| log.generation > log::NEWEST_GENERATION);
        let too_new = too_new.map(|log| {
            Unreadable::unsupported(&log.place, format!("it is a log of generation {}", log.generation))
        });
        let passing = || {
            self.sessions.values().find_map(|session| session.obstacle.clone().filter(|error| error.may_pass))
        };
        too_new.or_else(|| self.unreadable.first().cloned()).or_else(passing)
    }

    /// In a folder that is not known to be DSH's, only what is named like a project counts.
    fn read_log_root(&mut self, place: &Place, is_known: bool) {
        // A base has no stamp. What else stands in the way does so again below.
        self.listed.extend(view::stamp(place).ok().flatten().map(|stamp| (place.clone(), stamp)));
        let read = Folder::open(place)
            .and_then(|root| root.map_or(Ok(()), |root| self.read_projects(&root, is_known)));
        self.unreadable.extend(read.err());
    }

    fn read_projects(&mut self, root: &Folder, is_known: bool) -> view::Result<()> {
        let is_project =
            |entry: &DirEntry| ids::is_project(&entry.text()) || (is_known && entry.kind == FileKind::Folder);
        let (projects, loose): (Vec<_>, Vec<_>) = root.entries()?.into_iter().partition(is_project);
        if is_known {
            self.add(root, &loose);
            self.has_projects = !projects.is_empty();
        }
        for project in projects {
            let read = self.read_project(root, &project);
            self.unreadable.extend(read.err());
        }
        Ok(())
    }

    fn read_project(&mut self, root: &Folder, entry: &DirEntry) -> view::Result<()> {
        let stamp = root.metadata(&entry.name)?.as_ref().map(Stamp::of);
        if let Some(project) = root.folder(&entry.name)? {
            self.listed.extend(stamp.map(|stamp| (project.place.clone(), stamp)));
            self.add(&project, &project.entries()?);
        }
        Ok(())
    }

    fn add(&mut self, parent: &Folder, entries: &[DirEntry]) {
        let found = parallel::map(entries, |entry| {
            let name = entry.text();
            let loose = name.strip_suffix(".zstd").unwrap_or(&name).strip_suffix(".jsonl");
            let encoded = match entry.kind {
                FileKind::Folder => &name,
                FileKind::Link => loose.unwrap_or(&name),
                _ => loose?,
            };
            Some((ids::decode(encoded), SessionFiles::read(parent, entry)))
        });
        for (id, mut session) in found.into_iter().flatten() {
            // It may be a session that DSH is just creating.
            if session.logs.is_empty() {
                self.listed.append(&mut session.folder_stamps);
            }
            if session.is_stranger {
                self.strangers.extend(session.folders.pop().map(|folder| (id, folder)));
            } else {
                self.sessions.entry(id).or_default().absorb(session);
            }
        }
    }

    pub(super) fn header(&self, id: &str) -> Option<&Header> {
        self.sessions.get(id)?.header.as_ref()
    }
}
