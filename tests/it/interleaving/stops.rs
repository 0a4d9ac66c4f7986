//! Runs `sessdel call` under a seccomp filter that stops it before each system call on the home.
//! It needs Linux 5.8, and neither root nor a hook in the product.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::{Error, Write};
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use libc::{c_long, seccomp_notif};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Look,
    Lock,
    Write,
    Sync,
    Rename,
    Unlink,
    Sleep,
}

/// A system call that is about to be made.
#[derive(Clone, Debug)]
pub struct Call {
    pub kind: Kind,
    /// Relative to the home. For a rename it is the new name, and for a sleep it is empty.
    pub path: String,
}

impl Call {
    /// Whether it renames or unlinks anything but a lock or SQLite's side files.
    pub fn replaces_a_file(&self) -> bool {
        matches!(self.kind, Kind::Rename | Kind::Unlink)
            && ![".lock", "-wal", "-shm", "-journal"].iter().any(|end| self.path.ends_with(end))
    }
}

/// Which arguments name a call's file.
#[derive(Clone, Copy)]
enum Subject {
    Descriptor,
    /// A folder's descriptor at this position, and a name after it.
    NameAt(usize),
    Nothing,
}

/// SQLite's reads and writes of pages are not among them: they come between two of its lock calls.
const WATCHED: [(c_long, Kind, Subject); 19] = [
    (libc::SYS_openat, Kind::Look, Subject::NameAt(0)),
    (libc::SYS_openat2, Kind::Look, Subject::NameAt(0)),
    (libc::SYS_newfstatat, Kind::Look, Subject::NameAt(0)),
    (libc::SYS_statx, Kind::Look, Subject::NameAt(0)),
    (libc::SYS_getdents64, Kind::Look, Subject::Descriptor),
    (libc::SYS_read, Kind::Look, Subject::Descriptor),
    (libc::SYS_flock, Kind::Lock, Subject::Descriptor),
    (libc::SYS_fcntl, Kind::Lock, Subject::Descriptor),
    (libc::SYS_write, Kind::Write, Subject::Descriptor),
    (libc::SYS_copy_file_range, Kind::Look, Subject::Descriptor),
    (libc::SYS_ftruncate, Kind::Write, Subject::Descriptor),
    (libc::SYS_mkdirat, Kind::Write, Subject::NameAt(0)),
    (libc::SYS_fsync, Kind::Sync, Subject::Descriptor),
    (libc::SYS_fdatasync, Kind::Sync, Subject::Descriptor),
    (libc::SYS_renameat, Kind::Rename, Subject::NameAt(2)),
    (libc::SYS_renameat2, Kind::Rename, Subject::NameAt(2)),
    (libc::SYS_unlinkat, Kind::Unlink, Subject::NameAt(0)),
    (libc::SYS_nanosleep, Kind::Sleep, Subject::Nothing),
    (libc::SYS_clock_nanosleep, Kind::Sleep, Subject::Nothing),
];

/// A request to `sessdel call`, not yet sent.
pub struct Stoppable {
    command: Command,
    home: PathBuf,
    request: String,
}

impl Stoppable {
    pub fn new(home: &Home, fields: Value) -> Self {
        let mut command = home.command(env!("CARGO_BIN_EXE_sessdel"));
        command.arg("call").stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { command, home: home.dir.clone(), request: home.request(fields).to_string() }
    }

