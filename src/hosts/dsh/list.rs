//! Lists sessions.

use std::collections::HashMap;

use super::home::Home;
use super::layout::{Layout, Part};
use super::session::Session;
use super::{log, stores};
use crate::hosts::{batch, title};
use crate::parallel;
use crate::path::Site;
use crate::plan::Context;
use crate::view::{Trail, Unreadable};
use crate::wire::{Kind, SessionInfo};

pub(super) fn list(site: &Site) -> (Vec<SessionInfo>, Vec<Unreadable>) {
    let layout = Layout::read(site);
    let home = Home::read(site, &layout);
    // DSH ignores a folder without a log.
    let sessions: Vec<_> = home.sessions.iter().filter(|(_, session)| !session.logs.is_empty()).collect();
    let mut infos =
        parallel::map_with(&sessions, |trails, (id, session)| describe(trails, &layout, id, session));

    let own: HashMap<&str, _> = sessions
        .iter()
        .zip(&infos)
        .map(|((id, _), info)| (id.as_str(), (info.updated_at, info.active)))
        .collect();
    let subagents = home.subagents();
    let children = |id: &&str| subagents.get(*id).cloned().unwrap_or_default();
    let own_of = |id: &&str| own.get(*id).copied().unwrap_or_default();
    let used_at = batch::greatest_in_trees(own.keys().copied(), children, |id| own_of(id).0);
    let is_active = batch::greatest_in_trees(own.keys().copied(), children, |id| own_of(id).1);
    for ((id, _), info) in sessions.iter().zip(&mut infos) {
        (info.updated_at, info.active) = (used_at[id.as_str()], is_active[id.as_str()]);
    }

    let damaged = home.sessions.values().filter_map(|session| {
        let headerless = || {
            Some(Unreadable::new(
                session.newest_log().filter(|_| session.header.is_none())?,
                "its header is damaged",
            ))
        };
        session.obstacle.clone().or_else(headerless)
    });
    let hidden = home.unreadable.iter().chain(layout.hides(Part::Logs)).chain(&layout.unread);
    (infos, hidden.cloned().chain(damaged).collect())
}

fn describe(
    [logs, checkpoints]: &mut [Trail; 2],
    layout: &Layout,
    id: &str,
    session: &Session,
) -> SessionInfo {
    let header = session.header.as_ref();
    let cached = stores::checkpoint(checkpoints, layout, id, |rows| {
        rows.nested("title")
            .text("val")
            .or_else(|| rows.nested("titleInput").nested("val").nested("first").text("text"))
    });
    let checkpoint_bytes: u64 =
        stores::checkpoint_files(layout, id).filter_map(|file| checkpoints.file_size(&file).ok()?).sum();
    SessionInfo {
        session: id.into(),
        title: cached.unwrap_or_else(|| session.newest_log().and_then(log::title)).as_deref().and_then(title),
        kind: match header {
            Some(header) if header.is_subagent => Kind::Subagent,
            Some(header) if header.parent.is_some() => Kind::Fork,
            _ => Kind::Chat,
        },
        parent: header.and_then(|header| header.parent.clone()),
        agent: None,
        updated_at: session.used_at(logs),
        bytes: session.logs.iter().map(|log| log.stamp.len).sum::<u64>() + checkpoint_bytes,
        active: session.writer(logs, &Context::default()).is_some(),
    }
}
