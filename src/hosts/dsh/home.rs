//! The sessions of a home, as their folders and headers show them.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;

use super::log::{self, Header};
use super::{ids, semaphores};
use crate::parallel;
use crate::path::{Place, Site, is_same_folder};
use crate::plan::{Context, Guard};
use crate::sys::{self, Stamp};
use crate::view::{self, At, Entry, FileKind, Folder, Trail, Unreadable};

pub(super) const LOCK: &str = "session.lock";

#[derive(Debug, Default)]
pub(super) struct Session {
    /// Normally one, but every project is searched.
    pub folders: Vec<Place>,
    /// Pre-release logs, which have no folder.
    pub loose_logs: Vec<Place>,
    /// Oldest generation first.
    pub logs: Vec<Log>,
    /// From the newest log that has a sound one.
    pub header: Option<Header>,
    /// A part of it that is a link or cannot be read.
    pub obstacle: Option<Unreadable>,
}

#[derive(Debug)]
pub(super) struct Log {
    pub place: Place,
    pub generation: u32,
    pub stamp: Stamp,
    pub has_header: bool,
}

impl Session {
    pub(super) fn newest_log(&self) -> Option<&Place> {
        self.logs.last().map(|log| &log.place)
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.folders.first().or(self.loose_logs.first())
    }

    pub(super) fn used_at(&self, trail: &mut Trail) -> u64 {
        let created = self.header.as_ref().map(|header| header.created_at);
        let written = || self.logs.iter().map(|log| log.stamp.modified_ms()).max();
        let newest = self.newest_log().and_then(|log| log::last_event_time(trail, log));
        newest.max(created).or_else(written).unwrap_or(0)
    }

    pub(super) fn guards(&self) -> impl Iterator<Item = Guard> {
        self.folders.iter().map(|folder| {
            let file = folder.at(LOCK);
            Guard::Writer { semaphores: semaphores::of(&file), file }
        })
    }

    /// Why we take it that DSH has it open.
    pub(super) fn writer(&self, trail: &mut Trail, context: &Context) -> Option<String> {
        self.guards().filter(|guard| !context.held.contains(guard)).find_map(|guard| {
            let Guard::Writer { file, semaphores } = &guard else { return None };
            let probe = |(folder, name): (&Folder, &OsStr)| {
                sys::Lock::has_writer(&folder.dir, name, semaphores).at(file)
            };
            match trail.around(file).and_then(|found| found.map_or(Ok(false), probe)) {
                Ok(is_held) => is_held.then(|| format!("{file} is held")),
                Err(error) => Some(format!("{file} cannot be tested ({})", error.cause)),
            }
        })
    }

    fn read(parent: &Folder, entry: &Entry) -> Self {
        let mut session = Self::default();
        let place = parent.place.listed(&entry.name);
        let read = match entry.kind {
            FileKind::Folder => {
                session.folders.push(place);
                parent
                    .folder(&entry.name)
                    .and_then(|folder| folder.map_or(Ok(()), |folder| session.read_folder(&folder)))
            }
            _ => {
                session.loose_logs.push(place);
                session.read_log(parent, entry, 0)
            }
        };
        session.obstacle = read.err();
        session
    }

    fn read_folder(&mut self, folder: &Folder) -> view::Result<()> {
        let entries = folder.entries()?;
        let mut logs: Vec<_> =
            entries.iter().filter_map(|entry| Some((log::generation(&entry.text())?, entry))).collect();
        logs.sort_by_key(|&(generation, _)| generation);
        logs.into_iter().try_for_each(|(generation, entry)| self.read_log(folder, entry, generation))
    }

    fn read_log(&mut self, folder: &Folder, entry: &Entry, generation: u32) -> view::Result<()> {
        if matches!(entry.kind, FileKind::File | FileKind::Link)
            && let Some((file, stamp)) = folder.file(&entry.name)?
        {
            let place = folder.place.listed(&entry.name);
            let header = Header::read(&file, &place, stamp.len).at(&place)?;
            self.logs.push(Log { place, generation, stamp, has_header: header.is_some() });
            self.header = header.or(self.header.take());
        }
        Ok(())
    }

    fn absorb(&mut self, mut other: Self) {
        self.folders.append(&mut other.folders);
        self.loose_logs.append(&mut other.loose_logs);
        self.logs.append(&mut other.logs);
        self.logs.sort_by_key(|log| log.generation);
        self.header = self.header.take().or(other.header);
        self.obstacle = self.obstacle.take().or(other.obstacle);
    }
}

#[derive(Debug, Default)]
pub(super) struct Home {
    pub sessions: BTreeMap<String, Session>,
    /// Folders that may hold sessions that we cannot see.
    pub unreadable: Vec<Unreadable>,
    /// Whether one of `extraRoots` is a folder of logs.
    pub has_extra_logs: bool,
    /// Whether `sessions/` has a project folder. One stays behind when its last session is deleted.
    pub has_projects: bool,
}

impl Home {
    pub(super) fn read(site: &Site) -> Self {
        let mut home = Self::default();
        let usual = site.root.at("sessions");
        // If that is a link, the request may name its target. Not on Windows, where the names of DSH's locks
        // depend on the path that DSH uses.
        let named = site.extra_roots.iter().find(|extra| is_same_folder(extra.base(), &usual.path()));
        let is_link = cfg!(unix) && matches!(view::kind(&usual), Ok(Some(FileKind::Link)));
        home.read_log_root(named.filter(|_| is_link).unwrap_or(&usual), true);
        home.has_extra_logs = named.is_some();
        // A session that we knew by two paths would be locked twice, and look like its own writer.
        let mut seen = vec![usual.path()];
        for extra in site.extra_roots.iter().flat_map(|extra| [extra.clone(), extra.at("sessions")]) {
            if !seen.iter().any(|path| is_same_folder(path, &extra.path())) {
                home.read_log_root(&extra, false);
                seen.push(extra.path());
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
    pub(super) fn read_whole(site: &Site) -> view::Result<Self> {
        let home = Self::read(site);
        let sessions = || home.sessions.values();
        if let Some(log) =
            sessions().flat_map(|session| &session.logs).find(|log| log.generation > log::NEWEST_GENERATION)
        {
            return Err(Unreadable::unsupported(
                &log.place,
                format!("it is a log of generation {}", log.generation),
            ));
        }
        home.unreadable.first().cloned().map_or(Ok(home), Err)
    }

    /// In a folder that is not known to be DSH's, only what is named like a project counts.
    fn read_log_root(&mut self, place: &Place, is_known: bool) {
        let read = Folder::open(place).and_then(|root| {
            let Some(root) = root else { return Ok(()) };
            let (projects, loose): (Vec<_>, Vec<_>) = root.entries()?.into_iter().partition(|entry| {
                ids::is_project(&entry.text()) || (is_known && entry.kind == FileKind::Folder)
            });
            if is_known {
                self.add(&root, &loose);
                self.has_projects = !projects.is_empty();
            } else {
                self.has_extra_logs |= !projects.is_empty();
            }
            for project in projects {
                let read = root.folder(&project.name).and_then(|project| {
                    project.map_or(Ok(()), |project| {
                        project.entries().map(|entries| self.add(&project, &entries))
                    })
                });
                self.unreadable.extend(read.err());
            }
            Ok(())
        });
        self.unreadable.extend(read.err());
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
        for (id, session) in found.into_iter().flatten() {
            self.sessions.entry(id).or_default().absorb(session);
        }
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
