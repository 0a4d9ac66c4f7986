//! Finds a regular expression in what a text says, whatever JSON it is wrapped in.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::{ControlFlow, Range};

use regex::bytes::{Regex, RegexBuilder};

use super::{shapes, spellings};
use crate::formats::json::{self, Container};
use crate::formats::needles::for_each_window;
use crate::formats::{from_utf16, has_utf16_bom, is_base64};
use crate::limits::{MAX_RECORD_BYTES, MAX_SEARCHED_CELL_BYTES, MAX_TEXT_BYTES};

/// A longer string with only the letters of base64 is an image or the like, which has every short shape by chance.
const BLOB: usize = 4 << 10;
const MAX_NESTING: usize = 4;

/// Each thread has a clone, since the threads that share one wait for each other.
#[derive(Clone)]
pub(crate) struct Pattern {
    regex: Regex,
    is_of_keys: bool,
    /// It may mean the quotes around a JSON string.
    has_quote: bool,
}

/// A match, in the text around it.
pub(crate) struct Seen<'a> {
    pub text: &'a [u8],
    pub at: Range<usize>,
}

type Each<'a> = &'a mut dyn FnMut(Seen);

impl Pattern {
    /// The error is the cause alone. The parser's own message quotes the pattern, which may have a secret in it.
    pub(crate) fn new(source: &str, ignores_case: bool) -> Result<Self, String> {
        let built = RegexBuilder::new(source).case_insensitive(ignores_case).size_limit(64 << 20).build();
        let regex = built.map_err(|error| match error {
            regex::Error::Syntax(text) => text.rsplit("error: ").next().unwrap_or_default().to_owned(),
            _ => "it is too large".into(),
        })?;
        Ok(Self { regex, is_of_keys: false, has_quote: source.contains('"') })
    }

    pub(crate) fn of_texts(texts: &[String], ignores_case: bool) -> Result<Self, String> {
        let mut all = Vec::from_iter(texts.iter().flat_map(|text| spellings::all(text)));
        all.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        Self::new(&Vec::from_iter(all.iter().map(|it| regex::escape(it))).join("|"), ignores_case)
    }

    pub(crate) fn of_keys() -> Self {
        Self { is_of_keys: true, ..Self::new(&shapes::source(), false).expect("the shapes are valid") }
    }

    /// The matches in a plain text that begin within `starts`. An empty one is none.
    pub(crate) fn matches(&self, text: &[u8], starts: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut from = starts.start;
        std::iter::from_fn(move || {
            while from < starts.end {
                let found = self.regex.find_at(text, from).filter(|it| it.start() < starts.end)?;
                from = found.end().max(found.start() + 1);
                if !found.is_empty()
                    && (!self.is_of_keys || shapes::is_key(&text[..found.start()], found.as_bytes()))
                {
                    return Some(found.range());
                }
            }
            None
        })
    }

    fn in_plain(&self, text: &[u8], each: Each) {
        self.matches(text, 0..text.len()).for_each(|at| each(Seen { text, at }));
    }

    /// In a cell or a string, which may be JSON itself.
    pub(crate) fn in_value(&self, text: &[u8], each: Each) {
        self.in_nested(text, 0, each);
    }

    fn in_nested(&self, text: &[u8], depth: usize, each: Each) {
        if depth < MAX_NESTING
            && matches!(text.first(), Some(b'{' | b'['))
            && Container::document(text).is_ok()
        {
            self.in_json(text, depth + 1, each);
        } else if text.len() < BLOB || !is_base64(text) {
            self.in_plain(text, each);
        }
    }

    fn in_json(&self, json: &[u8], depth: usize, each: Each) {
        let (mut end, mut has_any) = (0, false);
        let mut noting = |seen: Seen| {
            has_any = true;
            each(seen);
        };
        for string in json::strings(json).chain(std::iter::once(json.len() + 1..json.len())) {
            // Numbers lie between the strings.
            let between = json.get(end..string.start - 1).filter(|it| it.iter().any(u8::is_ascii_digit));
            for number in between.unwrap_or_default().split(|it| b",:[]{} \t\r\n".contains(it)) {
                self.in_plain(number, &mut noting);
            }
            end = string.end + 1;
            self.in_nested(&json::unescaped(json.get(string).unwrap_or_default()), depth, &mut noting);
        }
        if self.has_quote && !has_any {
            self.in_plain(json, each);
        }
    }

