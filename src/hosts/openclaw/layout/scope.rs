//! Decides what a path that the host stored means here. A home may have been moved, or be a copy.

use crate::hosts::kit::*;

/// An absolute path of any system, in parts, with `.` and `..` resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StoredPath(Vec<String>);

impl StoredPath {
    /// `/x`, `C:\x` and `C:/x` are absolute on every system.
    pub(crate) fn absolute(text: &str) -> Option<Self> {
        if let Some(share) = text.strip_prefix(r"\\?\UNC\") {
            return Self::absolute(&format!(r"\\{share}"));
        }
        let text = text.strip_prefix(r"\\?\").unwrap_or(text);
        let start = match text.as_bytes() {
            [b'\\', b'\\', ..] => r"\".to_owned(),
            [b'/' | b'\\', ..] => String::new(),
            [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
                return Some(Self(vec![text[..2].to_ascii_uppercase()]).join(&text[2..]));
            }
            _ => return None,
        };
        Some(Self(vec![start]).join(text))
    }

    pub(crate) fn of(path: &Path) -> Self {
        Self::absolute(&path.to_string_lossy()).unwrap_or(Self(vec![String::new()]))
    }

    pub(crate) fn join(mut self, relative: &str) -> Self {
        for part in relative.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            match part {
                ".." => self.0.truncate((self.0.len() - 1).max(1)),
                _ => self.0.push(part.into()),
            }
        }
        self
    }

    pub(crate) fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The root and the agent, if it ends `agents/<agent>/<folder>/<name>`.
    pub(crate) fn in_agents(&self, folder: &str) -> Option<(Self, String)> {
        match &self.0[..] {
            [root @ .., agents, agent, found, _]
                if agents == "agents" && found == folder && !root.is_empty() =>
            {
                Some((Self(root.to_vec()), agent.to_ascii_lowercase()))
            }
            _ => None,
        }
    }

    pub(crate) fn strip(&self, base: &Self) -> Option<&[String]> {
        let ignores_case = !self.0[0].is_empty();
        let is_same =
            |(a, b): (&String, &String)| a == b || (ignores_case && a.to_lowercase() == b.to_lowercase());
        let (start, rest) = self.0.split_at_checked(base.0.len())?;
        start.iter().zip(&base.0).all(is_same).then_some(rest)
    }

    /// As a path of this system, unless it is another's or on the network.
    pub(crate) fn local(&self) -> Option<PathBuf> {
        Some(PathBuf::from(self.to_string())).filter(|path| path.is_absolute() && self.0[0] != r"\")
    }
}

impl std::fmt::Display for StoredPath {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0.join(if self.0[0].is_empty() { "/" } else { r"\" }))
    }
}

/// The folders that we may change, under each name that they have or had.
pub(crate) struct Reach {
    root: Place,
    bases: Vec<(StoredPath, Place)>,
    /// The roots that the host's records name, and whether each is another place than ours.
    recorded_roots: HashMap<StoredPath, bool>,
}

impl Reach {
    pub(crate) fn new(roots: &Roots) -> Self {
        let spellings = |place: &Place| {
            let paths = std::iter::once(place.path()).chain(view::real_path(place));
            paths.map(|path| (StoredPath::of(&path), place.clone())).collect::<Vec<_>>()
        };
        let bases = std::iter::once(&roots.root).chain(&roots.extra_roots).flat_map(spellings).collect();
        Self { root: roots.root.clone(), bases, recorded_roots: HashMap::new() }
    }

    /// Notes that this home was once, or is also known as, `root`.
    pub(crate) fn record_root(&mut self, root: StoredPath) {
        if !self.recorded_roots.contains_key(&root) {
            let is_elsewhere = !self.is_our_root(&root);
            self.recorded_roots.insert(root, is_elsewhere);
        }
    }

    pub(crate) fn is_our_root(&self, path: &StoredPath) -> bool {
        let is_root = |path: &StoredPath| {
            self.bases.iter().any(|(base, place)| *place == self.root && path.strip(base) == Some(&[]))
        };
        is_root(path)
            || path
                .local()
                .and_then(|path| view::real_path(&self.root.outside(&path)))
                .is_some_and(|real| is_root(&StoredPath::of(&real)))
    }

    /// Whether something may be at that path itself, in or out of scope.
    pub(crate) fn may_exist(&self, path: &StoredPath) -> bool {
        path.local().is_some_and(|path| view::may_exist(&self.root.outside(&path)))
    }

    pub(crate) fn has_moved(&self) -> bool {
        self.recorded_roots.values().any(|&is_elsewhere| is_elsewhere)
    }

    /// The place that a stored path means, or `None` if it is outside what we may change.
    pub(crate) fn place_of(&self, path: &StoredPath) -> Option<Place> {
        let ours =
            self.bases.iter().filter(|(_, place)| *place == self.root).map(|(base, place)| (base, place));
        let recorded =
            self.recorded_roots.keys().filter(|root| root.0.len() > 1).map(|root| (root, &self.root));
        // An old root comes before `extraRoots`: nothing at the old location is touched.
        let extra = || self.bases.iter().find_map(|(base, place)| Some((path.strip(base)?, place)));
        let inside = ours.chain(recorded).filter_map(|(base, place)| Some((path.strip(base)?, place)));
        let (below, base) = inside.min_by_key(|(below, _)| below.len()).or_else(extra)?;
        base.descend(below).as_ref().map(view::as_listed)
    }

    /// The same for a path from the config, which may be all that tells of a move.
    pub(crate) fn place_of_setting(&self, path: &StoredPath) -> Option<Place> {
        self.place_of(path).or_else(|| {
            let old_root =
                path.0.iter().rposition(|part| part.starts_with(".openclaw") || part == ".clawdbot")?;
            let here = view::as_listed(&self.root.descend(&path.0[old_root + 1..])?);
            (!self.may_exist(path) && view::may_exist(&here)).then_some(here)
        })
    }
}
