//! Carries out a redaction. No order is needed to make a rerun finish, since the text itself shows what is left to do.
//! Only a compaction can be owed without a sign, so the intent record says that, and nothing else.

mod files;
mod rows;

use std::io;

use super::guards::Guards;
use super::journal::Journal;
use super::root_lock::RootLock;
use super::{compact, remove, roll_back_journals};
use crate::path::{FailedRead, Place, Roots};
use crate::plan::{Change, Context, FileChange, Intent, Outcome, Redaction};
use crate::wire::Refusal;

/// Holds the root's lock, unless it is for a dry run.
pub(crate) struct Redactor<'a> {
    roots: &'a Roots,
    lock: Option<RootLock>,
    journal: Journal,
}

impl<'a> Redactor<'a> {
    pub(crate) fn begin(roots: &'a Roots, is_dry_run: bool) -> Result<Self, Refusal> {
        let lock = (!is_dry_run).then(|| RootLock::take(&roots.root)).transpose()?;
        Ok(Self { roots, lock, journal: Journal::read(&roots.root)? })
    }

    pub(crate) fn context(&self) -> Context {
        self.journal.context()
    }

    /// Whether a killed writer's journal was rolled back, so that the home has to be read again.
    pub(crate) fn mends(&self, failed_reads: &[FailedRead]) -> bool {
        self.lock.is_some() && roll_back_journals(failed_reads)
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.lock.is_none()
    }

    /// One outcome for each change.
    pub(crate) fn run(&mut self, redaction: &Redaction, changes: &[&Change]) -> Vec<Outcome> {
        if self.is_dry_run() {
            return changes.iter().map(|change| predicted(redaction, change)).collect();
        }
        let mut guards = Guards::default();
        let host_running = redaction.host_running || !guards.take(redaction.guards).unwrap_or(false);
        let mut outcomes = Vec::from_iter(changes.iter().map(|_| Outcome::Done));
        let mut each = |step: &mut dyn FnMut(&Change) -> Option<io::Result<Outcome>>| {
            for (change, outcome) in
                changes.iter().zip(&mut outcomes).filter(|it| matches!(it.1, Outcome::Done))
            {
                *outcome = step(change).unwrap_or(Ok(Outcome::Done)).unwrap_or_else(Outcome::Failed);
            }
            changes.iter().zip(&outcomes).position(|(change, outcome)| {
                (change.has_hashes() || moving(change).is_some()) && !matches!(outcome, Outcome::Done)
            })
        };
        let uncopied = each(&mut |change| match change {
            Change::Abandoned(temp) => Some(remove::file(temp).map(|()| Outcome::Done)),
            _ => Some(files::copy(redaction.mask, moving(change)?)),
        });
        // No record may name a copy that is not there.
        let waits = |change: &Change| {
            let error =
                || Err(io::Error::other("left for the retry, since an attachment could not be copied"));
            (uncopied.is_some() && change.has_hashes()).then(error)
        };
        each(&mut |change| {
            let Change::Rows(rows) = change else { return None };
            let mut mask = || self.owe_compaction().and_then(|()| rows::mask(redaction, rows));
            waits(change).or_else(|| Some(mask().map(|()| Outcome::Done)))
        });
        let unfinished = each(&mut |change| match change {
            Change::File(file @ FileChange { moves: None, .. }) => {
                waits(change).or_else(|| Some(files::mask(redaction.mask, file)))
            }
            _ => None,
        });
        let moved = Vec::from_iter(changes.iter().filter_map(|change| moving(change)));
        let may_go =
            !redaction.keeps_originals && unfinished.is_none() && moved.iter().all(|it| files::is_unused(it));
        each(&mut |change| match change {
            Change::Rows(rows) => Some(compacted(&rows.place, self.roots, host_running)),
            _ if may_go => Some(files::remove_original(moving(change)?).map(|()| Outcome::Done)),
            _ => moving(change).map(|_| Ok(Outcome::Copied)),
        });
        outcomes
    }

    fn owe_compaction(&mut self) -> io::Result<()> {
        if self.context().owes_compaction { Ok(()) } else { self.journal.save(&[&Intent::to_compact()]) }
    }

    /// For when every database that was changed is compacted.
    pub(crate) fn settle(&mut self) -> Result<(), (Place, io::Error)> {
        let owed = Intent::to_compact();
        let forgotten =
            if self.is_dry_run() { Ok(()) } else { self.journal.forget([&*owed.session].into_iter()) };
        forgotten.map_err(|error| (self.journal.place.clone(), error))
    }
}

fn moving(change: &Change) -> Option<&FileChange> {
    if let Change::File(file @ FileChange { moves: Some(_), .. }) = change { Some(file) } else { None }
}

fn compacted(database: &Place, roots: &Roots, host_running: bool) -> io::Result<Outcome> {
    Ok(if compact::compact(database, roots, host_running)? { Outcome::Done } else { Outcome::NotCompacted })
}

fn predicted(redaction: &Redaction, change: &Change) -> Outcome {
    match change {
        Change::Rows(rows) if redaction.host_running && !compact::fits_beside_host(&rows.place) => {
            Outcome::NotCompacted
        }
        _ if redaction.keeps_originals && moving(change).is_some() => Outcome::Copied,
        _ => Outcome::Done,
    }
}
