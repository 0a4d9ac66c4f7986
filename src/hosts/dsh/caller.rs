//! What a caller inside a running DSH knows, and the disk does not show.

use crate::hosts::kit::*;

#[derive(Clone, Copy, Default)]
pub(super) struct Caller<'a> {
    pub edits: &'a [CallerStore],
    pub stores: &'a [HostStore],
    unsent: Option<&'a BTreeMap<String, Vec<String>>>,
}

impl<'a> Caller<'a> {
    pub(super) fn of(asked: Asked<'a>) -> Self {
        let (edits, stores, unsent) = match asked {
            Asked::Delete(it) => (&it.caller_edits, &it.stores, &it.unsent_attachments),
            Asked::Sweep(it) => (&it.caller_edits, &it.stores, &it.unsent_attachments),
            _ => return Self::default(),
        };
        Self { edits, stores, unsent: Some(unsent) }
    }

    /// Each upload that no log names yet, as its conversation and its id.
    pub(super) fn unsent(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self.unsent.into_iter().flatten();
        all.flat_map(|(session, ids)| ids.iter().map(move |id| (&**session, &**id)))
    }

    /// Whether the running DSH has this folder's stores in memory. `None` if the caller did not say.
    pub(super) fn uses_storages(self, folder: &Place) -> Option<bool> {
        let mut named = self.stores.iter().filter(|it| it.holds == StoreContent::Storages).peekable();
        named.peek()?;
        Some(named.flat_map(|it| &it.path).any(|path| view::is_same_folder(folder, path)))
    }
}
