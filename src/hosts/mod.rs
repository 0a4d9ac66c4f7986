//! The agent apps whose storage we know. A host only reads, through `view`, and returns plain data.

mod batch;
mod dsh;
mod openclaw;
mod removal;

use std::path::PathBuf;

use crate::path::{Place, Site};
use crate::plan::{Context, Plan};
use crate::search::Haystack;
use crate::view::{self, Unreadable};
use crate::wire::{DeleteRequest, Refusal, SessionInfo};

pub(crate) const ALL: [&dyn Host; 2] = [&openclaw::OpenClaw, &dsh::Dsh];

pub(crate) trait Host: Sync {
    /// Its name on the wire.
    fn name(&self) -> &'static str;

    /// The state directory that the host would use in this environment.
    fn default_root(&self) -> Option<PathBuf>;

    /// Other state directories of this user, each with its profile's name.
    fn profile_roots(&self) -> Vec<(PathBuf, Option<String>)> {
        Vec::new()
    }

    fn default_temp_dirs(&self) -> Vec<PathBuf> {
        vec![std::env::temp_dir()]
    }

    /// Whether this folder looks like its state directory.
    fn recognises(&self, root: &Place) -> view::Result<bool>;

    /// One job for each of the request's sessions, in their order.
    fn plan_delete(&self, site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal>;

    fn plan_sweep(&self, site: &Site, orphans: bool, context: &Context) -> Result<Plan, Refusal>;

    fn list(&self, site: &Site) -> Result<(Vec<SessionInfo>, Vec<Unreadable>), Refusal>;

    fn haystack<'a>(&self, site: &'a Site) -> Box<dyn Haystack + 'a>;
}

/// Whether any of these paths is in a folder.
fn has_any(folder: &Place, signs: &[&'static str]) -> view::Result<bool> {
    signs.iter().try_fold(false, |found, sign| Ok(found || view::exists(&folder.at(sign))?))
}

/// An environment variable that is not blank.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A path as a host's settings mean it: `~` is `home`, and a relative one starts at the working directory.
fn expand(path: &str, home: Option<PathBuf>) -> Option<PathBuf> {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => std::path::absolute(home?.join(rest.trim_start_matches(['/', '\\']))).ok(),
        None => std::path::absolute(path).ok(),
    }
}

/// The start of a text, as a title.
fn title(text: &str) -> Option<String> {
    const MAX_CHARS: usize = 200;
    Some(text.trim().chars().take(MAX_CHARS).collect()).filter(|title: &String| !title.is_empty())
}
