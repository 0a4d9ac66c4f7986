//! The stated limits. Past one, the refusal is quick and names it.

use std::time::Duration;

pub(crate) const MAX_REQUEST_BYTES: usize = 16 << 20;
pub(crate) const MAX_BATCH: usize = 100_000;
/// For a key, an id, and the text to find.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 10;
/// For an index, and any other shared file that has to be read whole.
pub(crate) const MAX_STORE_BYTES: u64 = 2 << 30;
/// For a config, a lock, a pointer, a checkpoint or a note.
pub(crate) const MAX_RECORD_BYTES: u64 = 32 << 20;
/// For one event that is shown or exported, or a log that is one document.
pub(crate) const MAX_EVENT_BYTES: u64 = 256 << 20;
/// For folders in a tree, and for brackets in a config.
pub(crate) const MAX_DEPTH: usize = 128;

/// Compressed data that grows past this is a bomb, and is treated as unreadable.
pub(crate) fn max_decompressed(compressed: u64) -> u64 {
    compressed.saturating_mul(200).saturating_add(256 << 20)
}

/// As long as a host waits for its own locks.
pub(crate) const HOST_LOCK_WAIT: Duration = Duration::from_secs(10);
/// For our own other threads and processes, which may be compacting a database.
pub(crate) const TURN_WAIT: Duration = Duration::from_secs(60);

/// For a delete's search of what is unclaimed: bytes of text, and files or folders.
pub(crate) const MAX_SEARCHED_BYTES: u64 = 256 << 20;
pub(crate) const MAX_SEARCHED_FILES: usize = 100_000;
/// SQLite reads a cell whole.
pub(crate) const MAX_SEARCHED_CELL_BYTES: i32 = 64 << 20;
/// For all conversations of a request.
pub(crate) const MAX_SAMPLES: usize = 4_000;
/// Samples come from this much of each log.
pub(crate) const MAX_SAMPLED_BYTES: u64 = 32 << 20;

/// A shorter text would be replaced in places that the user did not mean.
pub(crate) const MIN_REDACTED_CHARS: usize = 8;
/// For `texts`, and for the keys that `secrets` finds.
pub(crate) const MAX_TEXTS: usize = 1_000;
/// For all of `texts` together. Each is searched for in dozens of spellings.
pub(crate) const MAX_TEXTS_BYTES: usize = 256 << 10;
/// The distinct values that a redaction's pattern may stand for.
pub(crate) const MAX_PATTERN_VALUES: usize = 100;
