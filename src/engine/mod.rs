//! The only code that changes the disk: lock, plan, apply, verify. It knows no host.

mod appends;
mod apply;
mod compact;
mod guards;
mod journal;
mod lock_file;
mod masking;
mod pace;
mod pid_file;
mod premises;
mod progress;
mod remove;
mod report;
mod rewrite;
mod root_lock;
mod rows;
mod shares;
mod sqlite_vec;
mod unread;
mod write_back;

use std::time::{Duration, SystemTime};

use guards::Guards;
use journal::Journal;
pub(crate) use masking::Redactor;
use premises::Premises;
use progress::Progress;
pub(crate) use report::Report;
use root_lock::RootLock;

use crate::path::{FailedRead, Fault, Roots};
use crate::plan::{Action, Context, Plan, Saved, Step};
use crate::sys::epoch_ms;
use crate::view;
use crate::wire::{Kept, Reason, Refusal, Why};

/// How often a plan may go stale, or a writer may slip in, before we give up.
const MAX_PLANS: usize = 8;
/// The pauses while a plan is early, in ms. After the last it is run as it is, and lists what may still come.
const PAUSES: [u64; 9] = [25, 50, 100, 200, 400, 800, 1600, 3200, 3200];
/// A longer plan would keep a running host from its stores for too long, so it locks each only to rewrite it.
const LONG_PLAN_STEPS: usize = 100;

pub(crate) type Planner<'a> = &'a dyn Fn(&Context) -> Result<Plan, Refusal>;
/// Does what the last plan needs done in other roots first, and says whether there was any, which makes it stale.
pub(crate) type Forerunner<'a> = &'a dyn Fn() -> bool;

/// What [`run`] would do. It takes no lock and writes nothing.
pub(crate) fn preview(roots: &Roots, planner: Planner) -> Result<Report, Refusal> {
    let plan = make_plan(roots, planner, &Journal::read(&roots.root)?.context()).0?;
    let progress = Progress::predicted(&plan);
    Ok(Report::new(plan, progress))
}

pub(crate) fn run(roots: &Roots, planner: Planner, first: Forerunner) -> Result<Report, Refusal> {
    let _root_lock = RootLock::take(&roots.root)?;
    let mut journal = Journal::read(&roots.root)?;
    let (plan, guards) = guarded_plan(roots, journal.context(), planner, first)?;
    let planned_at = epoch_ms(SystemTime::now());
    let progress = if plan.calls.is_empty() {
        apply::apply(&plan, roots, guards, &mut journal)
    } else {
        apply::save_intents_only(&plan, &mut journal)
    };
    let report = Report::new(plan, progress);
    // A host rounds the time of these calls down to the second, which must still be after the last message.
    if !report.after_calls.is_empty() {
        let left = (planned_at / 1000 * 1000 + 1000).saturating_sub(epoch_ms(SystemTime::now()));
        std::thread::sleep(Duration::from_millis(left.min(1000)));
    }
    Ok(report)
}

/// Also gives the reads that failed meanwhile.
fn make_plan(roots: &Roots, planner: Planner, context: &Context) -> (Result<Plan, Refusal>, Vec<FailedRead>) {
    roots.take_failed_reads();
    let plan = planner(context);
    let failed_reads = roots.take_failed_reads();
    let plan = plan.and_then(|mut plan| {
        let is_confined =
            |step: &Step| step.place.may_change() || matches!(step.action, Action::RemoveOutside(_));
        assert!(plan.steps.iter().all(is_confined), "a step is outside the request's roots");
        unread::account_for(&mut plan, roots, &failed_reads)?;
        remember_kept(&mut plan, roots, context);
        Ok(plan)
    });
    (plan, failed_reads)
}

/// What leads to these places, a link or its own words, goes with the conversation, so the intent remembers them.
fn remember_kept(plan: &mut Plan, roots: &Roots, context: &Context) {
    for job in plan.jobs.iter_mut().filter(|job| job.refusal.is_none() && job.saved != Some(Saved::Abandons))
    {
        let saved = context.intent(&job.intent.session).into_iter().flat_map(|saved| saved.kept.clone());
        let is_there = |kept: &Kept| view::may_exist(&roots.root.outside(kept.path.as_ref()).unnoted());
        // Only the planner can tell whether the host still has something in memory, or a back end its copy.
        let saved = saved.filter(|kept| !matches!(kept.why, Why::InMemory | Why::Backend));
        job.kept.extend(saved.filter(|kept| kept.why != Why::Found || is_there(kept)));
        job.kept.sort();
        job.kept.dedup();
        const UNFINDABLE: [Why; 6] =
            [Why::Backend, Why::Worktree, Why::Found, Why::InMemory, Why::Snapshot, Why::Published];
        let unfindable = job.kept.iter().filter(|kept| UNFINDABLE.contains(&kept.why));
        job.intent.kept = unfindable.cloned().collect();
    }
}

/// Only a plan tells which locks are needed, so it is made first, and again if it went stale before we had them.
fn guarded_plan(
    roots: &Roots,
    mut context: Context,
    planner: Planner,
    first: Forerunner,
) -> Result<(Plan, Guards), Refusal> {
    let (mut guards, mut pauses) = (Guards::default(), PAUSES.into_iter());
    for _ in 0..MAX_PLANS {
        context.held = guards.held();
        let (mut plan, mut failed_reads) = make_plan(roots, planner, &context);
        while plan.as_ref().is_ok_and(|plan| plan.is_early)
            && let Some(pause) = pauses.next()
        {
            std::thread::sleep(Duration::from_millis(pause));
            (plan, failed_reads) = make_plan(roots, planner, &context);
        }
        if roll_back_journals(&failed_reads) {
            continue;
        }
        let plan = plan?;
        if !plan.renames.is_empty() {
            for (from, to) in &plan.renames {
                let _the_next_plan_lists_it = rewrite::rename(from, to);
            }
            context.has_renamed = true;
            continue;
        }
        let was_guarded = guards.cover(&plan.guards);
        if !was_guarded && !guards.take(&plan.guards)? {
            continue;
        }
        if plan.host_running && plan.steps.len() > LONG_PLAN_STEPS {
            guards.hold_stores_briefly()?;
        }
        if plan.calls.is_empty() {
            rows::wait_for_writers(&plan)?;
        }
        let broken = Premises::new(&plan, &plan.premises).broken_anywhere()?;
        let is_current =
            || plan.stamps.iter().all(|(place, stamp)| view::stamp(place).is_ok_and(|now| now == *stamp));
        if broken.is_empty() && (was_guarded || is_current()) && !premises::is_overtaken(&plan) {
            if plan.calls.is_empty() && first() {
                continue;
            }
            return Ok((plan, guards));
        }
        context.changed.extend(broken);
    }
    let message = format!("{} kept changing. Nothing was deleted. Try again in a moment.", roots.root);
    Err(Refusal::new(Reason::Busy, message))
}

/// Whether any was rolled back, which makes the plan stale.
fn roll_back_journals(failed_reads: &[FailedRead]) -> bool {
    // SQLite rolls back at the first read of a connection that may write.
    let roll_back =
        |place| rows::connect(place).is_ok_and(|database| database.pragma("user_version").is_ok());
    failed_reads.iter().filter(|read| read.fault == Fault::HotJournal && roll_back(&read.place)).count() > 0
}
