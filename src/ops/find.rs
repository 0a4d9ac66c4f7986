//! `find`: looks for a text in every place where the host keeps any.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::text_files::{self, RealPaths};
use crate::inventory::{Cells, Home, Ledger, Mark, Name};
use crate::parallel;
use crate::path::{Place, Roots};
use crate::search::{Content, Fit, Hits, Matcher, Scanner};
use crate::view::{self, Database, FileKind, OpenFolders, Unreadable};
use crate::wire::{FindReply, Match};

pub(crate) fn find(home: &dyn Home, roots: &Roots, text: &str) -> FindReply {
    let (matcher, mut places) = (Matcher::new([(text, Fit::Anywhere)]), home.text_places());
    places.skipped.append(&mut places.installed);
    let marks = home.inventory().parts.iter().map(|part| (&part.place, &part.mark)).collect();
    let finder = Finder { home, marks, matcher: &matcher, scanner: Scanner::new(&matcher, None) };
    let files = text_files::walk(home, roots, (&places, &RealPaths::new(roots)), &HashSet::new(), |_| true);
    let results = parallel::map_with(&files, |folders, file| {
        let mut matches = BTreeSet::new();
        let read = file.clone().and_then(|file| finder.file(folders, file, &mut matches));
        (matches, read.err())
    });
    let (matches, errors): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let matches = BTreeSet::from_iter(matches.into_iter().flatten()).into_iter().collect();
    let unreadable = view::once_each(errors.into_iter().flatten().chain(home.inventory().gaps.clone()));
    FindReply { matches, unreadable, ..FindReply::default() }
}

struct Finder<'a> {
    home: &'a dyn Home,
    marks: HashMap<&'a Place, &'a Mark>,
    matcher: &'a Matcher,
    scanner: Scanner<'a>,
}

type Matches = BTreeSet<Match>;

fn at(place: &Place, session: Option<Name>, table: Option<&str>) -> Match {
    Match {
        path: place.to_string(),
        session: session.map(|it| it.to_string()),
        table: table.map(String::from),
    }
}

impl Finder<'_> {
    fn file(
        &self,
        folders: &mut OpenFolders,
        (place, kind): (Place, FileKind),
        matches: &mut Matches,
    ) -> view::Result<()> {
        match Content::of(folders, &place, kind)? {
            _ if kind == FileKind::Link => {
                Err(Unreadable::new(&place, "it is a link, and links are not followed"))
            }
            Content::Nothing => Ok(()),
            Content::Database => self.database(&place, matches),
            Content::Text => {
                let mut hits = Hits::new();
                let read = folders.open(&place)?.map_or(Ok(()), |file| self.scanner.file(&file, &mut hits));
                if hits.is_empty() {
                    return read;
                }
                let owners = self.owners_of_file(&place);
                matches.extend(owners.is_empty().then(|| at(&place, None, None)));
                matches.extend(owners.into_iter().map(|owner| at(&place, Some(owner), None)));
                Ok(())
            }
        }
    }

    /// Its rows or, if none has the text, the bytes that deleted rows leave.
    fn database(&self, place: &Place, matches: &mut Matches) -> view::Result<()> {
        let rows = Database::open(place).and_then(|database| {
            let Some(database) = database else { return Ok(()) };
            let tables = database.content_tables().into_iter().map(|table| {
                self.scanner.table(&database, table, None, |_, cell| {
                    matches.insert(at(place, self.owner_of_row(place, table, cell), Some(table)));
                })
            });
            tables.fold(Ok(()), Result::and)
        });
        for file in
            if matches.is_empty() { vec![place.clone(), place.with_suffix("-wal")] } else { Vec::new() }
        {
            matches.extend((!self.scanner.raw(&file)?.is_empty()).then(|| at(&file, None, None)));
        }
        rows
    }

    fn owners_of_file(&self, file: &Place) -> Vec<Name> {
        let is_match = |piece: &str| {
            let mut hits = Hits::new();
            self.matcher.in_bytes(piece.as_bytes(), &mut hits);
            !hits.is_empty()
        };
        match self.marks.get(file).or_else(|| self.marks.get(&file.split()?.0)) {
            Some(mark) => (self.home as &dyn Ledger).owners(mark).into_iter().take(1).collect(),
            None => self.home.guess_owners(file, &is_match),
        }
    }

    fn owner_of_row(&self, place: &Place, table: &str, cell: Cells) -> Option<Name> {
        let database = self.home.inventory().databases.iter().find(|known| known.place == *place);
        let described =
            database.and_then(|it| text_files::owners_of_row(self.home, it, table, cell).into_iter().next());
        described.or_else(|| self.home.guess_owner_of_row(database.and_then(|it| it.agent.as_deref()), cell))
    }
}
