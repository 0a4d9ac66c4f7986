//! A requested conversation's tree, and why it may not go.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::home::Home;
use super::key::Key;
use super::status::{self, Status};
use super::store::File;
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
        // The host's own reset counts as use, and the check was made before it.
        let was_checked = self.request.via_host == Some(ViaHost::Done) && intent.is_some();
        let refusal = members.iter().find_map(|member| {
            let changed = || self.changed(member).filter(|_| !was_checked);
            self.out_of_scope(member).or_else(|| self.active(member)).or_else(changed)
        });
        Target { members, refusal }
    }

    /// The members of an unfinished delete, but not one whose key has since been given to another conversation.
    fn remembered(&self, intent: &Intent) -> Vec<Key> {
        let is_saved = |id: &String| intent.members.iter().any(|member| member.ids.contains(id));
        let is_unchanged = |key: &Key| {
            let mut entries = self.home.entries(key);
            entries.any(|entry| entry.spawned_by.is_some() && entry.id.as_ref().is_some_and(is_saved))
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
        if self.request.assume_idle || (self.request.stop_active && self.asks_host()) {
            return None;
        }
        self.status.writer(key).map(|sign| batch::active(key, sign))
    }

    fn changed(&self, key: &Key) -> Option<Refusal> {
        let files = || self.files.get_or_init(|| status::files_by_key(self.home)).get(key);
        batch::changed(self.request, key, || {
            self.status.used_at(key, || files().cloned().unwrap_or_default())
        })
    }
}
