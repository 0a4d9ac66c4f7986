//! Which chat of a channel a conversation talks to. A channel's caches know only that, and no key.

use super::key::Key;
use crate::hosts::kit::*;

pub(crate) const TELEGRAM: &str = "telegram";
pub(crate) const IMESSAGE: &str = "imessage";

/// All in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Route {
    pub channel: &'static str,
    pub chat: String,
    /// `None` if the record does not say.
    pub account: Option<String>,
    pub topic: Option<String>,
}

impl Route {
    /// `target` is as in `telegram:-100:topic:7`. `None` for a channel that caches no messages.
    pub(crate) fn new(channel: &str, account: Option<&str>, target: &str) -> Option<Self> {
        let channel = [TELEGRAM, IMESSAGE].into_iter().find(|known| known.eq_ignore_ascii_case(channel))?;
        let target = target.trim().to_lowercase();
        let prefixes = ["telegram:", "tg:", "imessage:", "sms:", "auto:"];
        let target = prefixes.iter().find_map(|prefix| target.strip_prefix(prefix)).unwrap_or(&target);
        let (chat, topic) = split_topic(target);
        let chat = match chat.strip_prefix("group:") {
            Some(id) if channel == IMESSAGE => format!("chat_id:{id}"),
            id => id.unwrap_or(chat).into(),
        };
        Some(Self { channel, chat, account: account.map(str::to_lowercase), topic })
    }

    /// Each release has its own fields for it.
    pub(crate) fn in_entry(fields: &Container) -> Vec<Self> {
        let read = |fields: &Container, [channel, account, target]: [&str; 3]| {
            Self::new(&fields.text(channel)?, fields.text(account).as_deref(), &fields.text(target)?)
        };
        let (delivery, context) = (fields.nested("delivery"), ["channel", "accountId", "to"]);
        let mut routes = BTreeSet::from_iter(read(fields, ["lastChannel", "lastAccountId", "lastTo"]));
        routes.extend(read(&fields.nested("deliveryContext"), context));
        routes.extend(read(&delivery.nested("context"), context));
        for origin in [fields.nested("origin"), delivery.nested("origin")] {
            routes.extend(read(&origin, ["provider", "accountId", "to"]));
        }
        routes.into_iter().collect()
    }

    /// For `[<channel>:[<account>:]]<kind>:<chat>`, which outlives the entry.
    pub(crate) fn in_key(key: &Key) -> Vec<Self> {
        let is_direct = |kind: &str| matches!(kind, "direct" | "dm");
        let routes = match key.rest().splitn(4, ':').collect::<Vec<_>>()[..] {
            [kind, ref chat @ ..] if is_direct(kind) => {
                [TELEGRAM, IMESSAGE].map(|channel| Self::new(channel, None, &chat.join(":"))).into()
            }
            [channel, kind, ref chat @ ..] if is_direct(kind) => {
                vec![Self::new(channel, None, &chat.join(":"))]
            }
            [channel, "group", ref chat @ ..] => {
                vec![Self::new(channel, None, &format!("group:{}", chat.join(":")))]
            }
            [channel, account, kind, chat] if is_direct(kind) => {
                vec![Self::new(channel, Some(account), chat)]
            }
            _ => Vec::new(),
        };
        routes.into_iter().flatten().collect()
    }

    /// A topic's conversation has the topic in its key, and not always in its target.
    pub(crate) fn under(self, key: &Key) -> Self {
        Self { topic: self.topic.or_else(|| split_topic(key.rest()).1), ..self }
    }

    pub(crate) fn is_group(&self) -> bool {
        self.chat.starts_with('-') || self.chat.starts_with("chat_")
    }
}

fn split_topic(target: &str) -> (&str, Option<String>) {
    let split = [":topic:", ":direct-topic:", ":thread:"].iter().find_map(|mark| target.split_once(mark));
    // A direct chat's thread is `<chat>:<number>`.
    split.map_or((target, None), |(chat, topic)| (chat, topic.rsplit(':').next().map(String::from)))
}
