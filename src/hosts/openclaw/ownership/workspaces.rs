//! Finds the agents' workspaces.

use super::home::{OpenClawHome, Workspace, Workspaces};
use crate::hosts::kit::*;

/// What the host writes in a workspace.
const SIGNS: [&str; 5] = ["memory", "media/inbound", ".openclaw", "DREAMS.md", "MEMORY.md"];

pub(crate) fn find(home: &OpenClawHome) -> Workspaces {
    let (root, mut found) = (&home.roots.root, Workspaces::default());
    let configured = home.config.workspaces();
    for agent in &home.agents {
        let mut candidates =
            if configured.contains_key(agent) { Vec::new() } else { usual_places(home, agent) };
        let named = configured.get(agent).cloned().into_iter().map(|path| (path, true));
        for (path, is_certain) in
            named.chain(home.config.possible_workspaces(agent).into_iter().map(|it| (it, false)))
        {
            // A folder with an agent's name may as well be one of the user's projects.
            let is_wanted = |place: &Place| {
                is_certain || has_any(place, &SIGNS).unwrap_or_else(|_| view::may_exist(place))
            };
            match home.scope.place_of_setting(&path) {
                Some(place) => candidates.extend(Some(place).filter(is_wanted)),
                None => {
                    let outside = path.local().map(|path| root.outside(&path)).filter(view::may_exist);
                    found.outside.extend(outside.filter(is_wanted).map(|place| (agent.clone(), place)));
                }
            }
        }
        for place in candidates.into_iter().map(|place| home.granted_target(place)) {
            match Folder::open(&place) {
                Ok(Some(_)) => found.add(place).agents.push(agent.clone()),
                Ok(None) => {}
                Err(_) => found.outside.push((agent.clone(), place)),
            }
        }
    }
    found.outside.dedup();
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

/// Releases differ in where an agent's workspace is by default.
fn usual_places(home: &OpenClawHome, agent: &str) -> Vec<Place> {
    let root = &home.roots.root;
    let mut places = Vec::from_iter(root.child(format!("workspace-{agent}")));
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
