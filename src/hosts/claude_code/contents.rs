//! Which places have what was said, and which have settings or copies of the user's files.

use super::home::ClaudeHome;
use super::layout;
use crate::hosts::kit::*;

const SETTINGS: [&str; 14] = [
    "settings.json",
    "settings.local.json",
    "remote-settings.json",
    ".claude.json",
    ".credentials.json",
    ".mcp.json",
    "backups",
    "CLAUDE.md",
    "rules",
    "agents",
    "commands",
    "skills",
    "output-styles",
    "hooks",
];

pub(super) fn of(home: &ClaudeHome) -> Contents {
    let root = &home.roots.root;
    let mut contents = Contents {
        in_projects: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"],
        markers: Some((root.at(layout::MARKERS), &layout::MARKER)),
        ..Contents::default()
    };
    contents.add_in(root, Holding::Text(What::Attachment), &["plans"]);
    contents.add_in(root, Holding::Hashed(What::Attachment), &["paste-cache"]);
    contents.add_in(root, Holding::Text(What::Log), &["daemon.log", "debug"]);
    contents.add(Holding::Text(What::Memory), home.projects.memories.iter().cloned());
    contents.add_in(root, Holding::Snapshots, &["file-history"]);
    contents.add_with_copies(root, Holding::Settings, &SETTINGS);
    contents.add(Holding::Settings, layout::settings_beside(root));
    contents
}
