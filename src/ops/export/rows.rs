//! The messages in the rows that a sweep deletes. They have no conversation to be exported with.

use std::collections::BTreeMap;
use std::io::Read;

use super::names::Taken;
use crate::inventory::Inventory;
use crate::plan::{Plan, RowEdit};
use crate::view::{self, At, Database};

/// For each transcript, a file name and its events as JSON lines.
pub(crate) fn in_plan(inventory: &Inventory, plan: &Plan) -> view::Result<Vec<(String, Vec<u8>)>> {
    let mut transcripts = BTreeMap::<&String, Vec<u8>>::new();
    for tables in &inventory.databases {
        let Some(database) = Database::open(&tables.place)? else { continue };
        for step in plan.steps.iter().filter(|step| step.place == tables.place) {
            let Some(RowEdit::Delete { table, columns, values }) = step.action.row_edit() else { continue };
            let Some(known) = tables.of_messages().find(|it| it.name == *table && columns[..] == [it.column])
            else {
                continue;
            };
            let wanted = Vec::from_iter(known.sized.iter().map(|column| format!("{column}?")));
            let wanted =
                if wanted.is_empty() { vec!["*"] } else { wanted.iter().map(String::as_str).collect() };
            let (lines, mut fault) = (transcripts.entry(&values[0]).or_default(), None);
            database.rows_where(table, &wanted, (known.column, &values[0]), |row| {
                for cell in row.cells() {
                    match view::decoded_cell(cell) {
                        Some(text) => {
                            fault = text.and_then(|mut it| it.read_to_end(lines)).err().or(fault.take())
                        }
                        None if cell.starts_with(b"{") => lines.extend(cell),
                        None => {}
                    }
                    lines.extend(lines.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                }
            })?;
            fault.map_or(Ok(()), Err).at(&tables.place)?;
        }
    }
    let (mut taken, found) =
        (Taken::default(), transcripts.into_iter().filter(|(_, lines)| !lines.is_empty()));
    Ok(found.map(|(id, lines)| (taken.unique(&format!("{id}.jsonl")), lines)).collect())
}
