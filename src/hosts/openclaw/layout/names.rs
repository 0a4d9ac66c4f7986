//! The names in a sessions folder. Each is a stem, which says whose it is, and an ending, which says what.

use crate::hosts::kit::*;

/// Beside a transcript, this file names the Codex thread that ran its turns.
pub(crate) const CODEX_LINK: &str = ".codex-app-server.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Transcript,
    /// A transcript that was reset, trimmed or repaired.
    Archive,
    /// A transcript that the host or ClawX "deleted".
    Deleted,
    Checkpoint,
    Trajectory,
    Pointer,
    Lock,
    /// A side file or a crash's leftover.
    Temp,
    /// It has a conversation's stem, but the host writes no such name.
    Foreign,
}

impl FileRole {
    pub(crate) fn what(self) -> What {
        match self {
            Self::Transcript => What::Transcript,
            Self::Archive | Self::Deleted => What::Archive,
            Self::Checkpoint => What::Checkpoint,
            Self::Trajectory => What::Trajectory,
            Self::Pointer => What::Pointer,
            Self::Lock => What::Lock,
            Self::Temp | Self::Foreign => What::Temp,
        }
    }

    pub(crate) fn holds_messages(self) -> bool {
        matches!(self, Self::Transcript | Self::Archive | Self::Deleted | Self::Checkpoint)
    }
}

/// Splits a name into its stem and role. An id may hold dots, so `is_stem` settles that `a.trajectory.jsonl` is
/// the transcript of `a.trajectory`, if there is such a conversation.
pub(crate) fn parse<'a>(name: &'a str, is_stem: &dyn Fn(&str) -> bool) -> (&'a str, FileRole) {
    if let Some(stem) = name.strip_suffix(".trajectory-path.json") {
        return (stem, FileRole::Pointer);
    }
    let splits = || {
        name.match_indices(".jsonl")
            .map(|(at, found)| (&name[..at], role_of_ending(&name[at + found.len()..])))
    };
    let is_ambiguous = splits().nth(1).is_some();
    let Some((base, role)) =
        splits().filter(|(base, _)| is_ambiguous && is_stem(base)).last().or(splits().next())
    else {
        return (name.split('.').next().unwrap_or(name), FileRole::Foreign);
    };
    let side_file = match base.rsplit_once('.') {
        Some((stem, "trajectory")) => (stem, FileRole::Trajectory),
        Some((stem, "deleted")) => (stem, FileRole::Deleted),
        Some((stem, "acp-stream")) => (stem, FileRole::Temp),
        Some((rest, _)) => {
            rest.strip_suffix(".checkpoint").map_or((base, role), |stem| (stem, FileRole::Checkpoint))
        }
        _ => (base, role),
    };
    match role {
        _ if side_file.0 == base || is_stem(base) => (base, role),
        FileRole::Foreign | FileRole::Lock => (side_file.0, role),
        _ => side_file,
    }
}

fn role_of_ending(ending: &str) -> FileRole {
    let is = |start: &str, end: &str| ending.starts_with(start) && ending.ends_with(end);
    match ending {
        "" | ".zst" => FileRole::Transcript,
        ".lock" => FileRole::Lock,
        CODEX_LINK => FileRole::Temp,
        _ if is(".deleted.", "") => FileRole::Deleted,
        _ if is(".reset.", "") || is(".bak.", "") || is(".bak-", "") => FileRole::Archive,
        _ if is(".corrupt-", ".jsonl") || is(".pre-doctor-", ".bak") => FileRole::Archive,
        _ if is(".repair-", ".tmp") || is(".compact.", ".tmp") => FileRole::Temp,
        _ => FileRole::Foreign,
    }
}

/// The id in `<id>-topic-<thread>` or `<time>_<id>`.
pub(crate) fn id_in(stem: &str) -> &str {
    const TIME: &str = "0000-00-00T00-00-00-000Z_";
    let is_timed = starts_like(stem, TIME);
    let id = if is_timed { &stem[TIME.len()..] } else { stem };
    id.split_once("-topic-").map_or(id, |(id, _)| id)
}

/// Whether `text` has this shape at its start, and goes on. A `0` stands for any digit.
pub(crate) fn starts_like(text: &str, shape: &str) -> bool {
    let fits = |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    text.len() > shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

pub(crate) fn is_id(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
}

/// What the name was before an upgrade moved it to the import archive, as `<label>.<name>.imported-<ms>`.
/// The label is a flattened key and may hold dots, so each reading is a candidate.
pub(crate) fn before_import(name: &str) -> impl Iterator<Item = &str> {
    let name = name.rsplit_once(".imported-").map_or("", |(name, _)| name);
    name.match_indices('.').map(move |(at, _)| &name[at + 1..])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CopyKind {
    Backup,
    /// A write in progress, or what a crash left of one.
    Temp,
}

pub(crate) fn copy_of_index(name: &str, index_name: &str) -> Option<CopyKind> {
    match name.strip_prefix(index_name)?.strip_prefix('.')? {
        ending if ending == "tmp" || ending.ends_with(".tmp") => Some(CopyKind::Temp),
        ending if ending.starts_with("bak") || is_upgrades(ending) => Some(CopyKind::Backup),
        _ => None,
    }
}

/// Whether `name` is a copy of `original` that an upgrade or a repair set aside.
pub(crate) fn is_copy_of(name: &str, original: &str) -> bool {
    name.strip_prefix(original).and_then(|rest| rest.strip_prefix('.')).is_some_and(is_upgrades)
}

fn is_upgrades(ending: &str) -> bool {
    let is_backup = ["pre-startup-migration-", "doctor-"].iter().any(|start| ending.starts_with(start))
        && ending.ends_with(".bak");
    let is_side_file =
        ["-wal", "-shm", "-journal", ".lock", TEMP_SUFFIX].iter().any(|end| ending.ends_with(end));
    is_backup || (!is_side_file && (ending.starts_with("migrated") || ending.starts_with("corrupt-")))
}

/// The file if it is there, and its copies.
pub(crate) fn with_copies(file: &Place) -> view::Result<Vec<Place>> {
    let Some((folder, _)) = file.split() else { return Ok(Vec::new()) };
    view::places_in(&folder, |entry| entry.text() == file.name() || is_copy_of(&entry.text(), &file.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dotted_id_keeps_its_own_transcript() {
        assert_eq!(parse("a.trajectory.jsonl", &|_| false), ("a", FileRole::Trajectory));
        assert_eq!(
            parse("a.trajectory.jsonl", &|stem| stem == "a.trajectory"),
            ("a.trajectory", FileRole::Transcript)
        );
        assert_eq!(
            parse("a.jsonl.reset.1.jsonl", &|stem| stem == "a.jsonl.reset.1"),
            ("a.jsonl.reset.1", FileRole::Transcript)
        );
        assert_eq!(parse("a.jsonl.corrupt-1-ff.jsonl", &|_| false), ("a", FileRole::Archive));
    }

    #[test]
    fn finds_the_id_in_a_stem() {
        assert_eq!(id_in("2026-01-31T09-05-00-123Z_a-1"), "a-1");
        assert_eq!(id_in("a-1-topic-17.5"), "a-1");
        assert_eq!(id_in("x_a-1"), "x_a-1");
    }
}
