//! Reads a session's log: a header line and then events, as plain JSONL or a series of zstd frames.

use std::cell::RefCell;
use std::io::Read;

use zstd::stream::raw::{Decoder, InBuffer, Operation, OutBuffer};

use crate::hosts::kit::*;

pub(super) const NEWEST_GENERATION: u32 = 4;
const FIRST_BLOCK: u64 = 4 << 10;
/// An event's type and time come first, and its text after them.
const EVENT_HEAD: u64 = 8 << 10;
/// Where to look for the last frame. It is usually short.
const TAILS: [u64; 2] = [4 << 10, 32 << 10];

/// The generation of a log by its name in a session's folder: `session[.v<n>].jsonl[.zstd]`.
pub(super) fn generation(name: &str) -> Option<u32> {
    let stem = name.strip_suffix(".zstd").unwrap_or(name).strip_suffix(".jsonl")?;
    if stem == "session" { Some(0) } else { stem.strip_prefix("session.v")?.parse().ok() }
}

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub parent: Option<String>,
    pub is_subagent: bool,
    /// It starts with a copy of its parent's events.
    pub is_seeded: bool,
    pub created_at: u64,
}

impl Header {
    /// `None` if it is damaged.
    pub(super) fn read(file: &OpenFile) -> std::io::Result<Option<Self>> {
        let mut block = Vec::with_capacity(FIRST_BLOCK as usize);
        file.take(file.stamp.len.min(FIRST_BLOCK)).read_to_end(&mut block)?;
        if let Some(header) = Self::parse(first_frame(&block).as_ref().unwrap_or(&block)) {
            return Ok(Some(header));
        }
        // A header that is longer than the block, or one in a frame with other lines.
        file.seek_to(0)?;
        block.clear();
        let _damaged = file.text()?.take(1 << 20).read_to_end(&mut block);
        Ok(Self::parse(&block))
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let header = Container::document(&text[lines::spans(text).next()?]).ok()?;
        (header.text("type")? == "session").then(|| Self {
            parent: header.text("parentSession"),
            is_subagent: header.text("origin").as_deref() == Some("subagent"),
            is_seeded: header.is_true("isSeeded")
                || header.number("seedLength").is_some_and(|length| length > 0),
            created_at: header.number("createdAt").unwrap_or(0),
        })
    }
}

/// The text of the frame that `bytes` starts with, if it is small and whole.
fn first_frame(bytes: &[u8]) -> Option<Vec<u8>> {
    const MAX_TEXT: usize = 256 << 10;
    thread_local! {
        // Making these costs more than decoding a header.
        static DECODER: RefCell<Option<(Decoder<'static>, Vec<u8>)>> =
            RefCell::new(Decoder::new().ok().map(|decoder| (decoder, Vec::with_capacity(MAX_TEXT))));
    }
    DECODER.with_borrow_mut(|kept| {
        let (decoder, text) = kept.as_mut()?;
        decoder.reinit().ok()?;
        text.clear();
        let remaining = decoder.run(&mut InBuffer::around(bytes), &mut OutBuffer::around(text)).ok()?;
        (remaining == 0).then(|| text.clone())
    })
}

/// Calls `each` with the type and the leading fields of every event.
pub(super) fn for_each_event(log: &Place, mut each: impl FnMut(&str, &Container)) -> view::Result<()> {
    let Some(file) = view::open(log)? else { return Ok(()) };
    lines::for_each_head(file.text().at(log)?, EVENT_HEAD, |line| {
        let event = Container::head(line);
        each(&event.text("type").unwrap_or_default(), &event);
    })
    .at(log)
}

/// The time of the last event that can be read.
pub(super) fn last_event_time(folders: &mut OpenFolders, log: &Place) -> Option<u64> {
    number_at_end(folders, log, "time").or_else(|| {
        let mut newest = None;
        let _as_far_as_it_goes = for_each_event(log, |_, event| newest = newest.max(event.number("time")));
        newest
    })
}

/// A field of the last event, if the log's end alone tells it.
pub(super) fn number_at_end(folders: &mut OpenFolders, log: &Place, field: &str) -> Option<u64> {
    let file = folders.open(log).ok()??;
    TAILS.into_iter().find_map(|tail| number_in_last_frame(&file, tail, field))
}

fn number_in_last_frame(mut file: &OpenFile, tail_len: u64, field: &str) -> Option<u64> {
    file.seek_to(file.stamp.len.saturating_sub(tail_len)).ok()?;
    let mut tail = vec![0; file.stamp.len.min(tail_len) as usize];
    file.read_exact(&mut tail).ok()?;
    let start = memchr::memmem::rfind(&tail, &view::ZSTD_MAGIC)?;
    let text = first_frame(&tail[start..])?;
    Container::head(&text[lines::spans(&text).last()?]).number(field)
}

/// The sub-agents that a session started itself. A fork inherits its parent's catalog events.
pub(super) fn catalog(log: &Place, header: &Header) -> Vec<String> {
    let (mut children, mut is_own, mut is_marked) = (Vec::new(), !header.is_seeded, false);
    let _as_far_as_it_goes = for_each_event(log, |kind, event| match kind {
        "session/end-seed" if header.is_seeded => {
            let is_inherited = event.nested("data").is_true("inherited");
            if is_inherited || !is_marked {
                children.clear();
            }
            (is_own, is_marked) = (true, is_marked || is_inherited);
        }
        "subagent/catalog" if is_own => children.extend(event.nested("data").text("childId")),
        _ => {}
    });
    children
}

pub(super) fn title(log: &Place) -> Option<String> {
    let mut title = None;
    let _as_far_as_it_goes = for_each_event(log, |kind, event| {
        if kind == "session/title" {
            title = event.nested("data").text("title");
        }
    });
    title
}

pub(super) fn speaker(event: &[u8]) -> Option<Speaker> {
    match Container::head(event).text("type")?.split_once('/')?.0 {
        "user" => Some(Speaker::User),
        "assistant" | "tool" => Some(Speaker::Agent),
        _ => None,
    }
}

/// Plugins add messages in the user's role too, under another `source`.
pub(super) fn words(event: &[u8]) -> Option<String> {
    let event = Container::head(event);
    let data = event.head_of("data");
    match &*event.text("type")? {
        "user/message" if data.nested("source").text("kind").is_none_or(|kind| kind == "user") => {
            content(&data)
        }
        "assistant/message" => content(&data.head_of("message")),
        _ => None,
    }
}
