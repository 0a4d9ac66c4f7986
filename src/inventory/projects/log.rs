//! One log: its two ends at once, and all of it on demand.

use std::io::{BufRead, BufReader, Read};
use std::sync::OnceLock;

use crate::inventory::{Asked, Name};
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::sys::Stamp;
use crate::view::{self, OpenFolders, Unreadable};

/// How much of its start has a header, and of its end the last time. A title can lie further back.
const END: u64 = 4 << 10;
const TITLED_END: u64 = 64 << 10;
/// How much of a log that is one record usually has the first prompt, and how much of it is read at most.
const START: u64 = 32 << 10;
const MAX_DOCUMENT: u64 = 256 << 20;

/// A file with `.jsonl` in its name has a record to a line. Any other is one record.
pub(crate) struct LogFormat {
    /// From its name, its start, and its end if it is longer than that.
    pub ends: fn(&str, &[u8], Option<&[u8]>) -> LogEnds,
    /// Takes in a record, which may be cut short.
    pub add: fn(&mut LogContent, &[u8]),
    /// The start of the id, from its name without endings, and how many characters that has of a longer id.
    pub short_id: (fn(&str) -> &str, usize),
}

#[derive(Default)]
pub(crate) struct LogEnds {
    /// By its header, and by a later record.
    pub id: Option<Name>,
    pub later_id: Option<Name>,
    /// The same for all copies of one project's logs.
    pub project_key: String,
    pub started_at: u64,
    pub used_at: Option<u64>,
    pub title: Option<String>,
    pub is_fork: bool,
}

#[derive(Default)]
pub(crate) struct LogContent {
    /// Each text of the user's messages, with its time.
    pub texts: Vec<(u64, String)>,
    pub replies: Vec<String>,
    /// The first prompt that could be a title.
    pub prompt: Option<String>,
    /// Of the messages that a fork would copy, the oldest first.
    pub message_ids: Vec<String>,
    /// The name of the log that it was copied from.
    pub source: Option<String>,
    /// The name by which it knows each file that it began to write, and when.
    pub started: Vec<(String, u64)>,
    pub children: Vec<Name>,
    pub has_edits: bool,
    pub is_in_turn: bool,
}

pub(crate) struct ProjectLog {
    pub place: Place,
    /// Its project's position.
    pub project: usize,
    pub stamp: Option<Stamp>,
    pub ends: LogEnds,
    format: &'static LogFormat,
    content: OnceLock<Box<LogContent>>,
}

impl ProjectLog {
    /// `None` if it is gone. One that cannot be opened is as if it were empty.
    pub(super) fn read(
        near: &mut OpenFolders,
        place: &Place,
        project: usize,
        (format, asked): (&'static LogFormat, Asked),
    ) -> Option<(Self, Option<Unreadable>)> {
        let (opened, reach) =
            (near.open(place).transpose()?, if let Asked::List = asked { TITLED_END } else { END });
        let (file, mut ends) = (opened.as_ref().ok(), LogEnds::default());
        if let Some(file) = file {
            let is_whole = file.stamp.len <= END + reach;
            let head = file.piece(0, if is_whole { END + reach } else { END });
            let tail = (!is_whole).then(|| file.piece(file.stamp.len - reach, reach));
            ends = (format.ends)(&place.name(), &head, tail.as_deref());
        }
        let (place, stamp) = (place.clone(), file.map(|it| it.stamp));
        Some((Self { place, project, stamp, ends, format, content: OnceLock::new() }, opened.err()))
    }

    /// Its name without its endings. Its damaged and unfinished copies have the same.
    pub(super) fn stem(&self) -> String {
        self.place.name().split('.').next().unwrap_or_default().into()
    }

    pub(super) fn short_id(&self) -> String {
        self.format.short_id.0(&self.stem()).into()
    }

    /// An id, cut as its name would have it.
    pub(super) fn shortened<'a>(&self, id: &'a str) -> &'a str {
        id.get(..self.format.short_id.1).unwrap_or(id)
    }

    pub(crate) fn used_at(&self) -> u64 {
        self.ends.used_at.unwrap_or(self.stamp.map_or(0, |it| it.modified_ms()))
    }

    pub(crate) fn content(&self) -> &LogContent {
        self.content.get_or_init(|| self.read_all().into())
    }

    /// Something that its start usually has.
    pub(super) fn early<T>(&self, pick: impl Fn(&LogContent) -> Option<T>) -> Option<T> {
        pick(&self.read_until(|content| pick(content).is_some()))
    }

    /// Unlike [`Self::content`], it keeps nothing in memory.
    pub(super) fn read_all(&self) -> LogContent {
        self.read_until(|_| false)
    }

    /// As far as it can be read. The request hears of a read that fails.
    fn read_until(&self, is_enough: impl Fn(&LogContent) -> bool) -> LogContent {
        let (mut content, mut line, add) = (LogContent::default(), Vec::new(), self.format.add);
        let Ok(Some(file)) = view::open(&self.place) else { return content };
        if !self.place.name().contains(".jsonl") {
            add(&mut content, &file.piece(0, START));
            if file.stamp.len > START && !is_enough(&content) {
                content = LogContent::default();
                add(&mut content, &file.piece(0, MAX_DOCUMENT));
            }
            return content;
        }
        let mut input = BufReader::new(&file);
        while input.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
            add(&mut content, &line);
            if is_enough(&content) || (!line.ends_with(b"\n") && input.skip_until(b'\n').is_err()) {
                break;
            }
            line.clear();
        }
        content
    }
}
