//! Where Gemini CLI keeps what.

use super::{histories, log};
use crate::hosts::kit::*;

/// Folders that all of a project's conversations share. Any of these names can be an id too.
const SHARED: [&str; 8] =
    ["chats", "logs", "memory", "checkpoints", "tool-outputs", "images", "degraded-blobs", "context_trace"];
/// What the host puts in `<project>/<id>`.
const OWN: [&str; 3] = ["tracker", "plans", "tasks"];
/// A folder, and what comes before the id in a name there.
const SIDES: [(&str, &str, What); 3] = [
    ("logs", "session-", What::Log),
    ("degraded-blobs", "session-", What::Attachment),
    ("context_trace", "", What::Trajectory),
];

pub(super) struct GeminiHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    pub logs: ProjectLogs,
}

impl<'a> GeminiHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked, context: &Context) -> Self {
        let mut home = Self { roots, survey: Survey::default(), logs: ProjectLogs::default() };
        let tmp = view::within_reach(roots, roots.root.at("tmp"));
        home.logs.programs = programs("gemini", "@google/gemini-cli");
        // `bin` and `background-processes` are no projects, and have nothing that is taken for a project's.
        home.survey.folders(&tmp).into_iter().for_each(|folder| home.add_project(folder));
        let hidden = home.logs.read(&mut home.survey, &log::FORMAT, (asked, context));
        (0..home.logs.projects.len()).for_each(|project| home.add_side_files(project));
        home.add_loose_files(&tmp);
        home.logs.add_files(&mut home.survey, asked);
        home.survey.finish(asked, hidden.as_ref());
        home
    }

    fn add_project(&mut self, folder: Place) {
        let (survey, commands, mut prompts) = (&mut self.survey, folder.at("shell_history"), Vec::new());
        for (file, _) in
            survey.entries(&folder).iter().filter(|it| histories::is_prompt_history(&it.0.name()))
        {
            prompts.extend(histories::prompts(file, &survey.bytes(file).unwrap_or_default()));
        }
        let is_log = |name: &str| name.starts_with("session-") && name.contains(".json");
        let (logs, others): (Vec<_>, Vec<_>) =
            survey.entries(&folder.at("chats")).into_iter().partition(|it| is_log(&it.0.name()));
        self.logs.projects.push(ProjectFolder {
            path: survey
                .bytes(&folder.at(".project_root"))
                .map(|it| String::from_utf8_lossy(&it).trim().into()),
            logs: logs.into_iter().map(|(log, _)| log).collect(),
            nests: others.into_iter().filter(|it| it.1 != FileKind::File).map(|it| it.0).collect(),
            prompts,
            commands: (commands.clone(), survey.bytes(&commands).unwrap_or_default()),
            snapshots: self.roots.root.at("history").listed(&*folder.name()).at(".git"),
            folder,
        });
    }

    fn add_side_files(&mut self, project: usize) {
        let top = self.logs.projects[project].folder.clone();
        for (folder, start, what) in SIDES {
            for (id, entry) in self.survey.named(&top.at(folder), start) {
                self.survey.add(&self.logs.name_in(project, &id), entry, what, Alone::Remains);
            }
        }
        for (place, kind) in self.survey.entries(&top) {
            let name = place.name().into_owned();
            if name.ends_with(".json")
                && ["checkpoint-", "bug-report-history-"].iter().any(|it| name.starts_with(it))
            {
                self.logs.saved.push(histories::saved(place, Some(project)));
            } else if kind != FileKind::File && is_plain_id(&name) {
                self.add_own_folder(&self.logs.name_in(project, &name), (place, kind));
            }
        }
        for file in self.survey.entries_of(&top.at("checkpoints"), FileKind::File) {
            let opened = self.survey.or_gap(view::open(&file));
            let end = opened.map(|it| it.piece(it.stamp.len.saturating_sub(1024), 1024)).unwrap_or_default();
            let prompt = json::last_text(&end, "", "messageId").unwrap_or_default();
            match prompt.split_once("########").filter(|(id, _)| is_plain_id(id)) {
                Some((id, _)) => {
                    _ = self.survey.add(
                        &self.logs.name_in(project, id),
                        (file, FileKind::File),
                        What::Checkpoint,
                        Alone::Remains,
                    )
                }
                None => self.logs.saved.push(histories::saved(file, Some(project))),
            }
        }
        for folder in self.survey.folders(&top.at("tool-outputs")) {
            let id = folder.name().strip_prefix("session-").map(|id| self.logs.name_in(project, id));
            self.logs.outputs.extend(id.map(|id| (id, folder)));
        }
    }

    /// Any name but a UUID could also be that of a folder that the host shares, now or in a later release.
    fn add_own_folder(&mut self, id: &str, folder: (Place, FileKind)) {
        let is_alive = self.survey.inventory.is_alive(id);
        let mut inside = if is_uuid(id) { Vec::new() } else { self.survey.entries(&folder.0) };
        let has_others = inside.extract_if(.., |it| !OWN.contains(&&*it.0.name())).count() > 0;
        if SHARED.contains(&without_project(id)) || has_others {
            inside.retain(|it| is_alive && self.logs.of(&it.0.name()).is_empty());
        } else if is_uuid(id) || is_alive || !inside.is_empty() {
            inside = vec![folder];
        }
        for entry in inside {
            let is_empty = !is_alive && view::files_under(&entry.0, |_| true).is_empty();
            self.survey.add(id, entry, What::Records, if is_empty { Alone::Empty } else { Alone::Remains });
        }
    }

    fn add_loose_files(&mut self, tmp: &Place) {
        let is_report =
            |it: &DirEntry| it.text().starts_with("gemini-client-error-") && it.kind == FileKind::File;
        let reports =
            self.roots.temp_dirs.iter().flat_map(|it| view::places_in(it, is_report).unwrap_or_default());
        self.logs.saved.extend(reports.map(|report| histories::saved(report, None)));
        let images = self.logs.projects.iter().map(|project| project.folder.at("images"));
        for folder in images.chain([tmp.at("background-processes")]) {
            for file in self.survey.entries_of(&folder, FileKind::File) {
                let name = file.name().into_owned();
                let item = match name.strip_prefix("background-").and_then(|it| it.strip_suffix(".log")) {
                    Some(pid) => Attachment::file(file, format!("(PID: {pid})"), What::Log, GoesIf::Carried),
                    None if name.starts_with("clipboard-") => {
                        let image =
                            Attachment::file(file, name.clone(), What::Attachment, GoesIf::SentByUser);
                        Attachment { links: image.names.clone(), ..image }
                    }
                    None => continue,
                };
                self.logs.strays.push((format!("file:{name}").into(), item));
            }
        }
    }
}
