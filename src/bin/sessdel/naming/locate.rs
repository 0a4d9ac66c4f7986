//! The conversations that the names of a `delete` stand for. A name that a host itself takes comes before any guess.

use std::collections::{HashMap, HashSet};

use session_delete::Reason;

use super::catalogue::{Catalogue, Meaning};
use crate::backends::Backends;
use crate::deletion::{Deletion, Outcome};
use crate::failure::{Cause, Failure};
use crate::homes::{self, Conversation, HostRoot};
use crate::ui::Ui;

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

#[derive(Default)]
pub struct Located<'a> {
    pub chosen: Vec<Conversation<'a>>,
    pub refused: Vec<Outcome<'a>>,
    /// Of each of those among the names.
    pub positions: HashMap<String, usize>,
}

/// Under `--yes` nothing is guessed: a prefix or a title could take another chat when the command is run again.
pub fn to_delete<'a>(ui: &Ui, deletion: &Deletion<'a>, names: &[String]) -> Located<'a> {
    let mut seen = HashSet::new();
    let names: Vec<String> = names.iter().filter(|name| seen.insert(*name)).cloned().collect();
    let catalogue = Catalogue::read(ui, deletion.homes);
    let only_home = deletion.homes.first().filter(|_| deletion.homes.len() == 1);
    let is_settled = only_home.is_some() && names.iter().all(|name| catalogue.named(name).next().is_some());
    let answers = if is_settled { Vec::new() } else { dry_runs(ui, deletion, &names) };

    let (mut located, mut taken) = (Located::default(), HashSet::new());
    for (at, name) in names.iter().enumerate() {
        let failures = Vec::from_iter(answers.iter().map(|outcomes| outcomes[at].verdict.failure()));
        let home = match only_home {
            // The preview will say what else is wrong.
            Some(home) => Ok(Some(home).filter(|_| !failures.iter().flatten().any(|it| it.is_any(ABSENT)))),
            None => home_of(ui, name, deletion.homes.iter().zip(failures.iter().copied())),
        };
        let is_invalid = matches!(failures[..], [Some(failure)] if failure.is_any(&[Reason::InvalidId]));
        let found = home.and_then(|home| match home {
            Some(home) => {
                let listed = catalogue.named(name).find(|one| one.home == home).cloned();
                Ok(listed.unwrap_or(Conversation { home, session: name.clone(), info: None }))
            }
            None => guess(
                ui,
                deletion,
                &catalogue,
                name,
                if is_invalid { Reason::InvalidId } else { Reason::Unknown },
            ),
        });
        located.positions.entry(found.as_ref().map_or(name, |one| &one.session).clone()).or_insert(at);
        match found {
            Ok(one) if taken.insert((&one.home.host, one.session.clone())) => located.chosen.push(one),
            Ok(_) => {}
            Err(failure) => located.refused.push(Outcome::empty(only_home, name, Some(failure))),
        }
    }
    located
}

/// In every home, since a name that is not listed may have left files.
fn dry_runs<'a>(ui: &Ui, deletion: &Deletion<'a>, names: &[String]) -> Vec<Vec<Outcome<'a>>> {
    let ask = |home: &'a HostRoot| {
        let request = deletion.request(home, names.to_vec(), &Backends::default());
        let reply = ui.waiting(&format!("Looking in {}", home.host), || session_delete::delete(&request));
        Outcome::all(home, &request, reply)
    };
    deletion.homes.iter().map(ask).collect()
}

/// `None` if no home has that name.
fn home_of<'a, 'f>(
    ui: &Ui,
    name: &str,
    answers: impl Iterator<Item = (&'a HostRoot, Option<&'f Failure>)>,
) -> Result<Option<&'a HostRoot>, Failure> {
    let (mut candidates, mut unread) = (Vec::new(), Vec::new());
    for (home, failure) in answers {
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
            Ok(Some(only))
        }
        ([], Some((_, failure))) => Err((*failure).clone()),
        ([], None) => Ok(None),
        _ => {
            let homes = homes::or_list(candidates);
            let message = format!("{name} could mean the one in {homes}. Choose one with --host.");
            Err(Failure::new(Cause::Ambiguous, message))
        }
    }
}

fn guess<'a>(
    ui: &Ui,
    deletion: &Deletion<'a>,
    catalogue: &Catalogue<'a>,
    text: &str,
    reason: Reason,
) -> Result<Conversation<'a>, Failure> {
    match catalogue.meaning(text) {
        // If it is listed under this very name, the preview says why it cannot go.
        Meaning::One(one) if !deletion.consent.yes || one.session == text => Ok(super::take(ui, text, one)),
        // A script that repeats a delete is told that the name is gone, whatever else begins with it.
        Meaning::Several(near) if deletion.consent.yes => {
            Err(super::refusal(text, &Meaning::Unknown(near), deletion.homes, reason))
        }
        meaning => Err(super::refusal(text, &meaning, deletion.homes, reason)),
    }
}
