//! Plans a sweep. DSH has no delete of its own, so only our intent record proves that a session was deleted.

use std::collections::BTreeSet;
use std::time::Duration;

use super::attachments::{UPLOADS, hash_of};
use super::disk::Disk;
use super::layout::Part;
use super::references::References;
use super::{Doomed, delete, staged};
use crate::path::Site;
use crate::plan::{Context, Job, Plan, SWEEP_REST, Stage, is_abandoned_copy};
use crate::view::{self, Trail};
use crate::wire::{Kept, Reason, Refusal, What, Why};

/// A running DSH may be about to send an upload that no log names yet.
const UPLOAD_GRACE: Duration = Duration::from_secs(3600);

pub(super) fn plan(site: &Site, orphans: bool, context: &Context) -> Result<Plan, Refusal> {
    let disk = Disk::read(site, &[])?;
    disk.layout.refusal().map_or(Ok(()), Err)?;
    let bold = plan_with(site, &disk, context, true)?;
    if orphans {
        disk.layout.unread.first().cloned().map_or(Ok(()), Err)?;
        // A patch that we cannot see, or a disk that is not mounted, would make an orphan of everything.
        if !disk.home.has_projects && !disk.layout.has_other_logs() && !bold.steps.is_empty() {
            return Err(no_logs(site));
        }
        return Ok(bold);
    }
    let mut plan = plan_with(site, &disk, context, false)?;
    plan.keep_difference(SWEEP_REST, &bold);
    Ok(plan)
}

fn no_logs(site: &Site) -> Refusal {
    let message = format!(
        "{} holds no project, so the logs may be elsewhere. Nothing was changed. Name their folder in \
         `extraRoots`, or this one if they are really gone.",
        site.root.at("sessions")
    );
    Refusal::new(Reason::UnreadableStore, message)
}

fn plan_with(site: &Site, disk: &Disk, context: &Context, orphans: bool) -> view::Result<Plan> {
    let has_log = |id: &String| {
        disk.home
            .sessions
            .get(id)
            .is_some_and(|session| !session.logs.is_empty() || session.obstacle.is_some())
    };
    let stored = disk.stores.shared.iter().flat_map(|(.., ids)| ids).chain(disk.stores.checkpoints.keys());
    let logless: BTreeSet<&String> =
        stored.chain(disk.indexes.iter().flat_map(|index| &index.ids)).filter(|id| !has_log(id)).collect();

    let mut plan = Plan { jobs: vec![Job::for_sweep(context)], ..Plan::default() };
    let mut doomed = Doomed::new();
    for intent in context.unfinished_deletes() {
        // With a log left, the user may have gone on with that chat: the intent is dropped.
        let abandons = intent.members.iter().any(|member| has_log(&member.key));
        if !abandons {
            doomed.extend(intent.members.iter().map(|member| (member.key.clone(), plan.jobs.len())));
        }
        plan.jobs.push(Job { intent: intent.clone(), resumes: !abandons, abandons, ..Job::default() });
    }
    let unproven: Doomed = logless
        .into_iter()
        .filter(|id| !doomed.contains_key(*id))
        .map(|id| (id.clone(), SWEEP_REST))
        .collect();
    if orphans {
        doomed.extend(unproven);
        // An attachment that DSH touched under an earlier plan is in use, however old it looks.
        remove_unused_attachments(&mut plan, disk, disk.sees_every_log() && context.changed.is_empty());
    } else {
        disk.stores.plan(&mut plan, &unproven, true);
        // Only while the checkpoint is there, since an id stays in the workspace and would count in every sweep.
        let mut cached = unproven.clone();
        cached.retain(|id, _| disk.stores.checkpoints.contains_key(id));
        for index in &disk.indexes {
            index.plan(&mut plan, &unproven);
            index.clear_dropped_rows(&mut plan, &cached);
        }
    }
    disk.plan_leftovers(&mut plan, &doomed, false);

    for (id, session) in disk.home.sessions.iter().filter(|(id, _)| doomed.contains_key(*id)) {
        if doomed[id] != SWEEP_REST && session.writer(&mut Trail::default(), context).is_none() {
            delete::remove_logs(&mut plan, session, doomed[id]);
        }
    }
    staged::sweep(&mut plan, &disk.layout)?;
    let uploads = site.root.at(UPLOADS).split().map(|(folder, _)| folder);
    for folder in disk.layout.places(Part::Storages).chain(&uploads) {
        // A folder that cannot be listed is reported with its stores.
        for temp in view::places_in(folder, |entry| is_abandoned_copy(&entry.text())).unwrap_or_default() {
            plan.remove_file(&[SWEEP_REST], Stage::Text, &temp, What::Temp);
        }
    }
    Ok(plan)
}

fn remove_unused_attachments(plan: &mut Plan, disk: &Disk, is_certain: bool) {
    let sessions: Vec<_> = disk.home.sessions.iter().collect();
    let used = References::read(&sessions, disk.attachments.by_id.keys().map(|id| hash_of(id).to_owned()));
    for (id, attachment) in disk.attachments.by_id.iter().filter(|(id, _)| used.user(hash_of(id)).is_none()) {
        let is_settled = |place| {
            view::stamp(place).is_ok_and(|stamp| stamp.is_none_or(|stamp| stamp.age() > UPLOAD_GRACE))
        };
        if is_certain && attachment.places.iter().all(is_settled) {
            disk.attachments.remove(plan, id, &[SWEEP_REST]);
        } else {
            attachment
                .places
                .iter()
                .for_each(|place| plan.keep(&[SWEEP_REST], Kept::at(place, Why::Unproven)));
        }
    }
}
