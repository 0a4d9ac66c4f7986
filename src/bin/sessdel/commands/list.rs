//! `sessdel list`, and the listing that the picker and `prune` choose from.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use session_delete::{Failed, Kind, ListRequest, SessionInfo};

use crate::args::{ListArgs, Order};
use crate::deletion::Deletion;
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::{self, Conversation, HostRoot, Tagged};
use crate::lookup;
use crate::selectors::Selectors;
use crate::ui::table::Row;
use crate::ui::{Ui, count_with_remains, size};

#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Newest first.
    sessions: Vec<Tagged<'a, SessionInfo>>,
    pub unreadable: Vec<Tagged<'a, Failed>>,
    /// What `--peer` left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shared: Vec<String>,
}

impl<'a> Listing<'a> {
    /// Prints what it could not read. If one home is refused, the others are still listed.
    pub fn read(
        ui: &Ui,
        homes: &'a [HostRoot],
        selectors: &Selectors,
        filter: impl Fn(&mut ListRequest),
    ) -> Result<Self, Failure> {
        let (mut sessions, mut unreadable, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let (mut agents, mut shared) = (BTreeSet::new(), Vec::new());
        for home in homes {
            let reply = lookup::list(ui, home, |request| {
                selectors.narrow(request);
                filter(request);
            });
            failures.extend(Failure::of(&reply.status).inspect(|failure| ui.error(failure)));
            ui.unreadable(&reply.unreadable);
            sessions.extend(home.tag(reply.sessions));
            unreadable.extend(home.tag(reply.unreadable));
            agents.extend(reply.agents);
            shared.extend(reply.shared);
        }
        failures.extend(lookup::unread(unreadable.len()));
        // What could not be read may have that agent.
        if let Some(agent) = selectors.agent.as_ref().filter(|_| failures.is_empty() && sessions.is_empty()) {
            check_agent(agent, agents, homes)?;
        }
        if let Some(peer) = selectors.peer.as_ref().filter(|_| !shared.is_empty()) {
            ui.note(&format!(
                "--peer leaves out a chat that peers share, such as the main chat, though {peer} may have written \
                 in it: {}",
                shared.join(", ")
            ));
        }
        sessions.sort_by_key(|one| Reverse(one.item.updated_at));
        Ok(Self { verdict: Failure::worst(&failures).into(), sessions, unreadable, shared })
    }

    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty()
    }

    pub fn conversations(&self) -> Vec<Conversation<'a>> {
        self.sessions.iter().map(|one| Conversation::listed(one.home, one.item.clone())).collect()
    }

    /// Deletes all that is listed, and prints the JSON. A place that could not be read may have hidden more.
    pub fn delete(&self, ui: &Ui, deletion: Deletion<'a>) -> Exit {
        #[derive(Serialize)]
        struct Json<S, U> {
            #[serde(flatten)]
            summary: S,
            unreadable: U,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            shared: Vec<String>,
        }
        let (unlisted, shared) = (self.verdict.failure().cloned(), self.shared.clone());
        let summary = Deletion { unlisted, shared, ..deletion }.run(ui, &self.conversations(), Vec::new());
        let mut json = summary.json();
        json.verdict =
            Failure::worst(self.verdict.failure().into_iter().chain(json.verdict.failure())).into();
        ui.json(&Json { summary: &json, unreadable: &self.unreadable, shared: self.shared.clone() });
        json.verdict.exit()
    }
}

/// A scheduled job with a mistyped agent would otherwise do nothing for ever.
fn check_agent(agent: &str, known: BTreeSet<String>, homes: &[HostRoot]) -> Result<(), Failure> {
    if known.iter().any(|it| it.eq_ignore_ascii_case(agent)) {
        return Ok(());
    }
    let others = match Vec::from_iter(known).join(", ") {
        none if none.is_empty() => "Only OpenClaw has agents.".into(),
        all => format!("The agents are: {all}."),
    };
    Err(Failure::usage(format!("There is no agent {agent:?} in {}. {others}", homes::or_list(homes))))
}

pub fn none_found(homes: &[HostRoot], selectors: &Selectors) -> String {
    format!("No conversations{} found in {}.", selectors.in_words(), homes::or_list(homes))
}

pub fn run(ui: &Ui, args: &ListArgs) -> Result<Exit, Failure> {
    let homes = lookup::homes(ui, &args.home, false)?;
    let mut listing = Listing::read(ui, &homes, &args.selectors, |request| {
        request.idle_since = args.older_than;
        request.kinds = args.kinds.clone();
        request.keep_last = args.keep_last;
    })?;
    if args.sort == Order::Size {
        listing.sessions.sort_by_key(|one| Reverse(one.item.bytes));
    }
    if args.quiet && !args.json {
        listing.sessions.iter().for_each(|one| ui.bare_name(&one.item.session));
        return Ok(listing.verdict.exit());
    }
    for home in &homes {
        let here = listing.sessions.iter().filter(|one| one.home == home);
        let rows: Vec<_> = here.map(|one| Row::new(&one.item.session, Some(&one.item))).collect();
        if !rows.is_empty() {
            ui.heading(home);
            ui.conversations(&rows);
            ui.blank();
        }
    }
    let bytes = listing.sessions.iter().map(|one| one.item.bytes).sum();
    let remains = listing.sessions.iter().filter(|one| one.item.kind == Kind::Remains).count();
    match listing.sessions.len() {
        0 if listing.verdict.is_ok() => ui.say(&none_found(&homes, &args.selectors)),
        0 => {}
        found => ui.say(&format!("{}, {}.", count_with_remains(found, remains), size(bytes))),
    }
    if remains > 0 {
        ui.say("Remains are prompts, records or files whose conversation's log is gone. They are deleted like one.");
    }
    ui.json(&listing);
    Ok(listing.verdict.exit())
}
