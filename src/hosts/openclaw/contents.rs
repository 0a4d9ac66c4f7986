//! Which places have what was said, and which have settings or copies of the user's files.

use super::layout::schema::{ARCHIVES, COLD_ARCHIVES, INGRESS, PLUGIN_STATE};
use super::layout::{LOCKS, temp_folders};
use super::ownership::home::OpenClawHome;
use super::places::{CODEX_HOME, INSTRUCTIONS};
use crate::hosts::kit::*;

const SETTINGS: [&str; 10] = [
    "openclaw.json",
    "clawdbot.json",
    ".env",
    "secrets.json",
    "exec-approvals.json",
    "credentials",
    "identity",
    "devices",
    "skills",
    "hooks",
];
const RECORDS: [&str; 7] = [
    "subagents",
    "acp",
    "commitments",
    "delivery-queue",
    "internal-agent-runs",
    "cron/runs",
    "imessage/sent-echoes.jsonl",
];
/// Any other plugin may keep its credentials in that table.
const PLUGINS_WITH_TEXT: [&str; 5] = ["core:", "memory-core", "telegram", "imessage", "msteams"];
const DIGESTS: [Digest; 2] = [
    Digest { table: ARCHIVES, blob: "archive_blob", sha256: "archive_sha256", size: None },
    Digest {
        table: COLD_ARCHIVES,
        blob: "archive_blob",
        sha256: "archive_sha256",
        size: Some("archive_bytes"),
    },
];

pub(super) fn of(home: &OpenClawHome) -> Contents {
    let root = &home.roots.root;
    let mut contents = Contents {
        tables: &[
            INGRESS,
            "cron_run_receipts",
            "diagnostic_events",
            "worker_inference_turns",
            "worker_transcript_commits",
        ],
        mixed_tables: &[(PLUGIN_STATE, "plugin_id", &PLUGINS_WITH_TEXT)],
        digests: &DIGESTS,
        tags: Some(Tags { field: "conceptTags", in_notes: ["Theme: `", "`"] }),
        guards: if home.gateway.is_running { Vec::new() } else { home.gateway.startup_locks.clone() },
        log_lock: Some(&LOCKS),
        ..Contents::default()
    };
    contents.add(Holding::Text(What::Records), RECORDS.map(|name| home.in_root(name)));
    contents.add_with_copies(
        &home.in_root("cron"),
        Holding::Text(What::Schedule),
        &["jobs.json", "jobs-state.json"],
    );
    contents.add(Holding::Text(What::Attachment), ["media", "attachments"].map(|name| home.in_root(name)));
    contents.add_in(root, Holding::Text(What::Log), &["logs"]);
    for dir in &home.dirs {
        let copies = dir.copies.iter().map(|copy| &copy.place).chain(&dir.strays);
        contents.add(Holding::Text(What::IndexCopy), copies.cloned());
        contents.add_in(&dir.folder, Holding::Hashed(What::Archive), &["cold"]);
        contents.add_in(&dir.folder, Holding::Settings, &["skills-prompts"]);
    }
    for workspace in home.workspaces.inside.iter().map(|workspace| &workspace.place) {
        contents.add_in(workspace, Holding::Hashed(What::Memory), &["memory", "DREAMS.md", "MEMORY.md"]);
        contents.add_in(
            workspace,
            Holding::Text(What::Attachment),
            &["media/inbound", ".openclaw/attachments"],
        );
        contents.add_in(workspace, Holding::Settings, &INSTRUCTIONS);
    }
    for temp in temp_folders(home.roots) {
        let is_log = |it: &DirEntry| it.text().starts_with("openclaw") && it.text().contains(".log");
        contents.add(Holding::Text(What::Log), view::places_in(&temp, is_log).unwrap_or_default());
        contents.add_in(&temp, Holding::Text(What::Cache), &["session-archive-read-cache"]);
    }
    for agent in view::places_in(&root.at("agents"), |it| it.kind == FileKind::Folder).unwrap_or_default() {
        contents.add_with_copies(
            &agent.at("agent"),
            Holding::Settings,
            &["auth-profiles.json", "auth.json", "models.json"],
        );
        contents.nested.push(("codex", agent.at(CODEX_HOME)));
    }
    contents.add_with_copies(root, Holding::Settings, &SETTINGS);
    contents.add_with_copies(&root.at("logs"), Holding::Settings, &["config"]);
    contents
}
