//! Reads the two ends of a transcript. It has no header, and may be hundreds of megabytes long.

use std::io::{BufRead, BufReader, Read};

use memchr::{memchr, memmem, memrchr};

use crate::hosts::kit::*;

/// Claude Code looks for a title in as much of each end.
const END: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct Start {
    pub session: Option<String>,
    /// A fork's records keep their ids, so this is also in the transcript that it was copied from.
    pub first_record: Option<String>,
    /// 2.0 begins a transcript with the titles of earlier ones, each tied to one of their records.
    pub summarised: Vec<String>,
    pub forked_from: Option<String>,
    pub cwd: Option<String>,
    pub prompt: Option<String>,
    pub created_at: Option<u64>,
}

#[derive(Default)]
pub(super) struct End {
    pub title: Option<String>,
    pub last_prompt: Option<String>,
    pub slug: Option<String>,
    pub used_at: Option<u64>,
}

impl Start {
    pub(super) fn read(file: &OpenFile) -> Self {
        let (mut start, mut input, mut line) =
            (Self::default(), BufReader::new(file.take(MAX_RECORD_BYTES)), Vec::new());
        for _ in 0..4096 {
            line.clear();
            let is_read = input.by_ref().take(END).read_until(b'\n', &mut line).is_ok_and(|len| len > 0);
            let record = Container::head(&line);
            start.session = start.session.or_else(|| record.text("sessionId"));
            start.prompt =
                start.prompt.or_else(|| words(&line).filter(|_| speaker(&line) == Some(Speaker::User)));
            start.summarised.extend(record.get("summary").and_then(|_| record.text("leafUuid")));
            // A record's own id comes after its text. If that is long, the next record has it sooner.
            start.first_record = record.text("parentUuid").or_else(|| record.text("uuid"));
            start.forked_from = record.nested("forkedFrom").text("sessionId");
            (start.cwd, start.created_at) =
                (record.text("cwd"), record.text("timestamp").and_then(|it| time_ms(&it)));
            let is_done = !is_read || start.first_record.is_some();
            if is_done || (!line.ends_with(b"\n") && input.skip_until(b'\n').is_err()) {
                break;
            }
        }
        start
    }
}

impl End {
    pub(super) fn read(file: &OpenFile) -> Self {
        let piece = |at: u64| {
            let mut bytes = Vec::with_capacity(END as usize);
            let _as_far_as_it_goes = file.seek_to(at).and_then(|()| file.take(END).read_to_end(&mut bytes));
            bytes
        };
        let title = |bytes: &[u8]| last(bytes, "customTitle").or_else(|| last(bytes, "aiTitle"));
        let tail = piece(file.stamp.len.saturating_sub(END));
        Self {
            title: title(&tail).or_else(|| (file.stamp.len > END).then(|| title(&piece(0)))?),
            last_prompt: last(&tail, "lastPrompt"),
            slug: last(&tail, "slug"),
            used_at: last(&tail, "timestamp").and_then(|time| time_ms(&time)),
        }
    }
}

/// A field of the last record that has it.
fn last(bytes: &[u8], field: &str) -> Option<String> {
    let (quoted, mut lines) = (format!("\"{field}\""), Vec::new());
    for at in memmem::find_iter(bytes, &quoted) {
        if lines.last().is_none_or(|line: &std::ops::Range<usize>| line.end < at) {
            let start = memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
            lines.push(start..memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |len| at + len));
        }
    }
    lines.into_iter().rev().find_map(|line| Container::head(&bytes[line]).text(field))
}

/// Calls `each` with the id of every record.
pub(super) fn for_each_record(place: &Place, mut each: impl FnMut(&str)) -> view::Result<()> {
    let Some(file) = view::open(place)? else { return Ok(()) };
    lines::for_each_head(&file, END, |line| {
        let record = Container::head(line);
        ["uuid", "parentUuid"].iter().filter_map(|field| record.text(field)).for_each(|id| each(&id));
    })
    .at(place)
}

/// Where a long message comes before the record's type, its role tells.
pub(super) fn speaker(event: &[u8]) -> Option<Speaker> {
    let message = Container::head(event).head_of("message");
    let is_result = || message.head_of("content").heads().any(|(_, part)| part.get("tool_use_id").is_some());
    match &*message.text("role")? {
        "user" if !is_result() => Some(Speaker::User),
        "user" | "assistant" => Some(Speaker::Agent),
        _ => None,
    }
}

pub(super) fn words(event: &[u8]) -> Option<String> {
    let record = Container::head(event);
    let is_hosts =
        ["isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(|flag| record.is_true(flag))
            || record.text("type").is_some_and(|kind| kind != "user" && kind != "assistant");
    (!is_hosts).then(|| own_content(&record.head_of("message")))?
}
