//! `storages/`: a checkpoint for each session, and JSON stores that all sessions share.

use std::collections::{BTreeMap, BTreeSet};

use super::Doomed;
use crate::formats::json::{Container, Match, Selector};
use crate::limits::{MAX_DEPTH, MAX_RECORD_BYTES, MAX_STORE_BYTES};
use crate::path::Place;
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, At, Trail, Unreadable};
use crate::wire::{CallerStore, WarningCode, What};

pub(super) struct Store {
    pub file: &'static str,
    /// The unit version that we know, where DSH checks it.
    version: Option<u64>,
    pub what: What,
    /// A running DSH rewrites it from memory.
    in_memory: Option<CallerStore>,
    by: Match,
    lists: &'static [&'static [&'static str]],
}

const BY_SESSION: &[&[&str]] = &[&["tables", "sessions"]];

pub(super) const STORES: [Store; 4] = [
    Store {
        file: "storages/session_projcache.json",
        version: Some(3),
        what: What::Cache,
        in_memory: None,
        by: Match::Name,
        lists: BY_SESSION,
    },
    Store {
        file: "storages/message_feedback.json",
        version: None,
        what: What::Records,
        in_memory: None,
        by: Match::Name,
        lists: BY_SESSION,
    },
    Store {
        file: "storages/schedule.json",
        version: Some(1),
        what: What::Schedule,
        in_memory: Some(CallerStore::Schedule),
        by: Match::Field("sessionId"),
        lists: &[&["tables", "tasks"]],
    },
    Store {
        file: "storages/workspace.json",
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

pub(super) struct Stores {
    root: Place,
    /// Each store, with the ids in it.
    pub shared: Vec<(&'static Store, BTreeSet<String>)>,
    /// Each id's checkpoint, with its backups.
    pub checkpoints: BTreeMap<String, Vec<Place>>,
}

impl Stores {
    pub(super) fn read(root: &Place, caller_edits: &[CallerStore]) -> view::Result<Self> {
        let ours =
            STORES.iter().filter(|store| store.in_memory.is_none_or(|name| !caller_edits.contains(&name)));
        let shared = ours.map(|store| Ok((store, store.ids(root)?))).collect::<view::Result<_>>()?;
        let mut checkpoints = BTreeMap::<_, Vec<_>>::new();
        let folder = checkpoint_folder(root);
        for entry in view::list(&folder)? {
            if let Some(id) = checkpoint_id(&entry.text()) {
                checkpoints.entry(id.to_owned()).or_default().push(folder.listed(&entry.name));
            }
        }
        Ok(Self { root: root.clone(), shared, checkpoints })
    }

    pub(super) fn mention(&self, id: &str) -> bool {
        self.checkpoints.contains_key(id) || self.shared.iter().any(|(_, ids)| ids.contains(id))
    }

    /// With `caches_only`, leaves what the user made and DSH cannot rebuild.
    pub(super) fn plan(&self, plan: &mut Plan, doomed: &Doomed, caches_only: bool) {
        for (store, ids) in &self.shared {
            if !caches_only || store.what == What::Cache {
                for (id, &job) in ids.iter().filter_map(|id| doomed.get_key_value(id)) {
                    store.drop_id(plan, &self.root, id, job);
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
    fn drop_id(&self, plan: &mut Plan, root: &Place, id: &str, job: JobId) {
        for list in self.lists {
            plan.drop_json(job, &root.at(self.file), self.what, Selector::new(list, self.by, id));
        }
        if self.what == What::Schedule {
            let message =
                "If DSH is running, it will restore the deleted schedule. Stop it and delete again.";
            plan.warn(WarningCode::HostRunning, message);
        }
    }

    fn ids(&self, root: &Place) -> view::Result<BTreeSet<String>> {
        let (place, mut ids) = (root.at(self.file), BTreeSet::new());
        let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { return Ok(ids) };
        let document = Container::document(&bytes).at(&place)?;
        let version = document.nested("unit").number("version");
        if let Some((found, _)) = version.zip(self.version).filter(|(found, known)| found != known) {
            return Err(Unreadable::unsupported(&place, format!("it has unit version {found}")));
        }
        for list in self.lists {
            ids.extend(document.values(list, self.by));
        }
        Ok(ids)
    }
}

pub(super) fn checkpoint_folder(root: &Place) -> Place {
    root.at("storages/session_projcache/sessions")
}

pub(super) fn checkpoint_file(root: &Place, id: &str) -> Option<Place> {
    checkpoint_folder(root).child(format!("{id}.json"))
}

/// From `<id>.json`, or that with the suffix of a backup or a temp file.
pub(super) fn checkpoint_id(name: &str) -> Option<&str> {
    let (id, suffix) = name.split_once(".json")?;
    (suffix.is_empty() || suffix.starts_with(".bak") || suffix.ends_with(".tmp")).then_some(id)
}

/// Reads the rows of a session's checkpoint, if it has a sound one.
pub(super) fn checkpoint<T>(
    trail: &mut Trail,
    root: &Place,
    id: &str,
    read: impl FnOnce(&Container) -> T,
) -> Option<T> {
    let (bytes, _) = trail.read(&checkpoint_file(root, id)?, MAX_RECORD_BYTES).ok()??;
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
