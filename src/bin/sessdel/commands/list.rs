//! `sessdel list`, and the listing that the picker and `prune` choose from.

use std::path::Path;

use serde::Serialize;
use session_delete::{Failed, Kind, ListRequest, SessionInfo};

use crate::args::ListArgs;
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::{self, Conversation, HostRoot, Tagged};
use crate::ui::table::Row;
use crate::ui::{Ui, count_with_remains, size};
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

pub fn none_found(homes: &[HostRoot], project: Option<&Path>) -> String {
    let of_project = project.map_or(String::new(), |folder| format!(" of the project {}", folder.display()));
    format!("No conversations{of_project} found in {}.", homes::or_list(homes))
}

pub fn run(ui: &Ui, args: &ListArgs) -> Result<Exit, Failure> {
    let homes = lookup::homes(ui, &args.home, false)?;
    let idle_since = args.older_than.map(time::ago);
    let listing = Listing::read(ui, &homes, |request| {
        request.idle_since = idle_since;
        request.kinds = args.kinds.clone();
        request.agent = args.agent.clone();
        request.project = args.project.clone();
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
    let remains = listing.sessions.iter().filter(|one| one.item.kind == Kind::Remains).count();
    match listing.sessions.len() {
        0 if listing.verdict.is_ok() => ui.say(&none_found(&homes, args.project.as_deref())),
        0 => {}
        found => ui.say(&format!("{}, {}.", count_with_remains(found, remains), size(bytes))),
    }
    if remains > 0 {
        ui.say("Remains are prompts, records or files whose conversation's log is gone. They are deleted like one.");
    }
    ui.json(&listing);
    Ok(listing.verdict.exit())
}
