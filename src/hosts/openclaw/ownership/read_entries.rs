//! Claims the ids and files that an entry names.

use super::home::{Listing, OpenClawHome};
use super::id_claims::IdClaim;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{DirId, Entry, FileRole, Key, Names, StoredPath, names};

impl OpenClawHome<'_> {
    pub(super) fn claim_entries(&mut self) {
        for dir in 0..self.dirs.len() {
            for index in 0..self.dirs[dir].indexes.len() {
                for entry in std::mem::take(&mut self.dirs[dir].indexes[index].entries) {
                    let outside = self.claim(&entry, dir, Witness::Entry);
                    let record = self.dirs[dir].indexes[index].place.clone();
                    self.add_listing(Listing { entry, record, is_row: false, outside });
                }
            }
        }
    }

    pub(super) fn add_listing(&mut self, listing: Listing) {
        self.live.entry(listing.entry.key.clone()).or_default().push(listing);
    }

    /// Claims all that an entry in `dir` names. Gives its current transcript, if that is out of scope.
    pub(crate) fn claim(&mut self, entry: &Entry, dir: DirId, witness: Witness) -> Option<String> {
        let key = match &entry.id {
            Some(id) if witness != Witness::Entry => entry.key.clone().for_transcript(id),
            _ => entry.key.clone(),
        };
        // Without a file, ClawX takes whatever stands in the id's place for its name.
        let file = entry
            .file
            .as_ref()
            .or(entry.id.as_ref().filter(|id| !names::is_id(id) && Key::parse(id).is_none()));
        let outside = file.filter(|file| !self.claim_file(&key, file, dir, witness)).cloned();
        let current = Names { ids: entry.id.iter().cloned().collect(), files: Vec::new() };
        let borrowed = (witness == Witness::Entry).then_some((&entry.borrowed, Witness::Borrower));
        for (names, witness) in [(&current, witness), (&entry.earlier, witness)].into_iter().chain(borrowed) {
            for id in names.ids.iter().filter(|id| names::is_id(id)) {
                self.id_claims.add(IdClaim::id(&key, id, Some(dir), witness));
            }
            // A checkpoint is named for the transcript that it was taken from.
            for file in &names.files {
                let transcript =
                    file.split_once(".checkpoint.").map_or(&**file, |(transcript, _)| transcript);
                self.claim_file(&key, transcript, dir, witness);
            }
        }
        outside
    }

    /// False if the file is not in a sessions folder of the same agent.
    fn claim_file(&mut self, key: &Key, file: &str, from: DirId, witness: Witness) -> bool {
        let path = StoredPath::absolute(file).unwrap_or_else(|| self.dirs[from].path.clone().join(file));
        let Some((dir, mut parts)) = self.dir_holding(&path) else { return false };
        let is_own = dir == from || self.dirs[dir].serves(key.agent());
        self.respell_folders(dir, &mut parts);
        let name = parts.join("/");
        let stem = match names::parse(&name, &|_| false) {
            // People recover a conversation by pointing an entry at its archive.
            (stem, FileRole::Archive | FileRole::Deleted) if !name.ends_with(".jsonl") => stem,
            _ => name.strip_suffix(".jsonl").unwrap_or(&name),
        };
        if is_own || witness == Witness::Entry {
            self.id_claims.add(IdClaim::stem(
                key,
                stem,
                dir,
                if is_own { witness } else { Witness::Borrower },
            ));
        }
        parts.pop();
        if !parts.is_empty() && !self.dirs[dir].subfolders.contains(&parts) {
            if self.dirs[dir].folder.descend(&parts).is_none_or(|folder| Folder::open(&folder).is_err()) {
                return false;
            }
            self.dirs[dir].subfolders.push(parts);
        }
        is_own
    }

    /// Gives the subfolders in a file's parts the names that the disk lists.
    fn respell_folders(&self, dir: DirId, parts: &mut [String]) {
        let dir = &self.dirs[dir];
        let Some((_, folders)) = parts.split_last_mut() else { return };
        if folders.is_empty() || dir.subfolders.iter().any(|known| known == folders) {
            return;
        }
        let Some(listed) = dir.folder.descend(&*folders).as_ref().map(view::as_listed) else { return };
        for (part, name) in folders.iter_mut().rev().zip(listed.below().iter().rev()) {
            *part = name.to_string_lossy().into_owned();
        }
    }

    /// The folder that a stored path lies in, and its parts below that folder.
    pub(crate) fn dir_holding(&self, path: &StoredPath) -> Option<(DirId, Vec<String>)> {
        let below = |path: &StoredPath| {
            let inside =
                self.dirs.iter().enumerate().filter_map(|(at, dir)| Some((at, path.strip(&dir.path)?)));
            // A store that the config put in a folder with other things owns nothing deeper.
            let inside = inside
                .filter(|&(at, parts)| parts.len() == 1 || (parts.len() > 1 && self.dirs[at].is_default));
            inside.min_by_key(|(_, parts)| parts.len()).map(|(at, parts)| (at, parts.to_vec()))
        };
        let moved = || {
            let (_, agent) = path.in_agents("sessions")?;
            let dir = self.dirs.iter().position(|dir| dir.is_default && dir.serves(&agent))?;
            Some((dir, vec![path.name().to_owned()]))
        };
        below(path).or_else(moved).or_else(|| below(&StoredPath::of(&self.scope.place_of(path)?.path())))
    }

    /// A file that nothing in its folder claims, and that has the uuid of another agent's conversation.
    pub(super) fn claim_guests(&mut self) {
        let mut guests = Vec::new();
        for (at, dir) in self.dirs.iter().enumerate().filter(|_| self.dirs.len() > 1) {
            if dir.agents.iter().any(|agent| self.inventory.gap_in(Some(agent)).is_some()) {
                continue;
            }
            for stem in
                dir.stems.iter().filter(|stem| is_uuid(stem) && self.claims_on(Some(at), stem).is_empty())
            {
                let owners =
                    self.claims_on(None, stem).into_iter().filter(|claim| claim.witness == Witness::Entry);
                guests.extend(owners.map(|claim| (at, claim.key.clone(), stem.clone())));
            }
        }
        for (dir, key, stem) in guests {
            self.id_claims.add(IdClaim::stem(&key, &stem, dir, Witness::Record));
            self.guests.push((dir, key));
        }
    }

    /// The host follows a transcript that is a link, so its entry uses the link's target.
    pub(super) fn claim_link_targets(&mut self) {
        let mut links = Vec::new();
        for (dir, file) in self.files() {
            if file.kind == FileKind::Link && file.role == FileRole::Transcript {
                let users =
                    self.claims_on(Some(dir), &file.stem).into_iter().filter(|claim| claim.is_current());
                links.extend(users.map(|claim| (claim.key.clone(), dir, file.place.clone())));
            }
        }
        for (key, dir, link) in links {
            if let Some(target) = view::real_path(&link) {
                self.claim_file(&key, &target.to_string_lossy(), dir, Witness::Borrower);
            }
            for listing in self.live.get_mut(&key).into_iter().flatten() {
                listing.outside = Some(link.to_string());
            }
        }
    }
}
