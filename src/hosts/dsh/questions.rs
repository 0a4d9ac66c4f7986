//! What shared code asks of a home beyond its inventory.

use super::home::DshHome;
use super::layout::Content;
use super::{holders, ids, leftovers, log, stores};
use crate::hosts::kit::*;

impl Ledger for DshHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}

impl Home for DshHome<'_> {
    fn parse(&self, id: &str) -> Result<Name, String> {
        if id.is_empty() || (ids::looks_like_path(id) && !self.inventory.sessions.contains_key(id)) {
            return Err(format!("{id:?} is not a DSH session id. Use an id that `list` gives."));
        }
        Ok(id.into())
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        self.logs.sessions.get(id).map_or(0, |session| session.used_at(folders))
    }

    fn label(&self, id: &str, folders: &mut OpenFolders) -> Option<String> {
        let cached = stores::checkpoint(folders, &self.layout, id, |rows| {
            let prompt = || rows.nested("titleInput").nested("val").nested("first").text("text");
            (rows.nested("title").text("val").or_else(prompt), rows.nested("title").number("seq"))
        });
        let log = self.logs.sessions.get(id).and_then(|session| session.newest_log());
        let Some((title, read_up_to)) = cached else { return log::title(log?) };
        // DSH writes a checkpoint some time after the log, so it may lack a new title.
        let ahead =
            log.filter(|log| read_up_to.is_some() && log::number_at_end(folders, log, "seq") != read_up_to);
        ahead.and_then(log::title).or(title)
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        log::speaker(event)
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        log::words(event)
    }

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[
            ("attachments", What::Attachment),
            ("cache", What::Cache),
            ("storages", What::Records),
            ("storages/workspace.json", What::Index),
            ("storages/schedule.json", What::Schedule),
        ]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
    }

    fn text_places(&self) -> TextPlaces {
        let attachments = self
            .layout
            .places(Content::Attachments)
            .flat_map(|it| [it.at("attachments"), it.at("cache/attachments")]);
        let tops = self.layout.places(Content::Storages).chain(&self.temp.runs).cloned().chain(attachments);
        let tops = tops
            .chain(self.layout.places(Content::Spills).cloned())
            .filter(|top| top.base() != self.roots.root.base())
            .collect();
        let (skipped, installed) = (self.callers_stores.clone(), vec![self.roots.root.at("profiles")]);
        TextPlaces { tops, skipped, installed, ..TextPlaces::default() }
    }

    fn guards(&self, id: &str) -> Vec<Guard> {
        self.logs.sessions.get(id).into_iter().flat_map(|session| session.guards()).collect()
    }

    /// By its checkpoint and its log.
    fn recorded_children(&self, id: &str) -> Vec<Name> {
        // A disk that ignores case would hand over the checkpoint of another id.
        let cached = self
            .inventory
            .sessions
            .contains_key(id)
            .then(|| stores::checkpoint(&mut OpenFolders::default(), &self.layout, id, stores::catalog));
        let log =
            self.logs.sessions.get(id).and_then(|session| session.newest_log().zip(session.header.as_ref()));
        let logged = log.map(|(log, header)| log::catalog(log, header));
        [cached.flatten(), logged].into_iter().flatten().flatten().map(Name::from).collect()
    }

    fn attachments(&self, going: &Going, _: &mut Plan) -> view::Result<Attachments> {
        let mut all = self.temp.describe(going);
        all.items.splice(..0, self.attachments.iter().cloned());
        Ok(all)
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        leftovers::plan(plan, self, going)
    }

    fn conclude(&self, going: &Going, plan: &mut Plan) {
        if plan.steps.iter().any(|step| step.place.name() == stores::SCHEDULE) {
            let message =
                "If DSH is running, it will restore the deleted schedule. Stop it and delete again.";
            plan.warn(WarningCode::HostRunning, message);
        }
        // Our locks do not stop DSH from forking a session, or from beginning a log of a new generation.
        plan.growing.extend(self.logs.listed.iter().cloned());
        for (id, session) in &self.logs.sessions {
            if going.job_of(id).is_some() || !plan.unclaimed.is_empty() {
                plan.unguarded.extend(session.folder_stamps.iter().cloned());
            }
        }
    }

    fn other_holders(&self, going: &Going, plan: &mut Plan) -> Vec<Holder> {
        holders::find(plan, self, going)
    }
}
