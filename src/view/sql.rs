//! Reading SQLite databases, beside a host or a caller that has them open.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{At, FileKind, Result, Unreadable, decoded_cell, kind};
use crate::formats::needles::Needles;
use crate::limits::{HOST_LOCK_WAIT, TURN_WAIT};
use crate::path::Place;
use crate::sys::{self, Turn};
use crate::wire::Reason;

/// A connection. A thread has one at a time, and each database has one at a time in this process:
/// SQLite assumes that its connections share their locks, and ours do not.
pub(crate) struct Database {
    pub place: Place,
    pub connection: Connection,
    /// Each table, with the statement that made it.
    tables: BTreeMap<String, String>,
    _turn: TurnAtDatabase,
}

struct TurnAtDatabase(#[allow(dead_code, reason = "held until it is dropped")] Turn);

impl Drop for TurnAtDatabase {
    fn drop(&mut self) {
        sys::sqlite::close_unlinked();
    }
}

pub(crate) struct Row<'a>(&'a rusqlite::Row<'a>);

impl Row<'_> {
    /// Text or a blob. Anything else is empty.
    pub(crate) fn bytes(&self, column: usize) -> &[u8] {
        match self.0.get_ref(column) {
            Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => bytes,
            _ => &[],
        }
    }

    /// Text that is not empty.
    pub(crate) fn text(&self, column: usize) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes(column)).into_owned()).filter(|text| !text.is_empty())
    }

    pub(crate) fn number(&self, column: usize) -> u64 {
        self.0.get::<_, f64>(column).map_or(0, |number| number as u64)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.0.as_ref().column_count()).map(|column| self.bytes(column))
    }

    /// The needles in its cells, and whether each compressed one could be read.
    pub(crate) fn scan<T: Clone + Ord>(&self, needles: &Needles<T>) -> (BTreeSet<T>, bool) {
        let (mut found, mut is_whole) = (BTreeSet::new(), true);
        for cell in self.cells() {
            match decoded_cell(cell) {
                Some(text) => is_whole &= text.and_then(|text| needles.in_stream(text, &mut found)).is_ok(),
                None => found.append(&mut needles.in_bytes(cell)),
            }
        }
        (found, is_whole)
    }
}

impl Database {
    /// Opens it for reading, and creates no file if nobody else has it open.
    pub(crate) fn open(place: &Place) -> Result<Option<Self>> {
        if kind(place)?.is_none() {
            return Ok(None);
        }
        let mut database = Self::connect(place, HOST_LOCK_WAIT, || {
            let is_wal = sqlite_header(place)?.is_some_and(|header| header[18] == 2);
            Ok(match (kind(&place.with_suffix("-wal"))?, kind(&place.with_suffix("-journal"))?) {
                // A killed writer's journal has to be rolled back before anyone can read.
                (_, Some(_)) => "mode=rw",
                (None, None) if is_wal => "immutable=1",
                _ => "mode=ro",
            })
        })?;
        let mut tables = BTreeMap::new();
        database.query("SELECT name, sql FROM sqlite_master WHERE type = 'table'", &[], |row| {
            tables.extend(row.text(0).zip(row.text(1)));
        })?;
        database.tables = tables;
        Ok(Some(database))
    }

