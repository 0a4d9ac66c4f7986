//! Reads JSON by position, so that a member can be cut out and every other byte stays.
//!
//! serde_json checks each value. We only step between them, because its typed readers reject what JavaScript
//! writes and reads back: lone surrogates, doubled names and any depth of nesting.

mod escapes;
mod repeats;
mod splice;
mod stream;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use escapes::{for_each_unit, strings, unescaped};
pub(crate) use repeats::Repeats;
use serde::de::{Deserializer, IgnoredAny, Visitor};
pub(crate) use splice::{By, LINES, Layout, Selector, cuts, line};
pub(crate) use stream::read_members;

use super::without_bom;

#[derive(Debug, thiserror::Error)]
#[error("it is not valid JSON at byte {0}: it is empty, cut short or damaged")]
pub(crate) struct Malformed(usize);

/// A text as JSON writes it, quotes included.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The last text of that name in a piece of a file, on a line that begins with `line_start`.
pub(crate) fn last_text(piece: &[u8], line_start: &str, name: &str) -> Option<String> {
    let text = |at: usize| {
        let line = &piece[memchr::memrchr(b'\n', &piece[..at]).map_or(0, |end| end + 1)..];
        let (_, value) = Value { bytes: piece, start: at }.member().ok()?;
        value.text().filter(|_| line.starts_with(line_start.as_bytes())).map(Cow::into_owned)
    };
    memchr::memmem::rfind_iter(piece, &quoted(name)).find_map(text)
}

/// An object or an array.
#[derive(Debug, Default)]
pub(crate) struct Container<'a> {
    bytes: &'a [u8],
    children: Vec<Child<'a>>,
    /// Between the brackets.
    inside: Range<usize>,
    /// The name and the start of the value in which reading stopped.
    cut_short: Option<(Cow<'a, str>, usize)>,
}

#[derive(Debug)]
struct Child<'a> {
    /// Empty in an array.
    name: Cow<'a, str>,
    start: usize,
    value: Range<usize>,
}

/// One value in a document.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Value<'a> {
    pub(crate) fn container(self) -> Result<Container<'a>, Malformed> {
        self.container_with(Self::end)
    }

    /// `end_of` checks each value in it, and gives the position after that.
    fn container_with(
        self,
        end_of: impl FnMut(Self) -> Result<usize, Malformed>,
    ) -> Result<Container<'a>, Malformed> {
        let mut container = Container::default();
        container.fill(self, end_of).map(|()| container)
    }

    pub(crate) fn is_object(self) -> bool {
        self.bytes.get(self.start) == Some(&b'{')
    }

    pub(crate) fn is_array(self) -> bool {
        self.bytes.get(self.start) == Some(&b'[')
    }

    /// The string, with U+FFFD for whatever is not Unicode.
    pub(crate) fn text(self) -> Option<Cow<'a, str>> {
        struct Lossy;
        impl<'de> Visitor<'de> for Lossy {
            type Value = Cow<'de, str>;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(String::from_utf8_lossy(bytes).into_owned().into())
            }
        }
        let rest = self.rest();
        rest.starts_with(b"\"")
            .then(|| serde_json::Deserializer::from_slice(rest).deserialize_bytes(Lossy).ok())?
    }

    /// A string, or else the value as it is written.
    pub(crate) fn shown(self) -> Cow<'a, str> {
        let written = || String::from_utf8_lossy(&self.bytes[self.start..self.end().unwrap_or(self.start)]);
        self.text().unwrap_or_else(written)
    }

    pub(crate) fn number(self) -> Option<u64> {
        let number: f64 = serde_json::Deserializer::from_slice(self.rest()).into_iter().next()?.ok()?;
        (number >= 0.0).then_some(number as u64)
    }

    /// Checks the value and gives the position after it.
    pub(crate) fn end(self) -> Result<usize, Malformed> {
        let mut values = serde_json::Deserializer::from_slice(self.rest()).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => Ok(self.start + values.byte_offset()),
            _ => Err(Malformed(self.start)),
        }
    }

    fn rest(self) -> &'a [u8] {
        &self.bytes[self.start..]
    }

    fn after_space(bytes: &'a [u8], at: usize) -> Self {
        let space =
            bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count();
        Self { bytes, start: at + space }
    }

    fn first(bytes: &'a [u8]) -> Self {
        Self::after_space(bytes, bytes.len() - without_bom(bytes).len())
    }

    /// The name that starts here, and the value after its colon.
    fn member(self) -> Result<(Cow<'a, str>, Self), Malformed> {
        let (name, end) = match self.plain_text() {
            Some(name) => (name.into(), self.start + name.len() + 2),
            None => (self.text().ok_or(Malformed(self.start))?, self.end()?),
        };
        Ok((name, Self::after_space(self.bytes, end).past(b':')?))
    }

    /// A string that needs no decoding, as nearly every name is.
    fn plain_text(self) -> Option<&'a str> {
        let inside = self.rest().strip_prefix(b"\"")?;
        let end = inside.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        str::from_utf8(&inside[..end]).ok().filter(|_| inside[end] == b'"')
    }

    /// The one of `marks` that comes next, and the position after it.
    fn mark(self, marks: &[u8]) -> Result<(u8, usize), Malformed> {
        match self.rest().first() {
            Some(next) if marks.contains(next) => Ok((*next, self.start + 1)),
            _ => Err(Malformed(self.start)),
        }
    }

    /// What follows `mark`, if that comes next.
    fn past(self, mark: u8) -> Result<Self, Malformed> {
        self.mark(&[mark]).map(|(_, end)| Self::after_space(self.bytes, end))
    }
}

