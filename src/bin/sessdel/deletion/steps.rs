//! Preview, ask, delete: the steps by which every command deletes conversations.

use super::summary::Summary;
use super::{Deletion, Outcome, batches, recheck};
use crate::backends::Backends;
use crate::failure::Failure;
use crate::freed::Before;
use crate::gateway::Gateway;
use crate::homes::{Conversation, HostRoot};
use crate::ui::Ui;

impl<'a> Deletion<'a> {
    /// `refused` are names whose home was not found. They are reported with the rest.
    pub fn run(&self, ui: &Ui, chosen: &[Conversation<'a>], refused: Vec<Outcome<'a>>) -> Summary<'a> {
        let mut summary = self.preview(ui, chosen, self.backends.clone());
        if let Err(failure) = self.reach_gateways(ui, &summary) {
            summary.withdraw(&failure);
            summary.warnings.clear();
        }
        let question = ui.for_question(self.consent);
        summary.show_plan(&question, self.homes);
        let offered = self.offer_copies(ui, chosen, &mut summary);
        summary.results.extend(refused);
        summary.show_problems(ui);
        if self.consent.dry_run || summary.count() == 0 {
            summary.show_result(ui, self.homes);
            self.record_result(ui, chosen, &mut summary);
            return summary;
        }
        if !self.consent.yes {
            let confirm = |()| {
                summary.show_forecast(&question, self.homes);
                question.blank();
                question.confirm(&summary.question())
            };
            if let Err(failure) = offered.and_then(confirm) {
                ui.error(&failure);
                summary.withdraw(&failure);
                return summary;
            }
            recheck::withdraw_what_grew(ui, self, &mut summary);
            if let Err(failure) = self.reach_gateways(ui, &summary) {
                summary.withdraw(&failure);
            }
        }
        if let Err(failure) = self.record_plan(ui, chosen, &mut summary) {
            ui.error(&failure);
            summary.withdraw(&failure);
            return summary;
        }
        let before = Before::measure(summary.going().map(|one| &one.changes));
        batches::delete(ui, self, &mut summary);
        summary.freed = before.map(|before| before.freed(summary.results.iter().map(|one| &one.changes)));
        summary.show_problems(ui);
        summary.show_result(ui, self.homes);
        self.record_result(ui, chosen, &mut summary);
        summary
    }

    /// Asks about the copies that back ends keep in their own homes. After a yes, it shows the new plan.
    fn offer_copies(
        &self,
        ui: &Ui,
        chosen: &[Conversation<'a>],
        summary: &mut Summary<'a>,
    ) -> Result<(), Failure> {
        if !(self.consent.will_ask() && ui.can_ask()) {
            return Ok(());
        }
        let (question, mut backends) = (ui.for_question(self.consent), self.backends.clone());
        let offers = backends.offers(ui, summary.going().flat_map(|one| &one.changes.kept));
        if backends.ask(&question, offers)? {
            *summary = self.preview(ui, chosen, backends);
            summary.show_plan(&question, self.homes);
        }
        Ok(())
    }

    /// Before anything is shown or deleted, in any home. Each batch connects again, as the question may stay open.
    fn reach_gateways(&self, ui: &Ui, summary: &Summary) -> Result<(), Failure> {
        let is_needed =
            |home: &&HostRoot| self.reach.gateway && summary.going().any(|one| one.goes_from(home));
        for home in self.homes.iter().filter(is_needed) {
            ui.waiting("Connecting to the gateway", || Gateway::connect(home))?;
        }
        Ok(())
    }

    fn preview(&self, ui: &Ui, chosen: &[Conversation<'a>], backends: Backends) -> Summary<'a> {
        let mut summary = Summary::new(self, backends);
        for home in self.homes {
            let here: Vec<_> = chosen.iter().filter(|conversation| conversation.home == home).collect();
            if here.is_empty() {
                continue;
            }
            let mut request =
                self.request(home, here.iter().map(|one| one.session.clone()).collect(), &summary.backends);
            if self.consent.dry_run || !self.consent.yes {
                request.verify = self.reach.verify();
                request.count_tokens = true;
            }
            if self.consent.will_ask() {
                request.if_idle_since = Some(self.idle_limit(here.iter().flat_map(|one| &one.info)));
            }
            let reply = ui.waiting("Checking what would go", || session_delete::delete(&request));
            summary.note(home, &reply);
            for (mut outcome, conversation) in Outcome::all(home, &request, reply).into_iter().zip(here) {
                outcome.info = conversation.info.clone();
                summary.results.push(outcome);
            }
        }
        summary.settle_chosen_copies(self.homes);
        summary
    }
}
