//! What the host copies into a workspace: a note at each reset, and the nightly dreaming job's quotes.
//!
//! Dreaming quotes messages into a corpus, one line each, and everything else cites those lines by number.

mod quoted;
mod rows;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use quoted::Quoted;
pub(super) use rows::PLUGIN_STATE;
use rows::{claims, written_notes};

use crate::formats::lines::LineEdit;
use crate::formats::needles::Needles;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::places::workspaces::Workspaces;
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage};
use crate::view::{self};
use crate::wire::{Kept, Reason, What, Why};

pub(super) struct Dreams<'a> {
    workspaces: Vec<Quoted<'a>>,
    /// Dreaming's claims that came only from the conversations that go, or also from a survivor.
    claims: HashMap<String, (JobId, bool)>,
    needles: &'a Needles<JobId>,
}

impl<'a> Dreams<'a> {
    pub(super) fn read(
        doomed: &Doomed,
        workspaces: &'a Workspaces,
        needles: &'a Needles<JobId>,
    ) -> view::Result<Self> {
        let written = written_notes(doomed)?;
        let mut dreams = Self { workspaces: Vec::new(), claims: claims(doomed)?, needles };
        for workspace in &workspaces.inside {
            let mut quoted = Quoted {
                workspace,
                lines: BTreeMap::new(),
                own_notes: BTreeMap::new(),
                kept: BTreeMap::new(),
                blocks: Vec::new(),
                outside: None,
            };
            let read = quoted
                .read_notes(needles, &written)
                .and_then(|()| quoted.read_corpus(doomed))
                .and_then(|()| quoted.read_reports());
            match read {
                Err(error) if error.reason == Reason::OutOfScope => {
                    quoted.outside = Some((
                        error.place,
                        workspace.agents.iter().flat_map(|agent| doomed.jobs_in(agent)).collect(),
                    ));
                }
                read => read?,
            }
            dreams.workspaces.push(quoted);
        }
        Ok(dreams)
    }

    fn of(&self, agent: &str) -> impl Iterator<Item = &Quoted<'a>> {
        self.workspaces.iter().filter(move |quoted| quoted.workspace.agents.iter().any(|own| own == agent))
    }

    /// Whether this agent's memory index may have chunks of it.
    pub(super) fn concern(&self, agent: &str) -> bool {
        self.of(agent)
            .any(|quoted| !quoted.lines.is_empty() || !quoted.own_notes.is_empty() || !quoted.kept.is_empty())
    }

    pub(super) fn jobs_changing(&self, agent: &str, path: &str) -> BTreeSet<JobId> {
        let lines = self
            .of(agent)
            .filter_map(|quoted| quoted.lines.get(path))
            .flat_map(|lines| lines.values().map(|&(_, job)| job));
        lines.chain(self.of(agent).filter_map(|quoted| quoted.own_notes.get(path).copied())).collect()
    }

    pub(super) fn jobs_keeping(&self, agent: &str, path: &str) -> Vec<JobId> {
        self.of(agent).filter_map(|quoted| quoted.kept.get(path)).flatten().copied().collect()
    }

    pub(super) fn jobs_cited_in(&self, agent: &str, text: &[u8]) -> Vec<JobId> {
        self.of(agent).flat_map(|quoted| quoted.quotes_in(text)).map(|(_, job)| job).collect()
    }

    /// Each place that quotes them, for conversations that stay.
    pub(super) fn places(&self, state: &Place) -> Vec<(JobId, Place)> {
        let mut places: Vec<_> = self.claims.values().map(|&(job, _)| (job, state.clone())).collect();
        for quoted in &self.workspaces {
            let lines = quoted
                .lines
                .iter()
                .flat_map(|(path, lines)| lines.values().map(move |&(_, job)| (path, job)));
            let blocks = quoted.blocks.iter().map(|(path, _, job)| (path, *job));
            let notes = quoted.own_notes.iter().map(|(path, &job)| (path, job));
            let prose = quoted.kept.iter().flat_map(|(path, jobs)| jobs.iter().map(move |&job| (path, job)));
            let paths: BTreeSet<_> = lines.chain(blocks).chain(notes).chain(prose).collect();
            places.extend(paths.into_iter().filter_map(|(path, job)| Some((job, quoted.place(path)?))));
        }
        places.retain(|(_, place)| matches!(view::exists(place), Ok(true)));
        places
    }

    pub(super) fn plan_citations(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, &job) in &quoted.own_notes {
                if let Some(note) = quoted.place(path).filter(|note| matches!(view::exists(note), Ok(true))) {
                    plan.add_sized(
                        &[job],
                        Stage::Text,
                        &note,
                        What::Memory,
                        view::size(&note),
                        Action::RemoveFile,
                    );
                }
            }
            for (path, text, job) in &quoted.blocks {
                quoted.edit(plan, path, *job, LineEdit { text: text.clone(), keep_numbering: false });
            }
            for (place, jobs) in
                quoted.kept.iter().filter_map(|(path, jobs)| Some((quoted.place(path)?, jobs)))
            {
                plan.keep(&jobs.iter().copied().collect::<Vec<_>>(), Kept::at(place, Why::Note));
            }
            quoted.outside.iter().for_each(|(place, jobs)| plan.keep(jobs, Kept::at(place, Why::Outside)));
        }
    }

    pub(super) fn plan_sources(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, (text, job)) in
                quoted.lines.iter().flat_map(|(path, lines)| lines.values().map(move |line| (path, line)))
            {
                quoted.edit(plan, path, *job, LineEdit { text: text.clone(), keep_numbering: true });
            }
        }
    }
}
