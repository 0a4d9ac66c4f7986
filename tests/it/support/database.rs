//! Writing and reading the SQLite databases of a throwaway home.

use std::path::PathBuf;

use rusqlite::Connection;
use rusqlite::types::{Value as Cell, ValueRef};

use super::*;

/// No connection stays open between calls, so the files can be read and compared at any time.
pub struct Database(PathBuf);

impl Home {
    pub fn database(&self, relative: &str) -> Database {
        Database(self.path(relative))
    }

    pub fn create_database(&self, relative: &str, schema: &str) -> Database {
        self.write(relative, "");
        let database = self.database(relative);
        database.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
        database.execute(&format!("BEGIN; {schema}; COMMIT"));
        database
    }
}

/// A value that [`Database::insert`] stores as a blob.
pub fn blob(bytes: impl AsRef<[u8]>) -> Value {
    json!({"$blob": hex::encode(bytes)})
}

impl Database {
    pub fn open(&self) -> Connection {
        let connection = Connection::open(&self.0).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON").unwrap();
        connection
    }

    #[track_caller]
    pub fn execute(&self, sql: &str) {
        self.open().execute_batch(sql).unwrap();
    }

    /// Inserts `[table, {column: value}]` pairs. An object or a list is stored as JSON text.
    pub fn insert(&self, rows: Value) {
        let mut connection = self.open();
        let transaction = connection.transaction().unwrap();
        for pair in rows.as_array().unwrap() {
            let (table, row) = (pair[0].as_str().unwrap(), pair[1].as_object().unwrap());
            let columns = row.keys().cloned().collect::<Vec<_>>().join(", ");
            let sql = format!("INSERT INTO {table} ({columns}) VALUES ({})", vec!["?"; row.len()].join(", "));
            transaction.execute(&sql, rusqlite::params_from_iter(row.values().map(cell))).expect(&sql);
        }
        transaction.commit().unwrap();
    }

    /// Each row as one line of text, sorted.
    #[track_caller]
    pub fn query(&self, sql: &str) -> Vec<String> {
        query(&self.open(), sql)
    }

    /// Every row of every table, after checking that the database is sound.
    pub fn rows(&self) -> Vec<String> {
        let connection = self.open();
        assert_eq!(query(&connection, "PRAGMA integrity_check"), ["ok"]);
        assert_eq!(query(&connection, "PRAGMA foreign_key_check"), NONE);
        let listing = "SELECT name FROM sqlite_schema JOIN pragma_table_list AS listed USING (name)
            WHERE listed.type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' AND sql NOT LIKE '%vec0%'";
        let rows_of = |table: &String| query(&connection, &format!("SELECT '{table}', * FROM {table}"));
        query(&connection, listing).iter().flat_map(rows_of).collect()
    }
}

/// [`Database::rows`], for a database's bytes and those of its WAL.
pub fn rows_in(database: &[u8], wal: Option<&[u8]>) -> Vec<String> {
    let scratch = Home::new("none");
    scratch.write("copy", database);
    scratch.write("copy-wal", wal.unwrap_or_default());
    scratch.database("copy").rows()
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::Number(number) => Cell::Integer(number.as_i64().unwrap()),
        Value::String(text) => Cell::Text(text.clone()),
        _ => match value["$blob"].as_str() {
            Some(digits) => Cell::Blob(hex::decode(digits).unwrap()),
            None => Cell::Text(value.to_string()),
        },
    }
}

#[track_caller]
fn query(connection: &Connection, sql: &str) -> Vec<String> {
    let show = |cell: ValueRef| match cell {
        ValueRef::Null => "NULL".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => hex::encode(bytes),
    };
    let mut statement = connection.prepare(sql).unwrap();
    let columns = 0..statement.column_count();
    let line = |row: &rusqlite::Row| {
        Ok(columns.clone().map(|at| show(row.get_ref_unwrap(at))).collect::<Vec<_>>().join("|"))
    };
    sorted(&statement.query_map([], line).unwrap().map(Result::unwrap).collect::<Vec<_>>())
}
