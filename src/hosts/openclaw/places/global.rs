//! What names only `global`, in a home where several agents have such a session. It is listed, and stays.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::runs::RecordAt;
use crate::hosts::openclaw::layout::{GLOBAL, Key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

/// The jobs that delete one of those sessions.
fn jobs(doomed: &Doomed) -> Vec<JobId> {
    let is_meant = |key: &Key| doomed.home.is_global_ambiguous && doomed.home.is_global(key);
    doomed.keys.iter().filter(|(key, _)| is_meant(key)).map(|&(_, job)| job).collect()
}

/// The conversations that it may have spawned.
pub(crate) fn helpers(doomed: &Doomed) -> Vec<Holder> {
    let mut holders = Vec::new();
    for job in jobs(doomed) {
        let sessions = doomed.inventory().sessions.iter();
        let spawned =
            sessions.filter(|(_, it)| it.parent.as_ref().is_some_and(|(parent, _)| **parent == *GLOBAL));
        holders.extend(spawned.map(|(name, _)| Holder { job, why: Why::Shared, session: name.clone() }));
    }
    holders
}

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let jobs = jobs(doomed);
    if jobs.is_empty() {
        return Ok(());
    }
    for run in &doomed.home.runs {
        if run.worker.iter().chain(&run.requesters).any(|key| **key == *GLOBAL) {
            let table =
                if let RecordAt::Row { table, .. } = run.location { Some(table.into()) } else { None };
            plan.keep(&jobs, Kept { table, ..Kept::at(&run.place, Why::Shared) });
        }
    }
    for known in doomed.inventory().databases.iter().filter(|it| it.agent.is_none() && !it.is_derived) {
        let Some(database) = Database::open(&known.place)? else { continue };
        // An id tells whose a row is.
        let has_ids = |name| known.tables.iter().any(|table| table.name == name && table.marks == Marks::Id);
        for table in known.tables.iter().filter(|table| table.marks == Marks::Session && !has_ids(table.name))
        {
            if database.distinct(table.name, table.column)?.iter().any(|key| key == GLOBAL) {
                plan.keep(&jobs, Kept::at(&known.place, Why::Shared).in_table(table.name));
            }
        }
    }
    Ok(())
}
