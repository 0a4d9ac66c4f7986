//! Whether what is deleted is also erased and checked, and if not, what is left and what to do about it.

use session_delete::{Verify, WarningCode};

use super::Outcome;
use super::summary::{Summary, count_trees};
use crate::failure::{Cause, Failure};
use crate::homes::HostRoot;
use crate::ui::{Tense, Ui, count};

impl Summary<'_> {
    /// The failure of `--require-erased`. What `prune` skips is not erased either.
    pub(super) fn unmet(&self) -> Option<Failure> {
        let is_met = |one: &Outcome| if self.dry_run { self.looks_clean(one) } else { one.erased };
        let unmet = count_trees(self.results.iter().filter(|one| !is_met(one)));
        let verb = match (self.dry_run, unmet) {
            (true, _) => "would not be",
            (false, 1) => "is not",
            (false, _) => "are not",
        };
        let message =
            format!("{} {verb} erased and checked (--require-erased).", count(unmet, "conversation"));
        (self.reach.require_erased && unmet > 0).then(|| Failure::new(Cause::NotErased, message))
    }

    /// A dry run is never `erased`. This is whether it shows anything that would keep the real run from that.
    fn looks_clean(&self, one: &Outcome) -> bool {
        let is_searched = self.reach.verify() != Verify::Off;
        is_searched && one.verdict.is_ok() && one.changes.kept.is_empty() && one.warnings.is_empty()
    }

    pub(super) fn show_forecast(&self, ui: &Ui, homes: &[HostRoot]) {
        if self.count() == 0 {
            return;
        }
        if self.going().all(|one| self.looks_clean(one)) {
            return ui.say("A search found no other copy.");
        }
        ui.caution(if self.keeps_some() { "Some of it would be left." } else { "Some of it may be left." });
        self.show_what_is_left(ui, homes, Tense::Before);
    }

    pub(super) fn show_erasure(&self, ui: &Ui, homes: &[HostRoot]) {
        let (all, open) = (self.count(), count_trees(self.going().filter(|one| !one.erased)));
        if all == 0 {
            return;
        }
        if open == 0 {
            let is_all = self.going().count() == self.results.len();
            let start = if is_all { "Erased" } else { "What was deleted is erased" };
            return ui.success(&format!("{start} and checked: a search found no other copy."));
        }
        let which = if open == all { String::new() } else { format!(" ({open} of the {all})") };
        ui.caution(&match self.keeps_some() {
            true => format!("Not erased{which}: some of it is left."),
            false => format!("Not confirmed as erased{which}: some of it may be left."),
        });
        self.show_what_is_left(ui, homes, Tense::After);
    }

    fn keeps_some(&self) -> bool {
        self.going().any(|one| !one.changes.kept.is_empty())
    }

    fn show_what_is_left(&self, ui: &Ui, homes: &[HostRoot], tense: Tense) {
        let mut doubts = Vec::new();
        if self.reach.verify() == Verify::Off {
            doubts.push("With --verify off, it is unchecked: there is no search for other copies.");
        }
        for doubt in self.going().flat_map(|one| &one.warnings).map(|&code| self.doubt(code, tense)) {
            if !doubts.contains(&doubt) {
                doubts.push(doubt);
            }
        }
        // Such as when a later batch took a place that an earlier one had to keep.
        if doubts.is_empty() && !self.keeps_some() {
            doubts.push("No place is known, but the last check was not conclusive. `sessdel find` can tell.");
        }
        doubts.iter().for_each(|doubt| ui.explain(doubt, &[]));
        for home in homes {
            let here = self.going().filter(|one| one.home == Some(home));
            ui.kept_by_delete(home, here.flat_map(|one| &one.changes.kept), tense);
        }
    }

    /// What to do about a warning, whose own message has the details.
    fn doubt(&self, code: WarningCode, tense: Tense) -> &'static str {
        match code {
            // Afterwards the words are gone, so a second delete could not search for them.
            WarningCode::SearchIncomplete if tense == Tense::Before && self.reach.verify() != Verify::All => {
                "The search was not complete. If it stopped at its limit, --verify all has none."
            }
            WarningCode::SearchIncomplete => {
                "The search was not complete. Look for words that you remember with `sessdel find`."
            }
            WarningCode::HostRunning => {
                "The running host may still hold some of it. Afterwards, restart the host and run `sessdel sweep`."
            }
            WarningCode::Orphans => {
                "Transcripts with no known owner could be its earlier history. `sessdel sweep --orphans` shows them."
            }
            WarningCode::MentionsUnchecked => "Other conversations may quote it. `sessdel find` can tell.",
            WarningCode::StoreMoved => {
                "One of the host's stores is out of reach. --extra-root names such a place."
            }
            _ => "See the warning.",
        }
    }
}
