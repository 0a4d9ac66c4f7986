//! Reads a home with all its stores, and plans what a session leaves outside its own folder.

use std::slice;

use super::attachments::{Attachments, hash_of};
use super::home::Home;
use super::layout::{Layout, Part};
use super::references::{self, References};
use super::search_index::{self, SearchIndex};
use super::session::Session;
use super::stores::Stores;
use super::temp::TempFiles;
use super::{Doomed, copies, keep_unless_passing, open_jobs};
use crate::path::{Site, is_same_folder};
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, Unreadable};
use crate::wire::{CallerStore, Kept, Reason, WarningCode, What, Why};

/// All that a plan is made from.
pub(super) struct Disk {
    pub home: Home,
    pub stores: Stores,
    pub indexes: Vec<SearchIndex>,
    pub attachments: Attachments,
    pub temp: TempFiles,
    pub layout: Layout,
    unread_indexes: Vec<Unreadable>,
}

impl Disk {
    pub(super) fn read(site: &Site, caller_edits: &[CallerStore]) -> view::Result<Self> {
        let layout = Layout::read(site);
        let stores = Stores::read(&layout, caller_edits)?;
        let (indexes, unread_indexes) = search_index::read(site, &layout)?;
        let attachments = Attachments::read(&site.root, &layout);
        let temp = TempFiles::read(site, &layout);
        // Last, or the records of a session that a running DSH has just begun would seem to have no log.
        let home = Home::read_whole(site, &layout)?;
        Ok(Self { home, stores, indexes, attachments, temp, layout, unread_indexes })
    }

    /// False if logs that we do not read may use an attachment, such as those of a home whose store a patch borrows.
    pub(super) fn sees_every_log(&self) -> bool {
        let mut beside = self.layout.places(Part::Attachments).map(|home| home.at("sessions").path());
        self.layout.hides(Part::Logs).is_none()
            && self.layout.unread.is_empty()
            && beside.all(|logs| {
                self.home.log_roots.iter().any(|read| is_same_folder(read, &logs)) || !view::may_exist(&logs)
            })
    }

    /// Whether a store or a search index names this id.
    pub(super) fn has_records_of(&self, id: &str) -> bool {
        self.stores.mention(id) || self.indexes.iter().any(|index| index.ids.contains(id))
    }

    /// Everything of the doomed sessions but their logs.
    pub(super) fn plan_leftovers(&self, plan: &mut Plan, doomed: &Doomed, unshared_attachments: bool) {
        let [going, staying] = references::split(&self.home, doomed);
        let named = References::read(&going, self.temp.names().chain(self.attachments.by_id.keys().cloned()));
        let temp = self.temp.claimed(&self.home, doomed, &named);
        let attachments: Vec<&String> =
            named.by_name.keys().filter(|name| self.attachments.by_id.contains_key(*name)).collect();
        let to_prove = attachments.iter().filter(|_| unshared_attachments).map(|id| hash_of(id).to_owned());
        let survivors = References::read(&staying, temp.names().chain(to_prove));
        let elsewhere: Vec<_> = self.temp.neighbours.iter().flat_map(|home| &home.sessions).collect();
        let neighbours = References::read(&elsewhere, temp.names());

        let mut logless = doomed.clone();
        logless.retain(|id, _| !self.home.sessions.contains_key(id) && self.stores.mention(id));
        for index in &self.indexes {
            index.plan(plan, doomed);
            index.clear_dropped_rows(plan, &logless);
        }
        self.stores.plan(plan, doomed, false);
        for id in attachments {
            match (survivors.user(hash_of(id)), named.jobs(id, doomed)) {
                (None, jobs) if unshared_attachments => self.attachments.remove(plan, id, &jobs),
                (user, jobs) => self.attachments.keep(plan, id, &jobs, user),
            }
        }
        // A neighbour's unreadable log matters if it is the original of one that goes.
        let original = neighbours.unread.iter().copied().find(|id| doomed.contains_key(*id));
        temp.plan(plan, |name| survivors.user(name).or(neighbours.named_by(name)).or(original));
        self.temp.keep_unread(plan, doomed, &named);
        self.keep_what_damage_hides(plan, doomed, &named, &staying);
        self.keep_unseen_stores(plan);
        self.attachments.clear_lock(plan);
        self.watch(plan, doomed);
    }

