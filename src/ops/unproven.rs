//! What a sweep leaves for want of proof: the difference between its plan and a bolder one.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::path::Place;
use crate::plan::{Action, Plan, RowEdit, Step};
use crate::view::{self, Database};
use crate::wire::{Kept, What, Why};

/// The values that rows are deleted by, for each list of columns.
type Deletes<'a> = BTreeMap<&'a [&'static str], HashSet<&'a [String]>>;

/// The places of which `bolder` would change more, and in a database each table.
pub(super) fn places(plan: &Plan, bolder: &Plan) -> Vec<Kept> {
    let (planned, mut kept) = (by_place(plan), Vec::new());
    for (key @ (place, what, table), steps) in by_place(bolder) {
        let planned = planned.get(&key).map_or(&[][..], Vec::as_slice);
        if steps.len() <= planned.len() {
            continue;
        }
        let rows = table.and_then(|table| count(place, table, &deletes(&steps), &deletes(planned)).ok());
        // A plan may delete by a value that no row has.
        if rows != Some(0) || deletes(&steps).is_empty() {
            let (table, rows) = (table.map(String::from), rows.filter(|&rows| rows > 0));
            kept.push(Kept { what, table, rows, ..Kept::at(place, Why::Unproven) });
        }
    }
    kept.sort();
    kept
}

fn by_place(plan: &Plan) -> HashMap<(&Place, What, Option<&'static str>), Vec<&Step>> {
    let mut steps = HashMap::<_, Vec<_>>::new();
    for step in plan.steps.iter().filter(|step| !matches!(step.action, Action::Compact)) {
        steps
            .entry((&step.place, step.what, step.action.row_edit().map(RowEdit::table)))
            .or_default()
            .push(step);
    }
    steps
}

fn deletes<'a>(steps: &[&'a Step]) -> Deletes<'a> {
    let mut deletes = Deletes::new();
    for step in steps {
        if let Some(RowEdit::Delete { columns, values, .. }) = step.action.row_edit() {
            deletes.entry(columns).or_default().insert(values);
        }
    }
    deletes
}

/// The rows that `bolder` takes and `planned` does not.
fn count(place: &Place, table: &str, bolder: &Deletes, planned: &Deletes) -> view::Result<u64> {
    let Some(database) = Database::open(place)?.filter(|_| !bolder.is_empty()) else { return Ok(0) };
    let lists = bolder.iter().map(|it| (it, true)).chain(planned.iter().map(|it| (it, false)));
    let (columns, mut rows) =
        (Vec::from_iter(lists.clone().flat_map(|((columns, _), _)| columns.iter().copied())), 0);
    database.rows(table, &columns, |row| {
        let (mut cells, mut is_surplus) = ((0..).map(|at| row.value(at).unwrap_or_default()), false);
        for ((columns, values), is_bolders) in lists.clone() {
            if values.contains(&Vec::from_iter(cells.by_ref().take(columns.len()))[..]) {
                is_surplus = is_bolders;
            }
        }
        rows += u64::from(is_surplus);
    })?;
    Ok(rows)
}
