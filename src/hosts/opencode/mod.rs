//! opencode: one database, the JSON files of releases before it, and a state folder elsewhere.

mod content;
mod contents;
mod database;
mod history;
mod home;
mod json_store;
mod questions;
mod replay;

use crate::hosts::kit::*;

pub(super) struct Opencode;

/// It follows XDG on every system.
fn folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let base = expand(&setting(variable).unwrap_or(usual.into()), std::env::home_dir())?;
    Some(base.join("opencode"))
}

impl Host for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn default_root(&self) -> Option<PathBuf> {
        folder("XDG_DATA_HOME", "~/.local/share")
    }

    fn folders_beside(&self, roots: &Roots) -> Vec<PathBuf> {
        let root = roots.root.path();
        let local = root.ancestors().nth(2).filter(|_| root.ends_with("share/opencode"));
        let own = folder("XDG_STATE_HOME", "~/.local/state").filter(|_| roots.is_default_root);
        local.map(|it| it.join("state").join("opencode")).into_iter().chain(own).collect()
    }

    fn recognises(&self, root: &Place) -> view::Result<bool> {
        for place in view::places_in(root, |entry| database::is_name(&entry.text()))? {
            if Database::open(&place)?.is_some_and(|it| database::is_hosts(&it)) {
                return Ok(true);
            }
        }
        for project in view::places_in(&root.at("project"), |entry| entry.kind == FileKind::Folder)? {
            if has_any(&project, &["storage/session/info"])? {
                return Ok(true);
            }
        }
        Ok(has_any(root, &["storage/migration"])? && has_any(root, &["storage/session", "storage/project"])?)
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, _: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::OpencodeHome::read(roots, asked))
    }
}
