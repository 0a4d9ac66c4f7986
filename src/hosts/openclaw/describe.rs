//! Makes the inventory of a home that has been read.

use super::layout::{CODEX_LINK, DirId, File, FileRole, FirstLine, Index, Key, LOCKS};
use super::ownership::home::{Listing, OpenClawHome};
use super::ownership::pointers;
use super::places::SCHEDULE;
use crate::hosts::kit::*;

/// A gateway that had read its index before our rename writes it back within about this time.
const WRITE_BACK: Duration = Duration::from_millis(250);

pub(super) fn describe(home: &mut OpenClawHome) {
    home.inventory.is_running = home.gateway.is_running;
    home.inventory.sessions = sessions(home);
    home.inventory.parts = home.files().map(|(dir, file)| part(home, dir, file)).collect();
    home.inventory.logs = logs(home);
    home.inventory.json_stores = indexes(home);
    home.inventory.refusal = refusal(home).cloned().map(Refusal::from);
    home.inventory.gaps.splice(..0, home.unknown_owners.clone());
    if let Asked::Find | Asked::Redact = home.asked {
        add_for_find(home);
    }
}

fn refusal<'a>(home: &'a OpenClawHome) -> Option<&'a Unreadable> {
    // A sweep can pass over only an agent that the config no longer has.
    let configured =
        home.config.agents().into_iter().map(|(agent, _)| agent).chain([home.default_agent.clone()]);
    let mut gaps = configured.filter_map(|agent| home.inventory.gap_in(Some(&agent)));
    let for_sweep =
        gaps.find(|error| matches!(home.asked, Asked::Sweep(_)) && error.reason != Reason::OutOfScope);
    home.unknown_owners.first().or(for_sweep)
}

fn sessions(home: &OpenClawHome) -> BTreeMap<Name, Session> {
    let (mut remembered, mut listed_runs) =
        (BTreeSet::from_iter(home.evidence.times.keys()), BTreeSet::new());
    for claim in home.id_claims.all().filter(|claim| !claim.is_current()) {
        remembered.insert(&claim.key);
        // A job's newest run shares the job's transcript. Once its own records are gone, nothing of it can go alone.
        let is_separate = || !home.claims_on(None, &claim.name).iter().any(|claim| claim.is_current());
        if claim.key.job_of_run().is_some() && (claim.witness == Witness::Record || is_separate()) {
            listed_runs.insert(&claim.key);
        }
    }
    remembered.retain(|key| key.is_addressable() && !home.live.contains_key(*key));
    let describe = |key: &Key| {
        let is_alive = home.live.contains_key(key);
        let is_listed = key.is_addressable() && (is_alive || listed_runs.contains(key));
        (key.0.clone(), Session { is_alive, is_listed, ..session(home, key) })
    };
    home.live.keys().chain(remembered).map(describe).collect()
}

fn session(home: &OpenClawHome, key: &Key) -> Session {
    let entries = || home.entries(key);
    // An entry has the last word over old records.
    let spawner = match entries().next() {
        Some(_) => entries().find_map(|entry| entry.spawned_by.as_ref()),
        None => home.evidence.parents.get(key),
    };
    let spawner =
        spawner.map(|parent| (parent.0.clone(), if key.is_helper() { Link::Helper } else { Link::Chat }));
    let forked_from = entries().find_map(|entry| entry.forked_from.as_ref());
    let is_thread = home.asked.is_change() && entries().any(|entry| entry.is_fork);
    let source = forked_from.or_else(|| is_thread.then(|| source_in_header(home, key)).flatten());
    let kind = match key {
        _ if key.job_of_run().is_some() => Kind::CronRun,
        _ if key.cron_job().is_some() => Kind::Cron,
        _ if key.is_subagent() || (spawner.is_some() && key.is_helper()) => Kind::Subagent,
        _ if home.is_main(key) => Kind::Main,
        _ if forked_from.is_some() => Kind::Fork,
        _ => Kind::Chat,
    };
    let obstacle = home.listings(key).find_map(|listing| listing.outside.as_ref()).map(|file| {
        let message = format!(
            "The transcript of {key}, {file}, is a link or lies outside its agent's sessions folder. \
             Nothing was changed. Move it into that folder, or remove it and its entry by hand."
        );
        Refusal::new(Reason::OutOfScope, message)
    });
    Session {
        id: entries().last().and_then(|entry| entry.id.clone()),
        spelling: entries()
            .map(|it| &it.selector.value)
            .find(|it| **it != **key && Key::parse(it).is_some())
            .cloned(),
        source: source.filter(|_| spawner.is_none()).map(|source| source.0.clone()),
        parent: key.job_of_run().map(|job| (job.0, Link::Run)).or(spawner),
        obstacle: obstacle.or_else(|| in_another_agents_database(home, key)),
        kind: Some(kind),
        ..Session::default()
    }
}

