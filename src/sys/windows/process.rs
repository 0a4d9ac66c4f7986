//! Whether a process exists, and since when.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::time::SystemTime;

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, FILETIME, STILL_ACTIVE};
use windows_sys::Win32::System::SystemInformation::GetTickCount64;
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::{has_code, owned};
use crate::sys::epoch_ms;

const MS_FROM_1601_TO_1970: u64 = 11_644_473_600_000;

fn open(pid: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the handle is new.
    unsafe { owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid)) }
}

/// Also true if access is denied, since the process may be alive.
pub(crate) fn exists(pid: u32) -> bool {
    let process = match open(pid) {
        Ok(process) => process,
        Err(error) => return !has_code(&error, ERROR_INVALID_PARAMETER),
    };
    // A process that has ended can be opened for as long as its parent keeps a handle.
    let mut code = 0;
    // SAFETY: the handle is open, and `code` outlives the call.
    let is_known = unsafe { GetExitCodeProcess(process.as_raw_handle(), &mut code) } != 0;
    !is_known || code == STILL_ACTIVE as u32
}

/// Only Linux counts a start in clock ticks.
pub(crate) fn start_ticks(_pid: u32) -> Option<u64> {
    None
}

/// If access is denied, as to a service, the boot time: a lock from before a restart then counts as stale.
pub(crate) fn started_at_ms(pid: u32) -> Option<u64> {
    // SAFETY: `GetTickCount64` has no preconditions.
    let booted = || epoch_ms(SystemTime::now()).checked_sub(unsafe { GetTickCount64() });
    created_at_ms(pid).or_else(booted)
}

fn created_at_ms(pid: u32) -> Option<u64> {
    let process = open(pid).ok()?;
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the four times outlive the call.
    let is_known = unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user)
    } != 0;
    let ticks = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
    (ticks / 10_000).checked_sub(MS_FROM_1601_TO_1970).filter(|_| is_known)
}
