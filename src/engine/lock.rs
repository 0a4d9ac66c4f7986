//! Takes our own lock on a root, and the locks that a host's plan describes.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use super::remove;
use crate::formats::json::Container;
use crate::limits::{HOST_LOCK_WAIT, MAX_RECORD_BYTES, TURN_WAIT};
use crate::path::Place;
use crate::plan::Guard;
use crate::sys::{self, Turn};
use crate::view::{self, At, Database, Folder, LockOwner};
use crate::wire::{Reason, Refusal};

/// Marks a pid file as ours.
const OWNER: &str = "session-delete";
/// A lock file that still names nobody after this long was left by a process that died creating it.
const UNNAMED_LOCK_GRACE: Duration = Duration::from_secs(2);
/// Somebody's look at a lock holds it for an instant.
const PROBE_WAIT: Duration = Duration::from_millis(100);

/// While it is held, no other thread or process of ours changes this root.
pub(super) struct RootLock {
    _processes: sys::Lock,
    _threads: Turn,
}

impl RootLock {
    pub(super) fn take(root: &Place) -> Result<Self, Refusal> {
        let path = dunce::canonicalize(root.base()).at(root)?;
        let busy = || {
            Refusal::new(Reason::Busy, format!("Another delete is still at work in {root}. Try again later."))
        };
        let turn = Turn::take(&path, TURN_WAIT).ok_or_else(busy)?;
        let lock = sys::poll(TURN_WAIT, || sys::Lock::on_root(&path)).at(root)?.ok_or_else(busy)?;
        Ok(Self { _processes: lock, _threads: turn })
    }
}

#[allow(dead_code, reason = "held until they are dropped")]
enum Held {
    PidFile(PidFile),
    Writer(sys::Lock),
    Startup(Database),
    /// It could not be created, on a full disk say. Files can be removed all the same.
    Postponed,
    /// There is nothing to lock.
    Absent,
}

#[derive(Default)]
pub(super) struct Guards(HashMap<Guard, Held>);

impl Guards {
    pub(super) fn held(&self) -> HashSet<Guard> {
        let is_real = |held: &Held| !matches!(held, Held::Postponed | Held::Absent);
        self.0.iter().filter(|(_, held)| is_real(held)).map(|(guard, _)| guard.clone()).collect()
    }

    pub(super) fn cover(&self, wanted: &[Guard]) -> bool {
        wanted.iter().all(|guard| self.0.contains_key(guard))
    }

    /// False if a writer got to one first.
    pub(super) fn take(&mut self, wanted: &[Guard]) -> Result<bool, Refusal> {
        require_room(wanted)?;
        for guard in wanted {
            if !self.0.contains_key(guard) {
                let Some(held) = take(guard)? else { return Ok(false) };
                self.0.insert(guard.clone(), held);
            }
        }
        Ok(true)
    }

    /// A store is never rewritten without its lock.
    pub(super) fn require_for(&mut self, store: &Place) -> io::Result<()> {
        if let Some(held @ Held::Postponed) = self.0.get_mut(&Guard::PidFile { store: store.clone() }) {
            *held = Held::PidFile(PidFile::take(store)?.ok_or_else(|| io::Error::other("its lock is held"))?);
        }
        Ok(())
    }

    /// Lets the host write again, while we go on with slow work that does not need its stores.
    /// Gives each lock that could not be removed, and that would keep the host waiting.
    pub(super) fn release_stores(&mut self) -> Vec<(Place, io::Error)> {
        let released = self.0.extract_if(|guard, _| matches!(guard, Guard::PidFile { .. }));
        let failures = released.filter_map(|(_, held)| match held {
            Held::PidFile(mut lock) => lock.release().err().map(|error| (lock.place.clone(), error)),
            _ => None,
        });
        failures.collect()
    }
}

