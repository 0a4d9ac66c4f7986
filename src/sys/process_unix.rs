//! Whether a process exists, since when, and what it has open.

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// Also true for another user's process, which we may not signal. False for a zombie.
pub(crate) fn exists(pid: u32) -> bool {
    let signed = i32::try_from(pid).ok().and_then(Pid::from_raw);
    signed.is_some_and(|signed| test_kill_process(signed) != Err(Errno::SRCH)) && !is_zombie(pid)
}

#[cfg(not(target_vendor = "apple"))]
fn is_zombie(pid: u32) -> bool {
    stat_field(pid, 3).as_deref() == Some("Z")
}

#[cfg(target_vendor = "apple")]
fn is_zombie(pid: u32) -> bool {
    bsd_info(pid).is_some_and(|info| info.pbi_status == libc::SZOMB)
}

/// Linux's count of clock ticks from boot to its start.
pub(crate) fn start_ticks(pid: u32) -> Option<u64> {
    stat_field(pid, 22)?.parse().ok()
}

fn stat_field(pid: u32, number: usize) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // Field 2 is the program's name in brackets, and may hold anything.
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(number - 3).map(str::to_owned)
}

#[cfg(not(target_vendor = "apple"))]
pub(crate) fn started_at_ms(pid: u32) -> Option<u64> {
    let stat = std::fs::read_to_string("/proc/stat").ok()?;
    let booted: u64 = stat.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    // SAFETY: `sysconf` has no preconditions. rustix's version panics if it cannot read the auxiliary vector.
    let ticks_per_second = u64::try_from(unsafe { libc::sysconf(libc::_SC_CLK_TCK) }).ok()?;
    Some(booted * 1000 + (start_ticks(pid)? * 1000).checked_div(ticks_per_second)?)
}

/// For another user's process, the boot time: a lock from before a restart then counts as stale.
#[cfg(target_vendor = "apple")]
pub(crate) fn started_at_ms(pid: u32) -> Option<u64> {
    bsd_info(pid).map(|info| info.pbi_start_tvsec * 1000 + info.pbi_start_tvusec / 1000).or_else(booted_at_ms)
}

#[cfg(target_vendor = "apple")]
fn bsd_info(pid: u32) -> Option<libc::proc_bsdinfo> {
    const ALSO_ZOMBIES: u64 = 1;
    let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
    // SAFETY: all zeroes is a valid `proc_bsdinfo`, and the kernel writes at most `size` bytes into it.
    unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        let buffer = (&raw mut info).cast();
        (libc::proc_pidinfo(pid as _, libc::PROC_PIDTBSDINFO, ALSO_ZOMBIES, buffer, size) == size)
            .then_some(info)
    }
}

#[cfg(target_vendor = "apple")]
fn booted_at_ms() -> Option<u64> {
    let (mut time, mut size) = (libc::timeval { tv_sec: 0, tv_usec: 0 }, size_of::<libc::timeval>());
    let (name, buffer) = (c"kern.boottime".as_ptr(), (&raw mut time).cast());
    // SAFETY: the name is a C string, and the kernel writes at most `size` bytes into `time`.
    let is_known = unsafe { libc::sysctlbyname(name, buffer, &mut size, std::ptr::null_mut(), 0) } == 0;
    u64::try_from(time.tv_sec).ok().filter(|_| is_known).map(|seconds| seconds * 1000)
}

/// Such as `pid:[4026531836]`. A pid means something only within it.
pub(crate) fn pid_namespace() -> Option<String> {
    std::fs::read_link("/proc/self/ns/pid").ok()?.into_os_string().into_string().ok()
}

#[cfg(not(target_vendor = "apple"))]
pub(crate) fn name(pid: u32) -> Option<String> {
    Some(std::fs::read_to_string(format!("/proc/{pid}/comm")).ok()?.trim_end().into())
}

#[cfg(target_vendor = "apple")]
pub(crate) fn name(pid: u32) -> Option<String> {
    let name = bsd_info(pid)?.pbi_comm.map(|letter| letter as u8);
    Some(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into())
}

#[cfg(target_vendor = "apple")]
pub(super) fn with_open_file(path: &std::path::Path) -> Vec<u32> {
    use libc::{c_char, c_int, c_void};
    const ALL_PIDS: u32 = 1;
    const NOT_WATCHERS: u32 = 2;
    unsafe extern "C" {
        fn proc_listpidspath(
            kind: u32,
            of: u32,
            path: *const c_char,
            flags: u32,
            pids: *mut c_void,
            size: c_int,
        ) -> c_int;
    }
    let Ok(path) = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()) else { return Vec::new() };
    let mut pids = [0u32; 64];
    // SAFETY: the path is a C string, and the call writes at most the given size into `pids`.
    let bytes = unsafe {
        proc_listpidspath(
            ALL_PIDS,
            0,
            path.as_ptr(),
            NOT_WATCHERS,
            pids.as_mut_ptr().cast(),
            size_of_val(&pids) as c_int,
        )
    };
    pids.into_iter().take(usize::try_from(bytes).unwrap_or(0) / size_of::<u32>()).collect()
}

#[cfg(not(any(target_vendor = "apple", target_os = "linux")))]
pub(super) fn with_open_file(_: &std::path::Path) -> Vec<u32> {
    Vec::new()
}
