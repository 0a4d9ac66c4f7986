//! A reply, with its paths made relative to the home.

use std::path::{Path, PathBuf};

use super::*;

pub struct Reply {
    pub json: Value,
    home: PathBuf,
}

impl std::ops::Deref for Reply {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.json
    }
}

impl Reply {
    pub fn new(text: &str, home: &Path) -> Self {
        let json = serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"));
        Self { json, home: home.into() }
    }

    #[track_caller]
    pub fn assert_ok(&self) -> &Self {
        assert_eq!(self["ok"], true, "{:#}", self.json);
        assert_eq!(self.paths("failed"), NONE);
        self
    }

    #[track_caller]
    pub fn assert_reason(&self, reason: &str) -> &Self {
        assert!(self["ok"] == false && self["reason"] == reason, "expected {reason}: {:#}", self.json);
        assert_ne!(self.message(), "");
        self
    }

    /// What its dry run must have said.
    pub fn as_dry_run(&self) -> Value {
        let mut json = merged(self.json.clone(), json!({"dryRun": true}));
        let results = json.get_mut("results").and_then(Value::as_array_mut);
        results.into_iter().flatten().for_each(|result| result["erased"] = false.into());
        json
    }

    /// Whether each result is erased, in order.
    pub fn erased(&self) -> Vec<bool> {
        self.items("results").iter().map(|result| result["erased"].as_bool().unwrap()).collect()
    }

    /// The places that are kept as `found`, sorted: a path, or `path#table`.
    pub fn found(&self) -> Vec<String> {
        let found = self.items("kept").into_iter().filter(|item| item["why"] == "found");
        distinct(found.map(|item| match item["table"].as_str() {
            Some(table) => format!("{}#{table}", self.path_of(item)),
            None => self.path_of(item),
        }))
    }

    pub fn message(&self) -> &str {
        self["message"].as_str().unwrap_or_default()
    }

    /// The items of a list, whether it is at the top level or in each result.
    pub fn items(&self, list: &str) -> Vec<&Value> {
        let holders = self["results"].as_array().into_iter().flatten().chain([&self.json]);
        holders.filter_map(|holder| holder[list].as_array()).flatten().collect()
    }

    /// One text field of a list's items, sorted and without repeats.
    pub fn field(&self, list: &str, field: &str) -> Vec<String> {
        distinct(self.items(list).iter().filter_map(|item| item[field].as_str().map(String::from)))
    }

    /// The paths in `removed`, `edited`, `kept`, `failed`, `matches` or `unreadable`.
    pub fn paths(&self, list: &str) -> Vec<String> {
        distinct(self.items(list).iter().map(|item| self.path_of(item)))
    }

    pub fn path_of(&self, item: &Value) -> String {
        let path = Path::new(item["path"].as_str().unwrap());
        path.strip_prefix(&self.home).unwrap_or(path).to_str().unwrap().replace('\\', "/")
    }

    /// The item of a `list` reply with this name.
    #[track_caller]
    pub fn session(&self, name: &str) -> &Value {
        let item = self.items("sessions").into_iter().find(|item| item["session"] == name);
        item.unwrap_or_else(|| panic!("{name} is not listed: {:#}", self.json))
    }

    pub fn descendants(&self) -> Vec<String> {
        distinct(self.items("descendants").iter().map(|name| name.as_str().unwrap().into()))
    }

    /// Each result's reason, or `ok`, in order.
    pub fn outcomes(&self) -> Vec<&str> {
        self.items("results").iter().map(|result| result["reason"].as_str().unwrap_or("ok")).collect()
    }

    pub fn warns(&self, code: &str) -> bool {
        self.items("warnings").iter().any(|warning| warning["code"] == code)
    }

    /// The item of `kept` that names `path`, or a folder above it, for one of these reasons.
    #[track_caller]
    pub fn assert_kept(&self, path: &str, whys: &[&str]) -> &Value {
        let covers = |item: &&Value| {
            Path::new(path).starts_with(self.path_of(item)) && whys.iter().any(|why| item["why"] == *why)
        };
        let item = self.items("kept").into_iter().find(covers);
        item.unwrap_or_else(|| panic!("{path} is not kept as {whys:?}: {:#}", self.json))
    }
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
