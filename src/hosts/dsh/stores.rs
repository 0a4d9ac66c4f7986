//! `storages/`: a checkpoint for each session, and JSON stores that all sessions share.

use super::layout::{Content, Layout};
use crate::hosts::kit::*;

pub(super) const SCHEDULE: &str = "schedule.json";

pub(super) struct Unit {
    pub file: &'static str,
    /// The version that we know, where DSH checks it.
    version: Option<u64>,
    pub what: What,
    /// A running DSH rewrites it from memory.
    pub in_memory: Option<CallerStore>,
    is_cache: bool,
    /// DSH does not start without it, so damage to it refuses.
    pub is_vital: bool,
    by: By,
    lists: &'static [&'static [&'static str]],
}

const BY_SESSION: Unit = Unit {
    file: "",
    version: None,
    what: What::Records,
    in_memory: None,
    is_cache: false,
    is_vital: false,
    by: By::Name,
    lists: &[&["tables", "sessions"]],
};

pub(super) const UNITS: [Unit; 4] = [
    Unit {
        file: "session_projcache.json",
        version: Some(3),
        what: What::Cache,
        is_cache: true,
        ..BY_SESSION
    },
    Unit { file: "message_feedback.json", ..BY_SESSION },
    Unit {
        file: SCHEDULE,
        version: Some(1),
        what: What::Schedule,
        in_memory: Some(CallerStore::Schedule),
        by: By::Field("sessionId"),
        lists: &[&["tables", "tasks"]],
        ..BY_SESSION
    },
    Unit {
        file: "workspace.json",
        version: Some(2),
        what: What::Index,
        in_memory: Some(CallerStore::Workspace),
        is_cache: false,
        is_vital: true,
        by: By::Item,
        lists: &[
            &["global", "archivedSessionIds"],
            &["global", "pinnedSessionIds"],
            &["tables", "workspaces", "*", "sessionIds"],
        ],
    },
];

impl Unit {
    pub(super) fn read(&self, place: Place) -> view::Result<Option<JsonStore>> {
        let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { return Ok(None) };
        let document = Container::document(&bytes).at(&place)?;
        let version = document.nested("unit").number("version");
        if let Some((found, _)) = version.zip(self.version).filter(|(found, known)| found != known) {
            return Err(Unreadable::unsupported(&place, format!("it has unit version {found}")));
        }
        let ids: BTreeSet<Name> =
            self.lists.iter().flat_map(|it| document.values(it, self.by)).map(Name::from).collect();
        // In every list, since DSH may add it to another before we write.
        let members = ids
            .iter()
            .flat_map(|id| self.lists.iter().map(|it| (id.clone(), Selector::new(it, self.by, id))));
        let store = JsonStore::new(place, self.what, Stage::Record, members.collect());
        Ok(Some(JsonStore { is_cache: self.is_cache, ..store }))
    }
}

/// With their backups.
pub(super) fn checkpoints(folder: &Place) -> view::Result<Vec<Part>> {
    let part = |entry: view::DirEntry| {
        let mark = Mark::Session(checkpoint_id(&entry.text())?.into());
        Some(Part {
            is_cache: true,
            ..Part::file(folder.listed(&entry.name), What::Checkpoint, Stage::Text, mark)
        })
    };
    Ok(view::list(folder)?.into_iter().filter_map(part).collect())
}

pub(super) fn checkpoint_folders(layout: &Layout) -> impl Iterator<Item = Place> {
    layout.places(Content::Storages).map(|storages| storages.at("session_projcache/sessions"))
}

fn checkpoint_files(layout: &Layout, id: &str) -> impl Iterator<Item = Place> {
    checkpoint_folders(layout).filter_map(move |folder| folder.child(format!("{id}.json")))
}

/// From `<id>.json`, or that with the suffix of a backup or a temp file.
fn checkpoint_id(name: &str) -> Option<&str> {
    let (id, suffix) = name.split_once(".json")?;
    (suffix.is_empty() || suffix.starts_with(".bak") || suffix.ends_with(".tmp")).then_some(id)
}

/// Reads the rows of a session's checkpoint, if it has a sound one.
pub(super) fn checkpoint<T>(
    folders: &mut OpenFolders,
    layout: &Layout,
    id: &str,
    read: impl FnOnce(&Container) -> T,
) -> Option<T> {
    let (bytes, _) =
        checkpoint_files(layout, id).find_map(|file| folders.read(&file, MAX_RECORD_BYTES).ok()?)?;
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
