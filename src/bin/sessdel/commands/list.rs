//! `sessdel list`, and the listing that the picker and `prune` choose from.

use serde::Serialize;
use session_delete::{Failed, ListRequest, SessionInfo};

use crate::args::ListArgs;
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::{self, Conversation, HostRoot, Tagged};
use crate::ui::table::Row;
use crate::ui::{Ui, count, size};
use crate::{lookup, time};

#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Newest first.
    sessions: Vec<Tagged<'a, SessionInfo>>,
    pub unreadable: Vec<Tagged<'a, Failed>>,
}

impl<'a> Listing<'a> {
    /// Prints what it could not read. If one home is refused, the others are still listed.
    pub fn read(ui: &Ui, homes: &'a [HostRoot], filter: impl Fn(&mut ListRequest)) -> Self {
        let (mut sessions, mut unreadable, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for home in homes {
            let reply = lookup::list(ui, home, &filter);
            failures.extend(Failure::of(&reply.status).inspect(|failure| ui.error(failure)));
            ui.unreadable(&reply.unreadable);
            sessions.extend(home.tag(reply.sessions));
            unreadable.extend(home.tag(reply.unreadable));
        }
        failures.extend(lookup::unread(unreadable.len()));
        sessions.sort_by_key(|one| std::cmp::Reverse(one.item.updated_at));
        Self { verdict: Failure::worst(&failures).into(), sessions, unreadable }
    }

    pub fn conversations(&self) -> Vec<Conversation<'a>> {
        self.sessions.iter().map(|one| Conversation::listed(one.home, one.item.clone())).collect()
    }
}

pub fn run(ui: &Ui, args: &ListArgs) -> Result<Exit, Failure> {
    let homes = lookup::homes(ui, &args.home)?;
    let idle_since = args.older_than.map(time::ago);
    let listing = Listing::read(ui, &homes, |request| {
        request.idle_since = idle_since;
        request.kinds = args.kinds.clone();
        request.agent = args.agent.clone();
    });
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
            ui.say(&format!("No conversations found in {}.", homes::or_list(&homes)))
        }
        0 => {}
        found => ui.say(&format!("{}, {}.", count(found, "conversation"), size(bytes))),
    }
    ui.json(&listing);
    Ok(listing.verdict.exit())
}
