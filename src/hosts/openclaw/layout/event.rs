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

pub(crate) fn prompt(event: &[u8]) -> Option<String> {
    let message = Container::head(event).nested("message");
    message.text("role").filter(|role| role == "user")?;
    let first_part = || message.nested("content").containers().find_map(|(_, part)| part.text("text"));
    let text = message.text("content").or_else(first_part)?;
    Some(users_words(&text)).filter(|words| !matches!(*words, "" | "/new" | "/reset")).map(str::to_owned)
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
