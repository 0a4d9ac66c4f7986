//! Which places have what was said, and which have settings or copies of the user's files.

use super::home::CodexHome;
use super::layout;
use crate::hosts::kit::*;

const SETTINGS: [&str; 12] = [
    "config.toml",
    "auth.json",
    ".credentials.json",
    ".env",
    "hooks.json",
    ".codex-global-state.json",
    "AGENTS.md",
    "AGENTS.override.md",
    "instructions.md",
    "rules",
    "prompts",
    "skills",
];

pub(super) fn of(home: &CodexHome) -> Contents {
    let root = &home.roots.root;
    let mut contents = Contents { in_projects: &["AGENTS.md", "AGENTS.override.md"], ..Contents::default() };
    contents.add_in(root, Holding::Text(What::Attachment), &["attachments"]);
    contents.add(Holding::Text(What::Attachment), layout::pasted_images(home.roots));
    // `log_dir` can be any folder of the user's.
    home.layout
        .logs
        .iter()
        .for_each(|it| contents.add_with_copies(it, Holding::Text(What::Log), &["codex-tui.log"]));
    contents.add_in(root, Holding::Text(What::Memory), &layout::MEMORIES);
    contents.add(Holding::Snapshots, layout::MEMORIES.map(|folder| root.at(folder).at(".git")));
    contents.add_with_copies(root, Holding::Settings, &SETTINGS);
    contents
}
