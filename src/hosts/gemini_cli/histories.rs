//! The prompt history, and the histories that tags and reports save.

use super::log;
use crate::hosts::kit::*;

/// The host sets one that does not parse aside, under a longer name.
pub(super) fn is_prompt_history(name: &str) -> bool {
    name == "logs.json" || (name.starts_with("logs.json.") && name.ends_with(".bak"))
}

pub(super) fn prompts(file: &Place, bytes: &[u8]) -> Vec<TypedPrompt> {
    let is_list = |document: &Container| document.members().all(|(name, _)| name.is_empty());
    if let Some(entries) = Container::document(bytes).ok().filter(is_list) {
        return entries.containers().filter_map(|(_, entry)| prompt(file, &entry, None)).collect();
    }
    let starts = lines::spans(bytes).filter(|span| &bytes[span.clone()] == b"  {").map(|span| span.start);
    let borders = Vec::from_iter(starts.chain([bytes.len()]));
    let entries = borders.windows(2).map(|pair| bytes[pair[0]..pair[1]].trim_ascii_end());
    entries.filter_map(|lines| prompt(file, &Container::head(lines), Some(lines))).collect()
}

/// Its id is the one that the process started with, which `/clear` and `/resume` do not change.
fn prompt(file: &Place, entry: &Container, lines: Option<&[u8]>) -> Option<TypedPrompt> {
    let (id, text) = (entry.text("sessionId").filter(|id| is_plain_id(id))?, entry.start_of("message")?);
    let (field, value) = entry.text("timestamp").map_or(("sessionId", id.clone()), |it| ("timestamp", it));
    let holding = Some(("message", text.clone()));
    let selector = Selector { holding, ..Selector::new(&[], By::Field(field), &value) };
    let cut = lines.map_or(Ok(selector), |lines| Err(lines.into()));
    Some(TypedPrompt { owner: id.into(), text, time: time_ms(&value).unwrap_or(0), file: file.clone(), cut })
}

/// A tag, a bug report or an error report. Old tags are a bare list.
pub(super) fn saved(file: Place, project: Option<usize>) -> SavedHistory {
    SavedHistory { file, project, said_in }
}

fn said_in(bytes: &[u8]) -> [Vec<String>; 2] {
    let document = Container::head(bytes);
    let lists = ["history", "clientHistory", "context"].map(|name| document.head_of(name));
    let items = Vec::from_iter(lists.iter().chain([&document]).flat_map(Container::heads).map(|it| it.1));
    let is_hosts = |text: &str| log::command(text).is_some() || text.starts_with("Got it. Thanks for the");
    ["user", "model"].map(|role| {
        let texts =
            items.iter().filter(|item| item.is("role", role)).flat_map(|item| log::texts(item, "parts"));
        texts.filter(|text| !is_hosts(text)).collect()
    })
}
