//! Searches a database, but for the rows that the plan deletes and, unless all is searched, the survivors' own.

use std::collections::{HashMap, HashSet};

use super::findings::{Findings, Spot};
use super::terms::Terms;
use crate::inventory::{Cells, Going, Home, Marks, Name, Tables};
use crate::ops::{rows, text_files};
use crate::path::Place;
use crate::plan::{Plan, RowEdit};
use crate::search::{Hits, Scanner};
use crate::view::{self, Database};

/// For each table and list of columns, the values of the rows that are deleted.
type Deleted<'a> = HashMap<&'a str, HashMap<&'a [&'static str], HashSet<&'a [String]>>>;

pub(super) struct Rows<'a> {
    pub home: &'a dyn Home,
    pub going: &'a Going<'a>,
    pub plan: &'a Plan,
    pub terms: &'a Terms,
    pub scanner: &'a Scanner<'a>,
    pub takes_survivors: bool,
}

impl Rows<'_> {
    /// One of the inventory's.
    pub(super) fn in_known(&self, known: &Tables, findings: &mut Findings) -> view::Result<()> {
        let place = known.place.unnoted();
        let Some(database) = Database::open(&place)? else { return Ok(()) };
        let (followers, mut deleted) = (rows::followers(&database, known)?, Deleted::new());
        let steps = || self.plan.steps.iter().filter(|step| step.place == place);
        let null = [String::new()];
        for edit in steps().filter_map(|step| step.action.row_edit()) {
            let (table, columns, values) = match edit {
                RowEdit::Delete { table, columns, values } => (table, &columns[..], &values[..]),
                RowEdit::DeleteUnmarked { table, column } => (table, std::slice::from_ref(column), &null[..]),
                RowEdit::Reassign { .. } => continue,
            };
            deleted.entry(table).or_default().entry(columns).or_default().insert(values);
        }
        for table in database.content_tables() {
            let follows = followers.contains(table);
            let links = if follows { database.optional_links(table)? } else { Vec::new() };
            let unclaimed = match links.first() {
                _ if !follows || self.takes_survivors => {
                    self.unclaimed_values(&database, known, table, &deleted)?
                }
                // No cascade reaches a row that links to nothing.
                Some(link) => Some((link.as_str(), null.to_vec())),
                None => continue,
            };
            let among = unclaimed.as_ref().map(|(column, values)| (*column, &values[..]));
            let read = self.scanner.table(&database, table, among, |hits, cell| {
                let survivor = self.survivor(known, table, follows, cell);
                // Which rows a trigger or a cascade takes is checked afterwards.
                let is_linked = links.is_empty() || links.iter().any(|link| cell(link).is_some());
                let is_cleared =
                    is_deleted(&deleted, table, cell) || (follows && is_linked && survivor.is_none());
                if !is_cleared && (self.takes_survivors || survivor.is_none()) {
                    findings.add(Spot { survivor, ..Spot::database(&place, Some(table)) }, hits);
                }
            });
            findings.note(read);
        }
        drop(database);
        // Any step on it has it compacted.
        if steps().next().is_none() { residue(&place, self.terms, findings) } else { Ok(()) }
    }

    /// For a table whose rows say whose they are: the column, and its values that are neither deleted nor a survivor's.
    fn unclaimed_values(
        &self,
        database: &Database,
        known: &Tables,
        name: &str,
        deleted: &Deleted,
    ) -> view::Result<Option<(&'static str, Vec<String>)>> {
        let described = known.tables.iter().find(|table| table.name == name && table.marks != Marks::Nobody);
        let Some(table) = described.filter(|_| !self.takes_survivors) else { return Ok(None) };
        let mut values = database.distinct(name, table.column)?;
        values.push(String::new());
        // A delete edits no other agent's database, so a mark that goes does not show that its row does.
        let deleted = deleted.get(name).and_then(|by_columns| by_columns.get(&[table.column][..]));
        values.retain(|value| {
            !deleted.is_some_and(|rows| rows.contains(std::slice::from_ref(value)))
                && self.going.surviving_owner(&self.going.ledger.mark_of_row(known, table, value)).is_none()
        });
        Ok(Some((table.column, values)))
    }

    /// In a table that we do not know, a survivor's name does not make a row its own.
    fn survivor(&self, known: &Tables, table: &str, follows: bool, cell: Cells) -> Option<Name> {
        let mut owners = text_files::owners_of_row(self.home, known, table, cell);
        if follows || known.accounted_for.contains(&table) {
            owners.extend(self.home.guess_owner_of_row(known.agent.as_deref(), cell));
        }
        owners.into_iter().find(|owner| self.going.survives(owner))
    }

    /// Every row and, for what no row has, the bytes that deleted rows leave.
    pub(super) fn in_unknown(&self, place: &Place, findings: &mut Findings) -> view::Result<()> {
        let mut in_rows = Hits::new();
        for_each_row(place, self.scanner, |table, hits, _| {
            in_rows.extend(&hits);
            findings.add(Spot::database(place, Some(table)), hits);
        })?;
        in_no_row(place, self.terms, |hits| &hits - &in_rows, findings)
    }
}

fn is_deleted(deleted: &Deleted, table: &str, cell: Cells) -> bool {
    deleted.get(table).into_iter().flatten().any(|(columns, rows)| {
        rows.contains(&Vec::from_iter(columns.iter().map(|column| cell(column).unwrap_or_default()))[..])
    })
}

fn for_each_row(
    place: &Place,
    scanner: &Scanner,
    mut each: impl FnMut(&str, Hits, &[String]),
) -> view::Result<()> {
    let Some(database) = Database::open_briefly(place)? else { return Ok(()) };
    let tables = database.content_tables().into_iter().map(|table| {
        let columns = database.columns(table)?;
        scanner.table(&database, table, None, |hits, cell| {
            each(table, hits, &Vec::from_iter(columns.iter().filter_map(|column| cell(column))));
        })
    });
    tables.fold(Ok(()), Result::and)
}

/// Words in a database's bytes that no row accounts for, and rows that still bear both the words and the mark.
pub(super) fn residue(place: &Place, terms: &Terms, findings: &mut Findings) -> view::Result<()> {
    match terms.has_samples() {
        true => in_no_row(place, terms, |hits| terms.samples_among(hits), findings),
        false => Ok(()),
    }
}

/// The hits in a database's bytes that are `wanted`, unless a row has them.
fn in_no_row(
    place: &Place,
    terms: &Terms,
    wanted: impl Fn(Hits) -> Hits,
    findings: &mut Findings,
) -> view::Result<()> {
    let (scanner, mut in_bytes, mut in_rows) = (Scanner::like_raw(&terms.matcher), Vec::new(), Hits::new());
    for file in [place.clone(), place.with_suffix("-wal")] {
        in_bytes.push((wanted(scanner.raw(&file)?), file));
    }
    if in_bytes.iter().all(|(hits, _)| hits.is_empty()) {
        return Ok(());
    }
    for_each_row(place, &scanner, |table, hits, cells| {
        in_rows.extend(&hits);
        if cells.iter().any(|cell| terms.names_and_ids.contains(cell)) {
            findings.add(Spot::database(place, Some(table)), wanted(hits));
        }
    })?;
    in_bytes.into_iter().for_each(|(hits, file)| findings.add(Spot::database(&file, None), &hits - &in_rows));
    Ok(())
}
