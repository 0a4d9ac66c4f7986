//! Builds the inventory of a host that names each conversation by one id, and scatters files and lines that bear it.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::formats::json::{self, By, Container, Selector};
use crate::formats::needles::Needles;
use crate::formats::{is_plain_id, is_uuid, lines, split_at_uuid};
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Action, AppendLock, Stage};
use crate::view::{self, FileKind, OpenFolders, Unreadable};
use crate::wire::{Kind, What};

/// Enough of a prompt for a title or a sample.
const PROMPT_CHARS: usize = 400;

/// Logs are added first. Whatever is then added for an id that has none is a [`Trace`].
#[derive(Default)]
pub(crate) struct Survey {
    pub inventory: Inventory,
    traces: HashMap<Name, Trace>,
}

/// What is left of a conversation that has no log.
#[derive(Default)]
pub(crate) struct Trace {
    /// `list` shows it as `remains`.
    pub is_listed: bool,
    pub project: Option<String>,
    prompts: Vec<String>,
    used_at: u64,
    places: Vec<Place>,
}

/// Files or folders that bear an id.
pub(crate) struct Side {
    /// Such as `debug/<id>.txt`. A last `*` is any ending, and `folder/**` is each file beneath it with an id in its name.
    pub pattern: &'static str,
    pub what: What,
    pub alone: Alone,
}

/// What a side file means when its conversation has no log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alone {
    Remains,
    /// It has text, but the id may be another home's, or no conversation's. Only a delete that names it takes it.
    Doubtful,
    /// It has no text.
    Empty,
}

/// A file to which the host adds a line of JSON for each prompt or title.
pub(crate) struct LineStore {
    pub name: &'static str,
    pub id_field: &'static str,
    pub what: What,
    pub lock: AppendLock,
}

impl Side {
    pub(crate) const fn new(pattern: &'static str, what: What, alone: Alone) -> Self {
        Self { pattern, what, alone }
    }
}

impl LineStore {
    pub(crate) const fn new(
        name: &'static str,
        id_field: &'static str,
        what: What,
        lock: AppendLock,
    ) -> Self {
        Self { name, id_field, what, lock }
    }
}

/// The id in a name that fits a pattern such as `<id>.txt`.
pub(crate) fn id_in<'a>(name: &'a str, pattern: &str) -> Option<&'a str> {
    let (before, id, after) = split_at_uuid(name)?;
    let Some((start, end)) = pattern.split_once("<id>") else { return Some(id) };
    (before == start && end.strip_suffix('*').map_or(after == end, |end| after.starts_with(end)))
        .then_some(id)
}

impl Trace {
    pub(crate) fn note(&mut self, prompt: Option<String>, time: Option<u64>) {
        self.is_listed = true;
        self.used_at = self.used_at.max(time.unwrap_or(0));
        self.prompts.extend(prompt.map(|prompt| prompt.chars().take(PROMPT_CHARS).collect()));
    }
}

impl Survey {
    /// What a place gives or, if it cannot be read, nothing. It is then a gap.
    pub(crate) fn or_gap<T: Default>(&mut self, read: view::Result<T>) -> T {
        read.map_err(|error| self.inventory.gaps.push(error)).unwrap_or_default()
    }

    /// `None` if it has a log.
    pub(crate) fn trace(&mut self, id: &str) -> Option<&mut Trace> {
        (!self.inventory.is_alive(id)).then(|| self.traces.entry(id.into()).or_default())
    }

