//! OpenClaw, in the generations that keep sessions in files and in the one that keeps them in SQLite.
//!
//! `layout` has its formats, `ownership` reads them and ties ids to keys, `describe` makes the inventory of that, and
//! `places` plans what the inventory cannot say.

mod contents;
mod describe;
mod exchange;
mod layout;
mod ownership;
mod places;
mod premises;
mod questions;
mod replay;
mod reset_note;

use crate::hosts::kit::*;
use layout::schema::STATE;
use layout::user_home;
use ownership::home::OpenClawHome;

pub(super) struct OpenClaw;

impl Host for OpenClaw {
    fn name(&self) -> &'static str {
        "openclaw"
    }

    fn is_found_unasked(&self) -> bool {
        true
    }

    fn default_root(&self) -> Option<PathBuf> {
        if let Some(state_dir) = setting("OPENCLAW_STATE_DIR") {
            return expand(&state_dir, user_home());
        }
        let [current, former] = [".openclaw", ".clawdbot"].map(|name| Some(user_home()?.join(name)));
        let may_exist = |root: &PathBuf| view::may_exist(&Place::read_only(root));
        former.filter(|former| may_exist(former) && !current.as_ref().is_some_and(may_exist)).or(current)
    }

    fn profile_roots(&self) -> Vec<(PathBuf, Option<String>)> {
        let Some(home) = user_home() else { return Vec::new() };
        let entries = view::list(&Place::read_only(&home)).unwrap_or_default();
        let profile = |entry: &view::DirEntry| {
            Some((home.join(&entry.name), Some(entry.text().strip_prefix(".openclaw-")?.into())))
        };
        let is_other = |root: &PathBuf| {
            Some(root) != self.default_root().as_ref()
                && self.recognises(&Place::read_only(root)).unwrap_or(false)
        };
        entries.iter().filter_map(profile).filter(|(root, _)| is_other(root)).collect()
    }

    fn default_temp_dirs(&self) -> Vec<PathBuf> {
        // Its locks follow TMPDIR, and its logs do not.
        std::iter::once(std::env::temp_dir()).chain(cfg!(unix).then(|| "/tmp".into())).collect()
    }

    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let signs =
            ["openclaw.json", "clawdbot.json", STATE, "sessions/sessions.json", "identity/device.json"];
        let mut is_found = has_any(root, &signs)?;
        // Claude Code has a folder `agents` too.
        for agent in view::places_in(&root.at("agents"), |_| !is_found)? {
            is_found |= has_any(&agent, &["sessions", "agent/openclaw-agent.sqlite"])?;
        }
        Ok(is_found)
    }

    fn endpoint(&self, roots: &Roots) -> Option<Result<Endpoint, String>> {
        Some(layout::endpoint(roots))
    }

    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Box<dyn Home + 'a> {
        let mut home = OpenClawHome::read(roots, asked, context);
        describe::describe(&mut home);
        Box::new(home)
    }
}
