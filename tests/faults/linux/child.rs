//! One request in a process of its own, which is this program again.

use std::ffi::CStr;
use std::io::{self, IoSlice, Read, Seek, Write};
use std::os::fd::AsFd;
use std::process::Output;

use crate::support::*;

pub const FLAG: &str = "--call";
/// Far more than any case needs. It only turns a hang into a failure.
const SECONDS: &str = "240";

/// Set for a child whose calls are counted.
pub const IS_TRACED: &str = "FAULTS_TRACED";

pub fn serve() {
    if std::env::var_os(IS_TRACED).is_some() {
        hide_other_processes();
    }
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request).unwrap();
    let reply = session_delete::call(request);
    // With `writev`, so that the reply gets out while every `write` is made to fail.
    let mut stdout = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned().unwrap());
    assert_eq!(stdout.write_vectored(&[IoSlice::new(reply.as_bytes())]).unwrap(), reply.len());
}

/// The library may look through `/proc` for a writer, and would then make another number of calls each time.
#[allow(unsafe_code)]
fn hide_other_processes() {
    let mount = |source: &CStr, target: &CStr, flags| {
        // SAFETY: the strings end in NUL, and no option is given.
        let result = unsafe {
            libc::mount(source.as_ptr(), target.as_ptr(), c"tmpfs".as_ptr(), flags, std::ptr::null())
        };
        assert_eq!(result, 0, "cannot mount {target:?}: {}", io::Error::last_os_error());
    };
    // SAFETY: it takes no pointer.
    assert_eq!(unsafe { libc::unshare(libc::CLONE_NEWNS) }, 0, "it needs root");
    let home = std::env::current_dir().unwrap();
    mount(c"none", c"/", libc::MS_REC | libc::MS_PRIVATE);
    std::env::set_current_dir("/proc").unwrap();
    mount(c"none", c"/proc", 0);
    std::fs::create_dir("/proc/real").unwrap();
    mount(c".", c"/proc/real", libc::MS_BIND);
    std::env::set_current_dir(home).unwrap();
    for name in ["self", "thread-self", "stat", &std::process::id().to_string()] {
        std::os::unix::fs::symlink(format!("real/{name}"), format!("/proc/{name}")).unwrap();
    }
}

/// `wrapper` is a command that runs another, such as strace.
pub fn run(home: &Home, wrapper: &[impl AsRef<str>], request: &str) -> Output {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(request.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let mut command = home.command("timeout");
    command.args(["--signal=TERM", SECONDS]).args(wrapper.iter().map(AsRef::as_ref));
    command.arg(std::env::current_exe().unwrap()).arg(FLAG).stdin(stdin).output().unwrap()
}

pub fn reply(home: &Home, output: &Output) -> Reply {
    assert!(output.status.success() && output.stderr.is_empty(), "it hung, died or printed: {output:?}");
    Reply::new(str::from_utf8(&output.stdout).unwrap(), &home.dir)
}

pub fn call(home: &Home, wrapper: &[impl AsRef<str>], fields: Value) -> Reply {
    reply(home, &run(home, wrapper, &home.request(fields).to_string()))
}
