//! Reads the projects' folders: transcripts, sub-agents, and what lies beside them.

use std::sync::OnceLock;

use super::layout;
use super::transcript::{End, Start};
use crate::hosts::kit::*;

#[derive(Default)]
pub(super) struct Projects {
    pub transcripts: HashMap<Name, Vec<Transcript>>,
    /// The sessions' folders that have sub-agents. Each is described by its parts, which have several owners.
    pub opened: Vec<(Name, Place)>,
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
    role: Role,
}

#[derive(PartialEq)]
enum Role {
    Transcript,
    /// With its parent, if its folder tells.
    Agent(Option<Name>),
    Beside(Option<Name>, What),
}

impl Transcript {
    pub(super) fn end(&self, folders: &mut OpenFolders) -> &End {
        self.end.get_or_init(|| {
            folders.open(&self.place).ok().flatten().map(|it| End::read(&it)).unwrap_or_default()
        })
    }
}

impl Projects {
    pub(super) fn read(roots: &Roots, asked: Asked, survey: &mut Survey) -> Self {
        let (mut projects, mut found, gaps) = (Self::default(), Vec::new(), survey.inventory.gaps.len());
        let names = asked
            .request()
            .map(|request| HashSet::<&str>::from_iter(request.sessions.iter().map(|it| &**it)));
        // Only a name that is no session's can mean a sub-agent in any folder.
        let names = names.filter(|names| names.iter().all(|name| is_uuid(name)));
        let is_asked = |id: &str| names.as_ref().is_none_or(|names| names.contains(id));
        let folders = survey.entries(&view::within_reach(roots, roots.root.at("projects"))).into_iter();
        let folders = folders.filter(|(it, kind)| {
            *kind == FileKind::Folder || (*kind == FileKind::Link && view::may_exist(it))
        });
        let folders = BTreeSet::from_iter(folders.map(|(folder, _)| view::within_reach(roots, folder)));
        let listings = Vec::from_iter(folders.iter().map(|folder| survey.entries(folder)));
        projects.hidden = survey.inventory.gaps.get(gaps).cloned();
        for listing in listings {
            let has_asked =
                listing.iter().any(|(it, _)| id_in(&it.name(), "<id>.jsonl").is_some_and(is_asked));
            for (place, kind) in listing {
                let name = place.name().into_owned();
                if let Some(id) = id_in(&name, "<id>.jsonl").filter(|_| kind != FileKind::Folder) {
                    found.push(Found { id: id.into(), file: (place, kind), role: Role::Transcript });
                } else if is_uuid(&name)
                    && !(kind == FileKind::Folder
                        && is_asked(&name)
                        && projects.open(&place, survey, &mut found))
                {
                    found.push(Found {
                        id: name.into(),
                        file: (place, kind),
                        role: Role::Beside(None, What::Records),
                    });
                } else if let Some(id) = layout::SET_ASIDE.iter().find_map(|pattern| id_in(&name, pattern)) {
                    found.push(Found {
                        id: id.into(),
                        file: (place, kind),
                        role: Role::Beside(None, What::Archive),
                    });
                } else if let Some(agent) = Found::of_agent((place.clone(), kind), None) {
                    found.push(agent);
                } else if name == "memory" && (kind == FileKind::Folder || has_asked) {
                    projects.memories.push(place);
                } else if name == "sessions-index.json" {
                    let index = survey.or_gap(index(place));
                    survey.inventory.json_stores.extend(index);
                }
            }
        }
        projects.describe(found, matches!(asked, Asked::List), survey);
        projects
    }

    /// False if the folder has no sub-agent, and so is all its session's.
    fn open(&mut self, folder: &Place, survey: &mut Survey, found: &mut Vec<Found>) -> bool {
        let (id, agents) = (Name::from(folder.name()), folder.at("subagents"));
        let inner =
            view::list(&agents).unwrap_or_default().into_iter().map(|it| (agents.listed(it.name), it.kind));
        let inner = Vec::from_iter(inner);
        if inner.iter().all(|(file, _)| layout::agent_in(&file.name()).is_none()) {
            return false;
        }
        let own = |file| Found { id: id.clone(), file, role: Role::Beside(None, What::Records) };
        found.extend(survey.entries(folder).into_iter().filter(|(it, _)| *it != agents).map(own));
        found.extend(
            inner
                .into_iter()
                .map(|file| Found::of_agent(file.clone(), Some(&id)).unwrap_or_else(|| own(file))),
        );
        self.opened.push((id, folder.clone()));
        true
    }

