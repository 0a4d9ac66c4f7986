//! Reads the projects' folders: transcripts, sub-agents, and what lies beside them.

use std::sync::OnceLock;

use super::layout;
use super::transcript::{End, Start};
use crate::hosts::kit::*;

#[derive(Default)]
pub(super) struct Projects {
    pub transcripts: HashMap<Name, Vec<Transcript>>,
    /// The sessions' folders that have sub-agents, and so are described by their parts. Each with their owners.
    pub opened: Vec<(Place, Vec<Name>)>,
    pub memories: Vec<Place>,
    /// A project that could not be read.
    pub hidden: Option<Unreadable>,
}

pub(super) struct Transcript {
    pub place: Place,
    pub stamp: Option<Stamp>,
    pub start: Start,
    end: OnceLock<End>,
}

/// A file of a session, or of a sub-agent.
struct Found {
    id: Name,
    file: (Place, FileKind),
    what: What,
    is_agents: bool,
    /// If its folder tells.
    parent: Option<Name>,
}

impl Transcript {
    pub(super) fn end(&self, folders: &mut OpenFolders) -> &End {
        let read = || folders.open(&self.place).ok().flatten().map(|it| End::read(&it)).unwrap_or_default();
        self.end.get_or_init(read)
    }
}

impl Projects {
    pub(super) fn read(roots: &Roots, asked: Asked, survey: &mut Survey) -> Self {
        let (mut projects, mut found, gaps) = (Self::default(), Vec::new(), survey.inventory.gaps.len());
        // Only a name that is no session's can mean a sub-agent in any folder.
        let names = asked.request().map(|it| &it.sessions).filter(|it| it.iter().all(|name| is_uuid(name)));
        let names = names.map(|names| HashSet::<&str>::from_iter(names.iter().map(String::as_str)));
        let is_asked = |id: &str| names.as_ref().is_none_or(|names| names.contains(id));
        let mut folders = survey.entries(&view::within_reach(roots, roots.root.at("projects")));
        folders.retain(|(it, kind)| {
            *kind == FileKind::Folder || (*kind == FileKind::Link && view::may_exist(it))
        });
        let folders = BTreeSet::from_iter(folders.into_iter().map(|it| view::within_reach(roots, it.0)));
        let listings = Vec::from_iter(folders.iter().map(|folder| survey.entries(folder)));
        projects.hidden = survey.inventory.gaps.get(gaps).cloned();
        for listing in listings {
            let has_asked = listing.iter().any(|it| id_in(&it.0.name(), "<id>.jsonl").is_some_and(is_asked));
            for file in listing {
                let (name, is_folder) = (file.0.name().into_owned(), file.1 == FileKind::Folder);
                if let Some(id) = id_in(&name, "<id>.jsonl").filter(|_| !is_folder) {
                    found.push(Found::new(id, file, What::Transcript));
                } else if is_uuid(&name) {
                    let parts =
                        (is_folder && is_asked(&name)).then(|| projects.open(&file.0, survey)).flatten();
                    found.extend(parts.unwrap_or_else(|| vec![Found::new(&name, file, What::Records)]));
                } else if let Some(id) = layout::SET_ASIDE.iter().find_map(|pattern| id_in(&name, pattern)) {
                    found.push(Found::new(id, file, What::Archive));
                } else if name == "memory" && (is_folder || has_asked) {
                    projects.memories.push(file.0);
                } else if name == "sessions-index.json" {
                    let index = survey.or_gap(index(file.0));
                    survey.inventory.json_stores.extend(index);
                } else {
                    found.extend(Found::of_agent(&file, None));
                }
            }
        }
        let (logs, others) = found.into_iter().partition(|it| it.what == What::Transcript);
        projects.add_transcripts(logs, matches!(asked, Asked::List), survey);
        others.into_iter().for_each(|it| it.add_as_side_file(survey));
        projects
    }

    /// `None` if the folder has no sub-agent, and so is all its session's.
    fn open(&mut self, folder: &Place, survey: &mut Survey) -> Option<Vec<Found>> {
        let (id, agents) = (Name::from(folder.name()), folder.at("subagents"));
        let own = |file| Found::new(&id, file, What::Records);
        let inner = view::list(&agents).ok()?.into_iter().map(|it| (agents.listed(it.name), it.kind));
        let mut found = Vec::from_iter(inner.map(|it| Found::of_agent(&it, Some(&id)).unwrap_or(own(it))));
        found.iter().find(|it| it.is_agents)?;
        found.extend(survey.entries(folder).into_iter().filter(|(it, _)| *it != agents).map(own));
        self.opened.push((folder.clone(), found.iter().map(|it| it.id.clone()).collect()));
        Some(found)
    }

