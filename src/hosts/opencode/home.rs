//! Reads a home, and makes the inventory of it.

use std::sync::Mutex;

use super::content::Content;
use crate::hosts::kit::*;

pub(super) struct OpencodeHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    /// In the order of the inventory, which is then walked and not jumped about in.
    pub chats: BTreeMap<Name, Chat>,
    pub lineages: Lineages,
    pub attachments: Vec<(Name, Attachment)>,
    pub histories: Vec<(Place, Vec<u8>)>,
    /// What has been read so far.
    pub contents: Mutex<HashMap<Name, Arc<Content>>>,
    /// Places that are listed with every conversation.
    pub doubts: Vec<Kept>,
}

/// A conversation, in the database, the JSON store or both.
#[derive(Default)]
pub(super) struct Chat {
    pub title: Option<String>,
    pub project_id: Option<String>,
    /// The name of its plan's file.
    pub plan: Option<String>,
    pub share_url: Option<String>,
    pub used_at: u64,
    pub first_message_at: Option<u64>,
    pub lacks_first_message: bool,
    pub last_message_at: u64,
    /// The time of its newest reply, and whether that is unfinished.
    pub last_reply: (u64, bool),
    pub has_row: bool,
    /// Where its messages, their parts and its share lie in the JSON store.
    pub files: Vec<Place>,
}

pub(super) fn is_id(text: &str) -> bool {
    text.strip_prefix("ses_").is_some_and(is_plain_id)
}

impl<'a> OpencodeHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked) -> Self {
        let (survey, chats, lineages, attachments, histories, contents, doubts) = Default::default();
        let mut home = Self { roots, survey, chats, lineages, attachments, histories, contents, doubts };
        home.read_databases();
        home.read_json_sessions();
        let hidden = home.survey.hidden(asked, |_| true);
        for (id, chat) in home.chats.iter().filter(|(id, _)| is_id(id)) {
            home.survey.trace(id).into_iter().for_each(|it| it.note(None, Some(chat.last_message_at)));
        }
        home.read_json_content();
        let first = |chat: &Chat| Some((chat.first_message_at?, chat.lacks_first_message));
        let firsts = home.chats.iter().filter_map(|(id, chat)| Some((id, first(chat)?)));
        home.lineages = Lineages::link(&mut home.survey.inventory, firsts);
        home.read_state_folders();
        home.read_plans_and_outputs(hidden.is_some());
        home.survey.add_strays(asked, &mut home.attachments, |_| false);
        home.survey.finish(asked, hidden.as_ref());
        home
    }

    /// From a row or a file, with the values of [`super::database::SESSION`]. The first to say something counts.
    pub(super) fn describe(&mut self, id: &Name, texts: [Option<String>; 6], times: [u64; 2]) -> &mut Chat {
        let ([parent, directory, title, slug, project_id, share_url], [created, updated]) = (texts, times);
        let (session, chat) = (self.survey.alive(id), self.chats.entry(id.clone()).or_default());
        session.parent = session.parent.take().or(parent.map(|parent| (parent.into(), Link::Helper)));
        session.kind = session.parent.as_ref().map(|_| Kind::Subagent);
        session.project = session.project.take().or(directory);
        session.created_at = session.created_at.or((created > 0).then_some(created));
        chat.title = chat.title.take().or(title);
        chat.plan = chat.plan.take().or(slug.map(|slug| format!("{created}-{slug}.md")));
        chat.project_id = chat.project_id.take().or(project_id);
        chat.share_url = chat.share_url.take().or(share_url);
        chat.used_at = chat.used_at.max(updated);
        chat
    }

    fn read_plans_and_outputs(&mut self, may_be_used: bool) {
        let plans = self.chats.iter().filter_map(|(id, chat)| chat.plan.as_deref().zip(Some(id)));
        let owners = HashMap::<_, _>::from_iter(plans);
        for (kind, folder, start) in [("plan", "plans", ""), ("output", "tool-output", "tool_")] {
            for file in self.survey.entries_of(&self.roots.root.at(folder), FileKind::File) {
                let name = file.name().into_owned();
                let is_plan = name.split_once('-').is_some_and(|it| it.0.parse::<u64>().is_ok());
                if let Some(owner) = owners.get(&*name).filter(|_| kind == "plan") {
                    self.survey.add(owner, (file, FileKind::File), What::Attachment, Alone::Remains);
                } else if name.starts_with(start) && is_plan == (kind == "plan") {
                    let mut item = Attachment::file(file, name.clone(), What::Attachment, GoesIf::Carried);
                    item.used_elsewhere = may_be_used.then_some(None);
                    self.attachments.push((format!("{kind}:{name}").into(), item));
                }
            }
        }
    }
}
