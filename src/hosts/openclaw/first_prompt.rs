//! A conversation's first prompt, which stands in for a missing label.

use std::io::Read;

use super::names::Role;
use super::store::File;
use crate::formats::json::Container;
use crate::formats::lines;
use crate::view::{self, Database};

/// How far into a transcript we look.
const BYTES: u64 = 32 << 10;
const EVENTS: usize = 16;

pub(super) fn in_files(files: &[&File]) -> Option<String> {
    let transcript = files.iter().rfind(|file| file.role == Role::Transcript)?;
    let head = view::head(&transcript.place, BYTES).ok()?;
    lines::spans(&head).find_map(|line| in_event(&head[line]))
}

pub(super) fn in_database(database: &Database, id: &str) -> view::Result<Option<String>> {
    let mut prompt = None;
    let columns = ["event_json", "event_zstd?"];
    database.first_rows_where("transcript_events", &columns, ("session_id", id), EVENTS, |row| {
        prompt = prompt.take().or_else(|| in_event(&event_in(row)));
    })?;
    Ok(prompt)
}

/// The start of an event, from the columns `event_json` and `event_zstd`.
pub(super) fn event_in(row: &view::Row) -> Vec<u8> {
    let mut event = row.bytes(0).to_vec();
    if let Some(Ok(packed)) = view::decoded_cell(row.bytes(1)) {
        let _as_far_as_it_goes = packed.take(BYTES).read_to_end(&mut event);
    }
    event
}

/// The first text under this name in an event that may be cut short.
fn field(event: &[u8], name: &str) -> Option<String> {
    let at = memchr::memmem::find(event, format!("\"{name}\"").as_bytes())?;
    Container::head(&[b"{", &event[at..event.len().min(at + 128)]].concat()).text(name)
}

pub(super) fn is_users(event: &[u8]) -> bool {
    field(event, "role").is_some_and(|role| role == "user")
}

/// Whether it is a reply or a tool's output, in a transcript or in an ACP replay.
pub(super) fn is_agents(event: &[u8]) -> bool {
    field(event, "role")
        .or_else(|| field(event, "sessionUpdate"))
        .is_some_and(|kind| !kind.starts_with("user"))
}

fn in_event(event: &[u8]) -> Option<String> {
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
