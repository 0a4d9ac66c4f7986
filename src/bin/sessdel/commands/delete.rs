//! `sessdel delete`: by name, or from the picker.

use std::collections::HashSet;

use session_delete::Reason;

use super::list::{self, Listing};
use crate::args::{Consent, DeleteArgs};
use crate::backends::Backends;
use crate::deletion::{Deletion, Outcome};
use crate::failure::{Cause, Exit, Failure, Verdict};
use crate::homes::{self, Conversation, HostRoot};
use crate::lookup;
use crate::ui::Ui;
use crate::ui::picker::Offer;

/// Refusals which mean that the name is not in that home.
const ABSENT: &[Reason] = &[Reason::Unknown, Reason::InvalidId];
/// Refusals which mean that the home could not be asked, so the name may still be in it.
const UNREAD: &[Reason] = &[
    Reason::UnreadableStore,
    Reason::UnsupportedVersion,
    Reason::WrongHost,
    Reason::Busy,
    Reason::InvalidRequest,
    Reason::Internal,
];

pub fn run(ui: &Ui, args: &DeleteArgs) -> Result<Exit, Failure> {
    if args.sessions.is_empty() && !ui.can_ask() {
        return Err(Failure::usage("Name the conversations to delete; `sessdel list` shows them."));
    }
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    // The picker shows no sub-agents and its search is fuzzy, so `--yes` does not skip the question after it.
    let consent = Consent { yes: args.consent.yes && !args.sessions.is_empty(), ..args.consent };
    let deletion = Deletion::new(&homes, consent, args.reach, backends)?;
    let (chosen, refused) = match args.sessions.as_slice() {
        [] => {
            let listing = Listing::read(ui, &homes, |request| request.project = args.project.clone());
            let offered = listing.conversations();
            if offered.is_empty() {
                return nothing_to_pick(ui, &homes, args, &listing.verdict);
            }
            (ui.pick(offered, Offer::Unmarked)?, Vec::new())
        }
        names => locate(ui, &deletion, names),
    };
    let summary = deletion.run(ui, &chosen, refused);
    ui.json(&summary.json());
    Ok(summary.verdict().exit())
}

/// Says "no conversations" only if every home was read. Otherwise the listing has printed its error.
fn nothing_to_pick(
    ui: &Ui,
    homes: &[HostRoot],
    args: &DeleteArgs,
    listed: &Verdict,
) -> Result<Exit, Failure> {
    if listed.is_ok() {
        let message = list::none_found(homes, args.project.as_deref());
        return Err(Failure::new(Cause::Library(Reason::Unknown), message));
    }
    ui.json(listed);
    Ok(listed.exit())
}

/// Finds each name's home by a dry run in all of them, since a name that is not listed may have left files.
fn locate<'a>(
    ui: &Ui,
    deletion: &Deletion<'a>,
    names: &[String],
) -> (Vec<Conversation<'a>>, Vec<Outcome<'a>>) {
    let mut seen = HashSet::new();
    let names: Vec<String> = names.iter().filter(|name| seen.insert(*name)).cloned().collect();
    if let [only] = deletion.homes {
        return (lookup::describe(ui, only, names), Vec::new());
    }
    let ask = |home: &'a HostRoot| {
        let request = deletion.request(home, names.clone(), &Backends::default());
        let reply = ui.waiting(&format!("Looking in {}", home.host), || session_delete::delete(&request));
        Outcome::all(home, &request, reply)
    };
    let answers: Vec<Vec<Outcome>> = deletion.homes.iter().map(ask).collect();

    let (mut found, mut refused) = (Vec::new(), Vec::new());
    for (at, name) in names.iter().enumerate() {
        let failures = answers.iter().map(|outcomes| outcomes[at].verdict.failure());
        match home_of(ui, name, deletion.homes.iter().zip(failures).collect()) {
            Ok(home) => found.push((home, name)),
            Err(failure) => refused.push(Outcome::empty(None, name, Some(failure))),
        }
    }
    let describe = |home: &'a HostRoot| {
        let here = found.iter().filter(|(found_in, _)| *found_in == home);
        lookup::describe(ui, home, here.map(|(_, name)| name.to_string()).collect())
    };
    (deletion.homes.iter().flat_map(describe).collect(), refused)
}

fn home_of<'a>(
    ui: &Ui,
    name: &str,
    answers: Vec<(&'a HostRoot, Option<&Failure>)>,
) -> Result<&'a HostRoot, Failure> {
    let (mut candidates, mut unread) = (Vec::new(), Vec::new());
    for &(home, failure) in &answers {
        match failure {
            Some(failure) if failure.is_any(ABSENT) => {}
            Some(failure) if failure.is_any(UNREAD) => unread.push((home, failure)),
            _ => candidates.push(home),
        }
    }
    match (candidates.as_slice(), unread.first()) {
        ([only], _) => {
            for (home, failure) in unread {
                ui.note(&format!("Could not look for {name} in {}. {}", home.host, failure.message));
            }
            Ok(only)
        }
        ([], Some((_, failure))) => Err((*failure).clone()),
        ([], None) => {
            let homes = homes::or_list(answers.iter().map(|(home, _)| *home));
            let message = format!("{name} was not found in {homes}. `sessdel list` shows the names.");
            Err(Failure::new(Cause::Library(Reason::Unknown), message))
        }
        _ => {
            let homes = homes::or_list(candidates);
            let message = format!("{name} could mean the one in {homes}. Choose one with --host.");
            Err(Failure::new(Cause::Ambiguous, message))
        }
    }
}
