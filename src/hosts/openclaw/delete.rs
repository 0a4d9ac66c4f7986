//! Plans the deletion of conversations by key.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::checks::Checks;
use super::doomed::{Doomed, Grounds};
use super::home::Home;
use super::key::Key;
use super::names::Role;
use super::status::Status;
use super::{copies, exchange, places, premises};
use crate::hosts::batch::{self, Target};
use crate::path::Site;
use crate::plan::{Context, Intent, IntentMember, Plan};
use crate::wire::{DeleteRequest, Refusal, ViaHost, WarningCode};

pub(super) fn plan(site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
    let keys: Vec<Option<Key>> = request.sessions.iter().map(|text| Key::parse(text)).collect();
    let invalid = |text: &String| {
        Target::invalid(format!("{text:?} is not a session key, which looks like agent:<agent>:<name>."))
    };
    if keys.iter().all(Option::is_none) {
        let mut targets: Vec<Target<Key>> = request.sessions.iter().map(invalid).collect();
        return Ok(batch::assign(request, context, &mut targets).0);
    }
    let home = Home::read(site, context, keys.iter().flatten().map(|key| key.agent().to_owned()));
    home.require_readable()?;
    let status = Status::new(&home);
    let checks = Checks::new(&home, &status, request, context);
    let target = |(key, text): (Option<Key>, _)| key.map_or_else(|| invalid(text), |key| checks.target(key));
    let mut targets: Vec<_> = keys.into_iter().zip(&request.sessions).map(target).collect();

    let (mut plan, keys) = batch::assign(request, context, &mut targets);
    let doomed = Doomed { home: &home, keys, grounds: Grounds::Keys { cascade: request.cascade } };
    describe_intents(&mut plan, &doomed, &targets, context);
    places::plan(&mut plan, &doomed)?;
    copies::keep(&mut plan, &doomed, &status)?;
    // Our own reset or stop has moved the time by the second pass.
    let was_exchanged = request.via_host == Some(ViaHost::Done) && !context.intents.is_empty();
    let listed_at =
        || doomed.keys.keys().flat_map(|key| home.entries(key)).filter_map(|entry| entry.updated_at).max();
    let idle_since = request
        .if_idle_since
        .map(|since| if was_exchanged { since.max(listed_at().unwrap_or(0)) } else { since });
    premises::state(&mut plan, &doomed, idle_since)?;
    exchange::report_worktrees(&mut plan, &doomed, request.remove_worktree && checks.asks_host())?;
    if !plan.busy_jobs().is_empty() {
        warn(&mut plan, &doomed);
    }
    if checks.asks_host() && !request.dry_run {
        let mut seen = HashSet::new();
        let members = batch::children_first(&targets).filter(|key| seen.insert(*key));
        plan.calls = members.flat_map(|key| exchange::calls(&home, request, key)).collect();
    }
    Ok(plan)
}

fn describe_intents(plan: &mut Plan, doomed: &Doomed, targets: &[Target<Key>], context: &Context) {
    let names = doomed.names();
    let mut ids = HashMap::<&Key, BTreeSet<String>>::new();
    for claim in doomed.home.ledger.all().filter(|claim| doomed.keys.contains_key(&claim.key)) {
        if names.contains_key(&(&claim.name, claim.key.agent())) && !claim.name.contains('/') {
            ids.entry(&claim.key).or_default().insert(claim.name.clone());
        }
    }
    for (job, target) in plan.jobs.iter_mut().zip(targets).filter(|(job, _)| job.refusal.is_none()) {
        let member = |key: &Key| IntentMember {
            key: key.to_string(),
            ids: ids.get(key).into_iter().flatten().cloned().collect(),
        };
        job.intent = Intent {
            session: target.members[0].to_string(),
            members: target.members.iter().map(member).collect(),
            kept: Vec::new(),
        };
        job.resumes = context.intent(&job.intent.session).is_some();
        // With one index, one rename unlists the whole tree. Anything else can lose the way to a descendant.
        let is_plain =
            |key: &Key| doomed.home.live.contains_key(key) && key.agent() == target.members[0].agent();
        job.needs_intent = target.members.len() > 1 && !target.members.iter().all(is_plain);
    }
}

fn warn(plan: &mut Plan, doomed: &Doomed) {
    let home = doomed.home;
    if home.gateway.is_running {
        let message = "The gateway is running. It may show the conversation, or restore a record of it, \
                       until it restarts.";
        plan.warn(WarningCode::HostRunning, message);
    }
    let is_concerned: Vec<bool> = home.stores.iter().map(|store| doomed.concerns(store)).collect();
    let has_orphans = home.files().any(|(store, file)| {
        is_concerned[store]
            && matches!(file.role, Role::Transcript | Role::Archive)
            && home.claims(Some(store), &file.stem).is_empty()
    });
    if has_orphans {
        let message = "Some transcripts have no known owner, and could be earlier history. \
                       A dry run of `sweep` lists them.";
        plan.warn(WarningCode::Orphans, message);
    }
}
