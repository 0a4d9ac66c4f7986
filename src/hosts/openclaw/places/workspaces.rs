//! The agents' workspaces, where the host keeps notes, dreams and staged attachments among the user's files.

use std::path::PathBuf;

use crate::hosts::openclaw::home::Home;
use crate::path::Place;
use crate::view::{self, FileKind, Folder};

pub(crate) struct Workspace {
    pub place: Place,
    /// The agents whose memory index covers it.
    pub agents: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Workspaces {
    pub inside: Vec<Workspace>,
    /// Those that exist where we may not change them, each with its agent.
    pub outside: Vec<(String, PathBuf)>,
}

pub(crate) fn find(home: &Home) -> Workspaces {
    let (root, mut found) = (&home.site.root, Workspaces::default());
    let configured = home.config.workspaces();
    let is_folder = |place: &Place| matches!(Folder::open(place), Ok(Some(_)));
    let base = configured.get(&home.default_agent).and_then(|path| home.scope.place_of_setting(path));
    for agent in &home.agents {
        let candidates = match configured.get(agent) {
            Some(path) => match home.scope.place_of_setting(path) {
                Some(place) => vec![place],
                None => {
                    found
                        .outside
                        .extend(path.local().filter(|path| path.exists()).map(|path| (agent.clone(), path)));
                    Vec::new()
                }
            },
            // Releases differ in where an agent's workspace is by default.
            None => {
                let nested = base
                    .as_ref()
                    .and_then(|base| base.child(agent))
                    .filter(|nested| is_folder(&nested.at("memory")));
                let own: Vec<Place> = root
                    .child(format!("workspace-{agent}"))
                    .into_iter()
                    .chain(nested)
                    .filter(|place| place.path().exists())
                    .collect();
                if own.is_empty() || *agent == home.default_agent {
                    own.into_iter().chain([root.at("workspace")]).collect()
                } else {
                    own
                }
            }
        };
        for place in candidates.into_iter().map(|place| home.granted_target(place)) {
            match Folder::open(&place) {
                Ok(Some(_)) => found.add(place).agents.push(agent.clone()),
                Ok(None) => {}
                Err(_) => found.outside.push((agent.clone(), place.path())),
            }
        }
    }
    // One whose agent is gone, or that a copied home's config no longer points to.
    for entry in
        view::list(root).unwrap_or_default().into_iter().filter(|entry| entry.kind == FileKind::Folder)
    {
        if entry.text() == "workspace" || entry.text().starts_with("workspace-") {
            let workspace = found.add(root.listed(&entry.name));
            if workspace.agents.is_empty() {
                workspace
                    .agents
                    .push(entry.text().strip_prefix("workspace-").unwrap_or(&home.default_agent).into());
            }
        }
    }
    found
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
