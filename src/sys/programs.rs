//! The programs that are running, for a host that leaves no sign of itself on disk.

use std::path::PathBuf;

pub(crate) struct Program {
    pub pid: u32,
    /// Its own name first.
    pub arguments: Vec<String>,
    /// Its working directory, if we may see that.
    pub folder: Option<PathBuf>,
    /// In ms since 1970, and up to a second early. 0 if we cannot tell.
    pub started_at: u64,
}

/// Those whose arguments are `wanted`.
#[cfg(target_os = "linux")]
pub(crate) fn programs(wanted: fn(&[String]) -> bool) -> Vec<Program> {
    let describe = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let line = std::fs::read(entry.path().join("cmdline")).ok()?;
        let arguments =
            Vec::from_iter(String::from_utf8_lossy(&line).split_terminator('\0').map(String::from));
        wanted(&arguments).then(|| Program {
            pid,
            arguments,
            folder: entry.path().join("cwd").read_link().ok(),
            started_at: super::process::started_at_ms(pid).unwrap_or(0),
        })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(describe).collect()
}

/// Those whose arguments are `wanted`.
#[cfg(not(target_os = "linux"))]
pub(crate) fn programs(wanted: fn(&[String]) -> bool) -> Vec<Program> {
    use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
    let (mut system, facts) = (System::new(), ProcessRefreshKind::nothing());
    let facts = facts.with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
    let describe = |process: &Process| {
        let arguments = match process.cmd() {
            [] => vec![process.name().to_string_lossy().into_owned()],
            all => all.iter().map(|it| it.to_string_lossy().into_owned()).collect(),
        };
        let pid = process.pid().as_u32();
        (wanted(&arguments) && super::process::exists(pid)).then(|| Program {
            pid,
            arguments,
            folder: process.cwd().map(|folder| folder.components().collect()),
            started_at: process.start_time() * 1000,
        })
    };
    system.processes().values().filter_map(describe).collect()
}
