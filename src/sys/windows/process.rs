//! Whether a process exists, since when, and what it has open.

use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::time::SystemTime;

use windows_sys::Wdk::Storage::FileSystem::{FileProcessIdsUsingFileInformation, NtQueryInformationFile};
use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, FILETIME, STILL_ACTIVE};
use windows_sys::Win32::Storage::FileSystem::FILE_READ_ATTRIBUTES;
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use windows_sys::Win32::System::SystemInformation::GetTickCount64;
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    QueryFullProcessImageNameW,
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

/// Only Linux has them.
pub(crate) fn pid_namespace() -> Option<String> {
    None
}

pub(crate) fn name(pid: u32) -> Option<String> {
    let (process, mut path) = (open(pid).ok()?, [0u16; 1024]);
    let mut len = path.len() as u32;
    // SAFETY: the handle is open, and the call writes at most `len` units into `path`.
    let is_known =
        unsafe { QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut len) } != 0;
    is_known.then(|| String::from_utf16_lossy(&path[..len as usize]))?.rsplit('\\').next().map(String::from)
}

pub(in crate::sys) fn with_open_file(path: &Path) -> Vec<u32> {
    // With no right to its content, this handle is in nobody's way.
    let Ok(file) = std::fs::File::options().access_mode(FILE_READ_ATTRIBUTES).open(path) else {
        return Vec::new();
    };
    // A count, and then the ids, each as wide as a pointer.
    let (mut list, mut status) = ([0usize; 256], IO_STATUS_BLOCK::default());
    let (buffer, size) = (list.as_mut_ptr().cast(), size_of_val(&list) as u32);
    // SAFETY: the handle is open and synchronous, and the call writes at most `size` bytes into `list`.
    let result = unsafe {
        NtQueryInformationFile(
            file.as_raw_handle(),
            &mut status,
            buffer,
            size,
            FileProcessIdsUsingFileInformation,
        )
    };
    let count = if result == 0 { list[0] as u32 as usize } else { 0 };
    list[1..].iter().take(count).map(|&pid| pid as u32).collect()
}
