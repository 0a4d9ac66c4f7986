//! Finds the sessions folders, in the root and where the config puts them, and reads their indexes.

use super::home::OpenClawHome;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::key::is_agent_id;
use crate::hosts::openclaw::layout::{INDEX, SessionsDir, StoredPath, is_database};

impl OpenClawHome<'_> {
    /// Gives each agent's folder.
    pub(super) fn read_dirs(&mut self) -> Vec<(String, Place)> {
        let root = &self.roots.root;
        let folders = self.agent_folders().unwrap_or_else(|error| {
            self.unknown_owners.push(error);
            Vec::new()
        });
        for (agent, folder) in &folders {
            self.agents.insert(agent.clone());
            self.add_index(self.granted_target(folder.at("sessions")).at(INDEX), agent, true);
        }
        if view::exists(&root.at("sessions").at(INDEX)).unwrap_or(true) {
            self.add_index(root.at("sessions").at(INDEX), &self.default_agent.clone(), false);
        }
        self.record_old_roots();
        for agent in std::iter::once(self.default_agent.clone()).chain(self.agents.clone()) {
            let Some(path) = self.config.store(&agent) else { continue };
            match self.reach(&path, "`session.store`") {
                Err(error) => self.note_dir(&agent, Err(error)),
                Ok(index) if !is_database(&path) => self.add_index(index, &agent, false),
                Ok(database) => {
                    if let Some(folder) = archives_of(&database) {
                        let folder = self.granted_target(folder);
                        let at = self.add_dir(folder, false);
                        self.dirs[at].serve(&agent);
                        self.note_dir(&agent, view::resolve(&database.top()).map(drop));
                    }
                }
            }
        }
        folders
    }

    fn agent_folders(&self) -> view::Result<Vec<(String, Place)>> {
        let is_agent = |entry: &DirEntry| is_agent_id(&entry.text()) && entry.kind != FileKind::File;
        let folders = view::places_in(&self.in_root("agents"), is_agent)?.into_iter();
        Ok(folders.map(|folder| (folder.name().to_ascii_lowercase(), self.granted_target(folder))).collect())
    }

    /// An entry that names its file under another root shows where this home once was.
    fn record_old_roots(&mut self) {
        for dir in &self.dirs {
            for entry in dir.indexes.iter().flat_map(|index| &index.entries) {
                if let Some(path) = entry.file.as_deref().and_then(StoredPath::absolute)
                    && path.strip(&dir.path).is_none()
                    && let Some((root, agent)) = path.in_agents("sessions")
                    && dir.serves(&agent)
                {
                    self.scope.record_root(root);
                }
            }
        }
    }

    /// A folder that is reached through a link is in scope if `extraRoots` names where it really is.
    pub(crate) fn granted_target(&self, folder: Place) -> Place {
        let is_linked = !self.roots.extra_roots.is_empty() && Folder::open(&folder).is_err();
        let real = is_linked.then(|| view::real_path(&folder)).flatten();
        real.and_then(|real| self.scope.place_of(&StoredPath::of(&real))).unwrap_or(folder)
    }

    /// A fixed path in the root, whose first folder may be such a link.
    pub(crate) fn in_root(&self, fixed: &'static str) -> Place {
        let (folder, name) = fixed.split_once('/').unwrap_or((fixed, ""));
        let folder = self.granted_target(self.roots.root.at(folder));
        if name.is_empty() { folder } else { folder.at(name) }
    }

    pub(super) fn reach(&self, path: &StoredPath, named_by: &str) -> view::Result<Place> {
        let outside = || {
            Unreadable::outside(
                &self.roots.root.outside(path.to_string().as_ref()),
                format!("{named_by} puts it outside the root"),
            )
        };
        let place = self.scope.place_of_setting(path).ok_or_else(outside)?;
        let (folder, name) = place.split().ok_or_else(outside)?;
        Ok(self.granted_target(folder).listed(name))
    }

    fn add_dir(&mut self, folder: Place, is_default: bool) -> usize {
        self.dirs.iter().position(|dir| dir.folder == folder).unwrap_or_else(|| {
            self.dirs.push(SessionsDir::new(folder, is_default));
            self.dirs.len() - 1
        })
    }

    fn add_index(&mut self, index: Place, agent: &str, is_default: bool) {
        let Some((folder, _)) = index.split() else { return };
        let at = self.add_dir(folder, is_default);
        let index = match self.granted_file(&index) {
            Some(target) => {
                self.dirs[at].index_links.push(index);
                target
            }
            None => index,
        };
        // The index may be on a disk that is not mounted.
        let mounted = view::resolve(&index.top()).map(drop);
        let dialect = self.dialect(Some(agent));
        let read = self.dirs[at].add_index(index, &dialect).and(mounted);
        self.note_dir(agent, read);
    }

    /// The file that a link leads to, if `extraRoots` names its folder.
    fn granted_file(&self, link: &Place) -> Option<Place> {
        let granted = &self.roots.extra_roots;
        let is_link = !granted.is_empty() && matches!(view::kind(link), Ok(Some(FileKind::Link)));
        let real = is_link.then(|| view::real_path(link))??;
        let is_granted = granted.iter().filter_map(view::real_path).any(|folder| real.starts_with(folder));
        let real = StoredPath::of(&real);
        // Another agent's own index would be read twice.
        let is_anothers = real.name() == INDEX && real.in_agents("sessions").is_some();
        let target = self.scope.place_of(&real).filter(|_| is_granted)?;
        (!is_anothers || target.base() != self.roots.root.base()).then_some(target)
    }
}

/// The folder in which the host archives a database's transcripts.
fn archives_of(database: &Place) -> Option<Place> {
    let (folder, _) = database.split()?;
    if folder.name() == "agent" { folder.sibling("sessions") } else { Some(folder) }
}
