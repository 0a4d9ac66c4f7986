//! What the engine is asked to do for a redaction. Each change succeeds or fails by itself.

use std::collections::HashMap;

use super::{Guard, Premise};
use crate::masking::{Format, Marks, Mask};
use crate::path::Place;
use crate::sys::{Stamp, Touch};
use crate::view::RowKey;

/// What all changes have in common.
pub(crate) struct Redaction<'a> {
    pub mask: &'a Mask,
    /// Held from the first change to the last.
    pub guards: &'a [Guard],
    pub host_running: bool,
    pub digests: &'static [Digest],
    /// The size of each file that has a new hash, by that hash.
    pub sizes: &'a HashMap<String, u64>,
    /// A place that is not changed may name a file by its old hash, so no [`Move`] removes its original.
    pub keeps_originals: bool,
}

#[allow(clippy::large_enum_variant, reason = "nearly all are files")]
pub(crate) enum Change {
    File(FileChange),
    /// Also compacts the database.
    Rows(RowChange),
    /// Removes a temp file that a killed run of ours left.
    Abandoned(Place),
}

pub(crate) struct FileChange {
    pub place: Place,
    pub format: Format,
    /// The version that `marks` are for.
    pub stamp: Stamp,
    pub marks: Marks,
    /// Held for the rewrite. One that cannot be had, or a premise that breaks, means that the file is in use.
    pub guards: Vec<Guard>,
    pub premises: Vec<Premise>,
    /// It has something of many conversations. A host that caches it goes by its time, so that has to change.
    pub is_store: bool,
    pub moves: Option<Move>,
}

/// For a file that is named after its content. The copy comes before all other changes, and the original goes last.
pub(crate) struct Move {
    pub to: Place,
    /// A host touches the original when it uses it again.
    pub touch: Touch,
}

pub(crate) struct RowChange {
    pub place: Place,
    pub tables: Vec<(String, Vec<RowKey>)>,
    /// A row names a file by a hash that changes.
    pub has_hashes: bool,
}

/// Columns that the host checks a blob against. Where the blob is NULL, they are those of a file.
pub(crate) struct Digest {
    pub table: &'static str,
    pub blob: &'static str,
    pub sha256: &'static str,
    pub size: Option<&'static str>,
}

impl Change {
    pub(crate) fn has_hashes(&self) -> bool {
        match self {
            Self::File(file) => file.marks.tally.has_hashes,
            Self::Rows(rows) => rows.has_hashes,
            Self::Abandoned(_) => false,
        }
    }
}

/// What became of a change.
pub(crate) enum Outcome {
    Done,
    /// A writer has it, and nothing was changed.
    InUse,
    /// The copy is there, and the original stays for those who may name it.
    Copied,
    NotCompacted,
    Failed(std::io::Error),
}
