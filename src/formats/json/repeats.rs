//! Checks records that repeat large values word for word. Comparing bytes is many times faster than parsing them.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Container, Malformed, Value};

const REMEMBERED: usize = 16;
/// No number is remembered, since its start is a number too. Any other value shows where it ends.
const OPENINGS: &[u8] = b"{[\"";
const WORTHWHILE: Range<usize> = 256..256 << 10;

/// Values that were found valid, the most recently met first.
#[derive(Default)]
pub(crate) struct Repeats(VecDeque<Vec<u8>>);

impl Repeats {
    /// Like [`Value::container`]. What repeats is looked for two levels down, where no id or time is mixed in.
    pub(crate) fn container<'a>(&mut self, record: Value<'a>) -> Result<Container<'a>, Malformed> {
        record.container_with(|field| match field.is_object() {
            true => field.container_with(|part| self.end_of(part)).map(|parts| parts.end()),
            false => field.end(),
        })
    }

    fn end_of(&mut self, value: Value) -> Result<usize, Malformed> {
        if value.mark(OPENINGS).is_err() {
            return value.end();
        }
        let known = self.0.iter().position(|known| value.rest().starts_with(known));
        let bytes = match known.and_then(|at| self.0.remove(at)) {
            Some(bytes) => bytes,
            None => match &value.bytes[value.start..value.end()?] {
                bytes if WORTHWHILE.contains(&bytes.len()) => bytes.to_vec(),
                bytes => return Ok(value.start + bytes.len()),
            },
        };
        let end = value.start + bytes.len();
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front(bytes);
        Ok(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_differs_from_a_known_one_in_any_byte_is_checked_afresh() {
        let long = "1".repeat(WORTHWHILE.start);
        let record =
            format!(r#"{{"a":{{"list":["{long}",2],"text":"{long}","number":{long} }}}}"#).into_bytes();
        for (at, byte) in (0..record.len()).flat_map(|at| b"\"]1 \n".map(|byte| (at, byte))) {
            let mut repeats = Repeats::default();
            assert_eq!(repeats.container(Value::first(&record)).unwrap().end(), record.len());
            assert_eq!(repeats.0.len(), 2);

            let mut changed = record.clone();
            changed[at] = byte;
            let end = |read: Result<Container, Malformed>| read.ok().map(|fields| fields.end());
            let value = Value::first(&changed);
            assert_eq!(end(repeats.container(value)), end(value.container()), "{byte} at {at}");
        }
    }
}
