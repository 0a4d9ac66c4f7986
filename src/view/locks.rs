//! Lock files: those that name the process that owns them, and those that it holds.

use std::time::Duration;

use super::{At, Folder, OpenFolders, Result};
use crate::formats::json::Container;
use crate::formats::time_ms;
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::sys::{self, FileLock, Sharing, process};

/// Clocks are adjusted, so a process has to be this much younger than its lock to be another one.
const CLOCK_SLACK_MS: u64 = 10_000;

/// The names of the fields in a lock file. We write the first name of each, and read any.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct LockFormat {
    pub pid: &'static str,
    /// In ms since 1970, or as RFC 3339.
    pub locked_at: &'static str,
    /// When the process began, as Linux counts it.
    pub start_ticks: &'static [&'static str],
}

impl LockFormat {
    /// For our own locks, and those of a host that asks only whether the file exists.
    pub(crate) const OWN: Self = Self { pid: "pid", locked_at: "createdAt", start_ticks: &["starttime"] };

    /// A bare pid will do too.
    pub(crate) fn owner(&self, bytes: &[u8]) -> Option<LockOwner> {
        let lock = Container::head(bytes);
        let pid = lock.number(self.pid).or_else(|| str::from_utf8(bytes).ok()?.trim().parse().ok())?;
        let written = || time_ms(&lock.text(self.locked_at)?);
        Some(LockOwner {
            pid: pid.try_into().ok()?,
            locked_at: lock.number(self.locked_at).or_else(written),
            start_ticks: self
                .start_ticks
                .iter()
                .find_map(|field| lock.number(field).or_else(|| lock.text(field)?.parse().ok())),
        })
    }
}

#[derive(Debug)]
pub(crate) struct LockOwner {
    pub pid: u32,
    pub locked_at: Option<u64>,
    start_ticks: Option<u64>,
}

impl LockOwner {
    /// False only if the process is gone, or its pid now belongs to a younger one.
    pub(crate) fn may_be_alive(&self) -> bool {
        if !process::exists(self.pid) {
            return false;
        }
        if let (Some(then), Some(now)) = (self.start_ticks, process::start_ticks(self.pid)) {
            return then == now;
        }
        let times = self.locked_at.zip(process::started_at_ms(self.pid));
        times.is_none_or(|(locked, started)| started <= locked.saturating_add(CLOCK_SLACK_MS))
    }
}

/// Whether someone holds `file`. The host tests it only under `gate`, and must not meet our own test.
pub(crate) fn is_held(near: &mut OpenFolders, file: &Place, gate: &Place) -> Result<bool> {
    if near.stamp(file)?.is_none() {
        return Ok(false);
    }
    // `None` if it is held, and `Some(None)` if it is not there.
    let share = |place: &Place, patience| -> Result<Option<Option<FileLock>>> {
        let Some((folder, name)) = Folder::around(place)? else { return Ok(Some(None)) };
        match super::files::if_present(sys::open_file(&folder.dir, name)).at(place)? {
            Some(opened) => Ok(FileLock::take(opened, Sharing::Shared, patience).at(place)?.map(Some)),
            None => Ok(Some(None)),
        }
    };
    let _gate = share(gate, HOST_LOCK_WAIT)?.ok_or("it stays locked").at(gate)?;
    Ok(share(file, Duration::ZERO)?.is_none())
}
