//! One session on disk: its folder, its logs and its lock.

use super::log::Header;
use super::{ids, log, semaphores};
use crate::hosts::kit::*;

const LOCK: &str = "session.lock";

#[derive(Debug, Default)]
pub(super) struct SessionFiles {
    /// Normally one, but every project is searched.
    pub folders: Vec<Place>,
    /// Pre-release logs, which have no folder.
    pub loose_logs: Vec<Place>,
    /// Oldest generation first.
    pub logs: Vec<LogFile>,
    /// From the newest log that has a sound one.
    pub header: Option<Header>,
    /// A part of it that is a link or cannot be read.
    pub obstacle: Option<Unreadable>,
    /// Its folders, as they were before we listed them.
    pub folder_stamps: Vec<(Place, Stamp)>,
    /// The folder has no file of DSH's in it.
    pub is_stranger: bool,
}

#[derive(Debug)]
pub(super) struct LogFile {
    pub place: Place,
    pub generation: u32,
    pub stamp: Stamp,
    pub has_header: bool,
}

impl SessionFiles {
    pub(super) fn newest_log(&self) -> Option<&Place> {
        self.logs.last().map(|log| &log.place)
    }

    pub(super) fn used_at(&self, folders: &mut OpenFolders) -> u64 {
        let created = self.header.as_ref().map(|header| header.created_at);
        let written = || self.logs.iter().map(|log| log.stamp.modified_ms()).max();
        let newest = self.newest_log().and_then(|log| log::last_event_time(folders, log));
        newest.max(created).or_else(written).unwrap_or(0)
    }

    pub(super) fn guards(&self) -> impl Iterator<Item = Guard> {
        self.folders.iter().map(|folder| {
            let file = folder.at(LOCK);
            Guard::Writer { semaphores: semaphores::of(&file), file }
        })
    }

    pub(super) fn describe(&self, id: &str) -> Session {
        let (header, mut session) = (self.header.as_ref(), Session::default());
        let parent = header.and_then(|header| header.parent.as_deref()).map(Name::from);
        if let Some(header) = header.filter(|header| header.is_subagent) {
            session.kind = Some(Kind::Subagent);
            session.source = parent.clone().filter(|_| header.is_seeded);
            session.parent = parent.map(|parent| (parent, Link::Helper));
        } else if parent.is_some() {
            (session.kind, session.source) = (Some(Kind::Fork), parent);
        }
        Session {
            is_alive: !self.logs.is_empty() || self.obstacle.is_some(),
            // DSH ignores a folder without a log.
            is_listed: !self.logs.is_empty(),
            id: Some(id.into()),
            created_at: header.map(|header| header.created_at),
            is_damaged: header.is_none(),
            obstacle: self
                .obstacle
                .clone()
                .filter(|error| error.reason == Reason::OutOfScope)
                .map(Refusal::from),
            ..session
        }
    }

    pub(super) fn parts(&self, mark: &Mark, counts_logs_only: bool) -> impl Iterator<Item = Part> {
        let part =
            move |place: &Place| Part::file(place.clone(), What::Transcript, Stage::Listing, mark.clone());
        let folders = self.folders.iter().map(move |folder| {
            let logs = || {
                self.logs
                    .iter()
                    .filter(|log| self.folders.len() == 1 || log.place.path().starts_with(folder.path()))
            };
            // An older generation would bring the conversation back, and the lock excludes only while it exists.
            let last = logs().map(|log| log.place.name().into_owned()).chain([LOCK.to_owned()]).collect();
            let bytes = counts_logs_only.then(|| logs().map(|log| log.stamp.len).sum());
            Part { removal: Some(Action::RemoveTree { last }), bytes, ..part(folder) }
        });
        self.loose_logs.iter().map(part).chain(folders)
    }

    /// What stood in our way counts as one more, since it may name anything.
    pub(super) fn described_logs(&self, mark: &Mark) -> impl Iterator<Item = Log> {
        let log = |place: &Place, is_damaged, stamp: Option<Stamp>| Log {
            place: place.clone(),
            mark: mark.clone(),
            is_current: stamp.is_some(),
            is_damaged,
            stamp,
        };
        let hidden = self.obstacle.as_ref().map(|obstacle| log(&obstacle.place, true, None));
        self.logs.iter().map(move |it| log(&it.place, !it.has_header, Some(it.stamp))).chain(hidden)
    }

    pub(super) fn read(parent: &Folder, entry: &DirEntry) -> Self {
        let mut session = Self::default();
        let place = parent.place.listed(&entry.name);
        let read = match entry.kind {
            FileKind::Folder => {
                session.folders.push(place);
                session.read_folder(parent, entry)
            }
            _ => {
                session.loose_logs.push(place);
                session.read_log(parent, entry, 0)
            }
        };
        session.obstacle = read.err();
        session
    }

    fn read_folder(&mut self, parent: &Folder, entry: &DirEntry) -> view::Result<()> {
        let stamp = parent.metadata(&entry.name)?.as_ref().map(Stamp::of);
        let Some(folder) = parent.folder(&entry.name)? else { return Ok(()) };
        self.folder_stamps.extend(stamp.map(|stamp| (folder.place.clone(), stamp)));
        let entries = folder.entries()?;
        // A delete that stopped at its last step leaves the folder empty.
        let is_emptied = entries.is_empty() && ids::is_project(&parent.place.name());
        self.is_stranger = !is_emptied && !entries.iter().any(is_log_or_lock);
        let mut logs: Vec<_> =
            entries.iter().filter_map(|entry| Some((log::generation(&entry.text())?, entry))).collect();
        logs.sort_by_key(|&(generation, _)| generation);
        logs.into_iter().try_for_each(|(generation, entry)| self.read_log(&folder, entry, generation))
    }

    fn read_log(&mut self, folder: &Folder, entry: &DirEntry, generation: u32) -> view::Result<()> {
        if matches!(entry.kind, FileKind::File | FileKind::Link)
            && let Some(file) = folder.file(&entry.name)?
        {
            let header = Header::read(&file).at(&file.place)?;
            self.logs.push(LogFile {
                place: file.place,
                generation,
                stamp: file.stamp,
                has_header: header.is_some(),
            });
            self.header = header.or(self.header.take());
        }
        Ok(())
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        self.folders.append(&mut other.folders);
        self.loose_logs.append(&mut other.loose_logs);
        self.folder_stamps.append(&mut other.folder_stamps);
        self.logs.append(&mut other.logs);
        self.logs.sort_by_key(|log| log.generation);
        self.header = self.header.take().or(other.header);
        self.obstacle = self.obstacle.take().or(other.obstacle);
    }
}

/// A first log that a crash left as `<log>.<hex>.tmp` counts too.
fn is_log_or_lock(entry: &DirEntry) -> bool {
    let name = entry.text();
    let staged = name.strip_suffix(".tmp").and_then(|name| name.rsplit_once('.'));
    let is_log = log::generation(staged.map_or(&name, |(log, _)| log)).is_some();
    entry.kind != FileKind::Folder && (is_log || name == LOCK)
}
