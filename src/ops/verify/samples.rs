//! Picks the pieces of a conversation's messages by which a copy can be known.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::iter::successors;

use super::everyday;
use crate::inventory::{Going, Home, Inventory, Name, Speaker};
use crate::limits::{MAX_SAMPLED_BYTES, MAX_SAMPLES};
use crate::ops::messages::{self, Depth};
use crate::path::Place;
use crate::search::{Fit, Hits, Matcher};

/// For one conversation. In a large batch each gets fewer.
const PROMPTS: usize = 40;
const REPLIES: usize = 8;
/// The lengths of a sample, by [`weight`]. Previews cut a message, so the short one is preferred.
const SHORT: usize = 32;
const LONG: usize = 96;
/// A sample that this many unrelated conversations have is no one's.
const COMMON: usize = 3;
/// Whether they have it is asked of so many conversations, and of the start of each.
const COMPARED: usize = 200;
const START: Depth = Depth { bytes: 64 << 10, rows: 16 };

pub(super) struct Samples {
    pub all: Vec<(Name, String, Fit)>,
    /// A conversation's messages could not be read, or there were too many conversations to sample each.
    pub are_incomplete: bool,
}

/// Pieces of one message, the best first: its start, a longer start, and its end.
type Candidates = Vec<String>;

#[derive(Default)]
struct Said {
    prompts: Vec<Candidates>,
    replies: Vec<Candidates>,
}

pub(super) fn pick(home: &dyn Home, going: &Going) -> Samples {
    let each = (MAX_SAMPLES / going.sessions.len().max(1)).clamp(1, PROMPTS + REPLIES);
    let note = |said: &mut Said, event: &[u8]| {
        let kind = match home.speaker(event) {
            Some(Speaker::User) => Some((&mut said.prompts, 12)),
            Some(Speaker::Agent) => {
                Some((&mut said.replies, 24)).filter(|(replies, _)| replies.len() < REPLIES)
            }
            None => None,
        };
        if let Some((pieces, shortest)) = kind {
            pieces.extend(
                home.words(event).map(|words| candidates(&words, shortest)).filter(|it| !it.is_empty()),
            );
        }
        // With few to spare, the first will do.
        each > REPLIES || said.prompts.len() < each
    };
    let whole = Depth { bytes: MAX_SAMPLED_BYTES, rows: 10_000 };
    let (readings, unread) =
        messages::read(home, |it| going.job_of(it).is_some(), (whole, Place::clone), note);
    let (mut by_session, mut are_incomplete) = (BTreeMap::<Name, Said>::new(), !unread.is_empty());
    for mut reading in readings {
        let said = by_session.entry(reading.session).or_default();
        are_incomplete |= reading.error.is_some() && reading.made.prompts.is_empty();
        said.prompts.append(&mut reading.made.prompts);
        said.replies.append(&mut reading.made.replies);
    }
    for name in going.sessions.keys() {
        let prompts = home.prompts_elsewhere(name).into_iter().map(|words| candidates(&words, 12));
        let prompts = Vec::from_iter(prompts.filter(|it| !it.is_empty()));
        if !prompts.is_empty() {
            by_session.entry(name.clone()).or_default().prompts.extend(prompts);
        }
    }
    are_incomplete |= by_session.len() > MAX_SAMPLES;
    let mut chosen = Vec::new();
    for (name, Said { prompts, replies }) in by_session.into_iter().take(MAX_SAMPLES) {
        let pieces = spread(prompts, each.min(PROMPTS)).chain(spread(replies, REPLIES)).take(each);
        chosen.extend(pieces.map(|candidates| (name.clone(), candidates)));
    }
    Samples { all: distinctive(home, chosen), are_incomplete }
}

/// Without repeats, and at most so many: the first ones, and then others evenly up to the last.
fn spread(mut messages: Vec<Candidates>, most: usize) -> impl Iterator<Item = Candidates> {
    let mut seen = HashSet::new();
    messages.retain(|candidates| seen.insert(candidates.clone()));
    let (first, len) = (most.div_ceil(4), messages.len());
    let is_even = move |at: usize| (at + 1 - first) * (most - first) % (len - first) < most - first;
    messages
        .into_iter()
        .enumerate()
        .filter(move |&(at, _)| len <= most || at < first || is_even(at))
        .map(|(_, it)| it)
}

/// A letter of Chinese, Japanese or Korean says as much as three of a Latin script.
fn weight(letter: char) -> usize {
    if letter >= '\u{2E80}' && letter.is_alphabetic() { 3 } else { 1 }
}

fn weight_of(text: &str) -> usize {
    text.chars().map(weight).sum()
}

/// The first letters that `letters` gives, up to about this weight.
fn up_to(letters: impl Iterator<Item = char>, most: usize) -> impl Iterator<Item = char> {
    letters
        .scan(0, move |sum, letter| (std::mem::replace(sum, *sum + weight(letter)) < most).then_some(letter))
}

