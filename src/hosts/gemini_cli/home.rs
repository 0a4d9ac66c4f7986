//! Reads a home, and makes the inventory of it.

use super::history::Prompt;
use super::log::{Transcript, is_id, last_field};
use crate::hosts::kit::*;

/// Folders in `tmp` that are no project's.
const NO_PROJECTS: [&str; 2] = ["bin", "background-processes"];
/// Folders that all of a project's conversations share. Any of these names can be an id too.
const SHARED: [&str; 10] = [
    "chats",
    "logs",
    "memory",
    "checkpoints",
    "tool-outputs",
    "images",
    "degraded-blobs",
    "context_trace",
    "plans",
    "tasks",
];
/// What the host puts in `<project>/<id>`.
const OWN: [&str; 3] = ["tracker", "plans", "tasks"];
/// A folder, with what comes before and after the id in a name there.
const SIDES: [(&str, &str, &str, What); 3] = [
    ("logs", "session-", ".jsonl", What::Log),
    ("degraded-blobs", "session-", "", What::Attachment),
    ("context_trace", "", "", What::Trajectory),
];

pub(super) struct GeminiHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    pub projects: Vec<Project>,
    pub logs: HashMap<Name, Vec<Transcript>>,
    /// Logs with no header, which could be of several conversations, and how the id of each begins.
    pub nameless: Vec<(String, Place)>,
    /// Each `chats/<id>`, with the conversations that have something in it.
    pub agent_folders: Vec<(Place, Vec<Name>)>,
    /// Each `tool-outputs/session-<id>`.
    pub output_folders: Vec<(Name, Place)>,
    /// Copies of a history that bear no id, each with its project if it has one.
    pub copies: Vec<(Place, Option<usize>)>,
    pub strays: Vec<(Name, Attachment)>,
    pub programs: Vec<Program>,
}

pub(super) struct Project {
    pub folder: Place,
    /// The user's folder. The oldest releases do not say.
    pub path: Option<String>,
    pub prompts: Vec<Prompt>,
}

impl<'a> GeminiHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked, context: &Context) -> Self {
        let (survey, projects, logs, nameless, agent_folders, output_folders, copies, strays) =
            Default::default();
        let programs = programs(super::running::is_gemini);
        let mut home = Self {
            roots,
            survey,
            projects,
            logs,
            nameless,
            agent_folders,
            output_folders,
            copies,
            strays,
            programs,
        };
        home.read_projects();
        let (headless, hidden) = home.read_chats(asked);
        home.read_prompts();
        let saved = context.intents.iter().flat_map(|it| &it.members).map(|member| &*member.key);
        let requested = asked.request().into_iter().flat_map(|it| &it.sessions).map(String::as_str);
        let named = HashSet::from_iter(saved.chain(requested));
        home.adopt(headless, &named);
        home.link(asked, &named);
        home.attribute_prompts(asked, &named);
        (0..home.projects.len()).for_each(|project| home.read_side_files(project, asked));
        home.read_loose_files();
        home.survey.add_strays(asked, &mut home.strays, |_| false);
        home.survey.finish(asked, hidden.as_ref());
        home
    }

    fn read_projects(&mut self) {
        let tmp = view::within_reach(self.roots, self.roots.root.at("tmp"));
        for folder in self
            .survey
            .folders(&tmp)
            .into_iter()
            .filter(|it| !NO_PROJECTS.contains(&&*it.name()) || view::may_exist(&it.at("chats")))
        {
            let path = self.survey.or_gap(view::head(&folder.at(".project_root"), 1 << 16));
            let path = Some(String::from_utf8_lossy(&path).trim().to_owned()).filter(|path| !path.is_empty());
            self.projects.push(Project { folder, path, prompts: Vec::new() });
        }
    }

    fn read_side_files(&mut self, project: usize, asked: Asked) {
        let top = self.projects[project].folder.clone();
        for (folder, start, end, what) in SIDES {
            for entry in
                self.survey.entries(&top.at(folder)).into_iter().filter(|it| !OWN.contains(&&*it.0.name()))
            {
                let name = entry.0.name().into_owned();
                if let Some(id) =
                    name.strip_prefix(start).and_then(|it| it.strip_suffix(end)).filter(|id| is_id(id))
                {
                    self.survey.add(id, entry, what, Alone::Remains);
                }
            }
        }
        for (place, kind) in self.survey.entries(&top) {
            let name = place.name().into_owned();
            if (name.starts_with("checkpoint-") || name.starts_with("bug-report-history-"))
                && name.ends_with(".json")
            {
                self.copies.push((place, Some(project)));
            } else if kind != FileKind::File && is_id(&name) {
                self.add_own_folder(&name, (place, kind));
            }
        }
        for file in self.survey.all(FileKind::File, &top.at("checkpoints")) {
            let end = self
                .survey
                .or_gap(view::open(&file))
                .map(|it| it.piece(it.stamp.len.saturating_sub(1024), 1024));
            let prompt = last_field(&end.unwrap_or_default(), "", "messageId").unwrap_or_default();
            match prompt.split_once("########").filter(|(id, _)| is_id(id)) {
                Some((id, _)) => {
                    self.survey.add(id, (file, FileKind::File), What::Checkpoint, Alone::Remains).stage =
                        Stage::Record
                }
                None => self.copies.push((file, Some(project))),
            }
        }
        for folder in self.survey.folders(&top.at("tool-outputs")) {
            let Some(id) = folder.name().strip_prefix("session-").map(Name::from) else { continue };
            // A delete takes them one by one, since a fork may name some.
            if !asked.is_change()
                && (self.survey.inventory.is_alive(&id) || !self.is_named_by_a_fork(&folder))
            {
                self.survey.add(&id, (folder.clone(), FileKind::Folder), What::Attachment, Alone::Remains);
            }
            self.output_folders.push((id, folder));
        }
    }

    /// Any name but a UUID could also be that of a folder that the host shares, now or in a later release.
    fn add_own_folder(&mut self, id: &str, folder: (Place, FileKind)) {
        let is_alive = self.survey.inventory.is_alive(id);
        let mut inside = if is_uuid(id) { Vec::new() } else { self.survey.entries(&folder.0) };
        let has_others = inside.extract_if(.., |it| !OWN.contains(&&*it.0.name())).count() > 0;
        if SHARED.contains(&id) || has_others {
            inside.retain(|it| is_alive && !self.logs.contains_key(&*it.0.name()));
        } else if is_uuid(id) || is_alive || !inside.is_empty() {
            inside = vec![folder];
        }
        for entry in inside {
            let is_empty = !is_alive && view::files_under(&entry.0, |_| true).is_empty();
            self.survey.add(id, entry, What::Records, if is_empty { Alone::Empty } else { Alone::Remains });
        }
    }

    pub(super) fn logs_of(&self, id: &str) -> &[Transcript] {
        self.logs.get(id).map_or(&[], Vec::as_slice)
    }
}
