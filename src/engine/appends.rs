//! Rewrites a file to which the host adds lines, and loses none of them.
//!
//! A writer opens the file, waits for its lock, and does not look whether the name still leads there. So what lands
//! in the old file after our rename is carried over.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use super::lock_file::{stays_locked, wait_for};
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::plan::AppendLock;
use crate::sys::{self, FileLock, Sharing, Stamp};
use crate::view::{self, Content, Folder};

/// The host takes over a lock folder that is this old.
const STALE: Duration = Duration::from_secs(10);
/// How long we watch the old file if we cannot tell whether a writer has it. One that waits tries every 100 ms.
const WATCH_BLINDLY: Duration = Duration::from_millis(350);
/// And at most, if we can.
const WATCH: Duration = Duration::from_secs(3);

/// The host's lock, and the file as it was when we took that.
pub(super) struct Turn {
    store: Place,
    lock: Option<FileLock>,
    has_folder: bool,
    old: Option<(File, Stamp)>,
}

fn open(store: &Place) -> io::Result<Option<(File, Stamp)>> {
    Ok(view::open(store)?.and_then(|opened| match (opened.stamp, opened.into_content()) {
        (stamp, Content::OnDisk(file)) => Some((file, stamp)),
        _ => None,
    }))
}

fn lock(file: File, sharing: Sharing) -> io::Result<FileLock> {
    FileLock::take(file, sharing, HOST_LOCK_WAIT)?.ok_or_else(stays_locked)
}

impl Turn {
    /// The error is `TimedOut` if the holder did not let go.
    pub(super) fn take(store: &Place, kind: AppendLock) -> io::Result<Self> {
        let mut turn = Self { store: store.clone(), lock: None, has_folder: false, old: None };
        match kind {
            AppendLock::Folder => turn.make_folder()?,
            AppendLock::Beside => turn.lock = Some(wait_for(&store.with_suffix(".lock"))?),
            AppendLock::Itself => {
                turn.lock = open(store)?.map(|(file, _)| lock(file, Sharing::Shared)).transpose()?
            }
        }
        if !sys::OPEN_FILE_BLOCKS_RENAME {
            turn.old = if turn.has_folder { None } else { open(store)? };
        } else if kind == AppendLock::Itself {
            // Our own handle could fail the rename. Without our lock, no writer is left waiting on the old file.
            turn.lock = None;
        }
        Ok(turn)
    }

    /// For a file whose writers take no lock.
    pub(super) fn without_lock(store: &Place) -> io::Result<Self> {
        let old = if sys::OPEN_FILE_BLOCKS_RENAME { None } else { open(store)? };
        Ok(Self { store: store.clone(), lock: None, has_folder: false, old })
    }

    fn make_folder(&mut self) -> io::Result<()> {
        let place = self.store.with_suffix(".lock");
        let (folder, name) = Folder::around(&place)?.ok_or(io::ErrorKind::NotFound)?;
        let made =
            sys::poll(STALE + Duration::from_secs(1), || match sys::create_folder(&folder.dir, name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    if view::stamp(&place)?.is_some_and(|stamp| stamp.age() > STALE) {
                        sys::remove_folder(&folder.dir, name)?;
                    }
                    Ok(None)
                }
                made => made.map(Some),
            })?;
        self.has_folder = made.is_some();
        made.ok_or_else(stays_locked)
    }

    fn release(&mut self) -> io::Result<()> {
        self.lock = None;
        let place = self.store.with_suffix(".lock");
        match std::mem::take(&mut self.has_folder).then(|| Folder::around(&place)).transpose()?.flatten() {
            Some((folder, name)) => sys::remove_folder(&folder.dir, name),
            None => Ok(()),
        }
    }

    /// `replaced` is the version that our rewrite was made from, if there was one.
    pub(super) fn end(mut self, replaced: Option<Stamp>) -> io::Result<()> {
        self.release()?;
        let Some(((old, then), replaced)) = self.old.take().zip(replaced) else { return Ok(()) };
        let (started, mut carried) = (Instant::now(), replaced.len);
        while then.is_same_file(&replaced) {
            // Asked first, or the last line could land between the read and the answer.
            let is_last_look = match sys::is_open_elsewhere(&old) {
                Some(is_open) => !is_open || started.elapsed() > WATCH,
                None => started.elapsed() > WATCH_BLINDLY,
            };
            if old.metadata()?.len() > carried {
                carried += self.carry_over(&old, carried)?;
            }
            if is_last_look {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    /// Under the locks, so that lines are read and written whole.
    fn carry_over(&self, old: &File, from: u64) -> io::Result<u64> {
        let (old, mut lines) = (lock(old.try_clone()?, Sharing::Shared)?, Vec::new());
        old.file().seek(SeekFrom::Start(from))?;
        old.file().read_to_end(&mut lines)?;
        drop(old);
        let (folder, name) = Folder::around(&self.store)?.ok_or(io::ErrorKind::NotFound)?;
        let new = lock(sys::open_to_append(&folder.dir, name)?, Sharing::Exclusive)?;
        new.file().write_all(&lines)?;
        sys::sync_file(new.file()).map(|()| lines.len() as u64)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _it_goes_stale = self.release();
    }
}
