//! Reads a home, and makes the inventory of it.

use super::layout;
use super::projects::{Projects, Transcript};
use crate::hosts::kit::*;
use crate::view::{Life, Marker};

pub(super) struct ClaudeHome<'a> {
    pub roots: &'a Roots,
    pub survey: Survey,
    pub projects: Projects,
    /// Which process has which session open.
    pub markers: view::Result<Vec<Marker>>,
    pub attachments: Vec<(Name, Attachment)>,
    /// The project and the time of each line of the history that has no id, as in 2.0.0.
    pub nameless: BTreeSet<(Option<String>, Option<u64>)>,
}

impl<'a> ClaudeHome<'a> {
    pub(super) fn read(roots: &'a Roots, asked: Asked) -> Self {
        let (root, mut survey) = (&roots.root, Survey::default());
        let projects = Projects::read(roots, asked, &mut survey);
        let markers = layout::MARKER.read(&root.at(layout::MARKERS));
        let (attachments, nameless) = Default::default();
        let mut home = Self { roots, survey, projects, markers, attachments, nameless };
        home.read_history_and_pastes();
        home.read_side_files();
        home.read_jobs();
        home.read_plans();
        let (mut folders, hidden) = (OpenFolders::default(), home.projects.hidden.as_ref());
        let listed = home.projects.transcripts.values().flatten().filter(|_| matches!(asked, Asked::List));
        let slugs = HashSet::<_>::from_iter(listed.filter_map(|it| it.end(&mut folders).slug.as_ref()));
        let is_named =
            |it: &Attachment| it.used_elsewhere.is_some() || it.names.iter().any(|it| slugs.contains(it));
        home.survey.add_strays(asked, &mut home.attachments, is_named);
        home.survey.finish(asked, hidden);
        for (_, plan) in
            home.attachments.iter_mut().filter(|(_, it)| hidden.is_some() && !it.links.is_empty())
        {
            plan.used_elsewhere = Some(None);
        }
        home
    }

    fn read_history_and_pastes(&mut self) {
        let (root, mut pasted_by) = (&self.roots.root, HashMap::<String, Vec<Name>>::new());
        // Taken first: the host writes the file again for an equal paste, and only then the line that names it.
        let pastes = self.survey.entries(&root.at("paste-cache")).into_iter();
        let pastes =
            Vec::from_iter(pastes.filter_map(|(it, _)| Some((self.survey.or_gap(view::touch(&it))?, it))));
        let gaps = self.survey.inventory.gaps.len();
        let mut nobodys = self.survey.add_lines(root, &layout::HISTORY, |survey, id, line| {
            for hash in line.nested("pastedContents").containers().filter_map(|it| it.1.text("contentHash")) {
                pasted_by.entry(hash).or_default().push(id.into());
            }
            survey.note(id, line.text("display"), line.number("timestamp"), line.text("project"));
        });
        let lines = nobodys.iter().map(|line| Container::head(line.as_bytes()));
        self.nameless = lines.map(|it| (it.text("project"), it.number("timestamp"))).collect();
        nobodys.retain(|line| line.contains("contentHash"));
        for (touch, file) in pastes.into_iter().filter(|_| self.survey.inventory.gaps.len() == gaps) {
            let Some(hash) = file.name().strip_suffix(".txt").map(String::from) else { continue };
            let named_by = pasted_by.remove(&hash).unwrap_or_default();
            let used_elsewhere = nobodys.iter().any(|line| line.contains(&hash)).then_some(None);
            let touches = vec![(file.clone(), touch)];
            let item = Attachment { named_by, used_elsewhere, touches, ..carried(file) };
            self.attachments.push((format!("paste:{hash}").into(), item));
        }
    }

    fn read_side_files(&mut self) {
        let (root, survey) = (&self.roots.root, &mut self.survey);
        survey.add_sides(root, layout::SIDES);
        for temp in layout::temp_folders(self.roots) {
            for project in survey.entries_of(&temp, FileKind::Folder) {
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
            let ids =
                BTreeSet::from_iter(survey.ids().filter(|id| id.get(..8) == Some(short) && is_uuid(id)));
            ids.first().filter(|_| ids.len() == 1).map(|id| id.to_string())
        };
        for folder in survey.entries_of(&root.at("jobs"), FileKind::Folder) {
            let read = survey.or_gap(view::read(&folder.at(STATE), MAX_RECORD_BYTES));
            let bytes = read.map(|(bytes, _)| bytes).unwrap_or_default();
            let (state, short) = (Container::head(&bytes), folder.name().into_owned());
            let named = state.text("sessionId").filter(|id| is_uuid(id));
            let Some(id) = named.clone().or_else(|| only_one(survey, &short)) else { continue };
            let time = state.text("updatedAt").and_then(|it| time_ms(&it));
            survey.note(&id, state.text("intent"), time, state.text("cwd"));
            let is_proven = named.is_some() || survey.entries(&folder).is_empty();
            let job = survey.add(&id, (folder, FileKind::Folder), What::Records, Alone::Remains);
            job.removal = is_proven.then(|| Action::RemoveTree { last: vec![STATE.into()] });
            job.stage = Stage::Record;
            owners.insert(short, id);
        }
        for route in survey.entries(&root.at("daemon/gateway-routed")) {
            if let Some(id) = owners.remove(&*route.0.name()).or_else(|| only_one(survey, &route.0.name())) {
                survey.add(&id, route, What::Pointer, Alone::Empty);
            }
        }
    }

    fn read_plans(&mut self) {
        for file in self.survey.entries_of(&self.roots.root.at("plans"), FileKind::File) {
            let Some(stem) = file.name().strip_suffix(".md").map(String::from) else { continue };
            let is_agent = |id: &str| id.len() >= 7 && id.bytes().all(|it| it.is_ascii_hexdigit());
            let (slug, agent) =
                stem.rsplit_once("-agent-").filter(|it| is_agent(it.1)).unwrap_or((&stem, ""));
            // Another session can have a sub-agent of the same id.
            let mut slugs =
                self.transcripts(agent).iter().map(|it| &it.end(&mut OpenFolders::default()).slug);
            let mut item = carried(file);
            if slugs.any(|its| its.as_ref().is_none_or(|its| its == slug)) {
                item.named_by.push(agent.into());
            } else {
                item.links = ["", " "].map(|space| format!("\"slug\":{space}\"{slug}\"")).into();
                item.names.push(slug.into());
            }
            self.attachments.push((format!("plan:{stem}").into(), item));
        }
    }

    pub(super) fn transcripts(&self, id: &str) -> &[Transcript] {
        self.projects.transcripts.get(id).map_or(&[], Vec::as_slice)
    }

    /// The session whose process runs it.
    pub(super) fn runner<'n>(&'n self, id: &'n str) -> &'n str {
        self.survey.inventory.sessions.get(id).and_then(Session::goes_with).map_or(id, |parent| parent)
    }

    pub(super) fn marker(&self, id: &str) -> Option<&Marker> {
        self.markers.iter().flatten().find(|marker| marker.may_hold(self.runner(id)))
    }
}

fn carried(file: Place) -> Attachment {
    Attachment { files: vec![file], ..Attachment::new(What::Attachment, GoesIf::Carried) }
}
