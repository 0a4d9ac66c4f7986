//! Takes the locks that a host's plan describes.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Duration;

use super::appends::Turn;
use super::lock_file::LockFile;
use super::pid_file::PidFile;
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::plan::Guard;
use crate::sys;
use crate::view::{self, At, Database, Folder};
use crate::wire::{Reason, Refusal};

/// Somebody's look at a lock holds it for an instant.
const PROBE_WAIT: Duration = Duration::from_millis(100);

#[allow(dead_code, reason = "held until they are dropped")]
enum Held {
    PidFile(PidFile),
    Writer(sys::Lock),
    Startup(Box<Database>),
    LockFile(LockFile),
    /// It is taken for the rewrite: it could not be created, on a full disk say, or must not be held for long.
    Postponed,
    /// There is nothing to lock, or not yet.
    Absent,
}

#[derive(Default)]
pub(super) struct Guards {
    all: HashMap<Guard, Held>,
    /// A store's lock is held only while that is rewritten.
    is_brief: bool,
}

impl Guards {
    pub(super) fn held(&self) -> HashSet<Guard> {
        let is_real = |held: &Held| !matches!(held, Held::Postponed | Held::Absent);
        self.all.iter().filter(|(_, held)| is_real(held)).map(|(guard, _)| guard.clone()).collect()
    }

    pub(super) fn cover(&self, wanted: &[Guard]) -> bool {
        wanted.iter().all(|guard| self.all.contains_key(guard))
    }

    /// False if a writer got to one first.
    pub(super) fn take(&mut self, wanted: &[Guard]) -> Result<bool, Refusal> {
        require_room(wanted)?;
        for guard in wanted {
            if !self.all.contains_key(guard) {
                let Some(held) = take(guard)? else { return Ok(false) };
                self.all.insert(guard.clone(), held);
            }
        }
        Ok(true)
    }

    /// From now on only the premises stand for the stores between their rewrites, as for a host that takes no lock.
    pub(super) fn hold_stores_briefly(&mut self) -> view::Result<()> {
        self.is_brief = true;
        self.give_back()
    }

    /// Ends what [`Self::require_for`] began.
    pub(super) fn give_back(&mut self) -> view::Result<()> {
        for held in self.all.values_mut().filter(|_| self.is_brief) {
            if let Held::PidFile(lock) = held {
                let released = lock.release().at(&lock.place);
                *held = Held::Postponed;
                released?;
            }
        }
        Ok(())
    }

    /// A store is never rewritten without its lock.
    pub(super) fn require_for(&mut self, store: &Place) -> io::Result<()> {
        for (guard, held) in self.all.iter_mut().filter(|(_, held)| matches!(held, Held::Postponed)) {
            if let Guard::PidFile { store: locked, format } = guard
                && locked == store
            {
                let lock = PidFile::take(store, format, HOST_LOCK_WAIT)?;
                *held = Held::PidFile(lock.ok_or_else(|| io::Error::other("its lock is held"))?);
            }
        }
        Ok(())
    }

    /// The lock on a store to which the host adds lines, if the plan has one.
    pub(super) fn turn_at(&self, place: &Place) -> io::Result<Option<Turn>> {
        let turn = |guard: &Guard| match guard {
            Guard::Appends { store, lock } if store == place => Some(Turn::take(store, *lock)),
            _ => None,
        };
        self.all.keys().find_map(turn).transpose()
    }

    /// Removes a file that we hold, as the host would. `None` for any other.
    pub(super) fn remove_lock_file(&mut self, place: &Place) -> Option<io::Result<()>> {
        self.all.values_mut().find_map(|held| match held {
            Held::LockFile(lock) if lock.place == *place => Some(lock.remove()),
            _ => None,
        })
    }

    /// Lets the host write again, while we go on with slow work that does not need its stores.
    /// Gives each lock that could not be removed, and that would keep the host waiting.
    pub(super) fn release_stores(&mut self) -> Vec<(Place, io::Error)> {
        let released =
            self.all.extract_if(|guard, _| matches!(guard, Guard::PidFile { .. } | Guard::LockFile { .. }));
        let failures = released.filter_map(|(_, held)| match held {
            Held::PidFile(mut lock) => lock.release().err().map(|error| (lock.place.clone(), error)),
            Held::LockFile(mut lock) => lock.release().err().map(|error| (lock.place.clone(), error)),
            _ => None,
        });
        failures.collect()
    }
}

/// Otherwise we would run out of open files halfway, and so would our caller.
fn require_room(wanted: &[Guard]) -> Result<(), Refusal> {
    let writers: HashSet<&Guard> = wanted
        .iter()
        .filter(|guard| matches!(guard, Guard::Writer { .. } | Guard::LockFile { .. }))
        .collect();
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

fn busy(lock: &Place) -> Refusal {
    let waited = HOST_LOCK_WAIT.as_secs();
    Refusal::new(
        Reason::Busy,
        format!("A live process held {lock} for {waited} s. Nothing was deleted. Try again."),
    )
}

fn take(guard: &Guard) -> Result<Option<Held>, Refusal> {
    Ok(match guard {
        Guard::PidFile { store, format } => match PidFile::take(store, format, HOST_LOCK_WAIT) {
            Ok(Some(lock)) => Some(Held::PidFile(lock)),
            Err(_) => Some(Held::Postponed),
            Ok(None) => return Err(busy(&store.with_suffix(".lock"))),
        },
        // Tried now, so that a lock that stays held refuses before any change. Any other failure is the step's.
        Guard::Appends { store, lock } => match Turn::take(store, *lock) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(busy(store)),
            _ => Some(Held::Absent),
        },
        Guard::LockFile { file, gate } => match LockFile::take(file, gate) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(busy(gate)),
            // Nobody holds a file that is not there and cannot be created.
            Err(_) if !view::exists(file)? => Some(Held::Absent),
            taken => taken.at(file)?.map(Held::LockFile),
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
                Ok(()) => Some(Held::Startup(Box::new(database))),
                Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => None,
                Err(error) => Err(error).at(&database.place)?,
            }
        }
    })
}
