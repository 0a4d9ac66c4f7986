//! `sessdel find`: where a text is, and whether it is gone.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use session_delete::{Failed, FindRequest, Match};

use crate::args::{Consent, FindArgs};
use crate::backends::Backends;
use crate::deletion::Deletion;
use crate::failure::{Cause, Exit, Failure, Verdict};
use crate::homes::{self, Conversation, HostRoot, Tagged};
use crate::ui::picker::Offer;
use crate::ui::table::{Beneath, Row};
use crate::ui::{Ui, count};
use crate::{lookup, time};

// grep's exit codes.
const NOT_FOUND: Exit = Exit::Refused;
const TROUBLE: Exit = Exit::Usage;

#[derive(Serialize)]
struct Findings<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    matches: Vec<Tagged<'a, Match>>,
    unreadable: Vec<Tagged<'a, Failed>>,
}

/// The last search, and the deletion that came before it.
#[derive(Serialize)]
struct AfterDelete<'a, D> {
    #[serde(flatten)]
    search: Findings<'a>,
    deleted: D,
}

pub fn run(ui: &Ui, args: &FindArgs) -> Result<Exit, Failure> {
    // Exit code 1 would say that the text is nowhere.
    Ok(find(ui, args).unwrap_or_else(|failure| ui.give_up(&failure).max(TROUBLE)))
}

fn find(ui: &Ui, args: &FindArgs) -> Result<Exit, Failure> {
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    let text = read_text(ui, args)?;
    let ui = &ui.hiding(&text);
    let mut deletion = Deletion::new(&homes, args.consent, args.reach, backends)?.recording(&args.records)?;
    let search = Findings::search(ui, &homes, &text);
    let holders = search.show(ui, &homes, "Found in");
    if !args.delete {
        ui.json(&search);
        return Ok(search.exit());
    }

    if !args.consent.will_ask() {
        // With no question to answer, a conversation that was used during a long search is still deleted.
        deletion.seen_at = time::now();
    }
    let chosen = choose(ui, holders, args.consent)?;
    if !chosen.is_empty() {
        ui.blank();
    }
    let summary = deletion.run(ui, &chosen, Vec::new());
    let deleted = summary.verdict();

    let only_looked = args.consent.dry_run || search.matches.is_empty();
    let stopped =
        deleted.failure().is_some_and(|one| matches!(one.reason, Cause::NotConfirmed | Cause::Interrupted));
    let mut last =
        if only_looked || stopped || chosen.is_empty() { search } else { Findings::again(ui, &homes, &text) };
    let remains = (!only_looked && !last.matches.is_empty())
        .then(|| Failure::new(Cause::TextRemains, "The text is still stored."));
    let failures = [remains.as_ref(), deleted.failure(), last.verdict.failure()];
    last.verdict = Failure::worst(failures.into_iter().flatten()).into();
    let exit = match (only_looked, last.verdict.is_ok()) {
        _ if last.verdict.exit() == Exit::NotErased => Exit::NotErased,
        (true, _) => last.exit(),
        (false, true) => Exit::Done,
        (false, false) => last.verdict.exit().max(TROUBLE),
    };
    ui.json(&AfterDelete { search: last, deleted: summary.json() });
    Ok(exit)
}

/// Which of the conversations with the text to delete. A main chat may be months long, so it always gets a warning.
fn choose<'a>(
    ui: &Ui,
    holders: Vec<Conversation<'a>>,
    consent: Consent,
) -> Result<Vec<Conversation<'a>>, Failure> {
    let mains: Vec<&str> =
        holders.iter().filter(|one| one.is_main()).map(|one| one.session.as_str()).collect();
    if consent.will_ask() && ui.can_ask() && (holders.len() > 1 || !mains.is_empty()) {
        return ui.pick(holders, Offer::AllButMain);
    }
    for main in mains {
        ui.warn(&format!(
            "The main chat, {main}, is among those to delete. Its whole history goes, not only this text."
        ));
    }
    Ok(holders)
}

