//! The outcomes of one command, their totals and their JSON.

use std::collections::HashSet;

use serde::Serialize;
use session_delete::{DeleteReply, Kind, Reason, Searched, Warning, WarningCode};

use super::{Deletion, Outcome, copies};
use crate::args::Reach;
use crate::backends::Backends;
use crate::failure::{Failure, Verdict};
use crate::homes::{HostRoot, Tagged};
use crate::records::Exported;
use crate::ui::{count_with_remains, size};

pub struct Summary<'a> {
    pub results: Vec<Outcome<'a>>,
    pub(super) dry_run: bool,
    by_age: bool,
    pub(super) warnings: Vec<Tagged<'a, Warning>>,
    pub(super) warnings_shown: Vec<(&'a HostRoot, WarningCode)>,
    pub(super) reach: Reach,
    pub(super) backends: Backends,
    pub(super) homes_of_chosen_copies: Vec<&'a HostRoot>,
    pub(super) searched: Searched,
    /// By how much each home's usage totals will fall, if the preview counted that.
    pub(super) tokens: Vec<(&'a HostRoot, u64)>,
    pub(super) exported: Vec<Exported<'a>>,
    /// Why the receipt could not be finished.
    pub(super) unrecorded: Option<Failure>,
    pub(super) freed: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SummaryJson<'a> {
    #[serde(flatten)]
    pub verdict: Verdict,
    dry_run: bool,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    freed: Option<u64>,
    warnings: &'a [Tagged<'a, Warning>],
    results: &'a [Outcome<'a>],
    searched: Searched,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<u64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    exported: &'a [Exported<'a>],
}

impl<'a> Summary<'a> {
    pub(super) fn new(deletion: &Deletion, backends: Backends) -> Self {
        Self {
            results: Vec::new(),
            dry_run: deletion.consent.dry_run,
            by_age: deletion.idle_since.is_some(),
            warnings: Vec::new(),
            warnings_shown: Vec::new(),
            reach: deletion.reach,
            backends,
            homes_of_chosen_copies: Vec::new(),
            searched: Searched::default(),
            tokens: Vec::new(),
            exported: Vec::new(),
            unrecorded: None,
            freed: None,
        }
    }

    /// Before the real run, whose warnings and search are the ones that count.
    pub(super) fn forget_preview(&mut self) {
        self.warnings.retain(|warning| !self.results.iter().any(|one| one.goes_from(warning.home)));
        self.searched = Searched::default();
    }

    /// Adds what a reply says of all its results.
    pub(super) fn note(&mut self, home: &'a HostRoot, reply: &DeleteReply) {
        self.tokens.extend(reply.tokens.map(|tokens| (home, tokens)));
        self.searched.files += reply.searched.files;
        self.searched.bytes += reply.searched.bytes;
        for warning in &reply.warnings {
            if !self.warnings.iter().any(|known| known.home == home && known.item.code == warning.code) {
                self.warnings.push(Tagged { home, item: warning.clone() });
            }
        }
    }

    pub(super) fn withdraw(&mut self, failure: &Failure) {
        self.results.iter_mut().filter(|one| one.verdict.is_ok()).for_each(|one| one.withdraw(failure));
    }

    /// `prune` skips a conversation that is in use, was just used, is already gone or is needed by a survivor.
    pub(super) fn is_skip(&self, failure: &Failure) -> bool {
        self.by_age && failure.is_any(&[Reason::Active, Reason::Changed, Reason::Unknown, Reason::Needed])
    }

    pub fn verdict(&self) -> Verdict {
        let failures = self.results.iter().filter_map(|one| one.verdict.failure()).chain(&self.unrecorded);
        Failure::worst(failures.filter(|failure| !self.is_skip(failure))).or_else(|| self.unmet()).into()
    }

    pub fn json(&self) -> SummaryJson<'_> {
        SummaryJson {
            verdict: self.verdict(),
            dry_run: self.dry_run,
            bytes: copies::bytes(self.results.iter()),
            freed: self.freed,
            warnings: &self.warnings,
            results: &self.results,
            searched: self.searched,
            tokens: self.dry_run.then(|| self.tokens.iter().map(|it| it.1).fold(0, u64::saturating_add)),
            exported: &self.exported,
        }
    }

    /// How many conversations go, each descendant counted once.
    pub fn count(&self) -> usize {
        count_trees(self.going())
    }

    pub(super) fn total(&self) -> String {
        let bytes = copies::bytes(self.going());
        let remains =
            self.going().flat_map(|one| &one.info).filter(|info| info.kind == Kind::Remains).count();
        format!("{} ({})", count_with_remains(self.count(), remains), size(bytes))
    }

    pub(super) fn question(&self) -> String {
        let has_main = self.going().flat_map(|one| &one.info).any(|info| info.kind == Kind::Main);
        let main = if has_main { ", including the main chat" } else { "" };
        format!("Permanently delete {}{main}?", self.total())
    }

    pub(super) fn going(&self) -> impl Iterator<Item = &Outcome<'a>> {
        self.results.iter().filter(|one| one.verdict.is_ok())
    }
}

pub(super) fn count_trees<'a>(outcomes: impl Iterator<Item = &'a Outcome<'a>>) -> usize {
    let trees = outcomes.flat_map(|one| one.tree().map(|name| (one.home.map(|home| &home.host), name)));
    trees.collect::<HashSet<_>>().len()
}
