//! A throwaway home, and requests aimed at it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;
use crate::environment;

pub struct Home {
    pub host: &'static str,
    pub dir: PathBuf,
    /// The host's folders outside its root.
    pub extra_roots: Vec<PathBuf>,
    _cleanup: tempfile::TempDir,
}

impl Home {
    /// An empty `root` and `tmp`.
    pub fn new(host: &'static str) -> Self {
        let cleanup = tempfile::Builder::new().prefix("home-").tempdir().unwrap();
        // macOS reaches its temp directory through a link. Windows would give a `\\?\` path.
        let dir = if cfg!(unix) { cleanup.path().canonicalize().unwrap() } else { cleanup.path().into() };
        let home = Self { host, dir, extra_roots: Vec::new(), _cleanup: cleanup };
        home.mkdir("root");
        home.mkdir("tmp");
        home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.join(relative.split('/').collect::<PathBuf>())
    }

    /// The absolute path as text, as a host would store it.
    pub fn abs(&self, relative: &str) -> String {
        self.path(relative).to_str().unwrap().into()
    }

    pub fn root(&self) -> PathBuf {
        self.path("root")
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.path("tmp")
    }

    pub fn mkdir(&self, relative: &str) {
        fs::create_dir_all(self.path(relative)).unwrap();
    }

    /// Writes a file, with its folders, and hands its relative path back.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        relative.into()
    }

    pub fn write_json(&self, relative: &str, value: &Value) -> String {
        self.write(relative, format!("{value:#}\n"))
    }

    pub fn append(&self, relative: &str, content: impl AsRef<[u8]>) {
        self.write(relative, [&self.read(relative), content.as_ref()].concat());
    }

    pub fn edit_json(&self, relative: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.read_json(relative);
        edit(&mut value);
        self.write_json(relative, &value);
    }

    pub fn rename(&self, from: &str, to: &str) -> String {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
        to.into()
    }

    pub fn remove(&self, relative: &str) {
        let path = self.path(relative);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    #[cfg(unix)]
    pub fn symlink(&self, link: &str, target: &str) -> String {
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(link)).unwrap();
        link.into()
    }

    /// Sets a file's modification time, in ms since 1970.
    pub fn set_mtime(&self, relative: &str, time: u64) {
        let file = fs::File::options().write(true).open(self.path(relative)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_millis(time)).unwrap();
    }

    /// Makes it look last changed at [`THEN`].
    #[cfg(unix)]
    pub fn age_folder(&self, relative: &str) {
        let then = std::time::UNIX_EPOCH + std::time::Duration::from_millis(THEN);
        fs::File::open(self.path(relative)).unwrap().set_modified(then).unwrap();
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    #[track_caller]
    pub fn read_text(&self, relative: &str) -> String {
        String::from_utf8(self.read(relative)).unwrap()
    }

    #[track_caller]
    pub fn read_json(&self, relative: &str) -> Value {
        serde_json::from_slice(&self.read(relative)).unwrap()
    }

    pub fn exists(&self, relative: &str) -> bool {
        self.path(relative).symlink_metadata().is_ok()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.dir)
    }

    /// No file holds `text`: not in a row, a free page, a WAL, a search index or a compressed log.
    #[track_caller]
    pub fn assert_nowhere(&self, text: &str) {
        assert_eq!(self.snapshot().holding(tail(text)), NONE, "{text} is left");
    }

    /// Sends a request that must be refused and change nothing.
    #[track_caller]
    pub fn assert_refuses(&self, fields: Value, reason: &str) -> Reply {
        let before = self.snapshot();
        let reply = self.call(fields);
        reply.assert_reason(reason);
        before.assert_unchanged();
        reply
    }

    /// `fields`, with this home's `host`, `root`, `tempDir` and any `extraRoots`.
    pub fn request(&self, fields: Value) -> Value {
        let mut location = json!({"host": self.host, "root": self.root(), "tempDir": self.temp_dir()});
        if !self.extra_roots.is_empty() {
            location["extraRoots"] = json!(self.extra_roots);
        }
        merged(location, fields)
    }

    /// Sends [`Self::request`] through the Rust API.
    pub fn call(&self, fields: Value) -> Reply {
        Reply::new(&session_delete::call(self.request(fields).to_string()), &self.dir)
    }

    pub fn delete(&self, session: &str) -> Reply {
        self.call(json!({"sessions": [session]}))
    }

    /// A search that must succeed, read every place and change nothing.
    #[track_caller]
    pub fn find(&self, text: &str) -> Reply {
        let before = self.snapshot();
        let reply = self.call(json!({"op": "find", "text": text}));
        assert_eq!(reply.assert_ok().paths("unreadable"), NONE);
        before.assert_unchanged();
        reply
    }

    /// A `list` that must succeed and change nothing.
    #[track_caller]
    pub fn list(&self, filter: Value) -> Reply {
        let before = self.snapshot();
        let reply = self.call(merged(json!({"op": "list"}), filter));
        reply.assert_ok();
        before.assert_unchanged();
        reply
    }

    /// A sweep that must succeed, and do what its dry run foretold.
    #[track_caller]
    pub fn sweep(&self, orphans: bool) -> Reply {
        let before = self.snapshot();
        let planned = self.call(json!({"op": "sweep", "orphans": orphans, "dryRun": true}));
        before.assert_unchanged();
        let reply = self.call(json!({"op": "sweep", "orphans": orphans}));
        assert_eq!(planned.json, merged(reply.assert_ok().json.clone(), json!({"dryRun": true})));
        assert!(reply.paths("removed").iter().all(|path| !self.exists(path)));
        reply
    }

    /// A command for which this is the user's home, so that no default can select the real one.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for name in environment::host_variables() {
            command.env_remove(name);
        }
        command.envs(environment::of_user(&self.dir));
        command.current_dir(&self.dir);
        command
    }
}
