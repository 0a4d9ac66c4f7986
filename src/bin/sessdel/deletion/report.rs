//! What became, or would become, of each conversation: as text and as JSON.

use std::collections::HashSet;

use serde::Serialize;
use session_delete::{Changes, DeleteReply, DeleteRequest, SessionInfo, SessionResult, Warning};

use super::is_skip;
use crate::args::Consent;
use crate::failure::{Failure, Verdict};
use crate::homes::{At, Home};
use crate::ui::{Beneath, Row, Ui, count, size};

/// The library's result for one name, with the home that it was in.
#[derive(Serialize)]
pub struct Outcome<'a> {
    #[serde(flatten)]
    pub home: Option<&'a Home>,
    pub session: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub descendants: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
    #[serde(skip)]
    pub info: Option<SessionInfo>,
    #[serde(skip)]
    failure_shown: bool,
}

impl<'a> Outcome<'a> {
    pub fn refused(home: Option<&'a Home>, session: &str, failure: Failure) -> Self {
        Self::new(home, session, Some(failure), SessionResult::default())
    }

    /// One for each name of `request`, even when it was refused as a whole and has no results.
    pub fn all(home: &'a Home, request: &DeleteRequest, reply: DeleteReply) -> Vec<Self> {
        let mut results = reply.results.into_iter();
        let outcome = |session: &String| match results.next() {
            Some(result) => Self::new(Some(home), session, Failure::of(&result.status), result),
            None => Self::new(Some(home), session, Failure::of(&reply.status), SessionResult::default()),
        };
        request.sessions.iter().map(outcome).collect()
    }

    fn new(home: Option<&'a Home>, session: &str, failure: Option<Failure>, result: SessionResult) -> Self {
        Self {
            home,
            session: session.into(),
            verdict: failure.into(),
            descendants: result.descendants,
            changes: result.changes,
            info: None,
            failure_shown: false,
        }
    }

    /// Turns a plan into a failure: none of it happened.
    pub fn withdraw(&mut self, failure: &Failure) {
        *self = Self::refused(self.home, &self.session, failure.clone());
    }

    pub fn tree(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.descendants)
    }
}

pub struct Report<'a> {
    pub results: Vec<Outcome<'a>>,
    dry_run: bool,
    by_age: bool,
    warnings: Vec<At<'a, Warning>>,
    warnings_shown: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportJson<'a> {
    #[serde(flatten)]
    pub verdict: Verdict,
    dry_run: bool,
    bytes: u64,
    warnings: &'a [At<'a, Warning>],
    results: &'a [Outcome<'a>],
}

impl<'a> Report<'a> {
    pub(super) fn new(dry_run: bool, by_age: bool) -> Self {
        Self { results: Vec::new(), dry_run, by_age, warnings: Vec::new(), warnings_shown: 0 }
    }

    pub(super) fn warn_of(&mut self, home: &'a Home, warnings: &[Warning]) {
        for warning in warnings {
            if !self.warnings.iter().any(|known| known.home == home && known.item.code == warning.code) {
                self.warnings.push(At { home, item: warning.clone() });
            }
        }
    }

    pub(super) fn withdraw(&mut self, failure: &Failure) {
        self.results.iter_mut().filter(|one| one.verdict.is_ok()).for_each(|one| one.withdraw(failure));
    }

    pub fn verdict(&self) -> Verdict {
        let failures = self.results.iter().filter_map(|one| one.verdict.failure());
        Failure::worst(failures.filter(|failure| !(self.by_age && is_skip(failure)))).into()
    }

    pub fn json(&self) -> ReportJson<'_> {
        ReportJson {
            verdict: self.verdict(),
            dry_run: self.dry_run,
            bytes: self.results.iter().map(|one| one.changes.bytes).sum(),
            warnings: &self.warnings,
            results: &self.results,
        }
    }

    /// How many conversations go, each descendant counted once.
    pub fn count(&self) -> usize {
        let trees =
            self.going().flat_map(|one| one.tree().map(|name| (one.home.map(|home| &home.host), name)));
        trees.collect::<HashSet<_>>().len()
    }

    pub(super) fn total(&self) -> String {
        let bytes = self.going().map(|one| one.changes.bytes).sum();
        format!("{} ({})", count(self.count(), "conversation"), size(bytes))
    }

    fn going(&self) -> impl Iterator<Item = &Outcome<'a>> {
        self.results.iter().filter(|one| one.verdict.is_ok())
    }

    pub(super) fn show_plan(&self, ui: &Ui, homes: &[Home], consent: Consent) {
        for home in homes {
            let going: Vec<_> = self.going().filter(|one| one.home == Some(home)).collect();
            if going.is_empty() {
                continue;
            }
            let covered: HashSet<_> = going.iter().flat_map(|one| &one.descendants).collect();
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
            ui.changes(home, &changes, consent.will_ask());
            ui.blank();
        }
    }

    /// Shows the warnings and failures that were not shown yet. Names that failed alike share a message.
    pub(super) fn show_problems(&mut self, ui: &Ui) {
        self.warnings[self.warnings_shown..].iter().for_each(|warning| ui.warning(&warning.item));
        self.warnings_shown = self.warnings.len();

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
            let label = if self.by_age && is_skip(failure) { Ui::skipped } else { Ui::error };
            label(ui, &Failure::new(failure.reason, who + &failure.message));
            alike.iter().for_each(|(one, _)| ui.failed_paths(&one.changes.failed));
        }
        self.results.iter_mut().for_each(|one| one.failure_shown = !one.verdict.is_ok());
    }

    pub(super) fn show_result(&self, ui: &Ui, homes: &[Home]) {
        let changed_some = |one: &Outcome| !(one.changes.removed.is_empty() && one.changes.edited.is_empty());
        let left = match self.results.len() - self.going().count() {
            0 => String::new(),
            left => format!(
                " {left} {} not.",
                if self.dry_run {
                    "would"
                } else if left == 1 {
                    "was"
                } else {
                    "were"
                }
            ),
        };
        match (self.count(), self.dry_run) {
            (0, false) if self.results.iter().any(changed_some) => ui.say("Only part of it was deleted."),
            (0, _) => {}
            (_, true) => ui.say(&format!("Dry run: {} would be deleted.{left}", self.total())),
            (_, false) => ui.success(&format!("Deleted {}.{left}", self.total())),
        }
        for home in homes {
            let here = self.going().filter(|one| one.home == Some(home));
            ui.kept_after_delete(home, here.flat_map(|one| &one.changes.kept));
        }
    }
}