impl<'a> Container<'a> {
    /// A whole file.
    pub(crate) fn document(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let container = Value::first(bytes).container()?;
        match Value::after_space(bytes, container.end()).start {
            end if end == bytes.len() => Ok(container),
            surplus => Err(Malformed(surplus)),
        }
    }

    /// As many members as can be read from the start of `bytes`.
    pub(crate) fn head(bytes: &'a [u8]) -> Self {
        let mut container = Self::default();
        let _cut_short = container.fill(Value::first(bytes), Value::end);
        container
    }

    fn fill(
        &mut self,
        from: Value<'a>,
        mut end_of: impl FnMut(Value<'a>) -> Result<usize, Malformed>,
    ) -> Result<(), Malformed> {
        let (open, close) = if from.is_array() { (b'[', b']') } else { (b'{', b'}') };
        self.bytes = from.bytes;
        let mut next = from.past(open)?;
        while next.past(close).is_err() {
            if !self.children.is_empty() {
                next = next.past(b',')?;
            }
            let (name, value) = if open == b'{' { next.member()? } else { ("".into(), next) };
            let end = end_of(value).inspect_err(|_| self.cut_short = Some((name.clone(), value.start)))?;
            self.children.push(Child { name, start: next.start, value: value.start..end });
            next = Value::after_space(self.bytes, end);
        }
        self.inside = from.start + 1..next.start;
        Ok(())
    }

    pub(crate) fn end(&self) -> usize {
        self.inside.end + 1
    }

    /// Each member's name and value. An array's items have empty names.
    pub(crate) fn members(&self) -> impl DoubleEndedIterator<Item = (&str, Value<'a>)> {
        self.children
            .iter()
            .map(|child| (&*child.name, Value { bytes: self.bytes, start: child.value.start }))
    }

    /// The same, with where each value lies in the document.
    pub(crate) fn located(&self) -> impl Iterator<Item = (&str, Value<'a>, Range<usize>)> {
        self.members().zip(&self.children).map(|((name, value), child)| (name, value, child.value.clone()))
    }

    /// The members that are objects or arrays themselves.
    pub(crate) fn containers(&self) -> impl Iterator<Item = (&str, Container<'a>)> {
        self.members().filter_map(|(name, value)| Some((name, value.container().ok()?)))
    }

    /// The members that are strings.
    pub(crate) fn texts(&self) -> impl Iterator<Item = String> {
        self.members().filter_map(|(_, value)| Some(value.text()?.into_owned()))
    }

    /// The last member of that name, as in JavaScript.
    pub(crate) fn get(&self, name: &str) -> Option<Value<'a>> {
        self.members().rev().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// A string member that is not empty.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.text().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    pub(crate) fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.number()
    }

    /// Whether a member is this string.
    pub(crate) fn is(&self, name: &str, text: &str) -> bool {
        self.get(name).and_then(Value::text).is_some_and(|found| found == text)
    }

    pub(crate) fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.rest().starts_with(b"true"))
    }

    /// Like [`Self::containers`], with as much as there is of one that is cut short.
    pub(crate) fn heads(&self) -> impl Iterator<Item = (&str, Container<'a>)> {
        let last = self.cut_short.as_ref().map(|(name, start)| (&**name, Self::head(&self.bytes[*start..])));
        self.containers().chain(last)
    }

    /// Like [`Self::nested`], for one that may be cut short.
    pub(crate) fn head_of(&self, name: &str) -> Container<'a> {
        let cut = self.cut_short.as_ref().filter(|(cut, _)| cut == name);
        cut.map_or_else(|| self.nested(name), |(_, start)| Self::head(&self.bytes[*start..]))
    }

    /// Like [`Self::text`], for a string that may be cut short.
    pub(crate) fn start_of(&self, name: &str) -> Option<String> {
        let Some((_, start)) = self.cut_short.as_ref().filter(|(cut, _)| cut == name) else {
            return self.text(name);
        };
        let rest = &self.bytes[*start..];
        // The cut may lie in an escape, which is at most 12 bytes long.
        let closed = |end| Value::first(&[&rest[..end], b"\""].concat()).text().map(Cow::into_owned);
        (rest.len().saturating_sub(12)..rest.len()).rev().find_map(closed)
    }

    /// The container of that name, or an empty one.
    pub(crate) fn nested(&self, name: &str) -> Container<'a> {
        self.get(name).and_then(|value| value.container().ok()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_javascript_does() {
        let document =
            Container::document(b"\xEF\xBB\xBF {\"a\":1e999,\r\n\"b\":\"x\\ud83d\",\"\\u0061\":7}\n")
                .unwrap();
        assert_eq!(document.number("a"), Some(7));
        assert!(document.text("b").unwrap().starts_with("x\u{fffd}"));
    }

    #[test]
    fn rejects_what_javascript_does() {
        for bad in [
            "",
            "{",
            "{,}",
            r#"{"a":1,}"#,
            r#"{"a" 1}"#,
            r#"{"a":1 "b":2}"#,
            "{}x",
            "[1,]",
            "{1:2}",
            "[}",
            "7",
        ] {
            assert!(Container::document(bad.as_bytes()).is_err(), "{bad}");
        }
    }

    #[test]
    fn reads_the_head_of_a_line_that_is_cut_short() {
        assert_eq!(Container::head(br#"{"id":"a","data":{"text":"lo"#).text("id").as_deref(), Some("a"));
    }
}
