//! Whether a process exists, and since when.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, FILETIME, STILL_ACTIVE};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

const MS_FROM_1601_TO_1970: u64 = 11_644_473_600_000;

fn open(pid: u32) -> io::Result<OwnedHandle> {
    // SAFETY: a handle that is not null is valid, new and ours alone.
    unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid);
        if handle.is_null() {
            Err(io::Error::last_os_error())
        } else {
            Ok(OwnedHandle::from_raw_handle(handle))
        }
    }
}

/// True also when we may not look at it.
pub(crate) fn exists(pid: u32) -> bool {
    let process = match open(pid) {
        Ok(process) => process,
        Err(error) => return error.raw_os_error() != Some(ERROR_INVALID_PARAMETER as i32),
    };
    let mut code = 0;
    // SAFETY: the handle is open, and `code` outlives the call.
    let is_known = unsafe { GetExitCodeProcess(process.as_raw_handle(), &mut code) } != 0;
    !is_known || code == STILL_ACTIVE as u32
}

/// Only Linux has these.
pub(crate) fn start_ticks(_pid: u32) -> Option<u64> {
    None
}

pub(crate) fn started_at_ms(pid: u32) -> Option<u64> {
    let process = open(pid).ok()?;
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the four times outlive the call.
    let is_known = unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user)
    } != 0;
    let ticks = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
    (ticks / 10_000).checked_sub(MS_FROM_1601_TO_1970).filter(|_| is_known)
}
