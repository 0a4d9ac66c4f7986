//! Finds many texts at once, each in all its spellings.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::spellings;
use crate::formats::has_utf16_bom;
use crate::formats::needles::for_each_window;

/// The terms that were found, by their position.
pub(crate) type Hits = BTreeSet<usize>;

/// What may stand beside a term.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    Anywhere,
    /// No letter or digit.
    Word,
    /// Nor a `-` or `_` after it, which would make it another conversation's name.
    Name,
}

pub(crate) struct Matcher {
    fits: Vec<Fit>,
    /// Each distinct spelling, with its terms.
    spellings: Vec<(String, Vec<usize>)>,
    narrow: AhoCorasick,
    /// The same in UTF-16, two patterns for each spelling. Most searches never meet any.
    wide: OnceLock<AhoCorasick>,
}

/// Bytes to search, with the positions at which a hit may start.
struct Window<'a> {
    bytes: &'a [u8],
    starts: Range<usize>,
    /// They are a database's, where nothing parts one column from the next.
    is_raw: bool,
}

fn automaton(patterns: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(patterns)
        .expect("the terms fit in memory")
}

impl Matcher {
    pub(crate) fn new<'a>(terms: impl IntoIterator<Item = (&'a str, Fit)>) -> Self {
        let (mut fits, mut distinct) = (Vec::new(), BTreeMap::<String, Vec<usize>>::new());
        for (text, fit) in terms {
            spellings::of(text).into_iter().for_each(|it| distinct.entry(it).or_default().push(fits.len()));
            fits.push(fit);
        }
        Self {
            narrow: automaton(distinct.keys()),
            spellings: Vec::from_iter(distinct),
            fits,
            wide: OnceLock::new(),
        }
    }

    /// For one term that has these spellings.
    pub(crate) fn any_of(spellings: impl IntoIterator<Item = String>) -> Self {
        let distinct = BTreeSet::from_iter(spellings);
        Self {
            narrow: automaton(&distinct),
            spellings: distinct.into_iter().map(|spelling| (spelling, vec![0])).collect(),
            fits: vec![Fit::Anywhere],
            wide: OnceLock::new(),
        }
    }

    /// For any of these texts, in whatever way it was saved.
    pub(crate) fn of_texts(texts: &[String]) -> Self {
        Self::any_of(
            texts.iter().flat_map(|text| spellings::all(text).into_iter().chain(spellings::in_base64(text))),
        )
    }

    pub(crate) fn is_in(&self, bytes: &[u8]) -> bool {
        let mut hits = Hits::new();
        self.in_bytes(bytes, &mut hits);
        !hits.is_empty()
    }

    pub(crate) fn in_bytes(&self, bytes: &[u8], hits: &mut Hits) {
        self.in_cell(bytes, false, hits);
    }

    pub(super) fn in_cell(&self, bytes: &[u8], is_raw: bool, hits: &mut Hits) {
        self.search(&Window { bytes, starts: 0..bytes.len(), is_raw }, has_utf16_bom(bytes), hits);
    }

    /// Adds to `hits`, which is worth reading even after an error. It stops once every term is found.
    pub(crate) fn in_stream(&self, input: impl Read, is_raw: bool, hits: &mut Hits) -> io::Result<()> {
        let mut is_utf16 = None;
        for_each_window(input, 2 * (self.narrow.max_pattern_len() + 1), |bytes, starts| {
            let is_utf16 = *is_utf16.get_or_insert_with(|| has_utf16_bom(bytes));
            self.search(&Window { bytes, starts, is_raw }, is_utf16, hits);
            if hits.len() == self.fits.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    fn search(&self, window: &Window, is_utf16: bool, hits: &mut Hits) {
        self.search_with(&self.narrow, 1, window, hits);
        // A database's bytes are full of zeros, and its cells are searched too.
        if is_utf16 || (!window.is_raw && memchr::memchr(0, window.bytes).is_some()) {
            let patterns = || self.spellings.iter().flat_map(|(text, _)| spellings::in_utf16(text));
            self.search_with(self.wide.get_or_init(|| automaton(patterns())), 2, window, hits);
        }
    }

    fn search_with(&self, automaton: &AhoCorasick, width: usize, window: &Window, hits: &mut Hits) {
        let mut from = window.starts.start;
        while let Some(hit) = automaton.find(Input::new(window.bytes).range(from..)) {
            if hit.start() >= window.starts.end || hits.len() == self.fits.len() {
                break;
            }
            // Of the terms that start here, the longest that fits wins.
            let mut next = Some(hit);
            while let Some(longest) = next.take().filter(|it| it.start() == hit.start()) {
                let terms = self.spellings[longest.pattern().as_usize() / width].1.iter();
                let mut fitting =
                    terms.filter(|&&term| window.fits(self.fits[term], longest.range(), width)).peekable();
                if fitting.peek().is_none() {
                    next = automaton.find(Input::new(window.bytes).range(hit.start()..longest.end() - 1));
                }
                hits.extend(fitting);
            }
            from = hit.start() + 1;
        }
    }
}

impl Window<'_> {
    fn fits(&self, fit: Fit, hit: Range<usize>, width: usize) -> bool {
        // In UTF-16 an ASCII letter is itself and a zero, in either order.
        let letter = |at: Option<usize>| {
            let unit = at.and_then(|at| self.bytes.get(at..at + width)).unwrap_or(b" ");
            if unit.iter().filter(|&&byte| byte != 0).count() == 1 {
                *unit.iter().max().unwrap_or(&0)
            } else {
                0
            }
        };
        let before = |letters: usize| letter(hit.start.checked_sub(letters * width));
        let (first, last, next) =
            (letter(Some(hit.start)), letter(Some(hit.end - width)), letter(Some(hit.end)));
        // `\n`, `\u0022` and `%20` end in a letter or a digit, and are none.
        let follows_escape = before(2) == b'\\' || before(3) == b'%' || before(6) == b'\\';
        let starts_inside =
            first.is_ascii_alphanumeric() && before(1).is_ascii_alphanumeric() && !follows_escape;
        let ends_inside = last.is_ascii_alphanumeric() && next.is_ascii_alphanumeric();
        match fit {
            Fit::Anywhere => true,
            Fit::Word => self.is_raw || !(starts_inside || ends_inside),
            Fit::Name => !(self.is_raw || starts_inside || ends_inside || matches!(next, b'-' | b'_')),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(terms: &[(&str, Fit)], text: impl AsRef<[u8]>) -> Vec<usize> {
        let mut hits = Hits::new();
        Matcher::new(terms.iter().copied()).in_stream(text.as_ref(), false, &mut hits).unwrap();
        Vec::from_iter(hits)
    }

    #[test]
    fn a_name_is_found_only_whole_in_each_encoding() {
        let name = [("agent:main:a", Fit::Name)];
        for (text, is_found) in [
            ("agent:main:a", true),
            (r#"{"k":"agent:main:a:17"}"#, true),
            (r"line\nagent:main:a.", true),
            ("agent:main:ab agent:main:a-1 agent:main:a_1 subagent:main:a", false),
        ] {
            for bytes in spellings::in_utf16(text).into_iter().chain([text.into()]) {
                assert_eq!(hits(&name, bytes) == [0], is_found, "{text}");
            }
        }
    }

    #[test]
    fn what_stands_beside_a_word_counts_across_every_chunk_border() {
        for padding in (128 << 10) - 60..(128 << 10) + 4 {
            let text = format!("{}xid7a1 id7b2x id7c3", " ".repeat(padding));
            assert_eq!(hits(&["id7a1", "id7b2", "id7c3"].map(|id| (id, Fit::Word)), text), [2], "{padding}");
        }
    }

    #[test]
    fn one_hit_hides_no_other_that_overlaps_it() {
        assert_eq!(
            hits(&["one two", "two three"].map(|text| (text, Fit::Anywhere)), "one two three"),
            [0, 1]
        );
    }
}
