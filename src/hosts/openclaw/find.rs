//! Where OpenClaw keeps text, and whose each place is.

use std::collections::{HashMap, HashSet};

use super::first_line::FirstLine;
use super::gateway::temp_folders;
use super::home::{Home, Listing, Source};
use super::key::Key;
use super::names::Role;
use super::places::{memory, trajectories, workspaces};
use crate::path::{Place, Site};
use crate::plan::Context;
use crate::search::Haystack;
use crate::view::{self, FileKind, Unreadable};

/// Installed code and a browser's profile, not conversations.
const NOT_TEXT: [&str; 7] =
    ["extensions", "npm", "plugin-runtime-deps", "plugin-skills", "tools", "browser", "sandboxes"];
/// The parts of a workspace that the host writes. The rest is the user's own.
const IN_WORKSPACE: [&str; 5] = ["memory", "media", ".openclaw", "DREAMS.md", "MEMORY.md"];

pub(super) struct Places<'a> {
    home: Home<'a>,
    /// The files of the stores and the trajectories that they point to, with their owners.
    files: HashMap<Place, Option<String>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(site: &'a Site) -> Self {
        let (home, mut files) = (Home::read(site, &Context::default(), []), HashMap::new());
        for (store, file) in home.files() {
            let owner = home.owner(Some(store), &file.stem).map(ToString::to_string);
            if file.role == Role::Pointer
                && let Some(target) = trajectories::readable_target(&home, store, &file.place)
            {
                files.insert(target, owner.clone());
            }
            files.insert(file.place.clone(), owner);
        }
        Self { home, files }
    }
}

impl Haystack for Places<'_> {
    fn places(&self) -> Vec<view::Result<(Place, FileKind)>> {
        let (home, root) = (&self.home, &self.home.site.root);
        let workspaces = workspaces::find(home);
        let enter = |folder: &Place| {
            let is_installed =
                folder.base() == root.base() && NOT_TEXT.iter().any(|name| folder.below() == *name);
            !is_installed
                && folder.name() != "node_modules"
                && workspaces.inside.iter().all(|workspace| workspace.place != *folder)
        };
        let mut tops = vec![root.clone()];
        tops.extend(
            workspaces.inside.iter().flat_map(|workspace| IN_WORKSPACE.map(|name| workspace.place.at(name))),
        );
        tops.extend(temp_folders(home.site));
        let stores = home.stores.iter().flat_map(|store| {
            store.indexes.iter().map(|index| &index.place).chain(store.copies.iter().map(|copy| &copy.place))
        });
        let others =
            stores.chain(self.files.keys()).chain(home.databases.iter().map(|database| &database.place));
        tops.extend(others.filter(|place| place.base() != root.base()).cloned());

        let (mut found, mut unreadable, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for place in tops.iter().flat_map(|top| view::walk(top, enter)) {
            match place {
                Ok((place, kind)) if seen.insert(place.clone()) => found.push((place, kind)),
                Ok(_) => {}
                Err(error) => unreadable.push(error),
            }
        }
        let out_of_scope =
            home.gaps.iter().map(|gap| &gap.error).filter(|error| error.place.split().is_none());
        unreadable.extend(out_of_scope.cloned());
        unreadable.extend(workspaces.outside.iter().map(|(_, path)| {
            Unreadable::outside(
                &Place::granted(path),
                "it is a workspace outside the root; name it in `extraRoots`",
            )
        }));
        found.into_iter().map(Ok).chain(unreadable.into_iter().map(Err)).collect()
    }

    fn owners_of_file(&self, place: &Place, is_match: &dyn Fn(&str) -> bool) -> Vec<String> {
        let by_first_line = || Some(self.home.owner(None, &FirstLine::of(place).id?)?.to_string());
        let is_listed_here = |listing: &&Listing| match listing.source {
            Source::Index { store, index } => self.home.stores[store].indexes[index].place == *place,
            Source::Database(_) => false,
        };
        if let Some(owner) = self.files.get(place) {
            return Vec::from_iter(owner.clone());
        }
        let entries = self.home.live.values().flatten().filter(is_listed_here).map(|listing| &listing.entry);
        let titled = entries.filter(|entry| entry.title.as_deref().is_some_and(is_match));
        titled.map(|entry| entry.key.to_string()).chain(by_first_line()).collect()
    }

    fn owner_of_row(&self, database: &Place, cell: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        let home = &self.home;
        let agent = home
            .databases
            .iter()
            .find(|known| known.place == *database)
            .and_then(|known| known.agent.as_deref());
        let by_name = |name: String| home.owner(home.store_of(agent), &name).cloned();
        let indexed = || Some(memory::stem_of(home, &cell("path")?)?.to_owned());
        let key = ["session_key", "child_session_key", "owner_key"]
            .into_iter()
            .filter_map(cell)
            .find_map(|key| Key::parse(&key));
        key.or_else(|| by_name(cell("session_id")?))
            .or_else(|| by_name(indexed()?))
            .map(|key| key.to_string())
    }
}
