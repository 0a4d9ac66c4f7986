//! Which run records go. One holds a parent's task and a child's result, so it is both conversations'.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::runs::{RecordAt, RunRecord, SUBAGENT_FILE};
use crate::hosts::openclaw::layout::schema::{FLOWS, STATE, SUBAGENT_RUNS, TASK_DELIVERIES, TASKS};
use crate::hosts::openclaw::layout::{Key, StoredPath};
use crate::hosts::openclaw::ownership::doomed::Doomed;

enum Verdict<'a> {
    Goes(JobId),
    /// The conversation that did the work survives, and needs its record.
    Shared(JobId, &'a Key),
}

/// The records that concern what goes. A flow follows its tasks, and a cron run's task follows its log.
fn verdicts<'a>(doomed: &Doomed<'a>) -> Vec<(&'a RunRecord, Verdict<'a>)> {
    let (runs, cron_jobs) = (&doomed.home.runs, going_cron_jobs(doomed));
    let own = |run: &'a RunRecord| own_verdict(doomed, &cron_jobs, run);
    let (mut going_links, mut needed_flows) = (HashMap::new(), HashSet::new());
    for run in runs.iter().filter(|run| !is_flow(run)) {
        match own(run) {
            Some(Verdict::Goes(job)) => {
                going_links.extend(run.flow.iter().chain(&run.cron_run).map(|link| (link, job)))
            }
            _ => needed_flows.extend(&run.flow),
        }
    }
    let follows = |link: &String| going_links.get(link).map(|&job| Verdict::Goes(job));
    let verdict = |run: &'a RunRecord| match &run.flow {
        Some(flow) if is_flow(run) && needed_flows.contains(flow) => None,
        Some(flow) if is_flow(run) => own(run).or_else(|| follows(flow)),
        _ if run.worker_id.is_some() => own(run),
        _ => own(run).or_else(|| follows(run.cron_run.as_ref()?)),
    };
    runs.iter().filter_map(|run| Some((run, verdict(run)?))).collect()
}

/// By the keys that the record itself names.
fn own_verdict<'a>(
    doomed: &Doomed,
    cron_jobs: &HashMap<&str, JobId>,
    run: &'a RunRecord,
) -> Option<Verdict<'a>> {
    let by_id = || doomed.job_deleting(None, run.worker_id.as_ref()?);
    if let Some(job) = run.worker.as_ref().map_or_else(by_id, |worker| doomed.job_of(worker)) {
        return Some(Verdict::Goes(job));
    }
    let scheduled = || cron_jobs.get(&*run.cron_job.as_ref()?.to_lowercase()).copied();
    let job = run.requesters.iter().find_map(|key| doomed.job_of(key)).or_else(scheduled)?;
    match &run.worker {
        Some(worker) if doomed.survives(worker) => Some(Verdict::Shared(job, worker)),
        _ => Some(Verdict::Goes(job)),
    }
}

/// The ids of the cron jobs that go with all their runs.
fn going_cron_jobs<'a>(doomed: &'a Doomed) -> HashMap<&'a str, JobId> {
    if !doomed.home.asked.request().is_some_and(|request| request.cascade) {
        return HashMap::new();
    }
    let mut going: HashMap<&str, JobId> =
        doomed.keys.iter().filter_map(|(key, job)| Some((key.cron_job()?, *job))).collect();
    // A job that was given to another agent has a key there too.
    for id in doomed.home.live.keys().filter(|key| doomed.survives(key)).filter_map(Key::cron_job) {
        going.remove(id);
    }
    going
}

fn is_flow(run: &RunRecord) -> bool {
    matches!(run.location, RecordAt::Row { table: FLOWS, .. })
}

pub(super) fn plan_rows(plan: &mut Plan, doomed: &Doomed, database: &Database) {
    for (run, verdict) in verdicts(doomed).into_iter().filter(|(run, _)| run.place == database.place) {
        let RecordAt::Row { table, columns, values } = &run.location else { continue };
        match verdict {
            Verdict::Shared(job, user) => {
                plan.keep(&[job], Kept::at(&run.place, Why::Shared).by(user).in_table(table))
            }
            Verdict::Goes(job) => {
                // In 2026.4 this table does not cascade.
                let delivery = (*table == TASKS && database.has(TASK_DELIVERIES)).then_some(TASK_DELIVERIES);
                for table in delivery.into_iter().chain([*table]) {
                    let edit = RowEdit::Delete { table, columns: columns.clone(), values: values.clone() };
                    plan.edit_rows(&[job], Stage::Record, &run.place, edit);
                }
            }
        }
    }
}

