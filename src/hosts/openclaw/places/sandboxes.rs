//! A conversation's sandbox, which is the host's to remove.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::SANDBOXES;
use crate::hosts::openclaw::layout::{GLOBAL, Key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let folders = folders_by_hash(&doomed.home.roots.root);
    for (key, job) in &doomed.keys {
        keep_sandbox_folder(plan, *job, &folders, key);
    }
    let Some(state) = doomed.home.open_state()? else { return Ok(()) };
    // Without its row, the host could never prune the container. From 2026.8 the key there has a suffix.
    for scope in state.distinct(SANDBOXES, "session_key")? {
        let key = scope.rsplit_once(":workspace:").map_or(&*scope, |(key, _)| key);
        let key = if key == GLOBAL { Some(doomed.home.key(key)) } else { Key::parse(key) };
        if let Some(job) = key.and_then(|key| doomed.job_of(&key)) {
            plan.keep(&[job], Kept::at(&state.place, Why::Worktree).in_table(SANDBOXES));
            keep_sandbox_folder(plan, job, &folders, &scope);
        }
    }
    Ok(())
}

type FoldersByHash = view::Result<HashMap<String, Vec<Place>>>;

/// A sandbox's folder has the uploads, and whatever the agent made there. Its name ends in a hash of its scope.
fn folders_by_hash(root: &Place) -> FoldersByHash {
    let mut folders = HashMap::<_, Vec<_>>::new();
    for folder in view::places_in(&root.at("sandboxes"), |_| true)? {
        if let Some((_, hash)) = folder.name().rsplit_once('-') {
            folders.entry(hash.to_owned()).or_default().push(folder.clone());
        }
    }
    Ok(folders)
}

fn keep_sandbox_folder(plan: &mut Plan, job: JobId, folders: &FoldersByHash, scope: &str) {
    match folders {
        Ok(folders) => {
            let hash = sha256_hex(scope);
            let own = [8, 32].into_iter().filter_map(|digits| folders.get(&hash[..digits])).flatten();
            own.for_each(|folder| plan.keep(&[job], Kept::at(folder, Why::Worktree)));
        }
        Err(error) => plan.keep_unread(&[job], error),
    }
}
