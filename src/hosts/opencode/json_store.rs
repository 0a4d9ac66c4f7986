//! The files from before 1.2. An upgrade copies them into the database, or does not, and leaves them all.

use super::home::{OpencodeHome, is_id};
use crate::hosts::kit::*;

const SIDES: [(&str, What); 3] =
    [("todo", What::Records), ("session_diff", What::Checkpoint), ("session_share", What::Records)];
const OLDEST: [(&str, What); 3] =
    [("part", What::Transcript), ("message", What::Transcript), ("share", What::Records)];

/// What the first record in a folder that is not damaged says, and whether it passed over one.
fn first_in<T>(folder: &Place, pick: fn(&Container) -> Option<T>) -> view::Result<(Option<T>, bool)> {
    let files = view::places_in(folder, |it| it.kind == FileKind::File && !it.text().starts_with('.'))?;
    let read = |file| view::head(file, MAX_RECORD_BYTES).map(|it| pick(&Container::head(&it))).transpose();
    let first = files.iter().enumerate().find_map(|(at, file)| Some((read(file)?, at > 0)));
    first.map_or(Ok((None, false)), |(said, is_late)| Ok((Some(said?), is_late)))
}

impl OpencodeHome<'_> {
    fn storage(&self) -> Place {
        view::within_reach(self.roots, self.roots.root.at("storage"))
    }

    /// The oldest releases have such a folder for each project.
    fn oldest(&mut self) -> Vec<Place> {
        let projects = self.survey.folders(&self.roots.root.at("project"));
        projects.iter().map(|project| project.at("storage/session")).collect()
    }

    fn named_in(&mut self, folder: &Place) -> Vec<(Name, (Place, FileKind))> {
        self.survey.named(folder, "").into_iter().filter(|(id, _)| is_id(id)).collect()
    }

    pub(super) fn read_json_sessions(&mut self) {
        let mut folders = self.survey.folders(&self.storage().at("session"));
        folders.extend(self.oldest().iter().map(|it| it.at("info")));
        let files = Vec::from_iter(folders.iter().flat_map(|folder| self.named_in(folder)));
        let read = parallel::map_with(&files, |near: &mut OpenFolders, (_, (file, _))| {
            let Some((bytes, stamp)) = near.read(file, MAX_RECORD_BYTES)? else { return Ok(None) };
            let info = Container::head(&bytes);
            let [a, b, c, d, e] =
                ["parentID", "directory", "title", "slug", "projectID"].map(|it| info.text(it));
            let times = ["created", "updated"].map(|it| info.nested("time").number(it));
            Ok(Some(([a, b, c, d, e, info.nested("share").text("url")], times, stamp)))
        });
        for ((id, file), read) in files.into_iter().zip(read) {
            let obstacle = read.as_ref().err().cloned();
            let Some((texts, [created, updated], stamp)) = self.survey.or_gap(read) else {
                obstacle.into_iter().for_each(|it| self.survey.alive(&id).obstacle = Some(it.into()));
                continue;
            };
            let has_row = self.chats.get(&id).is_some_and(|chat| chat.has_row);
            let updated = if has_row { 0 } else { updated.unwrap_or(stamp.modified_ms()) };
            self.describe(&id, texts, [created.unwrap_or(0), updated]);
            self.survey.alive(&id).is_damaged = created.is_none() && !has_row;
            self.survey.add(&id, file, What::Index, Alone::Remains).stage = Stage::Listing;
        }
    }

    /// In the order in which they go: only a message's name leads to its parts.
    pub(super) fn read_json_content(&mut self) {
        let (storage, oldest) = (self.storage(), self.oldest());
        let (mut owners, messages) = (HashMap::new(), self.named_in(&storage.at("message")));
        let read = parallel::map(&messages, |(id, (folder, _))| {
            let is_dated = self.chats.get(id).is_none_or(|chat| chat.first_message_at.is_some());
            let first = (!is_dated).then(|| first_in(folder, |it| it.nested("time").number("created")));
            Ok((view::list(folder)?, first.transpose()?.unwrap_or_default()))
        });
        for ((id, _), read) in messages.iter().zip(read) {
            let (entries, (first, is_late)) = self.survey.or_gap(read);
            let chat = self.chats.entry(id.clone()).or_default();
            (chat.first_message_at, chat.lacks_first_message) = (chat.first_message_at.or(first), is_late);
            owners.extend(entries.iter().map(|it| (it.text().replace(".json", ""), id.clone())));
        }
        for part in self.survey.entries(&storage.at("part")) {
            let mut inside = || self.survey.or_gap(first_in(&part.0, |it| it.text("sessionID"))).0;
            let owner = owners.remove(&*part.0.name()).or_else(|| inside().map(Name::from));
            self.add_files(Vec::from_iter(owner.map(|id| (id, part))), What::Transcript);
        }
        self.add_files(messages, What::Transcript);
        let old = oldest.iter().flat_map(|top| OLDEST.map(|(name, what)| (top.at(name), what)));
        for (folder, what) in old.chain(SIDES.map(|(name, what)| (storage.at(name), what))) {
            let found = self.named_in(&folder);
            self.add_files(found, what);
        }
    }

    fn add_files(&mut self, found: Vec<(Name, (Place, FileKind))>, what: What) {
        for (id, entry) in found {
            let files = &mut self.chats.entry(id.clone()).or_default().files;
            files.extend((what != What::Checkpoint).then(|| entry.0.clone()));
            self.survey.add(&id, entry, what, Alone::Remains).stage = Stage::Record;
        }
    }
}
