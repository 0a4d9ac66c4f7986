//! Builds the inventory of a host that has a folder of logs for each project, and few marks that can be trusted.
//!
//! The host says where things lie and what a record means. Whose they are is decided here, by what the logs say.

mod files;
mod links;
mod log;
mod namesakes;
mod prompts;
mod running;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Bound;

pub(crate) use files::SavedHistory;
pub(crate) use log::{LogContent, LogEnds, LogFormat, ProjectLog};
pub(crate) use namesakes::without_project;
pub(crate) use prompts::TypedPrompt;

use super::*;
use crate::formats::{is_plain_id, is_uuid};
use crate::parallel;
use crate::path::Place;
use crate::plan::{Action, Context, Plan, Stage};
use crate::sys::Program;
use crate::view::{OpenFolders, Unreadable};
use crate::wire::{Kept, Kind, What, Why};

/// How the name of a log begins if its conversation's id is not known.
pub(crate) const NAMELESS: &str = "log:";

#[derive(Default)]
pub(crate) struct ProjectLogs {
    pub projects: Vec<ProjectFolder>,
    /// For each conversation, the folders of its tools' output, which a fork may name.
    pub outputs: Vec<(Name, Place)>,
    pub saved: Vec<SavedHistory>,
    /// Files that only messages name, each under the name that it has if none does.
    pub strays: Vec<(Name, Attachment)>,
    /// The host's processes.
    pub programs: Vec<Program>,
    by_id: HashMap<Name, Vec<ProjectLog>>,
    nests: Vec<Nest>,
    /// For an id that several projects have, its name in each.
    namesakes: HashMap<Name, HashMap<usize, Name>>,
    /// Histories in which an entry stays, since a log that could not be read may have its text.
    withheld: Vec<(Name, Place)>,
    /// Logs that could be of several conversations: the start of the id, and the name that they have instead.
    nameless: Vec<(String, Name)>,
}

pub(crate) struct ProjectFolder {
    pub folder: Place,
    /// The user's folder. Without it, `folder` is named after its SHA-256.
    pub path: Option<String>,
    pub logs: Vec<Place>,
    /// Folders of sub-agents' logs, each named after the conversation above them.
    pub nests: Vec<Place>,
    pub prompts: Vec<TypedPrompt>,
    /// A history of plain lines, with its bytes. Each repeats one of `prompts`.
    pub commands: (Place, Vec<u8>),
    /// Where the host keeps versions of the project's files.
    pub snapshots: Place,
}

struct Nest {
    folder: Place,
    project: usize,
    top: Name,
    agents: Vec<Name>,
    has_other_files: bool,
}

impl ProjectLogs {
    /// Reads the logs of `projects`, and says whose they and the prompts are. Gives a folder that could not be read.
    pub(crate) fn read(
        &mut self,
        survey: &mut Survey,
        format: &'static LogFormat,
        (asked, context): (Asked, &Context),
    ) -> Option<Unreadable> {
        let mut files = Vec::new();
        for (at, project) in self.projects.iter_mut().enumerate() {
            files.extend(project.logs.drain(..).map(|log| (log, at, None)));
            for folder in project.nests.drain(..).filter(|it| is_plain_id(&it.name())) {
                files.extend(
                    survey.entries(&folder).into_iter().map(|(log, _)| (log, at, Some(self.nests.len()))),
                );
                self.nests.push(Nest {
                    project: at,
                    top: folder.name().into(),
                    folder,
                    agents: Vec::new(),
                    has_other_files: false,
                });
            }
        }
        let logs = parallel::map_with(&files, |near: &mut OpenFolders, (place, project, _)| {
            ProjectLog::read(near, place, *project, (format, asked))
        });
        let saved = context.intents.iter().flat_map(|it| &it.members).map(|member| &*member.key);
        let requested = asked.request().into_iter().flat_map(|it| &it.sessions).map(String::as_str);
        let named = HashSet::from_iter(saved.chain(requested));
        self.tell_apart(survey, logs.iter().flatten().map(|(log, _)| log), &named);
        for at in 0..self.nests.len() {
            self.nests[at].top = self.name_in(self.nests[at].project, &self.nests[at].top);
        }
        let mut headless = Vec::new();
        for ((log, error), nest) in logs.into_iter().zip(files).filter_map(|(log, it)| Some((log?, it.2))) {
            survey.inventory.gaps.extend(error);
            headless.extend(self.add_by_header(survey, log, nest));
        }
        if !headless.is_empty() {
            self.adopt(survey, headless, &named);
        }
        self.link_forks(&mut survey.inventory);
        self.link_nested(&mut survey.inventory, asked, &named);
        self.attribute_prompts(survey, asked, &named);
        survey.hidden(asked, |place| !place.path().is_file())
    }

    pub(crate) fn of(&self, id: &str) -> &[ProjectLog] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    fn all(&self) -> impl Iterator<Item = (&Name, &ProjectLog)> {
        self.by_id.iter().flat_map(|(id, logs)| logs.iter().map(move |log| (id, log)))
    }

