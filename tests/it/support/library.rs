//! The ways into the built product from outside: the shared library, and a child process.

use std::ffi::{CStr, CString, c_char};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::*;

/// Cargo builds the shared library beside the test executable.
pub fn library_path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(libloading::library_filename("session_delete"))
}

pub struct Library {
    pub call: unsafe extern "C" fn(*const c_char) -> *mut c_char,
    pub free: unsafe extern "C" fn(*mut c_char),
    _loaded: libloading::Library,
}

#[allow(unsafe_code)]
pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: it is our own library, and these are the header's signatures.
    unsafe {
        let loaded = libloading::Library::new(library_path()).unwrap();
        let (call, free) =
            (*loaded.get("session_delete").unwrap(), *loaded.get("session_delete_free").unwrap());
        Library { call, free, _loaded: loaded }
    }
});

/// Calls the C ABI. `None` is a NULL request.
#[allow(unsafe_code)]
pub fn call_library(request: Option<&[u8]>) -> String {
    let request = request.map(|bytes| CString::new(bytes).unwrap());
    // SAFETY: the request outlives the call, and the reply is copied before it is released.
    unsafe {
        let reply = (LIBRARY.call)(request.as_ref().map_or(std::ptr::null(), |text| text.as_ptr()));
        assert!(!reply.is_null());
        let text = CStr::from_ptr(reply).to_str().unwrap().to_owned();
        (LIBRARY.free)(reply);
        text
    }
}

/// A process that does nothing, and is killed when this is dropped.
pub struct IdleChild(std::process::Child);

impl IdleChild {
    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for IdleChild {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[cfg(feature = "cli")]
impl Home {
    /// It waits for a request that never comes, and meanwhile has `file` open, with any lock on that.
    pub fn idle_child(&self, file: impl Into<Stdio>) -> IdleChild {
        let mut command = self.command(env!("CARGO_BIN_EXE_sessdel"));
        IdleChild(command.arg("call").stdin(Stdio::piped()).stdout(file).spawn().unwrap())
    }

    /// Sends a request as it is to `sessdel call`, for which this is the user's home.
    pub fn call_in_child(&self, request: &str, env: &[(&str, &str)]) -> Reply {
        let mut command = self.command(env!("CARGO_BIN_EXE_sessdel"));
        command.arg("call").envs(env.iter().copied());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(request.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let reply = Reply::new(str::from_utf8(&output.stdout).unwrap(), &self.dir);
        assert_eq!(output.status.success(), reply["ok"] == true, "{output:?}");
        reply
    }
}
