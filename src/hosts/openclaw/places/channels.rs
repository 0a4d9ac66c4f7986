//! The messages that a channel caches by chat. Telegram's go to the model with the chat's next message.

use crate::hosts::kit::*;
use crate::hosts::openclaw::exchange;
use crate::hosts::openclaw::layout::route::{IMESSAGE, Route, TELEGRAM};
use crate::hosts::openclaw::layout::schema::{INGRESS, PEER_LINKS, PEERS, PLUGIN_STATE, WINDOWS};
use crate::hosts::openclaw::layout::{Key, names};
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

const IDENTITY: [&str; 3] = ["plugin_id", "namespace", "entry_key"];
/// Before the state database had it, Telegram's cache was a file named after the index.
const CACHE_FILE: &str = ".telegram-messages.json";
/// And iMessage's was this one.
const ECHO_FILE: &str = "imessage/sent-echoes.jsonl";
/// A forum's messages that name no topic are in this one.
const GENERAL_TOPIC: &str = "1";

struct Message {
    route: Route,
    is_in_forum: bool,
    /// The gateway reads such a message from the disk each time.
    is_retained: bool,
    place: Place,
    table: Option<&'static str>,
    /// `None` if it is only listed.
    removal: Option<Action>,
}

/// The conversations that talk to each chat of each channel.
type Talkers = BTreeMap<(&'static str, String), Vec<(Key, Route)>>;

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let mut messages = Vec::new();
    for known in doomed.inventory().databases.iter().filter(|known| known.agent.is_none()) {
        match in_state(&known.place) {
            Err(error) if known.is_derived => plan.give_up_on(&known.place, &error),
            read => messages.append(&mut read?),
        }
    }
    let files = doomed.home.dirs.iter().flat_map(|dir| &dir.strays);
    for file in files.filter(|file| file.name().contains(CACHE_FILE) && !file.name().ends_with(TEMP_SUFFIX)) {
        in_file(file, &mut messages).unwrap_or_else(|error| plan.keep_unread(&plan.open_jobs(), &error));
    }
    in_echo_files(doomed.home, &mut messages)
        .unwrap_or_else(|error| plan.keep_unread(&plan.open_jobs(), &error));
    if messages.is_empty() {
        return Ok(());
    }
    let (talkers, mut accounts) = (talkers(doomed)?, BTreeMap::<_, BTreeSet<_>>::new());
    for Message { route, .. } in &messages {
        accounts.entry((route.channel, &route.chat)).or_default().insert(&route.account);
    }
    // Direct chats can share one conversation, whose entry remembers only the last of them.
    let is_for_many = |key: &Key| doomed.home.is_main(key) || key.rest().starts_with("direct:");
    let for_many = Vec::from_iter(doomed.keys.iter().filter(|it| is_for_many(&it.0)).map(|&(_, job)| job));
    let mut left = BTreeMap::<_, BTreeSet<JobId>>::new();
    for message @ Message { route, place, table, .. } in &messages {
        let owners = message.owners(&talkers);
        let jobs = BTreeSet::from_iter(owners.iter().filter_map(|(key, _)| doomed.job_of(key)));
        let survivor = owners.iter().map(|(key, _)| key).find(|key| doomed.job_of(key).is_none());
        // Two bots can be in one chat.
        let is_proven = owners.iter().any(|(_, its)| its.account.is_some())
            || accounts[&(route.channel, &route.chat)].len() == 1;
        let mut keep =
            |is_shared, jobs| left.entry((place, *table, is_shared, survivor)).or_default().extend(jobs);
        match &message.removal {
            _ if owners.is_empty() && !route.is_group() => keep(false, for_many.clone()),
            _ if owners.is_empty() => {}
            _ if survivor.is_some() || !doomed.inventory().unseen_agents.is_empty() => {
                keep(true, Vec::from_iter(jobs))
            }
            Some(removal) if is_proven => {
                let what = if table.is_some() { What::Database } else { What::Cache };
                plan.add(&Vec::from_iter(jobs), Stage::Record, place, what, removal.clone());
                if doomed.home.gateway.is_running && route.channel == TELEGRAM && !message.is_retained {
                    for (key, job) in owners.iter().filter_map(|(key, _)| Some((key, doomed.job_of(key)?))) {
                        exchange::hide_cached_messages(plan, doomed.home, key, job);
                    }
                }
            }
            _ => keep(false, Vec::from_iter(jobs)),
        }
    }
    for ((place, table, is_shared, survivor), jobs) in left {
        let kept = Kept::at(place, if is_shared { Why::Shared } else { Why::Unproven });
        plan.keep(
            &jobs,
            Kept { table: table.map(String::from), session: survivor.map(Key::to_string), ..kept },
        );
    }
    Ok(())
}

