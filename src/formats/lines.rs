//! Line-based text: editing it, and reading it in flat memory.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, Read};
use std::ops::Range;

/// Removes every run of whole lines that equals `text`, which has no line ending of its own at the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LineEdit {
    pub text: Vec<u8>,
    /// Leave an empty line, because others are cited by number.
    pub keep_numbering: bool,
}

/// Each line without its ending, and without the file's BOM.
pub(crate) fn spans(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = bytes.len() - super::without_bom(bytes).len();
    bytes[start..].split_inclusive(|&byte| byte == b'\n').map(move |line| {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        let span = start..start + text.strip_suffix(b"\r").unwrap_or(text).len();
        start += line.len();
        span
    })
}

/// The ranges to leave out of `bytes`, in order and without overlap.
pub(crate) fn cuts(bytes: &[u8], edits: &[&LineEdit]) -> Vec<Range<usize>> {
    let mut by_first_line = HashMap::<&[u8], HashSet<&LineEdit>>::new();
    for &edit in edits {
        // Files that were joined can have a BOM at the start of any line, so here it is part of the text.
        let end = spans(&edit.text).next().map_or(edit.text.len(), |first| first.end);
        if !edit.text.is_empty() {
            by_first_line.entry(&edit.text[..end]).or_default().insert(edit);
        }
    }
    let cut_at = |start: usize, edit: &LineEdit| {
        let ending = match bytes[start..].strip_prefix(&edit.text[..])? {
            [] => 0,
            [b'\n', ..] | [b'\r'] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        Some(start..start + edit.text.len() + if edit.keep_numbering { 0 } else { ending })
    };
    let cuts = spans(bytes).flat_map(|line| {
        let edits = by_first_line.get(&bytes[line.clone()]).into_iter().flatten();
        edits.filter_map(move |edit| cut_at(line.start, edit))
    });
    super::merged(cuts.collect())
}

/// Calls `each` with the first `limit` bytes of every line.
pub(crate) fn for_each_head(input: impl Read, limit: u64, mut each: impl FnMut(&[u8])) -> io::Result<()> {
    let mut input = io::BufReader::with_capacity(64 << 10, input);
    let mut head = Vec::new();
    while input.by_ref().take(limit).read_until(b'\n', &mut head)? > 0 {
        each(&head);
        if !head.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        head.clear();
    }
    Ok(())
}

/// Reads only the lines whose start is wanted.
pub(crate) struct Only<R, F> {
    input: io::BufReader<R>,
    is_wanted: F,
    piece: io::Cursor<Vec<u8>>,
    is_mid_line: bool,
}

impl<R: Read, F: Fn(&[u8]) -> bool> Only<R, F> {
    pub(crate) fn new(input: R, is_wanted: F) -> Self {
        Self { input: io::BufReader::new(input), is_wanted, piece: io::Cursor::default(), is_mid_line: false }
    }
}

impl<R: Read, F: Fn(&[u8]) -> bool> Read for Only<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const PIECE: u64 = 64 << 10;
        while self.piece.fill_buf()?.is_empty() {
            self.piece.set_position(0);
            let piece = self.piece.get_mut();
            piece.clear();
            if self.input.by_ref().take(PIECE).read_until(b'\n', piece)? == 0 {
                break;
            }
            if self.is_mid_line || (self.is_wanted)(piece) {
                self.is_mid_line = !piece.ends_with(b"\n");
            } else if piece.drain(..).next_back() != Some(b'\n') {
                self.input.skip_until(b'\n')?;
            }
        }
        self.piece.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_whole_lines_only() {
        let edit = |text: &str, keep_numbering| LineEdit { text: text.into(), keep_numbering };
        let bytes = b"ab\r\na\r\n- x\r\n  y\r\n- x\r\n  yz\r\na";
        assert_eq!(cuts(bytes, &[&edit("a", true), &edit("- x\r\n  y", false)]), [4..5, 7..17, 28..29]);
    }
}
