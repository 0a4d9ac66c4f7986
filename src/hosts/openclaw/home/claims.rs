//! Enters in the ledger the ids and files that an entry names.

use super::{Home, Listing, Source};
use crate::hosts::openclaw::entry::{Entry, Names};
use crate::hosts::openclaw::key::Key;
use crate::hosts::openclaw::ledger::{Claim, Tie};
use crate::hosts::openclaw::names::{self, Role};
use crate::hosts::openclaw::scope::StoredPath;
use crate::hosts::openclaw::store::StoreId;
use crate::view::{self, FileKind, Folder};

impl Home<'_> {
    pub(super) fn claim_entries(&mut self) {
        for store in 0..self.stores.len() {
            for index in 0..self.stores[store].indexes.len() {
                for entry in std::mem::take(&mut self.stores[store].indexes[index].entries) {
                    let outside = self.claim(&entry, store, Tie::Entry);
                    self.add_listing(Listing { entry, source: Source::Index { store, index }, outside });
                }
            }
        }
    }

    pub(super) fn add_listing(&mut self, listing: Listing) {
        self.live.entry(listing.entry.key.clone()).or_default().push(listing);
    }

    /// Claims all that an entry in `store` names. Gives its current transcript, if that is out of scope.
    pub(crate) fn claim(&mut self, entry: &Entry, store: StoreId, tie: Tie) -> Option<String> {
        let key = match &entry.id {
            Some(id) if tie != Tie::Entry => entry.key.clone().for_transcript(id),
            _ => entry.key.clone(),
        };
        // Without a file, ClawX takes whatever stands in the id's place for its name.
        let file = entry
            .file
            .as_ref()
            .or(entry.id.as_ref().filter(|id| !names::is_id(id) && Key::parse(id).is_none()));
        let outside = file.filter(|file| !self.claim_file(&key, file, store, tie)).cloned();
        let current = Names { ids: entry.id.iter().cloned().collect(), files: Vec::new() };
        let borrowed = (tie == Tie::Entry).then_some((&entry.borrowed, Tie::Uses));
        for (names, tie) in [(&current, tie), (&entry.earlier, tie)].into_iter().chain(borrowed) {
            for id in names.ids.iter().filter(|id| names::is_id(id)) {
                self.ledger.add(Claim::id(&key, id, Some(store), tie));
            }
            // A checkpoint is named for the transcript that it was taken from.
            for file in &names.files {
                let transcript =
                    file.split_once(".checkpoint.").map_or(&**file, |(transcript, _)| transcript);
                self.claim_file(&key, transcript, store, tie);
            }
        }
        outside
    }

    /// False if the file is not in a sessions folder of the same agent.
    fn claim_file(&mut self, key: &Key, file: &str, from: StoreId, tie: Tie) -> bool {
        let path = StoredPath::absolute(file).unwrap_or_else(|| self.stores[from].path.clone().join(file));
        let Some((store, mut parts)) = self.store_holding(&path) else { return false };
        let is_own = store == from || self.stores[store].serves(key.agent());
        self.respell_folders(store, &mut parts);
        let name = parts.join("/");
        let stem = match names::parse(&name, &|_| false) {
            // People recover a conversation by pointing an entry at its archive.
            (stem, Role::Archive | Role::Deleted) if !name.ends_with(".jsonl") => stem,
            _ => name.strip_suffix(".jsonl").unwrap_or(&name),
        };
        if is_own || tie == Tie::Entry {
            self.ledger.add(Claim::stem(key, stem, store, if is_own { tie } else { Tie::Uses }));
        }
        parts.pop();
        if !parts.is_empty() && !self.stores[store].subfolders.contains(&parts) {
            if self.stores[store].folder.descend(&parts).is_none_or(|folder| Folder::open(&folder).is_err()) {
                return false;
            }
            self.stores[store].subfolders.push(parts);
        }
        is_own
    }

    /// Gives the subfolders in a file's parts the names that the disk lists.
    fn respell_folders(&self, store: StoreId, parts: &mut [String]) {
        let store = &self.stores[store];
        let Some((_, folders)) = parts.split_last_mut() else { return };
        if folders.is_empty() || store.subfolders.iter().any(|known| known == folders) {
            return;
        }
        let Some(listed) = store.folder.descend(&*folders).as_ref().map(view::as_listed) else { return };
        for (part, name) in folders.iter_mut().rev().zip(listed.below().iter().rev()) {
            *part = name.to_string_lossy().into_owned();
        }
    }

    /// The store that a stored path lies in, and its parts below that folder.
    pub(crate) fn store_holding(&self, path: &StoredPath) -> Option<(StoreId, Vec<String>)> {
        let below = |path: &StoredPath| {
            let inside =
                self.stores.iter().enumerate().filter_map(|(at, store)| Some((at, path.strip(&store.path)?)));
            // A store that the config put in a folder with other things owns nothing deeper.
            let inside = inside
                .filter(|&(at, parts)| parts.len() == 1 || (parts.len() > 1 && self.stores[at].is_default));
            inside.min_by_key(|(_, parts)| parts.len()).map(|(at, parts)| (at, parts.to_vec()))
        };
        let moved = || {
            let (_, agent) = path.in_agents("sessions")?;
            let store = self.stores.iter().position(|store| store.is_default && store.serves(&agent))?;
            Some((store, vec![path.name().to_owned()]))
        };
        below(path).or_else(moved).or_else(|| below(&StoredPath::of(&self.scope.place_of(path)?.path())))
    }

    /// The host follows a transcript that is a link, so its entry uses the link's target.
    pub(super) fn claim_link_targets(&mut self) {
        let mut links = Vec::new();
        for (store, file) in self.files() {
            if file.kind == FileKind::Link && file.role == Role::Transcript {
                let users =
                    self.claims(Some(store), &file.stem).into_iter().filter(|claim| claim.is_current());
                links.extend(users.map(|claim| (claim.key.clone(), store, file.place.clone())));
            }
        }
        for (key, store, link) in links {
            if let Ok(target) = dunce::canonicalize(link.path()) {
                self.claim_file(&key, &target.to_string_lossy(), store, Tie::Uses);
            }
            for listing in self.live.get_mut(&key).into_iter().flatten() {
                listing.outside = Some(link.to_string());
            }
        }
    }
}
