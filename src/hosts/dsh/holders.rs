//! The survivors with a copy that no header leads to.

use super::home::DshHome;
use super::log;
use crate::hosts::kit::*;

/// How much of other logs, compressed, we read only to report who quotes a conversation.
const MENTION_SCAN_BYTES: u64 = 16 << 20;

pub(super) fn find(plan: &mut Plan, home: &DshHome, going: &Going) -> Vec<Holder> {
    let stays = |log: &&Log| log.mark.session().is_some_and(|id| going.job_of(id).is_none());
    let staying: Vec<&Log> = home.inventory.logs.iter().filter(stays).collect();
    let holders =
        [cataloguers(home, going, &staying), cut_off_forks(home, going), quoting(plan, home, going, staying)];
    holders.into_iter().flatten().collect()
}

/// Finds `"<field>":"<id>"`.
fn needles<'a>(field: &str, ids: impl Iterator<Item = (&'a Name, &'a JobId)>) -> Needles<(&'a Name, JobId)> {
    Needles::new(ids.map(|(id, &job)| (format!("\"{field}\":{}", serde_json::Value::from(&**id)), (id, job))))
}

/// Without a header to name its parent, a sub-agent is known by the catalog event that its parent logged.
fn cataloguers(home: &DshHome, going: &Going, staying: &[&Log]) -> Vec<Holder> {
    let headless = going
        .sessions
        .iter()
        .filter(|(id, _)| home.inventory.sessions.get(*id).is_some_and(|it| it.created_at.is_none()));
    let mut holders = Vec::new();
    for ((id, job), marks) in
        Mentions::in_logs(staying.iter().copied(), &needles("childId", headless), &|_| true).by_needle
    {
        for other in marks.iter().filter_map(|mark| mark.session()) {
            let log = home.logs.sessions[&**other].newest_log().zip(home.logs.header(other));
            let is_inherited = log
                .is_some_and(|(log, header)| !log::catalog(log, header).iter().any(|child| **child == **id));
            holders.push(Holder {
                job,
                why: if is_inherited { Why::Fork } else { Why::Parent },
                session: other.clone(),
            });
        }
    }
    holders
}

/// Forks whose line of sources ends at a session that is gone. A fork starts with its source's first event.
fn cut_off_forks(home: &DshHome, going: &Going) -> Vec<Holder> {
    let is_cut_off = |id: &str| {
        home.inventory.sources_of(id).last().is_some_and(|first| home.logs.header(first).is_none())
    };
    let seeks_origin = going.sessions.keys().any(|id| is_cut_off(id));
    let may_be_origin =
        |id: &str| seeks_origin && home.logs.header(id).is_some_and(|header| !header.is_seeded);
    let staying = home.inventory.sessions.keys().filter(|id| going.job_of(id).is_none());
    let staying: Vec<&Name> = staying.filter(|id| is_cut_off(id) || may_be_origin(id)).collect();
    let mut by_event = HashMap::<Vec<u8>, Vec<_>>::new();
    for (id, &job) in going.sessions.iter().filter(|_| !staying.is_empty()) {
        first_event(home, id)
            .into_iter()
            .for_each(|event| by_event.entry(event).or_default().push((id, job)));
    }
    let mut holders = Vec::new();
    for id in staying {
        let why = if is_cut_off(id) { Why::Fork } else { Why::Origin };
        let alike = first_event(home, id).and_then(|event| by_event.get(&event)).into_iter().flatten();
        let copied = alike.filter(|(going, _)| why == Why::Fork || is_cut_off(going));
        holders.extend(copied.map(|&(_, job)| Holder { job, why, session: id.clone() }));
    }
    holders
}

fn first_event(home: &DshHome, id: &str) -> Option<Vec<u8>> {
    const COMPARED_BYTES: usize = 1 << 10;
    let head = view::head(home.logs.sessions.get(id)?.newest_log()?, 16 << 10).ok()?;
    let event = &head[lines::spans(&head).nth(1)?];
    Some(event[..event.len().min(COMPARED_BYTES)].to_vec())
}

fn quoting(plan: &mut Plan, home: &DshHome, going: &Going, mut later: Vec<&Log>) -> Vec<Holder> {
    let with_logs = || going.sessions.iter().filter(|(id, _)| home.logs.sessions.contains_key(&***id));
    let created = with_logs().map(|(id, _)| home.logs.header(id).map_or(0, |header| header.created_at));
    let Some(since) = created.min() else { return Vec::new() };
    later.retain(|log| log.stamp.is_none_or(|stamp| stamp.len > 0 && stamp.modified_ms() >= since));
    if later.iter().filter_map(|log| log.stamp).map(|stamp| stamp.len).sum::<u64>() > MENTION_SCAN_BYTES {
        let message = "Other conversations were not searched for quotes of this one. `find` does that, and so does a search of everything.";
        plan.warn(WarningCode::MentionsUnchecked, message);
        later.retain(|log| log.stamp.is_none());
    }
    let found = Mentions::in_logs(later, &needles("sessionId", with_logs()), &|_| true);
    // The part that cannot be read may be a fork's copy, or a quote. If the disk failed, the engine refuses.
    for (_, error) in found.unread.iter().filter(|(_, error)| !error.may_pass) {
        plan.keep_unread(&plan.open_jobs(), error);
    }
    let quotes =
        found.by_needle.iter().flat_map(|(&(_, job), marks)| marks.iter().map(move |mark| (job, mark)));
    quotes
        .filter_map(|(job, mark)| Some(Holder { job, why: Why::Fork, session: mark.session()?.clone() }))
        .collect()
}
