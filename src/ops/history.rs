//! A history's line goes with the conversations in which it was typed, unless a survivor typed it too.
//!
//! A running host may write it back when nothing is left to compare it with. So the intent stays, with a digest.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::formats::sha256_hex;
use crate::inventory::{Going, HistoryLine, Home, InMemory, Name};
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Saved, Stage};
use crate::view;
use crate::wire::{Kept, WarningCode, What, Why};

/// The lines that a plan cuts, each with its jobs.
pub(super) type Cut = Vec<(HistoryLine, Vec<JobId>)>;

/// Salted, so that no table of known prompts helps. Whoever guesses the whole line can still confirm it.
fn digest(session: &str, line: &HistoryLine) -> String {
    let salt = format!("{session}\0{}\0", line.place.below().display());
    sha256_hex([salt.as_bytes(), &line.edit.text].concat())[..16].into()
}

fn resumed(plan: &Plan) -> impl Iterator<Item = JobId> {
    plan.open_jobs().into_iter().filter(|&job| plan.jobs[job].saved == Some(Saved::Resumes))
}

pub(super) fn cut(plan: &mut Plan, home: &dyn Home, going: &Going) -> view::Result<Cut> {
    let waiting = Vec::from_iter(resumed(plan).filter(|&job| !plan.jobs[job].intent.digests.is_empty()));
    let claimed = |line: HistoryLine| {
        let came_back = waiting.iter().copied().filter(|&job| {
            let intent = &plan.jobs[job].intent;
            intent.digests.contains(&digest(&intent.session, &line))
        });
        let typed = line.typed_in.iter().filter_map(|name| going.job_of(name));
        let jobs = Vec::from_iter(BTreeSet::from_iter(typed.chain(came_back)));
        (!jobs.is_empty()).then_some((line, jobs))
    };
    let (mut lines, jobs): (Vec<_>, Vec<_>) = home.history(going)?.into_iter().filter_map(claimed).unzip();
    home.add_survivors(going, &mut lines)?;
    let mut cut = Cut::new();
    for (line, jobs) in lines.into_iter().zip(jobs) {
        let (typists, survivors): (Vec<_>, Vec<_>) =
            line.typed_in.iter().partition(|it| going.job_of(it).is_some());
        // Anyone else typed it for themselves. The search lists it if the words are telling.
        let is_fork =
            |name: &&&Name| going.inventory().sources_of(name).iter().any(|it| typists.contains(it));
        if let Some(fork) = survivors.iter().find(is_fork) {
            plan.keep(&jobs, Kept { what: What::History, ..Kept::at(&line.place, Why::Fork).by(fork) });
        }
        if !survivors.is_empty() {
            continue;
        }
        // Before the records and logs that show whose it is.
        plan.add(&jobs, Stage::Proof, &line.place, What::History, Action::EditLines(line.edit.clone()));
        jobs.iter().for_each(|&job| plan.jobs[job].needs_log = true);
        cut.push((line, jobs));
    }
    Ok(cut)
}

/// Lists each place that the plan changes and the running host may write back, and keeps those jobs open.
pub(super) fn await_write_back(plan: &mut Plan, home: &dyn Home, going: &Going, cut: Cut) {
    let InMemory { files, within } = home.in_memory(going);
    let (files, mut awaited) = (HashSet::<Place>::from_iter(files), Vec::new());
    for step in plan.steps.iter().filter(|step| files.contains(&step.place)) {
        let kept = Kept { what: step.what, ..Kept::at(&step.place, Why::InMemory) };
        awaited.extend(step.jobs.iter().map(|&job| (job, kept.clone())));
    }
    let may_return = |kept: &&Kept| {
        kept.why == Why::InMemory && within.iter().any(|top| Path::new(&kept.path).starts_with(top.path()))
    };
    for job in resumed(plan) {
        awaited.extend(plan.jobs[job].intent.kept.iter().filter(may_return).map(|kept| (job, kept.clone())));
    }
    for (line, jobs) in cut.into_iter().filter(|(line, _)| files.contains(&line.place)) {
        for job in jobs {
            let intent = &mut plan.jobs[job].intent;
            intent.digests.insert(digest(&intent.session, &line));
        }
    }
    for (job, kept) in awaited {
        plan.jobs[job].stays_open = true;
        plan.keep(&[job], kept);
        let message = "The host is running, and may write some of it back from memory. Close it, then sweep.";
        plan.warn(WarningCode::HostRunning, message);
    }
}

/// For the search: what cuts out each line that `is_suspect`, and that only survivors typed.
pub(super) fn survivors_lines(
    home: &dyn Home,
    going: &Going,
    is_suspect: impl Fn(&HistoryLine) -> bool,
) -> Vec<(Place, Action)> {
    let mut lines = home.history(going).unwrap_or_default();
    lines.retain(|line| line.typed_in.iter().all(|name| going.job_of(name).is_none()) && is_suspect(line));
    let _the_rest_are_listed = home.add_survivors(going, &mut lines);
    lines.retain(|line| line.typed_in.iter().any(|name| going.survives(name)));
    lines.into_iter().map(|line| (line.place, Action::EditLines(line.edit))).collect()
}
