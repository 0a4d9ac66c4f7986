//! Bytes to bytes. Nothing here touches the disk.

pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod needles;

use std::ops::Range;

use sha2::{Digest, Sha256};

pub(crate) fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// In its usual form, with hyphens.
pub(crate) fn is_uuid(text: &str) -> bool {
    text.parse::<uuid::fmt::Hyphenated>().is_ok()
}

/// Whether it has only letters, digits, `-` and `_`.
pub(crate) fn is_plain_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
}

/// The last name in a path of any system.
pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The first UUID in a text, with what comes before and after it.
pub(crate) fn split_at_uuid(text: &str) -> Option<(&str, &str, &str)> {
    let at = (0..=text.len().checked_sub(36)?).find(|&at| text.get(at..at + 36).is_some_and(is_uuid))?;
    Some((&text[..at], &text[at..at + 36], &text[at + 36..]))
}

/// In ms since 1970, from RFC 3339.
pub(crate) fn time_ms(text: &str) -> Option<u64> {
    let since = humantime::parse_rfc3339(text).ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(since.as_millis() as u64)
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Chinese in UTF-16 has no zero byte, so there only the BOM tells.
pub(crate) fn has_utf16_bom(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

/// For bytes that begin with that BOM, which stays. Each unit that is no Unicode gives one U+FFFD.
pub(crate) fn from_utf16(bytes: &[u8]) -> String {
    let unit = if bytes[0] == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
    String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
}

/// Whether it has only the letters of base64, as an image in a message has.
pub(crate) fn is_base64(bytes: &[u8]) -> bool {
    let start = bytes.strip_prefix(b"data:").and_then(|_| memchr::memmem::find(bytes, b";base64,"));
    let letters = &bytes[start.map_or(0, |at| at + ";base64,".len())..];
    letters.iter().all(|it| it.is_ascii_alphanumeric() || b"+/=-_".contains(it))
}

/// The same bytes, as ranges that are in order and do not overlap.
pub(crate) fn merged(mut cuts: Vec<Range<usize>>) -> Vec<Range<usize>> {
    cuts.sort_by_key(|cut| cut.start);
    cuts.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    cuts
}
