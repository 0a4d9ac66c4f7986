//! The surviving conversations that hold a copy: forks, a fork's source, a sub-agent's parent, and those that quote it.

use std::collections::HashMap;

use super::disk::Disk;
use super::home::Home;
use super::log::{self, Header};
use super::references::{self, References};
use super::session::Session;
use super::{Doomed, keep_unless_passing, open_jobs};
use crate::formats::lines;
use crate::hosts::batch;
use crate::plan::{JobId, Plan};
use crate::view::{self, Unreadable};
use crate::wire::{Kept, WarningCode, Why};

/// How much of other logs, compressed, we read only to report who quotes a conversation.
const MENTION_SCAN_BYTES: u64 = 16 << 20;

/// The job whose text was copied, why, and the session that has the copy.
type Holder = (JobId, Why, String);

/// Lists each holder's log, and the checkpoint and search rows that repeat that log.
pub(super) fn keep(plan: &mut Plan, disk: &Disk, doomed: &Doomed) {
    let home = &disk.home;
    let holders = [
        relatives(home, doomed),
        cataloguers(disk, doomed),
        cut_off_forks(home, doomed),
        quoting(plan, home, doomed),
    ]
    .concat();
    for (job, why, id) in holders.into_iter().filter(|(_, _, id)| !doomed.contains_key(id)) {
        let Some(session) = disk.home.sessions.get(&id) else { continue };
        let checkpoints = disk.stores.checkpoints.get(&id).into_iter().flatten();
        let indexes = disk.indexes.iter().filter(|index| index.ids.contains(&id)).map(|index| &index.place);
        for place in session.place().into_iter().chain(checkpoints).chain(indexes) {
            plan.keep(&[job], Kept::at(place, why).by(&id));
        }
    }
}

fn relatives(home: &Home, doomed: &Doomed) -> Vec<Holder> {
    let [going, staying] = references::split(home, doomed).map(|sessions| {
        sessions.into_iter().filter_map(|(id, session)| Some((id, session.header.as_ref()?)))
    });
    let (subagents, others): (Vec<(&String, &Header)>, Vec<_>) =
        going.partition(|(_, header)| header.is_subagent);
    let mut holders = Vec::new();
    for (id, header) in subagents.iter().filter(|(_, header)| header.is_seeded).chain(&others) {
        let sources = header.parent.iter().flat_map(|parent| line_of_sources(home, parent));
        // A sub-agent's first source is listed as its parent.
        holders
            .extend(sources.skip(header.is_subagent.into()).map(|source| (doomed[*id], Why::Origin, source)));
    }
    for (id, header) in &subagents {
        holders.extend(header.parent.clone().map(|parent| (doomed[*id], Why::Parent, parent)));
    }
    for (id, own) in staying {
        let Some(parent) = &own.parent else { continue };
        if own.is_subagent && !own.is_seeded {
            holders.extend(doomed.get(parent).map(|&job| (job, Why::Shared, id.clone())));
            continue;
        }
        let sources = line_of_sources(home, parent);
        // It also inherited the task and result of each sub-agent that a source had by then.
        let inherited = subagents.iter().filter(|(_, child)| {
            child.created_at <= own.created_at && child.parent.as_ref().is_some_and(|it| sources.contains(it))
        });
        let copied = sources.iter().chain(inherited.map(|(child, _)| *child));
        holders.extend(copied.filter_map(|source| Some((*doomed.get(source)?, Why::Fork, id.clone()))));
    }
    holders
}

/// Without a header to name its parent, a sub-agent is known by the catalog event that its parent logged.
fn cataloguers(disk: &Disk, doomed: &Doomed) -> Vec<Holder> {
    let home = &disk.home;
    let is_known = |id: &str| home.sessions.contains_key(id) || disk.has_records_of(id);
    let headless = doomed.iter().filter(|(id, _)| home.header(id).is_none() && is_known(id));
    let entry = |id: &str| format!("\"childId\":{}", serde_json::Value::from(id));
    let [_, staying] = references::split(home, doomed);
    let found = References::read(&staying, headless.clone().map(|(id, _)| entry(id)));
    let mut holders = Vec::new();
    for (id, &job) in headless {
        for &other in found.by_name.get(&entry(id)).into_iter().flatten() {
            let log = home.sessions[other].newest_log().zip(home.header(other));
            let is_inherited = log.is_some_and(|(log, header)| !log::catalog(log, header).contains(id));
            holders.push((job, if is_inherited { Why::Fork } else { Why::Parent }, other.to_owned()));
        }
    }
    holders
}

