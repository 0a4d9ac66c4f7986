//! Whether a process exists, and since when.

/// True also when we may not look at it.
pub(crate) fn exists(pid: u32) -> bool {
    let Ok(signed @ 1..) = libc::pid_t::try_from(pid) else { return false };
    // SAFETY: signal 0 only checks.
    let found = unsafe { libc::kill(signed, 0) } == 0;
    let is_gone = !found && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
    !is_gone && stat_field(pid, 3).as_deref() != Some("Z")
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
    // SAFETY: `sysconf` has no preconditions.
    let ticks_per_second = u64::try_from(unsafe { libc::sysconf(libc::_SC_CLK_TCK) }).ok()?;
    Some(booted * 1000 + (start_ticks(pid)? * 1000).checked_div(ticks_per_second)?)
}

#[cfg(target_vendor = "apple")]
pub(crate) fn started_at_ms(pid: u32) -> Option<u64> {
    let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
    // SAFETY: all zeroes is a valid `proc_bsdinfo`, and the kernel writes at most `size` bytes into it.
    unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        let written = libc::proc_pidinfo(pid as _, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size);
        (written == size).then(|| info.pbi_start_tvsec * 1000 + info.pbi_start_tvusec / 1000)
    }
}
