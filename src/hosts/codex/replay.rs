//! All that was said in a thread, with the history that it reads from others.

use super::home::CodexHome;
use super::rollout::{self, Header};
use super::{events, layout};
use crate::hosts::kit::*;

pub(super) fn replay(home: &CodexHome, sources: &Sources, talk: &mut Talk) {
    let mut own = Vec::from_iter(sources.logs.iter().map(|log| &log.place));
    own.sort_by_key(|place| place.name().into_owned());
    // A rollout is there twice while it is being compressed.
    own.dedup_by_key(|place| place.name().split('.').next().map(String::from));
    let mut reader = Reader::default();
    for (place, header) in own.first().map(|first| inherited(home, first, talk)).unwrap_or_default() {
        let is_inherited =
            |line: &Container| line.number("ordinal").zip(header.base_end).is_none_or(|(at, end)| at < end);
        // Ordinals still hold after an edit has moved the bytes.
        let len = header.base_len.filter(|_| header.base_end.is_none()).unwrap_or(u64::MAX);
        talk.read_start(place, len, |talk, line| {
            if is_inherited(line) {
                reader.line(talk, line);
            }
        });
    }
    for place in &own {
        talk.read_log(place, |talk, line| {
            reader.line(talk, line);
            spend(talk, &sources.name, line);
        });
    }
    reader.say(talk, None, None, Said::new(Role::Tool, ""));
    if own.is_empty() {
        remains(home, sources, talk);
    }
}

/// The rollouts that one reads from, the oldest first, each with the header that says how far.
fn inherited<'a>(home: &'a CodexHome, mut rollout: &'a Place, talk: &mut Talk) -> Vec<(&'a Place, Header)> {
    let (mut chain, mut seen) = (Vec::new(), HashSet::from([rollout]));
    while let Some(header) = view::open(rollout).ok().flatten().map(|file| Header::read(&file)) {
        let Some(base) = &header.base else { break };
        let is_it = |place: &&Place| {
            rollout::ids(&place.name()).is_some_and(|(id, own, _)| own.unwrap_or(id) == base)
        };
        let Some(found) =
            home.threads.get(&home.thread_in(base)).and_then(|it| it.rollouts.iter().find(is_it))
        else {
            talk.unreadable
                .push(Unreadable::new(rollout, format!("its earlier history, in {base}, is gone")));
            talk.damaged.push(rollout.clone());
            break;
        };
        if !seen.insert(found) {
            break;
        }
        rollout = found;
        chain.push((found, header));
    }
    chain.reverse();
    chain
}

/// The same count is written again when only the rate limits change.
fn spend(talk: &mut Talk, thread: &str, line: &Container) {
    let info = line.nested("payload").nested("info");
    let total = info.nested("total_token_usage").number("total_tokens");
    talk.spend((thread, total), &info.nested("last_token_usage"), &["total_tokens"]);
}

/// Without a rollout, the database may still have its items, and the history its prompts.
fn remains(home: &CodexHome, sources: &Sources, talk: &mut Talk) {
    let mut reader = Reader::default();
    for tables in &home.inventory().databases {
        talk.read_database(&tables.place, |talk, database| {
            let (columns, its) = (["item_json", "created_at_ms?"], ("thread_id", &*sources.name));
            database.rows_in_order("thread_items", &columns, (its, "rollout_ordinal"), |row| {
                reader.item(talk, &Container::head(row.bytes(0)), Some(row.number(1)));
            })
        });
    }
    if talk.is_empty() {
        talk.read_history(&home.roots.root.at(layout::HISTORY.name), |talk, line| {
            let said = line.is("session_id", &sources.name).then(|| Said::of(Role::User, line, "text"));
            talk.say(None, line.number("ts").map(|it| it.saturating_mul(1000)), said);
        });
    }
    if talk.is_empty() {
        let prompts = home.survey.prompts(&sources.name).iter();
        talk.say(None, None, prompts.map(|prompt| Said::new(Role::User, prompt)));
    }
}

