//! One log: JSON lines, or in older releases one JSON document.

use std::sync::OnceLock;

use crate::hosts::kit::*;

const END: u64 = 4 << 10;
const SHELL: &str = "I ran the following shell command";
const HOSTS_OWN: [&str; 3] = ["<session_context>", "<hook_context>", "This is the Gemini CLI."];

pub(super) struct Transcript {
    pub place: Place,
    /// Its project's position.
    pub project: usize,
    pub stamp: Option<Stamp>,
    /// By its header.
    pub id: Option<Name>,
    pub started_at: u64,
    pub used_at: u64,
    /// These two only for a list.
    pub summary: Option<String>,
    pub prompt: Option<String>,
    pub is_import: bool,
    pub said: OnceLock<Said>,
}

/// What it takes all of a log to tell.
#[derive(Default)]
pub(super) struct Said {
    /// Each text of the user's messages, with its time.
    pub texts: Vec<(u64, String)>,
    /// Of the messages that a fork would copy. The first is the oldest.
    pub message_ids: Vec<String>,
    pub imported_from: Option<String>,
    /// Each background command's pid, with the time of the message that started it.
    pub background: Vec<(String, u64)>,
    pub agents: Vec<Name>,
    pub has_edits: bool,
    pub is_in_turn: bool,
}

pub(super) fn is_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
}

pub(super) fn time(record: &Container, field: &str) -> Option<u64> {
    time_ms(&record.text(field)?)
}

/// The texts in a field that is a string or a list of parts, without those that the host wrote.
pub(super) fn texts(message: &Container, field: &str) -> Vec<String> {
    let parts = Vec::from_iter(message.head_of(field).heads().filter_map(|(_, part)| part.start_of("text")));
    let all = message.start_of(field).into_iter().chain(parts);
    all.filter(|text| !HOSTS_OWN.iter().any(|start| text.starts_with(start))).collect()
}

/// The command, if this is how the log has a `!` line.
pub(super) fn command(text: &str) -> Option<&str> {
    text.strip_prefix(SHELL)?.split_once("```sh\n")?.1.split("\n```").next()
}

pub(super) fn speaker(message: &Container) -> Option<Speaker> {
    let is_result = || {
        message.head_of("content").heads().any(|(_, it)| it.head_of("functionResponse").get("id").is_some())
    };
    match &*message.text("type")? {
        "user" if !is_result() => Some(Speaker::User),
        "user" | "gemini" => Some(Speaker::Agent),
        _ => None,
    }
}

pub(super) fn words(message: &Container) -> Option<String> {
    texts(message, "content").first().map(|text| command(text).unwrap_or(text).into())
}

/// The messages in a record: itself, or those of a document or a `$set`.
fn for_each_message(record: &Container, each: &mut impl FnMut(&Container)) {
    for list in [record.head_of("messages"), record.head_of("$set").head_of("messages")] {
        list.heads().for_each(|(_, message)| each(&message));
    }
    if record.get("type").is_some() {
        each(record);
    }
}

/// The last field of that name in a piece of a file. Within a string, the quotes would be escaped.
pub(super) fn last_field(bytes: &[u8], after: &str, field: &str) -> Option<String> {
    let value = |at: usize| {
        let record = [b"{", &bytes[at..]].concat();
        let line = &bytes[memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1)..];
        line.starts_with(after.as_bytes()).then(|| Container::head(&record).text(field))?
    };
    memchr::memmem::rfind_iter(bytes, &format!("\"{field}\"")).find_map(value)
}