    /// Runs `before` ahead of each call, while the thread that makes it stands still. Sleeps and syncs return at once.
    pub fn run(self, mut before: impl FnMut(&Call)) -> Reply {
        let Self { mut command, home, request } = self;
        let (sender, receiver) = mpsc::channel();
        // A filter cannot be taken off, so it goes on a thread that only starts the child and waits for it.
        let starter = thread::spawn(move || {
            // SAFETY: `gettid` cannot fail.
            sender.send((Listener::install(), unsafe { libc::gettid() } as u32)).unwrap();
            let mut child = command.spawn().unwrap();
            child.stdin.take().unwrap().write_all(request.as_bytes()).unwrap();
            child.wait_with_output().unwrap().stdout
        });
        let (listener, starter_id) = receiver.recv().unwrap();
        while let Some(stopped) = listener.next() {
            let call = if stopped.pid == starter_id { None } else { describe(&home, &stopped) };
            call.iter().for_each(&mut before);
            listener.resume(&stopped, call.is_some_and(|call| matches!(call.kind, Kind::Sleep | Kind::Sync)));
        }
        Reply::new(str::from_utf8(&starter.join().unwrap()).unwrap(), &home)
    }
}

fn describe(home: &Path, stopped: &seccomp_notif) -> Option<Call> {
    let (number, arguments, pid) = (c_long::from(stopped.data.nr), stopped.data.args, stopped.pid);
    let &(_, kind, subject) = WATCHED.iter().find(|(watched, ..)| *watched == number)?;
    if number == libc::SYS_fcntl && ![libc::F_SETLK, libc::F_OFD_SETLK].contains(&(arguments[1] as i32)) {
        return None;
    }
    let opened = |at: usize| fs::read_link(format!("/proc/{pid}/fd/{}", arguments[at] as i32));
    let path = match subject {
        Subject::Nothing => return Some(Call { kind, path: String::new() }),
        Subject::Descriptor => opened(0).ok()?,
        Subject::NameAt(at) => opened(at).unwrap_or_default().join(text_at(pid, arguments[at + 1])?),
    };
    Some(Call { kind, path: path.strip_prefix(home).ok()?.to_str()?.into() })
}

fn text_at(pid: u32, address: u64) -> Option<String> {
    let mut bytes = [0; 1024];
    File::open(format!("/proc/{pid}/mem")).unwrap().read_at(&mut bytes, address).ok()?;
    Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?.into())
}

struct Listener(OwnedFd);

impl Listener {
    /// Filters this thread, and whatever it starts.
    fn install() -> Self {
        let instruction =
            |code: u32, jt: usize, k: u32| libc::sock_filter { code: code as u16, jt: jt as u8, jf: 0, k };
        let mut program = vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
        for (at, (number, ..)) in WATCHED.iter().enumerate() {
            program.push(instruction(libc::BPF_JMP | libc::BPF_JEQ, WATCHED.len() - at, *number as u32));
        }
        program.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
        program.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_USER_NOTIF));
        let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
        // SAFETY: the program outlives the call, and a descriptor that is not negative is new and ours alone.
        unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
            let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
            let fd = libc::syscall(libc::SYS_seccomp, mode, flags, &program) as i32;
            assert!(fd >= 0, "no seccomp listener: {}", Error::last_os_error());
            // Hands the core straight over at each stop. A kernel before 6.6 refuses, and is only slower.
            libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, 1_u64);
            Self(OwnedFd::from_raw_fd(fd))
        }
    }

    /// `None` once all that was filtered has ended.
    fn next(&self) -> Option<seccomp_notif> {
        let fd = self.0.as_raw_fd();
        loop {
            let mut polled = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
            // SAFETY: both structures outlive their calls, and the kernel wants the second zeroed.
            unsafe {
                let mut stopped: seccomp_notif = zeroed();
                libc::poll(&mut polled, 1, -1);
                if polled.revents & libc::POLLHUP != 0 {
                    return None;
                }
                if polled.revents & libc::POLLIN != 0
                    && libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut stopped) == 0
                {
                    return Some(stopped);
                }
            }
        }
    }

    /// A call that is skipped returns 0.
    fn resume(&self, stopped: &seccomp_notif, is_skipped: bool) {
        let flags = if is_skipped { 0 } else { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 };
        let answer = libc::seccomp_notif_resp { id: stopped.id, val: 0, error: 0, flags };
        // SAFETY: the answer outlives the call. It fails only for a call that a signal has interrupted.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) };
    }
}
