//! Runs a request under strace, and reads the calls that it made.

use std::collections::HashMap;
use std::process::Output;

use super::child;
use crate::support::*;

/// Each changes the disk, or makes a change durable. A `?` lets strace pass over one that this CPU lacks.
pub const CHANGES: &str = "write,pwrite64,copy_file_range,sendfile,ftruncate,fallocate,fsync,fdatasync,fchmod,\
                           fchown,unlinkat,mkdirat,renameat2,?renameat,?rename,?unlink,?mkdir,?rmdir";
const OPENS: &str = "openat,openat2,?open";
const READS: &str = "read,pread64,getdents64,statx,newfstatat";

#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    /// Its number among the calls of that name, from 1, as strace counts them.
    pub nth: usize,
    /// The last path in its arguments, relative to the home. `None` if that is elsewhere.
    pub path: Option<String>,
    pub line: String,
}

impl Call {
    pub fn is_open(&self) -> bool {
        self.name.starts_with("open")
    }

    pub fn changes_disk(&self) -> bool {
        let is_listed = CHANGES.split(',').any(|name| name.trim_start_matches('?') == self.name);
        self.path.is_some() && (is_listed || (self.is_open() && self.line.contains("O_CREAT")))
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} #{} on {}", self.name, self.nth, self.path.as_deref().unwrap_or("?"))
    }
}

/// An undisturbed run.
pub fn record(home: &Home, fields: &Value) -> Vec<Call> {
    let (output, log) = strace(home, fields, &format!("{CHANGES},{OPENS},{READS}"), &["-y".into()]);
    child::reply(home, &output).assert_ok();
    let mut counts = HashMap::<String, usize>::new();
    let parse = |line: &str| {
        let (name, arguments) = line.split_once(' ')?.1.trim_start().split_once('(')?;
        let nth = *counts.entry(name.into()).and_modify(|count| *count += 1).or_insert(1);
        let path = last_path(arguments.rsplit_once(" = ")?.0);
        let path = path.strip_prefix(&home.dir).ok().map(|path| path.display().to_string());
        Some(Call { name: name.into(), nth, path, line: line.into() })
    };
    log.lines().filter_map(parse).collect()
}

/// From `3</folder>, "name"`, `3</file>` or `"/file"`.
fn last_path(arguments: &str) -> std::path::PathBuf {
    let (descriptor, rest) = match arguments.rsplit_once("</") {
        Some((_, after)) => after.split_once('>').unwrap(),
        None => ("", arguments),
    };
    let name = rest.split('"').nth(1).unwrap_or_default();
    std::path::Path::new("/").join(descriptor).join(name).components().collect()
}

/// Runs with each of `faults`, which is a call's name and what strace is to do to it. `None` if it was killed.
pub fn disturb(home: &Home, fields: &Value, faults: &[(String, String)]) -> Option<Reply> {
    let names: Vec<&str> = faults.iter().map(|(name, _)| name.as_str()).collect();
    let options: Vec<_> = faults.iter().map(|(name, fault)| format!("--inject={name}:{fault}")).collect();
    let (output, log) = strace(home, fields, &names.join(","), &options);
    if log.contains("killed by SIGKILL") {
        return None;
    }
    assert!(log.lines().any(|line| line.contains("(INJECTED)") && !line.contains("clone")), "no fault hit");
    Some(child::reply(home, &output))
}

fn strace(home: &Home, fields: &Value, calls: &str, options: &[String]) -> (Output, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command: Vec<String> = ["strace", "-f", "-q", "-s0"].map(String::from).into();
    // It is several times faster, but strace cannot send a signal from such a stop.
    if !options.iter().any(|option| option.contains("signal=")) {
        command.push("--seccomp-bpf".into());
    }
    // strace counts calls for each thread. When it cannot start one, the library does all work on the caller's.
    command.extend([format!("--trace={calls},clone,clone3"), "--inject=clone,clone3:error=EAGAIN".into()]);
    command.push(format!("--output={}", log.path().display()));
    command.extend(["-E".into(), format!("{}=1", child::IS_TRACED)]);
    command.extend_from_slice(options);
    let output = child::run(home, &command, &home.request(fields.clone()).to_string());
    (output, std::fs::read_to_string(log).unwrap())
}
