//! Covers texts in the strings of JSON, and nowhere between them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Field, Mask, Tally};
use crate::formats::json::{self, Container};
use crate::formats::lines;
use crate::limits::MAX_DEPTH;
use crate::wire::Why;

/// One document, and the copy of it that is covered.
struct Record<'a> {
    mask: &'a Mask,
    json: &'a [u8],
    out: &'a mut [u8],
    has_signature: bool,
    tally: Tally,
}

/// Some hosts put a field's name or a whole record where a signature would be.
fn has_signature(json: &[u8]) -> bool {
    static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[sS]ignature"\s*:\s*"([0-9A-Za-z+/][^"]{0,8})"#).expect("it is valid")
    });
    SIGNATURE.captures_iter(json).any(|found| &found[1] != b"reasoning")
}

impl Mask {
    /// For a document, or lines of them. What does not parse is of no use to a host either, and counts as plain text.
    pub(super) fn in_json(&self, json: &[u8], (field, depth): (Field, usize), out: &mut [u8]) -> Tally {
        let Ok(document) = Container::document(json) else {
            let mut tally = Tally::default();
            for line in lines::spans(json).filter(|line| self.hints.is_in(&json[line.clone()])) {
                if Container::document(&json[line.clone()]).is_ok() {
                    tally.add(&self.in_json(&json[line.clone()], (field, depth), &mut out[line]));
                } else {
                    tally.add(&self.in_text(&json[line.clone()], 0..line.len(), None, &mut out[line]));
                }
            }
            return tally;
        };
        let mut record =
            Record { mask: self, json, out, has_signature: has_signature(json), tally: Tally::default() };
        record.container(&document, field, depth);
        let mut tally = record.tally;
        // A field's name, a number, or a text that runs from one string into the next.
        if tally.spared.is_empty() && self.exact.is_in(out) {
            tally.spared.insert(Why::Structure);
        }
        tally
    }

    /// For a string or a cell.
    pub(super) fn in_value(&self, value: &[u8], (field, depth): (Field, usize), out: &mut [u8]) -> Tally {
        let is_json = || value.starts_with(b"{\"") || Container::document(value).is_ok();
        if field.may_nest() && depth < MAX_DEPTH && is_json() {
            self.in_json(value, (field, depth + 1), out)
        } else {
            self.in_text(value, 0..value.len(), Some(field), out)
        }
    }
}

impl Record<'_> {
    fn container(&mut self, container: &Container, mut outer: Field, depth: usize) {
        let is_reasoning = |kind: String| kind.starts_with("thinking") || kind.starts_with("reasoning");
        outer.is_signed |= self.has_signature && container.text("type").is_some_and(is_reasoning);
        let mut pieces = Vec::new();
        for (name, value, at) in container.located() {
            let (field, bytes) = (outer.inner(name), &self.json[at.clone()]);
            if bytes.starts_with(b"\"") {
                let inside = at.start + 1..at.end - 1;
                pieces.extend(name.is_empty().then(|| inside.clone()));
                if self.mask.hints.is_in(bytes) {
                    let tally = self.strings(&[inside], field, depth);
                    self.tally.add(&tally);
                }
            } else if depth < MAX_DEPTH
                && self.may_have_any(bytes)
                && let Ok(inner) = value.container()
            {
                self.container(&inner, field, depth + 1);
            }
        }
        // A reply as it was streamed. The host may check that its pieces add up to the whole.
        if pieces.len() > 1 && outer.is_said() {
            self.strings(&pieces, outer, depth);
        }
        self.tags(container);
    }

    fn may_have_any(&self, json: &[u8]) -> bool {
        let joined = || {
            let mut joined = Vec::new();
            json::strings(json).for_each(|inside| joined.extend(&json[inside]));
            joined
        };
        self.mask.hints.is_in(json) || self.mask.hints.is_in(&joined())
    }

    /// Covers the one text that these strings make together. An escape is covered whole or not at all.
    fn strings(&mut self, insides: &[Range<usize>], field: Field, depth: usize) -> Tally {
        let text = Vec::from_iter(insides.iter().map(|it| json::unescaped(&self.json[it.clone()]))).concat();
        let (mut covered, mut at) = (text.clone(), 0);
        let tally = self.mask.in_value(&text, (field, depth), &mut covered);
        for inside in insides {
            let out = &mut self.out[inside.clone()];
            json::for_each_unit(&self.json[inside.clone()], |unit, meant| {
                let now = &covered[at..at + meant.len()];
                match unit.len() == meant.len() {
                    true => (unit.zip(now).zip(meant))
                        .filter(|((_, a), b)| a != b)
                        .for_each(|((to, &it), _)| out[to] = it),
                    false if now != meant => out[unit].fill(self.mask.cover),
                    false => {}
                }
                at += meant.len();
            });
        }
        tally
    }

    /// Covers each tag that the record's other strings had, and have no more.
    fn tags(&mut self, container: &Container) {
        let Some((_, tags, list)) = container.located().find(|(name, ..)| Some(*name) == self.mask.tag_field)
        else {
            return;
        };
        let words = |json: &[u8]| {
            let strings = container.located().filter(|(.., at)| *at != list && self.json[at.start] == b'"');
            let text = strings.flat_map(|(.., at)| json::unescaped(&json[at]).into_owned());
            String::from_utf8_lossy(&Vec::from_iter(text)).to_lowercase().replace('_', "-")
        };
        let (before, after) = (words(self.json), words(self.out));
        for (_, tag, at) in tags.container().unwrap_or_default().located() {
            if tag.text().is_some_and(|tag| before.contains(&*tag) && !after.contains(&*tag)) {
                self.out[at.start + 1..at.end - 1].fill(self.mask.cover);
            }
        }
    }
}
