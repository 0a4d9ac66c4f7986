//! Rows of any table, each with what leads back to it.

use rusqlite::types::Value;

use super::{Database, Row, failure, quoted};
use crate::view::Result;

/// A row's rowid or, in a table without one, its primary key.
pub(crate) type RowKey = Vec<Value>;

pub(crate) struct Shape {
    pub table: String,
    pub columns: Vec<String>,
    /// The columns of the primary key.
    pub primary: Vec<String>,
    key: Vec<String>,
}

impl Shape {
    fn select(&self) -> String {
        let columns =
            Vec::from_iter(self.columns.iter().map(|it| quoted(it)).chain(self.key.iter().cloned()));
        format!("SELECT {} FROM {}", columns.join(", "), quoted(&self.table))
    }

    /// The clause that picks one row. Its parameters are the key.
    pub(crate) fn condition(&self) -> String {
        format!("WHERE {}", Vec::from_iter(self.key.iter().map(|it| format!("{it} = ?"))).join(" AND "))
    }

    pub(crate) fn key_of(&self, row: &Row) -> RowKey {
        (0..self.key.len()).map(|at| row.0.get(self.columns.len() + at).unwrap_or(Value::Null)).collect()
    }

    pub(crate) fn cell(&self, row: &Row, column: &str) -> Option<String> {
        row.value(self.columns.iter().position(|name| name == column)?)
    }
}

impl Database {
    pub(crate) fn shape(&self, table: &str) -> Result<Shape> {
        let mut primary = Vec::new();
        self.query("SELECT name FROM pragma_table_info(?1) WHERE pk", &[table], |it| {
            primary.extend(it.text(0))
        })?;
        let has_rowid = self.connection.prepare(&format!("SELECT _rowid_ FROM {}", quoted(table))).is_ok();
        let key =
            if has_rowid { vec!["_rowid_".into()] } else { primary.iter().map(|it| quoted(it)).collect() };
        Ok(Shape { table: table.into(), columns: self.columns(table)?, primary, key })
    }

    pub(crate) fn keyed_rows(&self, shape: &Shape, each: impl FnMut(&Row)) -> Result<()> {
        self.query(&shape.select(), &[], each)
    }

    /// What `read` makes of a row, if that is still there.
    pub(crate) fn keyed_row<T>(
        &self,
        shape: &Shape,
        key: &RowKey,
        read: impl FnOnce(&Row) -> T,
    ) -> Result<Option<T>> {
        let run = || {
            let mut statement =
                self.connection.prepare_cached(&format!("{} {}", shape.select(), shape.condition()))?;
            let mut rows = statement.query(rusqlite::params_from_iter(key))?;
            Ok(rows.next()?.map(|row| read(&Row(row))))
        };
        run().map_err(|error| failure(&self.place, error))
    }

    /// Each full-text table, with the table whose rows it indexes. That is itself unless it names another.
    pub(crate) fn search_tables(&self) -> Vec<(&str, String)> {
        let described = self.tables.iter().filter_map(|(name, sql)| {
            let plain =
                String::from_iter(sql.to_ascii_lowercase().chars().filter(|it| !" \t\r\n'\"".contains(*it)));
            let (_, options) = plain.strip_prefix("createvirtual")?.split_once("usingfts5(")?;
            let content = options.split([',', ')']).find_map(|option| option.strip_prefix("content="));
            Some((name.as_str(), content.unwrap_or(name).to_owned()))
        });
        described.collect()
    }
}