impl Message {
    /// A topic with no conversation of its own is the chat's, except in a forum.
    fn owners<'a>(&self, talkers: &'a Talkers) -> Vec<&'a (Key, Route)> {
        let Route { channel, chat, account, topic } = &self.route;
        let topic = topic.as_deref().or(self.is_in_forum.then_some(GENERAL_TOPIC));
        let in_topic = |topic: Option<&str>| {
            let fits = |its: &Route| {
                its.topic.as_deref() == topic && (its.account.is_none() || its.account == *account)
            };
            Vec::from_iter(
                talkers.get(&(*channel, chat.clone())).into_iter().flatten().filter(|(_, its)| fits(its)),
            )
        };
        let own = in_topic(topic);
        if own.is_empty() && (!self.is_in_forum || topic == Some(GENERAL_TOPIC)) {
            in_topic(None)
        } else {
            own
        }
    }

    /// `key` ends `<account>:<chat>:<message>`.
    fn of_telegram(place: &Place, key: &str, node: &Container) -> Option<Self> {
        let mut parts = key.rsplit(':').skip(1);
        let (chat, account) = (parts.next()?, parts.next()?);
        let topic = node.text("threadId").or_else(|| Some(node.number("threadId")?.to_string()));
        Some(Self {
            is_in_forum: node.nested("sourceMessage").nested("chat").is_true("is_forum"),
            ..Self::new(place, Route { topic, ..Route::new(TELEGRAM, Some(account), chat)? })
        })
    }

    fn of_imessage(place: &Place, echo: &Container) -> Option<Self> {
        let scope = echo.text("scope")?;
        let (account, target) = scope.split_once(':')?;
        Some(Self::new(place, Route::new(IMESSAGE, Some(account), target)?))
    }

    fn new(place: &Place, route: Route) -> Self {
        Self {
            route,
            is_in_forum: false,
            is_retained: false,
            place: place.clone(),
            table: None,
            removal: None,
        }
    }
}

fn in_state(place: &Place) -> view::Result<Vec<Message>> {
    let (Some(state), mut messages) = (Database::open(place)?, Vec::new()) else { return Ok(Vec::new()) };
    // 2026.9 retains a group's messages for good.
    let namespaces = ["telegram.message-cache", "@retained.telegram.message-cache", "imessage.sent-echoes"];
    state.rows_among(
        PLUGIN_STATE,
        &["namespace", "plugin_id", "entry_key", "value_json"],
        namespaces,
        |row| {
            let values = [1, 0, 2].map(|at| row.text(at).unwrap_or_default());
            let value = Container::head(row.bytes(3));
            let message = if values[1].starts_with(IMESSAGE) {
                Message::of_imessage(&state.place, &value)
            } else {
                Message::of_telegram(&state.place, &values[2], &value)
            };
            let is_retained = values[1].starts_with("@retained.");
            let edit =
                RowEdit::Delete { table: PLUGIN_STATE, columns: IDENTITY.into(), values: values.into() };
            let removal = Some(Action::EditRows(edit));
            messages.extend(message.map(|message| Message {
                table: Some(PLUGIN_STATE),
                removal,
                is_retained,
                ..message
            }));
        },
    )?;
    // These never reached a conversation, and the host may try them again.
    let columns = ["channel_id?", "account_id?", "lane_key?", "payload_json?"];
    state.rows(INGRESS, &columns, |row| {
        let route = || Route::new(&row.text(0)?, row.text(1).as_deref(), &row.text(2)?);
        let route = (row.bytes(3) != b"null").then(route).flatten();
        messages
            .extend(route.map(|route| Message { table: Some(INGRESS), ..Message::new(&state.place, route) }));
    })?;
    Ok(messages)
}

