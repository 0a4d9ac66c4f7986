//! The ways in which programs write one text.

use std::collections::BTreeSet;
use std::fmt::Write;

/// The text as it is, in a JSON string, and in JSON nested in such a string.
pub(super) fn of(text: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([text.to_owned()]);
    if text.bytes().any(|byte| !byte.is_ascii() || byte.is_ascii_control() || br#""\/<>&'"#.contains(&byte)) {
        for _ in 0..2 {
            spellings.extend(Vec::from_iter(spellings.iter().flat_map(|text| in_json(text))));
        }
    }
    spellings
}

/// As the usual writers do: with or without `\u` for what is not ASCII, `\/` for a slash, and `\u` for markup.
fn in_json(text: &str) -> [String; 7] {
    let quoted = serde_json::Value::from(text).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let is_wide = |letter: char| !letter.is_ascii();
    [
        json.to_owned(),
        escaped(json, is_wide, false),
        escaped(json, is_wide, true),
        escaped(json, is_wide, false).replace('/', "\\/"),
        escaped(json, |letter| "<>&".contains(letter), false),
        escaped(json, |letter| "<>&'".contains(letter), false),
        json.replace('/', "\\/"),
    ]
}

fn escaped(json: &str, is_escaped: impl Fn(char) -> bool, is_upper: bool) -> String {
    let mut text = String::new();
    for letter in json.chars() {
        if !is_escaped(letter) {
            text.push(letter);
            continue;
        }
        for unit in letter.encode_utf16(&mut [0; 2]) {
            let _cannot_fail =
                if is_upper { write!(text, "\\u{unit:04X}") } else { write!(text, "\\u{unit:04x}") };
        }
    }
    text
}

/// In both byte orders.
pub(super) fn in_utf16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect())
}
