//! Deletes rows, in one transaction for each database.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rusqlite::{Connection, OptionalExtension};

use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::plan::{Action, Plan, RowEdit};
use crate::view::{self, Database, quoted};
use crate::wire::Reason;

pub(super) fn connect(place: &Place) -> io::Result<Database> {
    let database = Database::connect(place, HOST_LOCK_WAIT, || Ok("mode=rw"))?;
    // Without foreign keys a host's cascades would not run, and it would refuse to start.
    // Without `fullfsync`, a commit on macOS could reach the disk after the steps that follow it.
    database
        .connection
        .execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON")
        .map_err(to_io)?;
    Ok(database)
}

pub(super) fn to_io(error: rusqlite::Error) -> io::Error {
    let is_full = error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull);
    io::Error::new(if is_full { io::ErrorKind::StorageFull } else { io::ErrorKind::Other }, error)
}

/// Waits for each database's write lock and lets it go again. What a writer commits meanwhile is then seen before
/// our first change. Any other failure is the step's to report.
pub(super) fn wait_for_writers(plan: &Plan) -> view::Result<()> {
    let edited = plan.steps.iter().filter(|step| step.action.row_edit().is_some());
    for place in edited.map(|step| &step.place).collect::<BTreeSet<_>>() {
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

/// `wanted` is asked once we hold the write lock.
pub(super) fn edit<'a>(
    place: &Place,
    wanted: impl FnOnce(&Database) -> io::Result<Vec<&'a Action>>,
) -> io::Result<()> {
    let mut database = connect(place)?;
    // Closing the connection rolls back.
    database.connection.execute_batch("BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON").map_err(to_io)?;
    database.read_tables()?;
    let edits: Vec<_> = wanted(&database)?.into_iter().filter_map(Action::row_edit).collect();
    edit_and_commit(&database.connection, &edits).map_err(to_io)
}

fn edit_and_commit(connection: &Connection, edits: &[&RowEdit]) -> rusqlite::Result<()> {
    // One statement for each table, since a column without an index costs a scan each time.
    let mut deletes = BTreeMap::<_, Vec<_>>::new();
    for edit in edits {
        match edit {
            RowEdit::Delete { table, columns, values } => {
                deletes.entry((table, columns)).or_default().push(values)
            }
            RowEdit::DeleteVector { table, id } => delete_vector(connection, table, id)?,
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
    connection.execute_batch("COMMIT")
}

/// Does what the sqlite-vec extension would: frees the row's slot in its chunk, and zeroes it.
fn delete_vector(connection: &Connection, table: &str, id: &str) -> rusqlite::Result<()> {
    let (rowids, chunks) = (quoted(&format!("{table}_rowids")), format!("{table}_chunks"));
    let sql = format!(
        "SELECT chunk_id, chunk_offset, size FROM {rowids} JOIN {} USING (chunk_id) WHERE id = ?1",
        quoted(&chunks)
    );
    let slot = connection.query_row(&sql, [id], |row| <(i64, u32, u32)>::try_from(row)).optional()?;
    if let Some((chunk, offset, slots @ 1..)) = slot {
        let (offset, slots) = (offset as usize, slots as usize);
        let open = |table: &str, column: &str| connection.blob_open("main", table, column, chunk, false);

        let (mut validity, mut bits) = (open(&chunks, "validity")?, [0]);
        validity.read_at_exact(&mut bits, offset / 8)?;
        validity.write_at(&[bits[0] & !(1 << (offset % 8))], offset / 8)?;
        for mut blob in [open(&chunks, "rowids")?, open(&format!("{table}_vector_chunks00"), "vectors")?] {
            let width = blob.len() / slots;
            blob.write_at(&vec![0; width], offset * width)?;
        }
    }
    connection.execute(&format!("DELETE FROM {rowids} WHERE id = ?1"), [id]).map(drop)
}
