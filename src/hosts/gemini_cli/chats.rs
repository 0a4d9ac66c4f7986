//! Finds the logs, and says whose each is. A log's name has only the first eight characters of the id.

use super::home::GeminiHome;
use super::log::{Transcript, is_id, last_field};
use crate::hosts::kit::*;

/// A log's name without its endings. Its damaged and unfinished copies have the same.
fn stem(place: &Place) -> String {
    place.name().split('.').next().unwrap_or_default().into()
}

/// What follows the time in `session-<time>-<id8>`. A counter may come first.
fn short_id(stem: &str) -> &str {
    let rest = stem.strip_prefix("session-").unwrap_or(stem);
    let time = if rest.get(4..5) == Some("-") { 16 } else { rest.find('-').unwrap_or(0) };
    let rest = rest.get(time + 1..).unwrap_or_default();
    rest.get(rest.len().saturating_sub(8)..).unwrap_or_default()
}

impl GeminiHome<'_> {
    /// Gives the logs that have no header, and a folder of logs that could not be read.
    pub(super) fn read_chats(&mut self, asked: Asked) -> (Vec<Transcript>, Option<Unreadable>) {
        let (mut files, mut headless) = (Vec::new(), Vec::new());
        for (project, chats) in self.projects.iter().map(|it| it.folder.at("chats")).enumerate() {
            for (place, kind) in self.survey.entries(&chats) {
                if place.name().starts_with("session-") && place.name().contains(".json") {
                    files.push((place, project, None));
                } else if kind != FileKind::File && is_id(&place.name()) {
                    let (at, inside) = (self.agent_folders.len(), self.survey.entries(&place));
                    files.extend(inside.into_iter().map(|(file, _)| (file, project, Some(at))));
                    self.agent_folders.push((place.clone(), vec![place.name().into()]));
                }
            }
        }
        let hidden = self.survey.inventory.gaps.first().cloned();
        let read = parallel::map_with(&files, |near: &mut OpenFolders, (place, project, _)| {
            let opened = near.open(place);
            let file = opened.as_ref().ok().and_then(Option::as_ref);
            (Transcript::new(place.clone(), *project, file, matches!(asked, Asked::List)), opened.err())
        });
        for ((place, _, folder), (log, error)) in files.into_iter().zip(read) {
            if log.stamp.is_none() && error.is_none() {
                continue;
            }
            self.survey.inventory.gaps.extend(error);
            let by_name = Some(Name::from(stem(&place))).filter(|id| folder.is_some() && is_id(id));
            let Some(id) = log.id.clone().or(by_name) else {
                headless.extend(folder.is_none().then_some(log));
                folder.inspect(|&at| self.agent_folders[at].1.push("".into()));
                continue;
            };
            let session = self.survey.alive(&id);
            session.project = session.project.take().or(self.projects[log.project].path.clone());
            session.created_at = session.created_at.or(Some(log.started_at));
            if let Some(members) = folder.map(|at| &mut self.agent_folders[at].1).filter(|it| it[0] != id) {
                (session.kind, session.parent) =
                    (Some(Kind::Subagent), Some((members[0].clone(), Link::Helper)));
                members.push(id.clone());
            }
            self.add_log(id, log, if folder.is_some() { Stage::Proof } else { Stage::Listing });
        }
        (headless, hidden)
    }

    fn add_log(&mut self, id: Name, log: Transcript, stage: Stage) {
        let (place, mark, stamp) = (log.place.clone(), Mark::Session(id.clone()), log.stamp);
        let described = Log { place, mark, is_current: stamp.is_some(), is_damaged: false, stamp };
        self.survey.add_log(described, stage, stamp.map(|it| it.len));
        self.logs.entry(id).or_default().push(log);
    }

    /// A log has no header if it is damaged, or if the host went on writing after it was removed.
    pub(super) fn adopt(&mut self, headless: Vec<Transcript>, named: &HashSet<&str>) {
        let some = if headless.is_empty() { 0 } else { usize::MAX };
        let logs = self.logs.iter().take(some).flat_map(|(id, logs)| logs.iter().map(move |log| (log, id)));
        let by_stem = HashMap::<_, _>::from_iter(logs.map(|(log, id)| (stem(&log.place), id.clone())));
        let typed = self.projects.iter().flat_map(|it| &it.prompts).map(|it| &it.owner);
        let known = self.survey.ids().chain(typed).take(some).cloned();
        // A request's id proves nothing by its start, unless that is random.
        let known =
            BTreeSet::from_iter(known.chain(named.iter().filter(|it| is_uuid(it)).map(|it| Name::from(*it))));
        for log in headless {
            let (stem, end) = (stem(&log.place), view::head(&log.place, 1 << 20).unwrap_or_default());
            let (short, own) = (short_id(&stem), Name::from(format!("log:{stem}")));
            let is_like = |id: &&Name| id.get(..8).unwrap_or(id) == short;
            let alike = Vec::from_iter(
                known
                    .range::<str, _>((std::ops::Bound::Included(short), std::ops::Bound::Unbounded))
                    .take_while(is_like)
                    .take(2),
            );
            let by_content =
                last_field(&end, "{\"$set\"", "sessionId").filter(|id| is_id(id)).map(Name::from);
            let id = by_content
                .or(by_stem.get(&stem).cloned())
                .or(alike.first().filter(|_| alike.len() == 1).map(|it| (*it).clone()));
            let id = id.filter(|_| !named.contains(&*own)).unwrap_or_else(|| {
                self.nameless.push((short.into(), log.place.clone()));
                own
            });
            if let Some(trace) = self.survey.trace(&id) {
                trace.note(None, Some(log.used_at));
                trace.project = self.projects[log.project].path.clone();
            }
            // Before the log or the history that shows whose it is.
            self.add_log(id, log, Stage::Record);
        }
    }

    /// Ties forks to their sources, and a nested sub-agent, which lies under the top conversation, to its own parent.
    pub(super) fn link(&mut self, asked: Asked, named: &HashSet<&str>) {
        let all = || self.logs.iter().flat_map(|(id, logs)| logs.iter().map(move |log| (id, log)));
        let imports = Vec::from_iter(all().filter(|(_, log)| log.is_import));
        let by_stem = HashMap::<_, _>::from_iter(
            all().filter(|_| !imports.is_empty()).map(|(id, log)| (stem(&log.place), id)),
        );
        let sessions = &mut self.survey.inventory.sessions;
        for (id, path) in parallel::map(&imports, |(id, log)| (*id, log.said().imported_from.as_deref())) {
            let source = path.and_then(|path| by_stem.get(path.split('.').next()?)).filter(|it| **it != id);
            if let Some(fork) = sessions.get_mut(id) {
                (fork.kind, fork.source) =
                    (Some(Kind::Fork), source.map(|it| (*it).clone()).or(fork.source.take()));
            }
        }
        for agents in self.agent_folders.iter().map(|(_, members)| &members[1..]).filter(|it| it.len() > 1) {
            let is_asked = matches!(asked, Asked::List) || agents.iter().any(|it| named.contains(&**it));
            for (parent, logs) in
                agents.iter().filter(|_| is_asked).filter_map(|id| self.logs.get_key_value(id))
            {
                for child in logs
                    .iter()
                    .flat_map(|log| &log.said().agents)
                    .filter(|it| agents.contains(it) && *it != parent)
                {
                    sessions
                        .entry(child.clone())
                        .and_modify(|it| it.parent = Some((parent.clone(), Link::Helper)));
                }
            }
        }
    }
}
