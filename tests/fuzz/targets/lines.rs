//! Line edits take every run of lines that they name and no other byte, and the readers of lines skip none.
//! The input is a byte of options, the file, and the text of each edit, with `|` between them.

use std::io::Read;

use super::{BOM, shown, whole_lines, without};
use crate::formats::lines::{self, LineEdit};

pub(super) fn check(input: &[u8]) -> bool {
    let Some((&options, rest)) = input.split_first() else { return false };
    let mut pieces = rest.split(|&byte| byte == b'|');
    let file = pieces.next().unwrap_or_default();
    check_readers(file, options);

    // An edit's text is cut from lines, and so has no ending of its own.
    let texts = pieces.filter(|text| !matches!(text, [] | [.., b'\r' | b'\n']));
    let keep_numbering = options & 1 == 1;
    let edits = Vec::from_iter(texts.map(|text| LineEdit { text: text.into(), keep_numbering }));
    let left = without(file, &lines::cuts(file, &Vec::from_iter(&edits)));
    assert_eq!(shown(&left), shown(&edited(file, &edits)));
    left != file
}

fn edited(file: &[u8], edits: &[LineEdit]) -> Vec<u8> {
    let first = if file.starts_with(BOM) { BOM.len() } else { 0 };
    let mut stays = vec![true; file.len()];
    for start in (first..file.len()).filter(|&at| at == first || file[at - 1] == b'\n') {
        for edit in edits {
            let Some(after) = file[start..].strip_prefix(&edit.text[..]) else { continue };
            let ending = whole_lines(after).next().unwrap_or_default();
            // A file that is cut short may end in half of a CRLF.
            if matches!(ending, b"" | b"\n" | b"\r\n" | b"\r") {
                let ending = if edit.keep_numbering { 0 } else { ending.len() };
                stays[start..start + edit.text.len() + ending].fill(false);
            }
        }
    }
    file.iter().zip(stays).filter(|(_, stays)| *stays).map(|(byte, _)| *byte).collect()
}

fn check_readers(file: &[u8], options: u8) {
    // It makes the first line end about where the readers' buffers do.
    let padding = if options >= 0xF0 { (64 << 10) - usize::from(options - 0xF0) } else { 0 };
    let file = [&vec![b'a'; padding], file].concat();

    let (limit, mut heads) = (usize::from(options) + 1, Vec::new());
    lines::for_each_head(&file[..], limit as u64, |head| heads.push(head.to_vec())).unwrap();
    assert_eq!(heads, Vec::from_iter(whole_lines(&file).map(|line| &line[..line.len().min(limit)])));

    let (is_wanted, mut read) = (|line: &[u8]| line[0] & 1 == options & 1, Vec::new());
    lines::Only::new(&file[..], is_wanted).read_to_end(&mut read).unwrap();
    assert!(read == Vec::from_iter(whole_lines(&file).filter(|line| is_wanted(line))).concat());
}
