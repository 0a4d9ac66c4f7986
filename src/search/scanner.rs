//! Reads files and tables for a matcher, in flat memory and up to a limit.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::matcher::{Hits, Matcher};
use crate::limits::MAX_SEARCHED_CELL_BYTES;
use crate::path::Place;
use crate::view::{self, At, Database, FileKind, OpenFile, OpenFolders, Row};

/// Of an image, a sound or a video, only the start can hold words.
const MEDIA_HEAD: u64 = 64 << 10;

pub(crate) enum Content {
    /// A pipe, an empty file or database, or a WAL, which is searched with its database.
    Nothing,
    Text,
    Database,
}

pub(crate) struct Scanner<'a> {
    matcher: &'a Matcher,
    /// In bytes of text. With one, it also spares itself the bulk of media files.
    limit: Option<u64>,
    bytes: AtomicU64,
    cells_are_raw: bool,
}

impl Content {
    pub(crate) fn of(folders: &mut OpenFolders, place: &Place, kind: FileKind) -> view::Result<Self> {
        let name = place.name();
        let database = ["-wal", "-shm"].iter().find_map(|suffix| place.sibling(name.strip_suffix(suffix)?));
        if kind != FileKind::File || database.map_or(Ok(false), |it| view::is_database(&it))? {
            return Ok(Self::Nothing);
        }
        Ok(match folders.file_size(place)? {
            // It may be a lock that we must not open.
            None | Some(0) => Self::Nothing,
            Some(size) if view::is_whole_pages(size) && view::is_database(place)? => {
                if view::is_blank(place, size)? { Self::Nothing } else { Self::Database }
            }
            Some(_) => Self::Text,
        })
    }
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(matcher: &'a Matcher, limit: Option<u64>) -> Self {
        Self { matcher, limit, bytes: AtomicU64::new(0), cells_are_raw: false }
    }

    /// Finds in a table's cells all that [`Self::raw`] would, which cannot tell where a word ends.
    pub(crate) fn like_raw(matcher: &'a Matcher) -> Self {
        Self { cells_are_raw: true, ..Self::new(matcher, None) }
    }

    pub(crate) fn bytes_read(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    fn count(&self, bytes: usize) -> io::Result<()> {
        let total = self.bytes.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64;
        if self.limit.is_some_and(|limit| total > limit) {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            Ok(())
        }
    }

    fn stream(&self, input: impl Read, hits: &mut Hits) -> io::Result<()> {
        self.matcher.in_stream(Counted(input, self), false, hits)
    }

    pub(crate) fn file(&self, file: &OpenFile, hits: &mut Hits) -> view::Result<()> {
        let read = file.text().map(|text| BufReader::with_capacity(16, text)).and_then(|mut text| {
            let is_media = self.limit.is_some() && is_media(text.fill_buf()?);
            self.stream(text.take(if is_media { MEDIA_HEAD } else { u64::MAX }), hits)
        });
        read.at(&file.place)
    }

    /// What would be left of a file without `cuts`, which are in order.
    pub(crate) fn file_without(
        &self,
        file: &OpenFile,
        cuts: &[Range<usize>],
        hits: &mut Hits,
    ) -> view::Result<()> {
        let (len, mut start) = (file.stamp.len as usize, 0);
        for cut in cuts.iter().cloned().chain(std::iter::once(len..len)) {
            if cut.start > start {
                let piece = file.take((cut.start - start) as u64);
                file.seek_to(start as u64).and_then(|()| self.stream(piece, hits)).at(&file.place)?;
            }
            start = cut.end;
        }
        Ok(())
    }

    /// The bytes of a database or its WAL, in which deleted rows stay. They do not count towards the limit.
    pub(crate) fn raw(&self, file: &Place) -> view::Result<Hits> {
        let mut hits = Hits::new();
        view::read_raw(file, |bytes| self.matcher.in_stream(bytes, true, &mut hits)).map(|_| hits)
    }

    /// Calls `each` for every row with a hit, with a way to its columns' texts. With `among`, it reads only the
    /// rows in which that column is one of those values, or is empty.
    pub(crate) fn table(
        &self,
        database: &Database,
        table: &str,
        among: Option<(&str, &[String])>,
        mut each: impl FnMut(Hits, &dyn Fn(&str) -> Option<String>),
    ) -> view::Result<()> {
        database.limit_cells(MAX_SEARCHED_CELL_BYTES)?;
        let (columns, mut first_error) = (database.columns(table)?, None);
        let read = database.whole_rows(table, among, |row| {
            let mut hits = Hits::new();
            if let Err(error) = self.row(row, &mut hits) {
                if self.count(0).is_err() {
                    database.connection.get_interrupt_handle().interrupt();
                }
                first_error.get_or_insert(io::Error::new(error.kind(), format!("a row of {table}: {error}")));
            }
            if !hits.is_empty() {
                each(hits, &|name| row.value(columns.iter().position(|column| column == name)?));
            }
        });
        first_error.map_or(read, |error| Err(error).at(&database.place))
    }

    pub(crate) fn row(&self, row: &Row, hits: &mut Hits) -> io::Result<()> {
        let (mut bytes, mut read) = (0, Ok(()));
        for cell in row.cells().filter(|cell| !cell.is_empty()) {
            match view::decoded_cell(cell) {
                Some(text) => read = read.and(text.and_then(|text| self.stream(text, hits))),
                None => {
                    self.matcher.in_cell(cell, self.cells_are_raw, hits);
                    bytes += cell.len();
                }
            }
        }
        read.and(self.count(bytes))
    }
}

struct Counted<'a, R>(R, &'a Scanner<'a>);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.count(0)?;
        let bytes = self.0.read(buffer)?;
        // What was read is searched. The next read finds the limit passed.
        let _ = self.1.count(bytes);
        Ok(bytes)
    }
}

fn is_media(start: &[u8]) -> bool {
    let signs: [&[u8]; 7] =
        [b"\xFF\xD8\xFF", b"\x89PNG", b"GIF89a", b"GIF87a", b"OggS\0", b"ID3\x03", b"\x1A\x45\xDF\xA3"];
    let is_boxed =
        matches!(start.get(4..8), Some(b"ftyp")) || matches!(start.get(8..12), Some(b"WEBP" | b"WAVE"));
    is_boxed || signs.iter().any(|sign| start.starts_with(sign))
}
