//! Which messages hold which of some strings, in files and rows alike.

use std::collections::{BTreeMap, BTreeSet};

use super::data::{Inventory, Log, Mark, Table};
use super::ledger::Ledger;
use crate::formats::needles::{Meaning, Needles};
use crate::parallel;
use crate::view::{self, Database, Unreadable};

pub(crate) struct Mentions<T> {
    pub by_needle: BTreeMap<T, BTreeSet<Mark>>,
    /// Messages that could not be read in full, and so may hold any of them.
    pub unread: Vec<(Mark, Unreadable)>,
}

/// Whether a line that starts so is to be searched.
type Lines<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

impl<T: Meaning> Mentions<T> {
    pub(crate) fn in_logs<'a>(
        logs: impl IntoIterator<Item = &'a Log>,
        names: &Needles<T>,
        lines: Lines,
    ) -> Self {
        let mut mentions = Self { by_needle: BTreeMap::new(), unread: Vec::new() };
        let logs: Vec<&Log> = if names.is_empty() { Vec::new() } else { logs.into_iter().collect() };
        let scans = parallel::map(&logs, |log| view::scan_lines(&log.place, names, lines));
        for (log, (hits, read)) in logs.iter().zip(scans) {
            let damage = log.is_damaged.then(|| Unreadable::new(&log.place, "its header is damaged"));
            mentions.add(&log.mark, hits, read.err().or(damage));
        }
        mentions
    }

    /// In all logs and rows whose mark `is_wanted`.
    pub(crate) fn in_home(
        ledger: &dyn Ledger,
        is_wanted: impl Fn(&Mark) -> bool,
        names: &Needles<T>,
        lines: Lines,
    ) -> view::Result<Self> {
        let Inventory { logs, databases, .. } = ledger.inventory();
        let mut mentions = Self::in_logs(logs.iter().filter(|log| is_wanted(&log.mark)), names, lines);
        for tables in databases.iter().filter(|it| !names.is_empty() && it.of_messages().count() > 0) {
            let Some(database) = Database::open(&tables.place)? else { continue };
            for table @ &Table { name, column, .. } in tables.of_messages() {
                let mut values = database.distinct(name, column)?;
                values.retain(|value| is_wanted(&ledger.mark_of_row(tables, table, value)));
                database.rows_among(name, &[column, "*"], values, |row| {
                    let (hits, is_whole) = row.scan_lines(names, lines);
                    let damage = || Unreadable::new(&tables.place, format!("a row of {name} is damaged"));
                    if !hits.is_empty() || !is_whole {
                        let mark = ledger.mark_of_row(tables, table, &row.text(0).unwrap_or_default());
                        mentions.add(&mark, hits, (!is_whole).then(damage));
                    }
                })?;
            }
        }
        Ok(mentions)
    }

    pub(crate) fn of(&self, needle: &T) -> impl Iterator<Item = &Mark> + use<'_, T> {
        self.by_needle.get(needle).into_iter().flatten()
    }

    fn add(&mut self, mark: &Mark, hits: BTreeSet<T>, error: Option<Unreadable>) {
        hits.into_iter().for_each(|hit| _ = self.by_needle.entry(hit).or_default().insert(mark.clone()));
        self.unread.extend(error.map(|error| (mark.clone(), error)));
    }
}