/// Otherwise we would run out of open files halfway, and so would our caller.
fn require_room(wanted: &[Guard]) -> Result<(), Refusal> {
    let writers: HashSet<&Guard> =
        wanted.iter().filter(|guard| matches!(guard, Guard::Writer { .. })).collect();
    let (needed, most) = (writers.len(), sys::Lock::most_at_once());
    if needed <= most {
        return Ok(());
    }
    let message = format!(
        "This has to lock {needed} sessions, and the limit on open files allows {most}. Nothing was deleted. \
         Delete fewer at once, or raise the limit with `ulimit -n`."
    );
    Err(Refusal::new(Reason::InvalidRequest, message))
}

fn take(guard: &Guard) -> Result<Option<Held>, Refusal> {
    Ok(match guard {
        Guard::PidFile { store } => match PidFile::take(store) {
            Ok(Some(lock)) => Some(Held::PidFile(lock)),
            Err(_) => Some(Held::Postponed),
            Ok(None) => {
                let (lock, waited) = (store.with_suffix(".lock"), HOST_LOCK_WAIT.as_secs());
                let message =
                    format!("A live process held {lock} for {waited} s. Nothing was deleted. Try again.");
                return Err(Refusal::new(Reason::Busy, message));
            }
        },
        Guard::Writer { file, semaphores } => {
            let Some((folder, name)) = Folder::around(file)? else { return Ok(Some(Held::Absent)) };
            match sys::poll(PROBE_WAIT, || sys::Lock::as_writer(&folder.dir, name, semaphores)) {
                // Nobody holds a file that is not there and cannot be created.
                Err(_) if cfg!(unix) && folder.metadata(name)?.is_none() => Some(Held::Absent),
                result => result.at(file)?.map(Held::Writer),
            }
        }
        Guard::Startup { database } => {
            let database = Database::connect(database, PROBE_WAIT, || Ok("mode=rw"))?;
            match database.connection.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE") {
                Ok(()) => Some(Held::Startup(database)),
                Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => None,
                Err(error) => Err(error).at(&database.place)?,
            }
        }
    })
}

struct PidFile {
    place: Place,
    is_released: bool,
}

impl PidFile {
    /// `None` if its owner did not let go in time.
    fn take(store: &Place) -> io::Result<Option<Self>> {
        let place = store.with_suffix(".lock");
        let (folder, name) = Folder::around(&place)?.ok_or(io::ErrorKind::NotFound)?;
        sys::poll(HOST_LOCK_WAIT, || match sys::create_private(&folder.dir, name) {
            Ok(mut file) => {
                let lock = Self { place: place.clone(), is_released: false };
                file.write_all(Self::content().as_bytes()).map(|()| Some(lock))
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Self::clear_if_stale(&place).map(|()| None)
            }
            Err(error) => Err(error),
        })
    }

    fn content() -> String {
        let pid = std::process::id();
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let mut content = serde_json::json!({"pid": pid, "createdAt": now, "owner": OWNER});
        if let Some(ticks) = sys::process::start_ticks(pid) {
            content["starttime"] = ticks.into();
        }
        content.to_string()
    }

    fn clear_if_stale(place: &Place) -> io::Result<()> {
        let Some((bytes, stamp)) = view::read(place, MAX_RECORD_BYTES)? else { return Ok(()) };
        let is_marked_ours = Container::head(&bytes).text("owner").as_deref() == Some(OWNER);
        let is_stale = match LockOwner::parse(&bytes) {
            // We hold the root's lock, so an earlier call of this process failed to remove it.
            Some(owner) if is_marked_ours && owner.pid == std::process::id() => true,
            Some(owner) => !owner.may_be_alive(),
            None => stamp.age() > UNNAMED_LOCK_GRACE,
        };
        if is_stale && view::stamp(place)? == Some(stamp) { remove::file(place) } else { Ok(()) }
    }

    fn release(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_released, true) {
            return Ok(());
        }
        // The host takes over a lock that it finds too old. That one is no longer ours to remove.
        let Some((bytes, _)) = view::read(&self.place, MAX_RECORD_BYTES)? else { return Ok(()) };
        let is_ours = LockOwner::parse(&bytes).is_none_or(|owner| owner.pid == std::process::id());
        if is_ours { remove::file(&self.place) } else { Ok(()) }
    }
}

impl Drop for PidFile {
    fn drop(&mut self) {
        let _the_next_call_clears_it = self.release();
    }
}