fn read_text(ui: &Ui, args: &FindArgs) -> Result<String, Failure> {
    let text = match &args.text {
        Some(text) => text.clone(),
        None if std::io::IsTerminal::is_terminal(&std::io::stdin()) => {
            ui.ask_hidden("One line of text to find (hidden):")?
        }
        None => {
            let text = String::from_utf8(super::read_stdin()?)
                .map_err(|_| Failure::usage("The text on stdin is not UTF-8. Save it as UTF-8."))?;
            text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()
        }
    };
    if text.is_empty() {
        return Err(Failure::usage(
            "There is no text to find. Give it as an argument, at the prompt or on stdin.",
        ));
    }
    Ok(text)
}

impl<'a> Findings<'a> {
    fn search(ui: &Ui, homes: &'a [HostRoot], text: &str) -> Self {
        // Lines from a Windows file may have been pasted into the chat with either ending.
        let spellings = BTreeSet::from([text.to_string(), text.replace("\r\n", "\n")]);
        let (mut matches, mut unreadable, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for home in homes {
            let (mut found, mut unread) = (BTreeSet::new(), BTreeMap::new());
            for spelling in &spellings {
                let request = FindRequest::new(home.location.clone(), spelling.clone());
                let reply =
                    ui.waiting(&format!("Searching {}", home.host), || session_delete::find(&request));
                failures.extend(Failure::of(&reply.status));
                found.extend(reply.matches);
                unread.extend(reply.unreadable.into_iter().map(|failed| (failed.path.clone(), failed)));
            }
            ui.unreadable(unread.values());
            matches.extend(home.tag(found));
            unreadable.extend(home.tag(unread.into_values()));
        }
        failures.dedup();
        failures.iter().for_each(|failure| ui.error(failure));
        failures.extend(lookup::unread(unreadable.len()));
        Self { verdict: Failure::worst(&failures).into(), matches, unreadable }
    }

    fn again(ui: &Ui, homes: &'a [HostRoot], text: &str) -> Self {
        ui.blank();
        let search = Self::search(ui, homes, text);
        search.show(ui, homes, "Searched again: it is still in");
        search
    }

    fn exit(&self) -> Exit {
        match (self.verdict.is_ok(), self.matches.is_empty()) {
            (false, _) => TROUBLE,
            (true, true) => NOT_FOUND,
            (true, false) => Exit::Done,
        }
    }

    /// Shows the matches, and gives the conversations that they are in.
    fn show(&self, ui: &Ui, homes: &'a [HostRoot], found_in: &str) -> Vec<Conversation<'a>> {
        let holders: Vec<_> = homes.iter().flat_map(|home| self.show_home(ui, home)).collect();
        let places = count(self.matches.len(), "place");
        match (self.matches.is_empty(), self.verdict.is_ok()) {
            (true, true) => ui.success(&format!("The text is nowhere in {}.", homes::or_list(homes))),
            (true, false) => ui.say("Not found, but the search was not complete."),
            (false, _) if holders.is_empty() => ui.say(&format!(
                "{found_in} {places}, of no one conversation. `sessdel sweep` clears what a deleted one left; a \
                 log or a note is yours to edit."
            )),
            (false, _) => ui.say(&format!("{found_in} {} ({places} in all).", count(holders.len(), "conversation"))),
        }
        holders
    }

    fn show_home(&self, ui: &Ui, home: &'a HostRoot) -> Vec<Conversation<'a>> {
        let mut places: BTreeMap<Option<&String>, Vec<String>> = BTreeMap::new();
        for Tagged { item, .. } in self.matches.iter().filter(|found| found.home == home) {
            let place = ui.place(home, &item.path, item.table.as_deref());
            places.entry(item.session.as_ref()).or_default().push(place);
        }
        if places.is_empty() {
            return Vec::new();
        }
        let mut holders =
            lookup::describe(ui, home, places.keys().flatten().map(|session| session.to_string()).collect());
        holders.sort_by_key(|holder| std::cmp::Reverse(holder.info.as_ref().map(|info| info.updated_at)));
        ui.heading(home);
        let rows = holders.iter().map(|holder| Row {
            beneath: Beneath::Places(&places[&Some(&holder.session)]),
            ..Row::new(&holder.session, holder.info.as_ref())
        });
        ui.conversations(&rows.collect::<Vec<_>>());
        if let Some(unowned) = places.get(&None) {
            ui.explain("Not tied to one conversation:", unowned);
        }
        ui.blank();
        holders
    }
}
