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
    look_after(plan, progress, &mut || std::thread::sleep(WAIT));
}

fn look_after(plan: &Plan, progress: &mut Progress, wait: &mut dyn FnMut()) {
    let index_of = |step: &Step| (step.what == What::Index).then(|| step.place.clone());
    for (index, jobs) in progress.touched(plan, index_of) {
        let steps = progress.finished(plan).filter(|(step, _)| step.place == index);
        let actions: Vec<&Action> = steps.map(|(step, _)| &step.action).collect();
        if let Err(error) = keep_cut(&index, &actions, wait) {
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
fn keep_cut(index: &Place, actions: &[&Action], wait: &mut dyn FnMut()) -> io::Result<()> {
    for _ in 0..MAX_LOOKS {
        wait();
        if !rewrite::cut(index, actions)? {
            return Ok(());
        }
    }
    Err(io::Error::other("the running host keeps restoring the entry, so stop it first"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::formats::json::{Match, Selector};
    use crate::plan::{Job, Stage};

    const AFTER_DELETE: &str = r#"{"b":2}"#;

    /// After a delete of `a`, the host writes `file` during each of our first `times` waits.
    /// Gives the names of the failed places, and the index.
    fn beside_host(file: &'static str, times: usize) -> (Vec<String>, String) {
        let folder = tempfile::tempdir().unwrap();
        let root = Place::granted(folder.path());
        let mut plan = Plan { jobs: vec![Job::default()], ..Plan::default() };
        plan.add(&[0], Stage::Text, &root.at("transcript"), What::Transcript, Action::RemoveFile);
        plan.drop_json(0, &root.at("index"), What::Index, Selector::new(&[], Match::Name, "a"));
        fs::write(root.at("index").path(), AFTER_DELETE).unwrap();

        let (mut progress, mut writes) = (Progress::predicted(&plan), 0..times);
        look_after(&plan, &mut progress, &mut || {
            if writes.next().is_some() {
                fs::write(root.at(file).path(), r#"{"a":1,"b":2}"#).unwrap();
            }
        });

        let name = |path: &str| path.rsplit(['/', '\\']).next().unwrap().to_owned();
        let failed = progress.failed[0].iter().map(|failed| name(&failed.path)).collect();
        (failed, fs::read_to_string(root.at("index").path()).unwrap())
    }

    #[test]
    fn an_entry_that_comes_back_is_cut_again() {
        assert_eq!(beside_host("index", 2), (vec![], AFTER_DELETE.into()));
    }

    #[test]
    fn an_entry_that_keeps_coming_back_fails() {
        assert_eq!(beside_host("index", usize::MAX).0, ["index"]);
    }

    #[test]
    fn a_file_that_comes_back_fails() {
        assert_eq!(beside_host("transcript", 1).0, ["transcript"]);
    }
}
