//! `sessdel delete`: by name, or from the picker.

use std::collections::HashSet;

use session_delete::Reason;

use super::list::{Filter, Listing};
use crate::args::{Consent, DeleteArgs};
use crate::deletion::{Deletion, Outcome};
use crate::failure::{Cause, Exit, Failure, Verdict};
use crate::homes::{self, Conversation, Home};
use crate::ui::{Offer, Ui};

/// The reasons that say a name is not in a home.
const ABSENT: &[Reason] = &[Reason::Unknown, Reason::InvalidId];
/// The reasons that say nothing about whether it is.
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
    let homes = homes::select(ui, &args.place)?;
    // The picker shows no sub-agents and its search guesses, so what comes from it is always confirmed.
    let consent = Consent { yes: args.consent.yes && !args.sessions.is_empty(), ..args.consent };
    let deletion = Deletion::new(&homes, consent, args.reach);
    let (chosen, refused) = match args.sessions.as_slice() {
        [] => {
            let listing = Listing::read(ui, &homes, &Filter::default());
            let offered = listing.conversations();
            if offered.is_empty() {
                return nothing_to_pick(ui, &homes, &listing.verdict);
            }
            (ui.pick(offered, Offer::Unmarked)?, Vec::new())
        }
        names => locate(ui, &deletion, names),
    };
    let report = deletion.run(ui, &chosen, refused);
    ui.json(&report.json());
    Ok(report.verdict().exit())
}

/// A home that could not be listed is not empty, and the listing has said why.
fn nothing_to_pick(ui: &Ui, homes: &[Home], listed: &Verdict) -> Result<Exit, Failure> {
    if listed.is_ok() {
        let message = format!("No conversations found in {}.", homes::names(homes));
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
        return (only.describe(ui, names), Vec::new());
    }
    let ask = |home: &'a Home| {
        let request = deletion.request(home, names.clone());
        let reply = ui.waiting(&format!("Looking in {}", home.host), || session_delete::delete(&request));
        Outcome::all(home, &request, reply)
    };
    let answers: Vec<Vec<Outcome>> = deletion.homes.iter().map(ask).collect();

    let (mut placed, mut refused) = (Vec::new(), Vec::new());
    for (at, name) in names.iter().enumerate() {
        let failures = answers.iter().map(|outcomes| outcomes[at].verdict.failure());
        match home_of(ui, name, deletion.homes.iter().zip(failures).collect()) {
            Ok(home) => placed.push((home, name)),
            Err(failure) => refused.push(Outcome::refused(None, name, failure)),
        }
    }
    let describe = |home: &'a Home| {
        let here = placed.iter().filter(|(placed_in, _)| *placed_in == home);
        home.describe(ui, here.map(|(_, name)| name.to_string()).collect())
    };
    (deletion.homes.iter().flat_map(describe).collect(), refused)
}

fn home_of<'a>(ui: &Ui, name: &str, answers: Vec<(&'a Home, Option<&Failure>)>) -> Result<&'a Home, Failure> {
    let (mut holders, mut unread) = (Vec::new(), Vec::new());
    for &(home, failure) in &answers {
        match failure {
            Some(failure) if failure.is_any(ABSENT) => {}
            Some(failure) if failure.is_any(UNREAD) => unread.push((home, failure)),
            _ => holders.push(home),
        }
    }
    match (holders.as_slice(), unread.first()) {
        ([only], _) => {
            for (home, failure) in unread {
                ui.note(&format!("Could not look for {name} in {}. {}", home.host, failure.message));
            }
            Ok(only)
        }
        ([], Some((_, failure))) => Err((*failure).clone()),
        ([], None) => {
            let homes = homes::names(answers.iter().map(|(home, _)| *home));
            let message = format!("{name} was not found in {homes}. `sessdel list` shows the names.");
            Err(Failure::new(Cause::Library(Reason::Unknown), message))
        }
        _ => {
            let message =
                format!("{name} could mean the one in {}. Choose one with --host.", homes::names(holders));
            Err(Failure::new(Cause::Ambiguous, message))
        }
    }
}
