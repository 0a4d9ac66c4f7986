//! Which places have what was said, and which have settings or copies of the user's files.

use super::home::GeminiHome;
use crate::hosts::kit::*;

const SETTINGS: [&str; 10] = [
    "settings.json",
    ".env",
    "oauth_creds.json",
    "google_accounts.json",
    "mcp-oauth-tokens.json",
    "GEMINI.md",
    "commands",
    "agents",
    "policies",
    "skills",
];

pub(super) fn of(home: &GeminiHome) -> Contents {
    let (root, logs) = (&home.roots.root, &home.logs);
    let mut contents = Contents { in_projects: &["GEMINI.md"], ..Contents::default() };
    for ProjectFolder { folder, .. } in &logs.projects {
        contents.add_with_copies(folder, Holding::Text(What::History), &["logs.json", "shell_history"]);
        contents.add_in(folder, Holding::Text(What::Memory), &["memory"]);
        contents.add_in(folder, Holding::Text(What::Attachment), &["tool-outputs"]);
    }
    contents.add(Holding::Text(What::Checkpoint), logs.saved.iter().map(|saved| saved.file.clone()));
    logs.strays.iter().for_each(|(_, it)| contents.add(Holding::Text(it.what), it.files.iter().cloned()));
    contents.add_in(root, Holding::Snapshots, &["history"]);
    contents.add_with_copies(root, Holding::Settings, &SETTINGS);
    contents
}
