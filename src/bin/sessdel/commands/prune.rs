//! `sessdel prune`: list by age and kind, then delete by name.

use serde::Serialize;

use super::list::Listing;
use crate::args::PruneArgs;
use crate::backends::Backends;
use crate::deletion::Deletion;
use crate::failure::{Exit, Failure};
use crate::ui::Ui;
use crate::{lookup, time};

#[derive(Serialize)]
struct Pruned<R, U> {
    #[serde(flatten)]
    summary: R,
    unreadable: U,
}

pub fn run(ui: &Ui, args: &PruneArgs) -> Result<Exit, Failure> {
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    let idle_since = Some(time::ago(args.older_than));
    let deletion = Deletion { idle_since, ..Deletion::new(&homes, args.consent, args.reach, backends)? };
    let listing = Listing::read(ui, &homes, |request| {
        request.idle_since = idle_since;
        request.kinds = Some(args.kinds.clone());
        request.agent = args.agent.clone();
        request.project = args.project.clone();
    });
    let old = listing.conversations();
    if old.is_empty() && listing.verdict.is_ok() {
        ui.say("Nothing to prune: no conversation of those kinds is that old.");
    }
    let summary = deletion.run(ui, &old, Vec::new());
    let mut json = summary.json();
    json.verdict = Failure::worst(listing.verdict.failure().into_iter().chain(json.verdict.failure())).into();
    ui.json(&Pruned { summary: &json, unreadable: &listing.unreadable });
    Ok(json.verdict.exit())
}