/// Whether one of the two began as a copy of the other.
pub(super) fn share_history(home: &Home, one: &str, other: &str) -> bool {
    let descends = |fork, source: &str| line_of_sources(home, fork).iter().any(|id| id == source);
    descends(one, other) || descends(other, one)
}

/// This session, the one that it began as a copy of, and so on.
fn line_of_sources(home: &Home, id: &str) -> Vec<String> {
    batch::tree(id.to_owned(), |id| home.header(id).filter(|header| header.is_seeded)?.parent.clone())
}

/// Forks whose line of parents ends at a session that is gone. A fork starts with its source's first event.
fn cut_off_forks(home: &Home, doomed: &Doomed) -> Vec<Holder> {
    let is_cut_off = |id: &String| {
        let line = line_of_sources(home, id);
        line[1..].last().is_some_and(|first| home.header(first).is_none())
    };
    let [going, mut staying] = references::split(home, doomed);
    let seeks_origin = going.iter().any(|(id, _)| is_cut_off(id));
    let may_be_origin = |id: &str| seeks_origin && home.header(id).is_some_and(|header| !header.is_seeded);
    staying.retain(|(id, _)| is_cut_off(id) || may_be_origin(id));
    if staying.is_empty() {
        return Vec::new();
    }
    let mut by_event = HashMap::<Vec<u8>, Vec<&String>>::new();
    for (id, session) in going {
        if let Some(event) = first_event(session) {
            by_event.entry(event).or_default().push(id);
        }
    }
    let mut holders = Vec::new();
    for (id, session) in staying {
        let why = if is_cut_off(id) { Why::Fork } else { Why::Origin };
        let alike = first_event(session).and_then(|event| by_event.get(&event)).into_iter().flatten();
        let copied = alike.filter(|going| why == Why::Fork || is_cut_off(going));
        holders.extend(copied.map(|&going| (doomed[going], why, id.clone())));
    }
    holders
}

fn first_event(session: &Session) -> Option<Vec<u8>> {
    const COMPARED_BYTES: usize = 1 << 10;
    let head = view::head(session.newest_log()?, 16 << 10).ok()?;
    let event = &head[lines::spans(&head).nth(1)?];
    Some(event[..event.len().min(COMPARED_BYTES)].to_vec())
}

fn quoting(plan: &mut Plan, home: &Home, doomed: &Doomed) -> Vec<Holder> {
    let [going, mut later] = references::split(home, doomed);
    let created = going.iter().map(|(_, session)| session.header.as_ref().map_or(0, |it| it.created_at));
    let Some(since) = created.min() else { return Vec::new() };
    let jobs = open_jobs(plan);
    for obstacle in later.iter().filter_map(|(_, session)| session.obstacle.as_ref()) {
        keep_unless_passing(plan, &jobs, obstacle);
    }
    later.retain(|(_, session)| session.logs.iter().any(|log| log.stamp.modified_ms() >= since));
    let size: u64 = later.iter().flat_map(|(_, session)| &session.logs).map(|log| log.stamp.len).sum();
    if size > MENTION_SCAN_BYTES {
        let message = "Other conversations were not searched for quotes of this one. `find` does that.";
        plan.warn(WarningCode::MentionsUnchecked, message);
        return Vec::new();
    }
    let quote = |id: &str| format!("\"sessionId\":{}", serde_json::Value::from(id));
    let found = References::read(&later, going.iter().map(|(id, _)| quote(id)));
    // The part that cannot be read may be a fork's copy, or a quote.
    for log in found.damaged.iter().filter(|log| log.stamp.len > 0) {
        keep_unless_passing(plan, &jobs, &Unreadable::new(&log.place, "it is damaged"));
    }
    let mut holders = Vec::new();
    for (id, _) in going {
        let others = found.by_name.get(&quote(id)).into_iter().flatten();
        holders.extend(others.map(|other| (doomed[id], Why::Fork, other.to_string())));
    }
    holders
}
