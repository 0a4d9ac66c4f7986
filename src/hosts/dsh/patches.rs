//! DSH's patch files, which can move the logs by a script that we cannot run.

use crate::limits::MAX_RECORD_BYTES;
use crate::path::{Place, Site};
use crate::view;
use crate::wire::{Reason, Refusal};

/// Why a missing log proves nothing in this home, if that is so.
pub(super) fn moved_logs(site: &Site) -> Option<Refusal> {
    if !site.extra_roots.is_empty() {
        return None;
    }
    let profiles = site.root.at("profiles");
    let profiles = view::list(&profiles).unwrap_or_default().into_iter().map(|it| profiles.listed(it.name));
    let mut patches = std::iter::once(site.root.clone()).chain(profiles).map(|it| it.at("cordis.patch.yml"));
    let patch = patches.find(moves_logs)?;
    let message = format!("{patch} moves the logs out of the home. Name their folder in `extraRoots`.");
    Some(Refusal::new(Reason::OutOfScope, message))
}

fn moves_logs(patch: &Place) -> bool {
    let Ok(Some((bytes, _))) = view::read(patch, MAX_RECORD_BYTES) else { return false };
    String::from_utf8_lossy(&bytes)
        .split("- ")
        .any(|row| row.contains("session-persistence") && row.contains("root:"))
}
