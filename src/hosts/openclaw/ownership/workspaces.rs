//! Finds the agents' workspaces.

use super::home::{OpenClawHome, Workspace, Workspaces};
use crate::hosts::kit::*;

pub(crate) fn find(home: &OpenClawHome) -> Workspaces {
    let (root, mut found) = (&home.roots.root, Workspaces::default());
    let configured = home.config.workspaces();
    let base = configured.get(&home.default_agent).and_then(|path| home.scope.place_of_setting(path));
    for agent in &home.agents {
        let candidates = match configured.get(agent) {
            Some(path) => {
                let place = home.scope.place_of_setting(path);
                if place.is_none()
                    && let Some(outside) =
                        path.local().map(|path| root.outside(&path)).filter(view::may_exist)
                {
                    found.outside.push((agent.clone(), outside));
                }
                Vec::from_iter(place)
            }
            None => usual_places(home, agent, base.as_ref()),
        };
        for place in candidates.into_iter().map(|place| home.granted_target(place)) {
            match Folder::open(&place) {
                Ok(Some(_)) => found.add(place).agents.push(agent.clone()),
                Ok(None) => {}
                Err(_) => found.outside.push((agent.clone(), place)),
            }
        }
    }
    // One whose agent is gone, or that a copied home's config no longer points to.
    for folder in view::places_in(root, |entry| entry.kind == FileKind::Folder).unwrap_or_default() {
        let agent = match folder.name().strip_prefix("workspace-") {
            Some(agent) => agent.to_owned(),
            None if folder.name() == "workspace" => home.default_agent.clone(),
            None => continue,
        };
        let workspace = found.add(folder);
        if workspace.agents.is_empty() {
            workspace.agents.push(agent);
        }
    }
    found
}

/// Releases differ in where an agent's workspace is by default. `base` is the default agent's, if the config sets it.
fn usual_places(home: &OpenClawHome, agent: &str, base: Option<&Place>) -> Vec<Place> {
    let root = &home.roots.root;
    let has_memory = |workspace: &Place| matches!(Folder::open(&workspace.at("memory")), Ok(Some(_)));
    let nested = base.and_then(|base| base.child(agent)).filter(has_memory);
    let mut places = Vec::from_iter(root.child(format!("workspace-{agent}")).into_iter().chain(nested));
    places.retain(view::may_exist);
    if places.is_empty() || agent == home.default_agent {
        places.push(root.at("workspace"));
    }
    places
}

impl Workspaces {
    fn add(&mut self, place: Place) -> &mut Workspace {
        let at = self.inside.iter().position(|known| known.place == place).unwrap_or_else(|| {
            self.inside.push(Workspace { place, agents: Vec::new() });
            self.inside.len() - 1
        });
        &mut self.inside[at]
    }
}
