//! Asks the library which homes there are, and which conversations are in them.

use std::collections::HashMap;
use std::path::Path;

use session_delete::{InfoRequest, ListReply, ListRequest, Location, Reason};

use crate::args::{HomeFlags, KNOWN_HOSTS};
use crate::failure::{Cause, Failure};
use crate::homes::{Conversation, HostRoot};
use crate::ui::{Ui, count};

/// The homes that the flags ask for: at least one.
pub fn homes(ui: &Ui, flags: &HomeFlags) -> Result<Vec<HostRoot>, Failure> {
    if let (Some(host), Some(root)) = (&flags.host, &flags.root) {
        return Ok(vec![host_root(flags, host, root, false)]);
    }
    let mut request = InfoRequest::default();
    request.host = flags.host.clone();
    request.root = flags.root.clone();
    request.temp_dir = flags.temp_dir.clone();
    request.extra_roots = flags.extra_roots.clone();
    let reply = session_delete::info(&request);
    if let Some(failure) = Failure::of(&reply.status) {
        return Err(failure);
    }
    let (wanted, others): (Vec<_>, Vec<_>) =
        reply.hosts.into_iter().partition(|home| flags.root.is_some() || home.profile == flags.profile);
    if flags.profile.is_none() || wanted.is_empty() {
        for profile in others.iter().filter_map(|home| home.profile.as_ref()) {
            ui.note(&format!("The profile {profile} is left out. To use it, add --profile {profile}."));
        }
    }
    if wanted.is_empty() {
        return Err(Failure::new(Cause::NoHome, none_found(flags)));
    }
    let is_default = flags.root.is_none() && flags.profile.is_none();
    Ok(wanted.iter().map(|home| host_root(flags, &home.host, Path::new(&home.root), is_default)).collect())
}

fn none_found(flags: &HomeFlags) -> String {
    match (&flags.root, &flags.profile) {
        (Some(root), _) => format!(
            "{} is not the home of a known host. --root takes the state folder itself, such as ~/.openclaw or \
             ~/.dsh.",
            root.display()
        ),
        (None, Some(profile)) => format!("No home was found for the profile {profile}."),
        (None, None) => format!(
            "No {} home was found. Name one with --root, or try `sessdel demo`.",
            flags.host.clone().unwrap_or_else(|| KNOWN_HOSTS.join(" or "))
        ),
    }
}

/// A default home is sent without `root`, so that the library also reads the host's other environment variables.
fn host_root(flags: &HomeFlags, host: &str, root: &Path, is_default: bool) -> HostRoot {
    let location = Location {
        host: host.into(),
        root: (!is_default).then(|| root.into()),
        temp_dir: flags.temp_dir.clone(),
        extra_roots: flags.extra_roots.clone(),
    };
    HostRoot { host: host.into(), root: root.display().to_string(), location }
}

pub fn list(ui: &Ui, home: &HostRoot, filter: impl FnOnce(&mut ListRequest)) -> ListReply {
    let mut request = ListRequest::new(home.location.clone());
    filter(&mut request);
    ui.waiting(&format!("Reading {}", home.host), || session_delete::list(&request))
}

/// Adds what `list` knows of each name, such as its title. If the home cannot be listed, no name has `info`.
pub fn describe<'a>(ui: &Ui, home: &'a HostRoot, sessions: Vec<String>) -> Vec<Conversation<'a>> {
    let listed = if sessions.is_empty() { Vec::new() } else { list(ui, home, |_| ()).sessions };
    // Names match exactly: only the host knows whether another letter case means the same conversation.
    let listed: HashMap<_, _> = listed.iter().map(|info| (&info.session, info)).collect();
    let describe = |session| Conversation { home, info: listed.get(&session).copied().cloned(), session };
    sessions.into_iter().map(describe).collect()
}

/// The failure of a listing or a search that could not read this many places.
pub fn unread(places: usize) -> Option<Failure> {
    let message = format!("{} could not be read.", count(places, "place"));
    (places > 0).then(|| Failure::new(Cause::Library(Reason::UnreadableStore), message))
}
