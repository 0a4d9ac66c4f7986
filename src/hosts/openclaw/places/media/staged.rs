//! The copies of uploads that the host puts in a workspace for the agent, as `openclaw-staged-*/input-<name>`.

use std::collections::BTreeMap;

use crate::hosts::openclaw::places::workspaces::Workspaces;
use crate::path::Place;
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, Entry, FileKind};
use crate::wire::What;

/// One message's folder, and all in it but its `.gitignore`.
pub(super) struct Staging {
    folder: Place,
    pub files: Vec<Place>,
}

pub(super) fn read(workspaces: &Workspaces) -> Vec<view::Result<Staging>> {
    let is_staging =
        |entry: &Entry| entry.kind == FileKind::Folder && entry.text().starts_with("openclaw-staged-");
    let mut stagings = Vec::new();
    for workspace in &workspaces.inside {
        match view::places_in(&workspace.place.at("media/inbound"), is_staging) {
            Ok(folders) => stagings.extend(folders.into_iter().map(|folder| {
                view::places_in(&folder, |entry| entry.name != ".gitignore")
                    .map(|files| Staging { folder, files })
            })),
            Err(error) => stagings.push(Err(error)),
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
    for Staging { folder, files } in stagings {
        let copies: Vec<_> = files.iter().filter_map(|file| Some((file, *going.get(file)?))).collect();
        if copies.len() == files.len() {
            let jobs = copies.first().map_or(any_jobs, |&(_, jobs)| jobs);
            plan.remove_tree(jobs, Stage::AttachmentCopies, folder, What::Attachment);
        } else {
            for (file, jobs) in copies {
                plan.remove_file(jobs, Stage::AttachmentCopies, file, What::Attachment);
            }
        }
    }
}
