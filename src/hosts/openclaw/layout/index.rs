//! Reads `sessions.json`, in any of its three shapes.

use super::dialect::Dialect;
use super::entry::Entry;
use super::key::Key;
use crate::formats::json::{Malformed, Repeats, Value};
use crate::hosts::kit::*;

const LIST: &str = "sessions";

pub(crate) struct Parsed {
    pub entries: Vec<Entry>,
    pub outline: Outline,
}

/// The outer error is from reading, the inner one about what was read.
pub(crate) fn parse(file: &OpenFile, dialect: &Dialect) -> view::Result<view::Result<Parsed>> {
    let OpenFile { place, stamp, .. } = file;
    let mut reader =
        Reader { dialect, repeats: Repeats::default(), has_list: false, has_unknown_list: false };
    let input = file.within(MAX_STORE_BYTES).at(place)?;
    let document = json::read_members(input, |name, value| reader.member(name, value));
    let document = document.at(place)?;
    Ok(document.at(place).and_then(|document| {
        let mut entries: Vec<Entry> = document.values.into_iter().flatten().collect();
        if reader.has_list {
            // Beside the list, a member without a prefix is a setting and no conversation.
            entries
                .retain(|entry| entry.selector.by != By::Name || Key::parse(&entry.selector.value).is_some());
        }
        let has_only_other_things = entries.is_empty() && !reader.has_list && !document.names.is_empty();
        if document.is_array || reader.has_unknown_list || has_only_other_things {
            let cause = "it is not in any shape that we know of a session index";
            return Err(Unreadable::unsupported(place, cause));
        }
        Ok(Parsed {
            entries,
            outline: Outline { stamp: *stamp, names: document.names, layout: document.layout },
        })
    }))
}

struct Reader<'a> {
    dialect: &'a Dialect,
    /// Most of an entry is the host's list of skills and of tools, which it copies into every one.
    repeats: Repeats,
    has_list: bool,
    has_unknown_list: bool,
}

impl Reader<'_> {
    /// The entries in one top-level member, and where that ends.
    fn member(&mut self, name: &str, value: Value) -> Result<(Vec<Entry>, usize), Malformed> {
        let dialect = self.dialect;
        let keyed = |fields: &Container| Entry::new(Selector::new(&[], By::Name, name), dialect, fields);
        if name == LIST && value.is_array() {
            let rows = value.container()?;
            self.has_list = true;
            return Ok((
                rows.containers().filter_map(|(_, row)| listed(&row, dialect)).collect(),
                rows.end(),
            ));
        }
        if value.is_object() {
            let fields = self.repeats.container(value)?;
            let entry = keyed(&fields);
            self.has_unknown_list |= name == LIST && entry.id.is_none() && entry.file.is_none();
            return Ok((vec![entry], fields.end()));
        }
        let file = value.text().filter(|bare_name| !bare_name.is_empty()).map(String::from);
        let is_entry = file.is_some() || Key::parse(name).is_some();
        let mut entry = keyed(&Container::default());
        entry.file = file;
        Ok((Vec::from_iter(is_entry.then_some(entry)), value.end()?))
    }
}

fn listed(row: &Container, dialect: &Dialect) -> Option<Entry> {
    let (field, key) = ["key", "sessionKey"].into_iter().find_map(|field| Some((field, row.text(field)?)))?;
    Some(Entry::new(Selector::new(&[LIST], By::Field(field), &key), dialect, row))
}
