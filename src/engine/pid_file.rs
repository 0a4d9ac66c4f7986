//! A host's lock on a store: a file beside it that is created exclusively, and names its owner's pid.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use super::remove;
use crate::formats::json::Container;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::sys;
use crate::view::{self, Folder, LockFormat};

/// Marks a pid file as ours.
const OWNER: &str = "session-delete";
/// A lock file that still names nobody after this long was left by a process that died creating it.
const UNNAMED_LOCK_GRACE: Duration = Duration::from_secs(2);

pub(super) struct PidFile {
    pub place: Place,
    format: &'static LockFormat,
    is_released: bool,
}

impl PidFile {
    /// `None` if its owner did not let go in time.
    pub(super) fn take(
        store: &Place,
        format: &'static LockFormat,
        patience: Duration,
    ) -> io::Result<Option<Self>> {
        let place = store.with_suffix(".lock");
        let (folder, name) = Folder::around(&place)?.ok_or(io::ErrorKind::NotFound)?;
        sys::poll(patience, || match sys::create_private(&folder.dir, name) {
            Ok(mut file) => {
                let lock = Self { place: place.clone(), format, is_released: false };
                file.write_all(lock.content().as_bytes()).map(|()| Some(lock))
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Self::clear_if_stale(&place, format).map(|()| None)
            }
            Err(error) => Err(error),
        })
    }

    fn content(&self) -> String {
        let pid = std::process::id();
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let mut content =
            serde_json::json!({self.format.pid: pid, self.format.locked_at: now, "owner": OWNER});
        if let Some((field, ticks)) = self.format.start_ticks.first().zip(sys::process::start_ticks(pid)) {
            content[field] = ticks.into();
        }
        content.to_string()
    }

    fn clear_if_stale(place: &Place, format: &LockFormat) -> io::Result<()> {
        let Some((bytes, stamp)) = view::read(place, MAX_RECORD_BYTES)? else { return Ok(()) };
        let is_marked_ours = Container::head(&bytes).text("owner").as_deref() == Some(OWNER);
        let is_stale = match format.owner(&bytes) {
            // We hold the root's lock, so an earlier call of this process failed to remove it.
            Some(owner) if is_marked_ours && owner.pid == std::process::id() => true,
            Some(owner) => !owner.may_be_alive(),
            None => stamp.age() > UNNAMED_LOCK_GRACE,
        };
        if is_stale && view::stamp(place)? == Some(stamp) { remove::file(place) } else { Ok(()) }
    }

    pub(super) fn release(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_released, true) {
            return Ok(());
        }
        // The host takes over a lock that it finds too old. That one is no longer ours to remove.
        let Some((bytes, _)) = view::read(&self.place, MAX_RECORD_BYTES)? else { return Ok(()) };
        let is_ours = self.format.owner(&bytes).is_none_or(|owner| owner.pid == std::process::id());
        if is_ours { remove::file(&self.place) } else { Ok(()) }
    }
}

impl Drop for PidFile {
    fn drop(&mut self) {
        let _the_next_call_clears_it = self.release();
    }
}
