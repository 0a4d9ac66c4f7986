//! Finds what to cover in a whole file or cell, in flat memory but for one record.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;

use super::{Field, Mask, Tally, write_masked};
use crate::formats::needles::for_each_window;
use crate::formats::{from_utf16, has_utf16_bom};
use crate::limits::{MAX_RECORD_BYTES, MAX_STORE_BYTES};
use crate::search::Hits;
use crate::view::{self, Row, Shape};
use crate::wire::{What, Why};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Plain,
    /// JSON lines if it begins with one, and otherwise plain.
    Log,
    Lines,
    Document,
}

/// New bytes for those at a position of the text, which is counted after decompression.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub at: usize,
    pub bytes: Vec<u8>,
}

type NewCells = Vec<(usize, Vec<u8>)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    /// Sorted by position. They may overlap.
    pub edits: Vec<Edit>,
    pub tally: Tally,
}

impl Format {
    /// A file that the user sent or a tool wrote is text to the host, whatever its name.
    pub(crate) fn of(name: &str, what: What) -> Self {
        match what {
            What::Attachment => Self::Plain,
            _ if name.contains(".jsonl") => Self::Lines,
            _ if name.contains(".json") => Self::Document,
            What::Log => Self::Log,
            What::Transcript | What::Archive | What::Trajectory => Self::Lines,
            _ => Self::Plain,
        }
    }
}

impl Marks {
    /// For a piece of the text that begins at `start`. `cover` gets a copy of it.
    fn note(&mut self, start: usize, text: &[u8], cover: impl FnOnce(&mut [u8]) -> Tally) {
        let (mut out, mut at) = (text.to_vec(), 0);
        self.tally.add(&cover(&mut out));
        while let Some(ahead) = text[at..].iter().zip(&out[at..]).position(|(old, new)| old != new) {
            at += ahead;
            let len = text[at..].iter().zip(&out[at..]).take_while(|(old, new)| old != new).count();
            self.edits.push(Edit { at: start + at, bytes: out[at..at + len].into() });
            at += len;
        }
    }
}

/// An image, an archive or the like, which has checksums or no plain text.
fn is_binary(start: &[u8]) -> bool {
    start.starts_with(b"%PDF") || start.iter().take(1024).any(|&byte| byte == 0)
}

impl Mask {
    /// The marks are right even after an error, as far as they go.
    pub(crate) fn marks(&self, text: impl Read, format: Format) -> (Marks, io::Result<()>) {
        let mut marks = Marks::default();
        let read = self.mark(&mut BufReader::with_capacity(128 << 10, text), format, &mut marks);
        marks.edits.sort_by_key(|edit| edit.at);
        (marks, read)
    }

    fn mark(&self, text: &mut dyn BufRead, format: Format, marks: &mut Marks) -> io::Result<()> {
        let (start, mut bytes) = (text.fill_buf()?, Vec::new());
        match format {
            _ if has_utf16_bom(start) => {
                text.take(MAX_RECORD_BYTES).read_to_end(&mut bytes)?;
                marks.note(0, &bytes, |out| self.in_utf16(out));
                Ok(())
            }
            Format::Lines => self.mark_lines(text, marks),
            Format::Log if start.starts_with(b"{\"") => self.mark_lines(text, marks),
            Format::Document => {
                text.take(MAX_STORE_BYTES).read_to_end(&mut bytes)?;
                marks.note(0, &bytes, |out| self.in_json(&bytes, (Field::default(), 0), out));
                Ok(())
            }
            Format::Plain | Format::Log if is_binary(start) => {
                let mut hits = Hits::new();
                let read = self.exact.in_stream(text, false, &mut hits);
                marks.tally.spared.extend(hits.first().map(|_| Why::Encoded));
                read
            }
            Format::Plain | Format::Log => self.mark_plain(text, marks),
        }
    }

    fn mark_lines(&self, text: &mut dyn BufRead, marks: &mut Marks) -> io::Result<()> {
        let (mut line, mut start) = (Vec::new(), 0);
        while text.take(MAX_STORE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if self.hints.is_in(&line) {
                marks.note(start, &line, |out| self.in_json(&line, (Field::default(), 0), out));
            }
            start += line.len();
            line.clear();
        }
        Ok(())
    }

    fn mark_plain(&self, text: &mut dyn BufRead, marks: &mut Marks) -> io::Result<()> {
        let mut done = 0;
        for_each_window(text, self.automaton.max_pattern_len() + "…".len(), |window, starts| {
            if self.hints.is_in(window) {
                marks
                    .note(done - starts.start, window, |out| self.in_text(window, starts.clone(), None, out));
            }
            done += starts.len();
            ControlFlow::Continue(())
        })
    }

    /// As PowerShell writes a command's output.
    fn in_utf16(&self, bytes: &mut [u8]) -> Tally {
        let (text, unit) =
            (from_utf16(bytes), if bytes[0] == 0xFF { u16::to_le_bytes } else { u16::to_be_bytes });
        let mut covered = text.clone().into_bytes();
        let mut tally = self.in_text(text.as_bytes(), 0..text.len(), None, &mut covered);
        let mut units = bytes.as_chunks_mut().0.iter_mut();
        for (at, letter) in text.char_indices() {
            for old in units.by_ref().take(letter.len_utf16()) {
                *old = if covered[at] == text.as_bytes()[at] { *old } else { unit(covered[at].into()) };
            }
        }
        // Another program may have gone on in UTF-8.
        if tally.spared.is_empty() && self.exact.is_in(bytes) {
            tally.spared.insert(Why::Encoded);
        }
        tally
    }

    /// The cells of a row that have to change, by their columns' positions.
    pub(crate) fn row(&self, shape: &Shape, row: &Row) -> io::Result<(NewCells, Tally)> {
        let (mut cells, mut all) = (Vec::new(), Tally::default());
        for (at, column) in shape.columns.iter().enumerate() {
            // A primary key is an id, whatever its name.
            let (cell, tally) =
                self.cell(row.bytes(at), if shape.primary.contains(column) { "id" } else { column })?;
            cells.extend(cell.map(|cell| (at, cell)));
            all.add(&tally);
        }
        Ok((cells, all))
    }

    /// The cell as it should be, if that differs.
    fn cell(&self, cell: &[u8], column: &str) -> io::Result<(Option<Vec<u8>>, Tally)> {
        let (marks, read) = match view::decoded_cell(cell) {
            Some(text) => self.marks(text?, Format::Lines),
            None if !self.hints.is_in(cell) => return Ok((None, Tally::default())),
            None if is_binary(cell) && str::from_utf8(cell).is_err() => self.marks(cell, Format::Plain),
            None => {
                let mut out = cell.to_vec();
                let tally = self.in_value(cell, (Field::column(column), 0), &mut out);
                return Ok((Some(out).filter(|out| out != cell), tally));
            }
        };
        read?;
        let mut out = Vec::new();
        if !marks.edits.is_empty() {
            write_masked(|from| Ok(&cell[from as usize..]), &marks.edits, &mut out)?;
        }
        Ok((Some(out).filter(|out| !out.is_empty()), marks.tally))
    }
}
