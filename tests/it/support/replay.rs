//! Running requests again and again from one state of a home, and comparing where they end.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::rc::Rc;

use super::*;

type Rows = Rc<BTreeSet<String>>;

impl Home {
    /// Puts the files of `snapshot` back, all last written at [`THEN`], and removes any others.
    pub fn restore(&self, snapshot: &Snapshot) {
        for entry in fs::read_dir(&self.dir).unwrap() {
            self.remove(entry.unwrap().file_name().to_str().unwrap());
        }
        for (path, node) in &snapshot.nodes {
            match node {
                Node::Folder => self.mkdir(path),
                Node::File(bytes, _) => self.set_mtime(&self.write(path, bytes), THEN),
                _ => panic!("{path} cannot be restored"),
            }
        }
    }
}

impl Snapshot {
    pub fn bytes(&self, path: &str) -> Option<&[u8]> {
        if let Some(Node::File(bytes, _)) = self.nodes.get(path) { Some(bytes) } else { None }
    }

    pub(super) fn database_files(&self, path: &str) -> [&[u8]; 3] {
        DATABASE_FILES.map(|suffix| self.bytes(&format!("{path}{suffix}")).unwrap_or_default())
    }

    /// The rows of a database, once it has proved sound. `None` for any other path.
    pub fn rows(&self, path: &str) -> Option<Rows> {
        const REMEMBERED: usize = 64;
        thread_local! {
            // Most runs leave most databases in a state that was seen before.
            static READ: RefCell<BTreeMap<[Vec<u8>; 3], Rows>> = RefCell::default();
        }
        self.bytes(path).filter(|bytes| bytes.starts_with(b"SQLite format 3"))?;
        let files = self.database_files(path);
        READ.with_borrow_mut(|read| {
            if read.len() > REMEMBERED {
                read.clear();
            }
            let rows = read.entry(files.map(Vec::from));
            Some(rows.or_insert_with(|| Rc::new(rows_in(files).into_iter().collect())).clone())
        })
    }

    /// The paths at which the two differ: a database by its rows, and all else by its bytes and mode.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let paths: BTreeSet<&String> = self.nodes.keys().chain(other.nodes.keys()).collect();
        let differs = |path: &&String| match (self.rows(path), other.rows(path)) {
            (Some(ours), Some(theirs)) => ours != theirs,
            _ => !is_side_file(path) && self.nodes.get(*path) != other.nodes.get(*path),
        };
        paths.into_iter().filter(differs).cloned().collect()
    }

    /// The files that hold one of `secrets`, although `reply` does not list them as kept.
    pub fn unreported(&self, secrets: &[String], reply: &Reply) -> Vec<String> {
        let kept = reply.paths("kept");
        let is_kept = |path: &&str| kept.iter().any(|kept| std::path::Path::new(path).starts_with(kept));
        self.holding_any(secrets).into_iter().filter(|path| !is_kept(path)).map(String::from).collect()
    }

    /// [`Self::holding`], for the tails of several secrets.
    pub fn holding_any(&self, secrets: &[String]) -> Vec<&str> {
        let holds = |bytes: &[u8]| {
            secrets.iter().any(|secret| memchr::memmem::find(bytes, tail(secret).as_bytes()).is_some())
        };
        let is_compressed = |bytes: &[u8]| bytes.starts_with(&[0x28, 0xB5, 0x2F, 0xFD]);
        self.files()
            .filter(|(_, bytes)| holds(bytes) || (is_compressed(bytes) && holds(&decompressed(bytes))))
            .map(|(path, _)| path)
            .collect()
    }

    /// What is no longer in `now`, of this state from before other conversations were added to give `crowded`.
    /// A file that they did not add to keeps its bytes, a database its rows, and a shared file its lines.
    pub fn lost(&self, crowded: &Self, now: &Self) -> Vec<String> {
        let lines = |bytes: &[u8]| -> BTreeSet<String> {
            let trimmed = |line: &str| line.trim_matches([' ', ',', '{', '}', '[', ']']).to_owned();
            String::from_utf8_lossy(bytes).lines().map(trimmed).filter(|line| !line.is_empty()).collect()
        };
        let is_intact = |path: &str, bytes: &[u8]| match self.rows(path) {
            Some(rows) => now.rows(path).is_some_and(|now| rows.is_subset(&now)),
            None if crowded.bytes(path) == Some(bytes) => now.nodes.get(path) == self.nodes.get(path),
            None => now.bytes(path).is_some_and(|now| lines(bytes).is_subset(&lines(now))),
        };
        let lost = self.files().filter(|(path, bytes)| !is_side_file(path) && !is_intact(path, bytes));
        lost.map(|(path, _)| path.into()).collect()
    }
}

fn is_side_file(path: &str) -> bool {
    path.ends_with("-wal") || path.ends_with("-shm")
}
