//! `find`: looks for texts or a pattern in every place where the host keeps any.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::sync::Mutex;

use super::{text_files, whole_home};
use crate::inventory::{Cells, Home, Ledger, Mark, Name};
use crate::limits::{MAX_SEARCHED_CELL_BYTES, MAX_TEXTS, MIN_REDACTED_CHARS};
use crate::parallel;
use crate::path::{Place, Roots};
use crate::search::{Content, Hits, Matcher, Pattern, Scanner, Seen, Veil};
use crate::view::{self, At, Database, FileKind, OpenFolders, Unreadable};
use crate::wire::{FindReply, Match};

/// With both, the matcher says where the texts are, and the pattern only what stands around them there.
pub(crate) struct Query {
    pub matcher: Option<Matcher>,
    pub pattern: Option<Pattern>,
}

pub(crate) struct Found {
    pub reply: FindReply,
    /// What the pattern matched, up to one more than [`MAX_TEXTS`].
    pub values: BTreeSet<String>,
    pub surroundings: BTreeMap<Match, [String; 2]>,
}

/// Each with the text around its first match, if the pattern saw one.
type Matches = BTreeMap<Match, Option<[String; 2]>>;

pub(crate) fn find(home: &dyn Home, roots: &Roots, query: &Query) -> Found {
    let marks = home.inventory().parts.iter().map(|part| (&part.place, &part.mark)).collect();
    let finder = Finder { home, marks, query, values: Mutex::default(), raw_values: Mutex::default() };
    let whole = whole_home::list(home, roots, &whole_home::contents(home, roots), &[]);
    let results = parallel::map_with(&whole.files, |(folders, pattern): &mut (_, Option<_>), file| {
        let (mut matches, pattern) = (Matches::new(), pattern.get_or_insert_with(|| query.pattern.clone()));
        let read = finder.file(folders, pattern.as_ref(), file, &mut matches);
        (matches, read.err())
    });
    let (matches, errors): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let matches = Matches::from_iter(matches.into_iter().flatten());
    let links = whole.links.iter().map(|it| Unreadable::new(it, "it is a link, and links are not followed"));
    let errors = whole.unreadable.into_iter().chain(links).chain(errors.into_iter().flatten());
    let reply = FindReply {
        matches: matches.keys().cloned().collect(),
        unreadable: view::once_each(errors.chain(home.inventory().gaps.clone())),
        skipped: Vec::from_iter(whole.skipped),
        ..FindReply::default()
    };
    let surroundings = matches.into_iter().filter_map(|(found, around)| Some((found, around?))).collect();
    let [values, raw] =
        [finder.values, finder.raw_values].map(|it| it.into_inner().expect("no search panics"));
    Found { reply, values: with_raw(values, raw), surroundings }
}

struct Finder<'a> {
    home: &'a dyn Home,
    marks: HashMap<&'a Place, &'a Mark>,
    query: &'a Query,
    values: Mutex<BTreeSet<String>>,
    /// Those in the bytes that deleted rows leave.
    raw_values: Mutex<BTreeSet<String>>,
}

fn at(place: &Place, session: Option<Name>, table: Option<&str>) -> Match {
    Match {
        path: place.to_string(),
        session: session.map(|it| it.to_string()),
        table: table.map(String::from),
    }
}

fn note_value(values: &Mutex<BTreeSet<String>>, seen: &Seen) {
    let mut values = values.lock().expect("no search panics");
    let value = str::from_utf8(&seen.text[seen.at.clone()]).ok().filter(|_| values.len() <= MAX_TEXTS);
    values.extend(value.map(String::from));
}

/// In a database's bytes a value runs on into the next column, or ends with its page. Those that we know are left out.
fn with_raw(mut values: BTreeSet<String>, raw: BTreeSet<String>) -> BTreeSet<String> {
    for value in
        raw.iter().filter_map(|it| it.split(|it: char| it.is_control() && !it.is_whitespace()).next())
    {
        let is_known = values.iter().any(|known| value.starts_with(known) || known.starts_with(value));
        values.extend((!is_known && value.chars().count() >= MIN_REDACTED_CHARS).then(|| value.into()));
    }
    values
}

