//! The `viaHost` exchange: the calls that make a running gateway drop a conversation, and what happened meanwhile.

use super::databases::STATE;
use super::doomed::Doomed;
use super::home::Home;
use super::key::Key;
use super::store::File;
use crate::formats::json::Container;
use crate::formats::lines;
use crate::plan::Plan;
use crate::sys;
use crate::view::{self, At, Database};
use crate::wire::{DeleteRequest, HostCall, Kept, WarningCode, Why};

/// Whether the gateway is asked about this conversation. Its delete would also remove a worktree, with any work in it.
pub(super) fn may_call(home: &Home, request: &DeleteRequest, key: &Key) -> bool {
    // A reset would create a missing entry.
    home.live.contains_key(key)
        && (request.remove_worktree || home.entries(key).all(|entry| entry.worktree.is_none()))
}

/// The gateway refuses to delete some main sessions, but it resets them. In files, only one agent's is refused.
pub(super) fn needs_reset(home: &Home, key: &Key) -> bool {
    let in_sqlite = home.listings(key).any(|listing| listing.database().is_some());
    home.is_main(key) && (in_sqlite || key.agent() == home.default_agent)
}

pub(super) fn calls(home: &Home, request: &DeleteRequest, key: &Key) -> Vec<HostCall> {
    let Some(entry) = home.entries(key).last().filter(|_| may_call(home, request, key)) else {
        return Vec::new();
    };
    let call = |method: &str| HostCall {
        method: method.into(),
        params: [("key".into(), key.as_str().into())].into_iter().collect(),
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

/// A worktree stays and is listed, unless the gateway `removes` it.
pub(super) fn report_worktrees(plan: &mut Plan, doomed: &Doomed, removes: bool) -> view::Result<()> {
    let (home, mut removed) = (doomed.home, Vec::new());
    for (key, &job) in &doomed.keys {
        for id in home.entries(key).filter_map(|entry| entry.worktree.as_ref()) {
            let (state, mut path) = (home.in_root(STATE), None);
            if let Some(state) = home.open_database(&state)? {
                state.rows_where("worktrees", &["path"], ("id", id), |row| path = row.text(0))?;
            }
            match path.unwrap_or_else(|| home.site.root.at("worktrees").to_string()) {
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

/// Whether the user wrote to it at or after `since`. Our own reset or stop moves its time too, but writes no prompt.
pub(super) fn was_prompted(home: &Home, key: &Key, files: &[&File], since: u64) -> view::Result<bool> {
    const EVENT_HEAD: u64 = 1 << 10;
    let mut was_prompted = false;
    let mut read = |event: &[u8]| {
        let time =
            Container::head(event).text("timestamp").and_then(|time| humantime::parse_rfc3339(&time).ok());
        was_prompted |=
            time.is_some_and(|time| sys::epoch_ms(time) >= since) && super::first_prompt::is_users(event);
    };
    for file in files.iter().filter(|file| file.role.holds_messages()) {
        if let Some((text, stamp)) =
            view::open(&file.place)?.filter(|(_, stamp)| stamp.modified_ms() >= since)
        {
            view::decoded(text, stamp.len)
                .and_then(|text| lines::for_each_head(text, EVENT_HEAD, &mut read))
                .at(&file.place)?;
        }
    }
    for place in home.listings(key).filter_map(|listing| listing.database()) {
        let Some(database) = Database::open(place)? else { continue };
        let ids = home.windows.get(key).into_iter().flatten();
        database.rows_among(
            "transcript_events",
            &["event_json", "event_zstd?"],
            ("session_id", ids),
            |row| {
                read(&super::first_prompt::event_in(row));
            },
        )?;
    }
    Ok(was_prompted)
}
