//! The questions that a host can ask of a database.

use std::collections::HashMap;

use rusqlite::ErrorCode;

use super::{Database, Row};
use crate::path::{Fault, Place};
use crate::view::{Result, Unreadable};
use crate::wire::Reason;

/// A column and a value.
type Filter<'a> = (&'a str, &'a str);
const AMONG: &str = "IN (SELECT value FROM json_each(?1))";

impl Database {
    pub(crate) fn pragma(&self, name: &'static str) -> Result<u64> {
        let mut value = 0;
        self.query(&format!("PRAGMA {name}"), &[], |row| value = row.number(0))?;
        Ok(value)
    }

    /// Reads all of it.
    pub(crate) fn is_sound(&self) -> bool {
        self.texts("PRAGMA quick_check(1)", &[]).is_ok_and(|faults| faults == ["ok"])
    }

    pub(crate) fn has(&self, table: &str) -> bool {
        self.tables.contains_key(table)
    }

    /// Whether it is a table of sqlite-vec.
    pub(crate) fn has_vectors(&self, table: &str) -> bool {
        ["rowids", "vector_chunks00"].iter().all(|shadow| self.has(&format!("{table}_{shadow}")))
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

    /// The tables that it links to, and whose deletions do not take its rows.
    pub(crate) fn outlives(&self, table: &str) -> Result<Vec<String>> {
        self.texts("SELECT \"table\" FROM pragma_foreign_key_list(?1) WHERE on_delete != 'CASCADE'", &[table])
    }

    /// The columns by which deletions cascade into it, if a row may leave them all empty.
    pub(crate) fn optional_links(&self, table: &str) -> Result<Vec<String>> {
        let sql = r#"SELECT name, "notnull" FROM pragma_table_info(?1) WHERE name COLLATE NOCASE IN
            (SELECT "from" FROM pragma_foreign_key_list(?1) WHERE on_delete = 'CASCADE')"#;
        let (mut links, mut is_required) = (Vec::new(), false);
        self.query(sql, &[table], |row| {
            links.extend(row.text(0));
            is_required |= row.number(1) == 1;
        })?;
        Ok(if is_required { Vec::new() } else { links })
    }

    /// Reads columns of every row. Hosts add tables on first use, so a missing table has no rows. A missing
    /// column is an error, unless its name ends in `?`: then it is NULL. `*` is all columns.
    pub(crate) fn rows(&self, table: &str, columns: &[&str], each: impl FnMut(&Row)) -> Result<()> {
        self.select(["", ""], table, columns, None, each)
    }

    /// Like [`Self::rows`], for the rows in which a column has a value.
    pub(crate) fn rows_where(
        &self,
        table: &str,
        columns: &[&str],
        is: Filter,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        self.select(["", "= ?1"], table, columns, Some(is), each)
    }

    /// Like [`Self::rows_where`], ordered by some columns.
    pub(crate) fn rows_in_order(
        &self,
        table: &str,
        columns: &[&str],
        (is, order): (Filter, &'static str),
        each: impl FnMut(&Row),
    ) -> Result<()> {
        self.select(["", &format!("= ?1 ORDER BY {order}")], table, columns, Some(is), each)
    }

    /// The first few rows with each of `values` in a column: that value's position, and all their columns.
    pub(crate) fn first_rows(
        &self,
        (table, column): (&str, &str),
        values: &[String],
        most: usize,
        mut each: impl FnMut(usize, &Row),
    ) -> Result<()> {
        let indexes =
            "SELECT list.name FROM pragma_index_list(?1) AS list, pragma_index_info(list.name) AS info
            WHERE NOT partial AND seqno = 0 AND info.name = ?2";
        if values.len() < 2 || !self.texts(indexes, &[table, column])?.is_empty() {
            let condition = format!("= ?1 LIMIT {most}");
            return values.iter().enumerate().try_for_each(|(at, value)| {
                self.select(["", &condition], table, &["*"], Some((column, value)), |row| each(at, row))
            });
        }
        // Without an index, a query for each value would read the whole table each time.
        let mut seen: HashMap<_, _> =
            values.iter().zip(0..).map(|(it, at)| (it.as_bytes(), (at, 0))).collect();
        self.rows_among(table, &[column, "*"], values, |row| {
            if let Some((at, count)) = seen.get_mut(row.bytes(0)).filter(|(_, count)| *count < most) {
                *count += 1;
                each(*at, row);
            }
        })
    }

    /// All columns of every row or, with `among`, of those in which that column is one of those values.
    /// An empty value stands for NULL too.
    pub(crate) fn whole_rows(
        &self,
        table: &str,
        among: Option<(&str, &[String])>,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        let Some((column, values)) = among else { return self.rows(table, &["*"], each) };
        let or_null = values.iter().any(String::is_empty).then(|| format!("OR {} IS NULL", quoted(column)));
        let (condition, values) =
            (format!("{AMONG} {}", or_null.unwrap_or_default()), serde_json::json!(values));
        self.select(["", &condition], table, &["*"], Some((column, &values.to_string())), each)
    }

    /// Like [`Self::rows`], for the rows whose first column is one of `values`.
    pub(crate) fn rows_among(
        &self,
        table: &str,
        columns: &[&str],
        values: impl IntoIterator<Item = impl AsRef<str>>,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        let values = serde_json::Value::from_iter(values.into_iter().map(|value| value.as_ref().to_owned()));
        self.select(["", AMONG], table, columns, Some((columns[0], &values.to_string())), each)
    }

    pub(crate) fn has_null(&self, table: &str, column: &str) -> Result<bool> {
        let mut has_null = false;
        self.select(["", "IS NULL AND ?1 = '' LIMIT 1"], table, &[column], Some((column, "")), |_| {
            has_null = true
        })?;
        Ok(has_null)
    }

    pub(crate) fn distinct(&self, table: &str, column: &str) -> Result<Vec<String>> {
        let mut values = Vec::new();
        self.select(["DISTINCT", ""], table, &[column], None, |row| values.extend(row.text(0)))?;
        Ok(values)
    }

    /// Gives each value of `column`, or only `wanted` ones, with the size of `sized` in its rows. A value comes again
    /// if its rows lie apart: `GROUP BY` would sort them, or jump about in the file to follow an index.
    pub(crate) fn sizes(
        &self,
        (table, column): (&str, &str),
        sized: &[&str],
        wanted: Option<&[String]>,
        mut each: impl FnMut(String, u64),
    ) -> Result<()> {
        let (present, mut run) = (self.columns(table)?, None::<(String, u64)>);
        let sized = sized.iter().filter(|name| present.iter().any(|found| found == *name));
        let lengths = Vec::from_iter(sized.map(|name| format!("ifnull(octet_length({}), 0)", quoted(name))));
        if lengths.is_empty() {
            return Ok(());
        }
        let (length, table, column) = (lengths.join(" + "), quoted(table), quoted(column));
        let wanted = wanted.map(|values| serde_json::json!(values).to_string());
        let filter = wanted.as_ref().map(|_| format!("WHERE {column} {AMONG}"));
        let sql = format!("SELECT {column}, {length} FROM {table} {}", filter.unwrap_or_default());
        self.query(&sql, wanted.as_deref().as_slice(), |row| match &mut run {
            Some((value, bytes)) if value.as_bytes() == row.bytes(0) => *bytes += row.number(1),
            _ => {
                let next = row.text(0).map(|value| (value, row.number(1)));
                std::mem::replace(&mut run, next).into_iter().for_each(|(value, bytes)| each(value, bytes));
            }
        })?;
        run.into_iter().for_each(|(value, bytes)| each(value, bytes));
        Ok(())
    }

    fn select(
        &self,
        [quantifier, condition]: [&str; 2],
        table: &str,
        columns: &[&str],
        filter: Option<(&str, &str)>,
        each: impl FnMut(&Row),
    ) -> Result<()> {
        let present = if self.has(table) { self.columns(table)? } else { return Ok(()) };
        let expression = |column: &str| match column.trim_end_matches('?') {
            "*" => Ok("*".into()),
            name if present.iter().any(|found| found.eq_ignore_ascii_case(name)) => Ok(quoted(name)),
            name if name != column => Ok("NULL".into()),
            _ => {
                Err(Unreadable::unsupported(&self.place, format!("its table {table} has no column {column}")))
            }
        };
        let list = columns.iter().map(|column| expression(column)).collect::<Result<Vec<_>>>()?.join(", ");
        let sql = format!("SELECT {quantifier} {list} FROM {}", quoted(table));
        match filter {
            Some((column, value)) => {
                self.query(&format!("{sql} WHERE {} {condition}", expression(column)?), &[value], each)
            }
            None => self.query(&sql, &[], each),
        }
    }

    fn texts(&self, sql: &str, parameters: &[&str]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        self.query(sql, parameters, |row| texts.extend(row.text(0)))?;
        Ok(texts)
    }

    pub(super) fn query(&self, sql: &str, parameters: &[&str], mut each: impl FnMut(&Row)) -> Result<()> {
        let mut run = || -> rusqlite::Result<()> {
            let mut statement = self.connection.prepare_cached(sql)?;
            let mut rows = statement.query(rusqlite::params_from_iter(parameters))?;
            while let Some(row) = rows.next()? {
                each(&Row(row));
            }
            Ok(())
        };
        run().map_err(|error| failure(&self.place, error))
    }
}

pub(crate) fn failure(place: &Place, error: rusqlite::Error) -> Unreadable {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => Unreadable { reason: Reason::Busy, ..Unreadable::new(place, error) },
        Some(ErrorCode::SystemIoFailure | ErrorCode::OutOfMemory | ErrorCode::CannotOpen) => {
            place.note_failed_read(Fault::System, error.to_string());
            Unreadable::new(place, error)
        }
        Some(ErrorCode::TooBig) => Unreadable { is_past_limit: true, ..Unreadable::new(place, error) },
        _ => Unreadable::new(place, error),
    }
}

pub(crate) fn quoted(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}