    /// Our locks do not stop DSH from forking a session, or another session from naming a file that is to go.
    fn watch(&self, plan: &mut Plan, doomed: &Doomed) {
        for step in plan.steps.iter().filter(|step| step.stage == Stage::Attachments) {
            let files = match step.what {
                What::Temp => view::files_under(&step.place, |_| true),
                _ => vec![step.place.clone()],
            };
            plan.unclaimed.extend(files.iter().map(|file| file.name().into_owned()));
        }
        plan.unguarded.extend(self.home.listed.iter().cloned());
        for (id, session) in &self.home.sessions {
            let goes = doomed.contains_key(id);
            if goes || !plan.unclaimed.is_empty() {
                plan.unguarded.extend(session.folder_stamps.iter().cloned());
                plan.unguarded
                    .extend(session.logs.iter().filter(|_| !goes).map(|log| (log.place.clone(), log.stamp)));
            }
        }
    }

    /// The part of a log that cannot be read may have named whatever no other log does.
    fn keep_what_damage_hides(
        &self,
        plan: &mut Plan,
        doomed: &Doomed,
        named: &References,
        staying: &[(&String, &Session)],
    ) {
        let jobs: Vec<JobId> = named.unread.iter().map(|id| doomed[*id]).collect();
        if jobs.is_empty() {
            return;
        }
        let outputs =
            self.temp.subprocess_logs.iter().map(|file| (file.name().into_owned(), slice::from_ref(file)));
        let attachments =
            self.attachments.by_id.iter().map(|(id, attachment)| (id.clone(), &attachment.places[..]));
        let unclaimed: Vec<_> =
            outputs.chain(attachments).filter(|(name, _)| named.named_by(name).is_none()).collect();
        let survivors = References::read(staying, unclaimed.iter().map(|(name, _)| name.clone()));
        for (name, places) in &unclaimed {
            let Some(users) = survivors.by_name.get(name) else {
                places.iter().for_each(|place| plan.keep(&jobs, Kept::at(place, Why::Unproven)));
                continue;
            };
            // What its fork or its source names may be from the history that they share.
            for (id, user) in named.unread.iter().flat_map(|id| users.iter().map(move |user| (*id, *user))) {
                if copies::share_history(&self.home, id, user) {
                    places
                        .iter()
                        .for_each(|place| plan.keep(&[doomed[id]], Kept::at(place, Why::Shared).by(user)));
                }
            }
        }
    }

    /// The stores that are out of reach or cannot be read.
    fn keep_unseen_stores(&self, plan: &mut Plan) {
        let jobs = open_jobs(plan);
        for moved in &self.layout.moved {
            let path = moved.to.clone().unwrap_or_else(|| moved.patch.place.path());
            plan.keep(&jobs, Kept::at(path.display(), Why::Outside));
        }
        for error in self.stores.unread.iter().chain(&self.unread_indexes) {
            plan.keep_unread(&jobs, error);
        }
        for error in self.layout.unread.iter().chain(&self.attachments.unread) {
            keep_unless_passing(plan, &jobs, error);
        }
        if !self.stores.unread.is_empty() || !self.unread_indexes.is_empty() {
            // Once the logs are gone, only the intent tells a rerun which sub-agents to take out of it.
            plan.jobs
                .iter_mut()
                .for_each(|job| job.stays_open |= job.intent.members.len() > 1 && !job.abandons);
        }
        if !self.unread_indexes.is_empty() || self.layout.hides(Part::Search).is_some() {
            // Only the intent remembers that it is still to be compacted.
            search_index::interrupted_jobs(plan).into_iter().for_each(|job| plan.jobs[job].stays_open = true);
        }
        let links = self.attachments.unread.iter().filter(|error| error.reason == Reason::OutOfScope);
        let moved = self.layout.moved.iter().map(|moved| &moved.patch).chain(links);
        let places: Vec<String> = moved.map(|moved| format!("{}: {}", moved.place, moved.cause)).collect();
        if !places.is_empty() {
            plan.warn(
                WarningCode::StoreMoved,
                format!("Not every store was cleaned. {}.", places.join("; ")),
            );
        }
    }
}
