//! A conversation's entry, wherever it is kept.

use super::address::Delivery;
use super::dialect::Dialect;
use super::key::Key;
use super::route::Route;
use crate::hosts::kit::*;

pub(crate) const TIMES: [&str; 3] = ["updatedAt", "lastInteractionAt", "lastActivityAt"];

/// The ids and files that a record names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub ids: Vec<String>,
    pub files: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Key,
    /// Finds it in its index, under the spelling that it has there.
    pub selector: Selector,
    pub id: Option<String>,
    pub file: Option<String>,
    /// Its history: what it had before a reset, a restore or a compaction.
    pub earlier: Names,
    /// Another conversation's history, which it inherited as a fork.
    pub borrowed: Names,
    pub spawned_by: Option<Key>,
    pub forked_from: Option<Key>,
    /// A thread that began with a copy of its channel has this mark, and no `forked_from`.
    pub is_fork: bool,
    pub title: Option<String>,
    pub updated_at: Option<u64>,
    /// Its `updatedAt` alone.
    pub saved_at: Option<u64>,
    pub is_running: bool,
    /// Each program that ran its turns, with its id for the conversation.
    pub backends: Vec<(String, String)>,
    /// The id of a git checkout that the host manages for it.
    pub worktree: Option<String>,
    /// The chats of channels that it last talked to.
    pub routes: Vec<Route>,
    pub delivery: Option<Delivery>,
    /// The field that has `id`.
    id_field: &'static str,
}

impl Entry {
    /// Fields of the wrong type are ignored, so that a junk entry can still be listed and deleted.
    pub(crate) fn new(selector: Selector, dialect: &Dialect, fields: &Container) -> Self {
        let key = dialect.key(&selector.value);
        let first = |names: &[&str]| names.iter().find_map(|name| fields.text(name));
        let (mut earlier, mut borrowed) = (Names::default(), Names::default());
        let is_own = |owner: Option<String>| owner.is_none_or(|owner| dialect.key(&owner) == key);

        earlier.ids.extend(fields.text("previousSessionId"));
        let family = if is_own(fields.text("usageFamilyKey")) { &mut earlier } else { &mut borrowed };
        family.ids.extend(fields.nested("usageFamilySessionIds").texts());
        for (_, checkpoint) in fields.nested("compactionCheckpoints").containers() {
            let names = if is_own(checkpoint.text("sessionKey")) { &mut earlier } else { &mut borrowed };
            for state in
                [&checkpoint, &checkpoint.nested("preCompaction"), &checkpoint.nested("postCompaction")]
            {
                names.ids.extend(state.text("sessionId"));
                names.files.extend(state.text("sessionFile"));
            }
        }

        Self {
            id: first(&["sessionId", "id"]),
            file: first(&["sessionFile", "file", "fileName", "path"]),
            spawned_by: fields.text("spawnedBy").map(|text| dialect.link(&text)),
            forked_from: fields.text("parentSessionKey").map(|text| dialect.key(&text)),
            is_fork: fields.is_true("forkedFromParent"),
            title: first(&["label", "displayName", "subject"]),
            saved_at: fields.number("updatedAt"),
            backends: backends(fields),
            worktree: fields.nested("worktree").text("id"),
            routes: Route::in_entry(fields),
            delivery: Delivery::in_entry(fields),
            id_field: if fields.text("sessionId").is_some() { "sessionId" } else { "id" },
            updated_at: TIMES.iter().filter_map(|name| fields.number(name)).max(),
            is_running: fields.text("status").as_deref() == Some("running"),
            key,
            selector,
            earlier,
            borrowed,
        }
    }

    /// A selector that spares the key if the host has given it to a new conversation by then.
    pub(crate) fn selector_while_unchanged(&self) -> Selector {
        Selector { holding: self.id.clone().map(|id| (self.id_field, id)), ..self.selector.clone() }
    }
}

fn backends(fields: &Container) -> Vec<(String, String)> {
    let (bindings, ids) = (fields.nested("cliSessionBindings"), fields.nested("cliSessionIds"));
    let bound = bindings.containers().map(|(provider, binding)| (provider, binding.text("sessionId")));
    let named = ids.members().map(|(provider, _)| (provider, ids.text(provider)));
    let host = |provider| match provider {
        "claude-cli" => "claude-code",
        "codex-cli" => "codex",
        "google-gemini-cli" => "gemini-cli",
        other => other,
    };
    let links = bound.chain(named).chain([("claude-cli", fields.text("claudeCliSessionId"))]);
    links.filter_map(|(provider, id)| id.map(|id| (host(provider).to_owned(), id))).collect()
}
