//! The changes that a plan can ask for. The list is closed: no closures, and no free-form SQL.

use std::sync::Arc;

use super::JobId;
use crate::formats::json::{Layout, Selector};
use crate::formats::lines::LineEdit;
use crate::path::Place;
use crate::sys::Stamp;
use crate::wire::What;

/// The order that lets a rerun find whatever a kill left. A job that fails in one stage skips the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// Copies that only an attachment's name leads to.
    AttachmentCopies,
    /// Files that only the conversation's text names.
    Attachments,
    /// Files that can be found again from what is left.
    Text,
    /// Files that are themselves the proof of what belongs to it. The intent is saved before this stage.
    Evidence,
    Pointers,
    /// Its part of shared files and databases. From here on, each step waits for the one before.
    Records,
    /// The record that makes the host list it.
    Listing,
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

#[derive(Debug)]
pub(crate) enum Action {
    /// A file, or a link itself.
    RemoveFile,
    /// A file whose name alone is the evidence. On a full disk it is emptied before the intent is saved.
    RemoveMarker,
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
        matches!(self, Self::RemoveFile | Self::RemoveMarker | Self::RemoveTree { .. })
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
    /// Sets `column` to `to` in the row whose `id_column` is `id`.
    Reassign { table: &'static str, id_column: &'static str, id: String, column: &'static str, to: String },
    /// Deletes a row of a sqlite-vec table, through its shadow tables.
    DeleteVector { table: &'static str, id: String },
}

impl RowEdit {
    pub(crate) fn delete(table: &'static str, column: &'static str, value: &str) -> Self {
        Self::Delete { table, columns: vec![column], values: vec![value.into()] }
    }
}
