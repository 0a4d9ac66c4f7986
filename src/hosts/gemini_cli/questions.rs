//! What shared code asks of a home beyond its inventory.

use super::home::GeminiHome;
use super::log;
use crate::hosts::kit::*;

impl Ledger for GeminiHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.survey.inventory
    }
}

impl Home for GeminiHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        parse_name(text, is_plain_id(without_project(text)), &[NAMELESS, "file:"], "Gemini CLI")
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        self.logs.of(id).iter().map(ProjectLog::used_at).fold(self.survey.used_at(id, folders), u64::max)
    }

    fn label(&self, id: &str, _: &mut OpenFolders) -> Option<String> {
        self.logs.label(id).or_else(|| self.survey.prompts(id).first().cloned())
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        log::speaker(&Container::head(event))
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        log::words(&Container::head(event))
    }

    fn prompts_elsewhere(&self, id: &str) -> Vec<String> {
        let texts = self.logs.of(id).iter().flat_map(|log| &log.content().texts).map(|(_, text)| text);
        texts.chain(self.survey.prompts(id)).cloned().collect()
    }

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(self, sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[("history", What::Checkpoint), ("tmp/background-processes", What::Attachment)]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
    }

    fn text_places(&self) -> TextPlaces {
        let (root, inventory, logs) = (&self.roots.root, self.inventory(), &self.logs);
        let prompts = logs.projects.iter().flat_map(|project| &project.prompts);
        TextPlaces {
            tops: logs.saved.iter().filter(|it| it.project.is_none()).map(|it| it.file.clone()).collect(),
            skipped: ["history", "tmp/bin/rg", "tmp/bin/rg.exe", "oauth_creds.json"]
                .map(|it| root.at(it))
                .into(),
            installed: vec![root.at("extensions"), root.at("skills")],
            repeats: logs
                .outputs
                .iter()
                .filter(|it| inventory.is_alive(&it.0))
                .map(|it| it.1.clone())
                .collect(),
            // The next conversation's prompts are filed under the id that its process started with.
            ids_only: BTreeSet::from_iter(prompts.map(|it| &it.file)).into_iter().cloned().collect(),
            left_alone: logs.projects.iter().map(|it| (it.folder.at("memory"), Why::Note)).collect(),
        }
    }

    fn sign_of_turn(&self, id: &str) -> Option<String> {
        self.logs.sign_of_use(id, &["--resume", "-r", "--session-id"])
    }

    fn way_to_close(&self, _: &str) -> String {
        "Leave Gemini CLI with /quit".into()
    }

    fn attachments(&self, going: &Going, _: &mut Plan) -> view::Result<Attachments> {
        self.logs.attachments(going)
    }

    fn history(&self, going: &Going) -> view::Result<Vec<HistoryLine>> {
        Ok(self.logs.history(going))
    }

    fn in_memory(&self, going: &Going) -> InMemory {
        self.logs.in_memory(going)
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        assume_unwritten(going, plan);
        self.logs.refine(going, plan);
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

    fn other_holders(&self, going: &Going, _: &mut Plan) -> Vec<Holder> {
        self.logs.holders(going)
    }
}
