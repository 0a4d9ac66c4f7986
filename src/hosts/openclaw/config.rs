//! The few settings of `openclaw.json` that move a conversation's data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::key::is_agent_id;
use super::scope::StoredPath;
use crate::formats::without_bom;
use crate::hosts::{expand, setting};
use crate::limits::{MAX_DEPTH, MAX_RECORD_BYTES};
use crate::path::{Place, Site};
use crate::view::{self, At};

pub(crate) struct Config {
    pub path: PathBuf,
    settings: Value,
    /// What `~` stands for.
    home: Option<PathBuf>,
}

impl Config {
    pub(crate) fn read(site: &Site) -> (Self, view::Result<()>) {
        let root = site.root.path();
        // The root may be another user's.
        let is_in_a_home = [".openclaw", ".clawdbot"].iter().any(|name| site.root.name().starts_with(name));
        let home = if is_in_a_home && !site.is_default_root {
            root.parent().map(PathBuf::from)
        } else {
            super::user_home()
        };
        let chosen = setting("OPENCLAW_CONFIG_PATH")
            .filter(|_| site.is_default_root)
            .and_then(|path| expand(&path, home.clone()));
        let usual = ["openclaw.json", "clawdbot.json"].map(|name| root.join(name));
        let path = chosen
            .or_else(|| usual.iter().find(|path| path.exists()).cloned())
            .unwrap_or_else(|| usual[0].clone());
        let mut config = Self { path, settings: Value::Null, home };
        let read = config.parse().map(|settings| config.settings = settings);
        (config, read)
    }

    /// A config is often a link into a repository of dot files. It is only read, so that link is followed.
    fn parse(&self) -> view::Result<Value> {
        let real = dunce::canonicalize(&self.path).ok();
        let Some(place) = real.and_then(|path| Place::granted(path.parent()?).child(path.file_name()?))
        else {
            return Ok(Value::Null);
        };
        let bytes = view::read(&place, MAX_RECORD_BYTES)?.map(|(bytes, _)| bytes).unwrap_or_default();
        let text = String::from_utf8_lossy(without_bom(&bytes));
        let depths = text.bytes().scan(0_usize, |depth, byte| {
            *depth = (*depth + usize::from(matches!(byte, b'{' | b'[')))
                .saturating_sub(matches!(byte, b'}' | b']').into());
            Some(*depth)
        });
        match depths.max() {
            _ if text.trim().is_empty() => Ok(Value::Null),
            Some(depth) if depth > MAX_DEPTH => {
                Err(format!("it nests deeper than the limit of {MAX_DEPTH}")).at(&place)
            }
            _ => json5::from_str(&text).at(&place),
        }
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

    /// What follows the agent in the key of its main session.
    pub(crate) fn main_key(&self) -> String {
        self.settings["session"]["mainKey"].as_str().map_or("main".into(), |key| key.trim().to_lowercase())
    }

    pub(crate) fn index(&self, agent: &str) -> Option<StoredPath> {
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

    fn path_in(&self, setting: &Value, agent: &str) -> Option<StoredPath> {
        let path =
            setting.as_str().map(str::trim).filter(|path| !path.is_empty())?.replace("{agentId}", agent);
        StoredPath::absolute(&path).or_else(|| Some(StoredPath::of(&expand(&path, self.home.clone())?)))
    }
}
