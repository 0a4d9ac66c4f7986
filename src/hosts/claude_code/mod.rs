//! Claude Code: a transcript for each session in its project's folder, and many side files that bear its id.

mod contents;
mod home;
mod layout;
mod projects;
mod questions;
mod replay;
mod transcript;

use crate::hosts::kit::*;

pub(super) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn default_root(&self) -> Option<PathBuf> {
        expand(&setting("CLAUDE_CONFIG_DIR").unwrap_or("~/.claude".into()), std::env::home_dir())
    }

    fn default_temp_dirs(&self) -> Vec<PathBuf> {
        let moved = setting("CLAUDE_CODE_TMPDIR").and_then(|folder| expand(&folder, std::env::home_dir()));
        let on_macos = cfg!(target_os = "macos").then(|| "/tmp".into());
        [moved, Some(std::env::temp_dir()), on_macos].into_iter().flatten().collect()
    }

    /// A project has a `.claude` too, with `settings.json`.
    fn recognises(&self, root: &Place) -> view::Result<bool> {
        const SIGNS: [&str; 5] = ["session-env", "shell-snapshots", "file-history", "todos", ".claude.json"];
        let (projects, history) = (root.at("projects"), root.at(layout::HISTORY.name));
        let history = view::head(&history, 64 << 10).unwrap_or_default();
        let is_prompt =
            ["display", "pastedContents"].iter().all(|it| Container::head(&history).get(it).is_some());
        if is_prompt || (view::exists(&projects)? && has_any(root, &SIGNS)?) {
            return Ok(true);
        }
        let is_named = |it: &DirEntry| it.kind == FileKind::File && id_in(&it.text(), "<id>.jsonl").is_some();
        for project in view::places_in(&projects, |entry| entry.kind == FileKind::Folder)? {
            for file in view::places_in(&project, is_named)? {
                if view::open(&file)?.is_some_and(|it| transcript::Start::read(&it).session.is_some()) {
                    return Ok(true);
                }
            }
            // The folder outlives its last transcript. Its name is a path with `-` for each separator.
            let is_path = project.name().starts_with('-') || project.name().get(1..3) == Some("--");
            if is_path && view::list(&project)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, _: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::ClaudeHome::read(roots, asked))
    }
}
