//! OpenClaw, in the generations that keep sessions in files and in the one that keeps them in SQLite.
//!
//! `home` reads the disk into a `ledger` of who claims which id, `doomed` turns that into a fate for each name,
//! and each file in `places` plans one kind of place from those fates.

mod checks;
mod config;
mod config_file;
mod copies;
mod databases;
mod delete;
mod doomed;
mod entry;
mod evidence;
mod exchange;
mod find;
mod first_line;
mod first_prompt;
mod gateway;
mod home;
mod index;
mod key;
mod ledger;
mod list;
mod names;
mod places;
mod premises;
mod runs;
mod scope;
mod status;
mod store;
mod sweep;

use std::path::PathBuf;

use super::{Host, expand, has_any, setting};
use crate::path::{Place, Site};
use crate::plan::{Context, Plan};
use crate::search::Haystack;
use crate::view::{self, Unreadable};
use crate::wire::{DeleteRequest, Refusal, SessionInfo};

pub(super) struct OpenClaw;

fn user_home() -> Option<PathBuf> {
    let system = setting("HOME").or_else(|| setting("USERPROFILE")).and_then(|home| expand(&home, None));
    let system = system.or_else(std::env::home_dir);
    setting("OPENCLAW_HOME").map_or(system.clone(), |home| expand(&home, system))
}

impl Host for OpenClaw {
    fn name(&self) -> &'static str {
        "openclaw"
    }

    fn default_root(&self) -> Option<PathBuf> {
        if let Some(state_dir) = setting("OPENCLAW_STATE_DIR") {
            return expand(&state_dir, user_home());
        }
        let [current, former] = [".openclaw", ".clawdbot"].map(|name| Some(user_home()?.join(name)));
        former
            .filter(|former| former.exists() && !current.as_deref().is_some_and(view::may_exist))
            .or(current)
    }

    fn profile_roots(&self) -> Vec<(PathBuf, Option<String>)> {
        let Some(home) = user_home() else { return Vec::new() };
        let entries = view::list(&Place::granted(&home)).unwrap_or_default();
        let profile = |entry: &view::Entry| {
            Some((home.join(&entry.name), Some(entry.text().strip_prefix(".openclaw-")?.into())))
        };
        let is_other = |root: &PathBuf| {
            Some(root) != self.default_root().as_ref()
                && self.recognises(&Place::granted(root)).unwrap_or(false)
        };
        entries.iter().filter_map(profile).filter(|(root, _)| is_other(root)).collect()
    }

    fn default_temp_dirs(&self) -> Vec<PathBuf> {
        // Its locks follow TMPDIR, and its logs do not.
        std::iter::once(std::env::temp_dir()).chain(cfg!(unix).then(|| "/tmp".into())).collect()
    }

    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let signs = [
            "openclaw.json",
            "clawdbot.json",
            "state/openclaw.sqlite",
            "sessions/sessions.json",
            "identity/device.json",
        ];
        let mut is_found = has_any(root, &signs)?;
        // Claude Code has a folder `agents` too.
        for agent in view::places_in(&root.at("agents"), |_| !is_found)? {
            is_found |= has_any(&agent, &["sessions", "agent/openclaw-agent.sqlite"])?;
        }
        Ok(is_found)
    }

    fn plan_delete(&self, site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
        delete::plan(site, request, context)
    }

    fn plan_sweep(&self, site: &Site, orphans: bool, context: &Context) -> Result<Plan, Refusal> {
        sweep::plan(site, orphans, context)
    }

    fn list(&self, site: &Site) -> Result<(Vec<SessionInfo>, Vec<Unreadable>), Refusal> {
        Ok(list::list(site))
    }

    fn haystack<'a>(&self, site: &'a Site) -> Box<dyn Haystack + 'a> {
        Box::new(find::Places::new(site))
    }
}
