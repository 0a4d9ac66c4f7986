//! Opens SQLite databases, beside a host or a caller that has them open.

mod keyed;
mod queries;
mod raw;
mod row;

use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) use keyed::{RowKey, Shape};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
pub(crate) use queries::{failure, quoted};
pub(crate) use raw::{has_deleted_bytes, is_blank, is_database, is_whole_pages, read_raw};
use raw::{pinned_path, sqlite_header};
pub(crate) use row::Row;
use rusqlite::{Connection, OpenFlags};

use super::{At, FileKind, Result, Unreadable, kind};
use crate::limits::{HOST_LOCK_WAIT, TURN_WAIT};
use crate::path::{Fault, Place};
use crate::sys::sqlite::PinnedFolder;
use crate::sys::{self, ThreadLock};
use crate::wire::Reason;

/// A connection. A thread has one at a time, unless it holds the root's lock and takes them in order. Each database has one at a time in this process:
/// SQLite assumes that its connections share their locks, and ours do not.
pub(crate) struct Database {
    pub place: Place,
    pub connection: Connection,
    /// Each table, with the statement that made it.
    tables: BTreeMap<String, String>,
    /// After the connection, which removes the WAL as it closes.
    _pinned: PinnedFolder,
    _lock: DatabaseLock,
}

struct DatabaseLock(#[allow(dead_code, reason = "held until it is dropped")] ThreadLock);

impl Drop for DatabaseLock {
    fn drop(&mut self) {
        sys::sqlite::close_unlinked();
    }
}

impl Database {
    /// Opens it for reading. It changes nothing, and creates no file if nobody else has it open.
    pub(crate) fn open(place: &Place) -> Result<Option<Self>> {
        Self::open_within(place, HOST_LOCK_WAIT)
    }

    /// The same for another program's database, which may be locked for as long as that runs.
    pub(crate) fn open_briefly(place: &Place) -> Result<Option<Self>> {
        Self::open_within(place, Duration::from_millis(500))
    }

    fn open_within(place: &Place, patience: Duration) -> Result<Option<Self>> {
        if kind(place)?.is_none() {
            return Ok(None);
        }
        let mut database = Self::connect(place, patience, || {
            let is_wal = sqlite_header(place)?.is_some_and(|header| header[18] == 2);
            Ok(if is_wal && kind(&place.with_suffix("-wal"))?.is_none() { "immutable=1" } else { "mode=ro" })
        })?;
        if kind(&place.with_suffix("-journal"))?.is_some() && database.needs_rollback() {
            // Only a change may roll it back. Until then it is read as the killed writer left it.
            place.note_failed_read(Fault::HotJournal, "a killed writer left a journal".into());
            drop(database);
            database = Self::connect(place, patience, || Ok("immutable=1"))?;
        }
        database.read_tables()?;
        Ok(Some(database))
    }

    /// A larger cell is then an error, and is not read into memory.
    pub(crate) fn limit_cells(&self, bytes: i32) -> Result<()> {
        self.connection
            .set_limit(rusqlite::limits::Limit::SQLITE_LIMIT_LENGTH, bytes)
            .map(drop)
            .at(&self.place)
    }

    fn needs_rollback(&self) -> bool {
        let read = self.connection.query_row("PRAGMA user_version", [], |_| Ok(()));
        read.is_err_and(|error| error.sqlite_error_code() == Some(rusqlite::ErrorCode::ReadOnly))
    }

    pub(crate) fn read_tables(&mut self) -> Result<()> {
        let mut tables = BTreeMap::new();
        self.query("SELECT name, sql FROM sqlite_master WHERE type = 'table'", &[], |row| {
            tables.extend(row.text(0).zip(row.text(1)));
        })?;
        self.tables = tables;
        Ok(())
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
        let (path, pinned) = pinned_path(place)?.ok_or("its folder is gone").at(place)?;
        let busy =
            || Unreadable { reason: Reason::Busy, ..Unreadable::new(place, "another thread is using it") };
        let thread_lock = DatabaseLock(ThreadLock::take(&path, TURN_WAIT).ok_or_else(busy)?);
        let uri = format!(
            "file:{}?{}",
            percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC),
            mode()?
        );
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NOFOLLOW
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags).map_err(|error| failure(place, error))?;
        connection.busy_timeout(patience).at(place)?;
        let database = Self {
            place: place.clone(),
            connection,
            tables: BTreeMap::new(),
            _pinned: pinned,
            _lock: thread_lock,
        };
        // Otherwise SQLite would spill the text into temporary files.
        database.query("PRAGMA temp_store = MEMORY", &[], |_| {})?;
        Ok(database)
    }

    /// Whether someone has it open in WAL mode, or we cannot tell. A kill leaves the files, but not this lock.
    pub(crate) fn is_in_use(place: &Place) -> bool {
        const HELD_BY_EACH_CONNECTION: u32 = 128;
        // Our other threads' connections do not count.
        let path = pinned_path(place).ok().flatten().map(|(path, _)| path);
        let _turn = path.and_then(|path| ThreadLock::take(&path, TURN_WAIT));
        let is_locked = |file: &_| sys::sqlite::is_locked(file, HELD_BY_EACH_CONNECTION);
        read_raw(&place.with_suffix("-shm"), is_locked).map_or(true, |found| found == Some(true))
    }

    /// Whether someone holds an exclusive transaction on it.
    pub(crate) fn is_held(place: &Place) -> Result<bool> {
        let database = Self::connect(place, Duration::ZERO, || Ok("mode=ro"));
        match database.and_then(|database| database.pragma("user_version")) {
            Err(error) if error.reason == Reason::Busy => Ok(true),
            other => other.map(|_| false),
        }
    }
}
