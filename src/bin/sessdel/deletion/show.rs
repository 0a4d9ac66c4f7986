//! A summary as text: the plan, the problems and the result.

use std::collections::HashSet;

use session_delete::{Reason, WarningCode};

use super::summary::Summary;
use super::{Outcome, copies};
use crate::failure::{Cause, Failure};
use crate::homes::{HostRoot, Tagged};
use crate::ui::table::{Beneath, Row};
use crate::ui::{Ui, count};
use crate::{freed, gateway};

impl Summary<'_> {
    pub(super) fn show_plan(&self, ui: &Ui, homes: &[HostRoot]) {
        for home in homes {
            let going: Vec<_> = self.going().filter(|one| one.home == Some(home)).collect();
            if going.is_empty() {
                continue;
            }
            let covered = shown_beneath_another(&going);
            let rows = going.iter().filter(|one| !covered.contains(&one.session)).map(|one| Row {
                session: &one.session,
                info: one.info.as_ref(),
                bytes: Some(one.changes.bytes),
                beneath: Beneath::Descendants(&one.descendants),
            });
            let changes: Vec<_> = going.iter().map(|one| &one.changes).collect();
            ui.heading(home);
            ui.conversations(&rows.collect::<Vec<_>>());
            ui.blank();
            ui.changes(home, &changes);
            ui.blank();
            if let Some((_, tokens)) = self.tokens.iter().find(|it| it.0 == home && it.1 > 0) {
                let tokens = indicatif::HumanCount(*tokens);
                ui.say(&format!(
                    "Usage totals that are added up from these logs will fall by {tokens} tokens."
                ));
            }
        }
    }

    /// Shows the warnings and failures that were not shown yet. Names that failed alike share a message.
    pub(super) fn show_problems(&mut self, ui: &Ui) {
        for Tagged { home, item } in &self.warnings {
            if !self.warnings_shown.contains(&(home, item.code)) {
                ui.warn(&item.message);
                if item.code == WarningCode::HostRunning && !self.reach.gateway && gateway::is_for(home) {
                    ui.note(
                        "With --gateway, the running gateway drops a conversation itself, with no restart.",
                    );
                }
                self.warnings_shown.push((home, item.code));
            }
        }

        let new: Vec<_> = (self.results.iter().filter(|one| !one.failure_shown))
            .filter_map(|one| Some((one, one.verdict.failure()?)))
            .collect();
        for alike in new.chunk_by(|a, b| a.1 == b.1) {
            let (first, failure) = alike[0];
            let who = match alike.len() {
                1 if failure.message.contains(&first.session) => String::new(),
                1 => format!("{}: ", first.session),
                many => format!("{}: ", count(many, "conversation")),
            };
            let label = if self.is_skip(failure) { Ui::skipped } else { Ui::error };
            label(ui, &Failure { message: who + &failure.message, ..failure.clone() });
            alike.iter().for_each(|(one, _)| ui.failed_paths(&one.changes.failed));
        }
        if new.iter().any(|(_, failure)| failure.is_any(&[Reason::Needed])) {
            ui.note(
                "A source goes only together with a fork that needs it. Name both in one `sessdel delete`, or mark \
                 both in its list. `prune` takes both once both are old enough, with --kind chat,fork.",
            );
        }
        self.results.iter_mut().for_each(|one| one.failure_shown = !one.verdict.is_ok());
    }

    pub(super) fn show_result(&self, ui: &Ui, homes: &[HostRoot]) {
        let changed_some = |one: &Outcome| !(one.changes.removed.is_empty() && one.changes.edited.is_empty());
        let left = match (self.results.len() - self.going().count(), self.dry_run) {
            (0, _) => String::new(),
            (left, true) => format!(" {left} would not."),
            (1, false) => " 1 was not.".into(),
            (left, false) => format!(" {left} were not."),
        };
        match (self.count(), self.dry_run) {
            (0, false) if self.results.iter().any(changed_some) => ui.say("Only part of it was deleted."),
            (0, _) => {}
            (_, true) => ui.say(&format!("Dry run: {} would be deleted.{left}", self.total())),
            (_, false) => {
                ui.success(&format!("Deleted {}.{left}", self.total()));
                freed::show(ui, self.freed, copies::bytes(self.going()));
            }
        }
        if self.dry_run {
            self.show_forecast(ui, homes);
        } else {
            self.show_erasure(ui, homes);
        }
        if let Some(unmet) = self.verdict().failure().filter(|failure| failure.reason == Cause::NotErased) {
            ui.error(unmet);
        }
    }
}

/// The names that are shown as another's descendants. If A is beneath B and B beneath A, one keeps its row.
pub(super) fn shown_beneath_another<'a>(going: &[&'a Outcome]) -> HashSet<&'a String> {
    let mut largest_first = going.to_vec();
    largest_first.sort_by_key(|one| std::cmp::Reverse(one.descendants.len()));
    let mut covered = HashSet::new();
    for one in largest_first {
        if !covered.contains(&one.session) {
            covered.extend(&one.descendants);
        }
    }
    covered
}
