//! The only code that changes the disk: lock, plan, apply, verify. It knows no host.

mod apply;
mod compact;
mod guards;
mod journal;
mod pid_file;
mod premises;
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
use premises::Premises;
use progress::Progress;
pub(crate) use report::Report;
use root_lock::RootLock;

use crate::path::Site;
use crate::plan::{Context, Plan};
use crate::view::{self, Missed, Watch};
use crate::wire::{Reason, Refusal, Why};

/// How often a plan may go stale, or a writer may slip in, before we give up.
const MAX_PLANS: usize = 8;

type Planner<'a> = &'a dyn Fn(&Context) -> Result<Plan, Refusal>;

/// What [`run`] would do. It takes no lock and writes nothing.
pub(crate) fn preview(site: &Site, planner: Planner) -> Result<Report, Refusal> {
    let plan = make_plan(site, planner, &Journal::read(&site.root)?.context(), &Watch::default())?;
    let progress = Progress::predicted(&plan);
    Ok(Report::new(plan, progress))
}

pub(crate) fn run(site: &Site, planner: Planner) -> Result<Report, Refusal> {
    let _root_lock = RootLock::take(&site.root)?;
    let mut journal = Journal::read(&site.root)?;
    let (plan, guards) = plan_under_guards(site, journal.context(), planner)?;
    let progress = if plan.calls.is_empty() {
        apply::apply(&plan, guards, &mut journal)
    } else {
        apply::hand_over(&plan, &mut journal)
    };
    Ok(Report::new(plan, progress))
}

fn make_plan(site: &Site, planner: Planner, context: &Context, watch: &Watch) -> Result<Plan, Refusal> {
    let mut plan = watch.over(|| planner(context))?;
    unread::account_for(&mut plan, site, watch.missed())?;
    // The only record that leads to these goes with the conversation, so the intent remembers them.
    for job in plan.jobs.iter_mut().filter(|job| job.refusal.is_none() && !job.abandons) {
        job.kept.extend(context.intent(&job.intent.session).into_iter().flat_map(|saved| saved.kept.clone()));
        job.kept.sort();
        job.kept.dedup();
        job.intent.kept = job
            .kept
            .iter()
            .filter(|kept| matches!(kept.why, Why::Backend | Why::Worktree))
            .cloned()
            .collect();
        job.needs_intent |= !job.intent.kept.is_empty();
    }
    Ok(plan)
}

/// Only a plan tells which locks are needed, so it is made first, and again if it went stale before we had them.
fn plan_under_guards(site: &Site, mut context: Context, planner: Planner) -> Result<(Plan, Guards), Refusal> {
    let mut guards = Guards::default();
    for _ in 0..MAX_PLANS {
        let watch = Watch::default();
        context.held = guards.held();
        let plan = make_plan(site, planner, &context, &watch);
        if roll_back_journals(watch.missed()) {
            continue;
        }
        let plan = plan?;
        let was_guarded = guards.cover(&plan.guards);
        if !was_guarded && !guards.take(&plan.guards)? {
            continue;
        }
        if plan.calls.is_empty() {
            rows::wait_for_writers(&plan)?;
        }
        let broken = Premises::new(&plan, &plan.premises).broken_anywhere()?;
        let is_current =
            || plan.basis.iter().all(|(place, stamp)| view::stamp(place).is_ok_and(|now| now == *stamp));
        if broken.is_empty() && (was_guarded || is_current()) && !premises::is_overtaken(&plan) {
            return Ok((plan, guards));
        }
        context.changed.extend(broken);
    }
    let message = format!("{} kept changing. Nothing was deleted. Try again in a moment.", site.root);
    Err(Refusal::new(Reason::Busy, message))
}

/// Whether any was rolled back, which makes the plan stale.
fn roll_back_journals(missed: Vec<Missed>) -> bool {
    // SQLite rolls back at the first read of a connection that may write.
    let roll_back =
        |place| rows::connect(place).is_ok_and(|database| database.pragma("user_version").is_ok());
    missed.iter().filter(|missed| matches!(missed, Missed::HotJournal(it) if roll_back(&it.place))).count()
        > 0
}
