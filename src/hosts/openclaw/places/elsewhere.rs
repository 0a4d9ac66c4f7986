//! What a conversation has that is another program's to remove: a back end's copy, and a sandbox.

use base64::Engine;

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{PLUGIN_STATE, SANDBOXES};
use crate::hosts::openclaw::layout::{CODEX_LINK, Entry, FileRole, GLOBAL, Key, key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let home = doomed.home;
    for &(ref key, job) in &doomed.keys {
        home.listings(key).for_each(|it| keep_backends(plan, job, &it.record, &it.entry));
        keep_sandbox_folder(plan, job, &home.roots.root, key);
    }
    // A reset replaces the link, so an old copy of the index may have the only one.
    for copy in home.dirs.iter().flat_map(|dir| &dir.copies) {
        for entry in copy.entries.iter().flatten().filter(|entry| !entry.backends.is_empty()) {
            doomed
                .job_of(&entry.key)
                .into_iter()
                .for_each(|job| keep_backends(plan, job, &copy.place, entry));
        }
    }
    for (dir, link) in
        home.files().filter(|(_, it)| it.role == FileRole::Temp && it.place.name().ends_with(CODEX_LINK))
    {
        let Some(jobs) = doomed.fate_of_id(Some(dir), &link.stem).jobs_if_it_goes() else { continue };
        let (bytes, _) = view::read(&link.place, MAX_RECORD_BYTES)?.unzip();
        if let Some(thread) = Container::head(&bytes.unwrap_or_default()).text("threadId") {
            plan.keep(&jobs, backend(&link.place, "codex", &thread));
        }
    }
    home.open_state()?.map_or(Ok(()), |state| keep_rows(plan, doomed, &state))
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
        let key = if key == GLOBAL { Some(doomed.home.key(key)) } else { Key::parse(key) };
        if let Some(job) = key.and_then(|key| doomed.job_of(&key)) {
            plan.keep(&[job], Kept::at(&state.place, Why::Worktree).in_table(SANDBOXES));
            keep_sandbox_folder(plan, job, &doomed.home.roots.root, &scope);
        }
    }
    let hashed = |key: &str| {
        base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(<sha2::Sha256 as sha2::Digest>::digest(key.as_bytes()))
    };
    let by_key = doomed.keys.iter().flat_map(|(key, job)| {
        let spellings = std::iter::once(&**key).chain(doomed.home.is_global(key).then_some(GLOBAL));
        spellings.map(|it| (format!("session-key:{}:{}", key.agent(), hashed(it)), *job))
    });
    let by_id =
        doomed.ids().iter().map(|((owner, id), &job)| (format!("session:{}:{id}", key::parts(owner).0), job));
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
    let is_its = |entry: &view::DirEntry| {
        [8, 32].iter().any(|&digits| entry.text().ends_with(&format!("-{}", &hash[..digits])))
    };
    match view::places_in(&root.at("sandboxes"), is_its) {
        Ok(folders) => folders.iter().for_each(|folder| plan.keep(&[job], Kept::at(folder, Why::Worktree))),
        Err(error) => plan.keep_unread(&[job], &error),
    }
}
