//! Plans the deletion of sessions.

use std::collections::{HashMap, HashSet};
use std::slice;

use super::attachments::{Attachments, hash_of};
use super::home::{Home, LOCK, Session};
use super::patches::Moved;
use super::references::{self, References};
use super::search_index::{self, SearchIndex};
use super::stores::{self, Stores};
use super::temp::TempFiles;
use super::{Doomed, copies, ids, log, staged};
use crate::hosts::batch::{self, Target};
use crate::path::Site;
use crate::plan::{Action, Context, Intent, IntentMember, JobId, Plan, Stage};
use crate::view::{self, Trail};
use crate::wire::{CallerStore, DeleteRequest, Kept, Reason, Refusal, WarningCode, What, Why};

/// All that a plan is made from.
pub(super) struct Disk {
    pub home: Home,
    pub stores: Stores,
    pub indexes: Vec<SearchIndex>,
    pub attachments: Attachments,
    pub temp: TempFiles,
    pub moved: Moved,
}

pub(super) fn plan(site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
    let disk = Disk::read(site, &request.caller_edits)?;
    let family = Family { site, disk: &disk, subagents: disk.home.subagents(), context };
    let live: HashSet<&String> = request.live_sessions.iter().collect();
    let targets: Vec<_> = request.sessions.iter().map(|id| family.target(id, request, &live)).collect();
    let (mut plan, doomed) = batch::assign(request, &targets);
    for (job, target) in plan.jobs.iter_mut().zip(&targets).filter(|(job, _)| job.refusal.is_none()) {
        job.intent = intent(&target.members);
        job.resumes = context.intent(&job.session).is_some();
        job.needs_intent = target.members.len() > 1;
        job.can_unlist_early = true;
    }
    // Logs that we cannot see may use any attachment.
    let unshared_attachments = request.unshared_attachments && disk.moved.logs.is_none();
    disk.plan_leftovers(&mut plan, &doomed, unshared_attachments)?;
    copies::keep(&mut plan, site, &disk, &doomed);
    staged::keep(&mut plan, &site.root, &disk.home, &doomed)?;
    for id in targets
        .iter()
        .filter(|target| target.refusal.is_none())
        .flat_map(|target| target.members.iter().rev())
    {
        disk.home
            .sessions
            .get(id)
            .into_iter()
            .for_each(|session| remove_logs(&mut plan, session, doomed[id]));
    }
    Ok(plan)
}

fn intent(members: &[String]) -> Intent {
    let member = |id: &String| IntentMember { key: id.clone(), ids: vec![id.clone()] };
    Intent { session: members[0].clone(), members: members.iter().map(member).collect() }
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

struct Family<'a> {
    site: &'a Site,
    disk: &'a Disk,
    subagents: HashMap<&'a str, Vec<&'a str>>,
    context: &'a Context,
}

impl Family<'_> {
    fn target(&self, id: &str, request: &DeleteRequest, live: &HashSet<&String>) -> Target<String> {
        let Disk { home, stores, indexes, .. } = self.disk;
        let has_log = home.sessions.contains_key(id);
        let is_known = has_log
            || stores.mention(id)
            || indexes.iter().any(|index| index.ids.contains(id))
            || self.context.intent(id).is_some();
        if id.is_empty() || (ids::looks_like_path(id) && !is_known) {
            return Target::invalid(format!("{id:?} is not a DSH session id. Use an id that `list` gives."));
        }
        let members =
            batch::tree(id.to_owned(), |id| if request.cascade { self.children(id) } else { Vec::new() });
        let refusal = members.iter().find_map(|id| {
            if live.contains(id) {
                return Some(batch::active(id, "the caller has it open"));
            }
            let session = home.sessions.get(id)?;
            let link = session.obstacle.clone().filter(|obstacle| obstacle.reason == Reason::OutOfScope);
            let writer =
                || session.writer(&mut Trail::default(), self.context).filter(|_| !request.assume_idle);
            (link.map(Refusal::from))
                .or_else(|| writer().map(|sign| batch::active(id, sign)))
                .or_else(|| batch::changed(request, id, || session.used_at(&mut Trail::default())))
        });
        Target {
            members,
            refusal: refusal.or_else(|| (is_known && !has_log).then(|| self.disk.moved.refusal())?),
        }
    }

    fn children(&self, id: &str) -> Vec<String> {
        let sessions = &self.disk.home.sessions;
        // A disk that ignores case would hand over the checkpoint of another id.
        let has_checkpoint = self.disk.stores.checkpoints.contains_key(id);
        let catalog = has_checkpoint
            .then(|| stores::checkpoint(&mut Trail::default(), &self.site.root, id, stores::catalog));
        let mut recorded = catalog.flatten().unwrap_or_default();
        if let Some((log, header)) =
            sessions.get(id).and_then(|session| session.newest_log().zip(session.header.as_ref()))
        {
            recorded.extend(log::catalog(log, header));
        }
        recorded.extend(
            self.context
                .intent(id)
                .into_iter()
                .flat_map(|intent| &intent.members)
                .map(|member| member.key.clone()),
        );
        // A sound header has the last word. The parent's records only stand in for one that is damaged or gone.
        recorded.retain(|child| match sessions.get(child) {
            Some(session) => session.header.is_none(),
            None => {
                self.disk.stores.mention(child)
                    || self.disk.indexes.iter().any(|index| index.ids.contains(child))
            }
        });
        self.subagents.get(id).into_iter().flatten().map(|&child| child.to_owned()).chain(recorded).collect()
    }
}

pub(super) fn remove_logs(plan: &mut Plan, session: &Session, job: JobId) {
    plan.guards.extend(session.guards());
    plan.basis.extend(session.logs.iter().map(|log| (log.place.clone(), Some(log.stamp))));
    for log in &session.loose_logs {
        plan.add_sized(&[job], Stage::Listing, log, What::Transcript, view::size(log), Action::RemoveFile);
    }
    for folder in &session.folders {
        // An older generation would bring the conversation back, and the lock excludes only while it exists.
        let logs = session.logs.iter().map(|log| log.place.name().into_owned());
        let last = logs.chain([LOCK.to_owned()]).collect();
        plan.add_sized(
            &[job],
            Stage::Listing,
            folder,
            What::Transcript,
            view::size(folder),
            Action::RemoveTree { last },
        );
    }
}
