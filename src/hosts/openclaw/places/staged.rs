//! The copies of uploads that the host puts in a workspace for the agent, as `openclaw-staged-*/input-<name>`.

use std::collections::BTreeMap;

use super::workspaces::Workspaces;
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage};
use crate::view::{self, FileKind};
use crate::wire::What;

/// One message's folder, and all in it but its `.gitignore`.
pub(super) struct Staging {
    folder: Place,
    pub files: Vec<Place>,
}

pub(super) fn read(workspaces: &Workspaces) -> Vec<Staging> {
    let mut stagings = Vec::new();
    for inbound in workspaces.inside.iter().map(|workspace| workspace.place.at("media/inbound")) {
        let folders = view::list(&inbound).unwrap_or_default().into_iter();
        let folders = folders
            .filter(|entry| entry.kind == FileKind::Folder && entry.text().starts_with("openclaw-staged-"));
        for folder in folders.map(|entry| inbound.listed(entry.name)) {
            let Ok(entries) = view::list(&folder) else { continue };
            let entries = entries.into_iter().filter(|entry| entry.name != ".gitignore");
            let files = entries.map(|entry| folder.listed(entry.name)).collect();
            stagings.push(Staging { folder, files });
        }
    }
    stagings
}

/// Removes the copies that are `going`, and each folder that has nothing else.
/// An empty one is what a killed delete leaves, and falls to `any_jobs`.
pub(super) fn plan(
    plan: &mut Plan,
    stagings: &[Staging],
    going: &BTreeMap<&Place, &[JobId]>,
    any_jobs: &[JobId],
) {
    let mut remove = |place: &Place, jobs: &[JobId], action| {
        plan.add_sized(jobs, Stage::AttachmentCopies, place, What::Attachment, view::size(place), action);
    };
    for Staging { folder, files } in stagings {
        let copies: Vec<_> = files.iter().filter_map(|file| Some((file, *going.get(file)?))).collect();
        if copies.len() == files.len() {
            let jobs = copies.first().map_or(any_jobs, |&(_, jobs)| jobs);
            remove(folder, jobs, Action::RemoveTree { last: Vec::new() });
        } else {
            copies.into_iter().for_each(|(file, jobs)| remove(file, jobs, Action::RemoveFile));
        }
    }
}
