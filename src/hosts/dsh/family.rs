//! A requested session's tree of sub-agents, and why it may not go.

use std::collections::{HashMap, HashSet};

use super::disk::Disk;
use super::{ids, log, stores};
use crate::hosts::batch::{self, Target};
use crate::plan::Context;
use crate::view::Trail;
use crate::wire::{DeleteRequest, Reason, Refusal};

pub(super) struct Family<'a> {
    disk: &'a Disk,
    request: &'a DeleteRequest,
    context: &'a Context,
    subagents: HashMap<&'a str, Vec<&'a str>>,
    live: HashSet<&'a str>,
}

impl<'a> Family<'a> {
    pub(super) fn new(disk: &'a Disk, request: &'a DeleteRequest, context: &'a Context) -> Self {
        let live = request.live_sessions.iter().map(String::as_str).collect();
        Self { disk, request, context, subagents: disk.home.subagents(), live }
    }

    pub(super) fn target(&self, id: &str) -> Target<String> {
        let has_log = self.disk.home.sessions.contains_key(id);
        let is_known = has_log || self.disk.has_records_of(id) || self.context.intent(id).is_some();
        if id.is_empty() || (ids::looks_like_path(id) && !is_known) {
            return Target::invalid(format!("{id:?} is not a DSH session id. Use an id that `list` gives."));
        }
        let members =
            batch::tree(
                id.to_owned(),
                |id| if self.request.cascade { self.children(id) } else { Vec::new() },
            );
        let mut refusal = members.iter().find_map(|member| self.refusal(member));
        if refusal.is_none() && is_known && !has_log {
            refusal = self.disk.layout.refusal();
        }
        Target { members, refusal }
    }

    fn refusal(&self, id: &str) -> Option<Refusal> {
        if self.live.contains(id) {
            return Some(batch::active(id, "the caller has it open"));
        }
        let (session, mut trail) = (self.disk.home.sessions.get(id)?, Trail::default());
        if let Some(link) = session.obstacle.as_ref().filter(|obstacle| obstacle.reason == Reason::OutOfScope)
        {
            return Some(link.clone().into());
        }
        match session.writer(&mut trail, self.context) {
            Some(sign) if !self.request.assume_idle => Some(batch::active(id, sign)),
            _ => batch::changed(self.request, id, || session.used_at(&mut trail)),
        }
    }

    /// A sound header has the last word. The parent's records only stand in for one that is damaged or gone.
    fn children(&self, id: &str) -> Vec<String> {
        let mut recorded = self.recorded_children(id);
        recorded.retain(|child| match self.disk.home.sessions.get(child) {
            Some(session) => session.header.is_none(),
            None => self.disk.has_records_of(child),
        });
        self.subagents.get(id).into_iter().flatten().map(|&child| child.to_owned()).chain(recorded).collect()
    }

    /// By its checkpoint, its log, and an unfinished delete of it.
    fn recorded_children(&self, id: &str) -> Vec<String> {
        let mut children = Vec::new();
        // A disk that ignores case would hand over the checkpoint of another id.
        if self.disk.stores.checkpoints.contains_key(id) {
            let catalog = stores::checkpoint(&mut Trail::default(), &self.disk.layout, id, stores::catalog);
            children.extend(catalog.unwrap_or_default());
        }
        if let Some(session) = self.disk.home.sessions.get(id)
            && let Some((log, header)) = session.newest_log().zip(session.header.as_ref())
        {
            children.extend(log::catalog(log, header));
        }
        if let Some(intent) = self.context.intent(id) {
            children.extend(intent.members.iter().map(|member| member.key.clone()));
        }
        children
    }
}