    /// `mode` gives the URI's query, once it is this thread's turn.
    pub(crate) fn connect(
        place: &Place,
        patience: Duration,
        mode: impl FnOnce() -> Result<&'static str>,
    ) -> Result<Self> {
        sys::sqlite::check_isolation().at(place)?;
        for suffix in ["", "-wal", "-shm", "-journal"] {
            let file = place.with_suffix(suffix);
            match kind(&file)? {
                None | Some(FileKind::File) => {}
                Some(FileKind::Link) => return Err(Unreadable::outside(&file, "it is a link")),
                Some(_) => return Err(Unreadable::new(&file, "it is not a regular file")),
            }
        }
        let path = real_path(place)?;
        let busy =
            || Unreadable { reason: Reason::Busy, ..Unreadable::new(place, "another thread is using it") };
        let turn = TurnAtDatabase(Turn::take(&path, TURN_WAIT).ok_or_else(busy)?);
        let uri = format!(
            "file:{}?{}",
            percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC),
            mode()?
        );
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NOFOLLOW
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags).at(place)?;
        connection.busy_timeout(patience).at(place)?;
        let database = Self { place: place.clone(), connection, tables: BTreeMap::new(), _turn: turn };
        // Otherwise SQLite would spill the text into temporary files.
        database.query("PRAGMA temp_store = MEMORY", &[], |_| {})?;
        Ok(database)
    }

    /// Whether someone holds an exclusive transaction on it.
    pub(crate) fn is_held(place: &Place) -> Result<bool> {
        let database = Self::connect(place, Duration::ZERO, || Ok("mode=ro"));
        match database.and_then(|database| database.pragma("user_version")) {
            Err(error) if error.reason == Reason::Busy => Ok(true),
            other => other.map(|_| false),
        }
    }

    pub(crate) fn pragma(&self, name: &'static str) -> Result<u64> {
        let mut value = 0;
        self.query(&format!("PRAGMA {name}"), &[], |row| value = row.number(0))?;
        Ok(value)
    }

    pub(crate) fn has(&self, table: &str) -> bool {
        self.tables.contains_key(table)
    }

    /// The tables that hold rows of their own: not the inner tables of a search index, and no vectors.
    pub(crate) fn content_tables(&self) -> Vec<&str> {
        let is_virtual = |sql: &str| sql.to_ascii_lowercase().starts_with("create virtual");
        let virtuals = self.tables.iter().filter(|(_, sql)| is_virtual(sql));
        let prefixes: Vec<String> = virtuals.map(|(name, _)| format!("{name}_")).collect();
        // SQLite and sqlite-vec quote the names of the tables that they make for themselves.
        let is_inner = |name: &str, sql: &str| {
            let is_quoted = sql.starts_with("CREATE TABLE '") || sql.starts_with("CREATE TABLE \"");
            is_quoted && prefixes.iter().any(|prefix| name.starts_with(prefix))
        };
        let is_readable = |sql: &str| !is_virtual(sql) || sql.to_ascii_lowercase().contains("using fts");
        let tables = self.tables.iter().filter(|(name, sql)| is_readable(sql) && !is_inner(name, sql));
        tables.map(|(name, _)| name.as_str()).filter(|name| !name.starts_with("sqlite_")).collect()
    }

    pub(crate) fn columns(&self, table: &str) -> Result<Vec<String>> {
        self.texts("SELECT name FROM pragma_table_info(?1)", &[table])
    }

    /// The tables whose deletions cascade into this one.
    pub(crate) fn cascades_from(&self, table: &str) -> Result<Vec<String>> {
        self.texts("SELECT \"table\" FROM pragma_foreign_key_list(?1) WHERE on_delete = 'CASCADE'", &[table])
    }

    /// Reads columns of every row. Hosts add tables and columns without notice, so a missing table has no
    /// rows and a missing column is NULL. `*` is all columns.
    pub(crate) fn rows(&self, table: &str, columns: &[&str], each: impl FnMut(&Row)) -> Result<()> {
        self.select(["", ""], table, columns, None, each)
    }

    /// Like [`Self::rows`], for the rows whose `column` is `value`.
    pub(crate) fn rows_where(
        &self,
        table: &str,
        columns: &[&str],
        (column, value): (&str, &str),
        each: impl FnMut(&Row),
    ) -> Result<()> {
        self.select(["", ""], table, columns, Some((column, value)), each)
    }

    /// Like [`Self::rows_where`], for at most `limit` rows.
    pub(crate) fn first_rows_where(
        &self,
        table: &str,
        columns: &[&str],
        filter: (&str, &str),
        limit: usize,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        self.select(["", &format!("LIMIT {limit}")], table, columns, Some(filter), each)
    }

    pub(crate) fn distinct(&self, table: &str, column: &str) -> Result<Vec<String>> {
        let mut values = Vec::new();
        self.select(["DISTINCT", ""], table, &[column], None, |row| values.extend(row.text(0)))?;
        Ok(values)
    }

    /// The size of `columns` in the rows whose `column` is `value`.
    pub(crate) fn bytes_where(
        &self,
        table: &str,
        columns: &[&str],
        (column, value): (&str, &str),
    ) -> Result<u64> {
        let (present, mut bytes) = (self.columns(table)?, 0);
        for sized in columns.iter().filter(|name| present.iter().any(|found| found == *name)) {
            let [sized, table, column] = [*sized, table, column].map(quoted);
            let sql = format!("SELECT total(octet_length({sized})) FROM {table} WHERE {column} = ?1");
            self.query(&sql, &[value], |row| bytes += row.number(0))?;
        }
        Ok(bytes)
    }

    fn select(
        &self,
        [quantifier, limit]: [&str; 2],
        table: &str,
        columns: &[&str],
        filter: Option<(&str, &str)>,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        let present = if self.has(table) { self.columns(table)? } else { return Ok(()) };
        let expression = |column: &str| match column {
            "*" => "*".into(),
            _ if present.iter().any(|name| name == column) => quoted(column),
            _ => "NULL".into(),
        };
        let list = columns.iter().map(|column| expression(column)).collect::<Vec<_>>().join(", ");
        let sql = format!("SELECT {quantifier} {list} FROM {}", quoted(table));
        match filter {
            Some((column, value)) => {
                self.query(&format!("{sql} WHERE {} = ?1 {limit}", expression(column)), &[value], each)
            }
            None => self.query(&sql, &[], each),
        }
    }

    fn texts(&self, sql: &str, parameters: &[&str]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        self.query(sql, parameters, |row| texts.extend(row.text(0)))?;
        Ok(texts)
    }

    fn query(&self, sql: &str, parameters: &[&str], mut each: impl FnMut(&Row)) -> Result<()> {
        let mut run = || -> rusqlite::Result<()> {
            let mut statement = self.connection.prepare_cached(sql)?;
            let mut rows = statement.query(rusqlite::params_from_iter(parameters))?;
            while let Some(row) = rows.next()? {
                each(&Row(row));
            }
            Ok(())
        };
        run().map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => {
                Unreadable { reason: Reason::Busy, ..Unreadable::new(&self.place, error) }
            }
            _ => Unreadable::new(&self.place, error),
        })
    }
}

pub(crate) fn quoted(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

/// With the base resolved, since SQLite is told to refuse a link anywhere in the path.
/// On Windows it is verbatim, so that it may be long and each name in it is literal.
fn real_path(place: &Place) -> Result<PathBuf> {
    Ok(place.base().canonicalize().at(place)?.join(place.below()))
}

/// Reads the bytes of a regular file that may be a database.
pub(crate) fn read_raw<T>(place: &Place, read: impl FnOnce(&File) -> io::Result<T>) -> Result<Option<T>> {
    if kind(place)? != Some(FileKind::File) {
        return Ok(None);
    }
    match sys::sqlite::read_raw(&real_path(place)?, read) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).at(place),
    }
}

/// The first bytes of a file, if it is a database.
pub(crate) fn sqlite_header(place: &Place) -> Result<Option<[u8; 100]>> {
    // A database is made of whole pages.
    if super::stamp(place)?.is_none_or(|stamp| stamp.len == 0 || stamp.len % 512 != 0) {
        return Ok(None);
    }
    let mut header = [0; 100];
    read_raw(place, |mut file| file.read_exact(&mut header))?;
    Ok(header.starts_with(b"SQLite format 3\0").then_some(header))
}
