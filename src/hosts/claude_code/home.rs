//! Reads a home, and makes the inventory of it.

use super::layout;
use super::projects::Projects;
use crate::hosts::kit::*;
use crate::view::{Life, Marker};

pub(super) struct ClaudeHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    pub projects: Projects,
    /// Which process has which session open.
    pub markers: view::Result<Vec<Marker>>,
    pub attachments: Vec<(Name, Attachment)>,
}

impl<'a> ClaudeHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked) -> Self {
        let (root, mut survey) = (&roots.root, Survey::default());
        let projects = Projects::read(roots, asked, &mut survey);
        let markers = layout::MARKER.read(&root.at(layout::MARKERS));
        let mut home = Self { roots, survey, projects, markers, attachments: Vec::new() };
        home.read_history_and_pastes();
        home.read_side_files();
        home.read_jobs();
        home.read_plans();
        let transcripts =
            home.projects.transcripts.values().flatten().filter(|_| matches!(asked, Asked::List));
        let slugs = HashSet::<_>::from_iter(
            transcripts.filter_map(|it| it.end(&mut OpenFolders::default()).slug.as_ref()),
        );
        home.survey
            .add_strays(asked, &mut home.attachments, |item| item.names.iter().any(|it| slugs.contains(it)));
        home.survey.finish(asked, home.projects.hidden.as_ref());
        if home.projects.hidden.is_some() {
            home.attachments
                .iter_mut()
                .filter(|(_, it)| !it.links.is_empty())
                .for_each(|(_, it)| it.used_elsewhere = Some(None));
        }
        home
    }

    fn read_history_and_pastes(&mut self) {
        let (root, mut pasted_by) = (&self.roots.root, HashMap::<String, Vec<Name>>::new());
        // Taken first: the host writes the file again for an equal paste, and only then the line that names it.
        let pastes = self.survey.entries(&root.at("paste-cache")).into_iter();
        let pastes = Vec::from_iter(
            pastes.filter_map(|(file, _)| Some((self.survey.or_gap(view::touch(&file))?, file))),
        );
        let gaps = self.survey.inventory.gaps.len();
        self.survey.add_lines(root, &layout::HISTORY, |survey, id, line| {
            for hash in
                line.nested("pastedContents").containers().filter_map(|(_, it)| it.text("contentHash"))
            {
                pasted_by.entry(hash).or_default().push(id.into());
            }
            if let Some(trace) = survey.trace(id) {
                trace.note(line.text("display"), line.number("timestamp"));
                trace.project = line.text("project");
            }
        });
        for (touch, file) in pastes.into_iter().filter(|_| self.survey.inventory.gaps.len() == gaps) {
            let Some(hash) = file.name().strip_suffix(".txt").map(String::from) else { continue };
            let item = Attachment {
                named_by: pasted_by.remove(&hash).unwrap_or_default(),
                touches: vec![(file.clone(), touch)],
                files: vec![file],
                ..Attachment::new(What::Attachment, GoesIf::Carried)
            };
            self.attachments.push((format!("paste:{hash}").into(), item));
        }
    }

    fn read_side_files(&mut self) {
        let (root, survey) = (&self.roots.root, &mut self.survey);
        survey.add_sides(root, layout::SIDES);
        for temp in layout::temp_folders(self.roots) {
            for (project, _) in
                survey.entries(&temp).into_iter().filter(|(_, kind)| *kind == FileKind::Folder)
            {
                survey.add_sides(&project, layout::IN_TEMP_PROJECT);
            }
        }
        let latest = root.at("debug/latest");
        if let Some(id) = view::link_target(&latest).as_deref().and_then(|it| id_in(it, "<id>.txt")) {
            survey.add(id, (latest, FileKind::Link), What::Pointer, Alone::Empty);
        }
        // A kill leaves the marker, with the title in it.
        for marker in self.markers.iter().flatten().filter(|marker| marker.life == Life::Dead) {
            if let Some(id) = marker.session.as_ref().filter(|id| is_uuid(id)) {
                survey.add(id, (marker.place.clone(), FileKind::File), What::Lock, Alone::Doubtful);
            }
        }
    }

    /// Background sessions, under the first eight digits of their ids.
    fn read_jobs(&mut self) {
        const STATE: &str = "state.json";
        let (root, survey, mut owners) = (&self.roots.root, &mut self.survey, HashMap::new());
        let only_one = |survey: &Survey, short: &str| {
            let ids = BTreeSet::from_iter(
                survey.ids().filter(|id| short.len() == 8 && is_uuid(id) && id.starts_with(short)),
            );
            ids.first().filter(|_| ids.len() == 1).map(|id| id.to_string())
        };
        for (folder, kind) in
            survey.entries(&root.at("jobs")).into_iter().filter(|(_, kind)| *kind == FileKind::Folder)
        {
            let (bytes, _) = survey.or_gap(view::read(&folder.at(STATE), MAX_RECORD_BYTES)).unzip();
            let (bytes, short) = (bytes.unwrap_or_default(), folder.name().into_owned());
            let state = Container::head(&bytes);
            let named = state.text("sessionId").filter(|id| is_uuid(id));
            let Some(id) = named.clone().or_else(|| only_one(survey, &short)) else { continue };
            if let Some(trace) = survey.trace(&id) {
                trace.note(state.text("intent"), state.text("updatedAt").and_then(|it| time_ms(&it)));
                trace.project = trace.project.take().or(state.text("cwd"));
            }
            let is_proven = named.is_some() || survey.entries(&folder).is_empty();
            let job = survey.add(&id, (folder, kind), What::Records, Alone::Remains);
            (job.stage, job.removal) =
                (Stage::Record, is_proven.then(|| Action::RemoveTree { last: vec![STATE.into()] }));
            owners.insert(short, id);
        }
        for route in survey.entries(&root.at("daemon/gateway-routed")) {
            if let Some(id) = owners.remove(&*route.0.name()).or_else(|| only_one(survey, &route.0.name())) {
                survey.add(&id, route, What::Pointer, Alone::Empty);
            }
        }
    }

    fn read_plans(&mut self) {
        for (file, _) in self
            .survey
            .entries(&self.roots.root.at("plans"))
            .into_iter()
            .filter(|(_, kind)| *kind == FileKind::File)
        {
            let Some(stem) = file.name().strip_suffix(".md").map(String::from) else { continue };
            let of_agent = stem
                .rsplit_once("-agent-")
                .filter(|(_, id)| id.len() >= 7 && id.bytes().all(|it| it.is_ascii_hexdigit()));
            let slug = of_agent.map_or(&*stem, |(slug, _)| slug);
            let mut item =
                Attachment { files: vec![file], ..Attachment::new(What::Attachment, GoesIf::Carried) };
            match of_agent.filter(|(_, id)| self.survey.inventory.is_alive(id)) {
                Some((_, agent)) => item.named_by.push(agent.into()),
                None => {
                    item.links = ["", " "].map(|space| format!("\"slug\":{space}\"{slug}\"")).into();
                    item.names.push(slug.into());
                }
            }
            self.attachments.push((format!("plan:{stem}").into(), item));
        }
    }

    /// The session whose process runs it.
    pub(super) fn runner<'n>(&'n self, id: &'n str) -> &'n str {
        self.survey.inventory.sessions.get(id).and_then(Session::goes_with).map_or(id, |parent| parent)
    }
}
