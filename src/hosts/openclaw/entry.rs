//! A conversation's entry, and the index file that holds entries in any of its three shapes.

use std::fs::File;

use super::key::Key;
use crate::formats::json::{self, Container, Layout, Match, Repeats, Selector, Value};
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::sys::Stamp;
use crate::view::{self, At, Unreadable};

/// The ids and files that a record names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub ids: Vec<String>,
    pub files: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Key,
    /// Finds it in its index, under the spelling that it has there.
    pub selector: Selector,
    pub id: Option<String>,
    pub file: Option<String>,
    /// Its history: what it had before a reset, a restore or a compaction.
    pub earlier: Names,
    /// Another conversation's history, which it inherited as a fork.
    pub borrowed: Names,
    pub spawned_by: Option<Key>,
    pub forked_from: Option<Key>,
    /// A thread that began with a copy of its channel has this mark, and no `forked_from`.
    pub is_fork: bool,
    pub title: Option<String>,
    pub updated_at: Option<u64>,
    pub is_running: bool,
}

impl Entry {
    /// Fields of the wrong type are ignored, so that a junk entry can still be listed and deleted.
    pub(crate) fn new(selector: Selector, agent: &str, fields: &Container) -> Self {
        let key = Key::stored(&selector.value, agent);
        let first = |names: &[&str]| names.iter().find_map(|name| fields.text(name));
        let other_key = |text: String| Key::stored(&text, agent);
        let (mut earlier, mut borrowed) = (Names::default(), Names::default());
        let is_own = |owner: Option<String>| owner.is_none_or(|owner| other_key(owner) == key);

        earlier.ids.extend(fields.text("previousSessionId"));
        let family = if is_own(fields.text("usageFamilyKey")) { &mut earlier } else { &mut borrowed };
        family.ids.extend(fields.nested("usageFamilySessionIds").texts());
        for (_, checkpoint) in fields.nested("compactionCheckpoints").containers() {
            let names = if is_own(checkpoint.text("sessionKey")) { &mut earlier } else { &mut borrowed };
            for state in
                [&checkpoint, &checkpoint.nested("preCompaction"), &checkpoint.nested("postCompaction")]
            {
                names.ids.extend(state.text("sessionId"));
                names.files.extend(state.text("sessionFile"));
            }
        }
        let times = ["updatedAt", "lastInteractionAt", "lastActivityAt"];
        Self {
            id: first(&["sessionId", "id"]),
            file: first(&["sessionFile", "file", "fileName", "path"]),
            spawned_by: fields.text("spawnedBy").map(other_key),
            forked_from: fields.text("parentSessionKey").map(other_key),
            is_fork: fields.is_true("forkedFromParent"),
            title: first(&["label", "displayName", "subject"]),
            updated_at: times.iter().filter_map(|name| fields.number(name)).max(),
            is_running: fields.text("status").as_deref() == Some("running"),
            key,
            selector,
            earlier,
            borrowed,
        }
    }

    /// A selector that spares the key if the host has given it to a new conversation by then.
    pub(crate) fn selector_while_unchanged(&self) -> Selector {
        Selector { holding: self.id.clone().filter(|id| super::names::is_id(id)), ..self.selector.clone() }
    }
}

pub(crate) struct ParsedIndex {
    pub entries: Vec<Entry>,
    /// The names of the top-level members, and where they lie.
    pub names: Vec<String>,
    pub layout: Layout,
}

/// `agent` owns the keys that have no prefix. The outer error is from reading, the inner one about what was read.
pub(super) fn parse_index(
    place: &Place,
    (file, stamp): (File, Stamp),
    agent: &str,
) -> view::Result<view::Result<ParsedIndex>> {
    let (mut has_list, mut has_unknown_list) = (false, false);
    // Most of an entry is the host's list of skills and of tools, which it copies into every one.
    let mut repeats = Repeats::default();
    let input = view::within_limit(view::Watched(file, place), stamp, MAX_STORE_BYTES).at(place)?;
    let document = json::read_members(input, |name, value| {
        let keyed = |fields: &Container| Entry::new(Selector::new(&[], Match::Name, name), agent, fields);
        if name == "sessions" && value.is_array() {
            let rows = value.container()?;
            has_list = true;
            return Ok((rows.containers().filter_map(|(_, row)| listed(&row, agent)).collect(), rows.end()));
        }
        if value.is_object() {
            let fields = repeats.container(value)?;
            let entry = keyed(&fields);
            has_unknown_list |= name == "sessions" && entry.id.is_none() && entry.file.is_none();
            return Ok((vec![entry], fields.end()));
        }
        let file = bare_file_name(value);
        let is_entry = file.is_some() || Key::parse(name).is_some();
        let entry = is_entry.then(|| Entry { file, ..keyed(&Container::default()) });
        Ok((Vec::from_iter(entry), value.end()?))
    });
    let document = document.map_err(|error| Unreadable::io(place, error))?;
    Ok(document.at(place).and_then(|document| {
        let (mut entries, names) = (Vec::from_iter(document.values.into_iter().flatten()), document.names);
        if has_list {
            // Beside the list, a member without a prefix is a setting and no conversation.
            entries.retain(|entry| {
                entry.selector.by != Match::Name || Key::parse(&entry.selector.value).is_some()
            });
        }
        if document.is_array || has_unknown_list || (entries.is_empty() && !has_list && !names.is_empty()) {
            return Err(Unreadable::unsupported(
                place,
                "it is not in any shape that we know of a session index",
            ));
        }
        Ok(ParsedIndex { entries, names, layout: document.layout })
    }))
}

fn bare_file_name(value: Value) -> Option<String> {
    value.text().filter(|name| !name.is_empty()).map(Into::into)
}

fn listed(row: &Container, agent: &str) -> Option<Entry> {
    let (field, key) = ["key", "sessionKey"].into_iter().find_map(|field| Some((field, row.text(field)?)))?;
    Some(Entry::new(Selector::new(&["sessions"], Match::Field(field), &key), agent, row))
}
