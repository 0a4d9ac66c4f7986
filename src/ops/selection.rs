//! Which conversations a `list` request selects. Each filter only narrows.

use std::collections::{HashMap, HashSet};

use super::trees;
use crate::inventory::{Home, Name, Session};
use crate::path::Place;
use crate::wire::{Kind, ListRequest, SessionInfo};
use crate::{sys, view};

/// `sessions` are newest first.
pub(super) fn narrow(sessions: &mut Vec<SessionInfo>, home: &dyn Home, request: &ListRequest) {
    sessions.retain(|it| {
        request.kinds.as_ref().is_none_or(|kinds| kinds.contains(&it.kind))
            && is_agents(request, it)
            && request.channel.as_ref().is_none_or(|channel| home.address(&it.session).is_on(channel))
            && request.peer.as_ref().is_none_or(|peer| is_peers(home, it, peer))
    });
    if let Some(folder) = request.project.as_deref().map(Place::read_only) {
        let mut is_it = HashMap::new();
        let is_same =
            |project: &String| view::is_same_folder(&folder, &sys::usual_spelling(project.as_ref()));
        sessions
            .retain(|it| it.project.clone().is_some_and(|it| *is_it.entry(it).or_insert_with_key(is_same)));
    }
    let spared = spared(sessions, home, request.keep_last.unwrap_or(0));
    sessions.retain(|it| {
        !spared.contains(&*it.session) && request.idle_since.is_none_or(|since| it.updated_at <= since)
    });
}

/// Those that may have the peer's messages among others'. A main chat remembers only the last peer that it had.
pub(super) fn shared(sessions: &[SessionInfo], home: &dyn Home, request: &ListRequest) -> Vec<String> {
    let Some(peer) = &request.peer else { return Vec::new() };
    let has_others_too = |it: &SessionInfo| {
        let address = home.address(&it.session);
        let is_on_channel = request.channel.as_ref().is_none_or(|channel| address.is_on(channel));
        if address.is_with(peer) {
            address.spans_channels && !is_on_channel
        } else {
            matches!(it.kind, Kind::Chat | Kind::Fork) && address.last_sent_to(peer) && is_on_channel
        }
    };
    let shared =
        sessions.iter().filter(|it| is_agents(request, it) && (it.kind == Kind::Main || has_others_too(it)));
    shared.map(|it| it.session.clone()).collect()
}

fn is_agents(request: &ListRequest, session: &SessionInfo) -> bool {
    let is_own = |agent: &String| session.agent.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(agent));
    request.agent.as_ref().is_none_or(is_own)
}

fn is_peers(home: &dyn Home, session: &SessionInfo, peer: &str) -> bool {
    session.kind != Kind::Main && home.address(&session.session).is_with(peer)
}

/// Each agent's newest with their sub-agents, and all above them, which would take them along.
fn spared(sessions: &[SessionInfo], home: &dyn Home, newest: u32) -> HashSet<Name> {
    let (mut seen, mut spared) = (HashMap::<_, u32>::new(), HashSet::new());
    let parent = |name: &Name| home.inventory().sessions.get(name).and_then(Session::goes_with).cloned();
    let mut tops = HashSet::new();
    for session in sessions {
        let count = seen.entry(&session.agent).or_default();
        *count += 1;
        if *count <= newest {
            let above = |name: &Name| Vec::from_iter(parent(name).filter(|it| !spared.contains(it)));
            spared.extend(trees::tree(session.session.as_str().into(), above));
            tops.insert(&*session.session);
        }
    }
    for session in sessions.iter().filter(|it| it.kind == Kind::Subagent && !tops.is_empty()) {
        let line = trees::tree(session.session.as_str().into(), |name: &Name| Vec::from_iter(parent(name)));
        if line.iter().any(|name| tops.contains(&**name)) {
            spared.extend(line);
        }
    }
    spared
}
