//! `find`: looks for a text in the places that a host names.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::{self, Read};
use std::ops::ControlFlow;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::formats::needles::for_each_window;
use crate::parallel;
use crate::path::Place;
use crate::view::{self, At, Database, FileKind, Row, Trail, Unreadable};
use crate::wire::{Failed, FindReply, Match};

/// Where a host keeps text, and whose each place is.
pub(crate) trait Haystack: Sync {
    /// Every file, and every place that could not be listed.
    fn places(&self) -> Vec<view::Result<(Place, FileKind)>>;
    /// A shared file can have several: those for whose part `is_match` holds.
    fn owners_of_file(&self, place: &Place, is_match: &dyn Fn(&str) -> bool) -> Vec<String>;
    /// `cell` gives the row's text in a column.
    fn owner_of_row(&self, database: &Place, cell: &dyn Fn(&str) -> Option<String>) -> Option<String>;
}

pub(crate) fn search(haystack: &dyn Haystack, text: &str) -> FindReply {
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(spellings(text));
    let search = Search { haystack, searcher: searcher.expect("the text is within its limit") };
    let places = haystack.places();
    let results = parallel::map_with(&places, |trail, place| {
        let mut matches = BTreeSet::new();
        let read = place.clone().and_then(|(place, kind)| search.place(trail, &place, kind, &mut matches));
        (matches, read.err())
    });
    let (mut matches, mut unreadable) = (BTreeSet::new(), Vec::new());
    for (found, error) in results {
        matches.extend(found);
        unreadable.extend(error.map(Failed::from));
    }
    let mut named = BTreeSet::new();
    unreadable.retain(|failed| named.insert(failed.path.clone()));
    FindReply { matches: matches.into_iter().collect(), unreadable, ..FindReply::default() }
}

/// The text as it is, in a JSON string, and in JSON nested in such a string, by the common writers.
fn spellings(text: &str) -> BTreeSet<String> {
    let escapes = |text: &String| {
        let quoted = serde_json::Value::from(text.as_str()).to_string();
        let json = quoted[1..quoted.len() - 1].to_owned();
        let ascii = |is_upper: bool| {
            json.encode_utf16().fold(String::new(), |mut ascii, unit| {
                let _cannot_fail = match unit {
                    ..0x80 => ascii.write_char(char::from(unit as u8)),
                    _ if is_upper => write!(ascii, "\\u{unit:04X}"),
                    _ => write!(ascii, "\\u{unit:04x}"),
                };
                ascii
            })
        };
        [ascii(false), ascii(true), json.replace('/', "\\/"), json]
    };
    let mut spellings = BTreeSet::from([text.to_owned()]);
    for _ in 0..2 {
        spellings.extend(spellings.iter().flat_map(escapes).collect::<Vec<_>>());
    }
    spellings
}

struct Search<'a> {
    haystack: &'a dyn Haystack,
    searcher: AhoCorasick,
}

impl Search<'_> {
    fn place(
        &self,
        trail: &mut Trail,
        place: &Place,
        kind: FileKind,
        matches: &mut BTreeSet<Match>,
    ) -> view::Result<()> {
        match kind {
            FileKind::File => {}
            FileKind::Link => return Err(Unreadable::new(place, "it is a link, and links are not followed")),
            // A pipe, a socket or a device stores nothing.
            FileKind::Special | FileKind::Folder => return Ok(()),
        }
        // These are searched with their database.
        let database =
            ["-wal", "-shm"].iter().find_map(|suffix| place.sibling(place.name().strip_suffix(suffix)?));
        if database.is_some_and(|database| matches!(view::sqlite_header(&database), Ok(Some(_)))) {
            return Ok(());
        }
        match trail.file_size(place)? {
            // It may be a lock that we must not open.
            Some(0) => return Ok(()),
            Some(size) if view::is_whole_pages(size) && view::sqlite_header(place)?.is_some() => {
                return self.database(place, matches);
            }
            _ => {}
        }
        let Some((file, stamp)) = trail.open(place)? else { return Ok(()) };
        if view::decoded(file, stamp.len).and_then(|text| self.stream(text)).at(place)? {
            let owners = self.haystack.owners_of_file(place, &|part| self.searcher.is_match(part));
            let sessions =
                if owners.is_empty() { vec![None] } else { owners.into_iter().map(Some).collect() };
            matches.extend(sessions.into_iter().map(|session| Match {
                path: place.to_string(),
                session,
                table: None,
            }));
        }
        Ok(())
    }

    /// Its rows or, if none has the text, the bytes that deleted rows leave.
    fn database(&self, place: &Place, matches: &mut BTreeSet<Match>) -> view::Result<()> {
        let rows = self.rows(place, matches);
        if matches.is_empty() {
            for file in [place.clone(), place.with_suffix("-wal")] {
                if view::read_raw(&file, |bytes| self.stream(bytes))? == Some(true) {
                    matches.insert(Match { path: file.to_string(), session: None, table: None });
                }
            }
        }
        rows
    }

    fn rows(&self, place: &Place, matches: &mut BTreeSet<Match>) -> view::Result<()> {
        let Some(database) = Database::open(place)? else { return Ok(()) };
        let mut first_error = None;
        for table in database.content_tables() {
            let columns = database.columns(table).unwrap_or_default();
            let read = database.rows(table, &["*"], |row| match self.row(row) {
                Ok(false) => {}
                Ok(true) => {
                    let cell = |name: &str| row.text(columns.iter().position(|column| column == name)?);
                    let session = self.haystack.owner_of_row(place, &cell);
                    matches.insert(Match { path: place.to_string(), session, table: Some(table.into()) });
                }
                Err(error) => {
                    first_error = Some(Unreadable::new(place, format!("a row of {table}: {error}")))
                }
            });
            first_error = first_error.or(read.err());
        }
        first_error.map_or(Ok(()), Err)
    }

    fn row(&self, row: &Row) -> io::Result<bool> {
        for cell in row.cells() {
            if view::decoded_cell(cell)
                .map_or_else(|| Ok(self.searcher.is_match(cell)), |text| self.stream(text?))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn stream(&self, input: impl Read) -> io::Result<bool> {
        let mut is_found = false;
        for_each_window(input, self.searcher.max_pattern_len(), |window, _| {
            is_found = self.searcher.is_match(window);
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(is_found)
    }
}
