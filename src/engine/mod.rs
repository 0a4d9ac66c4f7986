//! The only code that changes the disk: lock, plan, apply, verify. It knows no host.

mod apply;
mod compact;
mod guards;
mod journal;
mod pid_file;
mod progress;
mod remove;
mod report;
mod rewrite;
mod root_lock;
mod rows;
mod unread;
mod write_back;

use guards::Guards;
use journal::Journal;
use progress::Progress;
pub(crate) use report::Report;
use root_lock::RootLock;
pub(crate) use unread::account_for_unread;

use crate::path::Place;
use crate::plan::{Context, Plan};
use crate::view;
use crate::wire::{Reason, Refusal};

/// How often a plan may go stale, or a writer may slip in, before we give up.
const MAX_PLANS: usize = 8;

type Planner<'a> = &'a dyn Fn(&Context) -> Result<Plan, Refusal>;

/// What [`run`] would do. It takes no lock and writes nothing.
pub(crate) fn preview(root: &Place, planner: Planner) -> Result<Report, Refusal> {
    let plan = planner(&Context { intents: Journal::read(root)?.intents, ..Context::default() })?;
    let progress = Progress::predicted(&plan);
    Ok(Report::new(plan, progress))
}

pub(crate) fn run(root: &Place, planner: Planner) -> Result<Report, Refusal> {
    let _root_lock = RootLock::take(root)?;
    let mut journal = Journal::read(root)?;
    let (plan, guards) = plan_under_guards(root, &journal, planner)?;
    let progress = if plan.calls.is_empty() {
        apply::apply(&plan, guards, &mut journal)
    } else {
        apply::hand_over(&plan, &mut journal)
    };
    Ok(Report::new(plan, progress))
}

/// Only a plan tells which locks are needed, so it is made first, and again if it went stale before we had them.
fn plan_under_guards(root: &Place, journal: &Journal, planner: Planner) -> Result<(Plan, Guards), Refusal> {
    let mut guards = Guards::default();
    for _ in 0..MAX_PLANS {
        let plan = planner(&Context { intents: journal.intents.clone(), held: guards.held() })?;
        let is_current =
            || plan.basis.iter().all(|(place, stamp)| view::stamp(place).is_ok_and(|now| now == *stamp));
        if guards.cover(&plan.guards) || (guards.take(&plan.guards)? && is_current()) {
            return Ok((plan, guards));
        }
    }
    Err(Refusal::new(
        Reason::Busy,
        format!("{root} kept changing. Nothing was deleted. Try again in a moment."),
    ))
}
