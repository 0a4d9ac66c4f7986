//! Plans the deletion of conversations by key.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::doomed::{Doomed, Grounds};
use super::home::{Home, Source};
use super::key::Key;
use super::names::Role;
use super::status::{self, Status};
use super::{copies, places};
use crate::hosts::batch::{self, Target};
use crate::path::Site;
use crate::plan::{Context, Intent, IntentMember, Plan};
use crate::wire::{DeleteRequest, HostCall, Reason, Refusal, ViaHost, WarningCode};

pub(super) fn plan(site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
    let keys: Vec<Option<Key>> = request.sessions.iter().map(|text| Key::parse(text)).collect();
    let invalid = |text: &String| {
        Target::invalid(format!("{text:?} is not a session key, which looks like agent:<agent>:<name>."))
    };
    if keys.iter().all(Option::is_none) {
        return Ok(batch::assign::<Key>(request, &request.sessions.iter().map(invalid).collect::<Vec<_>>()).0);
    }
    let home = Home::read(site, context, keys.iter().flatten().map(|key| key.agent().to_owned()));
    home.require_readable()?;
    let asks_host = request.via_host == Some(ViaHost::Available) && home.gateway.is_running;
    let checks = Checks {
        home: &home,
        status: Status::new(&home),
        request,
        context,
        live: request.live_sessions.iter().filter_map(|text| Key::parse(text)).collect(),
        host_stops_turns: asks_host && request.stop_active,
    };
    let files = LazyCell::new(|| status::files_by_key(&home));
    let used_at = |key: &Key| checks.status.used_at(key, || files.get(key).cloned().unwrap_or_default());
    let targets: Vec<_> = keys
        .into_iter()
        .zip(&request.sessions)
        .map(|(key, text)| key.map_or_else(|| invalid(text), |key| checks.target(key, &used_at)))
        .collect();

    let (mut plan, keys) = batch::assign(request, &targets);
    let doomed = Doomed { home: &home, keys, grounds: Grounds::Keys { cascade: request.cascade } };
    describe_intents(&mut plan, &doomed, &targets, context);
    places::plan(&mut plan, &doomed)?;
    copies::keep(&mut plan, &doomed, &checks.status)?;
    if plan.busy_jobs().contains(&true) {
        warn(&mut plan, &doomed);
    }
    if asks_host && !request.dry_run {
        let members = targets
            .iter()
            .filter(|target| target.refusal.is_none())
            .flat_map(|target| target.members.iter().rev());
        let mut seen = HashSet::new();
        plan.calls = members.filter(|key| seen.insert(*key)).flat_map(|key| host_calls(&home, key)).collect();
    }
    Ok(plan)
}

struct Checks<'a> {
    home: &'a Home<'a>,
    status: Status<'a>,
    request: &'a DeleteRequest,
    context: &'a Context,
    live: HashSet<Key>,
    host_stops_turns: bool,
}

impl Checks<'_> {
    fn target(&self, key: Key, used_at: &dyn Fn(&Key) -> u64) -> Target<Key> {
        let intent = self.context.intent(key.as_str());
        let members = batch::tree(key.clone(), |member| {
            // An unfinished delete remembers descendants whose entries are gone.
            let remembered = intent.iter().filter(|_| *member == key).flat_map(|intent| &intent.members);
            let remembered = remembered.map(|member| self.home.key(&member.key));
            let remembered =
                remembered.filter(|key| !self.home.live.contains_key(key) || self.is_unchanged(key, intent));
            if self.request.cascade {
                self.status.children(member).into_iter().chain(remembered).collect()
            } else {
                Vec::new()
            }
        });
        // The host's own reset counts as use, and the check was made before it.
        let was_checked = self.request.via_host == Some(ViaHost::Done) && intent.is_some();
        let refusal = members.iter().find_map(|member| {
            let changed =
                || batch::changed(self.request, member, || used_at(member)).filter(|_| !was_checked);
            self.out_of_scope(member).or_else(|| self.active(member)).or_else(changed)
        });
        Target { members, refusal }
    }

    fn is_unchanged(&self, key: &Key, intent: Option<&Intent>) -> bool {
        let ids = || intent.into_iter().flat_map(|intent| &intent.members).flat_map(|member| &member.ids);
        self.home
            .entries(key)
            .any(|entry| entry.spawned_by.is_some() && ids().any(|id| Some(id) == entry.id.as_ref()))
    }

    fn out_of_scope(&self, key: &Key) -> Option<Refusal> {
        let store = self.home.unreadable.iter().find(|(agent, _)| agent.as_deref() == Some(key.agent()));
        let file = self.home.live.get(key).into_iter().flatten().find_map(|listing| listing.outside.as_ref());
        store.map(|(_, error)| error.clone().into()).or(file.map(|file| {
            let message = format!(
                "The transcript of {key}, {file}, is a link or lies outside its agent's sessions folder. \
                 Nothing was changed. Move it into that folder, or remove it and its entry by hand."
            );
            Refusal::new(Reason::OutOfScope, message)
        }))
    }

    fn active(&self, key: &Key) -> Option<Refusal> {
        let sign = self.live.contains(key).then(|| "the caller says so".to_owned());
        let writer =
            || self.status.writer(key).filter(|_| !self.request.assume_idle && !self.host_stops_turns);
        sign.or_else(writer).map(|sign| batch::active(key, sign))
    }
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
        let message = "The gateway is running. It may show the conversation, or restore a record of it, until it restarts.";
        plan.warn(WarningCode::HostRunning, message);
    }
    let stores = home
        .stores
        .iter()
        .enumerate()
        .filter(|(_, store)| doomed.keys.keys().any(|key| store.serves(key.agent())));
    let transcripts = stores.flat_map(|(at, store)| store.files.iter().map(move |file| (at, file)));
    let mut transcripts =
        transcripts.filter(|(_, file)| matches!(file.role, Role::Transcript | Role::Archive));
    if transcripts.any(|(store, file)| home.claims(Some(store), &file.stem).is_empty()) {
        let message = "Some transcripts have no known owner, and could be earlier history. A dry run of `sweep` lists them.";
        plan.warn(WarningCode::Orphans, message);
    }
}

/// The gateway refuses to delete some main sessions, but it resets them. A reset would create a missing entry.
fn host_calls(home: &Home, key: &Key) -> Vec<HostCall> {
    let call = |method: &str, extra: Option<&str>| HostCall {
        method: method.into(),
        params: [("key".into(), key.as_str().into())]
            .into_iter()
            .chain(extra.map(|flag| (flag.into(), true.into())))
            .collect(),
    };
    // A reset can save a memory note, so it is no harmless extra. In files, only one agent's is refused.
    let in_sqlite =
        home.live.get(key).into_iter().flatten().any(|it| matches!(it.source, Source::Database(_)));
    let is_refused = home.is_main(key) && (in_sqlite || key.agent() == home.default_agent);
    let reset = is_refused.then(|| call("sessions.reset", None));
    reset
        .into_iter()
        .chain([call("sessions.delete", Some("deleteTranscript"))])
        .filter(|_| home.live.contains_key(key))
        .collect()
}
