//! The notes, lines and blocks of every workspace that quote what goes.

use super::origins::{Origin, claims, written_notes};
use super::quoted::Quoted;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::STATE;
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

pub(crate) struct Dreams<'a> {
    pub(super) workspaces: Vec<Quoted<'a>>,
    /// Dreaming's claims that came from the conversations that go.
    pub(super) claims: HashMap<String, Origin>,
}

pub(crate) fn read<'a>(doomed: &Doomed<'a>) -> view::Result<Dreams<'a>> {
    let written = written_notes(doomed)?;
    let workspaces =
        doomed.home.workspaces.inside.iter().map(|workspace| Quoted::read(workspace, doomed, &written));
    Ok(Dreams { workspaces: workspaces.collect::<view::Result<_>>()?, claims: claims(doomed)? })
}

impl<'a> Dreams<'a> {
    fn of(&self, agent: &str) -> impl Iterator<Item = &Quoted<'a>> {
        self.workspaces.iter().filter(move |quoted| quoted.workspace.agents.iter().any(|own| own == agent))
    }

    /// Whether this agent's memory index may have chunks of it.
    pub(crate) fn concern(&self, agent: &str) -> bool {
        self.of(agent)
            .any(|quoted| !quoted.lines.is_empty() || !quoted.own_notes.is_empty() || !quoted.kept.is_empty())
    }

    pub(crate) fn jobs_changing(&self, agent: &str, path: &str) -> BTreeSet<JobId> {
        let lines = self
            .of(agent)
            .filter_map(|quoted| quoted.lines.get(path))
            .flat_map(|lines| lines.values().map(|&(_, job)| job));
        lines.chain(self.of(agent).filter_map(|quoted| quoted.own_notes.get(path).copied())).collect()
    }

    pub(crate) fn jobs_keeping(&self, agent: &str, path: &str) -> Vec<JobId> {
        self.of(agent).filter_map(|quoted| quoted.kept.get(path)).flatten().copied().collect()
    }

    pub(crate) fn jobs_cited_in(&self, agent: &str, text: &[u8]) -> Vec<JobId> {
        self.of(agent).flat_map(|quoted| quoted.quotes_in(text)).map(|(_, job)| job).collect()
    }

    /// Each place that quotes them, for conversations that stay.
    pub(crate) fn places(&self, home: &OpenClawHome) -> Vec<(JobId, Place)> {
        let mut places: Vec<_> =
            self.claims.values().map(|origin| (origin.job(), home.in_root(STATE))).collect();
        for quoted in &self.workspaces {
            let lines = quoted.corpus_lines().map(|(path, _, job)| (path, job));
            let blocks = quoted.blocks.iter().map(|(path, _, job)| (path, *job));
            let notes = quoted.own_notes.iter().map(|(path, &job)| (path, job));
            let prose = quoted.kept.iter().flat_map(|(path, jobs)| jobs.iter().map(move |&job| (path, job)));
            let paths: BTreeSet<_> = lines.chain(blocks).chain(notes).chain(prose).collect();
            places.extend(paths.into_iter().filter_map(|(path, job)| Some((job, quoted.place(path)?))));
        }
        places.retain(|(_, place)| matches!(view::exists(place), Ok(true)));
        places
    }

    pub(crate) fn plan_citations(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, &job) in &quoted.own_notes {
                if let Some(note) = quoted.place(path).filter(|note| matches!(view::exists(note), Ok(true))) {
                    plan.remove_file(&[job], Stage::Text, &note, What::Memory);
                }
            }
            for (path, text, job) in &quoted.blocks {
                quoted.edit(plan, path, *job, LineEdit { text: text.clone(), keep_numbering: false });
            }
            for (path, jobs) in &quoted.kept {
                if let Some(place) = quoted.place(path) {
                    plan.keep(jobs, Kept::at(place, Why::Note));
                }
            }
            quoted.outside.iter().for_each(|(place, jobs)| plan.keep(jobs, Kept::at(place, Why::Outside)));
        }
    }

    pub(crate) fn plan_sources(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, text, job) in quoted.corpus_lines() {
                quoted.edit(plan, path, job, LineEdit { text: text.to_vec(), keep_numbering: true });
            }
        }
    }
}