    /// In flat memory, but for one line of JSON. A match in plain text may be up to [`MAX_TEXT_BYTES`] long.
    pub(crate) fn in_stream(&self, input: impl Read, is_json: bool, each: Each) -> io::Result<()> {
        let mut input = BufReader::with_capacity(128 << 10, input);
        let (start, mut bytes) = (input.fill_buf()?, Vec::new());
        if has_utf16_bom(start) {
            input.by_ref().take(MAX_RECORD_BYTES).read_to_end(&mut bytes)?;
            self.in_stream_of_utf8(&mut from_utf16(&bytes).as_bytes(), is_json, each)?;
            let is_whole = input.fill_buf()?.is_empty();
            return is_whole.then_some(()).ok_or(io::ErrorKind::FileTooLarge.into());
        }
        self.in_stream_of_utf8(&mut input, is_json, each)
    }

    fn in_stream_of_utf8(&self, input: &mut dyn BufRead, is_json: bool, each: Each) -> io::Result<()> {
        let mut line = Vec::new();
        if is_json {
            while input.take(MAX_SEARCHED_CELL_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
                match line.trim_ascii_start().first() {
                    Some(b'{' | b'[' | b'"' | 0xEF) => self.in_json(&line, 0, each),
                    _ => self.in_plain(&line, each),
                }
                line.clear();
            }
            return Ok(());
        }
        // How much of the next window the last match has taken.
        let mut taken = 0;
        for_each_window(input, MAX_TEXT_BYTES, |text, starts| {
            let mut end = starts.start + taken;
            for at in self.matches(text, end..starts.end) {
                end = at.end;
                each(Seen { text, at });
            }
            taken = end.saturating_sub(starts.end);
            ControlFlow::Continue(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(pattern: &Pattern, text: &str, is_json: bool) -> Vec<String> {
        let mut values = Vec::new();
        let mut note = |seen: Seen| values.push(String::from_utf8(seen.text[seen.at].into()).unwrap());
        pattern.in_stream(text.as_bytes(), is_json, &mut note).unwrap();
        values
    }

    #[test]
    fn a_value_ends_with_its_string_at_any_depth() {
        let pattern = Pattern::new(r"\bpass=\S+", false).unwrap();
        let line = r#"{"text":"a\npass=one\nb","arguments":"{\"cmd\":\"pass=t\\\"wo\"}","n":1}"#;
        assert_eq!(values(&pattern, line, true), ["pass=one", "pass=t\"wo"]);
    }

    #[test]
    fn a_match_across_a_window_border_is_given_once_and_whole() {
        let pattern = Pattern::new("k+", false).unwrap();
        for padding in [(112 << 10) - 5, (128 << 10) - 5] {
            assert_eq!(
                values(&pattern, &format!("{}kkkkkkkkkk{0}", " ".repeat(padding)), false),
                ["kkkkkkkkkk"]
            );
        }
    }

    #[test]
    fn keys_are_told_from_placeholders_and_words() {
        let (pattern, body) = (Pattern::of_keys(), "a1B2c3D4e5F6g7H8i9J0");
        let pem =
            format!("-----BEGIN {0}-----\n{body}{body}\n{body}==\n-----END {0}-----", "RSA PRIVATE KEY");
        let keys = [
            format!("sk-ant-api03-{body}-{body}_AA"),
            format!("sk-{}", "0a1b".repeat(8)),
            format!("ghp_{}", &body.repeat(2)[..36]),
            format!("AKIA{}", "ABCD".repeat(4)),
            format!("AIza{}", &body.repeat(2)[..35]),
            format!("123456789:AA{}", &body.repeat(2)[..33]),
            format!("eyJ{body}.eyJ{body}.{body}"),
            pem,
        ];
        for key in keys {
            for before in ["a\\n", "\x1b[01;32m", "x%3D", "KEY_"] {
                assert_eq!(values(&pattern, &format!("{before}{key}, b"), false), [&*key]);
            }
            assert_eq!(values(&pattern, &serde_json::json!([format!("\n{key}")]).to_string(), true), [key]);
        }
        let prose = format!(
            "sk-your-api-key-goes-here-1 task-{body} sk-xxxxxxxxxxxxxxxxxxxxxxxx \
             -----BEGIN {0}----- and then some words and then some more words and then -----END {0}-----",
            "PRIVATE KEY"
        );
        assert_eq!(values(&pattern, &prose, false), [""; 0]);
    }

    #[test]
    fn an_error_does_not_quote_the_pattern() {
        assert_eq!(Pattern::new("hunter2(", false).err().unwrap(), "unclosed group");
    }
}
