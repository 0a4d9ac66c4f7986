//! `sessdel delete`: by name, by peer, or from the picker.

use session_delete::Reason;

use super::list::{self, Listing};
use crate::args::{Consent, DeleteArgs};
use crate::backends::Backends;
use crate::deletion::{Deletion, Summary};
use crate::failure::{Cause, Exit, Failure};
use crate::ui::Ui;
use crate::ui::picker::Offer;
use crate::{lookup, naming};

pub fn run(ui: &Ui, args: &DeleteArgs) -> Result<Exit, Failure> {
    let picks = args.sessions.is_empty() && args.selectors.peer.is_none();
    if picks && !ui.can_ask() {
        return Err(Failure::usage(
            "Name the conversations to delete, or give --channel with --peer; `sessdel list` shows them.",
        ));
    }
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    // The picker shows no sub-agents and its search is fuzzy, so `--yes` does not skip the question after it.
    let consent = Consent { yes: args.consent.yes && !picks, ..args.consent };
    let deletion = Deletion::new(&homes, consent, args.reach, backends)?.recording(&args.records)?;
    if !args.sessions.is_empty() {
        return Ok(finish(ui, &by_name(ui, &deletion, &args.sessions)));
    }

    let listing = Listing::read(ui, &homes, &args.selectors, |_| ())?;
    if listing.is_empty() {
        // Says "no conversations" only if every home was read. Otherwise the listing has printed its error.
        if listing.verdict.is_ok() {
            let message = list::none_found(&homes, &args.selectors);
            return Err(Failure::new(Cause::Library(Reason::Unknown), message));
        }
        ui.json(&listing.verdict);
        return Ok(listing.verdict.exit());
    }
    if picks {
        return Ok(finish(
            ui,
            &deletion.run(ui, &ui.pick(listing.conversations(), Offer::Unmarked)?, Vec::new()),
        ));
    }
    Ok(listing.delete(ui, deletion))
}

fn by_name<'a>(ui: &Ui, deletion: &Deletion<'a>, names: &[String]) -> Summary<'a> {
    let located = naming::to_delete(ui, deletion, names);
    let mut summary = deletion.run(ui, &located.chosen, located.refused);
    // A script that names one home gets its results in the order of its names.
    if deletion.homes.len() == 1 {
        summary.results.sort_by_key(|one| located.positions.get(&one.session).copied());
    }
    summary
}

fn finish(ui: &Ui, summary: &Summary) -> Exit {
    ui.json(&summary.json());
    summary.verdict().exit()
}
