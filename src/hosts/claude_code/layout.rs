//! Where Claude Code keeps what.

use crate::hosts::kit::*;

pub(super) const SIDES: &[Side] = &[
    Side::new("file-history/<id>", What::Checkpoint, Alone::Remains),
    Side::new("tasks/<id>", What::Records, Alone::Remains),
    Side::new("todos/<id>-agent-*", What::Records, Alone::Remains),
    Side::new("debug/<id>.txt", What::Log, Alone::Remains),
    Side::new("image-cache/<id>", What::Attachment, Alone::Remains),
    Side::new("uploads/<id>", What::Attachment, Alone::Remains),
    Side::new("dev-mods/<id>", What::Records, Alone::Remains),
    Side::new("session-env/<id>", What::Temp, Alone::Empty),
    Side::new("telemetry/1p_failed_events.<id>.*", What::Log, Alone::Empty),
    Side::new("usage-data/**", What::Cache, Alone::Doubtful),
    Side::new("feedback-bundles/**", What::Archive, Alone::Doubtful),
    Side::new("feedback/drafts/**", What::Archive, Alone::Doubtful),
];
pub(super) const IN_TEMP_PROJECT: &[Side] = &[Side::new("<id>", What::Temp, Alone::Doubtful)];
/// In a project's folder: earlier copies of a transcript, which are never listed.
pub(super) const SET_ASIDE: [&str; 2] = ["<id>.orphaned-*", "<id>.jsonl.superseded-*"];
pub(super) const HISTORY: LineStore =
    LineStore::new("history.jsonl", "sessionId", What::History, AppendLock::Folder);
pub(super) const MARKERS: &str = "sessions";
pub(super) const MARKER: view::MarkerFormat = view::MarkerFormat {
    owner: LockFormat { pid: "pid", locked_at: "startedAt", start_ticks: &["procStart"] },
    session: "sessionId",
    pid_domain: "pidDomain",
};
/// Programs, checkouts and secrets. Beside each marker is a key.
pub(super) const SKIPPED: [&str; 8] = [
    "local",
    "downloads",
    "worktrees",
    "plugins/cache",
    "plugins/marketplaces",
    "plugins/repos",
    ".credentials.json",
    MARKERS,
];
/// The last session's id, its cost and the like.
pub(super) const IDS_ONLY: [&str; 6] =
    [".claude.json", ".claude.json.backup", "backups", "plugins/store", "telemetry", "statsig"];

pub(super) fn temp_folders(roots: &Roots) -> Vec<Place> {
    let name = user_id().map_or("claude".into(), |user| format!("claude-{user}"));
    roots.temp_dirs.iter().map(|temp| temp.listed(&name)).collect()
}

/// The settings that lie beside a root of the default name. Older releases have prompts in there.
pub(super) fn settings_beside(root: &Place) -> Vec<Place> {
    let beside = root.base().parent().filter(|_| root.name() == ".claude").map(|it| root.outside(it));
    beside.iter().flat_map(|it| [it.at(".claude.json"), it.at(".claude.json.backup")]).collect()
}
