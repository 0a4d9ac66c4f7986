//! Clears deleted text out of a database's search segments, free pages and WAL.

use std::io;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::rows::{connect, to_io};
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::sys;
use crate::view::{self, quoted};

/// Beside a running host: the largest database that we try, and how long one statement may hold its write lock.
const BESIDE_HOST_BYTES: u64 = 96 << 20;
const BESIDE_HOST_HOLD: Duration = Duration::from_secs(2);
/// A checkpoint keeps writers out while it waits for readers, so it waits in short turns.
const CHECKPOINT_TURN: Duration = Duration::from_millis(200);

pub(super) fn fits_beside_host(place: &Place) -> bool {
    view::size(place) <= BESIDE_HOST_BYTES
}

/// False if it would have kept a running host waiting.
pub(super) fn compact(place: &Place, host_running: bool) -> io::Result<bool> {
    if host_running && !fits_beside_host(place) {
        return Ok(false);
    }
    let mut database = connect(place)?;
    let connection = &mut database.connection;
    let rebuilds = search_rebuilds(connection).map_err(to_io)?;
    for statement in rebuilds.iter().map(String::as_str).chain(["VACUUM"]) {
        let started = Instant::now();
        let is_overdue = move || host_running && started.elapsed() > BESIDE_HOST_HOLD;
        connection.progress_handler(1000, Some(is_overdue)).map_err(to_io)?;
        match connection.execute_batch(statement) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
                return Ok(false);
            }
            result => result.map_err(to_io)?,
        }
    }
    connection.progress_handler(0, None::<fn() -> bool>).map_err(to_io)?;
    connection.busy_timeout(CHECKPOINT_TURN).map_err(to_io)?;
    let checkpoint = || {
        let is_busy: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        Ok((!is_busy).then_some(true))
    };
    let emptied = sys::poll(HOST_LOCK_WAIT, checkpoint).map_err(to_io)?;
    emptied
        .ok_or_else(|| io::Error::other("its rows are gone, but an open reader keeps their text in the WAL"))
}

/// FTS5 keeps deleted words. `optimize` clears them only sometimes; `rebuild` always does.
fn search_rebuilds(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT name, replace(sql, ' ', '') LIKE '%content=''''%' FROM sqlite_master
               WHERE type = 'table' AND sql LIKE 'CREATE VIRTUAL TABLE%USING fts5%'";
    let mut statement = connection.prepare(sql)?;
    let statements = statement.query_map([], |row| {
        let (table, is_contentless): (String, bool) = row.try_into()?;
        let (table, command) = (quoted(&table), if is_contentless { "optimize" } else { "rebuild" });
        Ok(format!("INSERT INTO {table}({table}) VALUES ('{command}')"))
    })?;
    statements.collect()
}
