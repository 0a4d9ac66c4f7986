//! A conversation's channel and peer. Only its key proves a peer: an entry has whoever it last sent to.

use super::key::Key;
use crate::hosts::kit::*;

/// What stands before the peer in a key. `slash` is for a contact's commands.
const PEER_KINDS: [&str; 6] = ["direct", "dm", "group", "channel", "room", "slash"];
/// What follows the peer in the key of a part of its chat.
const PARTS: [&str; 4] = [":thread:", ":topic:", ":direct-topic:", ":sender:"];
/// The rest of such a key is a name that anyone may have chosen.
const NO_CHANNELS: [&str; 6] = ["cron", "subagent", "acp", "hook", "dashboard", "explicit"];

/// Where an entry last sent to.
#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    channel: String,
    target: Option<String>,
}

impl Delivery {
    /// Each release has its own fields for it.
    pub(crate) fn in_entry(fields: &Container) -> Option<Self> {
        let read = |fields: &Container, channel, target| {
            let channel = fields.text(channel).filter(|it| !it.is_empty())?.to_lowercase();
            Some(Self { channel, target: fields.text(target) })
        };
        read(&fields.nested("deliveryContext"), "channel", "to")
            .or_else(|| read(fields, "lastChannel", "lastTo"))
            .or_else(|| read(&fields.nested("delivery").nested("context"), "channel", "to"))
            .or_else(|| read(&fields.nested("origin"), "provider", "to"))
            .or_else(|| read(&fields.nested("delivery").nested("origin"), "provider", "to"))
    }

    /// A target is as in `telegram:42` or `user:U1`.
    fn peer(&self) -> Option<String> {
        let target = self.target.as_ref()?.to_lowercase();
        let prefixes = [&*self.channel, "user"].into_iter().chain(PEER_KINDS);
        let id = prefixes.fold(&*target, |rest, prefix| {
            rest.strip_prefix(prefix).and_then(|rest| rest.strip_prefix(':')).unwrap_or(rest)
        });
        Some(whole_chat(id).into())
    }
}

pub(crate) fn address(key: &Key, delivery: Option<&Delivery>) -> Address {
    let last = Address {
        channel: delivery.map(|it| it.channel.clone()),
        last_peer: delivery.and_then(Delivery::peer),
        ..Address::default()
    };
    let Some((channel, kind, peer)) = in_key(key) else { return last };
    Address {
        is_case_sensitive: matches!(
            (channel, kind),
            (Some("matrix"), "group" | "channel" | "room") | (Some("signal"), "group")
        ),
        spans_channels: channel.is_none(),
        channel: channel.map(String::from).or(last.channel),
        peer: Some(peer.into()),
        ..last
    }
}

/// The channel, kind and peer of `[<channel>:[<account>:]]<kind>:<peer>`. A peer may have colons of its own.
fn in_key(key: &Key) -> Option<(Option<&str>, &str, &str)> {
    let (first, rest) = whole_chat(key.rest()).split_once(':')?;
    if matches!(first, "direct" | "dm") {
        return Some((None, first, rest));
    }
    let (second, rest) = rest.split_once(':').filter(|_| !NO_CHANNELS.contains(&first))?;
    let (kind, peer) = if PEER_KINDS.contains(&second) { (second, rest) } else { rest.split_once(':')? };
    PEER_KINDS.contains(&kind).then_some((Some(first), kind, peer))
}

fn whole_chat(text: &str) -> &str {
    &text[..PARTS.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())]
}
