//! `export`: a conversation with its sub-agents as one document, and the files to copy beside it.

mod document;
mod files;
mod names;
pub(crate) mod rows;

use std::collections::{HashMap, HashSet};

use document::{Chat, Document, Entry, VERSION};
use files::Files;

use super::family::Families;
use super::show::{Replays, named};
use crate::inventory::{Home, Jobs, Name};
use crate::plan::Context;
use crate::view::{self, OpenFolders};
use crate::wire::{DeleteRequest, ExportFormat, ExportReply, ExportedFile, Kind, Location, Refusal, Role};

/// How much of a title names the document.
const NAME_CHARS: usize = 50;

pub(crate) struct Exporter<'a> {
    home: &'a dyn Home,
    host: &'a str,
    trees: HashMap<&'a str, Vec<Name>>,
    replays: Replays<'a>,
    files: Files,
}

impl<'a> Exporter<'a> {
    pub(crate) fn new(home: &'a dyn Home, host: &'a str, sessions: &'a [String]) -> Self {
        let (request, nobody) = (DeleteRequest::new(Location::default(), Vec::new()), Context::default());
        let families = Families::new(home, &request, &nobody);
        let trees =
            HashMap::from_iter(sessions.iter().map(|session| (&**session, families.of(session).members)));
        let members: Jobs = trees.values().flatten().map(|name| (name.clone(), 0)).collect();
        Self { home, host, trees, replays: Replays::new(home, &members), files: Files::of(home, members) }
    }

    pub(crate) fn export(&self, session: &str, format: ExportFormat) -> Result<ExportReply, Refusal> {
        let top = named(self.home, session)?;
        let (mut chats, mut files, mut unreadable) = (Vec::new(), Vec::new(), self.files.unreadable.clone());
        for name in &self.trees[session] {
            let mut talk = self.replays.of(name, None);
            let messages = Vec::from_iter(talk.take_messages());
            files.extend(self.files.carried_by(name, &messages, &mut unreadable));
            files.extend(talk.damaged.into_iter().map(|log| (log.name().into_owned(), log)));
            unreadable.append(&mut talk.unreadable);
            chats.push(self.chat(name, messages.into_iter().map(Entry::from).collect()));
        }
        let (mut seen, mut taken) = (HashSet::new(), names::Taken::default());
        files.retain(|(_, place)| seen.insert(place.path()));
        let file =
            |(name, place): (String, _)| ExportedFile { path: format!("{place}"), name: taken.unique(&name) };
        let attachments: Vec<ExportedFile> = files.into_iter().map(file).collect();
        let (chat, names) = (chats.remove(0), attachments.iter().map(|it| &*it.name).collect());
        let document =
            Document { version: VERSION, host: self.host, chat, attachments: names, subagents: chats };
        let (text, ending) = match format {
            ExportFormat::Markdown => (document.markdown(), "md"),
            ExportFormat::Json => (document.json(), "json"),
        };
        let start =
            String::from_iter(document.chat.title.iter().flat_map(|title| title.chars().take(NAME_CHARS)));
        let name = names::safe(&format!("{}.{ending}", if start.is_empty() { &*top } else { &start }));
        let messages =
            [&document.chat].into_iter().chain(&document.subagents).map(|it| it.messages.len() as u64).sum();
        let unreadable = view::once_each(unreadable);
        Ok(ExportReply { text, name, messages, attachments, unreadable, ..ExportReply::default() })
    }

    fn chat(&self, name: &Name, messages: Vec<Entry>) -> Chat {
        let session = self.home.inventory().sessions.get(name);
        let prompt =
            || Some(messages.iter().find(|it| it.role == Role::User)?.text.lines().next()?.to_owned());
        let title = self.home.label(name, &mut OpenFolders::default()).or_else(prompt);
        Chat {
            session: name.to_string(),
            title: title.map(|title| title.trim().chars().take(200).collect()),
            kind: session.and_then(|it| it.kind).unwrap_or(Kind::Chat),
            parent: session.and_then(|it| it.goes_with()).map(Name::to_string),
            project: session.and_then(|it| it.project.clone()),
            messages,
        }
    }
}
