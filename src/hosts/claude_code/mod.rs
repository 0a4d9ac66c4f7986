//! Claude Code: a transcript for each session in its project's folder, and many side files that bear its id.

mod home;
mod layout;
mod projects;
mod questions;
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
        moved
            .into_iter()
            .chain([std::env::temp_dir()])
            .chain(cfg!(target_os = "macos").then(|| "/tmp".into()))
            .collect()
    }

    /// A project has a `.claude` too, with `settings.json`.
    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let projects = root.at("projects");
        let history = view::head(&root.at(layout::HISTORY.name), 64 << 10).unwrap_or_default();
        let prompt = Container::head(&history);
        if (view::exists(&projects)?
            && has_any(root, &["session-env", "shell-snapshots", "file-history", "todos", ".claude.json"])?)
            || (prompt.get("display").is_some() && prompt.get("pastedContents").is_some())
        {
            return Ok(true);
        }
        for project in view::places_in(&projects, |entry| entry.kind == FileKind::Folder)? {
            let files = view::list(&project)?;
            // The folder outlives its last transcript. Its name is a path with `-` for each separator.
            let mut is_found = files.is_empty()
                && (project.name().starts_with('-') || project.name().get(1..3) == Some("--"));
            for file in files
                .iter()
                .filter(|it| it.kind == FileKind::File && id_in(&it.text(), "<id>.jsonl").is_some())
            {
                is_found = is_found
                    || view::open(&project.listed(&file.name))?
                        .is_some_and(|it| transcript::Start::read(&it).session.is_some());
            }
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, _: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::ClaudeHome::read(roots, asked))
    }
}
