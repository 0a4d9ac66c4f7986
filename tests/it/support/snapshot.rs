//! Everything under a folder at one moment, and what changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    File(Vec<u8>, fs::Permissions),
    Link(PathBuf),
    Folder,
    Special,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Snapshot {
    dir: PathBuf,
    pub nodes: BTreeMap<String, Node>,
}

/// Sorted paths. `removed` leaves folders out; `added` does not.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Diff {
    pub removed: Vec<String>,
    pub edited: Vec<String>,
    pub added: Vec<String>,
}

impl Snapshot {
    pub fn of(dir: &Path) -> Self {
        let mut snapshot = Self { dir: dir.into(), nodes: BTreeMap::new() };
        snapshot.add(dir, "");
        snapshot
    }

    fn add(&mut self, dir: &Path, prefix: &str) {
        for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let metadata = entry.metadata().unwrap();
            let node = if metadata.is_symlink() {
                Node::Link(fs::read_link(entry.path()).unwrap())
            } else if metadata.is_dir() {
                self.add(&entry.path(), &format!("{name}/"));
                Node::Folder
            } else if !metadata.is_file() {
                Node::Special
            } else if metadata.len() == 0 || (cfg!(windows) && name.ends_with("-shm")) {
                // Windows refuses to read what is locked: an empty file, or the index of an open WAL.
                Node::File(Vec::new(), metadata.permissions())
            } else {
                Node::File(fs::read(entry.path()).unwrap(), metadata.permissions())
            };
            self.nodes.insert(name, node);
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.nodes.iter().filter_map(|(path, node)| match node {
            Node::File(bytes, _) => Some((path.as_str(), bytes.as_slice())),
            _ => None,
        })
    }

    /// The files whose bytes hold `text`, as they are or once decompressed.
    pub fn holding(&self, text: &str) -> Vec<&str> {
        let holds = |bytes: &[u8]| memchr::memmem::find(bytes, text.as_bytes()).is_some();
        let files = self.files().filter(|(_, bytes)| holds(bytes) || holds(&decompressed(bytes)));
        files.map(|(path, _)| path).collect()
    }

    pub fn diff(&self, after: &Self) -> Diff {
        let mut diff = Diff::default();
        for (path, node) in &self.nodes {
            match after.nodes.get(path) {
                None if *node != Node::Folder => diff.removed.push(path.clone()),
                Some(now) if now != node => diff.edited.push(path.clone()),
                _ => {}
            }
        }
        diff.added = after.nodes.keys().filter(|path| !self.nodes.contains_key(*path)).cloned().collect();
        diff
    }

    /// How the disk differs now.
    pub fn changes(&self) -> Diff {
        self.diff(&Self::of(&self.dir))
    }

    #[track_caller]
    pub fn assert_unchanged(&self) {
        let now = Self::of(&self.dir);
        assert_eq!(self.diff(&now), Diff::default(), "the disk changed");
        assert!(self.nodes.keys().eq(now.nodes.keys()), "a folder was removed");
    }

    /// Exactly these files went, exactly these changed, and nothing appeared.
    #[track_caller]
    pub fn assert_changes(&self, removed: &[impl AsRef<str>], edited: &[&str]) {
        let expected = Diff { removed: sorted(removed), edited: sorted(edited), added: Vec::new() };
        assert_eq!(self.changes(), expected, "left is what happened, right what should have");
    }

    /// The disk again says what it said: the same files, with the same rows in each database, the same value
    /// in each JSON file and the same bytes in any other.
    ///
    /// Take the snapshot with only the bystanders, add a conversation, delete it, and call this.
    #[track_caller]
    pub fn assert_restored(&self) {
        let (then, now) = (self.meaning(), Self::of(&self.dir).meaning());
        let lost: Vec<_> = then.difference(&now).collect();
        let left: Vec<_> = now.difference(&then).collect();
        assert!(lost.is_empty() && left.is_empty(), "lost: {lost:#?}\nleft: {left:#?}");
    }

    fn meaning(&self) -> BTreeSet<String> {
        let files: BTreeMap<_, _> = self.files().collect();
        let mut lines = BTreeSet::new();
        for (path, bytes) in
            files.iter().filter(|(path, _)| !path.ends_with("-wal") && !path.ends_with("-shm"))
        {
            let content = if bytes.starts_with(b"SQLite format 3") {
                super::rows_in(self.database_files(path))
            } else if let Ok(value) = serde_json::from_slice::<serde_json::Value>(bytes) {
                vec![value.to_string()]
            } else {
                vec![bytes.escape_ascii().to_string()]
            };
            lines.extend(content.iter().map(|line| format!("{path}: {line}")));
        }
        lines
    }
}

/// An empty list of paths, for where its type cannot be inferred.
pub const NONE: &[&str] = &[];

pub fn sorted(items: &[impl AsRef<str>]) -> Vec<String> {
    let mut items: Vec<String> = items.iter().map(|item| item.as_ref().into()).collect();
    items.sort();
    items
}

/// As much as decodes as zstd: nothing for another file, the whole frames of a torn one.
pub(super) fn decompressed(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    let _ = zstd::Decoder::new(bytes).unwrap().read_to_end(&mut plain);
    plain
}
