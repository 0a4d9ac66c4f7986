//! Values as text for people.

use bytesize::ByteSize;
use console::{measure_text_width, truncate_str};
use serde::Serialize;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `2 conversations and 1 set of remains`, for 3 and 1.
pub fn count_with_remains(all: usize, remains: usize) -> String {
    match (all.saturating_sub(remains), remains) {
        (_, 0) => count(all, "conversation"),
        (0, _) => format!("{} of remains", count(remains, "set")),
        (whole, _) => format!("{} and {} of remains", count(whole, "conversation"), count(remains, "set")),
    }
}

pub fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// A variant as JSON spells it, such as `cron-run`.
pub fn wire_name(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}

/// In the user's time zone.
pub fn date(milliseconds: u64, format: &str) -> Option<String> {
    let time = jiff::Timestamp::from_millisecond(milliseconds.try_into().ok()?).ok()?;
    Some(time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string())
}

/// A control character such as ESC, or one that reorders the text around it, such as U+202E.
pub fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out each letter that [`is_control`].
pub fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) {
            escaped.push_str(&spell(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// Breaks lines only at spaces, so that a name or path can still be copied.
pub fn wrap(text: &str, width: Option<usize>, later_indent: &str) -> String {
    let options = textwrap::Options::new(width.unwrap_or(usize::MAX))
        .subsequent_indent(later_indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}

/// Cuts the middle out, since both ends of a path tell what it is.
pub fn shorten(path: &str, width: usize) -> String {
    if measure_text_width(path) <= width {
        return path.into();
    }
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let start = truncate_str(path, width.div_ceil(2), "…");
    let end = reversed(&truncate_str(&reversed(path), width / 2, ""));
    format!("{start}{end}")
}
