//! What shared code asks of a home beyond its inventory.

use super::home::ClaudeHome;
use super::projects::Transcript;
use super::{layout, transcript};
use crate::hosts::kit::*;
use crate::view::{Life, Marker};

impl Ledger for ClaudeHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.survey.inventory
    }
}

impl Home for ClaudeHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        let is_agent = matches!(text.len(), 7 | 8 | 17) && text.bytes().all(|it| it.is_ascii_hexdigit());
        let is_stray =
            ["plan:", "paste:"].iter().any(|kind| text.starts_with(kind)) && !text.contains(['/', '\\']);
        match is_uuid(text) || is_agent || is_stray || self.inventory().sessions.contains_key(text) {
            true => Ok(text.into()),
            false => Err(format!("{text:?} is no Claude Code session id. Use it whole, as `list` gives it.")),
        }
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        let time = |it: &Transcript| it.end(folders).used_at.or(it.stamp.map(|it| it.modified_ms()));
        self.transcripts(id).iter().filter_map(time).max().unwrap_or_else(|| self.survey.used_at(id, folders))
    }

    fn label(&self, id: &str, folders: &mut OpenFolders) -> Option<String> {
        let Some(transcript) = self.transcripts(id).first() else {
            return self.survey.prompts(id).first().cloned();
        };
        let end = transcript.end(folders);
        end.title.as_ref().or(transcript.start.prompt.as_ref()).or(end.last_prompt.as_ref()).cloned()
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        transcript::speaker(event)
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        transcript::words(event)
    }

    fn prompts_elsewhere(&self, id: &str) -> Vec<String> {
        self.survey.prompts(id).to_vec()
    }

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(self, sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[
            ("paste-cache", What::Attachment),
            ("plans", What::Attachment),
            ("shell-snapshots", What::Temp),
            ("telemetry", What::Log),
            ("debug", What::Log),
            ("cache", What::Cache),
        ]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
    }

    fn text_places(&self) -> TextPlaces {
        let (root, settings) = (&self.roots.root, layout::settings_beside(&self.roots.root));
        let notes = self.projects.memories.iter().map(|folder| (folder.clone(), Why::Note));
        TextPlaces {
            tops: layout::temp_folders(self.roots).into_iter().chain(settings.clone()).collect(),
            skipped: layout::SKIPPED.map(|name| root.at(name)).into(),
            installed: vec![root.at("plugins"), root.at("skills")],
            ids_only: layout::IDS_ONLY.iter().map(|name| root.at(name)).chain(settings).collect(),
            left_alone: notes.chain([(root.at("daemon.log"), Why::Log)]).collect(),
            ..TextPlaces::default()
        }
    }

    fn sign_of_turn(&self, id: &str) -> Option<String> {
        if let Err(error) = &self.markers {
            return Some(format!("{} cannot be tested ({})", error.place, error.cause));
        }
        self.marker(id).map(|Marker { place, pid, life, session }| match (life, session) {
            (Life::Unknown, _) => {
                format!("{place} says that process {pid} of a container or another system has it open")
            }
            (_, None) => format!("{} may have it open, since {place} cannot be read", process_name(*pid)),
            _ => format!("{} has it open", process_name(*pid)),
        })
    }

    fn way_to_close(&self, id: &str) -> String {
        match self.marker(id).filter(|marker| marker.life == Life::Unknown || marker.session.is_none()) {
            Some(_) => "Leave it there with /exit or, if that process is gone, remove the file".into(),
            None => "Leave it with /exit, or stop a background session in `claude agents`".into(),
        }
    }

    fn attachments(&self, _: &Going, _: &mut Plan) -> view::Result<Attachments> {
        let items = self.attachments.iter().map(|(_, item)| item.clone()).collect();
        Ok(Attachments { items, ..Attachments::default() })
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        let markers = self.roots.root.at(layout::MARKERS);
        assume_unwritten(going, plan);
        let mut temps = HashMap::<&Name, Vec<&Part>>::new();
        for part in self.inventory().parts.iter().filter(|part| part.what == What::Temp) {
            part.mark.session().inspect(|&id| temps.entry(id).or_default().push(part));
        }
        for (id, &job) in &going.sessions {
            let parent = Name::from(self.runner(id));
            plan.assume(
                job,
                &markers,
                Test::Unopened { format: &layout::MARKER, session: parent.to_string() },
            );
            // A sub-agent's output is in its parent's temp folder, or a link there leads to its transcript.
            let temps = temps.get(&parent).filter(|_| going.job_of(&parent).is_none()).into_iter().flatten();
            let outputs = temps.filter_map(|temp| temp.place.at("tasks").child(format!("{id}.output")));
            for output in outputs.filter(|it| view::exists(it).unwrap_or(false)) {
                plan.remove_file(&[job], Stage::Attachment, &output, What::Temp);
            }
        }
        for (folder, owners) in &self.projects.opened {
            let id = folder.name();
            let job_of = |owner: &Name| going.job_of(if self.runner(owner) == id { owner } else { &id });
            let jobs = owners.iter().map(job_of).collect::<Option<BTreeSet<_>>>();
            if let Some(jobs) = jobs.filter(|_| !going.survives(&id)).map(Vec::from_iter) {
                plan.add(
                    &jobs,
                    Stage::Record,
                    folder,
                    What::Records,
                    Action::RemoveTree { last: Vec::new() },
                );
            }
        }
        Ok(())
    }

    fn conclude(&self, going: &Going, plan: &mut Plan) {
        /// A prompt's line is written about when its record is.
        const SLACK_MS: u64 = 10_000;
        for (id, job) in going.sessions.iter().filter(|_| !self.nameless.is_empty()) {
            let Some(Transcript { start, .. }) = self.transcripts(id).first() else { continue };
            let Some(first) = start.created_at.map(|time| time.saturating_sub(SLACK_MS)) else { continue };
            let last = self.used_at(id, &mut OpenFolders::default()).max(first) + SLACK_MS;
            let [from, to] = [first, last].map(|time| (start.cwd.clone(), Some(time)));
            if self.nameless.range(from..=to).next().is_some() {
                plan.keep([job], Kept::at(self.roots.root.at(layout::HISTORY.name), Why::Unproven));
            }
        }
        // The index of the notes repeats each one's title, with no id.
        for job in &mut plan.jobs {
            for folder in &self.projects.memories {
                let is_note =
                    |it: &Kept| it.why == Why::Note && Path::new(&it.path).starts_with(folder.path());
                let index =
                    job.kept.iter().any(is_note).then(|| folder.at("MEMORY.md")).filter(view::may_exist);
                job.kept.extend(index.map(|index| Kept::at(index, Why::Note)));
            }
        }
    }

    /// `--fork-session` leaves no link. Equal records show the pair, but not which of the two came first.
    fn other_holders(&self, going: &Going, plan: &mut Plan) -> Vec<Holder> {
        let (mut citing, mut holders) = (HashMap::<&str, Vec<(&Name, Why)>>::new(), Vec::new());
        for (id, transcripts) in self.projects.transcripts.iter().filter(|(id, _)| going.survives(id)) {
            for Transcript { start, .. } in transcripts {
                let titles = start.summarised.iter().map(|record| (record, Why::Shared));
                for (record, why) in titles.chain(start.first_record.iter().map(|it| (it, Why::Fork))) {
                    citing.entry(record).or_default().push((id, why));
                }
            }
        }
        for (id, &job) in going.sessions.iter().filter(|_| !citing.is_empty()) {
            let (origins, mut copies) = (self.inventory().sources_of(id), BTreeSet::new());
            for Transcript { place, .. } in self.transcripts(id) {
                let note = |record: &str| copies.extend(citing.get(record).into_iter().flatten().copied());
                let read = transcript::for_each_record(place, note);
                read.err().filter(|error| !error.may_pass).inspect(|error| plan.keep_unread(&[job], error));
            }
            let others = copies.into_iter().filter(|(other, _)| !origins.contains(other));
            holders.extend(others.map(|(other, why)| Holder { job, why, session: other.clone() }));
        }
        holders
    }
}
