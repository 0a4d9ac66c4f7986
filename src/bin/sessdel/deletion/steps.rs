//! Preview, ask, delete: the steps by which every command deletes conversations.

use super::summary::Summary;
use super::{Deletion, Outcome, batches, recheck};
use crate::homes::Conversation;
use crate::ui::Ui;

impl<'a> Deletion<'a> {
    /// `refused` are names whose home was not found. They are reported with the rest.
    pub fn run(&self, ui: &Ui, chosen: &[Conversation<'a>], refused: Vec<Outcome<'a>>) -> Summary<'a> {
        let mut summary = self.preview(ui, chosen, refused);
        let question = ui.for_question(self.consent);
        summary.show_plan(&question, self.homes, self.consent);
        summary.show_problems(ui);
        if self.consent.dry_run || summary.count() == 0 {
            summary.show_result(ui, self.homes);
            return summary;
        }
        if !self.consent.yes {
            if let Err(failure) = question.confirm(&summary.question()) {
                ui.error(&failure);
                summary.withdraw(&failure);
                return summary;
            }
            recheck::withdraw_what_grew(ui, self, &mut summary);
        }
        batches::delete(ui, self, &mut summary);
        summary.show_problems(ui);
        summary.show_result(ui, self.homes);
        summary
    }

    fn preview(&self, ui: &Ui, chosen: &[Conversation<'a>], refused: Vec<Outcome<'a>>) -> Summary<'a> {
        let mut summary = Summary::new(self.consent.dry_run, self.idle_since.is_some());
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
            summary.warn_of(home, &reply.warnings);
            for (mut outcome, conversation) in Outcome::all(home, &request, reply).into_iter().zip(here) {
                outcome.info = conversation.info.clone();
                summary.results.push(outcome);
            }
        }
        summary.results.extend(refused);
        summary
    }
}