/// A delete looks only in the databases that the config or the registry gives to the key's agent.
fn in_another_agents_database(home: &OpenClawHome, key: &Key) -> Option<Refusal> {
    let is_anothers = |known: &&Tables| !known.serves(key.agent());
    let mut nodes = home.listings(key).filter(|it| it.is_row);
    let known = nodes
        .find_map(|it| home.session_databases().find(|known| known.place == it.record).filter(is_anothers))?;
    Some(Unreadable::unsupported(&known.place, format!("it is another agent's, and has {key}")).into())
}

/// For a thread that began as a copy of its channel, only its transcript's header names that.
fn source_in_header<'a>(home: &'a OpenClawHome, thread: &Key) -> Option<&'a Key> {
    home.files_of(thread).filter(|file| file.role.holds_messages()).find_map(|file| {
        let source = FirstLine::of(&file.place).source?;
        home.owner(None, source.name().strip_suffix(".jsonl")?).filter(|owner| *owner != thread)
    })
}

fn part(home: &OpenClawHome, dir: DirId, file: &File) -> Part {
    let has_entry = || home.claims_on(Some(dir), &file.stem).iter().any(|it| it.witness == Witness::Entry);
    let stage = match file.role {
        FileRole::Pointer => Stage::Record,
        FileRole::Temp if file.place.name().ends_with(CODEX_LINK) => Stage::Proof,
        FileRole::Trajectory if !has_entry() => Stage::Proof,
        FileRole::Deleted if matches!(home.asked, Asked::Sweep(_)) => Stage::Proof,
        _ => Stage::Text,
    };
    let removal = match file.role {
        FileRole::Foreign => None,
        FileRole::Deleted => Some(Action::RemoveMarker),
        FileRole::Lock => Some(Action::RemoveLock),
        _ => Some(Action::RemoveFile),
    };
    let holds_text = file.role.holds_messages() || file.role == FileRole::Trajectory;
    let mark = Mark::Id(Some(dir), file.stem.clone());
    Part { removal, holds_text, ..Part::file(file.place.clone(), file.role.what(), stage, mark) }
}

fn logs(home: &OpenClawHome) -> Vec<Log> {
    let log = |place, mark, is_current| Log { place, mark, is_current, is_damaged: false, stamp: None };
    let files = home
        .files()
        .filter(|(_, it)| it.role.holds_messages() && matches!(it.kind, FileKind::File | FileKind::Link));
    let files = files.map(|(dir, it)| {
        log(it.place.clone(), Mark::Id(Some(dir), it.stem.clone()), it.role == FileRole::Transcript)
    });
    // A job's prompt can name an upload.
    files.chain([log(home.in_root(SCHEDULE), Mark::Nobody, false)]).collect()
}

fn indexes(home: &OpenClawHome) -> Vec<JsonStore> {
    let mut members = HashMap::<&Place, Vec<_>>::new();
    for Listing { entry, record, .. } in home.live.values().flatten().filter(|it| !it.is_row) {
        members.entry(record).or_default().push((entry.key.0.clone(), entry.selector_while_unchanged()));
    }
    let describe = |Index { place, outline, .. }: &Index| JsonStore {
        lock: Some(&LOCKS),
        outline: outline.clone(),
        written_back: Some(WRITE_BACK),
        ..JsonStore::new(
            place.clone(),
            What::Index,
            Stage::Listing,
            members.remove(place).unwrap_or_default(),
        )
    };
    home.dirs.iter().flat_map(|dir| &dir.indexes).map(describe).collect()
}

/// The trajectories that lie elsewhere. What `find` can search byte by byte is no gap, and what it may not enter is.
fn add_for_find(home: &mut OpenClawHome) {
    let pointers = home.files().filter(|(_, file)| file.role == FileRole::Pointer);
    let targets = pointers.filter_map(|(dir, pointer)| {
        Some(Part {
            place: pointers::readable_target(home, dir, &pointer.place)?,
            ..part(home, dir, pointer)
        })
    });
    let targets: Vec<Part> = targets.collect();
    home.inventory.parts.extend(targets);
    // A redaction cannot edit such a place either.
    let is_redaction = matches!(home.asked, Asked::Redact);
    home.inventory.gaps.retain(|gap| is_redaction || gap.place.split().is_none());
    for (_, workspace) in &home.workspaces.outside {
        let error =
            Unreadable::outside(workspace, "it is a workspace outside the root; name it as an extra root");
        home.inventory.gaps.push(error);
    }
}
