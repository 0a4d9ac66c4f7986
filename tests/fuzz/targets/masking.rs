//! Covering a text moves nothing, keeps JSON's shape and names, and changes no other byte. What it leaves, it
//! reports. The input is a byte that chooses the text, and a file of JSON lines.

use super::tree::Tree;
use super::{shown, whole_lines};
use crate::masking::{Format, Mask, Wanted, write_masked};
use crate::view::{GZIP_MAGIC, ZSTD_MAGIC};

const KEY: &str = "sk-0a1B2c3D4e5F6g7H8i9J";
/// The others can be taken for part of an escape, for a number, or for JSON's own marks.
const TEXTS: [&str; 5] = [KEY, "nabcdefgh", "15551234567", r#"a":"bcdefg"#, "é\"ab\n😀\\cd"];

static MASKS: std::sync::LazyLock<[Mask; 5]> = std::sync::LazyLock::new(|| {
    TEXTS.map(|text| Mask::new(&Wanted { texts: vec![text.into()], ..Wanted::default() }))
});

pub(super) fn check(input: &[u8]) -> bool {
    let Some((&choice, file)) = input.split_first() else { return false };
    // The mask is given a file's text, and never its compressed bytes.
    if file.starts_with(&GZIP_MAGIC) || file.starts_with(&ZSTD_MAGIC) {
        return false;
    }
    let choice = usize::from(choice) % TEXTS.len();
    let ((marks, read), mut out) = (MASKS[choice].marks(file, Format::Lines), Vec::new());
    read.and_then(|()| write_masked(|from| Ok(&file[from as usize..]), &marks.edits, &mut out)).unwrap();

    assert_eq!(out.len(), file.len());
    let changed = Vec::from_iter((0..file.len()).filter(|&at| out[at] != file[at]));
    assert!(changed.iter().all(|&at| out[at] == b'*' && file[at] != b'\n'), "{}", shown(&out));
    for (before, after) in whole_lines(file).zip(whole_lines(&out)) {
        if let Some(before @ Tree::Object(_)) = Tree::parse(before) {
            assert!(Tree::parse(after).is_some_and(|after| is_alike(&before, &after)), "{}", shown(after));
        }
    }
    // Without an escape, the key has one spelling. A host may have cut it off after its start.
    if TEXTS[choice] == KEY && !file.iter().any(|byte| b"\\%\0".contains(byte)) {
        let is_key_up_to = |at: usize, start: usize| {
            file[start..].starts_with(&KEY.as_bytes()[..16]) && KEY.as_bytes().starts_with(&file[start..=at])
        };
        assert!(changed.iter().all(|&at| (0..=at).any(|start| is_key_up_to(at, start))), "{}", shown(&out));
        let is_left = memchr::memmem::find(&out, KEY.as_bytes()).is_some();
        assert!(!is_left || !marks.tally.spared.is_empty(), "{}", shown(&out));
    }
    !changed.is_empty()
}

/// Only what is in strings may differ.
fn is_alike(before: &Tree, after: &Tree) -> bool {
    if matches!(before, Tree::Scalar(_)) {
        return before == after || (before.text().is_some() && after.text().is_some());
    }
    let mut pairs = before.members().iter().zip(after.members());
    before.members().len() == after.members().len() && pairs.all(|(a, b)| a.0 == b.0 && is_alike(&a.1, &b.1))
}
