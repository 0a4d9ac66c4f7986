//! An id that the user chose is unique only within a project. Where several have it, each is `<id>@<project>`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{ProjectLog, ProjectLogs};
use crate::formats::{is_plain_id, is_uuid};
use crate::inventory::{Name, Survey};
use crate::wire::{Reason, Refusal};

/// The id in a conversation's name.
pub(crate) fn without_project(name: &str) -> &str {
    name.split_once('@').filter(|(_, project)| is_plain_id(project)).map_or(name, |(id, _)| id)
}

impl ProjectLogs {
    /// The conversation that an id means in this project.
    pub(crate) fn name_in(&self, project: usize, id: &str) -> Name {
        self.namesakes.get(id).and_then(|names| names.get(&project)).cloned().unwrap_or_else(|| id.into())
    }

    /// A name that is asked for still holds when its namesakes are gone.
    pub(super) fn tell_apart<'a>(
        &mut self,
        survey: &mut Survey,
        logs: impl Iterator<Item = &'a ProjectLog>,
        named: &HashSet<&str>,
    ) {
        let mut chosen = BTreeMap::<&Name, BTreeMap<usize, &ProjectLog>>::new();
        for (id, log) in logs.filter_map(|log| Some((log.ends.id.as_ref().filter(|id| !is_uuid(id))?, log))) {
            chosen.entry(id).or_default().entry(log.project).or_insert(log);
        }
        for (id, logs) in chosen {
            let name = |log: &ProjectLog| {
                let key = log.ends.project_key.chars().filter(char::is_ascii_alphanumeric).take(8);
                Name::from(format!("{id}@{}", String::from_iter(key)))
            };
            let names = BTreeSet::from_iter(logs.values().map(|log| name(log)));
            // A copy in another project began when its original did.
            let starts = BTreeSet::from_iter(logs.values().map(|log| log.ends.started_at));
            let are_several = names.len() > 1 && starts.len() > 1;
            if are_several {
                let names = Vec::from_iter(names.iter().map(|it| &**it)).join(" or ");
                let message = format!("Several projects have a conversation {id}. Name one: {names}.");
                let session = survey.inventory.sessions.entry(id.clone()).or_default();
                session.obstacle = Some(Refusal::new(Reason::InvalidId, message));
            }
            if are_several || (!named.contains(&**id) && names.iter().any(|it| named.contains(&**it))) {
                self.namesakes.insert(id.clone(), logs.iter().map(|(&at, log)| (at, name(log))).collect());
            }
        }
    }
}