impl Finder<'_> {
    fn note(&self, seen: &Seen, around: &mut Option<[String; 2]>) {
        around.get_or_insert_with(|| Veil::around(seen));
        note_value(&self.values, seen);
    }

    fn file(
        &self,
        folders: &mut OpenFolders,
        pattern: Option<&Pattern>,
        place: &Place,
        matches: &mut Matches,
    ) -> view::Result<()> {
        match Content::of(folders, place, FileKind::File)? {
            Content::Nothing => return Ok(()),
            Content::Database => return self.database(pattern, place, matches),
            Content::Text => {}
        }
        let Some(file) = folders.open(place)? else { return Ok(()) };
        let (mut hits, mut around, mut read) = (Hits::new(), None, Ok(()));
        if let Some(matcher) = &self.query.matcher {
            read = Scanner::new(matcher, None).file(&file, &mut hits);
        }
        if let Some(pattern) = pattern.filter(|_| self.query.matcher.is_none() || !hits.is_empty()) {
            let (text, is_json) =
                (file.seek_to(0).and_then(|()| file.text()), place.name().contains(".json"));
            read = text
                .and_then(|it| pattern.in_stream(it, is_json, &mut |seen| self.note(&seen, &mut around)))
                .at(place);
        }
        if hits.is_empty() && around.is_none() {
            return read;
        }
        let owners = self.owners_of_file(pattern, place);
        matches.extend(owners.is_empty().then(|| (at(place, None, None), around.clone())));
        matches.extend(owners.into_iter().map(|owner| (at(place, Some(owner), None), around.clone())));
        // The matcher stops at its first hit, and what it could not read after that is no loss.
        if self.query.matcher.is_some() { Ok(()) } else { read }
    }

    /// Its rows or, if none has the text, the bytes that deleted rows leave.
    fn database(&self, pattern: Option<&Pattern>, place: &Place, matches: &mut Matches) -> view::Result<()> {
        let rows = Database::open(place).and_then(|database| {
            let Some(database) = database else { return Ok(()) };
            database.limit_cells(MAX_SEARCHED_CELL_BYTES)?;
            let tables = database.content_tables().into_iter();
            tables.map(|table| self.table(pattern, &database, table, matches)).fold(Ok(()), Result::and)
        });
        let (has_rows, only_pattern) =
            (!matches.is_empty(), pattern.filter(|_| self.query.matcher.is_none()));
        // A value may be only there, beside rows with others.
        let reads_bytes = !has_rows || (only_pattern.is_some() && view::has_deleted_bytes(place)?);
        for file in [place.clone(), place.with_suffix("-wal")].into_iter().filter(|_| reads_bytes) {
            let mut is_found = false;
            if let Some(pattern) = only_pattern {
                let mut note = |seen: Seen| {
                    is_found = true;
                    note_value(&self.raw_values, &seen);
                };
                view::read_raw(&file, |bytes| pattern.in_stream(bytes, false, &mut note))?;
            } else if let Some(matcher) = &self.query.matcher {
                is_found = !Scanner::new(matcher, None).raw(&file)?.is_empty();
            }
            matches.extend((is_found && !has_rows).then(|| (at(&file, None, None), None)));
        }
        rows
    }

    fn table(
        &self,
        pattern: Option<&Pattern>,
        database: &Database,
        table: &str,
        matches: &mut Matches,
    ) -> view::Result<()> {
        let (place, shape, mut first_error) = (&database.place, database.shape(table)?, None);
        let scanner = self.query.matcher.as_ref().map(|matcher| Scanner::new(matcher, None));
        let read = database.rows(table, &["*"], |row| {
            let (mut hits, mut around) = (Hits::new(), None);
            let mut read = scanner.as_ref().map_or(Ok(()), |scanner| scanner.row(row, &mut hits));
            for (pattern, cell) in row.cells().filter_map(|cell| Some((pattern?, cell))) {
                let each: &mut dyn FnMut(Seen) = &mut |seen| self.note(&seen, &mut around);
                match view::decoded_cell(cell) {
                    _ if scanner.is_some() && hits.is_empty() => break,
                    Some(text) => read = read.and(text.and_then(|text| pattern.in_stream(text, true, each))),
                    None => pattern.in_value(cell, each),
                }
            }
            first_error = first_error.take().or(read.err());
            if !hits.is_empty() || around.is_some() {
                let owner = self.owner_of_row(place, table, &|column| shape.cell(row, column));
                let known = matches.entry(at(place, owner, Some(table))).or_default();
                *known = known.take().or(around);
            }
        });
        let in_row = |error: io::Error| io::Error::new(error.kind(), format!("a row of {table}: {error}"));
        first_error.map_or(read, |error| Err(in_row(error)).at(place))
    }

    fn owners_of_file(&self, pattern: Option<&Pattern>, file: &Place) -> Vec<Name> {
        let is_match = |piece: &str| match &self.query.matcher {
            Some(matcher) => matcher.is_in(piece.as_bytes()),
            None => pattern.is_some_and(|it| it.matches(piece.as_bytes(), 0..piece.len()).next().is_some()),
        };
        let above = std::iter::successors(Some(file.clone()), |place| Some(place.split()?.0));
        match above.take(4).find_map(|place| self.marks.get(&place)) {
            Some(mark) => (self.home as &dyn Ledger).owners(mark).into_iter().take(1).collect(),
            None => self.home.guess_owners(file, &is_match),
        }
    }

    fn owner_of_row(&self, place: &Place, table: &str, cell: Cells) -> Option<Name> {
        let database = self.home.inventory().databases.iter().find(|known| known.place == *place);
        text_files::likely_owners_of_row(self.home, database, table, cell).into_iter().next()
    }
}
