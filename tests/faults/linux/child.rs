//! One request in a process of its own, which is this program again.

use std::io::{self, IoSlice, Read, Seek, Write};
use std::os::fd::AsFd;
use std::process::Output;

use crate::support::*;

pub const FLAG: &str = "--call";
/// Far more than any case needs. It only turns a hang into a failure.
const SECONDS: &str = "240";

pub fn serve() {
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request).unwrap();
    let reply = session_delete::call(request);
    // With `writev`, so that the reply gets out while every `write` is made to fail.
    let mut stdout = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned().unwrap());
    assert_eq!(stdout.write_vectored(&[IoSlice::new(reply.as_bytes())]).unwrap(), reply.len());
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
