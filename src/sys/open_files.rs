//! Which other process has a file open. Where the system does not tell, none has.

use std::fs::File;
use std::path::Path;

/// Asks the system once, where it answers for all files at once.
#[derive(Default)]
pub(crate) struct OpenFiles {
    #[cfg(target_os = "linux")]
    by_path: std::sync::OnceLock<linux::Descriptors>,
}

impl OpenFiles {
    /// Whether to ask of thousands of files costs no more than to ask of one.
    pub(crate) const IS_CHEAP: bool = cfg!(target_os = "linux");

    /// `path` leads through no link. Only Linux tells a writer from a reader.
    pub(crate) fn writer_of(&self, path: &Path) -> Option<u32> {
        #[cfg(target_os = "linux")]
        let pids = linux::writers(self.by_path.get_or_init(linux::descriptors), path);
        #[cfg(not(target_os = "linux"))]
        let pids = super::process::with_open_file(path);
        pids.into_iter().find(|&pid| pid != std::process::id())
    }
}

/// Whether a file that has lost its name is still open anywhere else, if the system tells.
pub(crate) fn is_open_elsewhere(_file: &File) -> Option<bool> {
    #[cfg(target_os = "linux")]
    return linux::refuses_lease(_file);
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::HashMap;
    use std::fs::{self, File};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    /// For each open file, the processes that have it, and their links to it in `/proc`.
    pub(super) type Descriptors = HashMap<PathBuf, Vec<(u32, PathBuf)>>;

    pub(super) fn descriptors() -> Descriptors {
        let (mut all, inside) =
            (Descriptors::new(), |path| fs::read_dir(path).into_iter().flatten().flatten());
        for process in inside(PathBuf::from("/proc")) {
            let Some(pid) = process.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
            for link in inside(process.path().join("fd")).map(|entry| entry.path()) {
                if let Some(target) = fs::read_link(&link).ok().filter(|target| target.is_absolute()) {
                    all.entry(target).or_default().push((pid, link));
                }
            }
        }
        all
    }

    /// A link's own mode shows how its file was opened.
    pub(super) fn writers(all: &Descriptors, path: &Path) -> Vec<u32> {
        let writes = |link: &PathBuf| link.symlink_metadata().is_ok_and(|it| it.mode() & libc::S_IWUSR != 0);
        all.get(path).into_iter().flatten().filter(|(_, link)| writes(link)).map(|&(pid, _)| pid).collect()
    }

    /// Linux gives a write lease only to a file's sole user.
    pub(super) fn refuses_lease(file: &File) -> Option<bool> {
        // Whoever opened a leased file would send our caller a fatal signal. Without a name, nobody can.
        file.metadata().ok().filter(|found| found.nlink() == 0)?;
        // SAFETY: the descriptor is open.
        let lease = |kind: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, kind) };
        if lease(libc::F_WRLCK) == 0 {
            lease(libc::F_UNLCK);
            return Some(false);
        }
        (std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)).then_some(true)
    }
}
