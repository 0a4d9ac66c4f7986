//! The changes that a plan can ask for. The list is closed: no closures, and no free-form SQL.

use std::sync::Arc;

use super::JobId;
use crate::formats::json::{Layout, Selector};
use crate::formats::lines::LineEdit;
use crate::path::Place;
use crate::sys::Stamp;
use crate::wire::What;

/// What a place is to a conversation. Stages run in this order, which lets a rerun find whatever a kill left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// A file that only its text names, such as an upload.
    Attachment,
    /// A file that can be found again from what is left, such as a transcript that an entry names.
    Text,
    /// A file that is the only proof of what belongs to it. The intent is saved before this stage.
    Proof,
    /// Its part of a shared file or database, or a file that leads to another.
    Record,
    /// What makes the host list it.
    Listing,
}

impl Stage {
    /// Whether one step may be what leads a rerun to the step before it. Otherwise a failure does not end the stage.
    pub(crate) fn is_ordered(self) -> bool {
        !matches!(self, Self::Text | Self::Proof)
    }
}

#[derive(Debug)]
pub(crate) struct Step {
    /// Every job that needs it. The first one counts its bytes.
    pub jobs: Vec<JobId>,
    pub stage: Stage,
    pub place: Place,
    pub what: What,
    pub bytes: u64,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// A file, or a link itself.
    RemoveFile,
    /// A file whose name alone proves that the host deleted it. On a full disk it is emptied before the intent is saved.
    RemoveMarker,
    /// A dead process's lock. A running host may take it anew, which is no failure.
    RemoveLock,
    /// One file outside the request's roots, whose content showed whose it is. It goes only as it was read.
    RemoveOutside(Stamp),
    /// A folder with all in it. The names in `last` go after the others, in that order.
    RemoveTree {
        last: Vec<String>,
    },
    DropJson {
        selector: Selector,
        outline: Option<Arc<Outline>>,
    },
    EditLines(LineEdit),
    /// Also compacts the database.
    EditRows(RowEdit),
    /// Clears free pages, the WAL and search segments.
    Compact,
}

impl Action {
    pub(crate) fn is_removal(&self) -> bool {
        !self.is_on_database() && !matches!(self, Self::DropJson { .. } | Self::EditLines(_))
    }

    pub(crate) fn is_on_database(&self) -> bool {
        matches!(self, Self::EditRows(_) | Self::Compact)
    }

    pub(crate) fn row_edit(&self) -> Option<&RowEdit> {
        if let Self::EditRows(edit) = self { Some(edit) } else { None }
    }
}

/// Where the top-level members of a JSON file lie, which spares a second parse while it is unchanged.
#[derive(Debug)]
pub(crate) struct Outline {
    pub stamp: Stamp,
    pub names: Vec<String>,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowEdit {
    /// Deletes the rows in which each of the columns has its value.
    Delete { table: &'static str, columns: Vec<&'static str>, values: Vec<String> },
    /// Deletes the rows in which the column is NULL.
    DeleteUnmarked { table: &'static str, column: &'static str },
    /// Sets `column` to `to` in the row whose `id_column` is `id`.
    Reassign { table: &'static str, id_column: &'static str, id: String, column: &'static str, to: String },
}

impl RowEdit {
    pub(crate) fn table(&self) -> &'static str {
        let (Self::Delete { table, .. } | Self::DeleteUnmarked { table, .. } | Self::Reassign { table, .. }) =
            self;
        table
    }

    pub(crate) fn delete(table: &'static str, column: &'static str, value: &str) -> Self {
        Self::Delete { table, columns: vec![column], values: vec![value.into()] }
    }
}
