//! Paths that cannot leave the folder that they were granted under.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ffi::OsStr;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A path below a base. The base may be a link; nothing below it is reached through one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    base: Arc<Base>,
    below: PathBuf,
}

/// Two bases with one path are equal.
#[derive(Debug)]
struct Base {
    path: PathBuf,
    may_change: bool,
    /// One list for all places of a request. A host passes over much that it cannot read, such as a damaged
    /// log. But a failed read proves nothing, so each is noted here, whatever the host makes of it.
    failed_reads: Arc<Mutex<Vec<FailedRead>>>,
}

#[derive(Debug)]
pub(crate) struct FailedRead {
    pub place: Place,
    pub cause: String,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// We have no right to read it.
    Denied,
    /// The disk failed, or the process ran out of memory or descriptors.
    System,
    /// A killed writer left a journal beside this database, which is still to be rolled back.
    HotJournal,
}

impl Place {
    /// A folder to look at, outside any request.
    pub(crate) fn read_only(path: &Path) -> Self {
        let base = Base { path: path.into(), may_change: false, failed_reads: Arc::default() };
        Self { base: base.into(), below: PathBuf::new() }
    }

    /// Another folder for the same request to look at. The engine changes nothing under it.
    pub(crate) fn outside(&self, path: &Path) -> Self {
        self.with_base(path, false)
    }

    /// The same grant, under the name that its links lead to, or for a folder that belongs with it.
    pub(crate) fn respelled(&self, real: &Path) -> Self {
        self.with_base(real, self.base.may_change)
    }

    fn with_base(&self, path: &Path, may_change: bool) -> Self {
        let base = Base { path: path.into(), may_change, failed_reads: self.base.failed_reads.clone() };
        Self { base: base.into(), below: PathBuf::new() }
    }

    /// The same place, for a reader that reports its own failures. It can only be read.
    pub(crate) fn unnoted(&self) -> Self {
        Self { below: self.below.clone(), ..Self::read_only(self.base()) }
    }

    pub(crate) fn may_change(&self) -> bool {
        self.base.may_change
    }

    pub(crate) fn note_failed_read(&self, fault: Fault, cause: String) {
        // With a list of its own, or it would keep this one alive for ever.
        let place = self.unnoted();
        let mut failed_reads = self.base.failed_reads.lock().unwrap_or_else(PoisonError::into_inner);
        failed_reads.push(FailedRead { place, cause, fault });
    }

    /// For a fixed name, with `/` between folders.
    pub(crate) fn at(&self, fixed: &'static str) -> Self {
        fixed.split('/').fold(self.clone(), |place, name| place.listed(name))
    }

    /// For a name that came from listing this folder.
    pub(crate) fn listed(&self, name: impl AsRef<OsStr>) -> Self {
        self.with_component(name.as_ref()).expect("a listed name is one path component")
    }

    /// For a name read from data. `None` unless it is one ordinary component.
    pub(crate) fn child(&self, name: impl AsRef<OsStr>) -> Option<Self> {
        let name = name.as_ref();
        // On Windows, `a.jsonl::$DATA` is another name for `a.jsonl`.
        let names_stream = cfg!(windows) && name.as_encoded_bytes().contains(&b':');
        self.with_component(name).filter(|_| !names_stream)
    }

    fn with_component(&self, name: &OsStr) -> Option<Self> {
        let is_plain = Path::new(name).components().next() == Some(Component::Normal(name));
        is_plain.then(|| Self { base: self.base.clone(), below: self.below.join(name) })
    }

    pub(crate) fn descend<S: AsRef<OsStr>>(&self, names: impl IntoIterator<Item = S>) -> Option<Self> {
        names.into_iter().try_fold(self.clone(), |place, name| place.child(name))
    }

    /// Its folder and its name. A base has neither, so no step can remove one.
    pub(crate) fn split(&self) -> Option<(Self, &OsStr)> {
        let folder = Self { base: self.base.clone(), below: self.below.parent()?.into() };
        Some((folder, self.below.file_name()?))
    }

    pub(crate) fn sibling(&self, name: impl AsRef<OsStr>) -> Option<Self> {
        self.split()?.0.child(name)
    }

    /// The file beside it whose name is longer by `suffix`.
    pub(crate) fn with_suffix(&self, suffix: &str) -> Self {
        let mut below = self.below.clone().into_os_string();
        below.push(suffix);
        Self { base: self.base.clone(), below: below.into() }
    }

    pub(crate) fn base(&self) -> &Path {
        &self.base.path
    }

    /// Its base, as a place.
    pub(crate) fn top(&self) -> Self {
        Self { base: self.base.clone(), below: PathBuf::new() }
    }

    pub(crate) fn below(&self) -> &Path {
        &self.below
    }

    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.below.file_name().or(self.base().file_name()).unwrap_or_default().to_string_lossy()
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.base().components().chain(self.below.components()).collect()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(out)
    }
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for Base {}

impl PartialOrd for Base {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Base {
    fn cmp(&self, other: &Self) -> Ordering {
        self.path.cmp(&other.path)
    }
}

impl Hash for Base {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

/// The folders that one request lets us change. No other place can be changed.
#[derive(Debug)]
pub(crate) struct Roots {
    pub root: Place,
    /// Whether the host would pick this root by itself, so that its other environment settings apply.
    pub is_default_root: bool,
    pub temp_dirs: Vec<Place>,
    pub extra_roots: Vec<Place>,
}

impl Roots {
    pub(crate) fn grant(root: &Path, temp_dirs: &[PathBuf], extra_roots: &[PathBuf]) -> Self {
        let root = Place::read_only(root).with_base(root, true);
        let grant = |paths: &[PathBuf]| paths.iter().map(|path| root.with_base(path, true)).collect();
        Self { temp_dirs: grant(temp_dirs), extra_roots: grant(extra_roots), is_default_root: false, root }
    }

    pub(crate) fn is_temp(&self, place: &Place) -> bool {
        self.temp_dirs.iter().any(|temp| temp.base() == place.base())
    }

    /// The reads that failed since this was last asked.
    pub(crate) fn take_failed_reads(&self) -> Vec<FailedRead> {
        std::mem::take(&mut self.root.base.failed_reads.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_data_cannot_leave_its_folder() {
        let root = Place::read_only(Path::new("/root"));
        for name in ["", ".", "..", "a/b", "a/", "/a", "./a", "../a"] {
            assert_eq!(root.child(name), None, "{name:?}");
        }
        for name in [r"a\b", "C:a", "a.jsonl:stream", "a.jsonl::$DATA"] {
            assert_eq!(root.child(name).is_none(), cfg!(windows), "{name:?}");
        }
        assert_eq!(root.child("..a").unwrap().path(), Path::new("/root").join("..a"));
        assert_eq!(root.split(), None);
    }
}
