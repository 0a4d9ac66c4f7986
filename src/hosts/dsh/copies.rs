//! The surviving conversations that hold a copy: forks, a sub-agent's parent, and those that quote it.

use std::collections::HashMap;

use super::disk::Disk;
use super::home::Home;
use super::log::Header;
use super::references::{self, References};
use super::session::Session;
use super::{Doomed, stores};
use crate::formats::lines;
use crate::hosts::batch;
use crate::path::Site;
use crate::plan::{JobId, Plan};
use crate::view;
use crate::wire::{Kept, WarningCode, Why};

/// How much of other logs, compressed, we read only to report who quotes a conversation.
const MENTION_SCAN_BYTES: u64 = 16 << 20;

/// The job whose text was copied, why, and the session that has the copy.
type Holder = (JobId, Why, String);

/// Lists each holder's log, and the checkpoint and search rows that repeat that log.
pub(super) fn keep(plan: &mut Plan, site: &Site, disk: &Disk, doomed: &Doomed) {
    let holders =
        [relatives(&disk.home, doomed), cut_off_forks(&disk.home, doomed), quoting(plan, &disk.home, doomed)]
            .concat();
    for (job, why, id) in holders.into_iter().filter(|(_, _, id)| !doomed.contains_key(id)) {
        let Some(session) = disk.home.sessions.get(&id) else { continue };
        let checkpoint =
            stores::checkpoint_file(&site.root, &id).filter(|file| matches!(view::exists(file), Ok(true)));
        let indexes = disk.indexes.iter().filter(|index| index.ids.contains(&id)).map(|index| &index.place);
        for place in session.place().into_iter().chain(&checkpoint).chain(indexes) {
            plan.keep(&[job], Kept::at(place, why).by(&id));
        }
    }
}

fn relatives(home: &Home, doomed: &Doomed) -> Vec<Holder> {
    let [going, staying] = references::split(home, doomed).map(|sessions| {
        sessions.into_iter().filter_map(|(id, session)| Some((id, session.header.as_ref()?)))
    });
    let subagents: Vec<(&String, &Header)> = going.filter(|(_, header)| header.is_subagent).collect();
    let mut holders = Vec::new();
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
    let [going, mut forks] = references::split(home, doomed);
    forks.retain(|(id, _)| is_cut_off(id));
    if forks.is_empty() {
        return Vec::new();
    }
    let mut sources = HashMap::<Vec<u8>, Vec<JobId>>::new();
    for (id, session) in going {
        if let Some(event) = first_event(session) {
            sources.entry(event).or_default().push(doomed[id]);
        }
    }
    let mut holders = Vec::new();
    for (id, fork) in forks {
        let jobs = first_event(fork).and_then(|event| sources.get(&event));
        holders.extend(jobs.into_iter().flatten().map(|&job| (job, Why::Fork, id.clone())));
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
    later.retain(|(_, session)| session.logs.iter().any(|log| log.stamp.modified_ms() >= since));
    let size: u64 = later.iter().flat_map(|(_, session)| &session.logs).map(|log| log.stamp.len).sum();
    if size > MENTION_SCAN_BYTES {
        let message = "Other conversations were not searched for quotes of this one. `find` does that.";
        plan.warn(WarningCode::MentionsUnchecked, message);
        return Vec::new();
    }
    let quote = |id: &str| format!("\"sessionId\":{}", serde_json::Value::from(id));
    let found = References::read(&later, going.iter().map(|(id, _)| quote(id)));
    let mut holders = Vec::new();
    for (id, _) in going {
        let others = found.by_name.get(&quote(id)).into_iter().flatten();
        holders.extend(others.map(|other| (doomed[id], Why::Fork, other.to_string())));
    }
    holders
}
