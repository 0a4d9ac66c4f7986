//! Gathers a conversation from all its logs and rows: each message once, in the order of time.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read};

use super::data::{Log, Name};
use super::said::Said;
use crate::formats::json::Container;
use crate::formats::{lines, without_bom};
use crate::limits::MAX_EVENT_BYTES;
use crate::path::Place;
use crate::view::{self, At, Database, Unreadable};

/// What the inventory ties to one conversation.
pub(crate) struct Sources<'a> {
    pub name: Name,
    /// Those that the host appends to come last.
    pub logs: Vec<&'a Log>,
    pub ids: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Talk {
    /// How many messages to keep, from the end.
    last: Option<usize>,
    /// By time and arrival, each with its own time.
    messages: BTreeMap<(u64, u64), (Said, Option<u64>)>,
    arrivals: u64,
    /// The latest time in this log. A clock that was set back does not reorder it.
    clock: u64,
    /// Hashes, so that a long conversation takes little memory.
    seen: HashSet<u64>,
    /// For each reply of the model, by a hash of its id.
    pub tokens: HashMap<u64, u64>,
    pub unreadable: Vec<Unreadable>,
    /// The logs among those that could be opened.
    pub damaged: Vec<Place>,
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Talk {
    pub(crate) fn new(last: Option<usize>) -> Self {
        Self { last, ..Self::default() }
    }

    /// Adds an event's messages. Those that a copy of the event has given already are left out.
    pub(crate) fn say(&mut self, id: Option<&str>, at: Option<u64>, all: impl IntoIterator<Item = Said>) {
        let (at, only_counts) = (at.filter(|&time| time > 0), self.only_counts());
        self.clock = self.clock.max(at.unwrap_or(0));
        for said in all.into_iter().filter(|it| !only_counts && !it.text.trim().is_empty()) {
            let key = said.call.as_deref().or(id).map(|id| hash_of((id, said.role, &said.text)));
            if key.is_none_or(|key| self.seen.insert(key)) {
                self.arrivals += 1;
                self.messages.insert((self.clock, self.arrivals), (said, at));
            }
            if self.last.is_some_and(|last| self.messages.len() > last) {
                self.messages.pop_first();
            }
        }
    }

    /// Notes what one reply of the model cost: the sum of these fields.
    pub(crate) fn spend(&mut self, reply: impl Hash, usage: &Container, fields: &[&str]) {
        let tokens = fields.iter().filter_map(|field| usage.number(field)).fold(0, u64::saturating_add);
        if self.only_counts() && tokens > 0 {
            self.tokens.insert(hash_of(reply), tokens);
        }
    }

    /// What follows comes from another log, and may be older.
    pub(crate) fn begin(&mut self) {
        self.clock = 0;
    }

    /// It keeps no message, and counts tokens.
    pub(crate) fn only_counts(&self) -> bool {
        self.last == Some(0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.arrivals == 0
    }

    pub(crate) fn take_messages(&mut self) -> impl Iterator<Item = (Said, Option<u64>)> + use<> {
        std::mem::take(&mut self.messages).into_values()
    }

    /// Gives `each` the lines of a log, or all of a file that ends in `.json`.
    pub(crate) fn read_log(&mut self, log: &Place, each: impl FnMut(&mut Self, &Container)) {
        self.read_start(log, u64::MAX, each);
    }

    /// The same for a file with everyone's lines, which is no conversation's log to report or to copy.
    pub(crate) fn read_history(&mut self, file: &Place, mut each: impl FnMut(&mut Self, &Container)) {
        let Some(opened) = self.or_note(view::open(file)).flatten() else { return };
        let read = lines::for_each_head(&opened, MAX_EVENT_BYTES, |line| each(self, &Container::head(line)));
        self.or_note(read.at(file));
    }

    /// Like [`Self::read_log`], for the first `len` bytes of its text.
    pub(crate) fn read_start(&mut self, log: &Place, len: u64, each: impl FnMut(&mut Self, &Container)) {
        let Some(file) = self.or_note(view::open(log)).flatten() else { return };
        let is_document = log.name().contains(".json") && !log.name().contains(".jsonl");
        // No JSON has a zero byte.
        let end = if is_document { 0 } else { b'\n' };
        let read = file.text().and_then(|text| self.read_events(text.take(len), end, each));
        if self.or_note(read.at(log)).is_none() {
            self.damaged.push(log.clone());
        }
    }

    /// Gives `each` the events in a cell, which may be compressed.
    pub(crate) fn read_cell(
        &mut self,
        database: &Place,
        cell: &[u8],
        mut each: impl FnMut(&mut Self, &Container),
    ) {
        let text = view::decoded_cell(cell).unwrap_or_else(|| Ok(Box::new(cell)));
        let read = text.and_then(|text| self.read_events(text, b'\n', &mut each));
        self.or_note(read.at(database));
    }

    pub(crate) fn read_database(
        &mut self,
        place: &Place,
        read: impl FnOnce(&mut Self, &Database) -> view::Result<()>,
    ) {
        let done = Database::open(place).and_then(|opened| opened.map_or(Ok(()), |it| read(self, &it)));
        self.or_note(done);
    }

    pub(crate) fn or_note<T>(&mut self, read: view::Result<T>) -> Option<T> {
        read.map_err(|error| self.unreadable.push(error)).ok()
    }

    /// Reads on past a damaged event, with as much as there is of it.
    fn read_events(
        &mut self,
        text: impl Read,
        end: u8,
        mut each: impl FnMut(&mut Self, &Container),
    ) -> io::Result<()> {
        let (mut input, mut bytes, mut fault) = (BufReader::new(text), Vec::new(), None);
        for number in 1.. {
            bytes.clear();
            let len = input.by_ref().take(MAX_EVENT_BYTES).read_until(end, &mut bytes)? as u64;
            if len == 0 {
                break;
            }
            let has = |word: &str| memchr::memmem::find(&bytes, word.as_bytes()).is_some();
            if self.only_counts() && !has("okens\"") && !has("\"usage\"") {
                continue;
            }
            match Container::document(&bytes) {
                Ok(event) => each(self, &event),
                Err(_) if without_bom(&bytes).trim_ascii().is_empty() => {}
                Err(_) => {
                    each(self, &Container::head(&bytes));
                    fault.get_or_insert(match len {
                        MAX_EVENT_BYTES => format!("its event {number} is past the limit of {len} bytes"),
                        _ => format!("its event {number} is damaged or cut short"),
                    });
                }
            }
        }
        fault.map_or(Ok(()), |fault| Err(io::Error::other(fault)))
    }
}
