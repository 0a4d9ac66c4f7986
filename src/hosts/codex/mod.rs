//! Codex: a log, its rollout, for each thread, and several databases that repeat it.

mod contents;
mod databases;
mod events;
mod home;
mod layout;
mod questions;
mod replay;
mod rollout;

use crate::hosts::kit::*;

pub(super) struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn default_root(&self) -> Option<PathBuf> {
        expand(&setting("CODEX_HOME").unwrap_or("~/.codex".into()), std::env::home_dir())
    }

    /// Other hosts have `sessions`, `history.jsonl` and `config.toml` too.
    fn recognises(&self, root: &Place) -> view::Result<bool> {
        if has_any(root, &["thread-writer-locks", "session_index.jsonl.lock", ".codex-global-state.json"])? {
            return Ok(true);
        }
        let is_state = |entry: &DirEntry| databases::name(&entry.text()).is_some_and(|it| it.0 == "state");
        for state in view::places_in(root, is_state)? {
            if Database::open(&state)?.is_some_and(|it| it.has("threads") && it.has("_sqlx_migrations")) {
                return Ok(true);
            }
        }
        let files = layout::ROLLOUTS.map(|folder| view::files_under(&root.at(folder), |_| true)).concat();
        // The date folders outlive the last rollout, and before 2026 there was no database.
        let is_year =
            |it: &DirEntry| it.kind == FileKind::Folder && it.text().parse::<u16>().is_ok_and(|it| it > 2024);
        Ok(files.iter().any(|file| rollout::ids(&file.name()).is_some())
            || (files.is_empty() && view::list(&root.at("sessions"))?.iter().any(is_year)))
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::CodexHome::read(roots, asked, context))
    }
}
