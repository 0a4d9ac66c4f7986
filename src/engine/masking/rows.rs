//! Masks rows, each as it is inside the transaction.

use std::io;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;

use crate::engine::pace::Pace;
use crate::engine::rows::{begin, to_io};
use crate::formats::sha256_hex;
use crate::plan::{Redaction, RowChange};
use crate::view::{Database, RowKey, Shape, quoted};

/// How long one transaction keeps a running host waiting.
const TURN: Duration = Duration::from_millis(200);

pub(super) fn mask(redaction: &Redaction, change: &RowChange) -> io::Result<()> {
    assert!(change.place.may_change(), "a change is outside the request's roots");
    let mut rows =
        change.tables.iter().flat_map(|(table, keys)| keys.iter().map(move |key| (table, key))).peekable();
    let mut pace = Pace::new(redaction.host_running);
    while rows.peek().is_some() {
        pace.give_way();
        let (database, started) = (begin(&change.place)?, Instant::now());
        // A trigger takes an update for a change of meaning: one host's would mark the conversation as damaged.
        database.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).map_err(to_io)?;
        let mut shapes = Vec::<Shape>::new();
        for (table, key) in rows.by_ref() {
            if shapes.last().is_none_or(|shape| shape.table != *table) {
                shapes.push(database.shape(table)?);
            }
            mask_row(redaction, &database, &shapes[shapes.len() - 1], key)?;
            if redaction.host_running && started.elapsed() > TURN {
                break;
            }
        }
        // It has to agree with its table, and no trigger has kept it so.
        for (index, content) in database.search_tables() {
            if index != content && shapes.iter().any(|shape| shape.table.eq_ignore_ascii_case(&content)) {
                let sql = format!("INSERT INTO {0}({0}) VALUES ('rebuild')", quoted(index));
                database.connection.execute_batch(&sql).map_err(to_io)?;
            }
        }
        database.connection.execute_batch("COMMIT").map_err(to_io)?;
        pace.count(started.elapsed());
    }
    Ok(())
}

fn mask_row(redaction: &Redaction, database: &Database, shape: &Shape, key: &RowKey) -> io::Result<()> {
    let read = database.keyed_row(shape, key, |row| {
        let (cells, _) = redaction.mask.row(shape, row)?;
        io::Result::Ok(Vec::from_iter(
            cells.into_iter().map(|(at, new)| (&*shape.columns[at], row.is_blob(at), new)),
        ))
    })?;
    let Some(cells) = read.transpose()?.filter(|cells| !cells.is_empty()) else { return Ok(()) };
    let new = |column: &str| cells.iter().find(|(name, ..)| *name == column).map(|(.., new)| new);
    let digest = redaction.digests.iter().find(|digest| digest.table == shape.table);
    let sha256 = digest.and_then(|it| Some((it.sha256, sha256_hex(new(it.blob)?))));
    let size = digest.and_then(|it| {
        let of_file = || redaction.sizes.get(str::from_utf8(new(it.sha256)?).ok()?).copied();
        it.size.zip(new(it.blob).map(|blob| blob.len() as u64).or_else(of_file))
    });
    // Of two values for one column, SQLite takes the later.
    let values = (cells.iter())
        .map(|(column, is_blob, new)| {
            (*column, if *is_blob { ValueRef::Blob(new) } else { ValueRef::Text(new) })
        })
        .chain(sha256.iter().map(|(column, hash)| (*column, ValueRef::Text(hash.as_bytes()))))
        .chain(size.map(|(column, size)| (column, ValueRef::Integer(size as i64))));
    let (columns, values): (Vec<_>, Vec<_>) =
        values.map(|(it, value)| (format!("{} = ?", quoted(it)), value)).unzip();
    let sql = format!("UPDATE {} SET {} {}", quoted(&shape.table), columns.join(", "), shape.condition());
    let parameters = values.into_iter().chain(key.iter().map(ValueRef::from));
    let mut update = database.connection.prepare_cached(&sql).map_err(to_io)?;
    update.execute(rusqlite::params_from_iter(parameters)).map(drop).map_err(to_io)
}
