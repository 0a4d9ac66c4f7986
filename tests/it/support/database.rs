//! Writing and reading the SQLite databases of a throwaway home.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rusqlite::Connection;
use rusqlite::types::{Value as Cell, ValueRef};

use super::*;

/// How the names of a database's files end.
pub const DATABASE_FILES: [&str; 3] = ["", "-wal", "-journal"];

/// No connection stays open between calls, so the files can be read and compared at any time.
pub struct Database(PathBuf);

impl Home {
    pub fn database(&self, relative: &str) -> Database {
        Database(self.path(relative))
    }

    /// A real schema has hundreds of statements, so each is run once and its file is copied from then on.
    pub fn create_database(&self, relative: &str, schema: &str) -> Database {
        static FILES: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
        let mut files = FILES.lock().unwrap_or_else(PoisonError::into_inner);
        let file = files.entry(schema.into()).or_insert_with(|| {
            let scratch = Home::new("none");
            scratch.database("new").execute(schema);
            scratch.read("new")
        });
        self.database(&self.write(relative, file))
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

    /// Inserts `[table, {column: value}]` pairs. An object or a list is stored as JSON text. A column that the
    /// table requires and the row leaves out gets a value that means nothing.
    pub fn insert(&self, rows: Value) {
        insert_rows(&mut self.open(), rows);
    }

    /// Makes it larger, and leaves `text` in a free page, as a host leaves old copies of a row.
    pub fn add_ballast(&self, megabytes: usize, text: &str) {
        self.execute(&format!(
            "CREATE TABLE ballast AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < {megabytes})
             SELECT i, zeroblob(1 << 20) FROM n;
             CREATE TABLE dropped AS SELECT zeroblob(1 << 20), '{text}'; DROP TABLE dropped"
        ));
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

/// [`Database::insert`], on a connection that stays open.
pub fn insert_rows(connection: &mut Connection, rows: Value) {
    let transaction = connection.transaction().unwrap();
    for pair in rows.as_array().unwrap() {
        let table = pair[0].as_str().unwrap();
        let row = merged(required_columns(&transaction, table), pair[1].clone());
        let row = row.as_object().unwrap();
        let columns = row.keys().cloned().collect::<Vec<_>>().join(", ");
        let sql = format!("INSERT INTO {table} ({columns}) VALUES ({})", vec!["?"; row.len()].join(", "));
        transaction.execute(&sql, rusqlite::params_from_iter(row.values().map(cell))).expect(&sql);
    }
    transaction.commit().unwrap();
}

/// A row with a value in each column that needs one. An integer that is the whole key is left to SQLite.
fn required_columns(connection: &Connection, table: &str) -> Value {
    let definition =
        query(connection, &format!("SELECT sql FROM sqlite_schema WHERE name = '{table}'")).concat();
    let required = format!(
        r#"SELECT name, type FROM pragma_table_info('{table}') WHERE "notnull" AND dflt_value IS NULL
           AND NOT (type = 'INTEGER' AND pk AND (SELECT max(pk) FROM pragma_table_info('{table}')) = 1)"#
    );
    let fill = |line: &String| {
        let (column, kind) = line.split_once('|').unwrap();
        (column.to_owned(), filler(column, kind, &definition))
    };
    query(connection, &required).iter().map(fill).collect()
}

fn filler(column: &str, kind: &str, table_definition: &str) -> Value {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let unique = format!("unset-{}", COUNT.fetch_add(1, Ordering::Relaxed));
    if let Some((_, allowed)) = table_definition.split_once(&format!("CHECK ({column} IN ('")) {
        return allowed.split('\'').next().into();
    }
    match kind {
        "TEXT" if column.ends_with("_json") => "{}".into(),
        "TEXT" if column.ends_with("_sha256") => sha256(unique).into(),
        "TEXT" => unique.into(),
        "BLOB" => blob([0]),
        _ if column.ends_with("_at") || column.ends_with("_ms") => THEN.into(),
        _ => 1.into(),
    }
}

/// [`Database::rows`], for the bytes of each of [`DATABASE_FILES`].
pub fn rows_in(files: [&[u8]; 3]) -> Vec<String> {
    let scratch = Home::new("none");
    for (suffix, bytes) in DATABASE_FILES.into_iter().zip(files) {
        scratch.write(&format!("copy{suffix}"), bytes);
    }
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
