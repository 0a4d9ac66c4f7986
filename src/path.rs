//! Paths that cannot leave the folder that they were granted under.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A path below a base. The base may be a link; nothing below it is reached through one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    base: Arc<Path>,
    below: PathBuf,
}

impl Place {
    /// Grants access to all that is under `base`.
    pub(crate) fn granted(base: &Path) -> Self {
        Self { base: base.into(), below: PathBuf::new() }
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
        &self.base
    }

    pub(crate) fn below(&self) -> &Path {
        &self.below
    }

    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.below.file_name().or(self.base.file_name()).unwrap_or_default().to_string_lossy()
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.base.components().chain(self.below.components()).collect()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(out)
    }
}

/// Whether two spellings, in whatever letter case and through whatever links, lead to one folder.
pub(crate) fn is_same_folder(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The folders that one request lets us into.
#[derive(Debug)]
pub(crate) struct Site {
    pub root: Place,
    /// Whether the host would pick this root by itself, so that its other environment settings apply.
    pub is_default_root: bool,
    pub temp_dirs: Vec<Place>,
    pub extra_roots: Vec<Place>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_data_cannot_leave_its_folder() {
        let root = Place::granted(Path::new("/root"));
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
