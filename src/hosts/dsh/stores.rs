//! `storages/`: a checkpoint for each session, and JSON stores that all sessions share.

use std::collections::{BTreeMap, BTreeSet};

use super::Doomed;
use super::layout::{Layout, Part};
use crate::formats::json::{Container, Match, Selector};
use crate::limits::{MAX_DEPTH, MAX_RECORD_BYTES, MAX_STORE_BYTES};
use crate::path::Place;
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, At, Trail, Unreadable};
use crate::wire::{CallerStore, Reason, WarningCode, What};

pub(super) struct Store {
    file: &'static str,
    /// The unit version that we know, where DSH checks it.
    version: Option<u64>,
    pub what: What,
    /// A running DSH rewrites it from memory.
    in_memory: Option<CallerStore>,
    by: Match,
    lists: &'static [&'static [&'static str]],
}

const BY_SESSION: &[&[&str]] = &[&["tables", "sessions"]];

const STORES: [Store; 4] = [
    Store {
        file: "session_projcache.json",
        version: Some(3),
        what: What::Cache,
        in_memory: None,
        by: Match::Name,
        lists: BY_SESSION,
    },
    Store {
        file: "message_feedback.json",
        version: None,
        what: What::Records,
        in_memory: None,
        by: Match::Name,
        lists: BY_SESSION,
    },
    Store {
        file: "schedule.json",
        version: Some(1),
        what: What::Schedule,
        in_memory: Some(CallerStore::Schedule),
        by: Match::Field("sessionId"),
        lists: &[&["tables", "tasks"]],
    },
    Store {
        file: "workspace.json",
        version: Some(2),
        what: What::Index,
        in_memory: Some(CallerStore::Workspace),
        by: Match::Item,
        lists: &[
            &["global", "archivedSessionIds"],
            &["global", "pinnedSessionIds"],
            &["tables", "workspaces", "*", "sessionIds"],
        ],
    },
];

#[derive(Default)]
pub(super) struct Stores {
    /// Each store, with its file and the ids in it.
    pub shared: Vec<(&'static Store, Place, BTreeSet<String>)>,
    /// Each id's checkpoint, with its backups.
    pub checkpoints: BTreeMap<String, Vec<Place>>,
    pub unread: Vec<Unreadable>,
}

impl Stores {
    pub(super) fn read(layout: &Layout, caller_edits: &[CallerStore]) -> view::Result<Self> {
        let mut stores = Self::default();
        let is_ours = |store: &&Store| store.in_memory.is_none_or(|name| !caller_edits.contains(&name));
        for storages in layout.places(Part::Storages) {
            for store in STORES.iter().filter(is_ours) {
                let file = storages.at(store.file);
                match store.ids(&file) {
                    Ok(ids) => stores.shared.push((store, file, ids)),
                    Err(error) if store.what == What::Index || error.reason == Reason::UnsupportedVersion => {
                        return Err(error);
                    }
                    Err(error) => stores.unread.push(error),
                }
            }
        }
        for folder in checkpoint_folders(layout) {
            for entry in view::list(&folder).map_err(|error| stores.unread.push(error)).unwrap_or_default() {
                if let Some(id) = checkpoint_id(&entry.text()) {
                    stores.checkpoints.entry(id.to_owned()).or_default().push(folder.listed(&entry.name));
                }
            }
        }
        Ok(stores)
    }

    pub(super) fn mention(&self, id: &str) -> bool {
        self.checkpoints.contains_key(id) || self.shared.iter().any(|(.., ids)| ids.contains(id))
    }

    /// With `caches_only`, leaves what the user made and DSH cannot rebuild.
    pub(super) fn plan(&self, plan: &mut Plan, doomed: &Doomed, caches_only: bool) {
        for (store, file, ids) in &self.shared {
            if !caches_only || store.what == What::Cache {
                for (id, &job) in ids.iter().filter_map(|id| doomed.get_key_value(id)) {
                    store.drop_id(plan, file, id, job);
                }
            }
        }
        for (id, files) in &self.checkpoints {
            let Some(&job) = doomed.get(id) else { continue };
            // A parent's checkpoint may be all that names a damaged child.
            let stage = if plan.jobs[job].needs_intent { Stage::Evidence } else { Stage::Text };
            for file in files {
                plan.remove_file(&[job], stage, file, What::Checkpoint);
            }
        }
    }
}

impl Store {
    fn drop_id(&self, plan: &mut Plan, file: &Place, id: &str, job: JobId) {
        for list in self.lists {
            plan.drop_json(job, file, self.what, Selector::new(list, self.by, id));
        }
        if self.what == What::Schedule {
            let message =
                "If DSH is running, it will restore the deleted schedule. Stop it and delete again.";
            plan.warn(WarningCode::HostRunning, message);
        }
    }

    fn ids(&self, place: &Place) -> view::Result<BTreeSet<String>> {
        let mut ids = BTreeSet::new();
        let Some((bytes, _)) = view::read(place, MAX_STORE_BYTES)? else { return Ok(ids) };
        let document = Container::document(&bytes).at(place)?;
        let version = document.nested("unit").number("version");
        if let Some((found, _)) = version.zip(self.version).filter(|(found, known)| found != known) {
            return Err(Unreadable::unsupported(place, format!("it has unit version {found}")));
        }
        for list in self.lists {
            ids.extend(document.values(list, self.by));
        }
        Ok(ids)
    }
}

pub(super) fn checkpoint_folders(layout: &Layout) -> impl Iterator<Item = Place> {
    layout.places(Part::Storages).map(|storages| storages.at("session_projcache/sessions"))
}

pub(super) fn checkpoint_files(layout: &Layout, id: &str) -> impl Iterator<Item = Place> {
    checkpoint_folders(layout).filter_map(move |folder| folder.child(format!("{id}.json")))
}

/// From `<id>.json`, or that with the suffix of a backup or a temp file.
pub(super) fn checkpoint_id(name: &str) -> Option<&str> {
    let (id, suffix) = name.split_once(".json")?;
    (suffix.is_empty() || suffix.starts_with(".bak") || suffix.ends_with(".tmp")).then_some(id)
}

/// Reads the rows of a session's checkpoint, if it has a sound one.
pub(super) fn checkpoint<T>(
    trail: &mut Trail,
    layout: &Layout,
    id: &str,
    read: impl FnOnce(&Container) -> T,
) -> Option<T> {
    let (bytes, _) =
        checkpoint_files(layout, id).find_map(|file| trail.read(&file, MAX_RECORD_BYTES).ok()?)?;
    Some(read(&Container::document(&bytes).ok()?.nested("record").nested("rows")))
}

/// The sub-agents that a checkpoint lists. They are its session's own, never inherited.
pub(super) fn catalog(rows: &Container) -> Vec<String> {
    let (mut children, mut chunks) = (Vec::new(), vec![rows.nested("subagentCatalog")]);
    // Each level parses all that is beneath it again. The log has the same list.
    for _ in 0..MAX_DEPTH {
        children.extend(chunks.iter().filter_map(|chunk| chunk.text("childId")));
        chunks = chunks.iter().flat_map(Container::containers).map(|(_, inner)| inner).collect();
    }
    children
}
