//! The texts in the names of files and conversations, which a host writes in lower case and with other punctuation.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::limits::MIN_REDACTED_CHARS;

/// A host cuts a name short, so this many letters of a text count as the text.
const ENOUGH: usize = 24;

pub(crate) struct Names {
    texts: Vec<String>,
    /// Of those that have enough letters.
    folded: Vec<String>,
    starts: AhoCorasick,
}

/// Only the letters and digits, in lower case, and for each of its bytes where that letter was.
fn fold(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut folded, mut sources) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
        folded.extend(letter.to_lowercase());
        sources.resize(folded.len(), at..at + letter.len_utf8());
    }
    (folded, sources)
}

impl Names {
    pub(crate) fn new(texts: &[String]) -> Self {
        let folded = texts.iter().map(|text| fold(text).0);
        let folded = Vec::from_iter(folded.filter(|it| it.chars().count() >= MIN_REDACTED_CHARS));
        let starts = folded.iter().map(|it| String::from_iter(it.chars().take(ENOUGH)));
        Self {
            texts: texts.into(),
            starts: AhoCorasick::new(starts).expect("the texts fit in memory"),
            folded,
        }
    }

    pub(crate) fn are_in(&self, name: &str) -> bool {
        self.starts.is_match(&fold(name).0) || self.texts.iter().any(|text| name.contains(text))
    }

    /// With `cover` for each letter of a text.
    pub(crate) fn hidden(&self, name: &str, cover: char) -> String {
        let ((folded, sources), mut is_hidden) = (fold(name), vec![false; name.len()]);
        for hit in self.starts.find_overlapping_iter(&folded) {
            let (rest, text) =
                (&folded.as_bytes()[hit.start()..], self.folded[hit.pattern().as_usize()].as_bytes());
            let len = rest.iter().zip(text).take_while(|(a, b)| a == b).count();
            is_hidden[sources[hit.start()].start..sources[hit.start() + len - 1].end].fill(true);
        }
        for (at, text) in self.texts.iter().flat_map(|text| name.match_indices(text)) {
            is_hidden[at..at + text.len()].fill(true);
        }
        name.char_indices().map(|(at, letter)| if is_hidden[at] { cover } else { letter }).collect()
    }
}
