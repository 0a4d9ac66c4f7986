//! Which items match what was typed, and how well.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Matcher, Utf32String};

/// One conversation, in texts that are safe to show.
pub struct Item {
    /// Its date, kind, size and project's name, in columns.
    pub facts: String,
    pub title: String,
    pub name: String,
    pub host: String,
    /// The whole path, or nothing.
    pub project: String,
    pub channel: String,
}

pub struct Search {
    texts: Vec<Texts>,
    matcher: Matcher,
}

/// What is searched of one item, in lower case.
struct Texts {
    title: String,
    title_letters: Utf32String,
    /// The name, host, channel, project, date and kind. These are not searched fuzzily: an id has almost any digits somewhere.
    details: String,
}

/// Worst first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Each word is in the details, or has its letters in the title.
    LettersInTitle {
        score: u32,
    },
    WordsInDetails,
    PhraseInTitle,
    WholeTitle,
}

impl Search {
    pub fn new(items: &[Item]) -> Self {
        let texts = |item: &Item| {
            let title = item.title.to_lowercase();
            let details = [&item.name, &item.host, &item.channel, &item.project, &item.facts]
                .map(String::as_str)
                .join(" ")
                .to_lowercase();
            Texts { title_letters: title.as_str().into(), title, details }
        };
        Self { texts: items.iter().map(texts).collect(), matcher: Matcher::default() }
    }

    /// Those that fit equally well keep their order.
    pub fn best_first(&mut self, typed: &str) -> Vec<usize> {
        let typed = typed.to_lowercase();
        let words: Vec<&str> = typed.split_whitespace().collect();
        if words.is_empty() {
            return (0..self.texts.len()).collect();
        }
        let phrase = words.join(" ");
        let fuzzy =
            |word: &&str| Atom::new(word, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
        let atoms: Vec<Atom> = words.iter().map(fuzzy).collect();
        let mut fit = |texts: &Texts| {
            if texts.title == phrase {
                Some(Fit::WholeTitle)
            } else if texts.title.contains(&phrase) {
                Some(Fit::PhraseInTitle)
            } else if words.iter().all(|word| texts.details.contains(word)) {
                Some(Fit::WordsInDetails)
            } else {
                let score = |(word, atom): (&&str, &Atom)| {
                    let in_title = atom.score(texts.title_letters.slice(..), &mut self.matcher);
                    in_title.map(u32::from).or_else(|| texts.details.contains(word).then_some(0))
                };
                Some(Fit::LettersInTitle { score: words.iter().zip(&atoms).map(score).sum::<Option<_>>()? })
            }
        };
        let mut fits: Vec<_> = self
            .texts
            .iter()
            .enumerate()
            .filter_map(|(at, texts)| Some((Reverse(fit(texts)?), at)))
            .collect();
        fits.sort_unstable();
        fits.into_iter().map(|(_, at)| at).collect()
    }
}