fn candidates(words: &str, shortest: usize) -> Candidates {
    let is_telling = |piece: &String| {
        let rare = everyday::without(piece);
        // A code, such as a PIN, tells with fewer letters.
        let has_code = rare.chars().filter(char::is_ascii_digit).count() >= 3;
        weight_of(piece) >= if has_code { shortest * 2 / 3 } else { shortest }
            && weight_of(&rare) >= 5 - usize::from(has_code) * 2
    };
    let start = |text: &str, most| up_to(text.chars(), most).collect::<String>().trim_end().to_owned();
    // One line, if it tells enough, since programs change line breaks.
    let mut lines = words.lines().map(str::trim).filter(|line| !line.is_empty()).take(8);
    let text = lines.find(|line| is_telling(&start(line, LONG))).unwrap_or(words.trim());
    let last_line = words.trim().lines().next_back().unwrap_or_default();
    let end = Vec::from_iter(up_to(last_line.chars().rev(), SHORT)).into_iter().rev().collect::<String>();
    let mut pieces = vec![start(text, SHORT), start(text, LONG), end.trim_start().to_owned()];
    pieces.dedup();
    pieces.retain(is_telling);
    pieces
}

/// For each message, the best piece that no unrelated conversation has or, failing that, that few have.
fn distinctive(home: &dyn Home, chosen: Vec<(Name, Candidates)>) -> Vec<(Name, String, Fit)> {
    let fit = |piece: &str| if weight_of(piece) + 1 < SHORT { Fit::Word } else { Fit::Anywhere };
    let pieces = Vec::from_iter(BTreeSet::from_iter(chosen.iter().flat_map(|(_, candidates)| candidates)));
    if pieces.is_empty() {
        return Vec::new();
    }
    let (inventory, starts) = (home.inventory(), longest_starts(&pieces));
    let mut holders = vec![HashSet::new(); pieces.len()];
    let alive = Vec::from_iter(inventory.sessions.iter().filter(|(_, it)| it.is_alive).map(|(name, _)| name));
    let compared: HashSet<&Name> =
        alive.iter().copied().step_by(alive.len().div_ceil(COMPARED).max(1)).collect();
    let matcher = Matcher::new(pieces.iter().map(|piece| (piece.as_str(), fit(piece))));
    let note = |hits: &mut Hits, event: &[u8]| {
        matcher.in_bytes(event, hits);
        true
    };
    // One that cannot be read only makes a piece seem rarer, so it must not stop the delete.
    for reading in messages::read(home, |name| compared.contains(name), (START, Place::unnoted), note).0 {
        let holder = founder(inventory, &reading.session);
        // A hit shows only the longest piece that starts there.
        for at in reading.made.into_iter().flat_map(|hit| successors(Some(hit), |&at| starts[at])) {
            holders[at].insert(holder.clone());
        }
    }
    let best = |(name, candidates): &(Name, Candidates)| {
        let own = founder(inventory, name);
        let others = |piece: &&String| {
            pieces
                .binary_search(piece)
                .map_or(0, |at| holders[at].len() - usize::from(holders[at].contains(&own)))
        };
        let piece = candidates.iter().min_by_key(others)?;
        // In a small home, two can be most.
        let is_common =
            others(&piece) >= COMMON || (others(&piece) >= 2 && 2 * others(&piece) >= compared.len());
        (!is_common).then(|| (name.clone(), piece.clone(), fit(piece)))
    };
    chosen.iter().filter_map(best).collect()
}

/// For each of the sorted pieces, the position of the longest other that it starts with.
fn longest_starts(pieces: &[&String]) -> Vec<Option<usize>> {
    let mut starts: Vec<Option<usize>> = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let mut earlier = successors(at.checked_sub(1), |&it| starts[it]);
        starts.push(earlier.find(|&it| piece.starts_with(pieces[it].as_str())));
    }
    starts
}

/// The conversation that its line of forks and sub-agents began with. Those all repeat each other.
pub(super) fn founder(inventory: &Inventory, name: &Name) -> Name {
    let earlier = |name: &&Name| {
        let session = inventory.sessions.get(*name)?;
        session.source.as_ref().or(session.parent.as_ref().map(|(parent, _)| parent))
    };
    // The bound ends a cycle.
    successors(Some(name), earlier).take(64).last().unwrap_or(name).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greeting_is_no_sample_and_a_short_secret_is() {
        for words in [
            "hello",
            "Good morning, how are you today?",
            "Thanks, that sounds great!",
            "你好，请问在吗",
            "ok 👍",
        ] {
            assert_eq!(candidates(words, 12), [""; 0], "{words}");
        }
        for words in ["PIN 4711", "divorce lawyer", "离婚律师电话"] {
            assert_eq!(candidates(words, 12), [words]);
        }
    }

    #[test]
    fn a_piece_leads_to_the_longest_other_that_it_starts_with() {
        let pieces = ["a", "ab", "abc", "abd", "ac", "b", "bc"].map(String::from);
        assert_eq!(
            longest_starts(&pieces.each_ref()),
            [None, Some(0), Some(1), Some(1), Some(0), None, Some(5)]
        );
    }

    #[test]
    fn a_long_conversation_is_sampled_from_its_first_message_to_its_last() {
        for len in [41, 79, 1000] {
            let chosen =
                Vec::from_iter(spread((0..len).map(|at| vec![at.to_string()]).collect(), 40).flatten());
            assert_eq!((chosen.len(), &chosen[0], &chosen[39]), (40, &"0".into(), &(len - 1).to_string()));
        }
    }
}