/// Prompts and replies come from the events that the user saw, and tools from what the model got.
#[derive(Default)]
struct Reader {
    /// Only the model's form of a prompt has its images.
    images: Vec<InlineFile>,
    goal: Option<String>,
    /// What a review was asked for. The reviewer's prompt repeats it.
    review: Option<String>,
}

impl Reader {
    fn line(&mut self, talk: &mut Talk, line: &Container) {
        let (payload, at) = (line.head_of("payload"), line.text("timestamp").and_then(|it| time_ms(&it)));
        match &*line.text("type").unwrap_or_default() {
            "response_item" => self.for_model(talk, &payload, at),
            "event_msg" if payload.is("type", "item_completed") => {
                let item = payload.head_of("item");
                // The model's form has these too.
                if !item.is("type", "CommandExecution") {
                    self.item(talk, &item, at);
                }
            }
            "event_msg" => self.item(talk, &payload, at),
            // The oldest rollouts have only the model's form, as lines or as one list.
            "" => line.head_of("items").heads().for_each(|(_, item)| self.oldest(talk, &item)),
            _ => self.oldest(talk, line),
        }
    }

    fn item(&mut self, talk: &mut Talk, item: &Container, at: Option<u64>) {
        let text_in = |role| {
            let field = ["message", "text"].into_iter().find(|it| item.get(it).is_some());
            Said::of(role, item, field.unwrap_or("content"))
        };
        let said = match &*events::kind(item) {
            "usermessage" if self.review.take().is_some_and(|it| it == text_in(Role::User).text) => return,
            "usermessage" => text_in(Role::User),
            "agentmessage" | "plan" => text_in(Role::Assistant),
            "enteredreviewmode" => {
                let hint = self.review.insert(item.text("user_facing_hint").unwrap_or_default());
                Said::new(Role::User, format!("/review {hint}"))
            }
            "commandexecution" => {
                let parts = ["command", "aggregatedOutput"].iter().filter_map(|it| item.text(it));
                Said::new(Role::Tool, Vec::from_iter(parts).join("\n"))
            }
            "threadgoalupdated" => {
                let goal = item.nested("goal").text("objective");
                let Some(new) = goal.filter(|it| self.goal.as_ref() != Some(it)) else { return };
                Said::new(Role::User, format!("/goal {}", self.goal.insert(new)))
            }
            _ => return,
        };
        self.say(talk, item.text("id"), at, said);
    }

    fn for_model(&mut self, talk: &mut Talk, item: &Container, at: Option<u64>) {
        let kind = item.text("type").unwrap_or_default();
        let said = match &*kind {
            "message" if item.is("role", "user") => {
                let mut prompt = Said::of(Role::User, item, "content");
                self.images.append(&mut prompt.files);
                let command = inside_tag(&prompt.text, "user_shell_command");
                let Some(command) = command.filter(|_| prompt.text.starts_with("<user_shell")) else {
                    return;
                };
                Said::new(Role::Tool, command.trim())
            }
            "agent_message" => Said::of(Role::Tool, item, "content"),
            _ if kind.ends_with("_call") => Said::call(item),
            _ if kind.ends_with("_call_output") => Said::of(Role::Tool, item, "output"),
            _ => return,
        };
        self.say(talk, item.text("call_id"), at, said);
    }

    fn oldest(&mut self, talk: &mut Talk, item: &Container) {
        let role = match item.text("role").as_deref() {
            Some("user") if own_content(item).is_some() => Role::User,
            Some("assistant") => Role::Assistant,
            _ => return self.for_model(talk, item, None),
        };
        self.say(talk, None, None, Said::of(role, item, "content"));
    }

    fn say(&mut self, talk: &mut Talk, id: Option<String>, at: Option<u64>, mut said: Said) {
        let files = std::mem::take(&mut self.images);
        if said.role == Role::User && !files.is_empty() {
            said.add_line(if said.text.contains("[image") { "" } else { "[image]" });
            said.files = files;
        } else if !files.is_empty() {
            talk.say(None, at, [Said { files, ..Said::new(Role::User, "[image]") }]);
        }
        // Some providers number their items anew in each turn.
        talk.say(id.map(|id| format!("{id} {at:?}")).as_deref(), at, [Said { call: None, ..said }]);
    }
}
