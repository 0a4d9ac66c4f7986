//! Plans the deletion of conversations by name: one job for each of the request's sessions, in their order.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::attachments::Unshared;
use super::family::{self, Families, Family};
use super::places::{self, Places};
use super::relatives;
use super::verify::Search;
use crate::inventory::{Going, Home, Name};
use crate::plan::{Action, Context, Intent, IntentMember, Job, JobId, Plan, Saved, Stage};
use crate::view::OpenFolders;
use crate::wire::{DeleteRequest, Refusal, ViaHost};

/// `refused` are the jobs that a back end stands in the way of.
pub(crate) fn plan(
    home: &dyn Home,
    request: &DeleteRequest,
    context: &Context,
    refused: &BTreeMap<JobId, Refusal>,
    search: &mut Search,
) -> Result<Plan, Refusal> {
    let has_a_name = request.sessions.iter().any(|text| home.parse(text).is_ok());
    home.inventory().refusal.clone().filter(|_| has_a_name).map_or(Ok(()), Err)?;
    let finder = Families::new(home, request, context);
    let mut families: Vec<Family> = request.sessions.iter().map(|text| finder.of(text)).collect();
    for &job in &context.changed {
        families[job].refusal.get_or_insert_with(|| family::changed(&request.sessions[job]));
    }
    refused.iter().for_each(|(&job, refusal)| families[job].refusal = Some(refusal.clone()));
    family::refuse_needed(&mut families, home.inventory());
    let (mut plan, sessions) = assign(request, &families);
    if sessions.is_empty() {
        return Ok(plan);
    }
    let mut going = Going::new(home, sessions, None);
    going.idle_since = idle_since(home, &going, request, context);
    describe_intents(&mut plan, &going, &families, context);

    let accepted = families.iter().filter(|family| family.refusal.is_none());
    let mut seen = HashSet::new();
    let children_first: Vec<&Name> =
        accepted.flat_map(|it| it.members.iter().rev()).filter(|it| seen.insert(*it)).collect();
    let order = children_first.iter().copied().zip(0..).collect();
    let unshared = if request.unshared_attachments { Unshared::Go } else { Unshared::Stay };
    Places { order, unshared, ..Places::new(home, &going) }.plan(&mut plan)?;
    relatives::keep(&mut plan, home, &going)?;
    // Otherwise another plan follows, and the search would remember the old names.
    if plan.renames.is_empty() || request.dry_run {
        search.before(&mut plan, home, &going);
    }
    places::name_kinds(&mut plan, home.inventory());
    require_intents(&mut plan, &going, &families);
    if finder.asks_host() && !request.dry_run {
        plan.calls = children_first.into_iter().flat_map(|name| home.calls(name)).collect();
    }
    Ok(plan)
}

/// Makes the jobs, and says which one deletes each conversation.
/// Larger trees choose first, so that a session that another covers leaves the work to that one.
fn assign(request: &DeleteRequest, families: &[Family]) -> (Plan, HashMap<Name, JobId>) {
    let jobs = request.sessions.iter().zip(families).map(|(session, family)| Job {
        session: session.clone(),
        descendants: family.members.iter().skip(1).map(Name::to_string).collect(),
        refusal: family.refusal.clone(),
        ..Job::default()
    });
    let (mut plan, mut owners) = (Plan { jobs: jobs.collect(), ..Plan::default() }, HashMap::new());
    let mut accepted = plan.open_jobs();
    accepted.sort_by_key(|&job| std::cmp::Reverse(families[job].members.len()));
    for job in accepted {
        let members = &families[job].members;
        plan.jobs[job].covered_by = owners.get(&members[0]).copied();
        for member in members {
            owners.entry(member.clone()).or_insert(plan.jobs[job].covered_by.unwrap_or(job));
        }
    }
    (plan, owners)
}

/// After the host's calls, our own reset or stop has moved the time.
fn idle_since(home: &dyn Home, going: &Going, request: &DeleteRequest, context: &Context) -> Option<u64> {
    let since = request.if_idle_since?;
    let was_called = |name: &&Name| {
        request.via_host == Some(ViaHost::Done)
            && !context.intents.is_empty()
            && going.inventory().is_alive(name)
    };
    let times =
        going.sessions.keys().filter(was_called).map(|name| home.used_at(name, &mut OpenFolders::default()));
    times.chain([since]).max()
}

fn describe_intents(plan: &mut Plan, going: &Going, families: &[Family], context: &Context) {
    let mut ids = HashMap::<&Name, Vec<String>>::new();
    // The record never holds a path.
    for (name, id) in going.ids().keys().filter(|(name, id)| **name == **id || !id.contains('/')) {
        ids.entry(name).or_default().push(id.clone());
    }
    let member =
        |name: &Name| IntentMember { key: name.to_string(), ids: ids.get(name).cloned().unwrap_or_default() };
    for (job, family) in plan.jobs.iter_mut().zip(families).filter(|(job, _)| job.refusal.is_none()) {
        job.intent = Intent::new(&family.members[0], family.members.iter().map(member).collect());
        if let Some(Intent { kept, digests, .. }) = context.intent(&job.intent.session).cloned() {
            (job.saved, job.intent.kept, job.intent.digests) = (Some(Saved::Resumes), kept, digests);
        }
    }
}

/// Unless one step unlists a whole tree, a kill can lose the way to a descendant.
fn require_intents(plan: &mut Plan, going: &Going, families: &[Family]) {
    let mut listings = vec![HashSet::new(); families.len()];
    for step in plan
        .steps
        .iter()
        .filter(|step| step.stage == Stage::Listing && !matches!(step.action, Action::Compact))
    {
        step.jobs.iter().for_each(|&job| _ = listings[job].insert(&step.place));
    }
    for ((job, family), listings) in plan.jobs.iter_mut().zip(families).zip(listings) {
        let is_one_step =
            listings.len() <= 1 && family.members.iter().all(|name| going.inventory().is_alive(name));
        job.needs_intent = job.refusal.is_none() && family.members.len() > 1 && !is_one_step;
    }
}
