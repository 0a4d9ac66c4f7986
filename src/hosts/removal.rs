//! Plans the removal of a file or a folder, with the room that it frees.

use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage};
use crate::view;
use crate::wire::What;

impl Plan {
    pub(super) fn remove_file(&mut self, jobs: &[JobId], stage: Stage, file: &Place, what: What) {
        self.add_sized(jobs, stage, file, what, view::size(file), Action::RemoveFile);
    }

    pub(super) fn remove_tree(&mut self, jobs: &[JobId], stage: Stage, top: &Place, what: What) {
        self.add_sized(jobs, stage, top, what, view::size(top), Action::RemoveTree { last: Vec::new() });
    }
}
