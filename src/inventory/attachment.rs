//! Files that bear no conversation's mark. Only messages say whose they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::data::{Log, Name};
use crate::formats::json::Selector;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::sys::Touch;
use crate::view::{self, LockFormat};
use crate::wire::{What, Why};

#[derive(Default)]
pub(crate) struct Attachments {
    pub items: Vec<Attachment>,
    pub folders: Vec<AttachmentFolder>,
    /// The logs of the user's other homes, which may name any file that is not [`GoesIf::Asked`].
    pub neighbours: Vec<Log>,
    /// A message with this in it has a file in base64, and may name it nowhere.
    pub inline_sign: Option<&'static str>,
}

/// Files that stay or go together, such as an image and its scaled copies.
#[derive(Clone)]
pub(crate) struct Attachment {
    pub what: What,
    /// What the host calls it, for the reply.
    pub id: Option<String>,
    /// The host makes it again when it needs it, so it may go however new it is.
    pub is_cache: bool,
    /// Removed in this order.
    pub files: Vec<Place>,
    /// Other names of those, which free no room.
    pub hard_links: Vec<Place>,
    /// For files that the host reuses: how each was before any log was read.
    pub touches: Vec<(Place, Touch)>,
    /// A file that leads to the others, and so goes after them.
    pub record: Option<Place>,
    /// Its member of a shared file, with the lock on that.
    pub member: Option<(Place, Selector, &'static LockFormat)>,
    /// Files that may be copies of it. They are only listed.
    pub lookalikes: Arc<[Place]>,
    /// The conversation that its record or its folder names.
    pub owner: Option<Name>,
    /// The conversations whose other records name it, such as their lines of a history.
    pub named_by: Vec<Name>,
    /// It is, or may be, in use outside this home: by this conversation, if we know which.
    pub used_elsewhere: Option<Option<Name>>,
    /// A message that has one of these carries it.
    pub links: Vec<String>,
    /// Any of these in a survivor is enough to keep it.
    pub names: Vec<String>,
    pub goes_if: GoesIf,
}

/// What it takes, beside that no survivor names it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GoesIf {
    Carried,
    /// A tool's output or a reply can list any upload, so only the user's message counts.
    SentByUser,
    /// The host keeps one copy for all who send the same bytes, so it takes `unsharedAttachments` or `orphans`.
    Asked,
    /// The host did not write it, or we cannot look into it.
    Never(Why),
}

/// A folder that goes whole when all its files do.
pub(crate) struct AttachmentFolder {
    pub place: Place,
    pub what: What,
    pub files: Vec<Place>,
    /// Without one, an empty folder is what a killed delete left, and goes with any attachment.
    pub owner: Option<Name>,
}

impl Attachments {
    /// A host can begin a file, lose track of it and write it again. So one that no record names, and that is the
    /// start of a named one of the same moment, is those conversations' too. It goes first, while that is there.
    pub(crate) fn with_false_starts(mut items: Vec<Attachment>) -> Self {
        const MOMENT_MS: u64 = 10_000;
        let (count, mut named) = (items.len(), BTreeMap::<_, Vec<_>>::new());
        let stamp = |item: &Attachment| view::stamp(item.files.first()?).ok()?.filter(|it| it.len > 0);
        items.sort_by_key(|item| !item.named_by.is_empty());
        let unnamed = items.partition_point(|item| item.named_by.is_empty());
        for (at, stamp) in (unnamed..count).filter_map(|at| Some((at, stamp(&items[at])?))) {
            named.entry(stamp.modified_ms()).or_default().push(at);
        }
        for at in (0..unnamed).filter(|_| !named.is_empty()) {
            let Some(stamp) = stamp(&items[at]).filter(|it| it.len <= MAX_RECORD_BYTES) else { continue };
            let (time, start) =
                (stamp.modified_ms(), |at: usize| view::head(&items[at].files[0], stamp.len).ok());
            let near =
                named.range(time.saturating_sub(MOMENT_MS)..=time + MOMENT_MS).flat_map(|(_, all)| all);
            let wholes = near.filter(|&&whole| start(whole).is_some_and(|it| Some(it) == start(at)));
            items[at].named_by = wholes.flat_map(|&whole| items[whole].named_by.clone()).collect();
        }
        Self { items, ..Self::default() }
    }
}

impl Attachment {
    pub(crate) fn new(what: What, goes_if: GoesIf) -> Self {
        Self {
            what,
            id: None,
            is_cache: false,
            files: Vec::new(),
            hard_links: Vec::new(),
            touches: Vec::new(),
            record: None,
            member: None,
            lookalikes: Arc::default(),
            owner: None,
            named_by: Vec::new(),
            used_elsewhere: None,
            links: Vec::new(),
            names: Vec::new(),
            goes_if,
        }
    }

    /// A file that a survivor keeps by having `name` in a message.
    pub(crate) fn file(file: Place, name: String, what: What, goes_if: GoesIf) -> Self {
        Self { files: vec![file], names: vec![name], ..Self::new(what, goes_if) }
    }

    /// Those who have it by a record, whatever their messages say.
    pub(crate) fn holders(&self) -> impl Iterator<Item = &Name> {
        self.owner.iter().chain(&self.named_by)
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        self.files.iter().chain(&self.hard_links).chain(&self.record)
    }
}
