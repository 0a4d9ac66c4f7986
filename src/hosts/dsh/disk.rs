//! Reads a home with all its stores, and plans what a session leaves outside its own folder.

use std::slice;

use super::Doomed;
use super::attachments::{Attachments, hash_of};
use super::home::Home;
use super::patches::Moved;
use super::references::{self, References};
use super::search_index::{self, SearchIndex};
use super::session::Session;
use super::stores::Stores;
use super::temp::TempFiles;
use crate::path::Site;
use crate::plan::{JobId, Plan};
use crate::view;
use crate::wire::{CallerStore, Kept, WarningCode, Why};

/// All that a plan is made from.
pub(super) struct Disk {
    pub home: Home,
    pub stores: Stores,
    pub indexes: Vec<SearchIndex>,
    pub attachments: Attachments,
    pub temp: TempFiles,
    pub moved: Moved,
}

impl Disk {
    pub(super) fn read(site: &Site, caller_edits: &[CallerStore]) -> view::Result<Self> {
        let stores = Stores::read(&site.root, caller_edits)?;
        let indexes = search_index::read(site)?;
        let attachments = Attachments::read(&site.root)?;
        let temp = TempFiles::read(site);
        // Last, or the records of a session that a running DSH has just begun would seem to have no log.
        let home = Home::read_whole(site)?;
        let moved = Moved::read(site, &home);
        Ok(Self { home, stores, indexes, attachments, temp, moved })
    }

    /// Whether a store or a search index names this id.
    pub(super) fn has_records_of(&self, id: &str) -> bool {
        self.stores.mention(id) || self.indexes.iter().any(|index| index.ids.contains(id))
    }

    /// Everything of the doomed sessions but their logs.
    pub(super) fn plan_leftovers(
        &self,
        plan: &mut Plan,
        doomed: &Doomed,
        unshared_attachments: bool,
    ) -> view::Result<()> {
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
        temp.plan(plan, |name| survivors.user(name).or(neighbours.named_by(name)));
        for id in attachments {
            match (survivors.user(hash_of(id)), named.jobs(id, doomed)) {
                (None, jobs) if unshared_attachments => self.attachments.remove(plan, id, &jobs),
                (user, jobs) => self.attachments.keep(plan, id, &jobs, user),
            }
        }
        self.keep_what_damage_hides(plan, doomed, &named, &staying);
        self.warn_of_moved_stores(plan);
        self.attachments.clear_lock(plan)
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
        for (_, places) in unclaimed.iter().filter(|(name, _)| survivors.named_by(name).is_none()) {
            places.iter().for_each(|place| plan.keep(&jobs, Kept::at(place, Why::Unproven)));
        }
    }

    /// Not under `kept`: all that we could list is a patch or a link, which the user must not remove.
    fn warn_of_moved_stores(&self, plan: &mut Plan) {
        let places: Vec<String> = self
            .moved
            .all()
            .chain(&self.attachments.links)
            .map(|moved| format!("{}: {}", moved.place, moved.cause))
            .collect();
        if !places.is_empty() {
            plan.warn(
                WarningCode::StoreMoved,
                format!("Not every store was cleaned. {}.", places.join("; ")),
            );
        }
    }
}
