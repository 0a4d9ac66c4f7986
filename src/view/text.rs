//! A file's text, compressed or not, in flat memory.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};

use super::{At, OpenFile, Result, open};
use crate::formats::lines;
use crate::formats::needles::{Meaning, Needles};
use crate::limits::max_decompressed;
use crate::path::Place;

pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
pub(crate) const GZIP_MAGIC: [u8; 3] = [0x1F, 0x8B, 0x08];

/// The text of `len` bytes of input, through every zstd frame or gzip member if it starts with one.
fn decoded<'a>(input: impl Read + 'a, len: u64) -> io::Result<Box<dyn Read + 'a>> {
    let mut input = BufReader::new(input);
    let text: Box<dyn Read> = match input.fill_buf()? {
        start if start.starts_with(&ZSTD_MAGIC) => Box::new(super::frames::text(input)?),
        start if start.starts_with(&GZIP_MAGIC) => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
        _ => return Ok(Box::new(input)),
    };
    Ok(Box::new(Bounded(text.take(max_decompressed(len)))))
}

impl OpenFile {
    pub(crate) fn text(&self) -> io::Result<Box<dyn Read + '_>> {
        decoded(self, self.stamp.len)
    }
}

/// The text of a database cell that is compressed, or `None` if it is not.
pub(crate) fn decoded_cell(cell: &[u8]) -> Option<io::Result<Box<dyn Read + '_>>> {
    (cell.starts_with(&ZSTD_MAGIC) || cell.starts_with(&GZIP_MAGIC)).then(|| decoded(cell, cell.len() as u64))
}

/// Up to `limit` bytes from the start of a cell's text; fewer if it is damaged further on.
pub(crate) fn head_of_cell(cell: &[u8], limit: u64) -> Vec<u8> {
    let mut head = Vec::new();
    match decoded_cell(cell) {
        Some(text) => drop(text.and_then(|text| text.take(limit).read_to_end(&mut head))),
        None => head.extend(cell),
    }
    head
}

/// Like `Take`, but reaching the limit is an error, so that it cannot pass for the end.
struct Bounded<R>(io::Take<R>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                "it decompresses to far more than any real log",
            )),
            _ => self.0.read(buffer),
        }
    }
}

/// Up to `limit` bytes from the start of a file's text; fewer if it is damaged further on.
pub(crate) fn head(place: &Place, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(file) = open(place)? {
        let read = file.text().and_then(|text| text.take(limit).read_to_end(&mut bytes));
        if bytes.is_empty() {
            read.at(place)?;
        }
    }
    Ok(bytes)
}

/// The needles in a file's text, and whether all of it could be read.
pub(crate) fn scan<T: Meaning>(place: &Place, needles: &Needles<T>) -> (BTreeSet<T>, Result<()>) {
    scan_lines(place, needles, |_| true)
}

/// The same, in the lines whose start `is_wanted`.
pub(crate) fn scan_lines<T: Meaning>(
    place: &Place,
    needles: &Needles<T>,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> (BTreeSet<T>, Result<()>) {
    let mut found = BTreeSet::new();
    let read = open(place).and_then(|opened| {
        let Some(file) = opened else { return Ok(()) };
        file.text()
            .and_then(|text| needles.in_stream(lines::Only::new(text, is_wanted), &mut found))
            .at(place)
    });
    (found, read)
}