    fn add_transcripts(&mut self, logs: Vec<Found>, wants_ends: bool, survey: &mut Survey) {
        let read = |it: OpenFile| (Start::read(&it), Some(it.stamp), wants_ends.then(|| End::read(&it)));
        let all =
            parallel::map_with(&logs, |near: &mut OpenFolders, it| Ok(near.open(&it.file.0)?.map(read)));
        for (Found { id, file, is_agents, parent, .. }, read) in logs.into_iter().zip(all) {
            let Some(read) = read.transpose() else { continue };
            let unread = read.as_ref().err().cloned();
            // Only its own delete needs it.
            let (start, stamp, end) = if wants_ends { survey.or_gap(read) } else { read.unwrap_or_default() };
            let parent = parent.or(start.session.as_deref().filter(|_| is_agents).map(Name::from));
            if let Some(parent) = parent.as_ref().filter(|parent| is_anothers(survey, &id, parent)) {
                survey.add(parent, file, What::Transcript, Alone::Remains);
                continue;
            }
            let (session, copies) =
                (survey.living(&id, unread), self.transcripts.entry(id.clone()).or_default());
            if copies.is_empty() {
                session.source =
                    start.forked_from.as_deref().filter(|it| !is_agents && *it != &*id).map(Name::from);
                session.kind =
                    is_agents.then_some(Kind::Subagent).or(session.source.as_ref().map(|_| Kind::Fork));
                session.parent = parent.map(|parent| (parent, Link::Helper));
                (session.project, session.created_at) = (start.cwd.clone(), start.created_at);
            }
            let stage = if is_agents { Stage::Text } else { Stage::Listing };
            survey.add_log(Log::of(&id, file.0.clone(), stamp), stage, stamp.map(|it| it.len));
            let end = end.map_or_else(OnceLock::new, OnceLock::from);
            copies.push(Transcript { place: file.0, stamp, start, end });
        }
    }
}

/// Two sessions can each have a sub-agent of one id. The second one's files then count as its parent's own.
fn is_anothers(survey: &Survey, agent: &str, parent: &Name) -> bool {
    survey.inventory.sessions.get(agent).is_some_and(|first| first.goes_with() != Some(parent))
}

impl Found {
    fn new(id: &str, file: (Place, FileKind), what: What) -> Self {
        Self { id: id.into(), file, what, is_agents: false, parent: None }
    }

    /// `agent-<id>.jsonl`, or a file beside that.
    fn of_agent(file: &(Place, FileKind), parent: Option<&Name>) -> Option<Self> {
        let name = file.0.name();
        let (id, ending) = name.strip_prefix("agent-")?.split_once('.')?;
        let what = if ending == "jsonl" { What::Transcript } else { What::Records };
        let found = Self { is_agents: true, parent: parent.cloned(), ..Self::new(id, file.clone(), what) };
        (!id.is_empty() && !is_uuid(id)).then_some(found)
    }

    fn add_as_side_file(self, survey: &mut Survey) {
        let Self { id, file, what, parent, .. } = self;
        if what == What::Archive {
            survey.inventory.logs.push(Log { is_current: false, ..Log::of(&id, file.0.clone(), None) });
        }
        let id = parent.clone().filter(|parent| is_anothers(survey, &id, parent)).unwrap_or(id);
        survey.add(&id, file, what, Alone::Remains);
        if let Some(parent) = parent.filter(|parent| *parent != id) {
            survey.inventory.sessions.entry(id).or_default().parent = Some((parent, Link::Helper));
        }
    }
}

/// Early 2.1 releases have each session's first prompt and summary in here.
fn index(place: Place) -> view::Result<Option<JsonStore>> {
    let (within, by) = (&["entries"], By::Field("sessionId"));
    let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { return Ok(None) };
    let ids = Container::document(&bytes).at(&place)?.values(within, by);
    let members = ids.iter().map(|id| (Name::from(&**id), Selector::new(within, by, id))).collect();
    Ok(Some(JsonStore::new(place, What::Index, Stage::Record, members)))
}
