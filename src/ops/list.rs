//! Lists conversations, newest first.

use std::collections::{BTreeSet, HashMap};

use super::{messages, selection, trees, writers};
use crate::inventory::{Address, Home, Ledger, Mark, Name, Session, Tables};
use crate::parallel;
use crate::plan::Context;
use crate::view::{self, Database, Unreadable};
use crate::wire::{Kind, ListReply, ListRequest, SessionInfo};

const TITLE_CHARS: usize = 200;

pub(crate) fn list(home: &dyn Home, request: &ListRequest) -> ListReply {
    let inventory = home.inventory();
    let mut unreadable = inventory.gaps.clone();
    let names: Vec<&Name> =
        inventory.sessions.iter().filter(|(_, it)| it.is_listed).map(|(name, _)| name).collect();
    let members = inventory.sessions.iter().filter(|(_, it)| it.is_listed || it.goes_with().is_some());
    let (members, nobody) = (Vec::from_iter(members.map(|(name, _)| name)), Context::default());
    let uses = parallel::map_with(&members, |near, &name| {
        ((name, home.used_at(name, near)), (name, writers::sign_of(home, name, &nobody, near).is_some()))
    });
    let (used_at, is_active) = uses.into_iter().unzip();
    let used_at = trees::greatest_beneath(used_at, inventory);
    let is_active = trees::greatest_beneath(is_active, inventory);
    let labels = parallel::map_with(&names, |folders, name| home.label(name, folders));
    let labels: HashMap<&Name, _> = names.iter().copied().zip(labels).collect();
    let prompts = messages::first_prompts(home, |name| labels.get(name) == Some(&None));
    let prompts = prompts.map_err(|error| unreadable.push(error)).unwrap_or_default();
    let mut sizes = sizes(home, &mut unreadable);
    for (name, bytes) in home.sizes_elsewhere() {
        *sizes.entry(name).or_default() += bytes;
    }
    let mut ids = transcript_ids(home, &names);

    let describe = |name: &Name| {
        let Session { kind, parent, source, project, .. } = &inventory.sessions[name];
        let title =
            labels[name].as_ref().or(prompts.get(name)).map(|it| it.trim()).filter(|title| !title.is_empty());
        let Address { channel, peer, .. } = home.address(name);
        SessionInfo {
            session: name.to_string(),
            title: title.map(|title| title.chars().take(TITLE_CHARS).collect()),
            kind: kind.unwrap_or(Kind::Chat),
            parent: parent.as_ref().map(|(parent, _)| parent).or(source.as_ref()).map(Name::to_string),
            agent: home.agent_of(name).map(String::from),
            project: project.clone(),
            channel,
            peer,
            ids: ids.remove(name).into_iter().flatten().collect(),
            updated_at: used_at[name],
            bytes: sizes.get(name).copied().unwrap_or(0),
            active: is_active[name],
        }
    };
    let mut sessions: Vec<_> = names.into_iter().map(describe).collect();
    sessions.sort_by(|a, b| (b.updated_at, &a.session).cmp(&(a.updated_at, &b.session)));
    let shared = selection::shared(&sessions, home, request);
    selection::narrow(&mut sessions, home, request);
    let (unreadable, agents) = (view::once_each(unreadable), home.agents());
    ListReply { sessions, unreadable, agents, shared, ..ListReply::default() }
}

/// Each one's own ids, but for one that is its name.
fn transcript_ids(ledger: &dyn Ledger, names: &[&Name]) -> HashMap<Name, BTreeSet<String>> {
    let mut ids = HashMap::<_, BTreeSet<_>>::new();
    for (name, id) in ledger.ids_of(&names.iter().map(|&name| (name.clone(), 0)).collect()) {
        let is_current = ledger.inventory().sessions[&name].id.as_ref() == Some(&id);
        let mark = || Mark::Id(ledger.scope_of(ledger.agent_of(&name)), id.as_str().into());
        if *name != id && (is_current || ledger.owners(&mark()).contains(&name)) {
            ids.entry(name).or_default().insert(id);
        }
    }
    ids
}

/// Of each one's parts and rows. What a scheduled job shares with its newest run counts once, for the job.
fn sizes(ledger: &dyn Ledger, unreadable: &mut Vec<Unreadable>) -> HashMap<Name, u64> {
    let (inventory, mut sizes) = (ledger.inventory(), HashMap::new());
    let mut add = |mark: &Mark, bytes: u64| {
        let owners = ledger.owners(mark);
        let is_its_jobs =
            |name: &Name| inventory.sessions.get(name)?.run_of().filter(|job| owners.contains(job));
        for owner in owners.iter().filter(|owner| owners.len() == 1 || is_its_jobs(owner).is_none()) {
            *sizes.entry(owner.clone()).or_default() += bytes;
        }
    };
    let part_sizes = parallel::map_with(&inventory.parts, |folders, part| part.size(folders));
    inventory.parts.iter().zip(part_sizes).for_each(|(part, bytes)| add(&part.mark, bytes));
    let mut add_rows = |tables: &Tables| {
        let Some(database) = Database::open(&tables.place)? else { return Ok(()) };
        for table in tables.tables.iter().filter(|table| !table.sized.is_empty()) {
            database.sizes((table.name, table.column), table.sized, None, |value, bytes| {
                add(&ledger.mark_of_row(tables, table, &value), bytes)
            })?;
        }
        Ok(())
    };
    unreadable
        .extend(inventory.databases.iter().filter(|it| !it.is_derived).filter_map(|it| add_rows(it).err()));
    sizes
}
