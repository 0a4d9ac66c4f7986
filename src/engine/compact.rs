//! Clears deleted text out of a database's search segments, free pages and WAL.

use std::io;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::pace::Pace;
use super::rows::{connect_as, to_io};
use crate::limits::HOST_LOCK_WAIT;
use crate::path::{Place, Roots};
use crate::sys::{self, Scratch};
use crate::view::{self, Database, quoted};

/// SQLite builds a copy of the database. Past this size, that is a file in the request's temp folder.
const IN_MEMORY_BYTES: u64 = 32 << 20;
/// The largest database that we try beside a running host.
const BESIDE_HOST_BYTES: u64 = 64 << 20;
/// A statement is then given up after this long. Writing the copy back, which cannot be, takes about as long again.
const BESIDE_HOST_HOLD: Duration = Duration::from_millis(400);
/// One this small is quick, so a busy machine is no reason to give it up.
const QUICK_BYTES: u64 = 4 << 20;
/// A checkpoint keeps writers out while it waits for readers, so it waits in short turns.
const CHECKPOINT_TURN: Duration = Duration::from_millis(200);
/// It also keeps them out while it copies pages, so all but this many are copied beforehand.
const CHECKPOINT_PAGES: i64 = 1000;

pub(super) fn fits_beside_host(place: &Place) -> bool {
    view::size(place) <= BESIDE_HOST_BYTES
}

/// False if it would have kept a running host waiting, or if there is no room for its copy.
pub(super) fn compact(place: &Place, roots: &Roots, host_running: bool) -> io::Result<bool> {
    if host_running && !fits_beside_host(place) {
        return Ok(false);
    }
    let _scratch = Scratch::in_folder(roots.temp_dirs.first().map(Place::base));
    let (mut database, mut pace) = (connect_as(place, Scratch::MODE)?, Pace::new(host_running));
    match rebuild(&mut database, host_running, &mut pace) {
        Ok(()) => empty_wal(&database.connection, &mut pace).map(|()| true),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => Ok(false),
        Err(error) => Err(to_io(error)),
    }
    .or_else(|error| {
        if !sys::is_full(&error) {
            return Err(error);
        }
        // What was written of the copy would keep the disk full while a host has the database open.
        let _the_next_compaction_does = checkpoint(&database.connection, &mut pace);
        Ok(false)
    })
}

fn rebuild(database: &mut Database, host_running: bool, pace: &mut Pace) -> rusqlite::Result<()> {
    let connection = &mut database.connection;
    let about = "SELECT page_count * page_size, journal_mode = 'wal'
                 FROM pragma_page_count, pragma_page_size, pragma_journal_mode";
    let (bytes, has_wal): (i64, bool) = connection.query_row(about, [], |row| row.try_into())?;
    if bytes as u64 > IN_MEMORY_BYTES {
        connection.execute_batch("PRAGMA temp_store = FILE; PRAGMA cache_size = -8192")?;
    }
    if has_wal {
        // The checkpoint syncs instead of the commit, and needs no write lock for that.
        connection.execute_batch("PRAGMA synchronous = NORMAL")?;
    }
    let is_hurried = host_running && bytes as u64 > QUICK_BYTES;
    for statement in search_rebuilds(connection)?.iter().map(String::as_str).chain(["VACUUM"]) {
        // Counted from its first steps, and not while it waits for the lock.
        let mut started = None;
        let is_overdue = move || started.get_or_insert_with(Instant::now).elapsed() > BESIDE_HOST_HOLD;
        connection.progress_handler(200, is_hurried.then_some(is_overdue))?;
        let done = pace.turn(|| connection.execute_batch(statement));
        connection.progress_handler(0, None::<fn() -> bool>)?;
        done?;
    }
    Ok(())
}

fn empty_wal(connection: &Connection, pace: &mut Pace) -> io::Result<()> {
    let attempt = || Ok(checkpoint(connection, pace)?.then_some(()));
    sys::poll(HOST_LOCK_WAIT, attempt)
        .map_err(to_io)?
        .ok_or_else(|| io::Error::other("its rows are gone, but an open reader keeps their text in the WAL"))
}

/// Whether the WAL is now empty.
fn checkpoint(connection: &Connection, pace: &mut Pace) -> rusqlite::Result<bool> {
    let run = |mode: &str| {
        let sql = format!("PRAGMA wal_checkpoint({mode})");
        connection.query_row(&sql, [], |row| <(bool, i64, i64)>::try_from(row))
    };
    connection.busy_timeout(CHECKPOINT_TURN)?;
    let (is_busy, pages, copied) = run("PASSIVE")?;
    Ok(!is_busy && pages - copied <= CHECKPOINT_PAGES && !pace.turn(|| run("TRUNCATE"))?.0)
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
