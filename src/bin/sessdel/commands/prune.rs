//! `sessdel prune`: list by age and kind, then delete by name.

use serde::Serialize;

use super::list::{Filter, Listing};
use crate::args::PruneArgs;
use crate::deletion::Deletion;
use crate::failure::{Exit, Failure};
use crate::ui::Ui;
use crate::{homes, time};

#[derive(Serialize)]
struct Pruned<R, U> {
    #[serde(flatten)]
    report: R,
    unreadable: U,
}

pub fn run(ui: &Ui, args: &PruneArgs) -> Result<Exit, Failure> {
    let homes = homes::select(ui, &args.place)?;
    let idle_since = Some(time::ago(args.older_than));
    let filter = Filter { idle_since, kinds: Some(args.kinds.clone()), agent: args.agent.clone() };
    let listing = Listing::read(ui, &homes, &filter);
    let old = listing.conversations();
    if old.is_empty() && listing.verdict.is_ok() {
        ui.say("Nothing to prune: no conversation of those kinds is that old.");
    }
    let deletion = Deletion { idle_since, ..Deletion::new(&homes, args.consent, args.reach) };
    let report = deletion.run(ui, &old, Vec::new());

    let mut report = report.json();
    report.verdict =
        Failure::worst(listing.verdict.failure().into_iter().chain(report.verdict.failure())).into();
    ui.json(&Pruned { report: &report, unreadable: &listing.unreadable });
    Ok(report.verdict.exit())
}
