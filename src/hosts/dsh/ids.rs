//! How DSH writes a session id into a file name. An id may be any string that is not empty.

use crate::hosts::kit::*;

/// The id that a name stands for. `~` and four hex digits are one UTF-16 unit.
///
/// Ids are only ever compared with decoded names, never turned into paths, so none can leave `sessions/`.
pub(super) fn decode(name: &str) -> String {
    let mut parts = name.split('~');
    let mut units: Vec<u16> = parts.next().unwrap_or_default().encode_utf16().collect();
    for part in parts {
        let is_escape =
            |digits: &&str| digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'A'..=b'F'));
        match part.get(..4).filter(is_escape).and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => units.extend([unit].into_iter().chain(part[4..].encode_utf16())),
            None => units.extend("~".encode_utf16().chain(part.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units)
}

/// Such an id is more likely a slip than a name, so it counts only if DSH really has it.
pub(super) fn looks_like_path(id: &str) -> bool {
    matches!(id, "." | "..") || id.contains(['/', '\\'])
}

pub(super) fn is_project(name: &str) -> bool {
    name == "_no-cwd" || (name.starts_with("--") && name.ends_with("--"))
}

pub(super) fn spill_folder(id: &str) -> String {
    format!("session-{}", &sha256_hex(id)[..12])
}

#[cfg(test)]
mod tests {
    #[test]
    fn decodes_escaped_units() {
        assert_eq!(super::decode("odd~0020id~002F~007E1.x"), "odd id/~1.x");
        assert_eq!(super::decode("~D83D~DE00~002E"), "😀.");
        assert_eq!(super::decode("a~1~+123"), "a~1~+123");
    }
}
