//! Looks again for what a running host has written back.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use super::guards::Guards;
use super::premises::Premises;
use super::progress::Progress;
use super::rewrite;
use crate::formats::json::By;
use crate::path::Place;
use crate::plan::{Action, Allowed, Plan, Premise, Step, Test};
use crate::view::OpenFolders;

const MAX_LOOKS: usize = 8;

/// An entry that came back is cut again. A file that did fails its jobs.
pub(super) fn look_again(plan: &Plan, guards: &mut Guards, progress: &mut Progress) {
    look_after(plan, guards, progress, &mut std::thread::sleep);
}

fn look_after(plan: &Plan, guards: &mut Guards, progress: &mut Progress, wait: &mut dyn FnMut(Duration)) {
    for (index, delay) in &plan.write_backs {
        let edited =
            progress.touched(plan, |step| (step.place == *index).then(|| index.clone())).remove(index);
        if let Some(jobs) = edited
            && let Err(error) = keep_cut(plan, guards, progress, index, &mut || wait(*delay))
        {
            progress.fail(jobs, index, &error);
        }
    }
    // A host that we did not see running can still have written a transcript.
    let transcripts = plan
        .premises
        .iter()
        .filter(|premise| !matches!(premise.test, Test::Untouched(_) | Test::Unopened { .. }));
    let watched: HashSet<&Place> = transcripts.map(|premise| &premise.place).collect();
    let is_watched = |step: &Step| {
        (plan.host_running && !matches!(step.action, Action::RemoveLock)) || watched.contains(&step.place)
    };
    let removed = |step: &Step| (step.action.is_removal() && is_watched(step)).then(|| step.place.clone());
    let mut folders = OpenFolders::default();
    for (place, jobs) in progress.touched(plan, removed) {
        if !matches!(folders.stamp(&place), Ok(None)) {
            let jobs = Vec::from_iter(jobs.difference(&progress.changed).copied());
            progress.fail(jobs, &place, &"the running host wrote it again");
        }
    }
}

/// Cuts again until the members have stayed away for one look. One that comes back with a later time or a new child
/// was used. A new id under its name is a new conversation, which the selector spares.
fn keep_cut(
    plan: &Plan,
    guards: &mut Guards,
    progress: &mut Progress,
    index: &Place,
    wait: &mut dyn FnMut(),
) -> io::Result<()> {
    let shows_use = |premise: &&Premise| {
        matches!(
            premise.test,
            Test::Members { allowed: Allowed::UpTo(_), .. } | Test::Members { field: By::Name, .. }
        )
    };
    let mut premises = Premises::new(plan, plan.premises.iter().filter(shows_use));
    for _ in 0..MAX_LOOKS {
        wait();
        let wanted = || {
            progress.changed.append(&mut premises.broken_in_stores()?);
            let steps = progress.finished(plan).filter(|(step, jobs)| {
                step.place == *index && !jobs.iter().any(|job| progress.changed.contains(job))
            });
            Ok(steps.map(|(step, _)| &step.action).collect())
        };
        guards.require_for(index)?;
        let replaced = rewrite::cut(index, wanted);
        guards.give_back()?;
        if replaced?.is_none() {
            return Ok(());
        }
    }
    Err(io::Error::other("the running host keeps restoring the entry, so stop it first"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::formats::json::Selector;
    use crate::plan::{Job, Stage};
    use crate::wire::What;

    const AFTER_DELETE: &str = r#"{"b":2}"#;

    /// After a delete of `a`, the host writes `file` during each of our first `times` waits.
    /// Gives the names of the failed places, and the index.
    fn beside_host(file: &'static str, times: usize) -> (Vec<String>, String) {
        let folder = tempfile::tempdir().unwrap();
        let root = Place::read_only(folder.path());
        let mut plan = Plan { jobs: vec![Job::default()], host_running: true, ..Plan::default() };
        plan.add(&[0], Stage::Text, &root.at("transcript"), What::Transcript, Action::RemoveFile);
        plan.drop_json(0, &root.at("index"), What::Index, Selector::new(&[], By::Name, "a"));
        plan.write_backs.push((root.at("index"), Duration::ZERO));
        fs::write(root.at("index").path(), AFTER_DELETE).unwrap();

        let (mut progress, mut writes) = (Progress::predicted(&plan), 0..times);
        look_after(&plan, &mut Guards::default(), &mut progress, &mut |_| {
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
