//! Which places have what was said, and which have settings or copies of the user's files.

use super::history::HISTORY;
use super::home::OpencodeHome;
use crate::hosts::kit::*;

pub(super) fn of(home: &OpencodeHome) -> Contents {
    let root = &home.roots.root;
    let mut contents = Contents { in_projects: &["AGENTS.md", "CLAUDE.md"], ..Contents::default() };
    contents.add_in(root, Holding::Text(What::Attachment), &["plans", "tool-output"]);
    contents.add_in(root, Holding::Text(What::Log), &["log"]);
    for state in &home.roots.extra_roots {
        contents.add_in(state, Holding::Text(What::History), &[HISTORY, "prompt-stash.jsonl"]);
    }
    contents.add_in(root, Holding::Snapshots, &["snapshot"]);
    contents.add_with_copies(root, Holding::Settings, &["auth.json", "mcp-auth.json"]);
    let usual = || Some(std::env::home_dir()?.join(".config"));
    let config = setting("XDG_CONFIG_HOME").map(PathBuf::from).or_else(usual).map(|it| it.join("opencode"));
    let config = config.filter(|it| home.roots.is_default_root && it.is_absolute() && it.is_dir());
    contents.add(Holding::Settings, config.map(|it| root.outside(&it)));
    contents
}
