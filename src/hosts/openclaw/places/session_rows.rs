//! The rows of an agent database that no one column ties to a conversation.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{ARCHIVES, CACHE, DELIVERIES, WINDOWS, search_rows};
use crate::hosts::openclaw::layout::{Dialect, Key, key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &Tables,
    database: &Database,
    read_caches: &[(Place, Vec<JobId>)],
) -> view::Result<()> {
    let dialect = doomed.home.dialect(known.agent.as_deref());
    // The cache's keys hold an id, a file's name or a delivery's id.
    let mut names = Vec::new();
    for (copy, jobs) in read_caches {
        names.extend(jobs.iter().map(|&job| (copy.name().into_owned(), job)));
    }
    for ((_, id), &job) in doomed.ids().iter().filter(|((owner, _), _)| known.serves(key::parts(owner).0)) {
        let spellings = [format!(":{id}:"), format!("/{id}.jsonl"), format!(r"\{id}.jsonl")];
        names.extend(spellings.map(|name| (name, job)));
    }
    database.rows(DELIVERIES, &["source_session_key", "operation_id"], |row| {
        let job = row.text(0).and_then(|key| doomed.job_of(&dialect.key(&key)));
        names.extend(row.text(1).zip(job));
    })?;
    let (names, columns) = (Needles::new(names), ["scope", "key"]);
    database.rows(CACHE, &columns, |row| {
        let jobs = Vec::from_iter(names.in_bytes(row.bytes(1)));
        if let Some((scope, key)) = row.text(0).zip(row.text(1)).filter(|_| !jobs.is_empty()) {
            let edit = RowEdit::Delete { table: CACHE, columns: columns.into(), values: vec![scope, key] };
            plan.edit_rows(&jobs, Stage::Record, &database.place, edit);
        }
    })?;
    if doomed.is_sweep() {
        sweep_search_rows(plan, database)?;
    }
    reassign_windows(plan, doomed, database, &dialect)
}

/// Search rows only repeat a window's events, so without the window they are what a delete left.
fn sweep_search_rows(plan: &mut Plan, database: &Database) -> view::Result<()> {
    let Some(table) = search_rows(database).filter(|_| database.has(WINDOWS)) else { return Ok(()) };
    // In this order, a window that the host adds meanwhile is seen.
    let ids = database.distinct(table, "session_id")?;
    let windows = HashSet::<String>::from_iter(database.distinct(WINDOWS, "session_id")?);
    for id in ids.iter().filter(|id| !windows.contains(*id)) {
        plan.edit_rows(
            &[SWEEP_REST],
            Stage::Record,
            &database.place,
            RowEdit::delete(table, "session_id", id),
        );
    }
    Ok(())
}

/// A window that another node cites would cascade away with ours, so it goes to that node, as in the host's delete.
fn reassign_windows(
    plan: &mut Plan,
    doomed: &Doomed,
    database: &Database,
    dialect: &Dialect,
) -> view::Result<()> {
    let (home, place) = (doomed.home, &database.place);
    let dir = home.dir_of(Some(&dialect.agent));
    let node_of =
        |key: &Key| home.listings(key).find(|listing| doomed.survives(key) && listing.record == *place);
    for table in [WINDOWS, ARCHIVES] {
        database.rows(table, &["session_key", "session_id"], |row| {
            let Some((key, id)) = row.text(0).zip(row.text(1)) else { return };
            let Fate::Shared(jobs, user) = doomed.fate_of_id(dir, &id) else { return };
            let heir = home.claims_on(dir, &id).into_iter().find_map(|claim| node_of(&claim.key));
            match heir {
                // It is the survivor's already, as the window of a job's newest run is the job's.
                _ if doomed.job_of(&dialect.key(&key)).is_none() => {}
                Some(heir) if table == WINDOWS => {
                    let to = heir.entry.selector.value.clone();
                    let edit =
                        RowEdit::Reassign { table, id_column: "session_id", id, column: "session_key", to };
                    plan.edit_rows(&jobs, Stage::Listing, place, edit);
                }
                // Its user is not in this database, so the window goes with our node, and its words must too.
                None if table == WINDOWS
                    && let Some(words) = search_rows(database) =>
                {
                    let edit = RowEdit::delete(words, "session_id", &id);
                    return plan.edit_rows(&jobs, Stage::Listing, place, edit);
                }
                _ => {}
            }
            plan.keep(&jobs, Kept::at(place, Why::Shared).by(user).in_table(table));
        })?;
    }
    Ok(())
}
