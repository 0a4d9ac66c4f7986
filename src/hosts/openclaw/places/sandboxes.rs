//! A conversation's sandbox, which is the host's to remove.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::SANDBOXES;
use crate::hosts::openclaw::layout::{GLOBAL, Key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    for (key, job) in &doomed.keys {
        keep_sandbox_folder(plan, *job, &doomed.home.roots.root, key);
    }
    let Some(state) = doomed.home.open_state()? else { return Ok(()) };
    // Without its row, the host could never prune the container. From 2026.8 the key there has a suffix.
    for scope in state.distinct(SANDBOXES, "session_key")? {
        let key = scope.rsplit_once(":workspace:").map_or(&*scope, |(key, _)| key);
        let key = if key == GLOBAL { Some(doomed.home.key(key)) } else { Key::parse(key) };
        if let Some(job) = key.and_then(|key| doomed.job_of(&key)) {
            plan.keep(&[job], Kept::at(&state.place, Why::Worktree).in_table(SANDBOXES));
            keep_sandbox_folder(plan, job, &doomed.home.roots.root, &scope);
        }
    }
    Ok(())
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
