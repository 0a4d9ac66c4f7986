//! All that was said in a session.

use super::home::ClaudeHome;
use super::layout;
use crate::hosts::kit::*;

const TOKENS: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
/// The tags of what the host puts before or after a prompt.
const CONTEXT: [&str; 4] = ["system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection"];
/// The tags of what is no prompt, though it has the user's role.
const OUTPUT: [&str; 5] =
    ["bash-stdout", "bash-stderr", "local-command-stdout", "local-command-stderr", "task-notification"];

pub(super) fn replay(home: &ClaudeHome, sources: &Sources, talk: &mut Talk) {
    for log in &sources.logs {
        talk.begin();
        talk.read_log(&log.place, record);
    }
    if sources.logs.is_empty() {
        talk.read_history(&home.roots.root.at(layout::HISTORY.name), |talk, line| {
            if line.is("sessionId", &sources.name) {
                let mut said = Said::of(Role::User, line, "display");
                let pastes = line.nested("pastedContents");
                pastes.containers().filter_map(|it| it.1.text("content")).for_each(|it| said.add_line(&it));
                talk.say(None, line.number("timestamp"), [said]);
            }
        });
    }
}

fn record(talk: &mut Talk, record: &Container) {
    if record.is_true("isMeta") || record.is_true("isCompactSummary") {
        return;
    }
    let (message, queued) = (record.head_of("message"), record.nested("attachment"));
    let all = match &*record.text("type").unwrap_or_default() {
        "user" => Said::all_in(Role::User, &message, "content", without_context),
        "assistant" => {
            talk.spend(message.text("id").or(record.text("uuid")), &message.nested("usage"), &TOKENS);
            Said::all_in(Role::Assistant, &message, "content", str::to_owned)
        }
        // What arrived while a turn ran.
        "attachment" if queued.is("type", "queued_command") => {
            Said::all_in(Role::User, &queued, "prompt", without_context)
        }
        _ => return,
    };
    let at = record.text("timestamp").and_then(|time| time_ms(&time));
    talk.say(record.text("uuid").as_deref(), at, all.into_iter().map(as_typed));
}

fn without_context(mut text: &str) -> String {
    loop {
        let stripped = CONTEXT.iter().find_map(|tag| {
            let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
            let after = || Some(text.trim_start().strip_prefix(&open)?.split_once(&close)?.1.trim_start());
            let before = || Some(text.trim_end().strip_suffix(&close)?.rsplit_once(&format!("\n{open}"))?.0);
            after().or_else(before)
        });
        let Some(rest) = stripped else { return text.into() };
        text = rest;
    }
}

/// The host writes commands and their output in tags.
fn as_typed(said: Said) -> Said {
    let inside = |tag: &str| inside_tag(&said.text, tag);
    let first_tag = said.text.strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|it| it.0);
    let (role, text) = match first_tag.filter(|_| said.role == Role::User) {
        Some("command-name" | "command-message") => {
            let words = Vec::from_iter(["command-name", "command-args"].into_iter().filter_map(inside));
            (Role::User, Some(words.join(" ").trim_end().to_owned()).filter(|it| !it.is_empty()))
        }
        Some("bash-input") => (Role::User, inside("bash-input").map(|command| format!("!{command}"))),
        Some(tag) if OUTPUT.contains(&tag) && inside(tag).is_some() => {
            (Role::Tool, Some(OUTPUT.into_iter().filter_map(inside).collect()))
        }
        _ => return said,
    };
    match text {
        Some(text) => Said { role, text, ..said },
        None => said,
    }
}
