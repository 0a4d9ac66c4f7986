//! Covers texts in the bytes of a file or a cell. Nothing moves and no length changes, so every offset that a host
//! has saved stays right. It knows no host, and touches no disk.

mod fields;
mod names;
mod packed;
mod records;
mod streams;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use fields::Field;
pub(crate) use names::Names;
pub(crate) use packed::write_masked;
pub(crate) use streams::{Edit, Format, Marks};

use crate::search::{Matcher, has_random_word, spellings};
use crate::wire::Why;

/// Of a key, so many bytes are enough to know a cut-off copy by. Every longer text is first looked for by as many.
const START: usize = 16;

/// What a redaction looks for.
#[derive(Clone, Default)]
pub(crate) struct Wanted {
    pub texts: Vec<String>,
    /// Those of them that are part of a conversation's name or folder, and so may be an id in any field.
    pub in_names: BTreeSet<String>,
    /// The field with the words that a host has taken from the rest of its record.
    pub tag_field: Option<&'static str>,
    /// Such words elsewhere, each with what stands before and after it.
    pub tags: Vec<[String; 3]>,
    /// For each file that is known by a hash of its content: that hash, and the one that it has once it is covered.
    pub hashes: BTreeMap<String, String>,
}

pub(crate) struct Mask {
    /// Finds every place that needs a closer look.
    pub hints: Matcher,
    /// Finds the texts themselves.
    pub exact: Matcher,
    pub names: Names,
    automaton: AhoCorasick,
    terms: Vec<Term>,
    tag_field: Option<&'static str>,
    /// No text has it, so covering one never spells another.
    cover: u8,
}

enum Term {
    Text {
        is_like_key: bool,
    },
    /// The first bytes of this text.
    Start(String),
    Encoded,
    /// Only this part of it is the word.
    Tag(Range<usize>),
    /// What it becomes.
    Hash(String),
}

/// What became of the texts in one place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub count: u64,
    /// Why some were left.
    pub spared: BTreeSet<Why>,
    /// It names a file by a hash that changes.
    pub has_hashes: bool,
}

impl Tally {
    pub(crate) fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.spared.extend(&other.spared);
        self.has_hashes |= other.has_hashes;
    }
}

/// Whether it has both letters and digits, as no name of a field or a state has, and is no hash, as many ids are.
fn is_like_key(text: &str) -> bool {
    let is_word = |word: &str| word.len() > 2 && !word.bytes().all(|it| it.is_ascii_hexdigit());
    text.bytes().any(|it| it.is_ascii_digit())
        && text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_word)
}

fn start_of(text: &str) -> &str {
    &text[..text.ceil_char_boundary(START)]
}

impl Mask {
    pub(crate) fn new(wanted: &Wanted) -> Self {
        let (mut terms, mut hints) = (Vec::new(), BTreeSet::new());
        for text in &wanted.texts {
            let (start, is_like_key) = (start_of(text), is_like_key(text) && !wanted.in_names.contains(text));
            terms.extend(spellings::all(text).into_iter().map(|it| (it, Term::Text { is_like_key })));
            terms.extend(spellings::in_base64(text).into_iter().map(|it| (it, Term::Encoded)));
            if start != text && !wanted.in_names.contains(text) {
                terms.push((start.into(), Term::Start(text.clone())));
            }
            // Once more than `exact`, because a record's strings are read before they are searched.
            let once = spellings::forms(text).into_iter().flat_map(|form| spellings::of(start_of(&form)));
            hints.extend(once.flat_map(|it| spellings::in_json(&it).into_iter().chain([it])));
        }
        for [before, word, after] in &wanted.tags {
            terms
                .push((format!("{before}{word}{after}"), Term::Tag(before.len()..before.len() + word.len())));
        }
        terms.extend(wanted.hashes.iter().map(|(old, new)| (old.clone(), Term::Hash(new.clone()))));
        hints.extend(terms.iter().filter(|it| !matches!(it.1, Term::Text { .. })).map(|it| it.0.clone()));
        let is_unused = |cover: &u8| wanted.texts.iter().all(|text| !text.as_bytes().contains(cover));
        Self {
            hints: Matcher::any_of(hints),
            exact: Matcher::of_texts(&wanted.texts),
            names: Names::new(&wanted.texts),
            automaton: AhoCorasick::new(terms.iter().map(|it| &it.0)).expect("the terms fit in memory"),
            terms: terms.into_iter().map(|(_, term)| term).collect(),
            tag_field: wanted.tag_field,
            cover: b"*#~^=+_-".iter().copied().find(is_unused).unwrap_or(b'*'),
        }
    }

