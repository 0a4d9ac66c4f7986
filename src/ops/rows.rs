//! A conversation's rows, the tables that we do not know, and when a database is compacted.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use crate::inventory::{Going, Mark, Marks, Table, Tables};
use crate::plan::{Action, JobId, Plan, RowEdit, SWEEP_REST, Stage};
use crate::view::{self, Database};
use crate::wire::{Kept, What, Why};

/// The databases that may have something of what goes.
pub(super) fn concerned<'a>(plan: &Plan, going: &Going<'a>) -> Vec<&'a Tables> {
    let is_concerned = |tables: &&Tables| {
        tables.agent.is_none()
            || tables.agents().any(|agent| !going.jobs_in(agent).is_empty())
            || plan.interrupted_jobs().next().is_some()
            || plan.steps.iter().any(|step| step.place == tables.place)
    };
    going
        .inventory()
        .databases
        .iter()
        .filter(is_concerned)
        .filter(|it| !plan.damaged.contains(&it.place))
        .collect()
}

/// Gives the jobs that the rows with a mark go with.
type JobsOf<'a> = &'a mut dyn FnMut(&Mark) -> Option<Vec<JobId>>;

pub(super) fn plan(plan: &mut Plan, going: &Going, tables: &Tables, jobs_of: JobsOf) -> view::Result<()> {
    match delete(plan, going, tables, jobs_of) {
        Err(error) if tables.is_derived => plan.give_up_on(&tables.place, &error),
        read => read?,
    }
    Ok(())
}

fn delete(plan: &mut Plan, going: &Going, tables: &Tables, jobs_of: JobsOf) -> view::Result<()> {
    let Some(database) = Database::open(&tables.place)? else { return Ok(()) };
    // A sweep's name may have other ids, which nothing proves deleted.
    let has_ids = |name| tables.tables.iter().any(|table| table.name == name && table.marks == Marks::Id);
    let is_proof = |table: &&Table| table.marks == Marks::Id || !(going.is_sweep() && has_ids(table.name));
    for table @ &Table { name, column, .. } in tables.tables.iter().filter(is_proof) {
        let with_jobs =
            |value: String| Some((jobs_of(&going.ledger.mark_of_row(tables, table, &value))?, value));
        let (jobs, values): (Vec<_>, Vec<_>) =
            database.distinct(name, column)?.into_iter().filter_map(with_jobs).unzip();
        let mut sizes = HashMap::<_, u64>::new();
        database.sizes((name, column), table.sized, Some(&values), |value, bytes| {
            *sizes.entry(value).or_default() += bytes
        })?;
        for (jobs, value) in jobs.iter().zip(&values) {
            let action = Action::EditRows(RowEdit::delete(name, column, value));
            plan.add(jobs, table.stage, &tables.place, What::Database, action).bytes =
                *sizes.get(value).unwrap_or(&0);
        }
    }
    keep_others(plan, going, &database, tables)
}

/// Nothing ties these rows to a conversation, so they do not make one known.
pub(super) fn unmarked(plan: &mut Plan, all: &[&Tables]) -> view::Result<()> {
    let jobs =
        Vec::from_iter(plan.busy_jobs().into_iter().filter(|&job| !plan.jobs[job].intent.members.is_empty()));
    for tables in all.iter().filter(|_| !jobs.is_empty()) {
        let is_sound = !plan.damaged.contains(&tables.place);
        for &Table { name, column, stage, .. } in
            tables.tables.iter().filter(|it| it.loses_unmarked && is_sound)
        {
            if Database::open(&tables.place)?.map_or(Ok(false), |database| database.has_null(name, column))? {
                plan.edit_rows(&jobs, stage, &tables.place, RowEdit::DeleteUnmarked { table: name, column });
            }
        }
    }
    Ok(())
}

/// The tables that a trigger, a cascade or the host keeps in step with those that are cleaned.
pub(super) fn followers<'a>(database: &'a Database, tables: &Tables) -> view::Result<BTreeSet<&'a str>> {
    let (mut followers, mut others) = (BTreeSet::from_iter(tables.followers.iter().copied()), Vec::new());
    for table in database.content_tables().into_iter().filter(|table| !tables.has_rule_for(table)) {
        others.push((table, database.cascades_from(table)?));
    }
    let follows = |parent: &String, followers: &BTreeSet<&str>| {
        // No row goes from a table that is only read.
        let is_only_read = tables.tables.iter().any(|it| it.name == parent && it.marks == Marks::Nobody);
        (tables.has_rule_for(parent) && !is_only_read) || followers.contains(&**parent)
    };
    while let Some(at) =
        others.iter().position(|(_, parents)| parents.iter().any(|it| follows(it, &followers)))
    {
        followers.insert(others.swap_remove(at).0);
    }
    Ok(followers)
}

/// Hosts add tables without changing their schema number, so each that no rule cleans is listed if it has an id.
fn keep_others(plan: &mut Plan, going: &Going, database: &Database, tables: &Tables) -> view::Result<()> {
    let followers = followers(database, tables)?;
    for table in
        database.content_tables().into_iter().filter(|it| !tables.has_rule_for(it) && !followers.contains(it))
    {
        let mut jobs = BTreeSet::new();
        database.rows(table, &["*"], |row| jobs.append(&mut row.scan(going.needles()).0))?;
        plan.keep(&jobs, Kept::at(&database.place, Why::Unproven).in_table(table));
    }
    Ok(())
}

/// A database whose rows we delete is compacted anyway. These are the others: rows that the host or a killed run
/// of ours deleted have left their text in free pages and in the WAL.
pub(super) fn compact(
    plan: &mut Plan,
    going: &Going,
    all: &[&Tables],
    logless: &[JobId],
) -> view::Result<()> {
    let needles = LazyCell::new(|| going.needles().clone().within_words());
    for Tables { place, is_cache, keeps_deleted_bytes, .. } in all {
        let mut jobs: BTreeSet<JobId> = plan.interrupted_jobs().collect();
        jobs.extend(logless.iter().filter(|_| *is_cache));
        let is_untouched =
            plan.steps.iter().all(|step| step.place != *place) && !plan.damaged.contains(place);
        if is_untouched {
            for file in [place.clone(), place.with_suffix("-wal")] {
                view::read_raw(&file, |bytes| needles.in_stream(bytes, &mut jobs))?;
            }
        }
        // A survivor's row can name a conversation for good, so this alone must not make it known.
        jobs = &jobs & &plan.busy_jobs();
        let after_host =
            BTreeSet::from_iter(logless.iter().copied().chain(going.is_sweep().then_some(SWEEP_REST)));
        if is_untouched && *keeps_deleted_bytes && !after_host.is_empty() && view::has_deleted_bytes(place)? {
            jobs.extend(after_host);
        }
        let jobs = Vec::from_iter(jobs);
        if !jobs.is_empty() && !plan.damaged.contains(place) {
            plan.add(&jobs, Stage::Listing, place, What::Database, Action::Compact);
        }
    }
    Ok(())
}
