//! What to do about one database.

use std::collections::{BTreeMap, BTreeSet};

use super::places::Spot;
use super::{Finding, Survey};
use crate::inventory::{Cells, Name};
use crate::limits::MAX_SEARCHED_CELL_BYTES;
use crate::masking::Tally;
use crate::ops::{rows, text_files};
use crate::plan::{Change, RowChange};
use crate::search::{Matcher, Scanner};
use crate::view::{self, At, Database, RowKey};
use crate::wire::{Kept, Redacted, What, Why};

/// A table with one of these in its name has settings or credentials.
const SETTINGS: [&str; 8] =
    ["account", "auth", "config", "credential", "preference", "secret", "share", "token"];
/// A search index saves only the end of a word that begins like the one before it.
const SHARED_START: usize = 4;
const DISTINCTIVE: usize = 8;

impl Survey<'_> {
    pub(super) fn database(&self, is_first: bool, finding: &mut Finding) -> view::Result<()> {
        let place = finding.place.clone();
        let (spot, Some(database)) = (self.places.of(&place), Database::open(&place)?) else { return Ok(()) };
        database.limit_cells(MAX_SEARCHED_CELL_BYTES)?;
        let granted = spot.granted.clone().and_then(|place| spot.database.map(|_| place).ok_or(Why::Found));
        let followers =
            spot.database.map_or(Ok(BTreeSet::new()), |known| rows::followers(&database, known))?;
        // Such an index has no text of its own, and is made anew from its table.
        let borrowing =
            Vec::from_iter(database.search_tables().into_iter().filter(|(index, content)| index != content));
        let (mut tables, mut has_hashes, mut read) = (Vec::new(), false, Ok(()));
        for table in
            database.content_tables().into_iter().filter(|it| borrowing.iter().all(|(index, _)| index != it))
        {
            let is_known = spot.database.is_some_and(|it| it.has_rule_for(table))
                || followers.contains(table)
                || self.contents.tables.contains(&table);
            let spared = match granted {
                _ if SETTINGS.iter().any(|word| table.to_ascii_lowercase().contains(word)) => {
                    Some(Why::Config)
                }
                Ok(_) => (!is_known).then_some(Why::Found),
                Err(why) => Some(why),
            };
            let mut keys = Vec::new();
            read = read.and(self.table(
                (&database, table),
                (&spot, spared),
                (&mut keys, &mut has_hashes),
                finding,
            ));
            tables.extend((!keys.is_empty()).then(|| (table.to_owned(), keys)));
        }
        let has_words = tables.is_empty() && finding.kept.is_empty() && self.has_stale_words(&database)?;
        drop(database);
        let mut files = Vec::new();
        for file in [place.clone(), place.with_suffix("-wal")].into_iter().filter(|_| tables.is_empty()) {
            files.extend((!Scanner::new(&self.mask.exact, None).raw(&file)?.is_empty()).then_some(file));
        }
        let has_rows = !finding.kept.is_empty();
        match granted {
            // Beside rows that stay, only a compaction shows that the text is nowhere else.
            Ok(granted)
                if !tables.is_empty()
                    || (is_first
                        && (has_words
                            || self.task.context.owes_compaction
                            || (!files.is_empty() && (!has_rows || view::has_deleted_bytes(&place)?)))) =>
            {
                let compaction = Redacted {
                    path: place.to_string(),
                    what: What::Database,
                    count: 0,
                    session: None,
                    table: None,
                };
                finding.edited.extend(tables.is_empty().then_some(compaction));
                finding.change = Some(Change::Rows(RowChange { place: granted, tables, has_hashes }));
            }
            _ if has_rows => {}
            granted => {
                let why = granted.err().unwrap_or(Why::Found);
                let files = files.into_iter().chain(has_words.then_some(place));
                finding.kept.extend(files.map(|file| Kept { what: What::Database, ..Kept::at(file, why) }));
            }
        }
        read
    }

    fn table(
        &self,
        (database, table): (&Database, &str),
        (spot, spared): (&Spot, Option<Why>),
        (keys, has_hashes): (&mut Vec<RowKey>, &mut bool),
        finding: &mut Finding,
    ) -> view::Result<()> {
        let (place, shape, mut first_error) = (&database.place, database.shape(table)?, None);
        let (mut counts, mut kept) = (BTreeMap::<Option<Name>, u64>::new(), BTreeSet::new());
        let read = database.keyed_rows(&shape, |row| {
            let masked = self.mask.row(&shape, row).map_err(|error| _ = first_error.get_or_insert(error));
            let Ok((cells, Tally { count, spared: reasons, has_hashes: names_hash })) = masked else {
                return;
            };
            if cells.is_empty() && reasons.is_empty() {
                return;
            }
            let cell: Cells = &|column| shape.cell(row, column);
            let owners = text_files::likely_owners_of_row(self.task.home, spot.database, table, cell);
            let is_active = || owners.iter().any(|owner| self.places.is_active(owner));
            let owner = owners.first().cloned();
            match spared
                .or_else(|| self.is_anothers(table, cell).then_some(Why::Found))
                .or_else(|| is_active().then_some(Why::Active))
            {
                Some(why) => {
                    kept.extend((count > 0 || !reasons.is_empty()).then_some((why, owner)));
                    finding.may_need_originals |= names_hash && why == Why::Active;
                }
                None => {
                    kept.extend(reasons.into_iter().map(|why| (why, owner.clone())));
                    if !cells.is_empty() {
                        *counts.entry(owner).or_default() += count;
                        *has_hashes |= names_hash;
                        keys.push(shape.key_of(row));
                    }
                }
            }
        });
        let text = |owner: Option<Name>| owner.map(|name| name.to_string());
        let (path, table_name) = (place.to_string(), Some(table.to_owned()));
        finding.edited.extend(counts.into_iter().map(|(owner, count)| Redacted {
            path: path.clone(),
            what: What::Database,
            count,
            session: text(owner),
            table: table_name.clone(),
        }));
        finding.kept.extend(
            kept.into_iter()
                .map(|(why, owner)| Kept { session: text(owner), ..Kept::at(place, why).in_table(table) }),
        );
        first_error.map_or(read, |error| Err(error).at(place))
    }

    /// Whether the table has rows of many kinds, and this is not of one that we know.
    fn is_anothers(&self, table: &str, cell: Cells) -> bool {
        let is_known = |column, starts: &[&str]| {
            cell(column).is_some_and(|it| starts.iter().any(|start| it.starts_with(start)))
        };
        self.contents
            .mixed_tables
            .iter()
            .any(|(name, column, starts)| *name == table && !is_known(column, starts))
    }

    /// Whether a search index still has a word of a text, from a row that is gone.
    fn has_stale_words(&self, database: &Database) -> view::Result<bool> {
        let words =
            self.task.texts.iter().flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric()));
        let words = words.filter(|it| it.len() >= DISTINCTIVE && it.bytes().any(|it| it.is_ascii_digit()));
        let ends = words.map(|word| word[SHARED_START.min(word.len() - DISTINCTIVE)..].to_ascii_lowercase());
        let ends = Matcher::any_of(ends);
        for (index, _) in database.search_tables().into_iter().filter(|(_, content)| !content.is_empty()) {
            let (mut is_indexed, mut is_in_row) = (false, false);
            database
                .rows(&format!("{index}_data"), &["block"], |row| is_indexed |= ends.is_in(row.bytes(0)))?;
            if is_indexed {
                database.rows(index, &["*"], |row| {
                    is_in_row |= row.cells().any(|it| ends.is_in(&it.to_ascii_lowercase()))
                })?;
            }
            if is_indexed && !is_in_row {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
