//! What a plan takes for granted about each conversation, for the engine to test as it writes.

use super::layout::schema::{EVENTS, NODES, WINDOWS};
use super::layout::{Entry, GLOBAL, Key, TIMES};
use super::ownership::doomed::Doomed;
use super::ownership::home::Listing;
use crate::hosts::kit::*;

/// Its key has the same id, or still none; it has no new child or fork; and, with `ifIdleSince`, no new message.
pub(super) fn state(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    // For each key that goes, the entries that name it as their parent, as they are spelt.
    let mut relatives = HashMap::<_, Vec<_>>::new();
    for Listing { entry, .. } in doomed.home.live.values().flatten() {
        for parent in
            entry.spawned_by.iter().chain(&entry.forked_from).filter(|it| doomed.job_of(it).is_some())
        {
            relatives.entry(parent).or_default().push(entry.selector.value.clone());
        }
    }
    let subjects = doomed.keys.iter().map(|&(ref key, job)| Subject {
        doomed,
        key,
        job,
        relatives: Allowed::one_of(relatives.remove(key).unwrap_or_default()),
    });
    let subjects: Vec<Subject> = subjects.collect();
    for index in &doomed.inventory().json_stores {
        subjects.iter().for_each(|subject| subject.in_index(plan, &index.place));
    }
    for known in doomed.home.session_databases().filter(|_| !subjects.is_empty()) {
        let Some(database) = Database::open(&known.place)? else { continue };
        subjects.iter().try_for_each(|subject| subject.in_database(plan, &database))?;
    }
    Ok(())
}

/// One key that goes.
struct Subject<'a> {
    doomed: &'a Doomed<'a>,
    key: &'a Key,
    job: JobId,
    relatives: Allowed,
}

impl Subject<'_> {
    fn entries_in(&self, record: &Place) -> impl Iterator<Item = &Entry> {
        self.doomed.home.listings(self.key).filter(move |it| it.record == *record).map(|it| &it.entry)
    }

    /// How another entry can name it as its parent.
    fn links(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&**self.key).chain((self.doomed.home.key(GLOBAL) == *self.key).then_some(GLOBAL))
    }

    fn in_index(&self, plan: &mut Plan, index: &Place) {
        let mut assume = |by, value: &str, field, allowed| {
            plan.assume(
                self.job,
                index,
                Test::Members { within: &[], by, value: value.into(), field, allowed },
            );
        };
        let ids = Allowed::one_of(self.entries_in(index).filter_map(|entry| entry.id.clone()).collect());
        for name in self.entries_in(index).map(|entry| entry.selector.value.as_str()).chain([&**self.key]) {
            assume(By::Name, name, By::Field("sessionId"), ids.clone());
            for (field, since) in TIMES.into_iter().filter_map(|it| Some((it, self.doomed.idle_since?))) {
                assume(By::Name, name, By::Field(field), Allowed::UpTo(since));
            }
        }
        for field in ["spawnedBy", "parentSessionKey"] {
            self.links().for_each(|link| assume(By::Field(field), link, By::Name, self.relatives.clone()));
        }
    }

    fn in_database(&self, plan: &mut Plan, database: &Database) -> view::Result<()> {
        let mut assume = |table, by, value: &str, field, allowed| {
            plan.assume(
                self.job,
                &database.place,
                Test::Rows { table, by, value: value.into(), field, allowed },
            );
        };
        let entries = || self.entries_in(&database.place);
        let names = BTreeSet::from_iter(entries().map(|entry| &*entry.selector.value).chain([&**self.key]));
        let current = Vec::from_iter(entries().filter_map(|entry| entry.id.clone()));
        let windows = self.doomed.home.windows.get(self.key).cloned().unwrap_or_default();
        for name in &names {
            assume(NODES, "session_key", name, "current_session_id", Allowed::one_of(current.clone()));
            assume(WINDOWS, "session_key", name, "session_id", Allowed::one_of(windows.clone()));
        }
        for column in ["spawned_by", "fork_source_session_key"] {
            self.links().for_each(|link| assume(NODES, column, link, "session_key", self.relatives.clone()));
        }
        let Some(since) = self.doomed.idle_since else { return Ok(()) };
        names.iter().for_each(|name| assume(NODES, "session_key", name, "updated_at", Allowed::UpTo(since)));
        // A message can be committed before its node's time moves.
        for id in &current {
            let mut last = 0;
            database
                .rows_where(EVENTS, &["seq"], ("session_id", id), |row| last = last.max(row.number(0)))?;
            assume(EVENTS, "session_id", id, "seq", Allowed::UpTo(last));
        }
        Ok(())
    }
}
