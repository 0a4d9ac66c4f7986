//! All that was said in a conversation, in the database and the JSON store alike.

use super::home::OpencodeHome;
use crate::hosts::kit::*;

pub(super) fn replay(home: &OpencodeHome, sources: &Sources, talk: &mut Talk) {
    for tables in &home.inventory().databases {
        talk.read_database(&tables.place, |talk, database| rows(talk, database, &sources.name));
    }
    talk.begin();
    files(talk, home.chats.get(&sources.name).map_or(&[], |chat| &chat.files));
}

fn rows(talk: &mut Talk, database: &Database, session: &str) -> view::Result<()> {
    let (its, mut parts_read) = (("session_id", session), Ok(()));
    talk.begin();
    database.rows_in_order("message", &["id", "data"], (its, "time_created, id"), |row| {
        let (id, data) = (row.text(0).unwrap_or_default(), Container::head(row.bytes(1)));
        let mut message = Message::new(talk, &id, &data, data.is("role", "user"));
        if talk.only_counts() {
            return;
        }
        let read = database.rows_in_order("part", &["data"], (("message_id", &id), "id"), |row| {
            talk.read_cell(&database.place, row.bytes(0), |_, part| message.add(part));
        });
        parts_read = parts_read.clone().and(read);
        message.say(talk);
    })?;
    talk.begin();
    database.rows_in_order("session_message", &["id", "type", "data"], (its, "time_created, id"), |row| {
        let (id, data) = (row.text(0).unwrap_or_default(), Container::head(row.bytes(2)));
        let mut message = Message::new(talk, &id, &data, row.bytes(1) == b"user");
        match row.bytes(1) {
            b"user" => message.add(&data),
            b"assistant" => data.nested("content").containers().for_each(|(_, part)| message.add(&part)),
            b"shell" => message.tools.extend(["command", "output"].map(|it| Said::of(Role::Tool, &data, it))),
            _ => {}
        }
        for (_, file) in data.nested("files").containers() {
            message.text.add_file(&file);
        }
        message.say(talk);
    })?;
    parts_read
}

/// A message's parts lie in a folder that has its id.
fn files(talk: &mut Talk, tops: &[Place]) {
    let (mut messages, mut parts) = (BTreeMap::new(), HashMap::<String, Vec<Place>>::new());
    let folder_of = |place: &Place| place.split().map(|it| it.0.name().into_owned()).unwrap_or_default();
    for top in tops {
        for found in view::walk(top, |_| true) {
            let Some((file, FileKind::File)) = talk.or_note(found) else { continue };
            match (&*folder_of(top), file.name().strip_suffix(".json").map(String::from)) {
                ("message", Some(id)) => talk.read_log(&file, |talk, data| {
                    let message = Message::new(talk, &id, data, data.is("role", "user"));
                    messages.insert((message.at, id.clone()), message);
                }),
                ("part", Some(_)) => parts.entry(folder_of(&file)).or_default().push(file),
                _ => {}
            }
        }
    }
    let mut messages = Vec::from_iter(messages.into_values());
    // Those whose message is gone.
    let known = HashSet::<_>::from_iter(messages.iter().map(|it| it.id.clone()));
    let lost = BTreeSet::from_iter(parts.keys().filter(|id| !known.contains(*id)));
    messages.extend(lost.into_iter().map(|id| Message::new(talk, id, &Container::default(), false)));
    for mut message in messages {
        for file in parts.remove(&message.id).unwrap_or_default() {
            talk.read_log(&file, |_, part| message.add(part));
        }
        message.say(talk);
    }
}

struct Message {
    id: String,
    at: Option<u64>,
    /// The model wrote it for a compaction.
    is_summary: bool,
    text: Said,
    /// Its calls and results, with the text before each.
    tools: Vec<Said>,
}

impl Message {
    fn new(talk: &mut Talk, id: &str, data: &Container, is_users: bool) -> Self {
        let tokens = data.nested("tokens");
        talk.spend(id, &tokens, &["input", "output", "reasoning"]);
        talk.spend((id, "cache"), &tokens.nested("cache"), &["read", "write"]);
        let text = Said::new(if is_users { Role::User } else { Role::Assistant }, "");
        let at = data.nested("time").number("created");
        Self { id: id.into(), at, is_summary: data.is_true("summary"), text, tools: Vec::new() }
    }

    fn add(&mut self, part: &Container) {
        if !part.is("type", "tool") {
            if !part.is_true("synthetic") {
                self.text.add_block(part);
            }
            return;
        }
        let (state, next) = (part.nested("state"), Said::new(self.text.role, ""));
        let (call, name) = (part.text("callID").or(part.text("id")), part.text("tool").or(part.text("name")));
        let input = state.get("input").map(|it| it.shown()).unwrap_or_default();
        let field = ["output", "error"].into_iter().find(|it| state.text(it).is_some());
        let mut result = Said::of(Role::Tool, &state, field.unwrap_or("content"));
        state.nested("attachments").containers().for_each(|(_, file)| result.add_file(&file));
        let asked = Said::new(Role::Tool, format!("{} {input}", name.unwrap_or_default()));
        let call = call.map(|call| format!("{} {call}", self.id));
        self.tools.push(std::mem::replace(&mut self.text, next));
        self.tools.extend([asked, result].map(|said| Said { call: call.clone(), ..said }));
    }

    fn say(self, talk: &mut Talk) {
        if !self.is_summary {
            talk.say(Some(&self.id), self.at, self.tools.into_iter().chain([self.text]));
        }
    }
}
