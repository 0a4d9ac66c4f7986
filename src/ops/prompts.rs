//! What the user typed first, which stands in for a missing title.

use std::collections::HashMap;

use crate::formats::lines;
use crate::inventory::{Home, Ledger, Marks, Name};
use crate::parallel;
use crate::view::{self, Database};

/// How far into a conversation we look.
const BYTES: u64 = 32 << 10;

/// Fills in each title that is `None`, as far as it can.
pub(super) fn fill(home: &dyn Home, titles: &mut HashMap<&Name, Option<String>>) -> view::Result<()> {
    let (inventory, ledger): (_, &dyn Ledger) = (home.inventory(), home);
    let first_in = |text: &[u8]| lines::spans(text).find_map(|line| home.prompt(&text[line]));
    let is_missing = |titles: &HashMap<&Name, Option<String>>, name: &Name| titles.get(name) == Some(&None);

    let mut newest_logs = HashMap::new();
    for log in inventory.logs.iter().filter(|log| log.is_current) {
        let owners = ledger.owners(&log.mark).into_iter().filter(|name| is_missing(titles, name));
        newest_logs.extend(owners.map(|name| (name, &log.place)));
    }
    let newest_logs = Vec::from_iter(newest_logs);
    let prompts = parallel::map(&newest_logs, |(_, log)| first_in(&view::head(log, BYTES).ok()?));
    for ((name, _), prompt) in newest_logs.iter().zip(prompts) {
        titles.get_mut(name).into_iter().for_each(|title| *title = prompt.clone());
    }

    for tables in inventory.databases.iter().filter(|tables| !tables.is_derived) {
        let Some(database) = Database::open(&tables.place)? else { continue };
        for table in tables.of_messages().filter(|it| it.marks == Marks::Id && database.has(it.name)) {
            for (name, title) in titles.iter_mut().filter(|(_, title)| title.is_none()) {
                let Some(id) = &inventory.sessions[*name].id else { continue };
                database.first_rows(table.name, (table.column, id), |row| {
                    *title = title
                        .take()
                        .or_else(|| row.cells().find_map(|cell| first_in(&view::head_of_cell(cell, BYTES))));
                })?;
            }
        }
    }
    Ok(())
}
