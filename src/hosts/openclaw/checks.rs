//! A requested conversation's tree, and why it may not go.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::home::Home;
use super::key::Key;
use super::status::{self, Status};
use super::store::File;
use super::{exchange, names};
use crate::hosts::batch::{self, Target};
use crate::plan::{Context, Intent};
use crate::wire::{DeleteRequest, Reason, Refusal, ViaHost};

pub(super) struct Checks<'a> {
    home: &'a Home<'a>,
    status: &'a Status<'a>,
    request: &'a DeleteRequest,
    context: &'a Context,
    live: HashSet<Key>,
    files: OnceCell<HashMap<&'a Key, Vec<&'a File>>>,
}

impl<'a> Checks<'a> {
    pub(super) fn new(
        home: &'a Home<'a>,
        status: &'a Status<'a>,
        request: &'a DeleteRequest,
        context: &'a Context,
    ) -> Self {
        let live = request.live_sessions.iter().filter_map(|text| Key::parse(text)).collect();
        Self { home, status, request, context, live, files: OnceCell::new() }
    }

    /// Whether the gateway is to drop the conversations first.
    pub(super) fn asks_host(&self) -> bool {
        self.request.via_host == Some(ViaHost::Available) && self.home.gateway.is_running
    }

    pub(super) fn target(&self, key: Key) -> Target<Key> {
        let intent = self.context.intent(key.as_str());
        let members = batch::tree(key.clone(), |member| {
            if !self.request.cascade {
                return Vec::new();
            }
            let mut children = self.status.children(member);
            if let Some(intent) = intent.filter(|_| *member == key) {
                children.extend(self.remembered(intent));
            }
            children
        });
        let exchanged = intent.filter(|_| self.request.via_host == Some(ViaHost::Done));
        let refusal = members.iter().find_map(|member| {
            let changed = || {
                exchanged.map_or_else(|| self.changed(member), |intent| self.changed_during(intent, member))
            };
            self.out_of_scope(member).or_else(|| self.active(member)).or_else(changed)
        });
        Target { members, refusal }
    }

    /// The members of an unfinished delete, but not one whose key has since been given to another conversation.
    fn remembered(&self, intent: &Intent) -> Vec<Key> {
        let is_saved = |id: &String| intent.members.iter().any(|member| member.ids.contains(id));
        let is_unchanged = |key: &Key| {
            let mut entries = self.home.entries(key);
            key.is_helper()
                && entries.any(|entry| entry.spawned_by.is_some() && entry.id.as_ref().is_some_and(is_saved))
        };
        let keys = intent.members.iter().map(|member| self.home.key(&member.key));
        keys.filter(|key| !self.home.live.contains_key(key) || is_unchanged(key)).collect()
    }

    fn out_of_scope(&self, key: &Key) -> Option<Refusal> {
        if let Some(obstacle) = self.home.obstacle(key.agent()) {
            return Some(obstacle.clone().into());
        }
        let file = self.home.listings(key).find_map(|listing| listing.outside.as_ref())?;
        let message = format!(
            "The transcript of {key}, {file}, is a link or lies outside its agent's sessions folder. \
             Nothing was changed. Move it into that folder, or remove it and its entry by hand."
        );
        Some(Refusal::new(Reason::OutOfScope, message))
    }

    fn active(&self, key: &Key) -> Option<Refusal> {
        if self.live.contains(key) {
            return Some(batch::active(key, "the caller says so"));
        }
        if self.request.assume_idle
            || (self.request.stop_active
                && self.asks_host()
                && exchange::may_call(self.home, self.request, key))
        {
            return None;
        }
        self.status.writer(key).map(|sign| batch::active(key, sign))
    }

    fn files_of(&self, key: &Key) -> Vec<&'a File> {
        self.files.get_or_init(|| status::files_by_key(self.home)).get(key).cloned().unwrap_or_default()
    }

    fn changed(&self, key: &Key) -> Option<Refusal> {
        batch::changed(self.request, key, || self.status.used_at(key, || self.files_of(key)))
    }

    /// After the gateway's calls, for a key that it still lists.
    fn changed_during(&self, intent: &Intent, key: &Key) -> Option<Refusal> {
        let is_saved = |id: &String| {
            intent.members.iter().any(|member| member.ids.contains(id) && member.key == key.as_str())
        };
        let has_new_id = self.home.entries(key).any(|entry| {
            entry.id.as_ref().is_some_and(|id| names::is_id(id) && !is_saved(id) && !self.is_shared(id, key))
        });
        let was_prompted = || {
            exchange::was_prompted(self.home, key, &self.files_of(key), self.context.saved_at).unwrap_or(true)
        };
        let was_used = match self.home.live.contains_key(key) {
            false => false,
            true if exchange::needs_reset(self.home, key) => was_prompted(),
            true if has_new_id => true,
            true if self.request.stop_active => self.request.if_idle_since.is_some() && was_prompted(),
            true => return self.changed(key),
        };
        was_used.then(|| batch::used_meanwhile(key))
    }

    /// An id that stays for another conversation is in no intent.
    fn is_shared(&self, id: &str, key: &Key) -> bool {
        self.home.claims(None, id).iter().any(|claim| claim.key != *key && claim.is_current())
    }
}
