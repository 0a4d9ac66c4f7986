//! What is said in a rollout's lines, and in the rows that repeat them.

use crate::hosts::kit::*;

/// The innermost object that has a `type`, and whether it is in the form in which the model gets it.
fn item(event: &[u8]) -> (String, Container<'_>, bool) {
    let mut item = Container::head(event);
    let outer = item.text("type").unwrap_or_default();
    if matches!(&*outer, "response_item" | "event_msg") {
        item = item.head_of("payload");
    }
    if item.text("type").is_some_and(|kind| kind.starts_with("item_")) {
        item = item.head_of("item");
    }
    (kind(&item), item, outer == "response_item")
}

/// An item's `type`, which rollouts and rows spell in three ways.
pub(super) fn kind(item: &Container) -> String {
    item.text("type").unwrap_or_default().replace('_', "").to_ascii_lowercase()
}

pub(super) fn speaker(event: &[u8]) -> Option<Speaker> {
    let (kind, item, _) = item(event);
    match (&*kind, item.text("role").as_deref()) {
        ("usermessage", _) | ("message", Some("user")) => Some(Speaker::User),
        ("" | "threadgoalupdated", _) | ("message", Some("developer" | "system")) => None,
        _ => Some(Speaker::Agent),
    }
}

/// Not from what the model gets, where Codex's own prompts have the user's role too.
pub(super) fn words(event: &[u8]) -> Option<String> {
    let (kind, item, is_for_model) = item(event);
    match &*kind {
        "usermessage" | "agentmessage" => {
            item.start_of("message").or_else(|| item.start_of("text")).or_else(|| content(&item))
        }
        // The oldest rollouts have nothing else.
        "message" if !is_for_model => own_content(&item),
        _ => None,
    }
}

/// An agent of a team has none, since its task comes encrypted. The task's name stands in.
pub(super) fn first_prompt(rollout: &Place) -> Option<String> {
    let head = view::head(rollout, 256 << 10).ok()?;
    lines::spans(&head)
        .map(|span| &head[span])
        .filter(|it| speaker(it) == Some(Speaker::User))
        .find_map(words)
        .or_else(|| {
            let source = Container::head(&head).head_of("payload").head_of("source");
            let path = source.head_of("subagent").head_of("thread_spawn").text("agent_path")?;
            Some(last_name(&path).into())
        })
}
