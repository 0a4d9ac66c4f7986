//! Gemini CLI: a folder for each project, with logs, histories, and copies that bear no id.

mod contents;
mod histories;
mod home;
mod log;
mod questions;
mod replay;

use crate::hosts::kit::*;

pub(super) struct GeminiCli;

impl Host for GeminiCli {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn default_root(&self) -> Option<PathBuf> {
        Some(expand(&setting("GEMINI_CLI_HOME").unwrap_or("~".into()), std::env::home_dir())?.join(".gemini"))
    }

    /// Where it keeps its conversations under macOS's sandbox.
    fn profile_roots(&self) -> Vec<(PathBuf, Option<String>)> {
        let sandboxed = self.default_root().map(|root| root.with_file_name(".cache").join(".gemini"));
        Vec::from_iter(sandboxed.map(|root| (root, Some("sandbox".into()))))
    }

    /// A project has a `.gemini` too, with `settings.json`.
    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let registry = view::head(&root.at("projects.json"), MAX_RECORD_BYTES).unwrap_or_default();
        let registry = Container::head(&registry);
        let mut is_found = registry.get("projects").is_some_and(|it| it.is_object())
            && registry.nested("projects").members().all(|(_, slug)| slug.text().is_some());
        for project in view::places_in(&root.at("tmp"), |entry| entry.kind == FileKind::Folder)? {
            let is_hash = project.name().len() == 64 && has_any(&project, &["chats", "logs.json"])?;
            is_found = is_found
                || is_hash
                || has_any(&project, &[".project_root"])?
                || view::list(&project.at("chats"))?.iter().any(|it| it.text().starts_with("session-"));
        }
        Ok(is_found)
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::GeminiHome::read(roots, asked, context))
    }
}
