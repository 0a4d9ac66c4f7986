//! The ways in which programs write one text.

use std::collections::BTreeSet;
use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What a text becomes before any JSON: with other line breaks, in a URL, in markup, in a shell's quotes, and in a Rust
/// program's log. Each line of a PEM key counts too, since tools number such lines, or show them in a diff.
pub(crate) fn forms(text: &str) -> BTreeSet<String> {
    const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    const BY_JAVASCRIPT: &AsciiSet =
        &IN_URL.remove(b'!').remove(b'\'').remove(b'(').remove(b')').remove(b'*');
    let (unix, logged) = (text.replace("\r\n", "\n"), format!("{text:?}"));
    let [in_url, by_javascript] =
        [IN_URL, BY_JAVASCRIPT].map(|set| utf8_percent_encode(text, set).to_string());
    let in_markup = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let in_attribute = ["'", "&#39;", "&#x27;"].map(|it| in_markup.replace('"', "&quot;").replace('\'', it));
    let in_shell = [r"'\''", r#"'"'"'"#].map(|it| text.replace('\'', it));
    let with_breaks = ["\n", "\r\n", " "].map(|it| unix.replace('\n', it));
    let lines = text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it));
    let lines = lines.filter(|line| line.len() >= 20 && text.contains("-----BEGIN ")).map(String::from);
    [
        text.into(),
        in_url.replace("%20", "+"),
        in_url,
        by_javascript,
        in_markup,
        logged[1..logged.len() - 1].into(),
    ]
    .into_iter()
    .chain(with_breaks)
    .chain(in_attribute)
    .chain(in_shell)
    .chain(lines)
    .collect()
}

/// Every form in every spelling.
pub(crate) fn all(text: &str) -> BTreeSet<String> {
    forms(text).iter().flat_map(|form| of(form)).collect()
}

/// The letters that it gives inside a longer base64 text, for each of the three places where it can begin.
/// None for a text so short that they would turn up by chance.
pub(crate) fn in_base64(text: &str) -> Vec<String> {
    let groups = |skipped: usize| {
        let rest = &text.as_bytes()[skipped..];
        BASE64_STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3])
    };
    if text.len() < 11 { Vec::new() } else { (0..3).map(groups).collect() }
}

/// The text as it is, in a JSON string, and in JSON nested in such a string.
pub(crate) fn of(text: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([text.to_owned()]);
    if text.bytes().any(|byte| !byte.is_ascii() || byte.is_ascii_control() || br#""\/<>&'"#.contains(&byte)) {
        for _ in 0..2 {
            spellings.extend(Vec::from_iter(spellings.iter().flat_map(|text| in_json(text))));
        }
    }
    spellings
}

/// As the usual writers do: with or without `\u` for what is not ASCII, `\/` for a slash, and `\u` for markup.
pub(crate) fn in_json(text: &str) -> [String; 7] {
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
