//! Preview, ask, delete: the path that every command takes to delete conversations.

mod batches;
mod outcome;
mod recheck;
mod report;
mod show;

use session_delete::{DeleteRequest, Reason, SessionInfo};

pub use self::outcome::Outcome;
pub use self::report::Report;
use crate::args::{Consent, Reach};
use crate::failure::Failure;
use crate::homes::{Conversation, Home};
use crate::time;
use crate::ui::Ui;

pub struct Deletion<'a> {
    pub homes: &'a [Home],
    pub consent: Consent,
    pub reach: Reach,
    /// Set when they were chosen by age. One that is in use, or newer than this, is skipped, not a failure.
    pub idle_since: Option<u64>,
    /// When we began to read what the user is shown. One that is used later is not what they agreed to.
    pub seen_at: u64,
}

impl<'a> Deletion<'a> {
    /// Make it before reading anything that the user will choose from.
    pub fn new(homes: &'a [Home], consent: Consent, reach: Reach) -> Self {
        Self { homes, consent, reach, idle_since: None, seen_at: time::now() }
    }

    /// `refused` are names that the caller could not place. They are reported with the rest.
    pub fn run(&self, ui: &Ui, chosen: &[Conversation<'a>], refused: Vec<Outcome<'a>>) -> Report<'a> {
        let mut report = self.preview(ui, chosen, refused);
        let question = ui.for_question(self.consent);
        report.show_plan(&question, self.homes, self.consent);
        report.show_problems(ui);
        if self.consent.dry_run || report.count() == 0 {
            report.show_result(ui, self.homes);
            return report;
        }
        if !self.consent.yes {
            if let Err(failure) = question.confirm(&report.question()) {
                ui.error(&failure);
                report.withdraw(&failure);
                return report;
            }
            recheck::withdraw_what_grew(ui, self, &mut report);
        }
        batches::delete(ui, self, &mut report);
        report.show_problems(ui);
        report.show_result(ui, self.homes);
        report
    }

    pub fn request(&self, home: &Home, sessions: Vec<String>) -> DeleteRequest {
        let mut request = DeleteRequest::new(home.location.clone(), sessions);
        request.dry_run = true;
        request.cascade = !self.reach.no_cascade;
        request.unshared_attachments = self.reach.unshared_attachments;
        request.if_idle_since = self.idle_since;
        request
    }

    /// The `ifIdleSince` for these. One written under a clock that runs ahead of ours was last used after `seen_at`.
    fn idle_limit<'i>(&self, infos: impl IntoIterator<Item = &'i SessionInfo>) -> u64 {
        self.idle_since
            .unwrap_or_else(|| infos.into_iter().map(|info| info.updated_at).fold(self.seen_at, u64::max))
    }

    fn preview(&self, ui: &Ui, chosen: &[Conversation<'a>], refused: Vec<Outcome<'a>>) -> Report<'a> {
        let mut report = Report::new(self.consent.dry_run, self.idle_since.is_some());
        for home in self.homes {
            let here: Vec<_> = chosen.iter().filter(|conversation| conversation.home == home).collect();
            if here.is_empty() {
                continue;
            }
            let mut request = self.request(home, here.iter().map(|one| one.session.clone()).collect());
            if self.consent.will_ask() {
                request.if_idle_since = Some(self.idle_limit(here.iter().flat_map(|one| &one.info)));
            }
            let reply = ui.waiting("Checking what would go", || session_delete::delete(&request));
            report.warn_of(home, &reply.warnings);
            for (mut outcome, conversation) in Outcome::all(home, &request, reply).into_iter().zip(here) {
                outcome.info = conversation.info.clone();
                report.results.push(outcome);
            }
        }
        report.results.extend(refused);
        report
    }
}

/// Whether it only says that a conversation chosen by age is no longer old, or no longer there.
fn is_skip(failure: &Failure) -> bool {
    failure.is_any(&[Reason::Active, Reason::Changed, Reason::Unknown])
}
