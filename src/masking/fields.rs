//! Tells what was said from what a host relies on, by the name of a field or a column and the look of its value.
//!
//! In doubt a value is left and listed: an id that is covered loses a conversation.

use crate::formats::{is_base64, split_at_uuid};
use crate::wire::Why;

/// The last words of the names of fields with what somebody said or a tool wrote.
const SAID: [&str; 41] = [
    "aggregated",
    "args",
    "arguments",
    "body",
    "cmd",
    "command",
    "content",
    "contents",
    "description",
    "detail",
    "diff",
    "display",
    "error",
    "input",
    "instructions",
    "intent",
    "label",
    "line",
    "memory",
    "message",
    "note",
    "objective",
    "output",
    "patch",
    "preview",
    "prompt",
    "query",
    "response",
    "result",
    "review",
    "snippet",
    "stderr",
    "stdout",
    "subject",
    "summary",
    "task",
    "text",
    "texts",
    "thinking",
    "title",
    "val",
];
/// The same for fields that lead to another record, a file or a peer.
const LINKS: [&str; 22] = [
    "at",
    "cwd",
    "dir",
    "directory",
    "from",
    "hash",
    "id",
    "ids",
    "model",
    "path",
    "paths",
    "provider",
    "session",
    "sha256",
    "signature",
    "slug",
    "target",
    "timestamp",
    "to",
    "uuid",
    "uuids",
    "version",
];
/// And for those that say what a record is.
const KINDS: [&str; 3] = ["kind", "role", "type"];
/// All beneath such a field is what the model gave a tool.
const PAYLOADS: [&str; 4] = ["args", "arguments", "input", "partialArgs"];
/// A host cuts these short.
const TITLES: [&str; 5] = ["label", "preview", "snippet", "title", "lastprompt"];
/// The whole names of more titles. Any other name may be a tool's.
const NAMES: [&str; 4] = ["agentName", "displayName", "display_name", "thread_name"];

#[derive(Clone, Copy, Default)]
pub(super) struct Field<'a> {
    name: &'a str,
    is_column: bool,
    in_payload: bool,
    in_title: bool,
    /// It is reasoning, which the model's provider refuses once it differs from its signature.
    pub is_signed: bool,
}

impl<'a> Field<'a> {
    pub(super) fn column(name: &'a str) -> Self {
        Self { is_column: true, ..Self::default().inner(name) }
    }

    /// An array's items have no name, and count as the array.
    pub(super) fn inner<'b>(self, name: &'b str) -> Field<'b>
    where
        'a: 'b,
    {
        let name = if name.is_empty() { self.name } else { name };
        let is_title = TITLES.iter().any(|word| name.to_ascii_lowercase().ends_with(word));
        Field {
            name,
            is_column: false,
            in_payload: self.in_payload || PAYLOADS.contains(&name),
            in_title: self.in_title || is_title,
            is_signed: self.is_signed,
        }
    }

    fn ends_in(self, words: &[&str]) -> bool {
        let letters = self.name.as_bytes();
        let begins_word = |&at: &usize| {
            !letters[at - 1].is_ascii_alphanumeric()
                || (letters[at].is_ascii_uppercase() && !letters[at - 1].is_ascii_uppercase())
        };
        let last = &letters[(1..letters.len()).rev().find(begins_word).unwrap_or(0)..];
        words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(last))
    }

    fn is_name(self) -> bool {
        NAMES.contains(&self.name) || (self.is_column && self.name == "name")
    }

    pub(super) fn is_title(self) -> bool {
        self.in_title || self.is_name()
    }

    pub(super) fn is_said(self) -> bool {
        self.ends_in(&SAID) || self.is_name()
    }

    /// Whether JSON in it is the host's to parse. What a user pasted is only text, whatever it looks like.
    pub(super) fn may_nest(self) -> bool {
        !self.is_said()
            || PAYLOADS[..2].contains(&self.name)
            || self.name == "partialArgs"
            || (self.is_column && self.name == "prompt")
    }

    /// Why a text in this value is left: one that is not like a key, and one that is. `longest` is the longest match.
    pub(super) fn reasons_to_spare(self, value: &[u8], longest: usize) -> [Option<Why>; 2] {
        let is_token = value.iter().all(|it| it.is_ascii_alphanumeric() || br"_./:+@#\=-".contains(it));
        let is_path = matches!(value, [b'/' | b'~', ..] | [b'\\', b'\\', ..] | [_, b':', b'\\' | b'/', ..]);
        let is_link = self.ends_in(&LINKS) || self.name.to_ascii_lowercase().contains("session");
        let has_uuid = || str::from_utf8(value).ok().and_then(split_at_uuid).is_some();
        let always = |why| [Some(why); 2];
        match () {
            () if value.len() > 2 * longest + 256 && is_base64(value) => always(Why::Encoded),
            () if self.is_signed => always(Why::Signed),
            () if is_token && self.ends_in(&KINDS) => always(Why::Structure),
            () if self.in_payload || self.is_said() => [None; 2],
            () if is_path || (is_token && (is_link || has_uuid())) => always(Why::Structure),
            () if is_token => [Some(Why::Structure), None],
            () => [None; 2],
        }
    }
}
