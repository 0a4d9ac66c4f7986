//! Reads a home, and makes the inventory of it.

use std::sync::Mutex;

use super::content::Content;
use crate::hosts::kit::*;

pub(super) struct OpencodeHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    pub chats: HashMap<Name, Chat>,
    /// The conversations that begin with a message of one time, the oldest first.
    pub lineages: HashMap<u64, Vec<Name>>,
    pub attachments: Vec<(Name, Attachment)>,
    pub histories: Vec<(Place, Vec<u8>)>,
    /// What has been read so far.
    pub contents: Mutex<HashMap<Name, Arc<Content>>>,
    /// Places that are listed with every conversation.
    pub doubts: Vec<Kept>,
    pub knows_state_folder: bool,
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
    pub last_message_at: u64,
    /// The time of its newest reply, and whether that is unfinished.
    pub last_reply: (u64, bool),
    pub has_row: bool,
    /// Where its messages, their parts and its share lie in the JSON store.
    pub files: Vec<Place>,
}

pub(super) fn is_id(text: &str) -> bool {
    let is_plain = |rest: &str| rest.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    text.strip_prefix("ses_").is_some_and(|rest| !rest.is_empty() && is_plain(rest))
}

impl<'a> OpencodeHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked, has_state_folder: bool) -> Self {
        let (survey, chats, lineages, attachments, histories, contents, doubts) = Default::default();
        let knows_state_folder = has_state_folder || !roots.extra_roots.is_empty();
        let mut home = Self {
            roots,
            survey,
            chats,
            lineages,
            attachments,
            histories,
            contents,
            doubts,
            knows_state_folder,
        };
        let rows = home.read_databases();
        home.read_json_sessions();
        let hidden = home.survey.inventory.gaps.first().cloned();
        for id in rows.iter().filter(|id| is_id(id)) {
            home.survey
                .trace(id)
                .into_iter()
                .for_each(|it| it.note(None, Some(home.chats[id].last_message_at)));
        }
        home.read_json_content();
        home.link_forks();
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
        session.created_at = session.created_at.or(Some(created));
        chat.title = chat.title.take().or(title);
        chat.plan = chat.plan.take().or(slug.map(|slug| format!("{created}-{slug}.md")));
        chat.project_id = chat.project_id.take().or(project_id);
        chat.share_url = chat.share_url.take().or(share_url);
        chat.used_at = chat.used_at.max(updated);
        chat
    }

    /// A fork has no link. Its copied messages keep their times, and so are older than itself.
    fn link_forks(&mut self) {
        let sessions = &mut self.survey.inventory.sessions;
        let began = |(id, chat): (&Name, &Chat)| {
            let session = sessions.get(id)?;
            Some((session.created_at?, id.clone(), chat.first_message_at?))
        };
        for (created, id, first) in BTreeSet::from_iter(self.chats.iter().filter_map(began)) {
            let lineage = self.lineages.entry(first).or_default();
            match sessions.get_mut(&id).filter(|it| first < created && it.parent.is_none()) {
                Some(fork) => (fork.kind, fork.source) = (Some(Kind::Fork), lineage.first().cloned()),
                None if lineage.is_empty() => {}
                None => continue,
            }
            lineage.push(id);
        }
    }

    fn read_plans_and_outputs(&mut self, may_be_used: bool) {
        let root = &self.roots.root;
        let owners = HashMap::<_, _>::from_iter(
            self.chats.iter().filter_map(|(id, it)| it.plan.as_deref().zip(Some(id))),
        );
        for (kind, folder, start) in [("plan", "plans", ""), ("output", "tool-output", "tool_")] {
            for file in self.survey.all(FileKind::File, &root.at(folder)) {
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
