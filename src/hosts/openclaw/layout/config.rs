//! The few settings of `openclaw.json` that move a conversation's data.

use serde_json::Value;

use super::config_file;
use super::dialect::GLOBAL;
use super::key::{Key, is_agent_id};
use super::scope::StoredPath;
use super::variables::{self, Variables};
use crate::hosts::kit::*;

pub(crate) fn user_home() -> Option<PathBuf> {
    let system = setting("HOME").or_else(|| setting("USERPROFILE")).and_then(|home| expand(&home, None));
    let system = system.or_else(std::env::home_dir);
    setting("OPENCLAW_HOME").map_or(system.clone(), |home| expand(&home, system))
}

/// Whether `session.store` names a database, and no index.
pub(crate) fn is_database(store: &StoredPath) -> bool {
    store.name().ends_with(".sqlite")
}

pub(crate) struct Config {
    pub path: PathBuf,
    /// Why a workspace or a memory index cannot be found.
    pub gap: Option<Unreadable>,
    settings: Value,
    /// What `~` stands for.
    home: Option<PathBuf>,
    /// Where the environment or a profile puts the default agent's workspace.
    implied_workspaces: Vec<PathBuf>,
}

impl Config {
    pub(crate) fn read(roots: &Roots) -> (Self, view::Result<()>) {
        let root = roots.root.path();
        // The root may be another user's.
        let is_in_a_home = [".openclaw", ".clawdbot"].iter().any(|name| roots.root.name().starts_with(name));
        let home = if is_in_a_home && !roots.is_default_root {
            root.parent().map(PathBuf::from)
        } else {
            user_home()
        };
        let chosen = setting("OPENCLAW_CONFIG_PATH")
            .filter(|_| roots.is_default_root)
            .and_then(|path| expand(&path, home.clone()));
        let usual = ["openclaw.json", "clawdbot.json"].map(|name| root.join(name));
        let path = chosen
            .or_else(|| usual.iter().find(|path| view::may_exist(&roots.root.outside(path))).cloned())
            .unwrap_or_else(|| usual[0].clone());
        let from_environment = setting("OPENCLAW_WORKSPACE_DIR").and_then(|path| expand(&path, home.clone()));
        let of_profile = roots
            .root
            .name()
            .strip_prefix(".openclaw-")
            .map(|name| root.with_file_name(".openclaw").join(format!("workspace-{name}")));
        let implied_workspaces = from_environment.into_iter().chain(of_profile).collect();
        let mut config = Self { path, gap: None, settings: Value::Null, home, implied_workspaces };
        let read =
            config_file::read(&roots.root.outside(&config.path)).map(|settings| config.settings = settings);
        let read = read.and_then(|()| config.expand_paths(roots, is_in_a_home));
        (config, read)
    }

    /// Fails if that leaves the sessions' own place unknown.
    fn expand_paths(&mut self, roots: &Roots, is_in_a_home: bool) -> view::Result<()> {
        let (file, env) = (roots.root.outside(&self.path), self.settings["env"].clone());
        let mut own = vec![("OPENCLAW_STATE_DIR", roots.root.path())];
        own.extend(
            self.home.clone().filter(|_| is_in_a_home && !roots.is_default_root).map(|it| ("HOME", it)),
        );
        let (mut variables, mut for_sessions) = (None, None);
        for (section, failure) in [("session", &mut for_sessions), ("agents", &mut self.gap)] {
            for path in self.settings.get_mut(section).into_iter().flat_map(variables::paths_in) {
                let variables =
                    variables.get_or_insert_with(|| Variables::read(&roots.root, own.clone(), &env));
                let unset = |name| {
                    Unreadable::new(&file, format!("a path in it needs ${{{name}}}, which is not set"))
                };
                let text = path.take();
                match variables
                    .as_ref()
                    .map_err(Clone::clone)
                    .and_then(|it| it.expand(text.as_str().unwrap_or_default()).map_err(unset))
                {
                    Ok(expanded) => *path = expanded.into(),
                    Err(error) => *failure = Some(error),
                }
            }
        }
        for_sessions.map_or(Ok(()), Err)
    }

