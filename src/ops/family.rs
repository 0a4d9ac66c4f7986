//! A requested conversation's tree, and why it may not go.

use std::collections::{HashMap, HashSet};

use super::{trees, writers};
use crate::inventory::{Home, Inventory, Name, Session};
use crate::plan::{Context, Intent};
use crate::view::OpenFolders;
use crate::wire::{DeleteRequest, Reason, Refusal, ViaHost};

pub(super) struct Family {
    /// The requested one first, and parents before children.
    pub members: Vec<Name>,
    pub refusal: Option<Refusal>,
}

pub(super) struct Families<'a> {
    home: &'a dyn Home,
    request: &'a DeleteRequest,
    context: &'a Context,
    children: HashMap<&'a str, Vec<&'a Name>>,
    live: HashSet<Name>,
}

impl<'a> Families<'a> {
    pub(super) fn new(home: &'a dyn Home, request: &'a DeleteRequest, context: &'a Context) -> Self {
        let live = request.live_sessions.iter().filter_map(|text| home.parse(text).ok()).collect();
        Self { home, request, context, children: trees::children(home.inventory()), live }
    }

    /// Whether the running host is to drop the conversations first.
    pub(super) fn asks_host(&self) -> bool {
        self.request.via_host == Some(ViaHost::Available) && self.home.inventory().is_running
    }

    pub(super) fn of(&self, text: &str) -> Family {
        let top = match self.home.parse(text) {
            Ok(top) => top,
            Err(cause) => {
                return Family { members: Vec::new(), refusal: Some(Refusal::new(Reason::InvalidId, cause)) };
            }
        };
        let after_calls = self.context.intent(&top).filter(|_| self.request.via_host == Some(ViaHost::Done));
        let members =
            trees::tree(top, |member| if self.request.cascade { self.children(member) } else { Vec::new() });
        let refusal = |it: &Name| {
            self.obstacle(it).or_else(|| self.active(it)).or_else(|| self.changed(it, after_calls))
        };
        Family { refusal: members.iter().find_map(refusal), members }
    }

    fn session(&self, name: &str) -> Option<&'a Session> {
        self.home.inventory().sessions.get(name)
    }

    /// A child's own record has the last word. Its parent's stand in only for one that is damaged or gone.
    fn children(&self, parent: &str) -> Vec<Name> {
        let own = self.children.get(parent).into_iter().flatten().map(|&child| child.clone());
        let mut recorded = self.home.recorded_children(parent);
        recorded.retain(|child| self.session(child).is_some_and(|it| it.is_damaged || !it.is_alive));
        own.chain(recorded)
            .chain(self.context.intent(parent).into_iter().flat_map(|it| self.unfinished(it)))
            .collect()
    }

    /// The members of an unfinished delete, but not one whose name has since been given to another conversation.
    fn unfinished(&self, intent: &Intent) -> Vec<Name> {
        let saved = intent.members.iter().map(|member| (self.home.name_in(&member.key, None), &member.ids));
        let saved: HashMap<Name, &Vec<String>> = saved.collect();
        let is_the_same = |name: &Name| {
            self.session(name).filter(|it| it.is_alive && !it.is_damaged).is_none_or(|session| {
                session.goes_with().is_some_and(|parent| saved.contains_key(parent))
                    && session.id.as_ref().is_some_and(|id| saved[name].contains(id))
            })
        };
        intent.members.iter().map(|member| self.home.name_in(&member.key, None)).filter(is_the_same).collect()
    }

    fn obstacle(&self, name: &str) -> Option<Refusal> {
        let gap = self.home.inventory().gap_in(self.home.agent_of(name));
        gap.cloned().map(Refusal::from).or_else(|| self.session(name)?.obstacle.clone())
    }

    fn active(&self, name: &str) -> Option<Refusal> {
        let will_be_stopped =
            || self.request.stop_active && self.asks_host() && !self.home.calls(name).is_empty();
        let sign = match self.live.contains(name) {
            true => "the caller has it open".into(),
            false if self.request.assume_idle || will_be_stopped() => return None,
            false => writers::sign_of(self.home, name, self.context, &mut OpenFolders::default())?,
        };
        let way_out = self.home.way_to_close(name);
        Some(Refusal::new(Reason::Active, format!("{name} is in use: {sign}. {way_out}, then try again.")))
    }

    fn changed(&self, name: &str, after_calls: Option<&Intent>) -> Option<Refusal> {
        let during_calls = after_calls.and_then(|saved| self.home.was_used_during_calls(name, saved));
        let since_asked = || {
            self.request
                .if_idle_since
                .is_some_and(|since| self.home.used_at(name, &mut OpenFolders::default()) > since)
        };
        during_calls.unwrap_or_else(since_asked).then(|| changed(name))
    }
}

pub(super) fn changed(name: &str) -> Refusal {
    Refusal::new(Reason::Changed, format!("{name} was used in the meantime. List it again to see when."))
}

/// Refuses each family that a survivor needs. Its members then survive, and may need another.
pub(super) fn refuse_needed(families: &mut [Family], inventory: &Inventory) {
    let mut taken_by = HashMap::<Name, Vec<usize>>::new();
    for (at, family) in families.iter().enumerate().filter(|(_, family)| family.refusal.is_none()) {
        family.members.iter().for_each(|member| taken_by.entry(member.clone()).or_default().push(at));
    }
    let needy = inventory.sessions.iter().filter(|(_, it)| it.is_alive && !it.needs.is_empty());
    let mut waiting: Vec<Name> = needy.map(|(name, _)| name.clone()).collect();
    while let Some(name) = waiting.pop() {
        let goes = taken_by.get(&name).is_some_and(|by| by.iter().any(|&at| families[at].refusal.is_none()));
        let survivor = inventory.sessions.get(&name).filter(|it| it.is_alive && !goes);
        for source in survivor.into_iter().flat_map(|it| &it.needs).filter(|it| inventory.is_alive(it)) {
            for &at in taken_by.get(source).into_iter().flatten() {
                if families[at].refusal.is_none() {
                    let message = format!(
                        "{name} reads its history from {source}, and could not be resumed without it. Delete both."
                    );
                    families[at].refusal = Some(Refusal::new(Reason::Needed, message));
                    waiting.extend(families[at].members.iter().cloned());
                }
            }
        }
    }
}
