//! Turns what was found and done into the reply.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Task;
use crate::inventory::Going;
use crate::path::Place;
use crate::plan::{Change, Outcome};
use crate::wire::*;

/// What one place has.
pub(super) struct Finding {
    pub place: Place,
    pub change: Option<Change>,
    /// What the change does.
    pub edited: Vec<Redacted>,
    pub kept: Vec<Kept>,
    /// It stays as it is, and names or may name a file by a hash that changes.
    pub may_need_originals: bool,
}

#[derive(Default)]
pub(super) struct Report {
    edited: Vec<Redacted>,
    kept: BTreeSet<Kept>,
    failed: Vec<Failed>,
    /// The places of which the reply already says why a text is still there.
    settled: HashSet<Place>,
    owes_compaction: bool,
}

impl Finding {
    pub(super) fn new(place: &Place) -> Self {
        Self {
            place: place.clone(),
            change: None,
            edited: Vec::new(),
            kept: Vec::new(),
            may_need_originals: false,
        }
    }

    fn left(&self, why: Why) -> impl Iterator<Item = Kept> {
        self.edited.iter().map(move |it| Kept {
            what: it.what,
            session: it.session.clone(),
            table: it.table.clone(),
            ..Kept::at(&it.path, why)
        })
    }
}

impl Report {
    pub(super) fn is_settled(&self, place: &Place) -> bool {
        self.settled.contains(place)
    }

    /// `outcomes` are those of the findings that have a change.
    pub(super) fn note(&mut self, findings: &[Finding], outcomes: Vec<Outcome>) {
        for (finding, outcome) in findings.iter().filter(|it| it.change.is_some()).zip(outcomes) {
            let (place, is_done) = (&finding.place, matches!(outcome, Outcome::Done));
            self.settled.extend((!is_done).then(|| place.clone()));
            self.owes_compaction |= !is_done && matches!(finding.change, Some(Change::Rows(_)));
            match outcome {
                Outcome::Done => self.edited.extend(finding.edited.clone()),
                Outcome::InUse => self.kept.extend(finding.left(Why::Active)),
                Outcome::Copied => self.kept.extend(finding.left(Why::Shared)),
                Outcome::NotCompacted => {
                    self.edited.extend(finding.edited.clone());
                    self.kept.insert(Kept::at(place, Why::NotCompacted));
                }
                Outcome::Failed(error) => {
                    self.failed.push(Failed { path: place.to_string(), error: error.to_string() })
                }
            }
        }
    }

    /// `findings` are those of the last look. Also says whether every database is compacted.
    pub(super) fn reply(
        mut self,
        task: &Task,
        findings: Vec<Finding>,
        others: impl Iterator<Item = Kept>,
    ) -> (RedactReply, bool) {
        for finding in findings {
            let is_explained = |kept: &Kept| {
                self.settled.contains(&finding.place) && kept.why == Why::Found && kept.table.is_none()
            };
            self.kept.extend(finding.left(Why::Found).filter(|_| finding.change.is_some()));
            self.kept.extend(finding.kept.iter().filter(|kept| !is_explained(kept)).cloned());
        }
        self.kept.extend(others);
        let mut counts = BTreeMap::<_, u64>::new();
        for Redacted { path, what, count, session, table } in self.edited {
            *counts.entry((path, table, session, what)).or_default() += count;
        }
        let edited = counts.into_iter().map(|((path, table, session, what), count)| Redacted {
            path,
            what,
            count,
            session,
            table,
        });
        let (edited, home) = (Vec::from_iter(edited), task.home);
        for file in home.in_memory(&Going::new(home, Default::default(), None)).files {
            let cut = edited.iter().find(|it| it.path == file.to_string());
            self.kept.extend(cut.map(|it| Kept { what: it.what, ..Kept::at(&file, Why::InMemory) }));
        }
        let message = match () {
            () if edited.is_empty() => None,
            () if home.inventory().is_running => {
                Some("The host is running. It may show the text, or send it to the model, until it restarts.")
            }
            () if edited.iter().any(|it| it.what == What::Schedule) => Some(
                "A scheduled job's prompt had the text. A host that is running may restore it: stop that, and redact again.",
            ),
            () => None,
        };
        let warnings =
            Vec::from_iter(message.map(|it| Warning { code: WarningCode::HostRunning, message: it.into() }));
        // An earlier run's compaction may be owed to a database that could not be read.
        let is_unread = |kept: &Kept| task.context.owes_compaction && kept.why == Why::Unreadable;
        self.owes_compaction |= self.kept.iter().any(is_unread);
        let reply = RedactReply {
            edited,
            kept: Vec::from_iter(self.kept),
            failed: self.failed,
            warnings,
            ..RedactReply::default()
        };
        (reply, !self.owes_compaction)
    }
}
