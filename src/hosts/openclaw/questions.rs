//! What shared code asks of a home beyond its inventory.

use super::layout::{FileRole, FirstLine, GLOBAL, Key, address, event};
use super::ownership::doomed::Doomed;
use super::ownership::home::OpenClawHome;
use super::{exchange, places, premises};
use crate::hosts::kit::*;

/// A gateway's start time is known only to about a second.
const START_SLACK_MS: u64 = 10_000;

impl Home for OpenClawHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        let invalid = || format!("{text:?} is not a session key, which looks like agent:<agent>:<name>.");
        let global = || {
            self.config.global_of(&self.default_agent).filter(|_| text.trim().eq_ignore_ascii_case(GLOBAL))
        };
        Key::parse(text).or_else(global).map(|key| key.0).ok_or_else(invalid)
    }

    /// A file's time, which a copy or a restore changes, is the last resort.
    fn used_at(&self, key: &str, folders: &mut OpenFolders) -> u64 {
        let listed = self.entries(key).filter_map(|entry| entry.updated_at).max();
        let recorded = || self.evidence.times.get(key).copied().filter(|&time| time > 0);
        let written =
            || self.files_of(key).filter_map(|it| Some(folders.stamp(&it.place).ok()??.modified_ms())).max();
        listed.or_else(recorded).or_else(written).unwrap_or(0)
    }

    fn label(&self, key: &str, _: &mut OpenFolders) -> Option<String> {
        let label = |key: &str| self.entries(key).find_map(|entry| entry.title.clone());
        label(key).or_else(|| label(self.inventory.sessions.get(key)?.run_of()?))
    }

    fn address(&self, key: &str) -> Address {
        let delivery = |key: &str| self.entries(key).find_map(|entry| entry.delivery.as_ref());
        let of_job = || delivery(self.inventory.sessions.get(key)?.run_of()?);
        address(&Key(key.into()), delivery(key).or_else(of_job))
    }

    fn sizes_elsewhere(&self) -> Vec<(Name, u64)> {
        places::trajectories::sizes(self)
    }

    fn agents(&self) -> Vec<String> {
        let of_keys = self.live.keys().filter(|key| key.is_addressable()).map(Key::agent);
        let all = BTreeSet::from_iter(self.agents.iter().map(String::as_str).chain(of_keys));
        all.into_iter().map(String::from).collect()
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        event::speaker(event)
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        event::words(event)
    }

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(self, sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[
            ("media", What::Attachment),
            ("attachments", What::Attachment),
            ("workspace/media", What::Attachment),
            ("workspace/memory", What::Memory),
            ("logs", What::Log),
            ("cron", What::Schedule),
            ("cache", What::Cache),
            ("tmp", What::Temp),
        ]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
    }

    fn text_places(&self) -> TextPlaces {
        places::text_places(self)
    }

    fn sign_of_turn(&self, key: &str) -> Option<String> {
        let is_its = |dir, stem| self.claims_on(Some(dir), stem).iter().any(|claim| *claim.key == *key);
        if let Some((.., lock)) = self.live_locks.iter().find(|(dir, stem, _)| is_its(*dir, stem)) {
            return Some(format!("a live process holds {lock}"));
        }
        // These marks outlive a crash, so they count only under the gateway that made them.
        let is_recent =
            |time: u64| self.gateway.started_at.is_none_or(|it| time.saturating_add(START_SLACK_MS) >= it);
        let is_marked = self.in_turn.contains(key)
            || self.entries(key).any(|entry| entry.is_running && entry.updated_at.is_none_or(is_recent));
        (self.gateway.is_running && is_marked).then(|| "the gateway is running a turn of it".into())
    }

    fn attachments(&self, going: &Going, plan: &mut Plan) -> view::Result<Attachments> {
        places::media::describe(self, going, plan)
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        let doomed = Doomed::new(self, going);
        places::plan(plan, &doomed)?;
        exchange::wait_for_hooks(plan, &doomed);
        exchange::report_worktrees(plan, &doomed)?;
        premises::state(plan, &doomed)
    }

    fn conclude(&self, going: &Going, plan: &mut Plan) {
        if !self.gateway.is_running && !plan.steps.is_empty() {
            plan.guards.extend(self.gateway.startup_locks.iter().cloned());
        }
        if plan.busy_jobs().is_empty() {
            return;
        }
        if self.gateway.is_running && !exchange::drops_all(self, &Doomed::new(self, going)) {
            let message = "The gateway is running. It may show the conversation, or restore a record of it, \
                           until it restarts.";
            plan.warn(WarningCode::HostRunning, message);
        }
        let is_concerned = Vec::from_iter(self.dirs.iter().map(|dir| places::concerns(going, dir)));
        let mut transcripts =
            self.files().filter(|(_, it)| matches!(it.role, FileRole::Transcript | FileRole::Archive));
        if !going.is_sweep()
            && transcripts
                .any(|(dir, it)| is_concerned[dir] && self.claims_on(Some(dir), &it.stem).is_empty())
        {
            let message = "Some transcripts have no known owner, and could be earlier history. \
                           A dry run of `sweep` lists them.";
            plan.warn(WarningCode::Orphans, message);
        }
    }

    fn other_holders(&self, going: &Going, _: &mut Plan) -> Vec<Holder> {
        places::global::helpers(&Doomed::new(self, going))
    }

    fn other_copies(&self, holders: &Going) -> view::Result<Vec<(JobId, Place)>> {
        places::repeating(&Doomed::new(self, holders))
    }

    fn guess_owners(&self, file: &Place, is_match: &dyn Fn(&str) -> bool) -> Vec<Name> {
        let index = self.inventory.json_stores.iter().filter(|index| index.place == *file);
        let is_titled =
            |key: &&Name| self.entries(key).any(|entry| entry.title.as_deref().is_some_and(is_match));
        let titled = index.flat_map(|index| &index.members).map(|(key, _)| key).filter(is_titled);
        let by_first_line = FirstLine::of(file).id.and_then(|id| self.owner(None, &id));
        titled.chain(by_first_line.map(|key| &key.0)).cloned().collect()
    }

    fn guess_owner_of_row(&self, agent: Option<&str>, cell: Cells) -> Option<Name> {
        let owner = |stem: &str| self.owner(self.dir_of(agent), stem).cloned();
        let key = ["session_key", "child_session_key", "owner_key"]
            .into_iter()
            .find_map(|it| Key::parse(&cell(it)?));
        let key = key.or_else(|| owner(&cell("session_id")?));
        key.or_else(|| owner(places::memory::stem_of(self, &cell("path")?)?)).map(|key| key.0)
    }

    fn calls(&self, key: &str) -> Vec<HostCall> {
        exchange::calls(self, &Key(key.into()))
    }

    fn was_used_during_calls(&self, key: &str, saved: &Intent) -> Option<bool> {
        exchange::was_used(self, &Key(key.into()), saved)
    }
}
