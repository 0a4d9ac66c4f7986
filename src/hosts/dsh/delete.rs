//! Plans the deletion of sessions.

use super::disk::Disk;
use super::family::Family;
use super::session::{LOCK, Session};
use super::{copies, staged};
use crate::hosts::batch;
use crate::path::Site;
use crate::plan::{Action, Context, Intent, IntentMember, JobId, Plan, Stage};
use crate::view;
use crate::wire::{DeleteRequest, Kept, Refusal, What, Why};

pub(super) fn plan(site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
    let disk = Disk::read(site, &request.caller_edits)?;
    let family = Family::new(&disk, request, context);
    let mut targets: Vec<_> = request.sessions.iter().map(|id| family.target(id)).collect();
    let (mut plan, doomed) = batch::assign(request, context, &mut targets);
    for (job, target) in plan.jobs.iter_mut().zip(&targets).filter(|(job, _)| job.refusal.is_none()) {
        job.intent = intent(&target.members);
        job.resumes = context.intent(&job.session).is_some();
        job.needs_intent = target.members.len() > 1;
        job.can_unlist_early = true;
    }
    disk.plan_leftovers(&mut plan, &doomed, request.unshared_attachments && disk.sees_every_log());
    copies::keep(&mut plan, &disk, &doomed);
    staged::keep(&mut plan, &disk.layout, &disk.home, &doomed);
    for (id, folder) in &disk.home.strangers {
        if doomed.contains_key(id) && view::size(folder) > 0 {
            plan.keep(&[doomed[id]], Kept::at(folder, Why::Unproven));
        }
    }
    for id in batch::children_first(&targets) {
        if let Some(session) = disk.home.sessions.get(id) {
            remove_logs(&mut plan, session, doomed[id]);
        }
    }
    Ok(plan)
}

fn intent(members: &[String]) -> Intent {
    let member = |id: &String| IntentMember { key: id.clone(), ids: vec![id.clone()] };
    Intent { session: members[0].clone(), members: members.iter().map(member).collect(), kept: Vec::new() }
}

pub(super) fn remove_logs(plan: &mut Plan, session: &Session, job: JobId) {
    plan.guards.extend(session.guards());
    plan.basis.extend(session.logs.iter().map(|log| (log.place.clone(), Some(log.stamp))));
    for log in &session.loose_logs {
        plan.remove_file(&[job], Stage::Listing, log, What::Transcript);
    }
    for folder in &session.folders {
        // An older generation would bring the conversation back, and the lock excludes only while it exists.
        let logs = session.logs.iter().map(|log| log.place.name().into_owned());
        let action = Action::RemoveTree { last: logs.chain([LOCK.to_owned()]).collect() };
        plan.add_sized(&[job], Stage::Listing, folder, What::Transcript, view::size(folder), action);
    }
}
