//! What a conversation has that is another program's to remove: a back end's copy, and a sandbox.

use crate::formats::json::Container;
use crate::formats::sha256_hex;
use crate::hosts::openclaw::databases::STATE;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::entry::Entry;
use crate::hosts::openclaw::home::Source;
use crate::hosts::openclaw::key::Key;
use crate::hosts::openclaw::names::CODEX_LINK;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::plan::{JobId, Plan};
use crate::view::{self, Database};
use crate::wire::{Kept, Why};
use base64::Engine;

use super::dreams::PLUGIN_STATE;
use super::transcripts::Removed;

pub(super) const SANDBOXES: &str = "sandbox_registry_entries";

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed, removed: &[Removed]) -> view::Result<()> {
    let home = doomed.home;
    let state = home.open_database(&home.in_root(STATE))?;
    for (key, &job) in &doomed.keys {
        for listing in home.listings(key) {
            let record = match &listing.source {
                Source::Index { store, index } => &home.stores[*store].indexes[*index].place,
                Source::Database(database) => database,
            };
            keep_backends(plan, job, record, &listing.entry);
        }
        keep_sandbox_folder(plan, job, &home.site.root, key.as_str());
    }
    // A reset replaces the link, so an old copy of the index may have the only one.
    for copy in home.stores.iter().flat_map(|store| &store.copies) {
        for entry in copy.entries.iter().flatten().filter(|entry| !entry.backends.is_empty()) {
            doomed
                .job_of(&entry.key)
                .into_iter()
                .for_each(|job| keep_backends(plan, job, &copy.place, entry));
        }
    }
    for link in removed.iter().filter(|removed| removed.file.place.name().ends_with(CODEX_LINK)) {
        let (bytes, _) = view::read(&link.file.place, MAX_RECORD_BYTES)?.unzip();
        if let Some(thread) = Container::head(&bytes.unwrap_or_default()).text("threadId") {
            plan.keep(&link.jobs, backend(&link.file.place, "codex", &thread));
        }
    }
    state.map_or(Ok(()), |state| keep_rows(plan, doomed, &state))
}

fn backend(record: &Place, host: &str, id: &str) -> Kept {
    Kept { host: Some(host.into()), ..Kept::at(record, Why::Backend).by(id) }
}

fn keep_backends(plan: &mut Plan, job: JobId, record: &Place, entry: &Entry) {
    entry.backends.iter().for_each(|(host, id)| plan.keep(&[job], backend(record, host, id)));
}

fn keep_rows(plan: &mut Plan, doomed: &Doomed, state: &Database) -> view::Result<()> {
    // Without its row, the host could never prune the container. From 2026.8 the key there has a suffix.
    for scope in state.distinct(SANDBOXES, "session_key")? {
        let key = scope.rsplit_once(":workspace:").map_or(&*scope, |(key, _)| key);
        if let Some(job) = Key::parse(key).and_then(|key| doomed.job_of(&key)) {
            plan.keep(&[job], Kept::at(&state.place, Why::Worktree).in_table(SANDBOXES));
            keep_sandbox_folder(plan, job, &doomed.home.site.root, &scope);
        }
    }
    let hashed = |key: &Key| {
        base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(<sha2::Sha256 as sha2::Digest>::digest(key.as_str()))
    };
    let by_key =
        doomed.keys.iter().map(|(key, &job)| (format!("session-key:{}:{}", key.agent(), hashed(key)), job));
    let by_id = doomed.names().into_iter().map(|((id, agent), job)| (format!("session:{agent}:{id}"), job));
    let jobs: std::collections::HashMap<String, JobId> = by_key.chain(by_id).collect();
    state.rows_where(PLUGIN_STATE, &["entry_key", "value_json"], ("plugin_id", "codex"), |row| {
        let thread = Container::head(row.bytes(1)).nested("binding").text("threadId");
        if let Some((job, thread)) = row.text(0).and_then(|name| jobs.get(&name)).zip(thread) {
            plan.keep([job], backend(&state.place, "codex", &thread));
        }
    })
}

/// A sandbox's folder has the uploads, and whatever the agent made there. Its name ends in a hash of its scope.
fn keep_sandbox_folder(plan: &mut Plan, job: JobId, root: &Place, scope: &str) {
    let hash = sha256_hex(scope);
    let is_its = |entry: &view::Entry| {
        [8, 32].iter().any(|&digits| entry.text().ends_with(&format!("-{}", &hash[..digits])))
    };
    match view::places_in(&root.at("sandboxes"), is_its) {
        Ok(folders) => folders.iter().for_each(|folder| plan.keep(&[job], Kept::at(folder, Why::Worktree))),
        Err(error) => plan.keep_unread(&[job], &error),
    }
}
