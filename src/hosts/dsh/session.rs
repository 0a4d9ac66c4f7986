//! One session on disk: its folder, its logs and its lock.

use std::ffi::OsStr;

use super::log::{self, Header};
use super::{ids, semaphores};
use crate::path::Place;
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
    /// Its folders, as they were before we listed them.
    pub folder_stamps: Vec<(Place, Stamp)>,
    /// The folder has no file of DSH's in it.
    pub is_stranger: bool,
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

    pub(super) fn read(parent: &Folder, entry: &Entry) -> Self {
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

    fn read_folder(&mut self, parent: &Folder, entry: &Entry) -> view::Result<()> {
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
fn is_log_or_lock(entry: &Entry) -> bool {
    let name = entry.text();
    let staged = name.strip_suffix(".tmp").and_then(|name| name.rsplit_once('.'));
    let is_log = log::generation(staged.map_or(&name, |(log, _)| log)).is_some();
    entry.kind != FileKind::Folder && (is_log || name == LOCK)
}
