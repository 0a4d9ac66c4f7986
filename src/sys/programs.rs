//! The programs that are running, for a host that leaves no sign of itself on disk.

use std::path::PathBuf;

/// The default is one that may be running, on a system that does not tell.
#[derive(Default)]
pub(crate) struct Program {
    pub pid: Option<u32>,
    /// Its own name first.
    pub arguments: Vec<String>,
    /// Its working directory, if we may see that.
    pub folder: Option<PathBuf>,
    /// In ms since 1970, and up to a second early. 0 if we cannot tell.
    pub started_at: u64,
}

impl std::fmt::Display for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.pid {
            Some(pid) => write!(out, "process {pid}"),
            None => write!(out, "a process that we cannot see"),
        }
    }
}

/// Those that are this command, or for which Node runs it or a script of its package. Other commands may have
/// its name among their arguments too.
pub(crate) fn programs(command: &str, package: &str) -> Vec<Program> {
    with_arguments(&|arguments| runs(arguments, command, package)).unwrap_or_else(|| vec![Program::default()])
}

fn runs(arguments: &[String], command: &str, package: &str) -> bool {
    let is_named = |path: &str, name: &str| {
        crate::formats::last_name(path).split('.').next().is_some_and(|it| it.eq_ignore_ascii_case(name))
    };
    let is_runtime =
        arguments.first().is_some_and(|it| ["node", "nodejs", "bun"].iter().any(|name| is_named(it, name)));
    let program = arguments.iter().skip(usize::from(is_runtime)).find(|it| !it.starts_with('-'));
    program.is_some_and(|path| is_named(path, command) || path.replace('\\', "/").contains(package))
}

#[cfg(target_os = "linux")]
fn with_arguments(wanted: &dyn Fn(&[String]) -> bool) -> Option<Vec<Program>> {
    let describe = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let line = std::fs::read(entry.path().join("cmdline")).ok()?;
        let arguments =
            Vec::from_iter(String::from_utf8_lossy(&line).split_terminator('\0').map(String::from));
        wanted(&arguments).then(|| Program {
            pid: Some(pid),
            arguments,
            folder: entry.path().join("cwd").read_link().ok(),
            started_at: super::process::started_at_ms(pid).unwrap_or(0),
        })
    };
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(describe).collect())
}

#[cfg(not(target_os = "linux"))]
fn with_arguments(wanted: &dyn Fn(&[String]) -> bool) -> Option<Vec<Program>> {
    use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
    let (mut system, facts) = (System::new().ok()?, ProcessRefreshKind::nothing());
    let facts = facts.with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
    let describe = |process: &Process| {
        let arguments = match process.cmd() {
            [] => vec![process.name().to_string_lossy().into_owned()],
            all => all.iter().map(|it| it.to_string_lossy().into_owned()).collect(),
        };
        let pid = process.pid().as_u32();
        (wanted(&arguments) && super::process::exists(pid)).then(|| Program {
            pid: Some(pid),
            arguments,
            folder: process.cwd().map(|folder| folder.components().collect()),
            started_at: process.start_time() * 1000,
        })
    };
    // A list that worked has at least ourselves.
    (!system.processes().is_empty()).then(|| system.processes().values().filter_map(describe).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_that_only_mentions_the_program_is_not_it() {
        for (line, is_it) in [
            ("/usr/bin/tool -p hello", true),
            ("node --max-old-space-size=4096 /usr/bin/tool", true),
            (r"C:\node.exe C:\npm\@maker\tool-cli\dist\index.js", true),
            ("sessdel delete --host tool", false),
            ("node server.js tool", false),
            ("vim /home/me/.tool/settings.json", false),
            ("", false),
        ] {
            let arguments = Vec::from_iter(line.split_whitespace().map(String::from));
            assert_eq!(super::runs(&arguments, "tool", "@maker/tool-cli"), is_it, "{line}");
        }
    }
}