impl Transcript {
    pub(super) fn new(place: Place, project: usize, file: Option<&OpenFile>, is_list: bool) -> Self {
        let (stamp, reach) = (file.map(|it| it.stamp), if is_list { 16 * END } else { END });
        let len = stamp.map_or(0, |it| it.len);
        let head = file.map(|it| it.piece(0, reach)).unwrap_or_default();
        let tail = file.filter(|_| len > reach).map(|it| it.piece(len - reach, reach));
        let (header, tail) = (Container::head(&head), tail.as_ref().unwrap_or(&head));
        let is_lines = place.name().contains(".jsonl");
        let set = |field| last_field(tail, if is_lines { "{\"$set\"" } else { "  \"" }, field);
        let used_at = set("lastUpdated").and_then(|it| time_ms(&it));
        let used_at = used_at.or(time(&header, "lastUpdated").filter(|_| len <= reach || !is_lines));
        let (mut prompt, mut is_import) = (None, header.get("firstUserMessage").is_some());
        let mut note = |message: &Container| {
            is_import |= message.text("id").is_some_and(|id| id.starts_with("import-"));
            if is_list && prompt.is_none() && speaker(message) == Some(Speaker::User) {
                prompt = words(message).filter(|text| !text.starts_with(['/', '?']));
            }
        };
        match is_lines {
            true => lines::spans(&head)
                .take(if is_list { 16 } else { 2 })
                .for_each(|it| for_each_message(&Container::head(&head[it]), &mut note)),
            false => for_each_message(&header, &mut note),
        }
        // An import's name has a time in ms, and its first line can be longer than what was read.
        is_import |=
            place.name().split('-').nth(1).is_some_and(|it| it.len() > 10 && it.parse::<u64>().is_ok());
        Self {
            id: header.text("sessionId").filter(|id| is_id(id)).map(Name::from),
            started_at: time(&header, "startTime").unwrap_or(0),
            used_at: used_at.unwrap_or(stamp.map_or(0, |it| it.modified_ms())),
            summary: is_list.then(|| set("summary").or(header.text("summary"))).flatten(),
            said: OnceLock::new(),
            place,
            project,
            stamp,
            prompt,
            is_import,
        }
    }

    pub(super) fn is_document(&self) -> bool {
        !self.place.name().contains(".jsonl")
    }

    /// One that cannot be read says nothing, and the request hears of that.
    pub(super) fn said(&self) -> &Said {
        self.said.get_or_init(|| {
            let mut said = Said::default();
            let mut add = |bytes: &[u8]| {
                let record = Container::head(bytes);
                said.is_in_turn &= record.get("$rewindTo").is_none();
                for_each_message(&record, &mut |message| said.add(message));
            };
            let _is_noted = view::open(&self.place).ok().flatten().map(|file| match self.is_document() {
                true => file.read_whole(MAX_STORE_BYTES).map(|bytes| add(&bytes)),
                false => lines::for_each_head(&file, MAX_RECORD_BYTES, add),
            });
            said
        })
    }
}

impl Said {
    fn add(&mut self, message: &Container) {
        let (at, own) = (time(message, "timestamp").unwrap_or(0), texts(message, "content"));
        let (first, who) = (own.first().map_or("", String::as_str), speaker(message));
        let calls = Vec::from_iter(message.head_of("toolCalls").heads().map(|(_, call)| call));
        let has = |field, values: &[&str]| {
            calls.iter().any(|it| it.text(field).is_some_and(|it| values.contains(&&*it)))
        };
        self.has_edits |= has("name", &["write_file", "replace"]);
        self.is_in_turn = match who {
            Some(Speaker::User) => !own.is_empty() && command(first).is_none() && !first.starts_with('/'),
            Some(Speaker::Agent) => {
                (own.is_empty() || !calls.is_empty())
                    && !has("status", &["cancelled"])
                    && !has("name", &["complete_task"])
            }
            None => false,
        };
        for call in &calls {
            self.agents.extend(call.text("agentId").map(Name::from));
            let result = call
                .nested("result")
                .containers()
                .find_map(|(_, it)| it.nested("functionResponse").nested("response").text("output"));
            for text in result.iter().chain(&call.text("resultDisplay")) {
                self.background.extend(
                    text.split("(PID: ").skip(1).filter_map(|it| Some((it.split_once(')')?.0.into(), at))),
                );
            }
        }
        if let Some(path) = first.strip_prefix("Imported session from ").filter(|_| who.is_none()) {
            self.imported_from = path.rsplit(['/', '\\']).next().map(String::from);
        }
        self.message_ids.extend(message.text("id").filter(|_| who.is_some() && !own.is_empty()));
        if who == Some(Speaker::User) {
            self.texts.extend(own.into_iter().chain(texts(message, "displayContent")).map(|text| (at, text)));
        }
    }
}
