//! DeepSeek Harness: a folder of zstd logs for each session, and a few shared stores.

mod attachments;
mod caller;
mod contents;
mod holders;
mod home;
mod ids;
mod layout;
mod leftovers;
mod log;
mod log_folders;
mod patches;
mod questions;
mod replay;
mod root;
mod search_index;
mod semaphores;
mod session;
mod stores;
mod temp;

use crate::hosts::kit::*;

pub(super) struct Dsh;

impl Host for Dsh {
    fn name(&self) -> &'static str {
        "dsh"
    }

    fn is_found_unasked(&self) -> bool {
        true
    }

    fn default_root(&self) -> Option<PathBuf> {
        root::default()
    }

    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let signs = [
            "storages/workspace.json",
            "storages/session_projcache",
            "storages/session_projcache.json",
            "cordis.patch.yml",
            ".anonymous-user-id",
        ];
        let mut is_found = has_any(root, &signs)?;
        for profile in view::places_in(&root.at("profiles"), |_| !is_found)? {
            is_found |= has_any(&profile, &["cordis.yml", "cordis.patch.yml"])?;
        }
        // Other programs name their project folders alike, and keep files in them where DSH has folders.
        for project in
            view::places_in(&root.at("sessions"), |entry| !is_found && ids::is_project(&entry.text()))?
        {
            let entries = view::list(&project)?;
            is_found |=
                entries.is_empty() || entries.iter().any(|entry| entry.kind == view::FileKind::Folder);
        }
        Ok(is_found)
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Box<dyn Home + 'a> {
        Box::new(home::DshHome::read(roots, asked, context))
    }
}
