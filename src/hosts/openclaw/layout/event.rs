//! One line of a transcript, or one row of events.

use crate::hosts::kit::*;

/// The first text under this name in an event that may be cut short.
fn field(event: &[u8], name: &str) -> Option<String> {
    let at = memchr::memmem::find(event, format!("\"{name}\"").as_bytes())?;
    Container::head(&[b"{", &event[at..event.len().min(at + 128)]].concat()).text(name)
}

/// In a transcript or in an ACP replay.
pub(crate) fn speaker(event: &[u8]) -> Option<Speaker> {
    let role = field(event, "role").or_else(|| field(event, "sessionUpdate"))?;
    Some(if role.starts_with("user") { Speaker::User } else { Speaker::Agent })
}

/// How the lines begin that the host adds to a prompt, or that are its own prompts.
const HOSTS_LINES: [&str; 13] = [
    "Current time: ",
    "Reference UTC: ",
    "System: [",
    "[media attached",
    "[Resource link]",
    "<file name=",
    "<<<",
    "To send an image back",
    "Begin. Execute the assigned task",
    "A new session was started via",
    "Read HEARTBEAT.md",
    "When reading HEARTBEAT.md",
    "Pre-compaction memory flush",
];

pub(crate) fn words(event: &[u8]) -> Option<String> {
    let message = Container::head(event).head_of("message");
    let (role, text) = (message.text("role")?, content(&message)?);
    let words = match &*role {
        "assistant" => text,
        // One with a `provenance` came from another conversation, or from the host.
        "user" if message.get("provenance").is_none() && !text.contains("<<<BEGIN_OPENCLAW_INTERNAL") => {
            let is_typed = |line: &&str| !HOSTS_LINES.iter().any(|start| line.starts_with(start));
            let typed =
                Vec::from_iter(without_context(&text).split_inclusive('\n').filter(is_typed)).concat();
            users_words(&typed).to_owned()
        }
        _ => return None,
    };
    Some(words).filter(|words| !matches!(&**words, "" | "/new" | "/reset"))
}

/// A sub-agent's task follows the host's briefing, and the first words after a reset follow the day's notes.
fn without_context(text: &str) -> &str {
    match text.split_once("\n[Subagent Task]") {
        Some((_, task)) => task.trim_start_matches(':'),
        None if text.starts_with("[Startup context") => text.rsplit("\n\n").next().unwrap_or_default(),
        None => text,
    }
}

/// The host puts the sender's details first, and then notes in brackets: the time, a folder, attachments.
fn users_words(text: &str) -> &str {
    let details = text.rsplit_once("```\n\n").filter(|(before, _)| before.contains("(untrusted metadata)"));
    let mut words = details.map_or(text, |(_, rest)| rest).trim();
    while let Some((_, rest)) = words.strip_prefix('[').and_then(|note| note.split_once(']')) {
        if !rest.starts_with(char::is_whitespace) {
            break;
        }
        words = rest.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::users_words;

    #[test]
    fn leaves_out_what_the_host_puts_first() {
        let sent =
            "Sender (untrusted metadata):\n```json\n{}\n```\n\n[Fri 09:05] [Working directory: ~]\n\nHello";
        assert_eq!(users_words(sent), "Hello");
        assert_eq!(users_words("[a link](url) to read"), "[a link](url) to read");
    }
}