    /// Covers in `out`, which is a copy of `text`, what begins within `starts`. Without a field it is plain text.
    fn in_text(&self, text: &[u8], starts: Range<usize>, field: Option<Field>, out: &mut [u8]) -> Tally {
        let hits = self.automaton.find_overlapping_iter(text).filter(|hit| starts.contains(&hit.start()));
        let mut hits = Vec::from_iter(hits.map(|hit| (hit.range(), &self.terms[hit.pattern()])));
        hits.sort_by_key(|(at, _)| (at.start, Reverse(at.end)));
        let (mut tally, mut covered_to) = (Tally::default(), 0);
        let longest = hits.iter().map(|(at, _)| at.len()).max();
        let reasons = longest.zip(field).map(|(longest, field)| field.reasons_to_spare(text, longest));
        for (at, term) in hits {
            let reason = |is_like_key: bool| reasons.and_then(|reasons| reasons[usize::from(is_like_key)]);
            let (at, spared) = match term {
                Term::Text { is_like_key } => (at, reason(*is_like_key)),
                Term::Encoded => (at, Some(Why::Encoded)),
                Term::Tag(word) => (at.start + word.start..at.start + word.end, None),
                Term::Start(key) => match cut_off(&text[at.start..], key, field.is_some_and(Field::is_title))
                {
                    Some(len) if reason(is_like_key(key)).is_none() => (at.start..at.start + len, None),
                    _ => continue,
                },
                Term::Hash(new) => {
                    swap_hash(out, at, new.as_bytes());
                    tally.has_hashes = true;
                    continue;
                }
            };
            tally.spared.extend(spared);
            if spared.is_none() {
                tally.count += u64::from(at.start >= covered_to);
                covered_to = covered_to.max(at.end);
                self.cover(&mut out[at]);
            }
        }
        tally
    }

    /// Line breaks stay, because hosts cite notes by line.
    fn cover(&self, bytes: &mut [u8]) {
        bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = self.cover);
    }
}

/// How much of `whole` a text begins with, if that is a copy that a host has cut short. Many texts begin alike, so it
/// needs a random word, or to be a title with most of the whole.
fn cut_off(text: &[u8], whole: &str, is_title: bool) -> Option<usize> {
    let len =
        whole.floor_char_boundary(text.iter().zip(whole.as_bytes()).take_while(|(a, b)| a == b).count());
    let (piece, rest, next) =
        (&whole.as_bytes()[..len], text[len..].trim_ascii_start(), whole.as_bytes().get(len)?);
    let has_ellipsis = rest.starts_with("…".as_bytes()) || rest.starts_with(b"...");
    let is_in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=_-.".contains(byte);
    let ends_mid_key = len >= 2 * START
        && whole.as_bytes().iter().all(is_in_token)
        && [&piece[len - 1], next].iter().all(|it| it.is_ascii_alphanumeric())
        && !text.get(len).is_some_and(is_in_token);
    let is_of_key =
        has_random_word(piece, 6) && (has_ellipsis || ends_mid_key || (is_title && rest.is_empty()));
    (is_of_key || (is_title && has_ellipsis && 4 * len >= 3 * whole.len())).then_some(len)
}

/// In a path, the folder before a hash may be named after its first two digits.
fn swap_hash(out: &mut [u8], at: Range<usize>, new: &[u8]) {
    let slashes = out[..at.start].iter().rev().take_while(|it| b"/\\".contains(it)).count();
    if let Some(shard) = at.start.checked_sub(slashes + 2).filter(|_| slashes > 0)
        && out[shard..shard + 2] == out[at.start..at.start + 2]
    {
        out[shard..shard + 2].copy_from_slice(&new[..2]);
    }
    out[at].copy_from_slice(new);
}

#[cfg(test)]
mod tests;
