//! The sessions of a home, as their folders and headers show them.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::ids;
use super::layout::{Layout, Part, extra_folders};
use super::log::{self, Header};
use super::session::Session;
use crate::parallel;
use crate::path::{Place, Site, is_same_folder};
use crate::sys::Stamp;
use crate::view::{self, Entry, FileKind, Folder, Unreadable};

#[derive(Debug, Default)]
pub(super) struct Home {
    pub sessions: BTreeMap<String, Session>,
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

impl Home {
    pub(super) fn read(site: &Site, layout: &Layout) -> Self {
        let mut home = Self::default();
        let usual = site.root.at("sessions");
        // If that is a link, the request may name its target. Not on Windows, where the names of DSH's locks
        // depend on the path that DSH uses.
        let named = site.extra_roots.iter().find(|extra| is_same_folder(extra.base(), &usual.path()));
        let is_link = cfg!(unix) && matches!(view::kind(&usual), Ok(Some(FileKind::Link)));
        home.read_log_root(named.filter(|_| is_link).unwrap_or(&usual), true);
        // A session that we knew by two paths would be locked twice, and look like its own writer.
        home.log_roots.push(usual.path());
        for other in layout.places(Part::Logs).cloned().chain(extra_folders(site, "sessions")) {
            if !home.log_roots.iter().any(|path| is_same_folder(path, &other.path())) {
                home.read_log_root(&other, false);
                home.log_roots.push(other.path());
            }
        }
        home
    }

    /// Another home than the request's.
    pub(super) fn read_at(root: &Place) -> Self {
        let mut home = Self::default();
        home.read_log_root(&root.at("sessions"), true);
        home
    }

    /// For a change, which must not rest on a partial view.
    pub(super) fn read_whole(site: &Site, layout: &Layout) -> view::Result<Self> {
        let home = Self::read(site, layout);
        let mut logs = home.sessions.values().flat_map(|session| &session.logs);
        if let Some(log) = logs.find(|log| log.generation > log::NEWEST_GENERATION) {
            let cause = format!("it is a log of generation {}", log.generation);
            return Err(Unreadable::unsupported(&log.place, cause));
        }
        home.unreadable.first().cloned().map_or(Ok(home), Err)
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
            |entry: &Entry| ids::is_project(&entry.text()) || (is_known && entry.kind == FileKind::Folder);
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

    fn read_project(&mut self, root: &Folder, entry: &Entry) -> view::Result<()> {
        let stamp = root.metadata(&entry.name)?.as_ref().map(Stamp::of);
        if let Some(project) = root.folder(&entry.name)? {
            self.listed.extend(stamp.map(|stamp| (project.place.clone(), stamp)));
            self.add(&project, &project.entries()?);
        }
        Ok(())
    }

    fn add(&mut self, parent: &Folder, entries: &[Entry]) {
        let found = parallel::map(entries, |entry| {
            let name = entry.text();
            let loose = name.strip_suffix(".zstd").unwrap_or(&name).strip_suffix(".jsonl");
            let encoded = match entry.kind {
                FileKind::Folder => &name,
                FileKind::Link => loose.unwrap_or(&name),
                _ => loose?,
            };
            Some((ids::decode(encoded), Session::read(parent, entry)))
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

    /// Each parent's sub-agents, by their own headers.
    pub(super) fn subagents(&self) -> HashMap<&str, Vec<&str>> {
        let mut children = HashMap::<_, Vec<_>>::new();
        for (id, session) in &self.sessions {
            if let Some(Header { parent: Some(parent), is_subagent: true, .. }) = &session.header {
                children.entry(parent.as_str()).or_default().push(id.as_str());
            }
        }
        children
    }
}