    /// Each configured agent's id and settings.
    pub(crate) fn agents(&self) -> Vec<(String, &Value)> {
        let agents = &self.settings["agents"];
        let listed = agents["list"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|agent| Some((agent["id"].as_str()?, agent)));
        let keyed =
            agents["entries"].as_object().into_iter().flatten().map(|(id, agent)| (id.as_str(), agent));
        listed
            .chain(keyed)
            .filter(|(id, _)| is_agent_id(id))
            .map(|(id, agent)| (id.to_ascii_lowercase(), agent))
            .collect()
    }

    pub(crate) fn default_agent(&self) -> String {
        let agents = self.agents();
        let flagged = agents.iter().find(|(_, agent)| agent["default"] == true);
        flagged.or(agents.first()).map_or("main".into(), |(id, _)| id.clone())
    }

    /// Whether the `session-memory` hook is on. In the SQLite generation, naming other hooks leaves it off.
    pub(crate) fn has_memory_hook(&self, in_sqlite: bool) -> bool {
        let (hooks, own) = (&self.settings["hooks"]["internal"], self.memory_hook());
        let names_others = in_sqlite && hooks["entries"].as_object().is_some_and(|all| !all.is_empty());
        let is_wanted = own.is_object() || (hooks["enabled"] == true && !names_others);
        is_wanted && hooks["enabled"] != false && own["enabled"] != false
    }

    /// Whether that hook first sends a note's text to the model, for a name.
    pub(crate) fn model_names_notes(&self) -> bool {
        self.memory_hook()["llmSlug"] == true
    }

    fn memory_hook(&self) -> &Value {
        &self.settings["hooks"]["internal"]["entries"]["session-memory"]
    }

    /// What follows the agent in the key of its main session.
    pub(crate) fn main_key(&self) -> String {
        self.settings["session"]["mainKey"].as_str().map_or("main".into(), |key| key.trim().to_lowercase())
    }

    /// An agent's main session, if the host stores that as `global`.
    pub(crate) fn global_of(&self, agent: &str) -> Option<Key> {
        let is_global = self.settings["session"]["scope"] == GLOBAL;
        is_global.then(|| Key::parse(&format!("agent:{agent}:{}", self.main_key()))).flatten()
    }

    pub(crate) fn store(&self, agent: &str) -> Option<StoredPath> {
        self.path_in(&self.settings["session"]["store"], agent)
    }

    pub(crate) fn memory_index(&self, agent: &str) -> Option<StoredPath> {
        let own = self.agents().into_iter().find(|(id, _)| id == agent).map(|(_, settings)| settings);
        let mut candidates = own.into_iter().chain([&self.settings["agents"]["defaults"]]);
        candidates.find_map(|settings| self.path_in(&settings["memorySearch"]["store"]["path"], agent))
    }

    /// The workspaces that it names, by agent.
    pub(crate) fn workspaces(&self) -> BTreeMap<String, StoredPath> {
        let fallback = (self.default_agent(), &self.settings["agents"]["defaults"]);
        let named = std::iter::once(fallback).chain(self.agents());
        named
            .filter_map(|(id, settings)| Some((id.clone(), self.path_in(&settings["workspace"], &id)?)))
            .collect()
    }

    /// Where else some release may have put this agent's workspace.
    pub(crate) fn possible_workspaces(&self, agent: &str) -> Vec<StoredPath> {
        let shared = self.path_in(&self.settings["agents"]["defaults"]["workspace"], agent);
        let bases = shared.into_iter().chain(self.workspaces().remove(&self.default_agent()));
        let implied = self.implied_workspaces.iter().filter(|_| agent == self.default_agent());
        bases.map(|base| base.join(agent)).chain(implied.map(|path| StoredPath::of(path))).collect()
    }

    fn path_in(&self, setting: &Value, agent: &str) -> Option<StoredPath> {
        let path =
            setting.as_str().map(str::trim).filter(|path| !path.is_empty())?.replace("{agentId}", agent);
        StoredPath::absolute(&path).or_else(|| Some(StoredPath::of(&expand(&path, self.home.clone())?)))
    }
}
