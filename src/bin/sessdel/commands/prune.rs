//! `sessdel prune`: list by age and kind, then delete by name.

use super::list::Listing;
use crate::args::PruneArgs;
use crate::backends::Backends;
use crate::deletion::Deletion;
use crate::failure::{Exit, Failure};
use crate::lookup;
use crate::ui::Ui;

pub fn run(ui: &Ui, args: &PruneArgs) -> Result<Exit, Failure> {
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    let idle_since = Some(args.older_than);
    let deletion = Deletion { idle_since, ..Deletion::new(&homes, args.consent, args.reach, backends)? }
        .recording(&args.records)?;
    let listing = Listing::read(ui, &homes, &args.selectors, |request| {
        request.idle_since = idle_since;
        request.kinds = Some(args.kinds.clone());
        request.keep_last = args.keep_last;
    })?;
    if listing.is_empty() && listing.verdict.is_ok() {
        let selected = args.selectors.in_words();
        let spared = args.keep_last.map_or(String::new(), |newest| format!(", beside the newest {newest},"));
        ui.say(&format!("Nothing to prune: no conversation of those kinds{selected}{spared} is that old."));
    }
    Ok(listing.delete(ui, deletion))
}