    fn describe(&mut self, found: Vec<Found>, wants_ends: bool, survey: &mut Survey) {
        let (logs, others): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| !matches!(it.role, Role::Beside(..)));
        let read = parallel::map_with(&logs, |folders: &mut OpenFolders, Found { file: (place, _), .. }| {
            let read =
                |file: OpenFile| (Start::read(&file), Some(file.stamp), wants_ends.then(|| End::read(&file)));
            Ok(folders.open(place)?.map(read))
        });
        for (Found { id, file: (place, kind), role }, read) in logs.into_iter().zip(read) {
            let obstacle = read.as_ref().err().cloned();
            let (start, stamp, end) = match read {
                Ok(None) => continue,
                // Only its own delete needs it.
                Err(_) if !wants_ends => Default::default(),
                read => survey.or_gap(read).unwrap_or_default(),
            };
            let parent = if let Role::Agent(parent) = &role {
                parent.clone().or(start.session.as_deref().map(Name::from))
            } else {
                None
            };
            if let Some(parent) = parent.as_ref().filter(|parent| is_anothers(survey, &id, parent)) {
                survey.add(parent, (place, kind), What::Transcript, Alone::Remains);
                continue;
            }
            let source = start
                .forked_from
                .as_deref()
                .map(Name::from)
                .filter(|it| role == Role::Transcript && *it != id);
            let session = survey.inventory.sessions.entry(id.clone()).or_insert(Session {
                kind: (role != Role::Transcript)
                    .then_some(Kind::Subagent)
                    .or(source.as_ref().map(|_| Kind::Fork)),
                is_alive: true,
                is_listed: true,
                id: Some(id.to_string()),
                parent: parent.map(|parent| (parent, Link::Helper)),
                source,
                project: start.cwd.clone(),
                created_at: start.created_at,
                ..Session::default()
            });
            session.obstacle = obstacle.map(Into::into).or(session.obstacle.take());
            let stage = if role == Role::Transcript { Stage::Listing } else { Stage::Text };
            let log = Log {
                place: place.clone(),
                mark: Mark::Session(id.clone()),
                is_current: true,
                is_damaged: false,
                stamp,
            };
            survey.add_log(log, stage, stamp.map(|it| it.len));
            let end = end.map_or_else(OnceLock::new, OnceLock::from);
            self.transcripts.entry(id).or_default().push(Transcript { place, stamp, start, end });
        }
        for Found { id, file, role } in others {
            let Role::Beside(parent, what) = role else { continue };
            if what == What::Archive {
                let mark = Mark::Session(id.clone());
                survey.inventory.logs.push(Log {
                    place: file.0.clone(),
                    mark,
                    is_current: false,
                    is_damaged: false,
                    stamp: None,
                });
            }
            let id = parent.clone().filter(|parent| is_anothers(survey, &id, parent)).unwrap_or(id);
            survey.add(&id, file, what, Alone::Remains);
            if let Some(parent) = parent.filter(|parent| *parent != id) {
                survey.inventory.sessions.entry(id).or_default().parent = Some((parent, Link::Helper));
            }
        }
    }
}

/// Two sessions can each have a sub-agent of one id. The second one's files then count as its parent's own.
fn is_anothers(survey: &Survey, agent: &str, parent: &Name) -> bool {
    survey.inventory.sessions.get(agent).is_some_and(|first| first.goes_with() != Some(parent))
}

impl Found {
    fn of_agent(file: (Place, FileKind), parent: Option<&Name>) -> Option<Self> {
        let (name, parent) = (file.0.name().into_owned(), parent.cloned());
        let (id, ending) = layout::agent_in(&name)?;
        let role = if ending == "jsonl" { Role::Agent(parent) } else { Role::Beside(parent, What::Records) };
        Some(Self { id: id.into(), file, role })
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
