//! Reads a home with all its stores, and makes the inventory of that.

use super::caller::Caller;
use super::layout::{Content, Layout};
use super::log_folders::LogFolders;
use super::temp::TempFiles;
use super::{attachments, ids, search_index, stores};
use crate::hosts::kit::*;

pub(super) struct DshHome<'a> {
    pub roots: &'a Roots,
    pub layout: Layout,
    pub logs: LogFolders,
    pub attachments: Vec<Attachment>,
    pub temp: TempFiles,
    /// The folders of attachments that are links.
    pub links: Vec<Unreadable>,
    pub lacks: Lacks,
    /// The stores that the caller edits through the running host.
    pub callers_stores: Vec<Place>,
    pub inventory: Inventory,
}

/// What could not be read, of the stores that have sessions by id.
#[derive(Default)]
pub(super) struct Lacks {
    pub any_store: bool,
    pub search_index: bool,
}

impl<'a> DshHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked, context: &Context) -> Self {
        let (layout, (logs, attachments, temp, links, lacks, callers_stores, inventory)) =
            (Layout::read(roots, Caller::of(asked).stores), Default::default());
        let mut home =
            Self { roots, layout, logs, attachments, temp, links, lacks, callers_stores, inventory };
        // A delete reads the logs first, so that the stores have all of each sub-agent that it finds. A sweep reads
        // them last, or the records of a session that a running DSH has just begun would seem to have no log.
        let is_sweep = matches!(asked, Asked::Sweep(_));
        if !is_sweep {
            home.logs = LogFolders::read(roots, &home.layout);
        }
        let mut recorded: Vec<Name> =
            context.intents.iter().flat_map(|it| &it.members).map(|it| (*it.key).into()).collect();
        for folder in Vec::from_iter(stores::checkpoint_folders(&home.layout)) {
            match stores::checkpoints(&folder) {
                Ok(parts) => home.inventory.parts.extend(parts),
                Err(error) => home.inventory.gaps.extend(Some(error).filter(|_| asked.is_change())),
            }
        }
        if asked.is_change() {
            home.read_stores(asked, &mut recorded);
        }
        if !matches!(asked, Asked::List) {
            home.temp = TempFiles::read(roots, &home.layout);
        }
        if is_sweep {
            home.logs = LogFolders::read(roots, &home.layout);
        }
        home.describe_sessions(asked, context, recorded);
        match asked {
            Asked::List => home.note_for_list(),
            Asked::Find | Asked::Redact => home.add_for_find(),
            Asked::Delete(_) | Asked::Sweep(_) => home.check_for_change(asked),
        }
        home
    }

    /// For a place that a rerun could not make up for once the log is gone. If it was the disk that failed, the
    /// place is left unlisted, so that the engine refuses and a retry can still do it all.
    fn note_unless_passing(&mut self, errors: impl IntoIterator<Item = Unreadable>) {
        self.inventory.gaps.extend(errors.into_iter().filter(|error| !error.may_pass));
    }

    fn refuse(&mut self, cause: Option<impl Into<Refusal>>) {
        self.inventory.refusal = self.inventory.refusal.take().or(cause.map(Into::into));
    }

    /// Adds to `recorded` the sessions that they name.
    fn read_stores(&mut self, asked: Asked, recorded: &mut Vec<Name>) {
        let caller = Caller::of(asked);
        let is_callers = |unit: &stores::Unit, storages: &Place| {
            unit.in_memory.is_some_and(|name| caller.edits.contains(&name))
                && caller.uses_storages(storages).unwrap_or(true)
        };
        let folders = Vec::from_iter(self.layout.places(Content::Storages).cloned());
        for unit in &stores::UNITS {
            // The caller edits only one. Of several we cannot tell which, so the search lists each that names it.
            let files = folders.iter().filter(|it| is_callers(unit, it)).map(|it| it.at(unit.file));
            let files = Vec::from_iter(files.filter(view::may_exist));
            self.callers_stores.extend(Some(files).filter(|files| files.len() == 1).into_iter().flatten());
        }
        for storages in folders {
            for unit in stores::UNITS.iter().filter(|unit| !is_callers(unit, &storages)) {
                match unit.read(storages.at(unit.file)) {
                    Ok(store) => self.inventory.json_stores.extend(store),
                    Err(error) if unit.is_vital || error.reason == Reason::UnsupportedVersion => {
                        self.refuse(Some(error))
                    }
                    Err(error) => self.inventory.gaps.push(error),
                }
            }
        }
        recorded
            .extend(self.inventory.json_stores.iter().flat_map(|it| &it.members).map(|(id, _)| id.clone()));
        recorded.extend(self.inventory.parts.iter().filter_map(|part| part.mark.session().cloned()));
        for found in search_index::databases(self.roots, &self.layout.search_files()) {
            match found.and_then(|(place, is_index)| Ok((search_index::ids(&place, is_index)?, place))) {
                Ok((ids, place)) => {
                    recorded.extend(ids.into_iter().map(Name::from));
                    self.inventory.is_running |= Database::is_in_use(&place);
                    self.inventory.databases.push(search_index::describe(place));
                }
                Err(error) if matches!(error.reason, Reason::UnsupportedVersion | Reason::Busy) => {
                    self.refuse(Some(error))
                }
                // DSH rebuilds an index, so a damaged one refuses nothing.
                Err(error) => {
                    self.lacks.search_index = true;
                    self.inventory.gaps.push(error);
                }
            }
        }
        self.lacks.search_index |= self.layout.hides(Content::Search).is_some();
        self.lacks.any_store = !self.inventory.gaps.is_empty();
        let mut unread = Vec::new();
        self.attachments = attachments::read(&self.roots.root, &self.layout, asked, &mut unread);
        self.links.extend(unread.iter().filter(|error| error.reason == Reason::OutOfScope).cloned());
        self.note_unless_passing(unread);
    }

    fn describe_sessions(&mut self, asked: Asked, context: &Context, recorded: Vec<Name>) {
        let Inventory { sessions, parts, logs, .. } = &mut self.inventory;
        sessions.extend(self.logs.sessions.iter().map(|(id, files)| (Name::from(&**id), files.describe(id))));
        for id in recorded {
            sessions
                .entry(id)
                .or_insert_with(|| Session { obstacle: self.layout.refusal(), ..Session::default() });
        }
        // A parent's checkpoint may be all that names a child that is damaged or has no log.
        if asked.request().is_some()
            && sessions.values().any(|session| session.is_damaged || !session.is_alive)
        {
            parts.iter_mut().for_each(|checkpoint| checkpoint.stage = Stage::Proof);
        }
        for (id, files) in &self.logs.sessions {
            let mark = Mark::Session((**id).into());
            // A folder with only a lock may be a session that DSH is about to begin.
            let was_deleted =
                || context.intents.iter().flat_map(|it| &it.members).any(|member| member.key == *id);
            if !matches!(asked, Asked::Sweep(_)) || !files.logs.is_empty() || was_deleted() {
                parts.extend(files.parts(&mark, matches!(asked, Asked::List)));
            }
            logs.extend(files.described_logs(&mark));
        }
    }

    fn check_for_change(&mut self, asked: Asked) {
        self.refuse(self.logs.obstacle());
        self.refuse(self.layout.refusal().filter(|_| matches!(asked, Asked::Sweep(_))));
        self.note_unless_passing([self.layout.unread.clone(), self.temp.unread.clone()].concat());
        // A patch that we cannot see, or a disk that is not mounted, would make an orphan of everything.
        let no_logs = (!self.logs.has_projects && !self.layout.has_other_logs()).then(|| {
            let message = format!(
                "{} holds no project, so the logs may be elsewhere. Nothing was changed. Name their folder as an \
                 extra root (`extraRoots`), or this one if they are really gone.",
                self.roots.root.at("sessions")
            );
            Refusal::new(Reason::UnreadableStore, message)
        });
        self.inventory.doubt_of_orphans = self.layout.unread.first().cloned().map(Refusal::from).or(no_logs);
        if !self.sees_every_log() {
            self.attachments.iter_mut().for_each(|item| item.used_elsewhere = Some(None));
        }
    }

    /// False if logs that we do not read may use an attachment, such as those of a home whose store a patch borrows.
    pub(super) fn sees_every_log(&self) -> bool {
        let mut beside = self.layout.places(Content::Attachments).map(|home| home.at("sessions"));
        self.layout.hides(Content::Logs).is_none()
            && self.layout.unread.is_empty()
            && beside.all(|logs| {
                self.logs.log_roots.iter().any(|it| view::is_same_folder(&logs, it))
                    || !view::may_exist(&logs)
            })
    }

    fn note_for_list(&mut self) {
        let damaged = self.logs.sessions.values().filter_map(|session| {
            let headerless = session.newest_log().filter(|_| session.header.is_none());
            session.obstacle.clone().or(headerless.map(|log| Unreadable::new(log, "its header is damaged")))
        });
        let hidden =
            self.logs.unreadable.iter().chain(self.layout.hides(Content::Logs)).chain(&self.layout.unread);
        self.inventory.gaps.extend(Vec::from_iter(hidden.cloned().chain(damaged)));
    }

    /// The owners of spill folders, the databases, and what cannot be searched though no walk would say so.
    fn add_for_find(&mut self) {
        let owners =
            HashMap::<_, _>::from_iter(self.logs.sessions.keys().map(|id| (ids::spill_folder(id), id)));
        for folder in self.temp.spills.keys() {
            let mark = owners.get(&*folder.name()).map_or(Mark::Nobody, |id| Mark::Session((***id).into()));
            self.inventory.parts.push(Part::file(folder.clone(), What::Temp, Stage::Attachment, mark));
        }
        let patches = self.layout.moved.iter().map(|moved| &moved.patch).chain(&self.layout.unread);
        let spills = self.temp.closed.iter().filter(|error| error.place.name().starts_with("session-"));
        let mut hidden: Vec<_> =
            patches.chain(&self.temp.unread).chain(spills).chain(&self.logs.unreadable).cloned().collect();
        // With its first bytes damaged, a compressed log would pass for plain text that has no match.
        let logs = self.logs.sessions.values().flat_map(|session| &session.logs);
        let damaged =
            logs.filter(|log| !log.has_header && log.stamp.len > 0 && log.place.name().ends_with(".zstd"));
        hidden.extend(damaged.map(|log| Unreadable::new(&log.place, "its header is damaged")));
        for found in search_index::databases(self.roots, &self.layout.search_files()) {
            // The bytes of a damaged database are still searched.
            let place =
                found.inspect_err(|error| hidden.push(error.clone())).map_or_else(|it| it.place, |it| it.0);
            self.inventory.is_running |= Database::is_in_use(&place);
            self.inventory.databases.push(search_index::describe(place));
        }
        self.inventory.gaps.extend(hidden);
    }
}
