//! An attachment goes with the conversations whose messages carry it, unless a survivor names it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use base64::Engine;

use crate::formats::needles::{Meaning, Needles};
use crate::inventory::*;
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, SWEEP_REST, Stage, Test};
use crate::view::{self, FileKind, OpenFolders};
use crate::wire::{Kept, What, Why};

/// A running host may be about to send a younger upload that no message names yet.
const UPLOAD_GRACE: Duration = Duration::from_secs(3600);
/// In the place of an item's position, for [`Attachments::inline_sign`].
const INLINE: usize = usize::MAX;

/// Items by their position, each with the jobs whose conversations have it.
type Claimed = BTreeMap<usize, Vec<JobId>>;

/// What becomes of the files that the host keeps for everyone, once no one names them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unshared {
    Stay,
    AreListed,
    Go,
}

struct Judge<'a> {
    plan: &'a mut Plan,
    home: &'a dyn Home,
    going: &'a Going<'a>,
    items: &'a [Attachment],
}

pub(super) fn plan(plan: &mut Plan, home: &dyn Home, going: &Going, unshared: Unshared) -> view::Result<()> {
    let Attachments { items, folders, neighbours, inline_sign } = home.attachments(going, plan)?;
    let mut judge = Judge { plan, home, going, items: &items };
    let links = (0..items.len()).flat_map(|at| items[at].links.iter().map(move |link| (link.clone(), at)));
    let inline_sign = inline_sign.filter(|_| !items.is_empty()).map(|sign| (sign.into(), INLINE));
    let links = Needles::new(links.chain(inline_sign));
    let carried = judge.in_messages(true, &links)?;
    let unread = carried.unread.iter().map(|(mark, _)| mark.clone());
    let unread = Vec::from_iter(unread.chain(judge.remains()));
    let claimed = judge.claim(&links, &carried)?;
    let unclaimed =
        (0..items.len()).filter(|at| !claimed.contains_key(at) && items[*at].holders().count() == 0);
    let unclaimed: Vec<usize> = unclaimed.collect();
    let mut doomed = judge.keep_shared(claimed, &neighbours, unshared)?;
    if !unread.is_empty() {
        judge.keep_what_damage_hides(&unclaimed, &unread)?;
    }
    if carried.by_needle.contains_key(&INLINE) {
        judge.keep_inlined(&unclaimed)?;
    }
    if going.is_sweep() && unshared != Unshared::Stay {
        doomed.append(&mut judge.orphans(unclaimed, unshared)?);
    }
    judge.remove(&doomed, &folders);
    Ok(())
}

