//! Tells what was said from what a host relies on, by the name of a field or a column and the look of its value.
//!
//! In doubt a value is left and listed: an id that is covered loses a conversation.

use crate::formats::{is_base64, split_at_uuid};
use crate::wire::Why;

/// The last words of the names of fields with what somebody said or a tool wrote.
const SAID: &str = "aggregated answer args arguments body cmd command content contents description detail diff \
    display error explanation hint input instructions intent label line lines memory message note objective output \
    patch preview prompt query question response result review snippet stderr stdout string subject summary task \
    text texts thinking title";
/// The same for fields that lead to another record, a file or a peer.
const LINKS: &str = "at cwd digest dir directory fingerprint from generation hash hashes id ids model parent path \
    paths provider revision session sha256 signature snapshot target timestamp to uuid uuids version";
/// And for those that are a name if they have no space.
const KINDS: &str = "kind role slug type";
/// A string in such a field may be JSON that the host parses.
const ARGUMENTS: [&str; 3] = ["args", "arguments", "partialArgs"];
/// All beneath those, and beneath these, is what the model gave a tool or got from it.
const PAYLOADS: [&str; 3] = ["input", "answers", "structuredPatch"];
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

    /// An array's items have no name, and count as the array. So does the `val` that wraps a cached value.
    pub(super) fn inner<'b>(self, name: &'b str) -> Field<'b>
    where
        'a: 'b,
    {
        let name = if name.is_empty() || name == "val" { self.name } else { name };
        let is_title = TITLES.iter().any(|word| name.to_ascii_lowercase().ends_with(word));
        Field {
            name,
            is_column: false,
            in_payload: self.in_payload || ARGUMENTS.contains(&name) || PAYLOADS.contains(&name),
            in_title: self.in_title || is_title,
            is_signed: self.is_signed,
        }
    }

    fn ends_in(self, words: &str) -> bool {
        let letters = self.name.as_bytes();
        let begins_word = |&at: &usize| {
            !letters[at - 1].is_ascii_alphanumeric()
                || (letters[at].is_ascii_uppercase() && !letters[at - 1].is_ascii_uppercase())
        };
        let last = &letters[(1..letters.len()).rev().find(begins_word).unwrap_or(0)..];
        words.split(' ').any(|word| word.as_bytes().eq_ignore_ascii_case(last))
    }

    fn is_name(self) -> bool {
        NAMES.contains(&self.name) || (self.is_column && self.name == "name")
    }

    pub(super) fn is_title(self) -> bool {
        self.in_title || self.is_name()
    }

    pub(super) fn is_said(self) -> bool {
        self.ends_in(SAID) || self.is_name()
    }

    /// Whether JSON in it is the host's to parse. What a user pasted is only text, whatever it looks like.
    pub(super) fn may_nest(self) -> bool {
        !self.is_said() || ARGUMENTS.contains(&self.name) || (self.is_column && self.name == "prompt")
    }

    /// Why a text in this value is left: one that is not like a key, and one that is. `longest` is the longest match.
    pub(super) fn reasons_to_spare(self, value: &[u8], longest: usize) -> [Option<Why>; 2] {
        let is_token = value.iter().all(|it| it.is_ascii_alphanumeric() || br"_./:+@#\=-".contains(it));
        let is_line = !value.contains(&b'\n');
        let is_comment = value.starts_with(b"//") || value.starts_with(b"/*");
        let is_path = matches!(value, [b'/' | b'~', ..] | [b'\\', b'\\', ..] | [_, b':', b'\\' | b'/', ..])
            && !is_comment;
        let name = self.name.to_ascii_lowercase();
        let is_link = is_path
            || value.starts_with(b"file:")
            || self.ends_in(LINKS)
            || name.contains("session")
            || name.ends_with("filename");
        let has_uuid = || str::from_utf8(value).ok().and_then(split_at_uuid).is_some();
        let always = |why| [Some(why); 2];
        match () {
            () if value.len() > 2 * longest + 256 && is_base64(value) => always(Why::Encoded),
            () if self.is_signed => always(Why::Signed),
            () if is_token && self.ends_in(KINDS) => always(Why::Structure),
            () if self.in_payload || self.is_said() => [None; 2],
            () if (is_line && is_link) || (is_token && has_uuid()) => always(Why::Structure),
            () if is_token => [Some(Why::Structure), None],
            () => [None; 2],
        }
    }
}
