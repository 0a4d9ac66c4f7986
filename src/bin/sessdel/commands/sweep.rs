//! `sessdel sweep`.

use std::collections::HashSet;

use serde::Serialize;
use session_delete::{Changes, Edited, Failed, Kept, Reason, Removed, SweepReply, SweepRequest, Warning};

use crate::args::SweepArgs;
use crate::backends::Backends;
use crate::failure::{Cause, Exit, Failure, Verdict};
use crate::freed::{self, Before};
use crate::homes::{self, HostRoot, Tagged};
use crate::records::{Entry, Records, Report};
use crate::ui::{Ui, count, size};
use crate::{interrupt, lookup};

/// What each of the command's requests is made from.
struct Sweep<'a> {
    args: &'a SweepArgs,
    backends: Backends,
}

/// What a sweep did, or would do, in one home.
struct Swept<'a> {
    home: &'a HostRoot,
    failure: Option<Failure>,
    warnings: Vec<Warning>,
    changes: Changes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SweepJson<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    dry_run: bool,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    freed: Option<u64>,
    warnings: Vec<Tagged<'a, &'a Warning>>,
    removed: Vec<Tagged<'a, &'a Removed>>,
    edited: Vec<Tagged<'a, &'a Edited>>,
    kept: Vec<Tagged<'a, &'a Kept>>,
    failed: Vec<Tagged<'a, &'a Failed>>,
}

impl<'a> SweepJson<'a> {
    fn new(all: &'a [Swept], dry_run: bool, freed: Option<u64>) -> Self {
        Self {
            freed,
            verdict: Failure::worst(all.iter().filter_map(|swept| swept.failure.as_ref())).into(),
            dry_run,
            bytes: all.iter().map(|swept| swept.changes.bytes).sum(),
            warnings: all.iter().flat_map(|swept| swept.home.tag(&swept.warnings)).collect(),
            removed: all.iter().flat_map(|swept| swept.home.tag(&swept.changes.removed)).collect(),
            edited: all.iter().flat_map(|swept| swept.home.tag(&swept.changes.edited)).collect(),
            kept: all.iter().flat_map(|swept| swept.home.tag(&swept.changes.kept)).collect(),
            failed: all.iter().flat_map(|swept| swept.home.tag(&swept.changes.failed)).collect(),
        }
    }
}

pub fn run(ui: &Ui, args: &SweepArgs) -> Result<Exit, Failure> {
    let mut sweep = Sweep { args, backends: Backends::new(&args.backends, &args.home)? };
    let homes = lookup::homes(ui, &args.home, args.consent.yes)?;
    let records = Records::new(&args.records, &homes, &sweep.backends, args.consent)?;
    let question = ui.for_question(args.consent);
    let preview = |sweep: &Sweep| {
        let all = Vec::from_iter(homes.iter().map(|home| Swept::preview(ui, sweep, home)));
        all.iter().for_each(|plan| plan.show_plan(&question));
        all
    };
    let mut all = preview(&sweep);
    if args.consent.will_ask() && ui.can_ask() {
        let offers = sweep.backends.offers(ui, all.iter().flat_map(|plan| &plan.changes.kept));
        if sweep.backends.ask(&question, offers)? {
            all = preview(&sweep);
        }
    }

    let mut freed = None;
    if !args.consent.dry_run {
        if !args.consent.yes && all.iter().any(Swept::has_work) {
            question.confirm(&format!("Permanently clear {}?", total(&all)))?;
        }
        record_plan(ui, &records, &sweep, &homes, &all)?;
        let before = Before::measure(all.iter().map(|plan| &plan.changes));
        // With nothing to show, there may still be an outdated intent record to drop.
        let is_due = |plan: &Swept| plan.has_work() || (args.consent.yes && plan.failure.is_none());
        for plan in all.iter_mut().filter(|plan| is_due(plan)) {
            *plan = plan.carry_out(ui, &sweep).unwrap_or_else(|failure| Swept::refused(plan.home, failure));
            plan.show_failure(ui);
        }
        freed = before.map(|before| before.freed(all.iter().map(|swept| &swept.changes)));
    }
    match (all.iter().any(Swept::has_work), args.consent.dry_run) {
        (true, true) => ui.say(&format!("Dry run: {} would be cleared.", total(&all))),
        (true, false) => {
            ui.success(&format!("Cleared {}.", total(&all)));
            freed::show(ui, freed, all.iter().map(|swept| swept.changes.bytes).sum());
        }
        (false, _) if all.iter().any(|swept| swept.failure.is_some()) => {}
        (false, _) => ui.say(&format!("Nothing to sweep in {}.", homes::or_list(&homes))),
    }
    all.iter().for_each(|swept| ui.kept_after_sweep(swept.home, &swept.changes.kept));

    let mut json = SweepJson::new(&all, args.consent.dry_run, freed);
    if let Some(Err(failure)) = records.receipt.map(|receipt| receipt.finish(ui, &report(&homes, &all))) {
        ui.error(&failure);
        json.verdict = Some(failure).into();
    }
    ui.json(&json);
    Ok(json.verdict.exit())
}

