//! Plans every place of the conversations that go, for a delete and a sweep alike.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::attachments::{self, Unshared};
use super::{history, left_alone, rows};
use crate::inventory::{Fate, Going, Home, Inventory, JsonStore, Mark, Name, Part};
use crate::path::Place;
use crate::plan::{Action, AppendLock, Guard, JobId, Plan, SWEEP_REST, Stage, Test};
use crate::view::{self, FileKind, OpenFolders};
use crate::wire::{Kept, What, Why};

pub(super) struct Places<'a> {
    pub home: &'a dyn Home,
    pub going: &'a Going<'a>,
    /// Children before their parents, so that a tree stays listed, at its top, while any of it is left.
    pub order: HashMap<&'a Name, usize>,
    /// In a sweep: the conversations that only records remember. Their caches go.
    pub unowned: HashSet<&'a Name>,
    pub unshared: Unshared,
    /// The jobs that found something of a conversation whose log was gone before we came.
    pub logless: Vec<JobId>,
}

impl<'a> Places<'a> {
    pub(super) fn new(home: &'a dyn Home, going: &'a Going<'a>) -> Self {
        let (order, unowned, logless) = Default::default();
        Self { home, going, order, unowned, unshared: Unshared::Stay, logless }
    }

    pub(super) fn plan(mut self, plan: &mut Plan) -> view::Result<()> {
        let (home, going, inventory) = (self.home, self.going, self.going.inventory());
        plan.host_running = inventory.is_running;
        self.parts(plan);
        self.watch_logs(plan)?;
        attachments::plan(plan, home, going, self.unshared)?;
        home.refine(going, plan)?;
        let cut = history::cut(plan, home, going)?;

        let databases = rows::concerned(plan, going);
        for tables in &databases {
            rows::plan(plan, going, tables, &mut |mark| self.fate(mark, tables.is_cache).jobs_if_it_goes())?;
        }
        // All edits of a file are one rewrite, which has to wait for the turn of the last of them.
        let last = |it: &JsonStore| it.members.iter().map(|(name, _)| self.turn(it.stage, Some(name))).max();
        let mut stores = Vec::from_iter(&inventory.json_stores);
        stores.sort_by_cached_key(|store| last(store).flatten());
        stores.into_iter().for_each(|store| self.members(plan, store));
        rows::unmarked(plan, &databases)?;
        rows::compact(plan, going, &databases, &self.logless)?;
        history::await_write_back(plan, home, going, cut);
        left_alone::keep(plan, home, going);
        let jobs = plan.open_jobs();
        inventory.gaps.iter().for_each(|gap| plan.keep_unread(&jobs, gap));
        home.conclude(going, plan);
        Ok(())
    }

    fn fate(&mut self, mark: &Mark, is_cache: bool) -> Fate {
        let Some(name) = mark.session() else { return self.going.fate(mark) };
        let stale = (is_cache && self.unowned.contains(name)).then_some(SWEEP_REST);
        let job = self.going.job_of(name).or(stale);
        self.logless.extend(job.filter(|_| !self.going.inventory().is_alive(name)));
        job.map_or(Fate::Stays, |job| Fate::Goes(vec![job]))
    }

    fn turn(&self, stage: Stage, name: Option<&Name>) -> Option<usize> {
        self.order.get(name.filter(|_| stage == Stage::Listing)?).copied()
    }