impl Judge<'_> {
    /// Of the conversations that go, or of all others.
    fn in_messages<T: Meaning>(&self, goes: bool, needles: &Needles<T>) -> view::Result<Mentions<T>> {
        Mentions::in_home(self.home, |mark| self.going.goes(mark) == goes, needles, &|_| true)
    }

    fn names_of<'i>(&self, items: impl IntoIterator<Item = &'i usize>) -> Needles<usize> {
        Needles::new(
            items.into_iter().flat_map(|&at| self.items[at].names.iter().map(move |it| (it.clone(), at))),
        )
    }

    /// The survivors that name these. No lock of ours stops one from doing so later, so the engine looks again.
    fn users(&mut self, items: &[usize]) -> view::Result<Mentions<usize>> {
        let (logs, mut folders) = (&self.going.inventory().logs, OpenFolders::default());
        let names = self.names_of(items);
        for log in
            logs.iter().filter(|log| !names.is_empty() && log.is_current && !self.going.goes(&log.mark))
        {
            let stamp = log.stamp.or_else(|| folders.stamp(&log.place).ok()?);
            self.plan.unguarded.extend(stamp.map(|stamp| (log.place.clone(), stamp)));
        }
        self.in_messages(false, &names)
    }

    fn jobs<'m>(&self, marks: impl Iterator<Item = &'m Mark>) -> Vec<JobId> {
        Vec::from_iter(self.going.jobs_taking(marks))
    }

    fn survivor(&self, mark: &Mark) -> Option<Name> {
        self.going.ledger.owners(mark).into_iter().find(|owner| self.going.job_of(owner).is_none())
    }

    fn keep(&mut self, at: usize, jobs: &[JobId], why: Why, user: Option<Name>) {
        let (session, what) = (user.as_deref().map(String::from), self.items[at].what);
        for place in self.items[at].places() {
            let (session, attachment) = (session.clone(), self.items[at].id.clone());
            self.plan.keep(jobs, Kept { session, what, attachment, ..Kept::at(place, why) });
        }
    }

    fn keep_lookalikes(&mut self, at: usize, jobs: &[JobId]) {
        self.items[at].lookalikes.iter().for_each(|it| self.plan.keep(jobs, lookalike(it)));
    }

    /// What the conversations that go own or carry.
    fn claim(&mut self, links: &Needles<usize>, carried: &Mentions<usize>) -> view::Result<Claimed> {
        let (items, mut claimed) = (self.items, Claimed::new());
        let is_upload = |at: &usize| items.get(*at).is_some_and(|item| item.goes_if == GoesIf::SentByUser);
        let (home, has_upload) = (self.home, carried.by_needle.keys().any(is_upload));
        let not_agents = |event: &[u8]| home.speaker(event) != Some(Speaker::Agent);
        let sent = Mentions::in_home(home, |mark| has_upload && self.going.goes(mark), links, &not_agents)?;
        for (at, item) in items.iter().enumerate() {
            let holders = Vec::from_iter(item.holders().cloned().map(Mark::Session));
            let jobs = self.jobs(carried.of(&at).chain(&holders));
            if is_upload(&at) && holders.is_empty() && !sent.by_needle.contains_key(&at) {
                self.keep(at, &jobs, Why::Unproven, None);
            } else if !jobs.is_empty() {
                self.keep_lookalikes(at, &jobs);
                claimed.insert(at, jobs);
            }
        }
        Ok(claimed)
    }

    /// Lists what a survivor uses, or may, or the host did not write. Gives the rest.
    fn keep_shared(
        &mut self,
        mut claimed: Claimed,
        others: &[Log],
        unshared: Unshared,
    ) -> view::Result<Claimed> {
        let items = self.items;
        let is_everyones = |at: &usize| items[*at].goes_if == GoesIf::Asked;
        let may_go = |at: &usize| unshared == Unshared::Go || !is_everyones(at);
        let survivors = self.users(&Vec::from_iter(claimed.keys().copied().filter(may_go)))?;
        let names = self.names_of(claimed.keys().filter(|at| !is_everyones(at)));
        let neighbours = Mentions::in_logs(others, &names, &|_| true);
        // This home may be a copy, and the original's log one that we cannot read.
        let original = neighbours.unread.iter().map(|(mark, _)| mark).find(|mark| self.going.goes(mark));
        claimed.retain(|at, jobs| {
            let owner = items[*at].owner.as_ref().filter(|owner| self.going.survives(owner));
            let staying = items[*at].named_by.iter().find(|name| self.going.job_of(name).is_none());
            let owner = owner.or(staying).cloned().map(Some);
            let named = survivors.of(at).map(|mark| self.survivor(mark)).max_by_key(Option::is_some);
            let neighbour = neighbours.of(at).next().or(original.filter(|_| !is_everyones(at)));
            let elsewhere = items[*at].used_elsewhere.clone().or(neighbour.map(|it| it.session().cloned()));
            let unread = survivors.unread.first().map(|(mark, _)| self.survivor(mark));
            let user = owner.or(named).or(elsewhere).or(unread);
            let is_shared = user.is_some() || !self.going.inventory().unseen_agents.is_empty() || !may_go(at);
            match items[*at].goes_if {
                _ if is_shared => self.keep(*at, jobs, Why::Shared, user.flatten()),
                GoesIf::Never(why) => self.keep(*at, jobs, why, None),
                _ => return true,
            }
            false
        });
        Ok(claimed)
    }

    /// Those whose log another program removed. One that we removed went after its attachments.
    fn remains(&self) -> impl Iterator<Item = Mark> {
        let strays = HashSet::<&Name>::from_iter(self.items.iter().flat_map(|item| &item.owner));
        let is_remains = move |name: &Name| {
            self.going.inventory().sessions.get(name).is_some_and(|it| it.is_remains() && it.is_listed)
                && !strays.contains(name)
        };
        let found = self
            .going
            .sessions
            .iter()
            .filter(move |(name, job)| is_remains(name) && self.plan.jobs[**job].saved.is_none());
        found.map(|(name, _)| Mark::Session(name.clone()))
    }

    /// A log that is gone or cannot be read may have named whatever no other does, or what its forks name.
    fn keep_what_damage_hides(&mut self, unclaimed: &[usize], unread: &[Mark]) -> view::Result<()> {
        let (going, damaged) = (self.going, || unread.iter());
        let descends = |fork: &Name, source: &Name| going.inventory().sources_of(fork).contains(&source);
        let (survivors, jobs) = (self.in_messages(false, &self.names_of(unclaimed))?, self.jobs(damaged()));
        for at in unclaimed.iter().filter(|&&at| !self.items[at].links.is_empty()) {
            if survivors.of(at).next().is_none() {
                self.keep(*at, &jobs, Why::Unproven, None);
            }
            for user in Vec::from_iter(survivors.of(at).filter_map(|mark| self.survivor(mark))) {
                let is_related = |name: &Name| descends(name, &user) || descends(&user, name);
                let jobs = self.jobs(damaged().filter(|it| going.ledger.owners(it).iter().any(is_related)));
                self.keep(*at, &jobs, Why::Shared, Some(user));
            }
        }
        Ok(())
    }

    /// The same bytes are no proof of whose file it is, so one that a message has inlined is only listed.
    fn keep_inlined(&mut self, unclaimed: &[usize]) -> view::Result<()> {
        const SAMPLE: usize = 48;
        let sample = |file: &Place| {
            let head = view::head(file, 6 << 10).ok()?;
            // Base64 writes three bytes at a time, and images differ only after their headers.
            let end = head.len() - head.len() % 3;
            Some(base64::prelude::BASE64_STANDARD.encode(&head[end.checked_sub(SAMPLE)?..end]))
        };
        let files = unclaimed.iter().flat_map(|&at| &self.items[at].files);
        let samples = Needles::new(files.filter_map(|file| Some((sample(file)?, file)))).within_words();
        for (file, marks) in self.in_messages(true, &samples)?.by_needle {
            self.plan.keep(&self.jobs(marks.iter()), lookalike(file));
        }
        Ok(())
    }

    /// What the host keeps for everyone, and no one names.
    fn orphans(&mut self, mut unclaimed: Vec<usize>, unshared: Unshared) -> view::Result<Claimed> {
        let is_old = |file| view::stamp(file).is_ok_and(|it| it.is_none_or(|it| it.age() > UPLOAD_GRACE));
        unclaimed.retain(|&at| self.items[at].goes_if == GoesIf::Asked);
        let (users, mut orphans) = (self.users(&unclaimed)?, Claimed::new());
        for at in unclaimed.into_iter().filter(|at| users.unread.is_empty() && users.of(at).next().is_none())
        {
            let item = &self.items[at];
            let is_spare = || item.is_cache || (item.used_elsewhere.is_none() && item.places().all(is_old));
            if unshared == Unshared::Go && is_spare() {
                self.keep_lookalikes(at, &[SWEEP_REST]);
                orphans.insert(at, vec![SWEEP_REST]);
            } else {
                self.keep(at, &[SWEEP_REST], Why::Unproven, None);
            }
        }
        Ok(orphans)
    }

    fn remove(self, going: &Claimed, folders: &[AttachmentFolder]) {
        let (plan, mut with_folders) = (self.plan, HashSet::new());
        let going: Vec<_> = going.iter().map(|(&at, jobs)| (&self.items[at], jobs)).collect();
        let files = going.iter().flat_map(|(item, jobs)| item.files.iter().map(|file| (file, *jobs)));
        let jobs_of: HashMap<&Place, _> = files.collect();
        for folder in folders.iter().filter(|it| it.files.iter().all(|file| jobs_of.contains_key(file))) {
            let mut jobs = BTreeSet::from_iter(folder.files.iter().flat_map(|file| jobs_of[file]).copied());
            match &folder.owner {
                Some(owner) => jobs.extend(self.going.job_of(owner)),
                None if jobs.is_empty() => jobs.extend(going.iter().take(1).flat_map(|(_, jobs)| *jobs)),
                None => {}
            }
            if !jobs.is_empty() {
                plan.remove_tree(&Vec::from_iter(jobs), Stage::Attachment, &folder.place, folder.what);
                with_folders.extend(&folder.files);
            }
        }
        for (item, jobs) in going {
            plan.unclaimed.extend(item.names.iter().cloned());
            for file in item.files.iter().filter(|file| !with_folders.contains(file)) {
                match item.touches.iter().find(|(touched, _)| touched == file) {
                    Some(&(_, touch)) => {
                        jobs.iter().for_each(|&job| plan.assume(job, file, Test::Untouched(touch)));
                        plan.remove_file(jobs, Stage::Attachment, file, item.what);
                    }
                    None if matches!(view::kind(file), Ok(Some(FileKind::Folder))) => {
                        plan.remove_tree(jobs, Stage::Attachment, file, item.what);
                    }
                    // Unlike a tree, it goes with the very next call after the engine's last look for a new user.
                    None => plan.remove_file(jobs, Stage::Attachment, file, item.what),
                }
            }
            for link in &item.hard_links {
                plan.add(jobs, Stage::Attachment, link, item.what, Action::RemoveTree { last: Vec::new() });
            }
            item.record.iter().for_each(|record| plan.remove_file(jobs, Stage::Text, record, item.what));
            if let Some((store, selector, lock)) = &item.member {
                plan.lock(store, lock, true);
                for &job in jobs {
                    plan.drop_json(job, store, What::Cache, selector.clone());
                    plan.jobs[job].needs_log = true;
                }
            }
        }
    }
}

fn lookalike(file: &Place) -> Kept {
    Kept { what: What::Attachment, ..Kept::at(file, Why::Unproven) }
}
