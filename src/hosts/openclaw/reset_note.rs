//! The note in which the `session-memory` hook saves a chat's last messages when the exchange resets it.

use super::layout::Key;
use super::ownership::doomed::Doomed;
use super::ownership::home::{OpenClawHome, Workspace};
use crate::hosts::kit::*;

const SECOND_MS: u64 = 1000;
/// Every time zone is a multiple of this from UTC, and at most `FARTHEST_ZONE_MS`.
const ZONE_STEP_MS: u64 = 15 * 60 * SECOND_MS;
const FARTHEST_ZONE_MS: u64 = 14 * 60 * 60 * SECOND_MS;
/// The hook has written a note this long after the time in its heading.
const HOOK_MS: u64 = 30 * SECOND_MS;

fn is_written(home: &OpenClawHome, key: &Key) -> bool {
    home.config.has_memory_hook(home.listings(key).any(|listing| listing.is_row))
}

/// Whether a reset would make a copy that we cannot take back: one out of our reach, or one that waits for a model.
pub(super) fn would_stay(home: &OpenClawHome, key: &Key) -> bool {
    let is_outside = home.workspaces.outside.iter().any(|(agent, _)| agent == key.agent());
    is_written(home, key) && (is_outside || home.config.model_names_notes())
}

/// The job whose reset made the gateway write this note, between the two passes of the exchange.
pub(super) fn job_of(doomed: &Doomed, note: &Place) -> Option<JobId> {
    let (home, since) = (doomed.home, doomed.home.context.saved_at);
    home.asked.request().filter(|it| it.via_host == Some(ViaHost::Done) && since > 0)?;
    let written = view::stamp(note).ok()??.modified_ms().checked_sub(since)?;
    let (bytes, _) = view::read(note, MAX_STORE_BYTES).ok()??;
    let text = String::from_utf8_lossy(without_bom(&bytes));
    let field = |name: &str| text.lines().take(5).find_map(|line| line.strip_prefix(name));

    // An older note that was edited meanwhile has an older time in its heading, which is local.
    let local = epoch_ms(humantime::parse_rfc3339_weak(field("# Session: ")?.get(..19)?).ok()?);
    let ahead = (local + SECOND_MS + FARTHEST_ZONE_MS).checked_sub(since)?;
    let is_new =
        ahead < 2 * FARTHEST_ZONE_MS + ZONE_STEP_MS && ahead % ZONE_STEP_MS <= written + 2 * SECOND_MS;
    let is_unedited = written <= ahead % ZONE_STEP_MS + HOOK_MS;
    let is_ours = is_new && is_unedited && field("- **Source**: ")? == "gateway:sessions.reset";
    doomed.job_deleting(None, field("- **Session ID**: ")?).filter(|_| is_ours)
}

/// The hook writes after the gateway has answered. Call this once the notes have been planned.
pub(super) fn wait_for(plan: &mut Plan, doomed: &Doomed, key: &Key, job: JobId) {
    let is_its = |step: &Step| step.what == What::Memory && job_of(doomed, &step.place) == Some(job);
    if !is_written(doomed.home, key) || plan.steps.iter().any(is_its) {
        return;
    }
    plan.is_early = true;
    plan.jobs[job].stays_open = true;
    let is_its = |workspace: &&Workspace| workspace.agents.iter().any(|agent| agent == key.agent());
    for workspace in doomed.home.workspaces.inside.iter().filter(is_its) {
        plan.keep(&[job], Kept::at(workspace.place.at("memory"), Why::Note));
    }
}
