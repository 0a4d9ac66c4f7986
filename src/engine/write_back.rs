//! Looks again for what a running host has written back.

use std::io;
use std::time::Duration;

use super::progress::Progress;
use super::rewrite;
use crate::path::Place;
use crate::plan::{Action, Plan, Step};
use crate::view;
use crate::wire::What;

/// A host that had read its index before our rename writes it back within about this time.
const WAIT: Duration = Duration::from_millis(250);
const MAX_LOOKS: usize = 8;

/// An entry that came back is cut again. A file that did fails its jobs.
pub(super) fn look_again(plan: &Plan, progress: &mut Progress) {
    let index_of = |step: &Step| (step.what == What::Index).then(|| step.place.clone());
    for (index, jobs) in progress.touched(plan, index_of) {
        let steps = progress.finished(plan).filter(|(step, _)| step.place == index);
        let actions: Vec<&Action> = steps.map(|(step, _)| &step.action).collect();
        if let Err(error) = keep_cut(&index, &actions) {
            progress.fail(jobs, &index, &error);
        }
    }
    let removed =
        |step: &Step| (step.action.is_removal() && step.what != What::Lock).then(|| step.place.clone());
    for (place, jobs) in progress.touched(plan, removed) {
        if !matches!(view::exists(&place), Ok(false)) {
            progress.fail(jobs, &place, &"the running host wrote it again");
        }
    }
}

/// Cuts again until the members have stayed away for one look.
fn keep_cut(index: &Place, actions: &[&Action]) -> io::Result<()> {
    for _ in 0..MAX_LOOKS {
        std::thread::sleep(WAIT);
        if !rewrite::cut(index, actions)? {
            return Ok(());
        }
    }
    Err(io::Error::other("the running host keeps restoring the entry, so stop it or use `viaHost`"))
}
