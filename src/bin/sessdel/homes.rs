//! Which homes a command covers, and the conversations in them.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use session_delete::{FoundHome, InfoRequest, Kind, ListReply, ListRequest, Location, SessionInfo};

use crate::args::{HOSTS, Place};
use crate::failure::{Cause, Failure};
use crate::ui::Ui;

#[derive(Serialize)]
pub struct Home {
    pub host: String,
    pub root: String,
    #[serde(skip)]
    pub location: Location,
}

/// An item of a reply, with the `host` and `root` that it came from.
#[derive(Serialize)]
pub struct At<'a, T> {
    #[serde(flatten)]
    pub home: &'a Home,
    #[serde(flatten)]
    pub item: T,
}

/// A name in a home. One that the host no longer lists has no `info`, yet may have left files.
#[derive(Clone)]
pub struct Conversation<'a> {
    pub home: &'a Home,
    pub session: String,
    pub info: Option<SessionInfo>,
}

impl<'a> Conversation<'a> {
    pub fn listed(home: &'a Home, info: SessionInfo) -> Self {
        Self { home, session: info.session.clone(), info: Some(info) }
    }

    pub fn is_main(&self) -> bool {
        self.info.as_ref().is_some_and(|info| info.kind == Kind::Main)
    }
}

impl PartialEq for Home {
    fn eq(&self, other: &Self) -> bool {
        (&self.host, &self.root) == (&other.host, &other.root)
    }
}

impl std::fmt::Display for Home {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({})", self.host, self.root)
    }
}

impl Home {
    /// Without a `root` in its location, the library reads the host's environment as the host does.
    fn new(place: &Place, host: &str, root: &Path, is_default: bool) -> Self {
        let location = Location {
            host: host.into(),
            root: (!is_default).then(|| root.into()),
            temp_dir: place.temp_dir.clone(),
            extra_roots: place.extra_roots.clone(),
        };
        Self { host: host.into(), root: root.display().to_string(), location }
    }

    pub fn tag<T>(&self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = At<'_, T>> {
        items.into_iter().map(|item| At { home: self, item })
    }

    pub fn list(&self, ui: &Ui, filter: impl FnOnce(&mut ListRequest)) -> ListReply {
        let mut request = ListRequest::new(self.location.clone());
        filter(&mut request);
        ui.waiting(&format!("Reading {}", self.host), || session_delete::list(&request))
    }

    /// Adds what `list` knows of each name, which is only for show: a home that cannot be listed adds nothing.
    pub fn describe(&self, ui: &Ui, sessions: Vec<String>) -> Vec<Conversation<'_>> {
        if sessions.is_empty() {
            return Vec::new();
        }
        let listed = self.list(ui, |_| ()).sessions;
        let listed: HashMap<_, _> = listed.iter().map(|info| (&info.session, info)).collect();
        let describe = |session: String| {
            // Only the host knows whether another letter case means the same conversation.
            let info = listed.get(&session).copied();
            Conversation { home: self, info: info.cloned(), session }
        };
        sessions.into_iter().map(describe).collect()
    }
}

/// The homes that `place` asks for: at least one.
pub fn select(ui: &Ui, place: &Place) -> Result<Vec<Home>, Failure> {
    if let (Some(host), Some(root)) = (&place.host, &place.root) {
        return Ok(vec![Home::new(place, host, root, false)]);
    }
    let mut request = InfoRequest::default();
    request.host = place.host.clone();
    request.root = place.root.clone();
    request.temp_dir = place.temp_dir.clone();
    request.extra_roots = place.extra_roots.clone();
    let reply = session_delete::info(&request);
    if let Some(failure) = Failure::of(&reply.status) {
        return Err(failure);
    }
    let (wanted, others): (Vec<FoundHome>, Vec<FoundHome>) =
        reply.hosts.into_iter().partition(|home| place.root.is_some() || home.profile == place.profile);
    if place.profile.is_none() || wanted.is_empty() {
        for profile in others.iter().filter_map(|home| home.profile.as_ref()) {
            ui.note(&format!("The profile {profile} is left out. To use it, add --profile {profile}."));
        }
    }
    if wanted.is_empty() {
        return Err(Failure::new(Cause::NoHome, none_found(place)));
    }
    let is_default = place.root.is_none() && place.profile.is_none();
    Ok(wanted.iter().map(|home| Home::new(place, &home.host, Path::new(&home.root), is_default)).collect())
}

fn none_found(place: &Place) -> String {
    match (&place.root, &place.profile) {
        (Some(root), _) => format!(
            "{} is not the home of a known host. --root takes the state folder itself, such as ~/.openclaw or \
             ~/.dsh.",
            root.display()
        ),
        (None, Some(profile)) => format!("No home was found for the profile {profile}."),
        (None, None) => format!(
            "No {} home was found. Name one with --root, or try `sessdel demo`.",
            place.host.clone().unwrap_or_else(|| HOSTS.join(" or "))
        ),
    }
}

pub fn names<'a>(homes: impl IntoIterator<Item = &'a Home>) -> String {
    homes.into_iter().map(Home::to_string).collect::<Vec<_>>().join(" or ")
}
