//! `sessdel find`: where a text is, and whether it is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;
use session_delete::{Failed, FindRequest, Look, Match};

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

#[derive(Default, Serialize)]
struct Findings<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    matches: Vec<Tagged<'a, Match>>,
    unreadable: Vec<Tagged<'a, Failed>>,
    skipped: Vec<Tagged<'a, Skipped>>,
    #[serde(skip)]
    excerpts: BTreeMap<Match, String>,
    #[serde(skip)]
    values: BTreeSet<String>,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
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
    if args.sought.is_shape() && args.consent.yes {
        let message = "--pattern and --secrets can match what you did not mean, so they delete nothing under --yes. \
                       Leave --yes out, or use `sessdel redact`.";
        return Err(Failure::usage(message));
    }
    let backends = Backends::new(&args.backends, &args.home)?;
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    let mut sought = args.sought.request(ui, "find", !args.delete)?;
    sought.ignore_case = args.ignore_case;
    let mut deletion = Deletion::new(&homes, args.consent, args.reach, backends)?.recording(&args.records)?;
    let (search, ui) = Findings::search(ui, &homes, &sought);
    let ui = &ui;
    if args.sought.secrets && !search.values.is_empty() {
        ui.say(&format!("Found {}:", count(search.values.len(), "key")));
        ui.values(&search.values);
        ui.blank();
    }
    let holders = search.show(ui, &homes, "Found in");
    if !args.delete {
        search.advise(ui, args, &sought, !holders.is_empty());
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
    let mut last = if only_looked || stopped || chosen.is_empty() {
        search
    } else {
        Findings::again(ui, &homes, &sought)
    };
    if !only_looked && !stopped {
        last.advise(ui, args, &sought, false);
    }
    let remains = (!only_looked && !last.matches.is_empty())
        .then(|| Failure::new(Cause::TextRemains, "The text is still stored."));
    let failures = [remains.as_ref(), deleted.failure(), last.verdict.failure()];
    last.verdict = Failure::worst(failures.into_iter().flatten()).into();
    if let Some(failure) = last.verdict.failure().filter(|_| !stopped) {
        deletion.record_failure(ui, &chosen, &summary, failure);
    }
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
        if !mains.is_empty() {
            ui.note(
                "A main chat is not ticked. `sessdel redact` takes the text out of it, and keeps the rest.",
            );
        }
        return ui.pick(holders, Offer::AllButMain);
    }
    for main in mains {
        ui.warn(&format!(
            "The main chat, {main}, is among those to delete. Its whole history goes, not only this text. \
             `sessdel redact` takes out only the text."
        ));
    }
    Ok(holders)
}

impl<'a> Findings<'a> {
    /// Also gives the `Ui` that hides what it found.
    fn search(ui: &Ui, homes: &'a [HostRoot], sought: &FindRequest) -> (Self, Ui) {
        let (mut findings, mut looks, mut failures) = (Self::default(), Vec::new(), Vec::new());
        for home in homes {
            let mut request = sought.clone();
            request.location = home.location.clone();
            // Without a look, nothing would say what a pattern has matched, and so what to hide.
            let needs_look = ui.is_watched() || request.texts.is_empty() || request.ignore_case;
            let search = || match needs_look.then(|| session_delete::look(&request).ok()).flatten() {
                Some(look) => (look.reply.clone(), Some(look)),
                None => (session_delete::find(&request), None),
            };
            let (reply, look) = ui.waiting(&format!("Searching {}", home.host), search);
            failures.extend(Failure::of(&reply.status));
            findings
                .excerpts
                .extend(look.iter().filter(|_| ui.is_watched()).flat_map(|it| it.excerpts.clone()));
            looks.extend(look.map(Rc::new));
            findings.matches.extend(home.tag(reply.matches));
            findings.unreadable.extend(home.tag(reply.unreadable));
            findings.skipped.extend(home.tag(reply.skipped.into_iter().map(|path| Skipped { path })));
        }
        let ui = ui.hiding(&sought.texts, &looks);
        ui.unreadable(findings.unreadable.iter().map(|place| &place.item));
        failures.dedup();
        failures.iter().for_each(|failure| ui.error(failure));
        failures.extend(lookup::unread(findings.unreadable.len()));
        findings.values.extend(looks.iter().flat_map(|look| look.values.iter().cloned()));
        (Self { verdict: Failure::worst(&failures).into(), ..findings }, ui)
    }

    fn again(ui: &Ui, homes: &'a [HostRoot], sought: &FindRequest) -> Self {
        ui.blank();
        let (search, ui) = Self::search(ui, homes, sought);
        search.show(&ui, homes, "Searched again: it is still in");
        search
    }

    /// What to do next. It offers `redact` only where that would take the same request.
    fn advise(&self, ui: &Ui, args: &FindArgs, sought: &FindRequest, has_holders: bool) {
        if self.matches.is_empty() {
            return;
        }
        let redact = args.sought.redact_command(&args.home);
        match Look::check_values(sought, &self.values) {
            Ok(()) if sought.ignore_case => {
                ui.say(&format!("`{redact}` takes it out, in the letter case that you give it."))
            }
            Ok(()) => ui.say(&format!(
                "To take it out and keep the conversations: `{redact}`. That lists what is yours to edit."
            )),
            Err(_) if has_holders && !args.delete => {
                ui.say("To delete the conversations that have it, add --delete.")
            }
            Err(_) => ui.say(
                "`sessdel sweep` clears what a deleted conversation left. A log or a note is yours to edit.",
            ),
        }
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
            (false, _) if holders.is_empty() => {
                ui.say(&format!("{found_in} {places}, of no one conversation."))
            }
            (false, _) => {
                ui.say(&format!("{found_in} {} ({places} in all).", count(holders.len(), "conversation")))
            }
        }
        ui.not_searched(self.skipped.iter().map(|it| (it.home, &it.item.path)));
        holders
    }

    fn show_home(&self, ui: &Ui, home: &'a HostRoot) -> Vec<Conversation<'a>> {
        let mut places: BTreeMap<Option<&String>, Vec<String>> = BTreeMap::new();
        for Tagged { item, .. } in self.matches.iter().filter(|found| found.home == home) {
            let place = ui.place(home, &item.path, item.table.as_deref());
            let (lines, excerpt) =
                (places.entry(item.session.as_ref()).or_default(), self.excerpts.get(item));
            lines.push(place);
            lines.extend(excerpt.map(|text| format!("  “{text}”")).filter(|line| !lines.contains(line)));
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
