//! `${NAME}` in the config's paths.

use serde_json::Value;

use crate::hosts::kit::*;

/// The settings that are paths to a conversation's data.
const PATHS: [&str; 3] = ["store", "workspace", "path"];

/// What the host adds to its environment, where that lacks the name.
pub(super) struct Variables {
    /// These describe the home that was asked for, which may not be the environment's.
    own: Vec<(&'static str, PathBuf)>,
    fallbacks: HashMap<String, String>,
}

impl Variables {
    pub(super) fn read(root: &Place, own: Vec<(&'static str, PathBuf)>, env: &Value) -> view::Result<Self> {
        let members = [&env["vars"], env].into_iter().filter_map(Value::as_object).flatten();
        let mut fallbacks =
            HashMap::from_iter(members.filter_map(|(name, it)| Some((name.clone(), it.as_str()?.into()))));
        if let Some(file) = view::followed(&root.outside(&root.path().join(".env")))?
            && let Some((bytes, _)) = view::read(&file, MAX_RECORD_BYTES)?
        {
            fallbacks.extend(String::from_utf8_lossy(without_bom(&bytes)).lines().filter_map(assignment));
        }
        Ok(Self { own, fallbacks })
    }

    fn get(&self, name: &str) -> Option<String> {
        let own =
            self.own.iter().find(|(it, _)| *it == name).map(|(_, path)| path.to_string_lossy().into_owned());
        let fallback = || self.fallbacks.get(name).filter(|it| !it.is_empty() && !it.contains("${")).cloned();
        own.or_else(|| setting(name)).or_else(fallback)
    }

    /// `$${NAME}` stands for itself. The error is a name that has no value.
    pub(super) fn expand(&self, mut text: &str) -> Result<String, String> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        };
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once("${") {
            let (name, rest) = after.split_once('}').filter(|(name, _)| is_name(name)).unwrap_or(("", after));
            expanded += before;
            expanded += &match name {
                "" => "${".into(),
                _ if before.ends_with('$') => format!("{{{name}}}"),
                _ => self.get(name).ok_or(name)?,
            };
            text = rest;
        }
        Ok(expanded + text)
    }
}

/// Each path in `settings` that names a variable.
pub(super) fn paths_in(settings: &mut Value) -> Vec<&mut Value> {
    let is_path = |name: &str, value: &Value| {
        PATHS.contains(&name) && value.as_str().is_some_and(|it| it.contains("${"))
    };
    match settings {
        Value::Array(items) => items.iter_mut().flat_map(paths_in).collect(),
        Value::Object(members) => members
            .iter_mut()
            .flat_map(|(name, it)| if is_path(name, it) { vec![it] } else { paths_in(it) })
            .collect(),
        _ => Vec::new(),
    }
}

/// One line of `.env`.
fn assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    let value = value.trim();
    let quoted = ['"', '\'', '`'].into_iter().find_map(|quote| value.strip_prefix(quote)?.split_once(quote));
    let value = quoted.or_else(|| value.split_once('#')).map_or(value, |(value, _)| value.trim());
    Some((name.trim().into(), value.into()))
}
