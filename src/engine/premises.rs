//! Tests a plan's premises against the disk as it is now.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::formats::json::{Container, Match};
use crate::formats::needles::Needles;
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Allowed, JobId, Plan, Premise, Test};
use crate::sys::{Stamp, Touch};
use crate::view::{self, At, Database, Trail};

pub(super) type Broken = view::Result<BTreeSet<JobId>>;
/// For each value that premises are about, what they allow and whose they are.
type ByValue<'a> = HashMap<&'a str, Vec<(&'a Allowed, JobId)>>;

#[derive(Default)]
pub(super) struct Premises<'a> {
    files: HashMap<&'a Place, Vec<(Option<Stamp>, JobId)>>,
    untouched: HashMap<&'a Place, Vec<(Touch, JobId)>>,
    stores: BTreeMap<&'a Place, JsonStore<'a>>,
    databases: BTreeMap<&'a Place, BTreeMap<[&'static str; 3], ByValue<'a>>>,
}

#[derive(Default)]
struct JsonStore<'a> {
    /// The version that was last tested, or that the plan was made from.
    tested: Option<Stamp>,
    lists: BTreeMap<&'static [&'static str], BTreeMap<[Match; 2], ByValue<'a>>>,
}

impl<'a> Premises<'a> {
    pub(super) fn new(plan: &Plan, premises: impl IntoIterator<Item = &'a Premise>) -> Self {
        let mut all = Self::default();
        for Premise { job, place, test } in premises {
            let (by_value, value, allowed) = match test {
                Test::File(stamp) => {
                    all.files.entry(place).or_default().push((*stamp, *job));
                    continue;
                }
                Test::Untouched(touch) => {
                    all.untouched.entry(place).or_default().push((*touch, *job));
                    continue;
                }
                Test::Members { within, by, value, field, allowed } => {
                    let list = all.stores.entry(place).or_default().lists.entry(within).or_default();
                    (list.entry([*by, *field]).or_default(), value, allowed)
                }
                Test::Rows { table, by, value, field, allowed } => (
                    all.databases.entry(place).or_default().entry([table, by, field]).or_default(),
                    value,
                    allowed,
                ),
            };
            by_value.entry(value).or_default().push((allowed, *job));
        }
        for (place, stamp) in &plan.basis {
            if let Some(store) = all.stores.get_mut(place) {
                store.tested = *stamp;
            }
        }
        all
    }

    /// Before the first write.
    pub(super) fn broken_anywhere(&mut self) -> Broken {
        let (mut broken, mut trail) = (self.broken_in_records(None)?, Trail::default());
        for file in self.files.keys().chain(self.untouched.keys()) {
            broken.append(&mut self.broken_in_file(&mut trail, file)?);
        }
        Ok(broken)
    }

    pub(super) fn broken_in_file(&self, trail: &mut Trail, file: &Place) -> Broken {
        if let Some(premises) = self.untouched.get(file) {
            let now = view::touch(file)?;
            let broken = premises.iter().filter(|(then, _)| now.is_some_and(|now| now != *then));
            return Ok(broken.map(|&(_, job)| job).collect());
        }
        let Some(premises) = self.files.get(file) else { return Ok(BTreeSet::new()) };
        let now = trail.stamp(file)?;
        let broken = premises.iter().filter(|(then, _)| now.is_none() || (then.is_some() && *then != now));
        Ok(broken.map(|&(_, job)| job).collect())
    }

    /// `open` is the database that the caller has a transaction on.
    pub(super) fn broken_in_records(&mut self, open: Option<&Database>) -> Broken {
        let mut broken = BTreeSet::new();
        for (place, store) in &mut self.stores {
            store.test(place, &mut broken)?;
        }
        for (&place, tables) in &self.databases {
            let held = open.filter(|database| database.place == *place);
            let opened = if held.is_none() { Database::open(place)? } else { None };
            let Some(database) = held.or(opened.as_ref()) else { continue };
            for ([table, by, field], by_value) in tables {
                database.rows_among(table, &[by, field], (by, by_value.keys()), |row| {
                    broken.extend(refuted(
                        by_value,
                        row.text(0).as_deref(),
                        row.text(1).as_deref(),
                        row.number(1),
                    ));
                })?;
            }
        }
        Ok(broken)
    }
}

impl JsonStore<'_> {
    fn test(&mut self, place: &Place, broken: &mut BTreeSet<JobId>) -> view::Result<()> {
        if view::stamp(place)? == self.tested {
            return Ok(());
        }
        let Some((bytes, stamp)) = view::read(place, MAX_STORE_BYTES)? else { return Ok(()) };
        let document = Container::document(&bytes).at(place)?;
        for (within, tests) in &self.lists {
            document.for_each_in(within, |member| {
                for (&[by, field], by_value) in tests {
                    let (value, text) = (member.text(by), member.text(field));
                    broken.extend(refuted(by_value, value.as_deref(), text.as_deref(), member.number(field)));
                }
            });
        }
        self.tested = Some(stamp);
        Ok(())
    }
}

/// The jobs whose premises do not allow a record.
fn refuted(by_value: &ByValue, value: Option<&str>, text: Option<&str>, number: u64) -> Vec<JobId> {
    let premises = value.and_then(|value| by_value.get(value)).into_iter().flatten();
    premises.filter(|(allowed, _)| !allowed.admits(text, number)).map(|&(_, job)| job).collect()
}

/// Whether the host has written something to [`Plan::unguarded`] that calls for a new plan.
pub(super) fn is_overtaken(plan: &Plan) -> bool {
    let mut trail = Trail::default();
    let mut changed =
        plan.unguarded.iter().filter(|(place, then)| !trail.stamp(place).is_ok_and(|now| now == Some(*then)));
    changed.any(|(place, _)| {
        // A folder cannot be scanned, so any change in it counts.
        let (found, read) =
            view::scan(place, &Needles::new(plan.unclaimed.iter().map(|name| (name.clone(), ()))));
        read.is_err() || !found.is_empty()
    })
}
