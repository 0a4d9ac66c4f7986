//! All of the library that a host may use. Nothing here writes, or knows an operation.

pub(super) use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
pub(super) use std::path::{Path, PathBuf};
pub(super) use std::sync::Arc;
pub(super) use std::time::Duration;

pub(super) use crate::formats::json::{self, By, Container, Selector};
pub(super) use crate::formats::lines::{self, LineEdit};
pub(super) use crate::formats::needles::Needles;
pub(super) use crate::formats::{
    is_plain_id, is_uuid, last_name, sha256_hex, split_at_uuid, time_ms, without_bom,
};
pub(super) use crate::inventory::*;
pub(super) use crate::limits::{MAX_DEPTH, MAX_RECORD_BYTES, MAX_STORE_BYTES};
pub(super) use crate::parallel;
pub(super) use crate::path::{Place, Roots};
pub(super) use crate::plan::*;
pub(super) use crate::sys::{
    OpenFiles, Stamp, epoch_ms, owner_id, process, programs, user_id, usual_spelling,
};
pub(super) use crate::view::{
    self, At, Database, DirEntry, FileKind, Folder, LockFormat, OpenFile, OpenFolders, Row, Unreadable,
};
pub(super) use crate::wire::{
    CallerStore, Endpoint, HostCall, HostStore, Kept, Kind, Reason, Refusal, Role, StoreContent, ViaHost,
    WarningCode, What, Why,
};

pub(crate) trait Host: Sync {
    /// Its name on the wire.
    fn name(&self) -> &'static str;

    /// The state directory that the host would use in this environment.
    fn default_root(&self) -> Option<PathBuf>;

    /// Whether `info` gives its homes without `allHosts`. A program may delete from all that it gives.
    fn is_found_unasked(&self) -> bool {
        false
    }

    /// Other state directories of this user, each with its profile's name.
    fn profile_roots(&self) -> Vec<(PathBuf, Option<String>)> {
        Vec::new()
    }

    fn default_temp_dirs(&self) -> Vec<PathBuf> {
        vec![std::env::temp_dir()]
    }

    /// Folders that belong to this root and lie outside it. A request grants them as if they were `extraRoots`.
    fn folders_beside(&self, _: &Roots) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether this folder looks like its state directory.
    fn recognises(&self, root: &Place) -> view::Result<bool>;

    /// Where its `calls` go, or why they cannot be made. `None` for a host that takes none.
    fn endpoint(&self, _roots: &Roots) -> Option<Result<Endpoint, String>> {
        None
    }

    /// Reads all that it can. What it cannot is among the inventory's gaps, or is its refusal.
    fn read<'a>(&self, roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Box<dyn Home + 'a>;
}

/// Whether any of these paths is in a folder.
pub(super) fn has_any(folder: &Place, signs: &[&'static str]) -> view::Result<bool> {
    signs.iter().try_fold(false, |found, sign| Ok(found || view::exists(&folder.at(sign))?))
}

/// An environment variable that is not blank.
pub(super) fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A path as a host's settings mean it: `~` is `home`, and a relative one starts at the working directory.
pub(super) fn expand(path: &str, home: Option<PathBuf>) -> Option<PathBuf> {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => std::path::absolute(home?.join(rest.trim_start_matches(['/', '\\']))).ok(),
        None => std::path::absolute(path).ok(),
    }
}

/// The first text in a message's `content`, which is a string or a list of parts.
pub(super) fn content(message: &Container) -> Option<String> {
    message
        .start_of("content")
        .or_else(|| message.head_of("content").heads().find_map(|(_, part)| part.start_of("text")))
}

/// The same, passing over what the host put there in tags such as `<system-reminder>`.
pub(super) fn own_content(message: &Container) -> Option<String> {
    let is_own = |text: &String| {
        let tag = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
        !tag.is_some_and(|tag| tag.contains(['-', '_']))
    };
    let parts =
        || message.head_of("content").heads().filter_map(|(_, part)| part.start_of("text")).find(is_own);
    message.start_of("content").filter(is_own).or_else(parts)
}

/// Such as `codex (process 4711)`.
pub(super) fn process_name(pid: u32) -> String {
    process::name(pid).map_or_else(|| format!("process {pid}"), |name| format!("{name} (process {pid})"))
}

/// For a host that may write to a log without a lock: each that goes must stay as it was read.
pub(super) fn assume_unwritten(going: &Going, plan: &mut Plan) {
    for log in going.inventory().logs.iter().filter(|log| log.stamp.is_some()) {
        for job in going.fate(&log.mark).jobs_if_it_goes().unwrap_or_default() {
            plan.assume(job, &log.place, Test::File(log.stamp));
        }
    }
}

/// For [`Home::parse`]. `is_id` says whether it is an id of `host`, and `strays` are how other names begin.
pub(super) fn parse_name(text: &str, is_id: bool, strays: &[&str], host: &str) -> Result<Name, String> {
    match is_id || (strays.iter().any(|start| text.starts_with(start)) && last_name(text) == text) {
        true => Ok(text.into()),
        false => Err(format!("{text:?} is no session id of {host}. Use the whole id, as `list` gives it.")),
    }
}
