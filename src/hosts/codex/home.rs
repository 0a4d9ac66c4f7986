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
    pub opaque_tables: Vec<Kept>,
    /// The text of all goals.
    goals: String,
    pub open_files: OpenFiles,
    pub asked: Asked<'a>,
}

#[derive(Default)]
pub(super) struct Thread {
    pub rollouts: Vec<Place>,
    pub written_at: u64,
    pub has_shell: bool,
    /// The rest is by the databases.
    pub updated_at: Option<u64>,
    pub title: Option<String>,
    pub children: Vec<Name>,
    /// Its rollout, if it has none here and that one exists.
    pub elsewhere: Option<Place>,
}

type Read = view::Result<(Header, Option<Stamp>)>;

impl<'a> CodexHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked<'a>, context: &Context) -> Self {
        let (mut survey, threads, attachments, opaque_tables, goals, open_files) = Default::default();
        let members = context.intents.iter().flat_map(|intent| &intent.members);
        let owners = members.flat_map(|it| it.ids.iter().map(|id| (id.clone(), (*it.key).into()))).collect();
        let layout = Layout::read(roots, &mut survey);
        let mut home = Self {
            roots,
            layout,
            survey,
            threads,
            owners,
            attachments,
            opaque_tables,
            goals,
            open_files,
            asked,
        };
        let hidden = home.read_rollouts();
        home.read_lines();
        home.read_databases();
        home.read_side_files();
        // Two homes can share their databases, and a prune must not take the other's rows for remains.
        for (id, _) in home.threads.iter().filter(|(_, thread)| thread.elsewhere.is_some()) {
            home.survey.trace(id).into_iter().for_each(|trace| trace.is_listed = false);
        }
        home.survey.add_strays(asked, &mut home.attachments, |item| home.goals.contains(&item.names[0]));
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
            folders.open(file).transpose().map(|file| file.map(|it| (Header::read(&it), Some(it.stamp))))
        });
        for name in files.iter().map(Place::name) {
            if let Some((thread, Some(own), _)) = rollout::ids(&name) {
                self.owners.insert(own.into(), thread.into());
            }
        }
        let bases = headers.iter().flatten().flatten().filter_map(|(header, _)| header.base.as_ref());
        let needed = bases.map(|base| self.thread_in(base)).collect();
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

    fn add_rollout(&mut self, place: Place, read: Option<Read>, needed: &HashSet<Name>) {
        let name = place.name().into_owned();
        let Some(((id, own, ending), read)) = rollout::ids(&name).zip(read) else { return };
        if !rollout::is_log(ending) {
            self.survey.add(id, (place, FileKind::File), What::Archive, Alone::Remains);
            return;
        }
        let (id, unread) = (Name::from(id), read.as_ref().err().cloned());
        let (header, stamp) = self.survey.or_gap(read);
        let [parent, source, base] = [&header.parent, &header.forked_from, &header.base]
            .map(|other| other.as_ref().map(|other| self.thread_in(other)).filter(|other| *other != id));
        // Once it is gone, only the intent leads from a parent to this thread, or from the thread to this rollout's rows.
        let is_proof = parent.is_some() || own.is_some() || needed.contains(&id);
        let thread = self.threads.entry(id.clone()).or_default();
        let session = self.survey.living(&id, unread);
        let link = if header.is_subagent { Link::Helper } else { Link::Chat };
        let fork = source.as_ref().map(|_| Kind::Fork);
        session.kind = header.is_subagent.then_some(Kind::Subagent).or(session.kind).or(fork);
        session.parent = parent.map(|parent| (parent, link)).or(session.parent.take());
        session.source = source.or(session.source.take());
        session.needs.extend(base);
        session.project = header.cwd.or(session.project.take());
        session.created_at = header.created_at.or(session.created_at);
        session.is_damaged = !header.is_sound && (session.is_damaged || thread.rollouts.is_empty());
        thread.written_at = thread.written_at.max(stamp.map_or(0, |it| it.modified_ms()));
        thread.rollouts.push(place.clone());
        let log =
            Log { is_damaged: !header.is_sound && ending.ends_with(".zst"), ..Log::of(&id, place, stamp) };
        self.survey.add_log(log, if is_proof { Stage::Proof } else { Stage::Text }, stamp.map(|it| it.len));
    }

    /// The thread that an id, a rollout's id or a rollout's path means.
    pub(super) fn thread_in(&self, text: &str) -> Name {
        let by_path = || Some(rollout::ids(text.rsplit(['/', '\\']).next()?)?.0);
        self.owners.get(text).cloned().unwrap_or_else(|| by_path().unwrap_or(text).into())
    }

    fn read_lines(&mut self) {
        self.survey.add_lines(&self.roots.root, &layout::HISTORY, |survey, id, line| {
            survey.note(id, line.text("text"), line.number("ts").map(|it| it.saturating_mul(1000)), None);
        });
        self.survey.add_lines(&self.roots.root, &layout::NAMES, |survey, id, line| {
            survey.note(id, None, line.text("updated_at").and_then(|it| time_ms(&it)), None);
            self.threads.entry(id.into()).or_default().title = line.text("thread_name");
        });
    }

    fn read_databases(&mut self) {
        let mut has_index = false;
        for folder in self.layout.databases.clone() {
            let mut files = self.survey.entries(&folder);
            files.retain(|(file, _)| databases::name(&file.name()).is_some());
            files.sort_by_key(|(file, _)| databases::name(&file.name()).map(|(_, generation)| generation));
            for (place, _) in files.into_iter().rev() {
                let is_index = place.name().starts_with("state") && !std::mem::replace(&mut has_index, true);
                let may_be_open = is_index && view::may_exist(&place.with_suffix("-shm"));
                self.survey.inventory.is_running |=
                    may_be_open && (Database::is_in_use(&place) || self.writer_of(&place).is_some());
                let (read, inventory) = (self.read_database(&place, is_index), &mut self.survey.inventory);
                match &read {
                    Ok(()) => inventory.databases.push(databases::describe(place, is_index)),
                    Err(it) if is_index || it.reason == Reason::Busy => {
                        inventory.refusal = Some(it.clone().into())
                    }
                    Err(_) => {}
                }
                inventory.gaps.extend(read.err());
            }
        }
    }

    fn read_database(&mut self, place: &Place, is_index: bool) -> view::Result<()> {
        let Some(database) = Database::open(place)? else { return Ok(()) };
        let ids = Vec::from_iter(databases::marks(&database)?.iter().map(|mark| self.thread_in(mark)));
        ids.iter().filter(|id| is_uuid(id)).for_each(|id| self.survey.note(id, None, None, None));
        let columns = ["id", "name?", "title?", "updated_at_ms?", "updated_at?", "cwd?", "rollout_path?"];
        database.rows("threads", &columns, |row| {
            let Some(id) = row.text(0).filter(|id| is_uuid(id)) else { return };
            let time = [row.number(3), row.number(4).saturating_mul(1000)].into_iter().find(|&time| time > 0);
            self.survey.note(&id, row.text(2), time, row.text(5));
            let thread = self.threads.entry(id.into()).or_default();
            if is_index {
                // Older releases have the name only in the file.
                (thread.title, thread.updated_at) =
                    (row.text(1).or(thread.title.take()).or(row.text(2)), time);
                let path = row.text(6).filter(|it| thread.rollouts.is_empty() && Path::new(it).is_absolute());
                thread.elsewhere =
                    path.map(|it| place.outside(it.as_ref()).unnoted()).filter(view::may_exist);
            }
        })?;
        database.rows(EDGES, &["parent_thread_id", "child_thread_id"], |row| {
            let parent = self.threads.entry(row.text(0).unwrap_or_default().into()).or_default();
            parent.children.extend(row.text(1).map(Name::from));
        })?;
        database.rows(GOALS, &["objective?"], |row| self.goals.extend(row.text(0)))?;
        let opaque = self.asked.request().map_or(Ok(Vec::new()), |_| databases::opaque_tables(&database))?;
        self.opaque_tables.extend(opaque.iter().map(|table| Kept::at(place, Why::Unproven).in_table(table)));
        Ok(())
    }

    fn read_side_files(&mut self) {
        let (root, first, survey) = (&self.roots.root, self.survey.inventory.parts.len(), &mut self.survey);
        survey.add_sides(root, layout::SIDES);
        let snapshots = survey.inventory.parts[first..].iter().filter(|part| part.what == What::Temp);
        for id in snapshots.filter_map(|part| part.mark.session()) {
            self.threads.entry(id.clone()).or_default().has_shell = true;
        }
        // The temp directory is everyone's.
        for temp in self.roots.temp_dirs.iter().filter(|it| Folder::open(&it.at("hook_outputs")).is_ok()) {
            survey.add_sides(temp, layout::IN_TEMP);
        }
        for found in layout::MEMORIES.map(|it| survey.entries(&root.at(it).at("rollout_summaries"))).concat()
        {
            let head = survey.or_gap(view::head(&found.0, 256));
            let head = String::from_utf8_lossy(without_bom(&head));
            if let Some((_, id, _)) = split_at_uuid(&head).filter(|it| it.0.trim() == "thread_id:") {
                survey.add(id, found, What::Memory, Alone::Remains);
            }
        }
        for found in survey.entries(&root.at(layout::LOCKS)) {
            if let Some(id) = id_in(&found.0.name(), "<id>.lock") {
                let lock = survey.add(id, found.clone(), What::Lock, Alone::Empty);
                (lock.stage, lock.removal) = (Stage::Listing, Some(Action::RemoveLock));
            }
        }
        for (it, _) in survey.entries(&root.at("attachments")).into_iter().filter(|it| is_uuid(&it.0.name()))
        {
            self.attachments.push((format!("attachment:{}", it.name()).into(), upload(it)));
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
