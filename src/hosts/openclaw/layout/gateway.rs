//! The host's locks, and whether this home's gateway runs.

use super::config::Config;
use super::scope::{Reach, StoredPath};
use crate::hosts::kit::*;

/// Of a gateway, an index and a transcript alike.
pub(crate) const LOCKS: LockFormat =
    LockFormat { pid: "pid", locked_at: "createdAt", start_ticks: &["starttime", "startTime"] };
/// The host takes over a transcript's lock of this age that names nobody.
const UNNAMED_LOCK_LIFE: Duration = Duration::from_secs(30 * 60);
const STARTUP_LOCK: &str = "gateway.state.lock.sqlite";

#[derive(Default)]
pub(crate) struct Gateway {
    pub is_running: bool,
    /// A turn that began before this time died with an earlier gateway.
    pub started_at: Option<u64>,
    /// Holding these keeps a gateway of the SQLite generation from starting while we work.
    pub startup_locks: Vec<Guard>,
    /// The lock files that show that it runs.
    pub locks: Vec<Place>,
}

impl Gateway {
    pub(crate) fn find(roots: &Roots, scope: &Reach, config: &Config, context: &Context) -> Self {
        let mut gateway = Self::default();
        let own_name =
            format!("gateway.{}.lock", &sha256_hex(config.path.as_os_str().as_encoded_bytes())[..8]);
        let in_root = view::places_in(&roots.root.at("tmp"), |entry| entry.text().starts_with("openclaw"));
        let in_root = in_root.unwrap_or_default().into_iter().map(|folder| (folder, true));
        let in_temp = temp_folders(roots).into_iter().map(|folder| (folder, false));
        for (folder, is_in_root) in in_root.chain(in_temp) {
            for entry in view::list(&folder).unwrap_or_default() {
                let (name, place) = (entry.text(), folder.listed(&entry.name));
                if is_in_root && name == STARTUP_LOCK {
                    gateway.probe(place, context);
                } else if name.starts_with("gateway.") && name.ends_with(".lock") {
                    gateway.read_lock(&place, scope, is_in_root || name == own_name);
                }
            }
        }
        gateway
    }

    fn probe(&mut self, database: Place, context: &Context) {
        let guard = Guard::Startup { database: database.clone() };
        // If we cannot tell, we take the care that a running gateway needs.
        if context.held.contains(&guard) || !Database::is_held(&database).unwrap_or(true) {
            self.startup_locks.push(guard);
        } else {
            self.is_running = true;
        }
    }

    fn read_lock(&mut self, place: &Place, scope: &Reach, is_in_our_place: bool) {
        let Ok(Some((bytes, _))) = view::read(place, MAX_RECORD_BYTES) else { return };
        let path =
            |field: &str| Container::head(&bytes).text(field).and_then(|path| StoredPath::absolute(&path));
        let is_ours = match path("stateDir") {
            // A copy of a home has the lock of the original's gateway.
            Some(root) => scope.is_our_root(&root),
            None => {
                is_in_our_place
                    || path("configPath").is_some_and(|config| scope.is_our_root(&config.join("..")))
            }
        };
        if let Some(owner) = LOCKS.owner(&bytes).filter(|owner| is_ours && owner.may_be_alive()) {
            self.is_running = true;
            self.locks.push(place.clone());
            self.started_at = process::started_at_ms(owner.pid)
                .map(|started| owner.locked_at.map_or(started, |locked| locked.min(started)));
        }
    }
}

/// The host's folders in the temp directories. They are named for the home's owner, who may not be us.
pub(crate) fn temp_folders(roots: &Roots) -> Vec<Place> {
    let root = Folder::open(&roots.root).ok().flatten();
    let own = root.and_then(|root| owner_id(&root.dir)).map(|uid| format!("openclaw-{uid}"));
    let names = || std::iter::once("openclaw").chain(own.as_deref());
    roots.temp_dirs.iter().flat_map(|temp| names().map(|name| temp.listed(name))).collect()
}

/// For a transcript's lock. True also when we cannot tell.
pub(crate) fn is_live_lock(lock: &Place) -> bool {
    view::read(lock, MAX_RECORD_BYTES).map_or(true, |read| {
        read.is_some_and(|(bytes, stamp)| {
            LOCKS.owner(&bytes).map_or(stamp.age() < UNNAMED_LOCK_LIFE, |it| it.may_be_alive())
        })
    })
}
