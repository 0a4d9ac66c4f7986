//! Tests a plan's premises against the disk as it is now.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::formats::json::{By, Container};
use crate::formats::needles::Needles;
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Allowed, JobId, Plan, Premise, Test};
use crate::sys::Stamp;
use crate::view::{self, At, Database, MarkerFormat, OpenFolders};

pub(super) type Broken = view::Result<BTreeSet<JobId>>;
/// For each value that premises are about, what they allow and whose they are.
type ByValue<'a> = HashMap<&'a str, Vec<(&'a Allowed, JobId)>>;

#[derive(Default)]
pub(super) struct Premises<'a> {
    files: HashMap<&'a Place, Vec<(&'a Test, JobId)>>,
    markers: BTreeMap<(&'a Place, &'static MarkerFormat), Vec<(&'a str, JobId)>>,
    stores: BTreeMap<&'a Place, StorePremises<'a>>,
    databases: BTreeMap<&'a Place, BTreeMap<[&'static str; 3], ByValue<'a>>>,
}

#[derive(Default)]
struct StorePremises<'a> {
    /// The version that was last tested, or that the plan was made from.
    tested: Option<Stamp>,
    lists: BTreeMap<&'static [&'static str], BTreeMap<[By; 2], ByValue<'a>>>,
}

impl<'a> Premises<'a> {
    pub(super) fn new(plan: &Plan, premises: impl IntoIterator<Item = &'a Premise>) -> Self {
        let mut all = Self::default();
        for Premise { job, place, test } in premises {
            let (by_value, value, allowed) = match test {
                Test::File(_) | Test::Untouched(_) => {
                    all.files.entry(place).or_default().push((test, *job));
                    continue;
                }
                Test::Unopened { format, session } => {
                    all.markers.entry((place, format)).or_default().push((session, *job));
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
        for (place, stamp) in &plan.stamps {
            if let Some(store) = all.stores.get_mut(place) {
                store.tested = *stamp;
            }
        }
        all
    }

    /// Before the first write.
    pub(super) fn broken_anywhere(&mut self) -> Broken {
        let (mut broken, mut folders) = (self.broken_in_records(&[])?, OpenFolders::default());
        for file in self.files.keys() {
            broken.append(&mut self.broken_in_file(&mut folders, file)?);
        }
        broken.append(&mut self.broken_by_openers()?);
        Ok(broken)
    }

    pub(super) fn broken_by_openers(&self) -> Broken {
        let mut broken = BTreeSet::new();
        for ((folder, format), sessions) in &self.markers {
            let markers = format.read(folder)?;
            let opened = sessions.iter().filter(|(session, _)| markers.iter().any(|it| it.may_hold(session)));
            broken.extend(opened.map(|&(_, job)| job));
        }
        Ok(broken)
    }

    pub(super) fn broken_in_file(&self, folders: &mut OpenFolders, file: &Place) -> Broken {
        let mut broken = BTreeSet::new();
        for &(test, job) in self.files.get(file).into_iter().flatten() {
            let holds = match *test {
                Test::File(then) => folders.stamp(file)?.is_some_and(|now| then.is_none_or(|it| it == now)),
                Test::Untouched(then) => view::touch(file)?.is_none_or(|now| now == then),
                _ => true,
            };
            broken.extend((!holds).then_some(job));
        }
        Ok(broken)
    }

    pub(super) fn databases(&self) -> impl Iterator<Item = &'a Place> {
        self.databases.keys().copied()
    }

    pub(super) fn broken_in_stores(&mut self) -> Broken {
        let mut broken = BTreeSet::new();
        self.stores.iter_mut().try_for_each(|(place, store)| store.test(place, &mut broken)).map(|()| broken)
    }

    /// `open` are the databases that the caller has a transaction on.
    pub(super) fn broken_in_records(&mut self, open: &[Database]) -> Broken {
        let mut broken = self.broken_in_stores()?;
        for (&place, tables) in &self.databases {
            let held = open.iter().find(|database| database.place == *place);
            let opened = if held.is_none() { Database::open(place)? } else { None };
            let Some(database) = held.or(opened.as_ref()) else { continue };
            for ([table, by, field], by_value) in tables {
                database.rows_among(table, &[by, field], by_value.keys(), |row| {
                    let [value, text] = [0, 1].map(|at| row.text(at));
                    broken.extend(refuted(by_value, value.as_deref(), text.as_deref(), row.number(1)));
                })?;
            }
        }
        Ok(broken)
    }
}

impl StorePremises<'_> {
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
    let mut folders = OpenFolders::default();
    let mut changed = plan
        .unguarded
        .iter()
        .chain(&plan.growing)
        .filter(|(place, then)| !folders.stamp(place).is_ok_and(|now| now == Some(*then)));
    changed.any(|(place, _)| {
        // A folder cannot be scanned, so any change in it counts.
        let (found, read) =
            view::scan(place, &Needles::new(plan.unclaimed.iter().map(|name| (name.clone(), ()))));
        read.is_err() || !found.is_empty()
    })
}

/// Whether a conversation has begun since the plan was made. It may be a fork, which needs its source's attachments.
pub(super) fn has_grown(plan: &Plan) -> bool {
    !plan.growing.iter().all(|(folder, then)| view::stamp(folder).is_ok_and(|now| now == Some(*then)))
}
