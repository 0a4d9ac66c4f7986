//! Deletes rows, in a transaction.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Instant;

use rusqlite::ErrorCode;
use rusqlite::ffi::{SQLITE_FULL, SQLITE_IOERR_SHMSIZE};

use super::sqlite_vec;
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::plan::{Action, Plan, RowEdit};
use crate::view::{self, Database, quoted};
use crate::wire::Reason;

pub(super) fn connect(place: &Place) -> io::Result<Database> {
    connect_as(place, "mode=rw")
}

/// `mode` is the query of its URI.
pub(super) fn connect_as(place: &Place, mode: &'static str) -> io::Result<Database> {
    let database = Database::connect(place, HOST_LOCK_WAIT, || Ok(mode))?;
    // Without foreign keys a host's cascades would not run, and it would refuse to start.
    // Without `fullfsync`, a commit on macOS could reach the disk after the steps that follow it.
    database
        .connection
        .execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON")
        .map_err(to_io)?;
    Ok(database)
}

pub(super) fn to_io(error: rusqlite::Error) -> io::Error {
    // The second is for the WAL's index, which could not grow.
    let is_full = matches!(error.sqlite_extended_error_code(), Some(SQLITE_FULL | SQLITE_IOERR_SHMSIZE));
    io::Error::new(if is_full { io::ErrorKind::StorageFull } else { io::ErrorKind::Other }, error)
}

/// Locking one that nobody has open would make its WAL, which on a full disk keeps even us from reading it.
pub(super) fn may_be_open(plan: &Plan, database: &Place) -> bool {
    plan.host_running || view::may_exist(&database.with_suffix("-wal"))
}

/// Waits for each database's write lock and lets it go again. What a writer commits meanwhile is then seen before
/// our first change. Any other failure is the step's to report.
pub(super) fn wait_for_writers(plan: &Plan) -> view::Result<()> {
    let edited = plan.steps.iter().filter(|step| step.action.row_edit().is_some());
    for place in
        edited.map(|step| &step.place).collect::<BTreeSet<_>>().into_iter().filter(|it| may_be_open(plan, it))
    {
        let waited = Database::connect(place, HOST_LOCK_WAIT, || Ok("mode=rw")).and_then(|database| {
            database
                .connection
                .execute_batch("BEGIN IMMEDIATE; ROLLBACK")
                .map_err(|error| view::failure(place, error))
        });
        waited.or_else(|error| if error.reason == Reason::Busy { Err(error) } else { Ok(()) })?;
    }
    Ok(())
}

/// Takes the write lock. Closing the connection rolls back.
pub(super) fn begin(place: &Place) -> io::Result<Database> {
    let mut database = connect(place)?;
    database.connection.execute_batch("BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON").map_err(to_io)?;
    database.read_tables()?;
    Ok(database)
}

/// Ends what [`begin`] began, and says when it was committed. Past the deadline it is rolled back instead.
pub(super) fn edit_and_commit(
    mut database: Database,
    actions: &[&Action],
    deadline: Option<Instant>,
) -> io::Result<Option<Instant>> {
    let edits = Vec::from_iter(actions.iter().filter_map(|action| action.row_edit()));
    let is_overdue = deadline.map(|deadline| move || Instant::now() > deadline);
    database.connection.progress_handler(200, is_overdue).map_err(to_io)?;
    let edited = edit(&database, &edits);
    database.connection.progress_handler(0, None::<fn() -> bool>).map_err(to_io)?;
    match edited {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => Ok(None),
        _ => edited
            .and_then(|()| database.connection.execute_batch("COMMIT"))
            .map(|()| Some(Instant::now()))
            .map_err(to_io),
    }
}

fn edit(database: &Database, edits: &[&RowEdit]) -> rusqlite::Result<()> {
    let connection = &database.connection;
    // One statement for each table, since a column without an index costs a scan each time.
    let mut deletes = BTreeMap::<_, Vec<_>>::new();
    for edit in edits {
        match edit {
            RowEdit::Delete { table, values, .. } if database.has_vectors(table) => {
                sqlite_vec::delete(connection, table, &values[0])?
            }
            RowEdit::Delete { table, columns, values } => {
                deletes.entry((table, columns)).or_default().push(values)
            }
            RowEdit::DeleteUnmarked { table, column } => {
                connection.execute(
                    &format!("DELETE FROM {} WHERE {} IS NULL", quoted(table), quoted(column)),
                    [],
                )?;
            }
            RowEdit::Reassign { table, id_column, id, column, to } => {
                let [table, id_column, column] = [*table, id_column, column].map(quoted);
                connection
                    .execute(&format!("UPDATE {table} SET {column} = ?1 WHERE {id_column} = ?2"), [to, id])?;
            }
        }
    }
    for ((table, columns), rows) in deletes {
        let names: Vec<_> = columns.iter().map(|column| quoted(column)).collect();
        let values: Vec<_> = (0..columns.len()).map(|at| format!("value ->> {at}")).collect();
        let (table, names, values) = (quoted(table), names.join(", "), values.join(", "));
        let sql = format!("DELETE FROM {table} WHERE ({names}) IN (SELECT {values} FROM json_each(?1))");
        connection.execute(&sql, [serde_json::json!(rows).to_string()])?;
    }
    Ok(())
}