    fn parts(&mut self, plan: &mut Plan) {
        let (mut going, mut folders) = (Vec::new(), OpenFolders::default());
        for part @ Part { place, .. } in &self.going.inventory().parts {
            match (self.fate(&part.mark, part.is_cache), &part.removal) {
                (Fate::Stays, _) => {}
                (Fate::Shared(jobs, user), _) => plan.keep(&jobs, Kept::at(place, Why::Shared).by(user)),
                (Fate::Goes(jobs), None) => plan.keep(&jobs, Kept::at(place, Why::Unproven)),
                (Fate::Goes(jobs), Some(removal)) => going.push((part, jobs, removal.clone())),
            }
        }
        going.sort_by_key(|(part, ..)| self.turn(part.stage, part.mark.session()));
        let is_link = |place: &Place| matches!(view::kind(place), Ok(Some(FileKind::Link)));
        let targets = LazyCell::new(|| {
            let places = going.iter().map(|(part, ..)| &part.place).filter(|it| !is_link(it));
            HashSet::<_>::from_iter(places.filter_map(view::real_path))
        });
        for (part @ Part { place, .. }, jobs, removal) in &going {
            let bytes = part.size(&mut folders);
            plan.add(jobs, part.stage, place, part.what, removal.clone()).bytes = bytes;
            // A link goes, and leaves its target.
            if bytes == 0 && is_link(place) {
                let target = view::real_path(place).filter(|it| !targets.contains(it));
                target.inspect(|it| plan.keep(jobs, Kept::at(it.display(), Why::Outside)));
            }
            let listed =
                part.mark.session().filter(|_| part.stage == Stage::Listing || part.what == What::Transcript);
            plan.guards.extend(listed.into_iter().flat_map(|name| self.home.guards(name)));
        }
    }

    /// A log that goes must still be the one that we planned for and, with `ifIdleSince`, have no new message.
    fn watch_logs(&self, plan: &mut Plan) -> view::Result<()> {
        let (going, mut folders) = (self.going, OpenFolders::default());
        for log in going.inventory().logs.iter().filter(|log| log.is_current) {
            for job in going.fate(&log.mark).jobs_if_it_goes().unwrap_or_default() {
                if log.stamp.is_some() {
                    plan.stamps.push((log.place.clone(), log.stamp));
                } else {
                    let stamp = if going.idle_since.is_some() { folders.stamp(&log.place)? } else { None };
                    plan.assume(job, &log.place, Test::File(stamp));
                }
            }
        }
        Ok(())
    }

    fn members(&mut self, plan: &mut Plan, store: &JsonStore) {
        let (place, planned) = (&store.place, plan.steps.len());
        for (name, selector) in &store.members {
            if let Fate::Goes(jobs) = self.fate(&Mark::Session(name.clone()), store.is_cache) {
                let action = Action::DropJson { selector: selector.clone(), outline: store.outline.clone() };
                plan.add(&jobs, store.stage, place, store.what, action);
            }
        }
        if let Some(format) = store.lock {
            plan.lock(place, format, plan.steps.len() > planned);
            plan.stamps.push((place.clone(), store.outline.as_ref().map(|outline| outline.stamp)));
        }
        if let Some(lock) = store.append_lock {
            // A kill can leave the folder, and taking it is what clears it.
            let is_left = lock == AppendLock::Folder
                && !plan.busy_jobs().is_empty()
                && view::may_exist(&place.with_suffix(".lock"));
            let guard = Guard::Appends { store: place.clone(), lock };
            plan.guards.extend(Some(guard).filter(|_| plan.steps.len() > planned || is_left));
        }
        let delay = store.written_back.filter(|_| plan.host_running);
        plan.write_backs.extend(delay.map(|delay| (place.clone(), delay)));
    }
}

/// Says what each kept place is, where the inventory has it.
pub(super) fn name_kinds(plan: &mut Plan, inventory: &Inventory) {
    let kinds = LazyCell::new(|| {
        let parts = inventory.parts.iter().map(|part| (&part.place, part.what));
        let stores = inventory.json_stores.iter().map(|store| (&store.place, store.what));
        let databases = inventory.databases.iter().map(|tables| (&tables.place, What::Database));
        HashMap::<_, _>::from_iter(
            parts.chain(stores).chain(databases).map(|(it, what)| (it.to_string(), what)),
        )
    });
    for kept in plan.jobs.iter_mut().flat_map(|job| &mut job.kept).filter(|kept| kept.what == What::Other) {
        kept.what = kinds.get(&kept.path).copied().unwrap_or_default();
    }
}
