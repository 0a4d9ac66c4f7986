//! What a log's records mean. It has JSON lines or, in older releases, one indented document.

use crate::hosts::kit::*;

pub(super) const FORMAT: LogFormat = LogFormat { ends, add, short_id: (short_id, 8) };
pub(super) const HOSTS_OWN: [&str; 3] = ["<session_context>", "<hook_context>", "This is the Gemini CLI."];
const IMPORTED: &str = "Imported session from ";

fn time(record: &Container, field: &str) -> Option<u64> {
    time_ms(&record.text(field)?)
}

/// The texts in a field that is a string or a list of parts, without those that the host wrote.
pub(super) fn texts(message: &Container, field: &str) -> Vec<String> {
    let parts = message.head_of(field);
    let parts =
        parts.heads().filter(|(_, part)| !part.is_true("thought")).filter_map(|it| it.1.start_of("text"));
    let all = message.start_of(field).into_iter().chain(parts);
    all.filter(|text| !HOSTS_OWN.iter().any(|start| text.starts_with(start))).collect()
}

/// The command, if this is how the host tells of a `!` line.
pub(super) fn command(text: &str) -> Option<&str> {
    text.strip_prefix("I ran the following shell command")?.split_once("```sh\n")?.1.split("\n```").next()
}

pub(super) fn speaker(message: &Container) -> Option<Speaker> {
    let is_result = |(_, part): (_, Container)| part.head_of("functionResponse").members().count() > 0;
    match &*message.text("type")? {
        "user" if !message.head_of("content").heads().any(is_result) => Some(Speaker::User),
        "user" | "gemini" => Some(Speaker::Agent),
        _ => None,
    }
}

pub(super) fn words(message: &Container) -> Option<String> {
    let text = texts(message, "content").into_iter().next().filter(|text| !text.starts_with(['/', '?']))?;
    Some(command(&text).unwrap_or(&text).into())
}

/// What follows the time in `session-<time>-<id8>`. A counter may come between them.
fn short_id(stem: &str) -> &str {
    let rest = stem.strip_prefix("session-").unwrap_or(stem);
    let time =
        if rest.get(4..5) == Some("-") { "YYYY-MM-DDThh-mm".len() } else { rest.find('-').unwrap_or(0) };
    let rest = rest.get(time + 1..).unwrap_or_default();
    rest.get(rest.len().saturating_sub(8)..).unwrap_or_default()
}

fn ends(name: &str, head: &[u8], tail: Option<&[u8]>) -> LogEnds {
    let (header, is_lines) = (Container::head(head), name.contains(".jsonl"));
    let set =
        |field| json::last_text(tail.unwrap_or(head), if is_lines { "{\"$set\"" } else { "  \"" }, field);
    let id = |id: Option<String>| id.filter(|id| is_plain_id(id)).map(Name::from);
    let first_update = || time(&header, "lastUpdated").filter(|_| tail.is_none() || !is_lines);
    let second_line = lines::spans(head).nth(1).and_then(|it| Container::head(&head[it]).start_of("content"));
    // An import's name has a time in ms, and its first line can be longer than `head`.
    let is_import = name.split('-').nth(1).is_some_and(|time| time.len() > 10);
    LogEnds {
        id: id(header.text("sessionId")),
        later_id: id(set("sessionId")),
        project_key: header.text("projectHash").unwrap_or_default(),
        started_at: time(&header, "startTime").unwrap_or(0),
        used_at: set("lastUpdated").and_then(|it| time_ms(&it)).or_else(first_update),
        // A sub-agent's summary is its result, and its task says more.
        title: set("summary").or(header.text("summary")).filter(|_| !header.is("kind", "subagent")),
        is_fork: is_import || second_line.is_some_and(|it| it.starts_with(IMPORTED)),
    }
}

/// A record is a message, or has a list of them.
fn add(content: &mut LogContent, record: &[u8]) {
    let record = Container::head(record);
    content.is_in_turn &= record.get("$rewindTo").is_none();
    for list in [record.head_of("messages"), record.head_of("$set").head_of("messages")] {
        list.heads().for_each(|(_, message)| add_message(content, &message));
    }
    if record.get("type").is_some() {
        add_message(content, &record);
    }
}

fn add_message(content: &mut LogContent, message: &Container) {
    let (at, own, who) =
        (time(message, "timestamp").unwrap_or(0), texts(message, "content"), speaker(message));
    let calls = Vec::from_iter(message.head_of("toolCalls").heads().map(|(_, call)| call));
    let (first, has) = (own.first(), |field, value| calls.iter().any(|call| call.is(field, value)));
    let is_over = has("status", "cancelled") || has("name", "complete_task");
    content.has_edits |= has("name", "write_file") || has("name", "replace");
    content.is_in_turn = match who {
        Some(Speaker::User) => first.is_some_and(|text| command(text).is_none()),
        Some(Speaker::Agent) => (own.is_empty() || !calls.is_empty()) && !is_over,
        None => false,
    };
    content.children.extend(calls.iter().filter_map(|call| call.text("agentId")).map(Name::from));
    for result in
        calls.iter().flat_map(|call| Vec::from_iter(call.nested("result").containers().map(|it| it.1)))
    {
        let output = result.nested("functionResponse").nested("response").text("output").unwrap_or_default();
        let pids = output.split("(PID: ").skip(1).filter_map(|rest| rest.split_once(')'));
        content.started.extend(pids.map(|(pid, _)| (format!("(PID: {pid})"), at)));
    }
    if let Some(path) = first.and_then(|text| text.strip_prefix(IMPORTED)).filter(|_| who.is_none()) {
        content.source = Some(last_name(path).into());
    }
    content.message_ids.extend(message.text("id").filter(|_| who.is_some() && first.is_some()));
    if who == Some(Speaker::User) {
        content.prompt = content.prompt.take().or_else(|| words(message));
        let typed = own.into_iter().chain(texts(message, "displayContent"));
        content.texts.extend(typed.map(|text| (at, command(&text).map(String::from).unwrap_or(text))));
    } else if who.is_some() {
        content.replies.extend(own);
    }
}