    /// All that were seen so far. One may come twice.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &Name> {
        self.inventory.sessions.keys().chain(self.traces.keys())
    }

    /// Notes a line or a row that bears an id, if that has no log.
    pub(crate) fn note(
        &mut self,
        id: &str,
        prompt: Option<String>,
        time: Option<u64>,
        project: Option<String>,
    ) {
        if let Some(trace) = self.trace(id) {
            trace.note(prompt, time);
            trace.project = trace.project.take().or(project);
        }
    }

    /// The conversation of a log. If that could not be read, it may not be changed.
    pub(crate) fn living(&mut self, id: &Name, unread: Option<Unreadable>) -> &mut Session {
        let session = self.inventory.sessions.entry(id.clone()).or_default();
        (session.is_alive, session.is_listed, session.id) = (true, true, Some(id.to_string()));
        session.obstacle = unread.map(Into::into).or(session.obstacle.take());
        session
    }

    pub(crate) fn add_log(&mut self, log: Log, stage: Stage, bytes: Option<u64>) {
        let part = Part::file(log.place.clone(), What::Transcript, stage, log.mark.clone());
        self.inventory.parts.push(Part { bytes, ..part });
        self.inventory.logs.push(log);
    }

    pub(crate) fn add(
        &mut self,
        id: &str,
        (place, kind): (Place, FileKind),
        what: What,
        alone: Alone,
    ) -> &mut Part {
        if let Some(trace) = self.trace(id) {
            trace.is_listed |= alone == Alone::Remains;
            trace.places.push(place.clone());
        }
        let removal = if kind == FileKind::Folder {
            Action::RemoveTree { last: Vec::new() }
        } else {
            Action::RemoveFile
        };
        let part = Part::file(place, what, Stage::Text, Mark::Session(id.into()));
        self.inventory.parts.push_mut(Part {
            removal: Some(removal),
            holds_text: alone != Alone::Empty,
            ..part
        })
    }

    pub(crate) fn add_sides(&mut self, base: &Place, sides: &[Side]) {
        for &Side { pattern, what, alone } in sides {
            let (folder, pattern) =
                pattern.rsplit_once('/').map_or((base.clone(), pattern), |(at, name)| (base.at(at), name));
            let found = if pattern == "**" {
                view::walk(&folder, |_| true)
            } else {
                self.entries(&folder).into_iter().map(Ok).collect()
            };
            for (place, kind) in Vec::from_iter(found.into_iter().filter_map(|it| self.or_gap(it.map(Some))))
            {
                if let Some(id) = id_in(&place.name(), pattern) {
                    self.add(id, (place.clone(), kind), what, alone);
                }
            }
        }
    }

    /// What is called `<start><id>` in a folder, with any ending. For ids that need not be UUIDs.
    pub(crate) fn named(&mut self, folder: &Place, start: &str) -> Vec<(Name, (Place, FileKind))> {
        let id = |place: &Place| {
            place.name().strip_prefix(start)?.split('.').next().filter(|id| is_plain_id(id)).map(Name::from)
        };
        self.entries(folder).into_iter().filter_map(|entry| Some((id(&entry.0)?, entry))).collect()
    }

    /// The bytes of a shared file. One that cannot be read is a gap.
    pub(crate) fn bytes(&mut self, file: &Place) -> Option<Vec<u8>> {
        self.or_gap(view::read(file, MAX_STORE_BYTES)).map(|(bytes, _)| bytes)
    }

    /// The folders in a folder. A link to one is a gap.
    pub(crate) fn folders(&mut self, folder: &Place) -> Vec<Place> {
        let entries = self.entries(folder);
        for (link, _) in entries.iter().filter(|it| it.1 == FileKind::Link && it.0.path().is_dir()) {
            self.or_gap(view::list(link));
        }
        entries.into_iter().filter(|it| it.1 == FileKind::Folder).map(|it| it.0).collect()
    }

    /// A conversation that has a log, or rows.
    pub(crate) fn alive(&mut self, id: &Name) -> &mut Session {
        let new =
            || Session { is_alive: true, is_listed: true, id: Some(id.to_string()), ..Session::default() };
        self.inventory.sessions.entry(id.clone()).or_insert_with(new)
    }

    pub(crate) fn entries(&mut self, folder: &Place) -> Vec<(Place, FileKind)> {
        self.or_gap(view::list(folder))
            .into_iter()
            .map(|entry| (folder.listed(entry.name), entry.kind))
            .collect()
    }

    pub(crate) fn entries_of(&mut self, folder: &Place, kind: FileKind) -> Vec<Place> {
        self.entries(folder).into_iter().filter(|it| it.1 == kind).map(|(place, _)| place).collect()
    }

    /// Also gives `each` every line that has an id, and returns the others, which stay.
    pub(crate) fn add_lines(
        &mut self,
        root: &Place,
        store: &LineStore,
        mut each: impl FnMut(&mut Self, &str, &Container),
    ) -> Vec<String> {
        let (place, mut members, mut others) = (root.at(store.name), HashMap::new(), Vec::new());
        let Some(bytes) = self.bytes(&place) else { return others };
        for text in lines::spans(&bytes).map(|span| &bytes[span]) {
            let line = json::line(text, store.id_field).unwrap_or_default();
            let Some(id) = line.text(store.id_field).filter(|id| is_uuid(id)) else {
                others.push(String::from_utf8_lossy(text).into_owned());
                continue;
            };
            each(self, &id, &line);
            let selector = || Selector::new(json::LINES, By::Field(store.id_field), &id);
            members.entry(Name::from(&*id)).or_insert_with(selector);
        }
        let lines = JsonStore::new(place, store.what, Stage::Record, members.into_iter().collect());
        self.inventory.json_stores.push(JsonStore { append_lock: Some(store.lock), ..lines });
        others
    }

    /// An attachment that nothing names is `remains` under a name of its own. `is_named` spares a look into all logs.
    pub(crate) fn add_strays(
        &mut self,
        asked: Asked,
        items: &mut [(Name, Attachment)],
        is_named: impl Fn(&Attachment) -> bool,
    ) {
        let mut strays = Vec::from_iter(items.iter_mut().filter(|(_, it)| it.named_by.is_empty()));
        match asked {
            // Whether something names it after all is then tested as for any attachment.
            Asked::Delete(request) => {
                let requested = HashSet::<&str>::from_iter(request.sessions.iter().map(String::as_str));
                strays.retain(|(name, _)| requested.contains(&**name))
            }
            Asked::List if self.inventory.gaps.is_empty() => {
                strays.retain(|(_, item)| !is_named(item));
                let names = strays
                    .iter()
                    .flat_map(|(name, it)| it.names.iter().map(|text| (text.clone(), name.clone())));
                let named =
                    Mentions::in_home(&self.inventory, |_| true, &Needles::new(names), &|_| true).ok();
                strays.retain(|(name, _)| {
                    named.as_ref().is_some_and(|it| it.unread.is_empty() && it.of(name).count() == 0)
                });
            }
            _ => return,
        }
        for (name, item) in strays {
            item.owner = Some(name.clone());
            let trace = self.traces.entry(name.clone()).or_default();
            (trace.is_listed, trace.places) = (true, item.files.clone());
            for file in item.files.iter().filter(|_| asked.request().is_none()) {
                let part =
                    Part::file(file.clone(), item.what, Stage::Attachment, Mark::Session(name.clone()));
                self.inventory.parts.push(Part { bytes: Some(view::size(file)), ..part });
            }
        }
    }

    /// The first gap that may hide a conversation. A requested one that has no log may be in there, so it is a trace.
    pub(crate) fn hidden(&mut self, asked: Asked, may_hide: impl Fn(&Place) -> bool) -> Option<Unreadable> {
        let gap = self.inventory.gaps.iter().find(|gap| may_hide(&gap.place))?.clone();
        asked.request().into_iter().flat_map(|it| &it.sessions).for_each(|id| _ = self.trace(id));
        Some(gap)
    }

    /// `hidden` is a folder of logs that could not be read. Any trace may be of a conversation in there.
    pub(crate) fn finish(&mut self, asked: Asked, hidden: Option<&Unreadable>) {
        // A file of it may have been added before its log.
        self.traces.retain(|id, _| !self.inventory.is_alive(id));
        for (id, trace) in &self.traces {
            let session = self.inventory.sessions.entry(id.clone()).or_default();
            (session.kind, session.is_listed) = (Some(Kind::Remains), trace.is_listed && hidden.is_none());
            (session.project, session.obstacle) = (trace.project.clone(), hidden.cloned().map(Into::into));
        }
        // Left unlisted, a read that the disk failed makes the engine refuse, and a retry can still do it all.
        self.inventory.gaps.retain(|gap| !(gap.may_pass && asked.is_change()));
    }

    /// Of a conversation with no log.
    pub(crate) fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        let Some(trace) = self.traces.get(id) else { return 0 };
        let written =
            || trace.places.iter().filter_map(|it| Some(folders.stamp(it).ok()??.modified_ms())).max();
        Some(trace.used_at).filter(|&time| time > 0).or_else(written).unwrap_or(0)
    }

    pub(crate) fn prompts(&self, id: &str) -> &[String] {
        self.traces.get(id).map_or(&[], |trace| &trace.prompts)
    }
}
