//! What shared code asks of a home beyond its inventory.

use super::home::{CodexHome, upload};
use super::{events, layout, rollout};
use crate::hosts::kit::*;

impl Ledger for CodexHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.survey.inventory
    }

    fn name_in(&self, text: &str, _: Option<&str>) -> Name {
        self.thread_in(text)
    }

    fn claims(&self, scope: Scope, id: &str) -> Vec<Claim> {
        self.inventory().claims(scope, &self.thread_in(id))
    }

    fn ids_of(&self, sessions: &Jobs) -> Vec<(Name, String)> {
        let rollouts = self.owners.iter().filter(|(_, thread)| sessions.contains_key(*thread));
        let rollouts = rollouts.map(|(id, thread)| (thread.clone(), id.clone()));
        rollouts.chain(self.inventory().ids_of(sessions)).collect()
    }
}

impl CodexHome<'_> {
    fn lock(&self, id: &str) -> Option<Place> {
        self.roots.root.at(layout::LOCKS).child(format!("{id}.lock")).filter(|_| is_uuid(id))
    }

    fn rollouts(&self, id: &str) -> &[Place] {
        self.threads.get(id).map_or(&[], |thread| &thread.rollouts)
    }
}

impl Home for CodexHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        match is_uuid(text.strip_prefix("attachment:").unwrap_or(text)) {
            true => Ok(text.to_ascii_lowercase().into()),
            false => Err(format!("{text:?} is not a Codex thread id. Use the whole id, as `list` gives it.")),
        }
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        match self.threads.get(id).filter(|thread| !thread.rollouts.is_empty()) {
            Some(thread) => thread.updated_at.unwrap_or(thread.written_at),
            None => match self.survey.used_at(id, folders) {
                0 => rollout::time_in(id).unwrap_or(0),
                time => time,
            },
        }
    }

    fn label(&self, id: &str, _: &mut OpenFolders) -> Option<String> {
        let title = self.threads.get(id).and_then(|thread| thread.title.as_ref());
        let known = title.or(self.survey.prompts(id).first()).cloned();
        known.or_else(|| events::first_prompt(self.rollouts(id).last()?))
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        events::speaker(event)
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        events::words(event)
    }

    fn prompts_elsewhere(&self, id: &str) -> Vec<String> {
        self.survey.prompts(id).to_vec()
    }

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(self, sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[
            ("attachments", What::Attachment),
            ("memories", What::Memory),
            ("memories_v2", What::Memory),
            ("log", What::Log),
            ("cache", What::Cache),
            ("tmp", What::Temp),
            (".tmp", What::Temp),
        ]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
    }

    fn text_places(&self) -> TextPlaces {
        let root = &self.roots.root;
        let hook_outputs = self.roots.temp_dirs.iter().map(|temp| temp.at("hook_outputs"));
        // Without its first line, only the ids in it show that it may be a fork or a sub-agent.
        let damaged = self.inventory().sessions.iter().filter(|(_, session)| session.is_damaged);
        let damaged = damaged.flat_map(|(id, _)| self.rollouts(id)).map(|it| (it.clone(), Why::Unproven));
        TextPlaces {
            tops: hook_outputs.chain(layout::pasted_images(self.roots)).collect(),
            skipped: layout::skipped(root),
            installed: vec![root.at("plugins"), root.at("skills")],
            // A bookmark, or a job that the thread only ran. An id in a table that we do not know is listed by rule.
            ids_only: self.inventory().databases.iter().map(|it| it.place.clone()).collect(),
            left_alone: self.layout.logs_and_notes(root).into_iter().chain(damaged).collect(),
            ..TextPlaces::default()
        }
    }

    fn guards(&self, id: &str) -> Vec<Guard> {
        let gate = self.roots.root.at(layout::LOCKS).at(".coordination.lock");
        Vec::from_iter(self.lock(id).map(|file| Guard::LockFile { file, gate }))
    }

    /// Older releases take no lock, and only keep the rollout open. To ask that of every thread would slow a list.
    fn sign_of_turn(&self, id: &str) -> Option<String> {
        let thread = self.threads.get(id)?;
        let is_recent = || epoch_ms(std::time::SystemTime::now()).saturating_sub(thread.written_at) < 600_000;
        let is_worth_asking = !matches!(self.asked, Asked::List)
            || thread.has_shell
            || (OpenFiles::IS_CHEAP && (self.inventory().is_running || is_recent()));
        let open = thread.rollouts.iter().find(|it| is_worth_asking && self.writer_of(it).is_some());
        open.map(|rollout| format!("{rollout} is open for writing"))
    }

    fn way_to_close(&self, id: &str) -> String {
        const DAEMON: &str =
            "Codex's daemon outlives its window: stop that with `codex app-server daemon stop`";
        let holder = self.lock(id).iter().chain(self.rollouts(id)).find_map(|file| self.writer_of(file));
        format!("Close it in {}. {DAEMON}", holder.map_or("Codex".into(), process_name))
    }

    fn recorded_children(&self, id: &str) -> Vec<Name> {
        self.threads.get(id).map(|thread| thread.children.clone()).unwrap_or_default()
    }

    fn attachments(&self, _: &Going, _: &mut Plan) -> view::Result<Attachments> {
        let images = layout::pasted_images(self.roots).map(upload);
        let items = self.attachments.iter().map(|(_, item)| item.clone()).chain(images).collect();
        Ok(Attachments { items, ..Attachments::default() })
    }

    fn conclude(&self, going: &Going, plan: &mut Plan) {
        let busy = plan.busy_jobs();
        assume_unwritten(going, plan);
        self.opaque_tables.iter().for_each(|table| plan.keep(&busy, table.clone()));
        let sessions = &self.inventory().sessions;
        // Older releases do not say whose a review is.
        let is_stray = |it: &Session| it.kind == Some(Kind::Subagent) && it.parent.is_none();
        let reviews = Vec::from_iter(sessions.iter().filter(|(id, it)| is_stray(it) && going.survives(id)));
        for (id, job) in &going.sessions {
            let Some((thread, session)) = self.threads.get(id).zip(sessions.get(id)) else { continue };
            thread.elsewhere.iter().for_each(|it| plan.keep([job], Kept::at(it, Why::Outside)));
            let span = session.created_at..=thread.updated_at.max(Some(thread.written_at));
            let may_be_its = |it: &Session| it.project == session.project && span.contains(&it.created_at);
            for (review, _) in reviews.iter().filter(|(_, it)| !is_stray(session) && may_be_its(it)) {
                let kept = |it| Kept::at(it, Why::Unproven).by(review);
                self.rollouts(review).iter().for_each(|it| plan.keep([job], kept(it)));
            }
        }
        for folder in self.layout.out_of_reach.iter().filter(|_| !busy.is_empty()).map(|it| it.display()) {
            const WAY_OUT: &str = "Name it in `extraRoots`, and delete again.";
            plan.keep(&busy, Kept::at(&folder, Why::Outside));
            plan.warn(
                WarningCode::StoreMoved,
                format!("Codex's databases or logs are in {folder}. {WAY_OUT}"),
            );
        }
        // The model has put a summary into its own words there, with no id.
        for memories in layout::MEMORIES.map(|folder| self.roots.root.at(folder)) {
            let summaries = plan.steps.iter().filter(|it| it.place.below().starts_with(memories.below()));
            let jobs = BTreeSet::from_iter(summaries.flat_map(|step| step.jobs.clone()));
            let notes = layout::MERGED_MEMORIES.map(|name| memories.at(name));
            for note in notes.iter().filter(|it| !jobs.is_empty() && view::may_exist(it)) {
                plan.keep(&jobs, Kept::at(note, Why::Note));
            }
        }
    }
}
