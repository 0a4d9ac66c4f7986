//! How a store spells keys: without the agent's prefix, or as `global`.

use super::key::Key;

/// With `session.scope: "global"`, the key of every agent's main session.
pub(crate) const GLOBAL: &str = "global";

#[derive(Clone)]
pub(crate) struct Dialect {
    /// It owns the keys that have no prefix.
    pub agent: String,
    /// What [`GLOBAL`] means as the key of a record in this store.
    pub own_global: Option<Key>,
    /// What it means where a record names another conversation, which may be any agent's.
    pub linked_global: Option<Key>,
}

impl Dialect {
    pub(crate) fn key(&self, text: &str) -> Key {
        self.read(text, self.own_global.as_ref())
    }

    pub(crate) fn link(&self, text: &str) -> Key {
        self.read(text, self.linked_global.as_ref())
    }

    fn read(&self, text: &str, global: Option<&Key>) -> Key {
        global.filter(|_| text == GLOBAL).cloned().unwrap_or_else(|| Key::stored(text, &self.agent))
    }
}
