//! All that was said in a session.

use crate::hosts::kit::*;

/// A newer generation of the log has all of the older ones.
pub(super) fn replay(sources: &Sources, talk: &mut Talk) {
    let (obstacles, logs): (Vec<&Log>, Vec<_>) = sources.logs.iter().partition(|log| !log.is_current);
    let newest_sound = logs.iter().rposition(|log| !log.is_damaged).unwrap_or(0);
    for log in obstacles.iter().chain(&logs[newest_sound..]) {
        talk.begin();
        talk.read_log(&log.place, event);
    }
}

fn event(talk: &mut Talk, event: &Container) {
    let (data, at) = (event.head_of("data"), event.number("time"));
    // A compaction or a pruning replaces, for the model, what the log still has in full.
    if event.get("surfaceOp").is_some_and(|it| it.is_object()) {
        return;
    }
    let (role, message) = match &*event.text("type").unwrap_or_default() {
        "user/message" => match data.nested("source").text("kind").as_deref() {
            None | Some("user") => (Role::User, data),
            // What plugins tell the model before each turn.
            _ if data.nested("source").is("form", "snapshot") => return,
            Some(_) => (Role::Tool, data),
        },
        "assistant/message" => {
            let id = data.nested("message").text("id");
            talk.spend((id, at, event.number("seq")), &data.nested("usage"), &["totalTokens"]);
            (Role::Assistant, data.head_of("message"))
        }
        "tool/result" => (Role::Tool, data.head_of("message")),
        _ => return,
    };
    talk.say(message.text("id").as_deref(), at, Said::all_in(role, &message, "content", str::to_owned));
}