/// The last step before anything is removed.
fn record_plan(
    ui: &Ui,
    records: &Records,
    sweep: &Sweep,
    homes: &[HostRoot],
    all: &[Swept],
) -> Result<(), Failure> {
    records.check_spared(all.iter().flat_map(|plan| &plan.changes.removed))?;
    if let Some(exports) = records.exports.as_ref().filter(|_| all.iter().any(Swept::has_work)) {
        for plan in all.iter().filter(|plan| plan.has_work()) {
            exports.leftovers(plan.home, &sweep.request(plan.home, true), &plan.changes.removed)?;
        }
        ui.say("Copied the leftovers to:");
        ui.path(&exports.folder().display().to_string());
    }
    records.receipt.as_ref().map_or(Ok(()), |receipt| receipt.begin(ui, &report(homes, all)))
}

fn report<'a>(homes: &'a [HostRoot], all: &'a [Swept]) -> Report<'a> {
    let entry = |Swept { home, failure, changes, .. }: &'a Swept| Entry {
        home: Some(home),
        session: None,
        descendants: &[],
        failure: failure.as_ref(),
        erased: None,
        changes,
    };
    Report {
        failure: Failure::worst(all.iter().filter_map(|swept| swept.failure.as_ref())),
        homes,
        shared: &[],
        entries: all.iter().map(entry).collect(),
        warnings: all.iter().flat_map(|swept| &swept.warnings).collect(),
        searched: None,
    }
}

fn total(all: &[Swept]) -> String {
    let places = all.iter().map(|swept| swept.paths().count()).sum();
    format!("{} ({})", count(places, "leftover"), size(all.iter().map(|swept| swept.changes.bytes).sum()))
}

impl Sweep<'_> {
    fn send(&self, home: &HostRoot, dry_run: bool) -> SweepReply {
        session_delete::sweep(&self.request(home, dry_run))
    }

    fn request(&self, home: &HostRoot, dry_run: bool) -> SweepRequest {
        let mut request = SweepRequest::new(home.location.clone());
        request.orphans = self.args.orphans;
        request.backend_roots = self.backends.roots.clone();
        request.dry_run = dry_run;
        request
    }
}

impl<'a> Swept<'a> {
    fn new(home: &'a HostRoot, reply: SweepReply) -> Self {
        Self { home, failure: Failure::of(&reply.status), warnings: reply.warnings, changes: reply.changes }
    }

    fn refused(home: &'a HostRoot, failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::new(home, SweepReply::default()) }
    }

    fn preview(ui: &Ui, sweep: &Sweep, home: &'a HostRoot) -> Self {
        Self::new(home, ui.waiting(&format!("Looking in {}", home.host), || sweep.send(home, true)))
    }

    fn carry_out(&self, ui: &Ui, sweep: &Sweep) -> Result<Self, Failure> {
        if !sweep.args.consent.yes || sweep.args.records.export.is_some() {
            self.check_nothing_was_added(ui, sweep)?;
        }
        let reply = interrupt::shielded(|| ui.waiting("Sweeping", || sweep.send(self.home, false)))?;
        Ok(Self::new(self.home, reply))
    }

    /// Refuses if there is more to sweep than before the question: a sweep cannot be limited to what was shown.
    fn check_nothing_was_added(&self, ui: &Ui, sweep: &Sweep) -> Result<(), Failure> {
        let (shown, now) = (self.paths().collect::<HashSet<_>>(), Self::preview(ui, sweep, self.home));
        // New transcript rows in a database that was shown add no path, so the size is compared too.
        if now.paths().any(|path| !shown.contains(path)) || now.changes.bytes > self.changes.bytes {
            let message = format!(
                "There is now more to sweep in {} than was shown, so nothing there was changed. Run it again.",
                self.home
            );
            return Err(Failure::new(Cause::Library(Reason::Changed), message));
        }
        now.failure.map_or(Ok(()), Err)
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        let removed = self.changes.removed.iter().map(|removed| &removed.path);
        removed.chain(self.changes.edited.iter().map(|edited| &edited.path))
    }

    fn has_work(&self) -> bool {
        self.paths().next().is_some()
    }

    fn show_plan(&self, ui: &Ui) {
        if self.has_work() {
            ui.heading(self.home);
            ui.changes(self.home, &[&self.changes]);
            ui.blank();
        }
        self.warnings.iter().for_each(|warning| ui.warn(&warning.message));
        self.show_failure(ui);
    }

    fn show_failure(&self, ui: &Ui) {
        self.failure.iter().for_each(|failure| ui.error(failure));
        ui.failed_paths(&self.changes.failed);
    }
}
