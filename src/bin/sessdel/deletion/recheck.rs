//! A second dry run, after the answer or an export. The question may have been open for hours, and `ifIdleSince` misses what
//! arrived with an earlier date: from a backup, by sync, or beside a conversation that is dated in the future.

use std::collections::HashSet;

use session_delete::Reason;

use super::summary::Summary;
use super::{Deletion, Outcome};
use crate::failure::{Cause, Failure};
use crate::ui::Ui;

/// Turns each plan that would now take more than it showed into a refusal.
pub fn withdraw_what_grew<'a>(ui: &Ui, deletion: &Deletion<'a>, summary: &mut Summary<'a>) {
    for home in deletion.homes {
        let shown: Vec<&mut Outcome> = summary.results.iter_mut().filter(|one| one.goes_from(home)).collect();
        if shown.is_empty() {
            continue;
        }
        let request =
            deletion.request(home, shown.iter().map(|one| one.session.clone()).collect(), &summary.backends);
        let reply = ui.waiting("Checking that nothing was added", || session_delete::delete(&request));
        for (shown, now) in shown.into_iter().zip(Outcome::all(home, &request, reply)) {
            if let Some(failure) = now.verdict.failure() {
                shown.withdraw(failure);
            } else if takes_more(&now, shown) {
                let message = "There is now more of it than was shown, so it stays. Run the command again.";
                shown.withdraw(&Failure::new(Cause::Library(Reason::Changed), message));
            }
        }
    }
}

fn takes_more(now: &Outcome, shown: &Outcome) -> bool {
    now.changes.bytes > shown.changes.bytes || !names_and_paths(now).is_subset(&names_and_paths(shown))
}

fn names_and_paths<'a>(outcome: &'a Outcome) -> HashSet<&'a String> {
    outcome.tree().chain(outcome.changes.removed.iter().map(|removed| &removed.path)).collect()
}
