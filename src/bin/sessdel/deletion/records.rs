//! `--export` and `--receipt`, around a deletion.

use std::collections::{HashMap, HashSet};

use super::show::shown_beneath_another;
use super::summary::Summary;
use super::{Deletion, Outcome, recheck};
use crate::failure::Failure;
use crate::homes::Conversation;
use crate::records::{Entry, RecordFlags, Records, Report};
use crate::ui::{Ui, count};

impl<'a> Deletion<'a> {
    pub fn recording(self, flags: &RecordFlags) -> Result<Self, Failure> {
        Ok(Self { records: Records::new(flags, self.homes, &self.backends, self.consent)?, ..self })
    }

    /// The last step before anything is deleted. A conversation that grew or was used after its export is refused.
    pub(super) fn record_plan(
        &self,
        ui: &Ui,
        chosen: &[Conversation],
        summary: &mut Summary<'a>,
    ) -> Result<(), Failure> {
        self.records.check_spared(summary.going().flat_map(|one| &one.changes.removed))?;
        if let Some(exports) = self.records.exports.as_ref().filter(|_| summary.count() > 0) {
            let mut exported = Vec::new();
            for home in self.homes {
                let here = Vec::from_iter(summary.going().filter(|one| one.goes_from(home)));
                let covered = shown_beneath_another(&here);
                let removed: HashMap<_, _> =
                    here.iter().map(|one| (&one.session, &one.changes.removed)).collect();
                let of_tree =
                    |one: &Outcome| one.tree().flat_map(|it| removed.get(it).copied()).flatten().collect();
                let tops = here.iter().filter(|one| !covered.contains(&one.session));
                let tops = Vec::from_iter(tops.map(|one| (&one.session, of_tree(one))));
                exports.conversations(ui, home, &tops, &mut exported)?;
            }
            ui.say(&format!("Exported {} to:", count(summary.count(), "conversation")));
            ui.path(&exports.folder().display().to_string());
            summary.exported = exported;
            recheck::withdraw_what_grew(ui, self, summary);
        }
        self.records
            .receipt
            .as_ref()
            .map_or(Ok(()), |receipt| receipt.begin(ui, &self.report(chosen, summary)))
    }

    /// A command that had nothing to do gets a receipt too, unless that was for a slip in its names.
    pub(super) fn record_result(&self, ui: &Ui, chosen: &[Conversation], summary: &mut Summary<'a>) {
        let is_due = !chosen.is_empty() || summary.results.is_empty();
        if let Some(receipt) = self.records.receipt.as_ref().filter(|_| is_due) {
            let failure = receipt.finish(ui, &self.report(chosen, summary)).err();
            summary.unrecorded = failure.inspect(|failure| ui.error(failure));
        }
    }

    /// For a command that fails by what it learns after its deletion.
    pub fn record_failure(&self, ui: &Ui, chosen: &[Conversation], summary: &Summary, failure: &Failure) {
        let report = Report { failure: Some(failure.clone()), ..self.report(chosen, summary) };
        if let Some(Err(failure)) = self.records.receipt.as_ref().map(|receipt| receipt.amend(ui, &report)) {
            ui.error(&failure);
        }
    }

    fn report<'r>(&'r self, chosen: &[Conversation], summary: &'r Summary) -> Report<'r> {
        let listed =
            HashSet::<_>::from_iter(chosen.iter().filter(|one| one.info.is_some()).map(|one| &one.session));
        let entry = |one: &'r Outcome| Entry {
            home: one.home,
            session: (one.verdict.is_ok() || listed.contains(&one.session)).then_some(&one.session),
            descendants: &one.descendants,
            failure: one.verdict.failure(),
            erased: Some(one.erased),
            changes: &one.changes,
        };
        Report {
            failure: Failure::worst(self.unlisted.iter().chain(summary.verdict().failure())),
            shared: &self.shared,
            homes: self.homes,
            entries: summary.results.iter().map(entry).collect(),
            warnings: summary.warnings.iter().map(|warning| &warning.item).collect(),
            searched: Some(summary.searched),
        }
    }
}