/// It is an array, or has a message on each line, or first the one and then the other.
fn in_file(file: &Place, messages: &mut Vec<Message>) -> view::Result<()> {
    let Some((bytes, _)) = view::read(file, MAX_STORE_BYTES)? else { return Ok(()) };
    let mut add = |record: &Container, removal: &dyn Fn(&str) -> Option<Action>| {
        let Some(key) = record.text("key") else { return };
        let message = Message::of_telegram(file, &key, &record.nested("node"));
        messages.extend(message.map(|message| Message { removal: removal(&key), ..message }));
    };
    if without_bom(&bytes).trim_ascii_start().starts_with(b"[") {
        let is_whole = Container::document(&bytes).is_ok();
        let cut = |key: &str| Action::DropJson {
            selector: Selector::new(&[], By::Field("key"), key),
            outline: None,
        };
        for (_, record) in Container::head(&bytes).containers() {
            add(&record, &|key| is_whole.then(|| cut(key)));
        }
    }
    for line in lines::spans(&bytes).map(|span| &bytes[span]).filter(|line| line.starts_with(b"{")) {
        let cut = || Action::EditLines(LineEdit { text: line.into(), keep_numbering: false });
        add(&Container::head(line), &|_| Some(cut()));
    }
    Ok(())
}

fn in_echo_files(home: &OpenClawHome, messages: &mut Vec<Message>) -> view::Result<()> {
    for file in names::with_copies(&home.in_root(ECHO_FILE))? {
        let Some((bytes, _)) = view::read(&file, MAX_STORE_BYTES)? else { continue };
        for line in lines::spans(&bytes).map(|span| &bytes[span]) {
            let removal = Some(Action::EditLines(LineEdit { text: line.into(), keep_numbering: false }));
            messages.extend(
                Message::of_imessage(&file, &Container::head(line)).map(|it| Message { removal, ..it }),
            );
        }
    }
    Ok(())
}

fn talkers(doomed: &Doomed) -> view::Result<Talkers> {
    let (home, mut routes) = (doomed.home, linked_routes(doomed.home)?);
    let going =
        doomed.keys.iter().map(|(key, _)| key).filter(|key| home.inventory.sessions.contains_key(&key.0));
    let mut talkers = Talkers::new();
    for key in BTreeSet::from_iter(home.live.keys().chain(going)) {
        // These only inherit a route, to deliver their results.
        if key.is_subagent() || key.rest().starts_with("cron:") {
            continue;
        }
        let mut its = routes.remove(key).unwrap_or_default();
        its.extend(home.entries(key).flat_map(|entry| entry.routes.clone()).chain(Route::in_key(key)));
        // A record that names the account has the last word over one that does not.
        let is_vague = |it: &Route| {
            it.account.is_none() && its.iter().any(|other| other.account.is_some() && other.chat == it.chat)
        };
        for route in its.iter().filter(|route| !is_vague(route)).map(|route| route.clone().under(key)) {
            talkers.entry((route.channel, route.chat.clone())).or_default().push((key.clone(), route));
        }
    }
    Ok(talkers)
}

/// The SQLite generation records every chat that a window has talked to.
fn linked_routes(home: &OpenClawHome) -> view::Result<BTreeMap<Key, Vec<Route>>> {
    let mut routes = BTreeMap::<Key, Vec<_>>::new();
    for known in home.session_databases() {
        let Some(database) = Database::open(&known.place)? else { continue };
        let (mut peers, mut keys) = (HashMap::new(), HashMap::new());
        database.rows(PEERS, &["conversation_id", "channel?", "account_id?", "delivery_target?"], |row| {
            let route = || Route::new(&row.text(1)?, row.text(2).as_deref(), &row.text(3)?);
            peers.extend(row.text(0).zip(route()));
        })?;
        database
            .rows(WINDOWS, &["session_id", "session_key"], |row| keys.extend(row.text(0).zip(row.text(1))))?;
        database.rows(PEER_LINKS, &["session_id", "conversation_id", "role?"], |row| {
            let link = || keys.get(&row.text(0)?).zip(peers.get(&row.text(1)?));
            if let Some((key, route)) = link().filter(|_| row.bytes(2) != b"related") {
                let key = home.dialect(known.agent.as_deref()).key(key);
                routes.entry(key).or_default().push(route.clone());
            }
        })?;
    }
    Ok(routes)
}
