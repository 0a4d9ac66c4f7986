//! Waits out a virus scanner, an indexer or a backup that has a file open for a moment.

use std::cell::Cell;
use std::io;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_DELETE_PENDING, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};

use super::has_code;
use crate::sys::poll;

const SCANNER_WAIT: Duration = Duration::from_secs(2);
/// After this many waits in vain, one right after the other, we stop waiting: a folder of ten thousand
/// forbidden files would take hours.
const MAX_VAIN_WAITS: usize = 3;
/// "Access denied" is also the answer for a file that was deleted and is still open somewhere.
const MAY_PASS: [u32; 4] =
    [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_DELETE_PENDING];

thread_local! {
    /// How often in a row this thread gave up, and when it last did.
    static GAVE_UP: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

pub(super) fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let recent = GAVE_UP.get().filter(|(_, last)| last.elapsed() < SCANNER_WAIT);
    let vain_waits = recent.map_or(0, |(count, _)| count);
    let patience = if vain_waits < MAX_VAIN_WAITS { SCANNER_WAIT } else { Duration::ZERO };
    let done = poll(patience, || match attempt() {
        Err(error) if MAY_PASS.iter().any(|&code| has_code(&error, code)) => Ok(None),
        result => result.map(Some),
    })?;
    match done {
        Some(value) => Ok(value),
        None => attempt().inspect_err(|_| GAVE_UP.set(Some((vain_waits + 1, Instant::now())))),
    }
}
