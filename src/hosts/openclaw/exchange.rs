//! The `viaHost` exchange: the calls that make a running gateway drop a conversation, and what happened meanwhile.

use super::layout::schema::{EVENTS, WORKTREES};
use super::layout::{Key, event, names};
use super::ownership::doomed::Doomed;
use super::ownership::home::OpenClawHome;
use super::reset_note;
use crate::hosts::kit::*;

/// The gateway refuses to delete some main sessions, but it resets them. In files, only one agent's is refused.
fn needs_reset(home: &OpenClawHome, key: &Key) -> bool {
    let in_sqlite = home.listings(key).any(|listing| listing.is_row);
    home.is_main(key) && (in_sqlite || key.agent() == home.default_agent)
}

fn is_reset(home: &OpenClawHome, key: &Key) -> bool {
    needs_reset(home, key) && !reset_note::would_stay(home, key)
}

fn call<const N: usize>(method: &str, params: [(&str, &str); N]) -> HostCall {
    let params = params.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    HostCall { method: method.into(), params }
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
    if needs_reset(home, key) && !is_reset(home, key) {
        return Vec::new();
    }
    let call = |method: &str| call(method, [("key", key)]);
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

/// Whether the gateway has itself deleted each of these, or is about to. One before 2026.7 remembers even then.
pub(super) fn drops_all(home: &OpenClawHome, doomed: &Doomed) -> bool {
    let mut live =
        doomed.keys.iter().map(|(key, _)| key).filter(|key| home.live.contains_key(*key)).peekable();
    !home.is_before_2026_7()
        && match home.asked.request().and_then(|request| request.via_host) {
            Some(ViaHost::Done) => live.peek().is_none(),
            Some(ViaHost::Available) => {
                live.peek().is_some()
                    && live.all(|key| !needs_reset(home, key) && !calls(home, key).is_empty())
            }
            None => false,
        }
}

/// In the second pass, for what the resets among those calls have set off.
pub(super) fn wait_for_hooks(plan: &mut Plan, doomed: &Doomed) {
    let home = doomed.home;
    let is_second = home.asked.request().is_some_and(|it| it.via_host == Some(ViaHost::Done) && !it.dry_run);
    let was_reset = |key: &Key| {
        home.context.intent(key).is_some()
            && is_reset(home, key)
            && home.entries(key).any(|entry| entry.saved_at >= Some(home.context.saved_at))
    };
    for (key, job) in doomed.keys.iter().filter(|(key, _)| is_second && was_reset(key)) {
        reset_note::wait_for(plan, doomed, key, *job);
    }
}

/// The gateway shows the model each Telegram message that it has in memory, back to the start of the chat's
/// conversation or, without one, all. Of the calls that note a start, only a command runs no model and no hook.
pub(super) fn hide_cached_messages(plan: &mut Plan, home: &OpenClawHome, key: &Key, job: JobId) {
    let can_call = home.asked.request().is_some_and(|it| it.via_host.is_some()) && !home.is_before_2026_7();
    let remedy = if can_call {
        let run = &sha256_hex(format!("{key} {}", home.context.saved_at).as_bytes())[..32];
        let begin = call("chat.send", [("sessionKey", key), ("message", "/whoami"), ("idempotencyKey", run)]);
        let calls = &mut plan.jobs[job].after_calls;
        if !calls.contains(&begin) {
            // The gateway answers the first before it has acted.
            calls.extend([begin, call("agent.wait", [("runId", run)])]);
        }
        "The last calls to it begin a new conversation there, which keeps them from the model. \
         Leave that one until the gateway has restarted."
    } else {
        "Restart it, or it may send them to the model with the next one."
    };
    let message =
        format!("The gateway is running, and has this Telegram chat's messages in memory. {remedy}");
    plan.warn(WarningCode::HostRunning, message);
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
        true if is_reset(home, key) => Some(was_prompted()),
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
