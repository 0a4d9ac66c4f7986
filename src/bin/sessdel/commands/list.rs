//! `sessdel list`, and the listing that the picker and `prune` choose from.

use serde::Serialize;
use session_delete::{Failed, Kind, SessionInfo};

use crate::args::ListArgs;
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::{self, At, Conversation, Home};
use crate::time;
use crate::ui::{Row, Ui, count, size};

#[derive(Default)]
pub struct Filter {
    pub idle_since: Option<u64>,
    pub kinds: Option<Vec<Kind>>,
    pub agent: Option<String>,
}

#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Newest first.
    sessions: Vec<At<'a, SessionInfo>>,
    pub unreadable: Vec<At<'a, Failed>>,
}

impl<'a> Listing<'a> {
    /// Says what it could not read. A home that is refused hides no other.
    pub fn read(ui: &Ui, homes: &'a [Home], filter: &Filter) -> Self {
        let (mut sessions, mut unreadable, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for home in homes {
            let reply = home.list(ui, |request| {
                request.idle_since = filter.idle_since;
                request.kinds = filter.kinds.clone();
                request.agent = filter.agent.clone();
            });
            failures.extend(Failure::of(&reply.status).inspect(|failure| ui.error(failure)));
            ui.unreadable(&reply.unreadable);
            sessions.extend(home.tag(reply.sessions));
            unreadable.extend(home.tag(reply.unreadable));
        }
        failures.extend(Failure::unread(unreadable.len()));
        sessions.sort_by_key(|one| std::cmp::Reverse(one.item.updated_at));
        Self { verdict: Failure::worst(&failures).into(), sessions, unreadable }
    }

    pub fn conversations(&self) -> Vec<Conversation<'a>> {
        self.sessions.iter().map(|one| Conversation::listed(one.home, one.item.clone())).collect()
    }
}

pub fn run(ui: &Ui, args: &ListArgs) -> Result<Exit, Failure> {
    let homes = homes::select(ui, &args.place)?;
    let filter = Filter {
        idle_since: args.older_than.map(time::ago),
        kinds: args.kinds.clone(),
        agent: args.agent.clone(),
    };
    let listing = Listing::read(ui, &homes, &filter);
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
    match listing.sessions.len() {
        0 if listing.verdict.is_ok() => {
            ui.say(&format!("No conversations found in {}.", homes::names(&homes)))
        }
        0 => {}
        found => ui.say(&format!("{}, {}.", count(found, "conversation"), size(bytes))),
    }
    ui.json(&listing);
    Ok(listing.verdict.exit())
}
