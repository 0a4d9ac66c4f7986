//! The inside of JSON strings, with the way back from each letter to the bytes that spell it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

/// Where the strings of a piece of JSON lie, without their quotes. The last may be cut short.
pub(crate) fn strings(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + memchr(b'"', json.get(next..)?)? + 1;
        let mut end = start;
        loop {
            match json.get(end..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
                Some(ahead) if json[end + ahead] == b'\\' => end += ahead + 2,
                Some(ahead) => break end += ahead,
                None => break end = json.len(),
            }
        }
        next = end + 1;
        Some(start..end)
    })
}

/// Calls `each` with every escape and every run between them: where it lies, and the bytes that it stands for.
pub(crate) fn for_each_unit(inside: &[u8], mut each: impl FnMut(Range<usize>, &[u8])) {
    let mut at = 0;
    while at < inside.len() {
        let (rest, mut letter) = (&inside[at..], [0; 4]);
        let (len, bytes) = match escape(rest) {
            Some((len, meant)) => (len, meant.encode_utf8(&mut letter).as_bytes()),
            None => {
                let len = memchr(b'\\', &rest[1..]).map_or(rest.len(), |ahead| ahead + 1);
                (len, &rest[..len])
            }
        };
        each(at..at + len, bytes);
        at += len;
    }
}

pub(crate) fn unescaped(inside: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', inside).is_none() {
        return inside.into();
    }
    let mut text = Vec::with_capacity(inside.len());
    for_each_unit(inside, |_, bytes| text.extend(bytes));
    text.into()
}

/// The length and the letter of the escape at the start.
fn escape(bytes: &[u8]) -> Option<(usize, char)> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let letter = match bytes.strip_prefix(b"\\")?.first()? {
        b'u' => {
            let first = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
            let letter = first.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((6 * letter.len_utf16(), letter));
        }
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        same @ (b'"' | b'\\' | b'/') => char::from(*same),
        _ => return None,
    };
    Some((2, letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_serde_reads() {
        let json = br#"{"a\"":["\\","x\u00e9\ud83d\ude00\n\/\\u0041"]}"#;
        let read = strings(json).map(|at| String::from_utf8(unescaped(&json[at]).into()).unwrap());
        assert_eq!(Vec::from_iter(read), ["a\"", "\\", "xé😀\n/\\u0041"]);
    }

    #[test]
    fn damage_is_read_as_far_as_it_goes() {
        assert_eq!(Vec::from_iter(strings(br#""a":"b\"#)), [1..2, 5..7]);
        assert_eq!(*unescaped(br"\ud83dx\q\u12"), *"\u{fffd}x\\q\\u12".as_bytes());
    }
}
