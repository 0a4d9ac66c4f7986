//! All that was said under a key, in its files and its rows.

use super::layout::names::starts_like;
use super::layout::schema::{ARCHIVES, EVENTS};
use super::ownership::home::OpenClawHome;
use crate::hosts::kit::*;

/// Each table of events, with the columns that may have them and what orders its rows.
const TABLES: [(&str, &[&str], &str); 3] = [
    (ARCHIVES, &["archive_blob"], "session_id"),
    ("session_transcript_cold_archives", &["archive_blob"], "session_id"),
    (EVENTS, &["event_json", "event_zstd?"], "seq"),
];
/// How the prompts begin that the host writes itself.
const HOSTS_PROMPTS: [&str; 3] =
    ["A new session was started via", "Read HEARTBEAT.md", "Pre-compaction memory flush"];
/// How the lines begin that it adds before a prompt, and after one.
const LINES_BEFORE: [&str; 3] = ["System: [", "[media attached", "To send an image back"];
const LINES_AFTER: [&str; 3] = ["Current time: ", "Reference UTC: ", "Begin. Execute the assigned task"];
/// Under these models it records a reply once more, as it was delivered.
const MIRRORS: [&str; 2] = ["delivery-mirror", "gateway-injected"];
const INTERNAL: [&str; 2] = ["<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"];

pub(super) fn replay(home: &OpenClawHome, sources: &Sources, talk: &mut Talk) {
    let mut last_reply = String::new();
    let mut event = |talk: &mut Talk, event: &Container| read_event(talk, event, &mut last_reply);
    for log in &sources.logs {
        talk.begin();
        talk.read_log(&log.place, &mut event);
    }
    let agent = home.agent_of(&sources.name).unwrap_or_default();
    for tables in home.session_databases().filter(|it| it.serves(agent)) {
        talk.read_database(&tables.place, |talk, database| {
            for (id, (table, columns, order)) in sources.ids.iter().flat_map(|id| TABLES.map(|it| (id, it))) {
                talk.begin();
                database.rows_in_order(table, columns, (("session_id", id), order), |row| {
                    row.cells().for_each(|cell| talk.read_cell(&tables.place, cell, &mut event));
                })?;
            }
            Ok(())
        });
    }
}

fn read_event(talk: &mut Talk, event: &Container, last_reply: &mut String) {
    let (id, message) = (event.text("id"), event.head_of("message"));
    let at = event.text("timestamp").and_then(|it| time_ms(&it)).or(message.number("timestamp"));
    let all = match &*message.text("role").unwrap_or_default() {
        // One with a `provenance` came from another conversation, or from the host.
        "user" if message.get("provenance").is_some() => Said::all_in(Role::Tool, &message, "content", typed),
        "user" => {
            Said::all_in(Role::User, &message, "content", typed).into_iter().flat_map(files_apart).collect()
        }
        "assistant" => {
            let fields = ["input", "output", "cacheRead", "cacheWrite"];
            talk.spend((&id, at), &message.nested("usage"), &fields);
            let is_mirror = MIRRORS.iter().any(|model| message.is("model", model));
            let new =
                |text: &str| if is_mirror && last_reply.contains(text) { String::new() } else { text.into() };
            let all = Said::all_in(Role::Assistant, &message, "content", new);
            if !is_mirror {
                *last_reply =
                    all.iter().filter(|it| it.role == Role::Assistant).map(|it| &*it.text).collect();
            }
            all
        }
        "toolResult" | "tool" => vec![Said::of(Role::Tool, &message, "content")],
        _ => return,
    };
    talk.say(id.as_deref(), at, all);
}

/// The host appends the text of attached files to the prompt.
fn files_apart(mut prompt: Said) -> [Said; 2] {
    let start = prompt.text.find("\n\n<file name=\"");
    let end = prompt.text.rfind("</file>").map(|at| at + "</file>".len());
    let files = start.zip(end).filter(|(start, end)| start < end);
    let files: String = files.map(|(start, end)| prompt.text.drain(start..end).collect()).unwrap_or_default();
    [prompt, Said::new(Role::Tool, files.trim_start())]
}

/// Unlike a sample for the search, it loses nothing from the middle of what was typed.
fn typed(mut text: &str) -> String {
    while let Some(rest) = after_note(text) {
        text = rest.trim_start_matches(['\r', '\n']);
    }
    while let Some((rest, _)) = text.rsplit_once('\n').filter(|it| begins(it.1, &LINES_AFTER)) {
        text = rest.trim_end();
    }
    if begins(text, &HOSTS_PROMPTS) { String::new() } else { text.into() }
}

fn begins(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// What follows the host's note, if the text begins with one.
fn after_note(text: &str) -> Option<&str> {
    let (line, below) = text.split_once('\n').unwrap_or((text, ""));
    let is_time = line.get(4..).is_some_and(|rest| starts_like(rest, " 0000-00-00 00:00"));
    let after = |end: &str| text.split_once(end).map(|(_, rest)| rest);
    match () {
        _ if begins(line, &LINES_BEFORE) => Some(below),
        _ if line.contains("(untrusted") && line.ends_with("):") && below.starts_with("```json\n") => {
            after("\n```\n")
        }
        _ if line.starts_with(INTERNAL[0]) => after(INTERNAL[1]),
        _ if line.starts_with("[Subagent Context]") => {
            after("\n[Subagent Task]").map(|task| task.trim_start_matches([':', ' ']))
        }
        _ if line.starts_with("[Startup context") => {
            text.rsplit_once("\nEND_QUOTED_NOTES\n").map(|it| it.1).or_else(|| after("\n\n"))
        }
        _ if line.starts_with('[') && (is_time || begins(line, &["[Working directory: ", "[cron:"])) => {
            after("]").map(|rest| rest.strip_prefix(' ').unwrap_or(rest))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::typed;

    #[test]
    fn takes_off_the_envelope_and_nothing_that_was_typed() {
        let words = "[x] done\n\n<<<<<<< HEAD\nCurrent time: now\n```\n\nthe end";
        for (before, after) in [
            ("", ""),
            ("Sender (untrusted metadata):\n```json\n{}\n```\n\n[Fri 2026-01-02 09:05 UTC] ", ""),
            ("[Working directory: ~]\n\n", ""),
            ("[cron:1 digest] ", "\nCurrent time: Friday\nReference UTC: 09:05"),
            (
                "[Subagent Context] Do the [Subagent Task].\n\n[Subagent Task]\n\n",
                "\n\nBegin. Execute the assigned task.",
            ),
            ("[Startup context loaded]\nNotes\n\nBEGIN_QUOTED_NOTES\na\nEND_QUOTED_NOTES\n\n", ""),
        ] {
            assert_eq!(typed(&format!("{before}{words}{after}")), words, "{before}");
        }
    }
}
