//! `show`: what was said in a conversation.

use std::collections::HashMap;

use crate::inventory::{Home, Jobs, Ledger, Mark, Name, Sources, Talk};
use crate::wire::{Message, Reason, Refusal, ShowReply};
use crate::{parallel, view};

pub(crate) fn show(home: &dyn Home, session: &str, last: Option<usize>) -> Result<ShowReply, Refusal> {
    let name = named(home, session)?;
    let mut talk = Replays::new(home, &Jobs::from([(name.clone(), 0)])).of(&name, last);
    let messages = talk.take_messages().map(|(said, at)| Message { role: said.role, text: said.text, at });
    let (messages, unreadable) = (messages.collect(), view::once_each(talk.unreadable));
    Ok(ShowReply { messages, unreadable, ..ShowReply::default() })
}

/// What the replies in these conversations cost. One that several of them have counts once.
pub(crate) fn tokens<'a>(home: &dyn Home, sessions: impl Iterator<Item = &'a String>) -> u64 {
    let names: Jobs = sessions.filter_map(|text| Some((home.parse(text).ok()?, 0))).collect();
    let replays = Replays::new(home, &names);
    let spent = parallel::map(&Vec::from_iter(names.keys()), |name| replays.of(name, Some(0)).tokens);
    HashMap::<_, _>::from_iter(spent.into_iter().flatten()).into_values().fold(0, u64::saturating_add)
}

/// The conversation that a request means, if the home has anything of it.
pub(super) fn named(home: &dyn Home, session: &str) -> Result<Name, Refusal> {
    let name = home.parse(session).map_err(|cause| Refusal::new(Reason::InvalidId, cause))?;
    let inventory = home.inventory();
    if inventory.sessions.contains_key(&name) {
        return Ok(name);
    }
    let hidden =
        inventory.gap_in(home.agent_of(&name)).cloned().map(Refusal::from).or(inventory.refusal.clone());
    let unknown =
        || Refusal::new(Reason::Unknown, format!("There is no conversation {name}. `list` gives the names."));
    Err(hidden.unwrap_or_else(unknown))
}

/// Finds the logs and ids of many conversations in one pass.
pub(super) struct Replays<'a> {
    home: &'a dyn Home,
    sources: HashMap<Name, Sources<'a>>,
}

impl<'a> Replays<'a> {
    pub(super) fn new(home: &'a dyn Home, names: &Jobs) -> Self {
        let ledger: &dyn Ledger = home;
        let empty =
            |name: &Name| (name.clone(), Sources { name: name.clone(), logs: Vec::new(), ids: Vec::new() });
        let mut sources: HashMap<_, _> = names.keys().map(empty).collect();
        for log in &home.inventory().logs {
            for owner in ledger.owners(&log.mark) {
                sources.entry(owner).and_modify(|it| it.logs.push(log));
            }
        }
        for (name, id) in ledger.ids_of(names) {
            let mark = Mark::Id(ledger.scope_of(ledger.agent_of(&name)), (*id).into());
            if ledger.owners(&mark).contains(&name) {
                sources.entry(name).and_modify(|it| it.ids.push(id));
            }
        }
        for Sources { name, logs, ids } in sources.values_mut() {
            let current = home.inventory().sessions.get(name).and_then(|it| it.id.as_ref());
            logs.sort_by_key(|log| log.is_current);
            ids.sort_by_cached_key(|id| (Some(id) == current, id.clone()));
            ids.dedup();
        }
        Self { home, sources }
    }

    /// With `Some(0)`, it counts tokens instead.
    pub(super) fn of(&self, name: &str, last: Option<usize>) -> Talk {
        let mut talk = Talk::new(last);
        talk.unreadable.extend(self.home.inventory().gap_in(self.home.agent_of(name)).cloned());
        self.home.replay(&self.sources[name], &mut talk);
        talk
    }
}
