//! The room that a change frees. A database is compacted too, so it can shrink by far more than its deleted rows.

use std::collections::BTreeSet;

use session_delete::{Changes, What};

use crate::ui::{Ui, size};

/// The files that are about to be edited, and their size in all.
pub struct Before {
    files: BTreeSet<String>,
    bytes: u64,
}

impl Before {
    /// `None` if no database is among them: the reported size is then what is freed.
    pub fn measure<'a>(planned: impl Iterator<Item = &'a Changes>) -> Option<Self> {
        let edited = Vec::from_iter(planned.flat_map(|changes| &changes.edited));
        let files = BTreeSet::from_iter(edited.iter().map(|edited| edited.path.clone()));
        edited.iter().any(|it| it.what == What::Database).then(|| Self { bytes: on_disk(&files), files })
    }

    /// A running host may have written more than that meanwhile.
    pub fn freed<'a>(&self, done: impl Iterator<Item = &'a Changes>) -> u64 {
        let removed: u64 = done.flat_map(|changes| &changes.removed).map(|removed| removed.bytes).sum();
        (self.bytes + removed).saturating_sub(on_disk(&self.files))
    }
}

/// Unless it is the size that was reported already.
pub fn show(ui: &Ui, freed: Option<u64>, reported: u64) {
    if let Some(freed) = freed.map(size).filter(|freed| *freed != size(reported)) {
        ui.say(&format!("That freed {freed} on disk, counting the change in the databases' size."));
    }
}

fn on_disk(files: &BTreeSet<String>) -> u64 {
    let with_logs = files.iter().flat_map(|file| [file.clone(), format!("{file}-wal")]);
    with_logs.filter_map(|file| Some(std::fs::metadata(file).ok()?.len())).sum()
}
