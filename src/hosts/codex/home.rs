//! Reads a home, and makes the inventory of it.

use super::databases::{self, EDGES, GOALS};
use super::layout::{self, Layout};
use super::rollout::{self, Header};
use crate::hosts::kit::*;

pub(super) struct CodexHome<'a> {
    pub roots: &'a Roots,
    pub layout: Layout,
    pub survey: Survey,
    pub threads: HashMap<Name, Thread>,
    /// The thread of each rollout that has an id of its own.
    pub owners: HashMap<String, Name>,
    pub attachments: Vec<(Name, Attachment)>,
    pub opaque_tables: Vec<(Place, String)>,
    pub open_files: OpenFiles,
    pub is_list: bool,
}

#[derive(Default)]
pub(super) struct Thread {
    pub rollouts: Vec<Place>,
    pub written_at: u64,
    /// These three are by the databases.
    pub updated_at: Option<u64>,
    pub title: Option<String>,
    pub children: Vec<Name>,
    pub has_shell: bool,
}

impl<'a> CodexHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked, context: &Context) -> Self {
        let (mut survey, (threads, attachments, opaque_tables, open_files)) =
            (Survey::default(), Default::default());
        let members = context.intents.iter().flat_map(|intent| &intent.members);
        let owners = members.flat_map(|it| it.ids.iter().map(|id| (id.clone(), (*it.key).into()))).collect();
        let (layout, is_list) = (Layout::read(roots, &mut survey), matches!(asked, Asked::List));
        let mut home =
            Self { roots, layout, survey, threads, owners, attachments, opaque_tables, open_files, is_list };
        let hidden = home.read_rollouts();
        home.read_lines();
        let goals = home.read_databases(asked);
        home.read_side_files();
        let folders =
            home.survey.entries(&roots.root.at("attachments")).into_iter().filter(|it| is_uuid(&it.0.name()));
        home.attachments =
            folders.map(|(it, _)| (format!("attachment:{}", it.name()).into(), upload(it))).collect();
        home.survey.add_strays(asked, &mut home.attachments, |item| goals.contains(&item.names[0]));
        home.survey.finish(asked, hidden.as_ref());
        // A fork in there may read its history from any thread.
        home.survey.inventory.refusal = home.survey.inventory.refusal.take().or(hidden.map(Into::into));
        home
    }

    /// Gives a folder of them that could not be read.
    fn read_rollouts(&mut self) -> Option<Unreadable> {
        let tops = layout::ROLLOUTS.map(|folder| view::within_reach(self.roots, self.roots.root.at(folder)));
        let (mut files, mut hidden) = (BTreeSet::new(), Vec::new());
        for found in tops.iter().flat_map(|top| view::walk(top, |_| true)) {
            match found {
                Ok((file, _)) if rollout::ids(&file.name()).is_some() => _ = files.insert(file),
                Ok((link, FileKind::Link)) => hidden.extend(Folder::open(&link).err()),
                found => hidden.extend(found.err()),
            }
        }
        let files = Vec::from_iter(files);
        let headers = parallel::map_with(&files, |folders: &mut OpenFolders, file| {
            Ok(folders.open(file)?.map(|file| (Header::read(&file), file.stamp)))
        });
        for name in files.iter().map(Place::name) {
            if let Some((thread, Some(own), _)) = rollout::ids(&name) {
                self.owners.insert(own.into(), thread.into());
            }
        }
        let needed = HashSet::<Name>::from_iter(
            headers.iter().flatten().flatten().filter_map(|(it, _)| Some(self.thread_in(it.base.as_ref()?))),
        );
        // The newest first, so that a fork goes before what it reads from.
        for (file, header) in files.into_iter().zip(headers).rev() {
            self.add_rollout(file, header, &needed);
        }
        let sessions = &mut self.survey.inventory.sessions;
        let unread = sessions.iter().rev().find_map(|(id, it)| Some((id.clone(), it.obstacle.clone()?)));
        // Ids begin with the time. A rollout that we cannot read may be a fork of any earlier thread.
        if let Some((id, obstacle)) = unread {
            sessions.range_mut(..id).for_each(|(_, earlier)| earlier.obstacle = Some(obstacle.clone()));
        }
        self.survey.inventory.gaps.extend(hidden.iter().cloned());
        hidden.pop()
    }

    fn add_rollout(
        &mut self,
        place: Place,
        read: view::Result<Option<(Header, Stamp)>>,
        needed: &HashSet<Name>,
    ) {
        let name = place.name().into_owned();
        let Some((id, own, ending)) = rollout::ids(&name).filter(|_| !matches!(read, Ok(None))) else {
            return;
        };
        if !rollout::is_log(ending) {
            self.survey.add(id, (place, FileKind::File), What::Archive, Alone::Remains);
            return;
        }
        let (id, obstacle) = (Name::from(id), read.as_ref().err().cloned());
        let (header, stamp) =
            self.survey.or_gap(read).map_or((Header::default(), None), |(it, stamp)| (it, Some(stamp)));
        let [parent, source, base] = [&header.parent, &header.forked_from, &header.base]
            .map(|other| other.as_ref().map(|other| self.thread_in(other)).filter(|other| *other != id));
        // Once it is gone, only the intent leads from a parent to this thread, or from the thread to this rollout's rows.
        let stage = if parent.is_some() || own.is_some() || needed.contains(&id) {
            Stage::Proof
        } else {
            Stage::Text
        };
        let session = self.survey.inventory.sessions.entry(id.clone()).or_insert_with(|| Session {
            is_alive: true,
            is_listed: true,
            is_damaged: true,
            id: Some(id.to_string()),
            ..Session::default()
        });
        let link = if header.is_subagent { Link::Helper } else { Link::Chat };
        session.kind = header
            .is_subagent
            .then_some(Kind::Subagent)
            .or(session.kind)
            .or(source.as_ref().map(|_| Kind::Fork));
        session.parent = parent.map(|parent| (parent, link)).or(session.parent.take());
        session.source = source.or(session.source.take());
        session.needs.extend(base);
        session.project = header.cwd.or(session.project.take());
        session.created_at = header.created_at.or(session.created_at);
        session.is_damaged &= !header.is_sound;
        session.obstacle = obstacle.map(Into::into).or(session.obstacle.take());
        let thread = self.threads.entry(id.clone()).or_default();
        thread.written_at = thread.written_at.max(stamp.map_or(0, |it| it.modified_ms()));
        thread.rollouts.push(place.clone());
        let is_damaged = !header.is_sound && ending.ends_with(".zst");
        let log = Log { place, mark: Mark::Session(id), is_current: true, is_damaged, stamp };
        self.survey.add_log(log, stage, stamp.map(|it| it.len));
    }

    /// The thread that an id, a rollout's id or a rollout's path means.
    pub(super) fn thread_in(&self, text: &str) -> Name {
        let by_path = || Some(rollout::ids(text.rsplit(['/', '\\']).next()?)?.0);
        self.owners.get(text).cloned().unwrap_or_else(|| by_path().unwrap_or(text).into())
    }

    fn read_lines(&mut self) {
        self.survey.add_lines(&self.roots.root, &layout::HISTORY, |survey, id, line| {
            let time = line.number("ts").map(|seconds| seconds.saturating_mul(1000));
            survey.trace(id).into_iter().for_each(|trace| trace.note(line.text("text"), time));
        });
        self.survey.add_lines(&self.roots.root, &layout::NAMES, |survey, id, line| {
            survey
                .trace(id)
                .into_iter()
                .for_each(|it| it.note(None, line.text("updated_at").and_then(|it| time_ms(&it))));
            self.threads.entry(id.into()).or_default().title = line.text("thread_name");
        });
    }

    /// Gives the text of all goals.
    fn read_databases(&mut self, asked: Asked) -> String {
        let (mut goals, mut has_index) = (String::new(), false);
        for folder in self.layout.databases.clone() {
            let mut files = self.survey.entries(&folder);
            files.retain(|(file, _)| databases::name(&file.name()).is_some());
            files.sort_by_key(|(file, _)| {
                std::cmp::Reverse(databases::name(&file.name()).map(|(_, number)| number))
            });
            for (place, _) in files {
                let is_index = place.name().starts_with("state") && !std::mem::replace(&mut has_index, true);
                let may_be_open = is_index && view::may_exist(&place.with_suffix("-shm"));
                self.survey.inventory.is_running |= may_be_open && self.writer_of(&place).is_some();
                match self.read_database(&place, is_index, asked, &mut goals) {
                    Ok(()) => self.survey.inventory.databases.push(databases::describe(place, is_index)),
                    Err(error) => {
                        let refuses = is_index || error.reason == Reason::Busy;
                        self.survey.inventory.refusal =
                            refuses.then(|| error.clone().into()).or(self.survey.inventory.refusal.take());
                        self.survey.inventory.gaps.push(error);
                    }
                }
            }
        }
        goals
    }

    fn read_database(
        &mut self,
        place: &Place,
        is_index: bool,
        asked: Asked,
        goals: &mut String,
    ) -> view::Result<()> {
        let Some(database) = Database::open(place)? else { return Ok(()) };
        for id in Vec::from_iter(
            databases::marks(&database)?.iter().map(|mark| self.thread_in(mark)).filter(|id| is_uuid(id)),
        ) {
            self.survey.trace(&id).into_iter().for_each(|trace| trace.note(None, None));
        }
        let columns = ["id", "name?", "title?", "updated_at_ms?", "updated_at?", "cwd?"];
        database.rows("threads", &columns, |row| {
            let (id, title) = (row.text(0).unwrap_or_default(), row.text(2));
            let time = [row.number(3), row.number(4).saturating_mul(1000)].into_iter().find(|&time| time > 0);
            if let Some(trace) = self.survey.trace(&id).filter(|_| is_uuid(&id)) {
                trace.note(title.clone(), time);
                trace.project = row.text(5);
            }
            if is_index {
                let thread = self.threads.entry(id.into()).or_default();
                // Older releases have the name only in the file.
                (thread.title, thread.updated_at) = (row.text(1).or(thread.title.take()).or(title), time);
            }
        })?;
        database.rows(EDGES, &["parent_thread_id", "child_thread_id"], |row| {
            let parent = self.threads.entry(row.text(0).unwrap_or_default().into()).or_default();
            parent.children.extend(row.text(1).map(Name::from));
        })?;
        database.rows(GOALS, &["objective?"], |row| goals.extend(row.text(0)))?;
        if asked.request().is_some() {
            self.opaque_tables
                .extend(databases::opaque_tables(&database)?.into_iter().map(|it| (place.clone(), it)));
        }
        Ok(())
    }

    fn read_side_files(&mut self) {
        let (root, first, survey) = (&self.roots.root, self.survey.inventory.parts.len(), &mut self.survey);
        survey.add_sides(root, layout::SIDES);
        for part in survey.inventory.parts[first..].iter().filter(|part| part.what == What::Temp) {
            part.mark
                .session()
                .into_iter()
                .for_each(|id| self.threads.entry(id.clone()).or_default().has_shell = true);
        }
        // The temp directory is everyone's.
        for temp in self.roots.temp_dirs.iter().filter(|it| Folder::open(&it.at("hook_outputs")).is_ok()) {
            survey.add_sides(temp, layout::IN_TEMP);
        }
        for found in
            layout::MEMORIES.map(|folder| survey.entries(&root.at(folder).at("rollout_summaries"))).concat()
        {
            let head = survey.or_gap(view::head(&found.0, 256));
            let line = String::from_utf8_lossy(without_bom(&head));
            if let Some(id) = line
                .lines()
                .next()
                .and_then(|it| it.strip_prefix("thread_id:"))
                .map(str::trim)
                .filter(|it| is_uuid(it))
            {
                survey.add(id, found, What::Memory, Alone::Remains);
            }
        }
        for found in survey.entries(&root.at(layout::LOCKS)) {
            if let Some(id) = id_in(&found.0.name(), "<id>.lock") {
                let lock = survey.add(id, found.clone(), What::Lock, Alone::Empty);
                (lock.stage, lock.removal) = (Stage::Listing, Some(Action::RemoveLock));
            }
        }
    }

    pub(super) fn writer_of(&self, file: &Place) -> Option<u32> {
        self.open_files.writer_of(&view::real_path(file)?)
    }
}

/// A file that only the user's message names.
pub(super) fn upload(place: Place) -> Attachment {
    let (names, item) =
        (vec![place.name().into_owned()], Attachment::new(What::Attachment, GoesIf::SentByUser));
    Attachment { files: vec![place], links: names.clone(), names, ..item }
}
