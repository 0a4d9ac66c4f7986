//! What a conversation's messages say, in the database and the JSON store alike.

use super::home::OpencodeHome;
use crate::hosts::kit::*;

/// Messages come first: they say which parts are the user's.
const COLUMNS: [(&str, [&str; 2]); 4] = [
    ("message", ["id", "data"]),
    ("part", ["message_id", "data"]),
    ("session_message", ["type", "data"]),
    ("session_share", ["url", "url"]),
];

#[derive(Default)]
pub(super) struct Content {
    /// Digests of its prompts and of its shell commands, by [`key`].
    pub typed: HashSet<String>,
    /// The start of each prompt in the JSON store.
    pub prompts: Vec<String>,
    /// The names of its files in `tool-output`.
    pub outputs: BTreeSet<String>,
    pub snapshots: BTreeSet<String>,
    pub has_edits: bool,
    pub children: Vec<Name>,
    pub share_urls: Vec<String>,
    user_messages: HashSet<String>,
}

pub(super) type Contents = Vec<(Name, Arc<Content>)>;

pub(super) fn key(text: &str, is_command: bool) -> String {
    sha256_hex(format!("{is_command}{}", text.trim()))
}

impl Content {
    /// A part, or a message that came through `/api` and has its parts in it. Gives its text, if that is a prompt.
    fn add(&mut self, part: &Container, is_users: bool) -> Option<String> {
        let (state, snapshot) = (part.nested("state"), part.nested("snapshot"));
        let metadata = state.nested("metadata");
        let lists = [part.nested("outputPaths"), state.nested("outputPaths")];
        let paths = lists.iter().flat_map(Container::texts).chain(metadata.text("outputPath"));
        self.outputs.extend(paths.map(|path| last_name(&path).into()));
        self.snapshots.extend(["start", "end"].iter().flat_map(|it| snapshot.text(it)));
        self.snapshots.extend(part.text("snapshot"));
        self.children.extend(metadata.text("sessionId").map(Name::from));
        let is_tool = |name: &str| part.is("tool", name) || part.is("name", name);
        self.has_edits |= ["write", "edit", "multiedit", "patch", "apply_patch"].into_iter().any(is_tool);
        if is_tool("bash") {
            self.typed.extend(state.nested("input").text("command").map(|it| key(&it, true)));
        }
        part.nested("content").containers().for_each(|(_, inner)| _ = self.add(&inner, false));
        let prompt = part.text("text").filter(|_| is_users && !part.is_true("synthetic"))?;
        self.typed.insert(key(&prompt, false));
        Some(prompt)
    }

    fn read_files(tops: &[Place]) -> view::Result<Self> {
        let (mut content, mut near) = (Self::default(), OpenFolders::default());
        // From the last, which are the messages.
        for found in tops.iter().rev().flat_map(|top| view::walk(top, |_| true)) {
            let (file, FileKind::File) = found? else { continue };
            let Some((bytes, _)) = near.read(&file, MAX_STORE_BYTES)? else { continue };
            let record = Container::head(&bytes);
            content.user_messages.extend(record.text("id").filter(|_| record.is("role", "user")));
            content.share_urls.extend(record.text("url").filter(|_| record.get("secret").is_some()));
            let is_users = record.text("messageID").is_some_and(|id| content.user_messages.contains(&id));
            let prompt = content.add(&record, is_users);
            content.prompts.extend(prompt.map(|it| it.chars().take(400).collect()));
        }
        Ok(content)
    }
}

impl OpencodeHome<'_> {
    /// Nothing if it has a row, or cannot be read.
    pub(super) fn in_files(&self, id: &str) -> Contents {
        let chat = self.chats.get_key_value(id).filter(|(_, chat)| !chat.has_row);
        self.contents(chat.map(|(id, _)| id).into_iter()).unwrap_or_default()
    }

    /// Each is read once.
    pub(super) fn contents<'n>(&self, ids: impl Iterator<Item = &'n Name>) -> view::Result<Contents> {
        let mut known = self.contents.lock().expect("no reader panics");
        let ids = Vec::from_iter(ids.filter(|id| self.chats.contains_key(*id)));
        let new = Vec::from_iter(ids.iter().copied().filter(|id| !known.contains_key(*id)));
        let read =
            parallel::map(&new, |id| Ok(((*id).clone(), Content::read_files(&self.chats[*id].files)?)));
        let mut read = read.into_iter().collect::<view::Result<HashMap<_, _>>>()?;
        for tables in self.survey.inventory.databases.iter().filter(|_| !new.is_empty()) {
            let Some(database) = Database::open(&tables.place)? else { continue };
            for (table, [link, data]) in COLUMNS {
                database.rows_among(table, &["session_id", link, data], &new, |row| {
                    let Some(content) = read.get_mut(&*row.text(0).unwrap_or_default()) else { return };
                    let (link, data) = (row.text(1).unwrap_or_default(), Container::head(row.bytes(2)));
                    match table {
                        "session_share" => content.share_urls.push(link),
                        "message" if data.is("role", "user") => _ = content.user_messages.insert(link),
                        _ => _ = content.add(&data, link == "user" || content.user_messages.contains(&link)),
                    }
                })?;
            }
        }
        known.extend(read.into_iter().map(|(id, content)| (id, Arc::new(content))));
        Ok(ids.into_iter().map(|id| (id.clone(), known[id].clone())).collect())
    }
}

/// A part does not have its message's role, but only the model's text is timed.
pub(super) fn speaker(event: &[u8]) -> Option<Speaker> {
    let part = Container::head(event);
    let is_text = part.text("type").is_none_or(|kind| kind == "text") && part.start_of("text").is_some();
    let is_timed = part.nested("time").number("start").is_some_and(|time| time > 0);
    Some(if is_text && !is_timed { Speaker::User } else { Speaker::Agent })
}

pub(super) fn words(event: &[u8]) -> Option<String> {
    let part = Container::head(event);
    let is_text = part.text("type").is_none_or(|kind| kind == "text") && !part.is_true("synthetic");
    is_text.then(|| part.start_of("text").or_else(|| content(&part)))?
}
