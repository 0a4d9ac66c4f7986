//! The files from before 1.2. An upgrade copies them into the database, or does not, and leaves them all.

use super::home::{OpencodeHome, is_id};
use crate::hosts::kit::*;

const SIDES: [(&str, What); 3] =
    [("todo", What::Records), ("session_diff", What::Checkpoint), ("session_share", What::Records)];

/// The start of the first file in a folder.
fn first_in(folder: &Place) -> view::Result<Vec<u8>> {
    let first = view::places_in(folder, |entry| entry.kind == FileKind::File)?.into_iter().next();
    first.map_or(Ok(Vec::new()), |file| view::head(&file, MAX_RECORD_BYTES))
}

impl OpencodeHome<'_> {
    fn storage(&self) -> Place {
        view::within_reach(self.roots, self.roots.root.at("storage"))
    }

    /// The oldest releases have such a folder for each project.
    fn oldest(&mut self) -> Vec<Place> {
        self.survey
            .folders(&self.roots.root.at("project"))
            .iter()
            .map(|it| it.at("storage/session"))
            .collect()
    }

    /// What is called `<id>` or `<id>.json` in a folder.
    fn named_in(&mut self, folder: &Place) -> Vec<(Name, (Place, FileKind))> {
        let id = |place: &Place| place.name().split('.').next().filter(|id| is_id(id)).map(Name::from);
        self.survey.entries(folder).into_iter().filter_map(|entry| Some((id(&entry.0)?, entry))).collect()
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
            let first = if is_dated { Vec::new() } else { first_in(folder)? };
            Ok((view::list(folder)?, Container::head(&first).nested("time").number("created")))
        });
        for ((id, _), read) in messages.iter().zip(read) {
            let ((entries, first), chat) =
                (self.survey.or_gap(read), self.chats.entry(id.clone()).or_default());
            chat.first_message_at = chat.first_message_at.or(first);
            owners.extend(
                entries.iter().map(|it| (it.text().trim_end_matches(".json").to_owned(), id.clone())),
            );
        }
        let mut found = Vec::new();
        for part in self.survey.entries(&storage.at("part")) {
            let by_content =
                || Container::head(&self.survey.or_gap(first_in(&part.0))).text("sessionID").map(Name::from);
            let owner = owners.remove(&*part.0.name()).or_else(by_content).filter(|id| is_id(id));
            found.extend(owner.map(|id| ((id, part), What::Transcript)));
        }
        found.extend(messages.into_iter().map(|it| (it, What::Transcript)));
        let old = oldest
            .iter()
            .flat_map(|it| ["part", "message", "share"].map(|name| (it.at(name), What::Transcript)));
        for (folder, what) in old.chain(SIDES.map(|(name, what)| (storage.at(name), what))) {
            found.extend(self.named_in(&folder).into_iter().map(|it| (it, what)));
        }
        for ((id, entry), what) in found {
            self.chats
                .entry(id.clone())
                .or_default()
                .files
                .extend((what != What::Checkpoint).then(|| entry.0.clone()));
            self.survey.add(&id, entry, what, Alone::Remains).stage = Stage::Record;
        }
    }
}
