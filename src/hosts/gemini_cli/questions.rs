//! What shared code asks of a home beyond its inventory.

use super::home::GeminiHome;
use super::log::{self, Transcript};
use crate::hosts::kit::*;

impl Ledger for GeminiHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.survey.inventory
    }
}

impl Home for GeminiHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        let is_stray = ["log:", "file:"].iter().any(|it| text.starts_with(it)) && !text.contains(['/', '\\']);
        match log::is_id(text) || is_stray {
            true => Ok(text.into()),
            false => {
                Err(format!("{text:?} is not a Gemini CLI session id. Use the whole id, as `list` gives it."))
            }
        }
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        self.logs_of(id).iter().map(|log| log.used_at).fold(self.survey.used_at(id, folders), u64::max)
    }

    fn label(&self, id: &str, _: &mut OpenFolders) -> Option<String> {
        let logs = self.logs_of(id);
        let summary = logs.iter().filter(|log| log.summary.is_some()).max_by_key(|log| log.used_at);
        let prompt = || logs.iter().find_map(|log| log.prompt.as_ref()).or(self.survey.prompts(id).first());
        summary.map_or_else(prompt, |log| log.summary.as_ref()).cloned()
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        log::speaker(&Container::head(event))
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        log::words(&Container::head(event))
    }

    fn prompts_elsewhere(&self, id: &str) -> Vec<String> {
        let texts = self.logs_of(id).iter().flat_map(|log| &log.said().texts);
        let texts = texts.map(|(_, text)| log::command(text).unwrap_or(text).to_owned());
        texts.chain(self.survey.prompts(id).iter().cloned()).collect()
    }

    fn text_places(&self) -> TextPlaces {
        let (root, inventory) = (&self.roots.root, self.inventory());
        let living = self.output_folders.iter().filter(|(id, _)| inventory.is_alive(id));
        TextPlaces {
            tops: self
                .copies
                .iter()
                .filter(|(_, project)| project.is_none())
                .map(|it| it.0.clone())
                .collect(),
            skipped: ["history", "tmp/bin/rg", "tmp/bin/rg.exe", "oauth_creds.json"]
                .map(|it| root.at(it))
                .into(),
            installed: vec![root.at("extensions"), root.at("skills")],
            repeats: living.map(|(_, folder)| folder.clone()).collect(),
            // The next conversation's prompts are filed under the id that its process started with.
            ids_only: inventory.json_stores.iter().map(|store| store.place.clone()).collect(),
            left_alone: self.projects.iter().map(|it| (it.folder.at("memory"), Why::Note)).collect(),
        }
    }

    fn sign_of_turn(&self, id: &str) -> Option<String> {
        self.sign_of_use(id)
    }

    fn way_to_close(&self, _: &str) -> String {
        "Leave it with /quit".into()
    }

    fn attachments(&self, going: &Going, _: &mut Plan) -> view::Result<Attachments> {
        self.describe_attachments(going)
    }

    fn history(&self, going: &Going) -> view::Result<Vec<HistoryLine>> {
        Ok(self.history_lines(going))
    }

    /// The next turn of an open conversation makes its log anew.
    fn in_memory(&self, going: &Going) -> InMemory {
        let in_use = self.projects.iter().filter(|project| self.programs.iter().any(|it| project.has(it)));
        let within = Vec::from_iter(in_use.map(|project| project.folder.clone()));
        let logs =
            going.sessions.keys().flat_map(|id| self.logs_of(id)).filter(|log| self.writer_of(log).is_some());
        let files =
            logs.map(|log| log.place.clone()).chain(within.iter().map(|it| it.at("shell_history"))).collect();
        InMemory { files, within }
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        assume_unwritten(going, plan);
        for (folder, members) in &self.agent_folders {
            let emptied = members[1..].iter().map(|id| going.job_of(id)).collect::<Option<BTreeSet<_>>>();
            let jobs = emptied.map(|jobs| {
                Vec::from_iter(jobs.into_iter().chain(going.job_of(&members[0])).collect::<BTreeSet<_>>())
            });
            if let Some(jobs) = jobs.filter(|jobs| !jobs.is_empty()) {
                plan.add(
                    &jobs,
                    Stage::Record,
                    folder,
                    What::Records,
                    Action::RemoveTree { last: Vec::new() },
                );
            }
        }
        let checkpoints = plan
            .steps
            .iter()
            .filter(|step| step.place.split().is_some_and(|it| it.0.name() == "checkpoints"));
        let with_checkpoint = HashSet::<JobId>::from_iter(checkpoints.flat_map(|step| step.jobs.clone()));
        for (id, &job) in &going.sessions {
            for log in self.logs_of(id) {
                // Only its log shows which entries of the prompt history are its own.
                plan.jobs[job].needs_log |=
                    self.projects[log.project].prompts.iter().any(|it| it.owner == *id);
                let store = self
                    .roots
                    .root
                    .at("history")
                    .listed(&*self.projects[log.project].folder.name())
                    .at(".git");
                if (log.said().has_edits || with_checkpoint.contains(&job)) && view::may_exist(&store) {
                    plan.keep(&[job], Kept::at(store, Why::Snapshot));
                }
            }
            let alike = self.nameless.iter().filter(|(short, _)| id.get(..8).unwrap_or(id) == short);
            let staying =
                Vec::from_iter(alike.filter(|(_, log)| plan.steps.iter().all(|it| it.place != *log)));
            staying.into_iter().for_each(|(_, log)| plan.keep(&[job], Kept::at(log, Why::Unproven)));
        }
        Ok(())
    }

    /// Only the extraction's state names it. The notes that were drawn from it have no id.
    fn conclude(&self, _: &Going, plan: &mut Plan) {
        for job in &mut plan.jobs {
            let states = job.kept.iter().filter(|it| it.path.ends_with(".extraction-state.json"));
            let folders = states.filter_map(|it| Path::new(&it.path).parent());
            job.kept.extend(Vec::from_iter(folders.map(|folder| Kept::at(folder.display(), Why::Note))));
        }
    }

    /// Copied messages keep their ids, which ties a fork to a source that was exported or moved first.
    fn other_holders(&self, going: &Going, _: &mut Plan) -> Vec<Holder> {
        let first = |log: &Transcript| log.said().message_ids.first().filter(|id| id.len() > 16).cloned();
        let (inventory, mut forks, mut unlinked) =
            (self.inventory(), HashMap::<_, Vec<_>>::new(), Vec::new());
        for (id, log) in self
            .logs
            .iter()
            .flat_map(|(id, logs)| logs.iter().map(move |log| (id, log)))
            .filter(|it| it.1.is_import)
        {
            match going.job_of(id) {
                None => first(log).into_iter().for_each(|it| forks.entry(it).or_default().push(id)),
                Some(job) => unlinked
                    .extend(first(log).filter(|_| inventory.sources_of(id).is_empty()).map(|it| (it, job))),
            }
        }
        let mut holders = Vec::new();
        for (id, &job) in &going.sessions {
            let copies = self
                .logs_of(id)
                .iter()
                .flat_map(|log| &log.said().message_ids)
                .filter_map(|it| forks.get(it));
            let copies = copies.flatten().filter(|it| !inventory.sources_of(id).contains(it));
            holders.extend(copies.map(|&fork| Holder { job, why: Why::Fork, session: fork.clone() }));
        }
        for (job, marks) in Mentions::in_logs(&inventory.logs, &Needles::new(unlinked), &|_| true).by_needle {
            let origins = marks
                .iter()
                .filter_map(Mark::session)
                .filter(|id| !self.logs_of(id).iter().any(|it| it.is_import));
            holders.extend(origins.map(|origin| Holder { job, why: Why::Origin, session: origin.clone() }));
        }
        holders
    }
}
