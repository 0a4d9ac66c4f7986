//! Asks the library which homes there are, and which conversations are in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use session_delete::{Failed, FoundHome, InfoRequest, ListReply, ListRequest, Location, Reason};

use crate::args::{ALL_HOSTS, HomeFlags, KNOWN_HOSTS};
use crate::failure::{Cause, Failure};
use crate::homes::{Conversation, HostRoot};
use crate::ui::{Ui, count};

/// The homes that the flags ask for: at least one. `yes` is whether `--yes` was given.
pub fn homes(ui: &Ui, flags: &HomeFlags, yes: bool) -> Result<Vec<HostRoot>, Failure> {
    homes_for(ui, flags, yes || ui.is_json())
}

/// The same for a command that came with the later hosts, and so takes them all.
pub fn all_homes(ui: &Ui, flags: &HomeFlags) -> Result<Vec<HostRoot>, Failure> {
    homes_for(ui, flags, false)
}

fn homes_for(ui: &Ui, flags: &HomeFlags, may_be_old_script: bool) -> Result<Vec<HostRoot>, Failure> {
    if let ([host], Some(root)) = (flags.host.as_slice(), &flags.root)
        && host != ALL_HOSTS
    {
        return Ok(vec![host_root(flags, host, root, false)]);
    }
    let mut found = of_named_hosts(flags)?;
    let is_default = flags.root.is_none() && flags.profile.is_none();
    let mut left_out = Vec::new();
    // A script that was written for the first hosts must not start on the later ones.
    if flags.root.is_none() && flags.host.is_empty() && may_be_old_script {
        let unasked = info(flags, |_| ())?;
        (found, left_out) = found.into_iter().partition(|home| unasked.contains(home));
    }
    for FoundHome { host, root, .. } in &left_out {
        ui.note(&format!(
            "The conversations of {host} ({root}) are left out. With --yes or --json they need --host {host}, or \
             --host {ALL_HOSTS}."
        ));
    }
    let (wanted, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|home| flags.root.is_some() || home.profile == flags.profile);
    if flags.profile.is_none() || wanted.is_empty() {
        for profile in others.iter().filter_map(|home| home.profile.as_ref()) {
            ui.note(&format!("The profile {profile} is left out. To use it, add --profile {profile}."));
        }
    }
    if wanted.is_empty() {
        return Err(Failure::new(Cause::NoHome, none_found(flags, !left_out.is_empty())));
    }
    for host in named_hosts(flags).filter(|host| is_default && wanted.iter().all(|home| home.host != **host))
    {
        ui.note(&format!("No {host} home was found."));
    }
    Ok(wanted.iter().map(|home| host_root(flags, &home.host, Path::new(&home.root), is_default)).collect())
}

/// The default home of `host`, or of every host, where there is one.
pub fn own_homes(host: Option<&String>, temp_dir: &Option<PathBuf>) -> Vec<HostRoot> {
    let flags = HomeFlags { temp_dir: temp_dir.clone(), ..HomeFlags::default() };
    // A back end may be a program that the library does not know.
    let found = info(&flags, |request| (request.host, request.all_hosts) = (host.cloned(), true));
    let own = found.unwrap_or_default().into_iter().filter(|home| home.profile.is_none());
    own.map(|home| host_root(&flags, &home.host, Path::new(&home.root), true)).collect()
}

fn named_hosts(flags: &HomeFlags) -> impl Iterator<Item = &String> {
    flags.host.iter().filter(|host| *host != ALL_HOSTS)
}

/// The homes of the hosts that `--host` names, or of all.
fn of_named_hosts(flags: &HomeFlags) -> Result<Vec<FoundHome>, Failure> {
    // The library refuses a name that it does not know.
    for host in named_hosts(flags).filter(|host| !KNOWN_HOSTS.contains(host)) {
        info(flags, |request| request.host = Some(host.clone()))?;
    }
    let takes_all = flags.host.is_empty() || flags.host.iter().any(|host| host == ALL_HOSTS);
    let mut found = info(flags, |request| request.all_hosts = true)?;
    found.retain(|home| takes_all || flags.host.contains(&home.host));
    Ok(found)
}

fn info(flags: &HomeFlags, adjust: impl FnOnce(&mut InfoRequest)) -> Result<Vec<FoundHome>, Failure> {
    let mut request = InfoRequest::default();
    request.root = flags.root.clone();
    request.temp_dir = flags.temp_dir.clone();
    request.extra_roots = flags.extra_roots.clone();
    adjust(&mut request);
    let reply = session_delete::info(&request);
    Failure::of(&reply.status).map_or(Ok(reply.hosts), Err)
}

fn none_found(flags: &HomeFlags, has_left_out: bool) -> String {
    let named = Vec::from_iter(named_hosts(flags).cloned());
    let hosts = if named.is_empty() { KNOWN_HOSTS.join(" or ") } else { named.join(" or ") };
    match (&flags.root, &flags.profile) {
        (Some(root), _) => format!(
            "{} is not the home of {}. --root takes the state folder itself, such as ~/.openclaw or ~/.codex.",
            root.display(),
            if named.is_empty() { "a known host" } else { &hosts }
        ),
        (None, Some(profile)) => format!("No home was found for the profile {profile}."),
        (None, None) if has_left_out => "No other home was found. Name a host with --host.".into(),
        (None, None) => format!("No {hosts} home was found. Name one with --root, or try `sessdel demo`."),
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

/// The same, where the places have not been shown.
pub fn unread_places(places: &[Failed]) -> Option<Failure> {
    let Failed { path, error, .. } = places.first()?;
    Some(Failure::new(Cause::Library(Reason::UnreadableStore), format!("Could not read {path}: {error}")))
}
