//! Finds the sessions folders, in the root and where the config puts them, and reads their indexes.

use super::Home;
use crate::hosts::openclaw::key::is_agent_id;
use crate::hosts::openclaw::scope::StoredPath;
use crate::hosts::openclaw::store::{INDEX, Store};
use crate::path::Place;
use crate::view::{self, FileKind, Folder, Unreadable};

impl Home<'_> {
    /// Gives each agent's folder.
    pub(super) fn read_stores(&mut self) -> Vec<(String, Place)> {
        let (root, mut folders) = (&self.site.root, Vec::new());
        let parent = self.in_root("agents");
        let listed = view::list(&parent).map(|entries| {
            let agents =
                entries.iter().filter(|entry| is_agent_id(&entry.text()) && entry.kind != FileKind::File);
            folders = agents
                .map(|entry| {
                    (entry.text().to_ascii_lowercase(), self.granted_target(parent.listed(&entry.name)))
                })
                .collect();
        });
        self.note(None, listed);
        for (agent, folder) in &folders {
            self.agents.insert(agent.clone());
            self.add_index(self.granted_target(folder.at("sessions")).at(INDEX), agent, true);
        }
        if view::exists(&root.at("sessions").at(INDEX)).unwrap_or(true) {
            self.add_index(root.at("sessions").at(INDEX), &self.default_agent.clone(), false);
        }
        for store in &self.stores {
            let paths = store
                .indexes
                .iter()
                .flat_map(|index| &index.entries)
                .filter_map(|entry| entry.file.as_deref());
            let elsewhere =
                paths.filter_map(StoredPath::absolute).filter(|path| path.strip(&store.path).is_none());
            let roots = elsewhere.filter_map(|path| path.in_agents("sessions"));
            roots.filter(|(_, agent)| store.serves(agent)).for_each(|(root, _)| self.scope.record_root(root));
        }
        for agent in std::iter::once(self.default_agent.clone()).chain(self.agents.clone()) {
            match self.config.index(&agent).map(|path| self.reach(&path, "`session.store`")) {
                Some(Ok(index)) => self.add_index(index, &agent, false),
                Some(Err(error)) => self.note(Some(agent), Err(error)),
                None => {}
            }
        }
        folders
    }

    /// A folder that is reached through a link is in scope if `extraRoots` names where it really is.
    pub(crate) fn granted_target(&self, folder: Place) -> Place {
        let is_linked = !self.site.extra_roots.is_empty() && Folder::open(&folder).is_err();
        let real = is_linked.then(|| dunce::canonicalize(folder.path()).ok()).flatten();
        real.and_then(|real| self.scope.place_of(&StoredPath::of(&real))).unwrap_or(folder)
    }

    /// A fixed path in the root, whose first folder may be such a link.
    pub(crate) fn in_root(&self, fixed: &'static str) -> Place {
        let (folder, name) = fixed.split_once('/').unwrap_or((fixed, ""));
        let folder = self.granted_target(self.site.root.at(folder));
        if name.is_empty() { folder } else { folder.at(name) }
    }

    pub(super) fn reach(&self, path: &StoredPath, named_by: &str) -> view::Result<Place> {
        let outside = || {
            Unreadable::outside(
                &Place::granted(path.to_string().as_ref()),
                format!("{named_by} puts it outside the root"),
            )
        };
        let place = self.scope.place_of_setting(path).ok_or_else(outside)?;
        let (folder, name) = place.split().ok_or_else(outside)?;
        Ok(self.granted_target(folder).listed(name))
    }

    fn add_index(&mut self, index: Place, agent: &str, is_default: bool) {
        let Some((folder, _)) = index.split() else { return };
        let at = self.stores.iter().position(|store| store.folder == folder).unwrap_or_else(|| {
            self.stores.push(Store::new(folder, is_default));
            self.stores.len() - 1
        });
        let read = self.stores[at].add_index(index, agent);
        self.note(Some(agent.into()), read);
    }
}
