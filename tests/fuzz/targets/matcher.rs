//! The matcher finds a term in each form that a program may save it in, wherever its windows end, unless a
//! longer one stands in that place. It finds none that is not there. The input is a byte of options, the text,
//! and each term, with `|` between them.

use std::io::Read;

use crate::search::{Fit, Hits, Matcher};

/// Where the matcher's first window ends.
const BORDER: usize = 128 << 10;

pub(super) fn check(input: &[u8]) -> bool {
    let Some((&options, rest)) = input.split_first() else { return false };
    let mut pieces = rest.split(|&byte| byte == b'|');
    let bytes = pieces.next().unwrap_or_default();
    let fits = [Fit::Anywhere, Fit::Word, Fit::Name].into_iter().cycle().skip(usize::from(options) % 3);
    let terms = pieces.filter_map(|it| str::from_utf8(it).ok()).filter(|it| (1..100).contains(&it.len()));
    let terms = Vec::from_iter(terms.zip(fits).take(4));
    if terms.is_empty() {
        return false;
    }
    let matcher = Matcher::new(terms.iter().copied());
    let found = hits(&matcher, bytes);

    // Such a text can hold a term in one form only.
    if !bytes.iter().any(|byte| b"\\%\0\xFF".contains(byte)) {
        assert_eq!(found, longest_at_each_start(bytes, &terms));
    }
    for (at, &(term, fit)) in terms.iter().enumerate() {
        let alone = Matcher::new([(term, fit)]);
        let is_there = !hits(&alone, bytes).is_empty();
        assert!(if is_there { !found.is_empty() } else { !found.contains(&at) }, "{term:?} alone");
        let saved = saved(&format!("a {term} b"), options);
        assert!(!hits(&alone, &saved).is_empty(), "{term:?} in {}", super::shown(&saved));
    }
    if options >= 0xE0 && !bytes.contains(&0) {
        let spaced = |spaces: usize| {
            let mut hits = Hits::new();
            matcher
                .in_stream(std::io::repeat(b' ').take(spaces as u64).chain(bytes), false, &mut hits)
                .unwrap();
            hits
        };
        assert_eq!(spaced(BORDER - usize::from(options - 0xE0)), spaced(1000), "across the border");
    }
    !found.is_empty()
}

fn hits(matcher: &Matcher, bytes: &[u8]) -> Hits {
    let mut hits = Hits::new();
    matcher.in_bytes(bytes, &mut hits);
    hits
}

fn longest_at_each_start(text: &[u8], terms: &[(&str, Fit)]) -> Hits {
    let is_letter = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let splits_word = |at: usize| is_letter(at.checked_sub(1)) && is_letter(Some(at));
    let stands_at = |start: usize, (term, fit): (&str, Fit)| {
        let end = start + term.len();
        let is_word = !splits_word(start) && !splits_word(end);
        text[start..].starts_with(term.as_bytes())
            && match fit {
                Fit::Anywhere => true,
                Fit::Word => is_word,
                Fit::Name => is_word && !matches!(text.get(end), Some(b'-' | b'_')),
            }
    };
    let winners = |start| {
        let here = Vec::from_iter((0..terms.len()).filter(|&at| stands_at(start, terms[at])));
        let longest = here.iter().map(|&at| terms[at].0.len()).max();
        here.into_iter().filter(move |&at| Some(terms[at].0.len()) == longest)
    };
    (0..text.len()).flat_map(winners).collect()
}

/// As it is, or in JSON once or twice as JavaScript or Python writes it, and then in UTF-8 or UTF-16.
fn saved(text: &str, options: u8) -> Vec<u8> {
    let in_json = |text: String, writer: u8| {
        let json = serde_json::Value::from(&*text).to_string();
        let ascii = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        [text, json.clone(), json.encode_utf16().map(ascii).collect()][usize::from(writer % 3)].clone()
    };
    let text = in_json(in_json(text.into(), options / 3), options / 9);
    match options / 27 % 3 {
        0 => text.into_bytes(),
        1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}
