//! Hides what was searched for, and whatever else looks like a key, in a text that a person is to see.

use std::collections::HashSet;
use std::ops::Range;

use super::{Pattern, Seen};

/// So many letters of a value in a row count as a cut-off part of it.
const PIECE: usize = 5;
/// A word of this length with a digit in it may be a key of a shape that we do not know.
const LONG_WORD: usize = 20;
/// On each side of a match: the bytes that are looked at, and the letters that are shown.
const AROUND: usize = 400;
const SHOWN: usize = 32;
const HIDDEN: &str = "***";

pub(crate) struct Veil {
    patterns: [Pattern; 2],
    pieces: HashSet<Vec<char>>,
}

fn folded(text: &str) -> Vec<char> {
    text.chars().map(|letter| letter.to_lowercase().next().unwrap_or(letter)).collect()
}

impl Veil {
    pub(crate) fn new<'a>(pattern: Pattern, values: impl IntoIterator<Item = &'a String>) -> Self {
        let mut pieces = HashSet::new();
        values.into_iter().for_each(|value| pieces.extend(folded(value).windows(PIECE).map(Vec::from)));
        Self { patterns: [pattern, Pattern::of_keys()], pieces }
    }

    /// The text before a match and after it, from which to make an [`Self::excerpt`] once all values are known.
    pub(crate) fn around(Seen { text, at }: &Seen) -> [String; 2] {
        let (before, after) =
            (at.start.saturating_sub(AROUND)..at.start, at.end..text.len().min(at.end + AROUND));
        [before, after].map(|side| String::from_utf8_lossy(&text[side]).into_owned())
    }

    pub(crate) fn excerpt(&self, [before, after]: &[String; 2]) -> String {
        // The word at a cut may be the end of a key.
        let is_in_word = |letter: char| letter.is_ascii_graphic();
        let before = if before.len() < AROUND { before } else { before.trim_start_matches(is_in_word) };
        let after = if after.len() < AROUND { after } else { after.trim_end_matches(is_in_word) };
        let [before, after] = [before, after].map(|side| Vec::from_iter(self.cover(side).chars()));
        let (start, end) = (before.len().saturating_sub(SHOWN), after.len().min(SHOWN));
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let [left, right] = [&before[start..], &after[..end]].map(String::from_iter);
        let whole = format!("{}{left}{HIDDEN}{right}{}", cut(start > 0), cut(end < after.len()));
        Vec::from_iter(whole.split_whitespace()).join(" ")
    }

    pub(crate) fn cover(&self, text: &str) -> String {
        let (starts, letters) = (Vec::from_iter(text.char_indices().map(|(at, _)| at)), folded(text));
        let mut is_hidden = vec![false; text.len()];
        let mut hide = |range: Range<usize>| is_hidden[range].fill(true);
        self.patterns.iter().for_each(|it| it.matches(text.as_bytes(), 0..text.len()).for_each(&mut hide));
        for (at, _) in letters.windows(PIECE).enumerate().filter(|(_, piece)| self.pieces.contains(*piece)) {
            hide(starts[at]..starts.get(at + PIECE).copied().unwrap_or(text.len()));
        }
        let mut at = 0;
        for word in text.as_bytes().split(|it| !it.is_ascii_alphanumeric() && !b"+/_-".contains(it)) {
            if word.len() >= LONG_WORD && word.iter().any(u8::is_ascii_digit) {
                hide(at..at + word.len());
            }
            at += word.len() + 1;
        }
        let mut covered = String::new();
        for (at, letter) in text.char_indices() {
            match is_hidden[at] {
                false => covered.push(letter),
                true if at == 0 || !is_hidden[at - 1] => covered.push_str(HIDDEN),
                true => {}
            }
        }
        covered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_its_cut_off_parts_and_other_keys_are_hidden() {
        let values = ["correct-Horse-battery".to_owned()];
        let veil = Veil::new(Pattern::of_texts(&values, false).unwrap(), &values);
        let text = format!("a correct-Horse-battery b CORRECT-hor… c AKIA{} d", "ABCD".repeat(4));
        assert_eq!(veil.cover(&text), "a *** b ***… c *** d");
        let seen = Seen { text: text.as_bytes(), at: 2..23 };
        assert_eq!(veil.excerpt(&Veil::around(&seen)), "a *** b ***… c *** d");
    }
}
