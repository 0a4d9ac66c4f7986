//! What shared code asks of a home beyond its inventory.

use super::home::{CodexHome, upload};
use super::{databases, events, layout};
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
        rollouts
            .map(|(id, thread)| (thread.clone(), id.clone()))
            .chain(self.inventory().ids_of(sessions))
            .collect()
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
        let began = || {
            u64::from_str_radix(&id.get(..13).filter(|_| id.get(14..15) == Some("7"))?.replace('-', ""), 16)
                .ok()
        };
        match self.threads.get(id).filter(|thread| !thread.rollouts.is_empty()) {
            Some(thread) => thread.updated_at.unwrap_or(thread.written_at),
            None => {
                Some(self.survey.used_at(id, folders)).filter(|&time| time > 0).or_else(began).unwrap_or(0)
            }
        }
    }

    fn label(&self, id: &str, _: &mut OpenFolders) -> Option<String> {
        let title = self.threads.get(id).and_then(|thread| thread.title.clone());
        title
            .or_else(|| self.survey.prompts(id).first().cloned())
            .or_else(|| events::first_prompt(self.rollouts(id).last()?))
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

    fn text_places(&self) -> TextPlaces {
        let root = &self.roots.root;
        let is_text = |entry: &DirEntry| {
            entry.text().split_inclusive(".sqlite").next().and_then(databases::name).is_none()
        };
        let logs =
            self.layout.logs.iter().flat_map(|folder| view::places_in(folder, is_text).unwrap_or_default());
        let is_note = |entry: &DirEntry| entry.text().ends_with(".md");
        let notes =
            layout::MEMORIES.iter().flat_map(|it| view::places_in(&root.at(it), is_note).unwrap_or_default());
        TextPlaces {
            tops: self
                .roots
                .temp_dirs
                .iter()
                .map(|temp| temp.at("hook_outputs"))
                .chain(layout::pasted_images(self.roots))
                .collect(),
            skipped: layout::SKIPPED.map(|name| root.at(name)).into(),
            installed: vec![root.at("plugins"), root.at("skills")],
            // A bookmark, or a job that the thread only ran. An id in a table that we do not know is listed by rule.
            ids_only: self.inventory().databases.iter().map(|it| it.place.clone()).collect(),
            left_alone: logs.map(|log| (log, Why::Log)).chain(notes.map(|note| (note, Why::Note))).collect(),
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
        let is_likely =
            thread.has_shell || (OpenFiles::IS_CHEAP && (self.inventory().is_running || is_recent()));
        let open =
            thread.rollouts.iter().find(|it| (is_likely || !self.is_list) && self.writer_of(it).is_some());
        open.map(|rollout| format!("{rollout} is open for writing"))
    }

    fn way_to_close(&self, id: &str) -> String {
        let holder = self.lock(id).iter().chain(self.rollouts(id)).find_map(|file| self.writer_of(file));
        format!(
            "Close it in {}. Codex's daemon outlives its window: stop that with `codex app-server daemon stop`",
            holder.map_or("Codex".into(), process_name)
        )
    }

    fn recorded_children(&self, id: &str) -> Vec<Name> {
        self.threads.get(id).map(|thread| thread.children.clone()).unwrap_or_default()
    }

    fn attachments(&self, _: &Going, _: &mut Plan) -> view::Result<Attachments> {
        let images = layout::pasted_images(self.roots);
        let items = self.attachments.iter().map(|(_, item)| item.clone()).chain(images.map(upload)).collect();
        Ok(Attachments { items, ..Attachments::default() })
    }

    fn conclude(&self, going: &Going, plan: &mut Plan) {
        let busy = plan.busy_jobs();
        assume_unwritten(going, plan);
        for (place, table) in &self.opaque_tables {
            plan.keep(&busy, Kept::at(place, Why::Unproven).in_table(table));
        }
        for folder in self.layout.out_of_reach.iter().filter(|_| !busy.is_empty()) {
            plan.keep(&busy, Kept::at(folder.display(), Why::Outside));
            let message = format!(
                "A setting puts Codex's databases or logs in {}. Name it in `extraRoots`, and delete again.",
                folder.display()
            );
            plan.warn(WarningCode::StoreMoved, message);
        }
        // The model has put a summary into its own words there, with no id.
        for memories in layout::MEMORIES.map(|folder| self.roots.root.at(folder)) {
            let is_summary =
                |step: &&Step| step.what == What::Memory && step.place.below().starts_with(memories.below());
            let jobs =
                BTreeSet::from_iter(plan.steps.iter().filter(is_summary).flat_map(|step| step.jobs.clone()));
            for note in layout::MERGED_MEMORIES
                .map(|name| memories.at(name))
                .iter()
                .filter(|it| !jobs.is_empty() && view::may_exist(it))
            {
                plan.keep(&jobs, Kept::at(note, Why::Note));
            }
        }
    }
}
