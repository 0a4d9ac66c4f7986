//! How far a text that names nothing is from a conversation. It is only for suggestions.

use strsim::osa_distance;

use super::catalogue::{Spellings, own_part};

/// No name or title is longer, and comparing costs the square of the length.
const LONGEST: usize = 300;
/// A shorter text is part of too many names.
const SHORTEST_PART: usize = 3;

/// About the number of wrong letters, or `None` if it is not close.
pub fn distance(typed: &str, spellings: &Spellings) -> Option<usize> {
    if typed.len() > LONGEST {
        return None;
    }
    let own = own_part(typed);
    let of_name = |name: &String| {
        // A transcript's file is named for its id.
        let is_part =
            (own.len() >= SHORTEST_PART && name.contains(own)) || own.starts_with(&format!("{name}."));
        [typed, own].into_iter().filter_map(|typed| slips(typed, name, own)).chain(is_part.then_some(2)).min()
    };
    let of_word = |word: &str| match spellings.title.contains(word) {
        true => Some(0),
        false => spellings.title.split(' ').filter_map(|other| slips(word, other, word)).min(),
    };
    let of_title = own.split(' ').map(of_word).sum::<Option<usize>>().filter(|_| own.len() >= SHORTEST_PART);
    spellings.names.iter().filter_map(of_name).chain(of_title.map(|slips| slips + 1)).min()
}

/// Against all of `text` or its start. One is allowed for every four letters of `own`, up to three.
fn slips(typed: &str, text: &str, own: &str) -> Option<usize> {
    let (length, allowed) = (typed.chars().count(), (own.chars().count() / 4).min(3));
    let is_as_long = text.chars().count().abs_diff(length) <= allowed;
    let whole = is_as_long.then(|| osa_distance(typed, text)).filter(|&slips| slips <= allowed);
    let of_start = || {
        let (end, _) = text.char_indices().nth(length)?;
        Some(osa_distance(typed, &text[..end]))
            .filter(|&slips| slips <= allowed.min(1))
            .map(|slips| slips + 1)
    };
    whole.or_else(of_start)
}