pub(super) fn plan_files(plan: &mut Plan, doomed: &Doomed) {
    for (run, verdict) in verdicts(doomed) {
        match (&run.location, verdict) {
            (RecordAt::Row { .. }, Verdict::Shared(..)) => {}
            (_, Verdict::Shared(job, user)) => plan.keep(&[job], Kept::at(&run.place, Why::Shared).by(user)),
            (location, Verdict::Goes(job)) => {
                plan_attachments(plan, doomed, run, job);
                match location {
                    RecordAt::Row { .. } => {}
                    RecordAt::Member(id) => {
                        let record = Selector::new(&["runs"], By::Name, id);
                        plan.drop_json(job, &run.place, What::Records, record);
                    }
                    RecordAt::Line(text) => {
                        let edit = LineEdit { text: text.clone(), keep_numbering: false };
                        plan.add(&[job], Stage::Record, &run.place, What::Records, Action::EditLines(edit));
                    }
                }
            }
        }
    }
}

/// While its sessions are in files, the gateway saves all sub-agent runs from memory whenever one changes.
/// So the intent stays, for a sweep that no such gateway outlives.
pub(super) fn keep_remembered(plan: &mut Plan, doomed: &Doomed) {
    let home = doomed.home;
    if !home.gateway.is_running || home.session_databases().next().is_some() {
        return;
    }
    let (state, file) = (home.in_root(STATE), home.in_root(SUBAGENT_FILE));
    let mut remembered = Vec::new();
    for (run, verdict) in verdicts(doomed) {
        let (Verdict::Goes(job), kept) = (verdict, Kept::at(&run.place, Why::InMemory)) else { continue };
        match run.location {
            RecordAt::Row { table: SUBAGENT_RUNS, .. } if run.place == state => {
                remembered.push((job, kept.in_table(SUBAGENT_RUNS)))
            }
            _ if run.place == file => remembered.push((job, Kept { what: What::Records, ..kept })),
            _ => {}
        }
    }
    // A gateway that started after an earlier pass has only what it found on the disk.
    if home.gateway.started_at.is_none_or(|started| started <= home.context.saved_at) {
        for (job, resumed) in plan.jobs.iter().enumerate().filter(|(_, it)| it.saved == Some(Saved::Resumes))
        {
            let earlier = home.context.intent(&resumed.intent.session).into_iter().flat_map(|it| &it.kept);
            remembered.extend(earlier.filter(|it| it.why == Why::InMemory).map(|it| (job, it.clone())));
        }
    }
    for (job, kept) in remembered {
        plan.jobs[job].stays_open = true;
        plan.keep(&[job], kept);
    }
}

/// The files given to a sub-agent. The record's path is data, so only `.openclaw/attachments/<uuid>` counts.
fn plan_attachments(plan: &mut Plan, doomed: &Doomed, run: &RunRecord, job: JobId) {
    let Some(path) = run.attachments.as_deref().and_then(StoredPath::absolute) else { return };
    let name = path.name();
    let is_the_hosts =
        is_uuid(name) && path.clone().join("../../..").join(".openclaw/attachments").join(name) == path;
    let in_workspaces = doomed
        .home
        .workspaces
        .inside
        .iter()
        .filter_map(|workspace| workspace.place.at(".openclaw/attachments").child(name));
    let mut candidates =
        doomed.home.scope.place_of(&path).into_iter().chain(in_workspaces).filter(|_| is_the_hosts);
    if let Some(folder) = candidates.find(|place| matches!(view::exists(place), Ok(true))) {
        plan.remove_tree(&[job], Stage::Attachment, &folder, What::Attachment);
    } else if doomed.home.scope.may_exist(&path)
        && doomed.home.scope.place_of(&path).is_none_or(|place| view::may_exist(&place))
    {
        plan.keep(&[job], Kept::at(&path, if is_the_hosts { Why::Outside } else { Why::Unproven }));
    }
}
