//! The `viaHost` exchange: the calls that make a running gateway drop a conversation, and what happened meanwhile.

use super::layout::schema::{EVENTS, WORKTREES};
use super::layout::{Key, event, names};
use super::ownership::doomed::Doomed;
use super::ownership::home::OpenClawHome;
use crate::hosts::kit::*;

/// The gateway refuses to delete some main sessions, but it resets them. In files, only one agent's is refused.
fn needs_reset(home: &OpenClawHome, key: &Key) -> bool {
    let in_sqlite = home.listings(key).any(|listing| listing.is_row);
    home.is_main(key) && (in_sqlite || key.agent() == home.default_agent)
}

pub(super) fn calls(home: &OpenClawHome, key: &Key) -> Vec<HostCall> {
    // Without an entry, a reset would create one.
    let Some((entry, request)) = home.entries(key).last().zip(home.asked.request()) else {
        return Vec::new();
    };
    // The gateway's delete would also remove a worktree, with any work in it.
    if !request.remove_worktree && home.entries(key).any(|entry| entry.worktree.is_some()) {
        return Vec::new();
    }
    let call = |method: &str| HostCall {
        method: method.into(),
        params: [("key".into(), key.to_string().into())].into_iter().collect(),
    };
    let mut delete = call("sessions.delete");
    delete.params.insert("deleteTranscript".into(), true.into());
    // Before 2026.7 the gateway rejects a call with these, and its lock is then all that guards the entry.
    if !home.is_before_2026_7() {
        delete.params.extend(entry.id.as_deref().map(|id| ("expectedSessionId".into(), id.into())));
        // Stopping a turn moves the time.
        let time = entry.saved_at.filter(|_| request.if_idle_since.is_some() && !request.stop_active);
        delete.params.extend(time.map(|time| ("expectedSessionUpdatedAt".into(), time.into())));
    }
    if needs_reset(home, key) { vec![call("sessions.reset"), delete] } else { vec![delete] }
}

/// A worktree stays and is listed, unless the gateway removes it.
pub(super) fn report_worktrees(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let (home, mut removed) = (doomed.home, Vec::new());
    let is_asked =
        home.asked.request().is_some_and(|it| it.remove_worktree && it.via_host == Some(ViaHost::Available));
    let removes = is_asked && home.gateway.is_running;
    for &(ref key, job) in &doomed.keys {
        for id in home.entries(key).filter_map(|entry| entry.worktree.as_ref()) {
            let mut path = None;
            if let Some(state) = home.open_state()? {
                state.rows_where(WORKTREES, &["path"], ("id", id), |row| path = row.text(0))?;
            }
            match path.unwrap_or_else(|| home.roots.root.at("worktrees").to_string()) {
                path if removes => removed.push(path),
                path => plan.keep(&[job], Kept::at(path, Why::Worktree)),
            }
        }
    }
    if !removed.is_empty() {
        let message =
            format!("The gateway removes {}, with any work that is not committed.", removed.join(", "));
        plan.warn(WarningCode::RemovesWorktree, message);
    }
    Ok(())
}

/// After the gateway's calls. Its own reset or stop moves a key's time, so that does not always tell.
pub(super) fn was_used(home: &OpenClawHome, key: &Key, saved: &Intent) -> Option<bool> {
    let is_saved =
        |id: &String| saved.members.iter().any(|member| member.ids.contains(id) && *member.key == **key);
    // An id that stays for another conversation is in no intent.
    let is_shared = |id| home.claims_on(None, id).iter().any(|claim| claim.key != *key && claim.is_current());
    let mut ids = home.entries(key).filter_map(|entry| entry.id.as_ref());
    let (request, was_prompted) = (home.asked.request()?, || was_prompted(home, key).unwrap_or(true));
    match home.live.contains_key(key) {
        false => Some(false),
        true if needs_reset(home, key) => Some(was_prompted()),
        true if ids.any(|id| names::is_id(id) && !is_saved(id) && !is_shared(id)) => Some(true),
        true => request.stop_active.then(|| request.if_idle_since.is_some() && was_prompted()),
    }
}

/// Whether the user wrote to it since the intent was saved.
fn was_prompted(home: &OpenClawHome, key: &Key) -> view::Result<bool> {
    let since = home.context.saved_at;
    const EVENT_HEAD: u64 = 1 << 10;
    let mut was_prompted = false;
    let mut read = |event: &[u8]| {
        let time =
            Container::head(event).text("timestamp").and_then(|time| humantime::parse_rfc3339(&time).ok());
        was_prompted |=
            time.is_some_and(|time| epoch_ms(time) >= since) && event::speaker(event) == Some(Speaker::User);
    };
    for file in home.files_of(key).filter(|file| file.role.holds_messages()) {
        if let Some(opened) = view::open(&file.place)?.filter(|opened| opened.stamp.modified_ms() >= since) {
            opened
                .text()
                .and_then(|text| lines::for_each_head(text, EVENT_HEAD, &mut read))
                .at(&file.place)?;
        }
    }
    for place in home.listings(key).filter(|it| it.is_row).map(|it| &it.record) {
        let Some(database) = Database::open(place)? else { continue };
        let ids = home.windows.get(key).into_iter().flatten();
        database.rows_among(EVENTS, &["session_id", "event_json", "event_zstd?"], ids, |row| {
            row.cells().for_each(|cell| read(&view::head_of_cell(cell, EVENT_HEAD)));
        })?;
    }
    Ok(was_prompted)
}