    /// Gives it back if it has no header. A sub-agent's log is named after its whole id.
    fn add_by_header(
        &mut self,
        survey: &mut Survey,
        log: ProjectLog,
        nest: Option<usize>,
    ) -> Option<ProjectLog> {
        let by_name = Some(Name::from(log.stem())).filter(|id| nest.is_some() && is_plain_id(id));
        let Some(id) = log.ends.id.clone().or(by_name).map(|id| self.name_in(log.project, &id)) else {
            nest.inspect(|&at| self.nests[at].has_other_files = true);
            return nest.is_none().then_some(log);
        };
        let session = survey.alive(&id);
        session.project = session.project.take().or(self.projects[log.project].path.clone());
        session.created_at = session.created_at.or(Some(log.ends.started_at));
        if let Some(nest) = nest.map(|at| &mut self.nests[at]).filter(|nest| nest.top != id) {
            (session.kind, session.parent) = (Some(Kind::Subagent), Some((nest.top.clone(), Link::Helper)));
            nest.agents.push(id.clone());
        }
        self.add(survey, id, log, if nest.is_some() { Stage::Proof } else { Stage::Listing });
        None
    }

    fn add(&mut self, survey: &mut Survey, id: Name, log: ProjectLog, stage: Stage) {
        let (place, mark, stamp) = (log.place.clone(), Mark::Session(id.clone()), log.stamp);
        let described = Log { place, mark, is_current: stamp.is_some(), is_damaged: false, stamp };
        survey.add_log(described, stage, stamp.map(|it| it.len));
        self.by_id.entry(id).or_default().push(log);
    }

    /// A log has no header if it is damaged, or if the host went on writing after it was removed. Its name has only
    /// the start of the id.
    fn adopt(&mut self, survey: &mut Survey, headless: Vec<ProjectLog>, named: &HashSet<&str>) {
        let by_stem =
            HashMap::<_, _>::from_iter(self.all().map(|(id, log)| ((log.project, log.stem()), id.clone())));
        let typed = self.projects.iter().flat_map(|it| &it.prompts).map(|it| it.owner.clone());
        let random = named.iter().filter(|id| is_uuid(id)).map(|id| Name::from(*id));
        let known = BTreeSet::from_iter(survey.ids().cloned().chain(typed).chain(random));
        for log in headless {
            let (stem, short) = (log.stem(), log.short_id());
            let later = known.range::<str, _>((Bound::Included(&*short), Bound::Unbounded));
            let mut alike = later.take_while(|id| log.shortened(id) == short);
            // Chosen ids often begin alike, so one that has a log of its own proves nothing.
            let is_likely = |id: &&Name| is_uuid(id) || !survey.inventory.sessions.contains_key(*id);
            let only = alike.next().filter(is_likely).filter(|_| alike.next().is_none());
            let own = Name::from(format!("{NAMELESS}{stem}"));
            let id = log.ends.later_id.as_ref().map(|id| self.name_in(log.project, id));
            let id = id.or(by_stem.get(&(log.project, stem)).or(only).cloned());
            let id = id.filter(|_| !named.contains(&*own)).unwrap_or_else(|| {
                self.nameless.push((short, own.clone()));
                own
            });
            if let Some(trace) = survey.trace(&id) {
                trace.note(None, Some(log.used_at()));
                trace.project = self.projects[log.project].path.clone();
            }
            // Before the log or the history that shows whose it is.
            self.add(survey, id, log, Stage::Record);
        }
    }

    /// The last summary, or else the first prompt.
    pub(crate) fn label(&self, id: &str) -> Option<String> {
        let titled =
            self.of(id).iter().filter(|log| log.ends.title.is_some()).max_by_key(|log| log.used_at());
        let prompt = || self.of(id).iter().find_map(|log| log.early(|content| content.prompt.clone()));
        titled.map_or_else(prompt, |log| log.ends.title.clone())
    }

    /// Removes the folders of sub-agents that are left empty, and lists what no step takes.
    pub(crate) fn refine(&self, going: &Going, plan: &mut Plan) {
        for Nest { folder, top, agents, .. } in self.nests.iter().filter(|nest| !nest.has_other_files) {
            let jobs = agents.iter().map(|id| going.job_of(id)).chain(going.job_of(top).map(Some));
            if let Some(jobs) = jobs.collect::<Option<BTreeSet<_>>>().filter(|jobs| !jobs.is_empty()) {
                let action = Action::RemoveTree { last: Vec::new() };
                plan.add(&Vec::from_iter(jobs), Stage::Record, folder, What::Records, action);
            }
        }
        // Only its log shows which entries of the history are its own.
        for job in self.projects.iter().flat_map(|it| &it.prompts).filter_map(|it| going.job_of(&it.owner)) {
            plan.jobs[job].needs_log = true;
        }
        for (job, file) in self.withheld.iter().filter_map(|(id, file)| Some((going.job_of(id)?, file))) {
            plan.keep(&[job], Kept::at(file, Why::Unproven));
        }
        let checkpoints = going.inventory().parts.iter().filter(|part| part.what == What::Checkpoint);
        let with_checkpoint = HashSet::<&Name>::from_iter(checkpoints.filter_map(|it| it.mark.session()));
        let staying = Vec::from_iter(self.nameless.iter().filter(|(_, own)| going.job_of(own).is_none()));
        for (id, &job) in &going.sessions {
            let edited =
                self.of(id).iter().filter(|log| with_checkpoint.contains(id) || log.content().has_edits);
            let stores = edited
                .map(|log| &self.projects[log.project].snapshots)
                .filter(|it| crate::view::may_exist(it));
            stores.for_each(|store| plan.keep(&[job], Kept::at(store, Why::Snapshot)));
            for (short, own) in &staying {
                let alike = self.of(own).iter().filter(|log| log.shortened(without_project(id)) == short);
                alike.for_each(|log| plan.keep(&[job], Kept::at(&log.place, Why::Unproven)));
            }
        }
    }
}
