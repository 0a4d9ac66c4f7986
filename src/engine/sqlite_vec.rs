//! Tables of the sqlite-vec extension. We do not load it, so their rows are deleted through its shadow tables.

use rusqlite::{Connection, OptionalExtension};

use crate::view::quoted;

/// Frees the row's slot in its chunk, and zeroes it.
pub(super) fn delete(connection: &Connection, table: &str, id: &str) -> rusqlite::Result<()> {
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
