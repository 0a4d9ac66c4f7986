//! `find`: looks for a text in every place where the host keeps any.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::io::{self, Read};
use std::ops::ControlFlow;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::formats::needles::for_each_window;
use crate::inventory::{Cells, Home, Ledger, Mark, Name, TextPlaces};
use crate::parallel;
use crate::path::{Place, Roots};
use crate::view::{self, At, Database, FileKind, OpenFolders, Row, Unreadable};
use crate::wire::{FindReply, Match};

pub(crate) fn find(home: &dyn Home, roots: &Roots, text: &str) -> FindReply {
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(spellings(text));
    let marks = home.inventory().parts.iter().map(|part| (&part.place, &part.mark)).collect();
    let search = Search { home, marks, searcher: searcher.expect("the text is within its limit") };
    let results = parallel::map_with(&search.files(roots), |folders, place| {
        let mut matches = BTreeSet::new();
        let read = place.clone().and_then(|(place, kind)| search.place(folders, &place, kind, &mut matches));
        (matches, read.err())
    });
    let (matches, errors): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let matches = BTreeSet::from_iter(matches.into_iter().flatten()).into_iter().collect();
    let unreadable = view::once_each(errors.into_iter().flatten().chain(home.inventory().gaps.clone()));
    FindReply { matches, unreadable, ..FindReply::default() }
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
    home: &'a dyn Home,
    marks: HashMap<&'a Place, &'a Mark>,
    searcher: AhoCorasick,
}

impl Search<'_> {
    /// Every file, and every place that could not be listed.
    fn files(&self, roots: &Roots) -> Vec<view::Result<(Place, FileKind)>> {
        let (TextPlaces { tops, skipped, .. }, inventory) = (self.home.text_places(), self.home.inventory());
        let stores = inventory.json_stores.iter().map(|store| &store.place);
        let known = inventory.parts.iter().map(|part| &part.place).chain(stores);
        let known = known.chain(inventory.databases.iter().map(|database| &database.place));
        let outside = known.filter(|place| place.base() != roots.root.base());
        let tops = [&roots.root].into_iter().chain(&tops).chain(outside);
        let enter = |folder: &Place| {
            !skipped.contains(folder) && (folder.name() != "node_modules" || self.marks.contains_key(folder))
        };
        let mut seen = HashSet::new();
        let found = tops.flat_map(|top| view::walk(top, enter));
        found.filter(|found| found.as_ref().map_or(true, |(file, _)| seen.insert(file.clone()))).collect()
    }

    fn owners_of_file(&self, file: &Place) -> Vec<Name> {
        match self.marks.get(file).or_else(|| self.marks.get(&file.split()?.0)) {
            Some(mark) => (self.home as &dyn Ledger).owners(mark).into_iter().take(1).collect(),
            None => self.home.guess_owners(file, &|piece| self.searcher.is_match(piece)),
        }
    }

    fn owner_of_row(&self, place: &Place, table: &str, cell: Cells) -> Option<Name> {
        let ledger: &dyn Ledger = self.home;
        let database = ledger.inventory().databases.iter().find(|known| known.place == *place);
        let described = database.and_then(|database| {
            database.tables.iter().filter(|known| known.name == table).find_map(|table| {
                ledger.owners(&ledger.mark_of_row(database, table, &cell(table.column)?)).into_iter().next()
            })
        });
        described.or_else(|| self.home.guess_owner_of_row(database.and_then(|it| it.agent.as_deref()), cell))
    }

    fn place(
        &self,
        folders: &mut OpenFolders,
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
        match folders.file_size(place)? {
            // It may be a lock that we must not open.
            Some(0) => return Ok(()),
            Some(size) if view::is_whole_pages(size) && view::sqlite_header(place)?.is_some() => {
                return self.database(place, matches);
            }
            _ => {}
        }
        let Some(file) = folders.open(place)? else { return Ok(()) };
        if file.text().and_then(|text| self.stream(text)).at(place)? {
            let owners = self.owners_of_file(place);
            let sessions = if owners.is_empty() {
                vec![None]
            } else {
                owners.iter().map(|name| Some(name.to_string())).collect()
            };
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
                    let session = self.owner_of_row(place, table, &cell).map(|name| name.to_string());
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
