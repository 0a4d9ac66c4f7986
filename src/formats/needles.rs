//! Looks for many strings at once in a stream, in flat memory.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use aho_corasick::{AhoCorasick, MatchKind};

const CHUNK: usize = 128 << 10;

/// Calls `each` with overlapping windows of `input`, and the positions at which a match may start.
/// A few bytes come before those and `reach` bytes after them, except at the ends of the stream.
pub(crate) fn for_each_window(
    mut input: impl Read,
    reach: usize,
    mut each: impl FnMut(&[u8], Range<usize>) -> ControlFlow<()>,
) -> io::Result<()> {
    const BEFORE: usize = 16;
    let (mut window, mut start) = (Vec::with_capacity(CHUNK + reach + BEFORE), 0);
    loop {
        // What was read before an error is searched all the same.
        let read = input.by_ref().take(CHUNK as u64).read_to_end(&mut window);
        let is_last = !matches!(read, Ok(CHUNK));
        let end = if is_last { window.len() } else { window.len().saturating_sub(reach).max(start) };
        if each(&window, start..end).is_break() {
            return Ok(());
        }
        if is_last {
            return read.map(drop);
        }
        start = end.min(BEFORE);
        window.drain(..end - start);
    }
}

/// What a name can stand for.
pub(crate) trait Meaning: Clone + Ord + Send + Sync {}

impl<T: Clone + Ord + Send + Sync> Meaning for T {}

/// Names to find as whole words, each standing for a `T`.
#[derive(Clone)]
pub(crate) struct Needles<T> {
    searcher: AhoCorasick,
    /// For each distinct name, all that it stands for.
    meanings: Vec<Vec<T>>,
    whole_words: bool,
}

impl<T: Clone + Ord> Needles<T> {
    pub(crate) fn new(needles: impl IntoIterator<Item = (String, T)>) -> Self {
        let mut distinct = std::collections::BTreeMap::<String, Vec<T>>::new();
        for (name, meaning) in needles.into_iter().filter(|(name, _)| !name.is_empty()) {
            distinct.entry(name).or_default().push(meaning);
        }
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(distinct.keys());
        Self {
            searcher: searcher.expect("the names fit in memory"),
            meanings: distinct.into_values().collect(),
            whole_words: true,
        }
    }

    /// Finds them in the middle of a word too. In a database's bytes, nothing parts one column from the next.
    pub(crate) fn within_words(self) -> Self {
        Self { whole_words: false, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.meanings.is_empty()
    }

    pub(crate) fn in_bytes(&self, bytes: impl AsRef<[u8]>) -> BTreeSet<T> {
        let (bytes, mut found) = (bytes.as_ref(), BTreeSet::new());
        self.search(bytes, bytes.len(), &mut found);
        found
    }

    /// Adds to `found`, which is worth reading even after an error.
    pub(crate) fn in_stream(&self, input: impl Read, found: &mut BTreeSet<T>) -> io::Result<()> {
        for_each_window(input, self.searcher.max_pattern_len() + 1, |window, starts| {
            self.search(&window[starts.start..], starts.len(), found);
            ControlFlow::Continue(())
        })
    }

    fn search(&self, bytes: &[u8], before: usize, found: &mut BTreeSet<T>) {
        let is_word =
            |at: usize| bytes.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'-');
        for hit in self.searcher.find_iter(bytes).take_while(|hit| hit.start() < before) {
            // Only the end is checked: before a name there may be an escape such as `\n`, or a prefix.
            if !(self.whole_words && is_word(hit.end() - 1) && is_word(hit.end())) {
                found.extend(self.meanings[hit.pattern().as_usize()].iter().cloned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_whole_name_across_every_chunk_border() {
        let needles = Needles::new([("id-1".to_owned(), 1), ("id-2".to_owned(), 2)]);
        for padding in CHUNK - 20..CHUNK + 4 {
            let text = format!("{}id-1 id-20 id-2-b", " ".repeat(padding));
            let mut found = BTreeSet::new();
            needles.in_stream(text.as_bytes(), &mut found).unwrap();
            assert_eq!(found, BTreeSet::from([1]), "{padding}");
        }
    }
}
