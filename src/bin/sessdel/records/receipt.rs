//! The receipt: what went and what stayed. It is built from a closed list of fields, none of which is a user's words.

use std::cell::Cell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap::parser::ValueSource;
use serde_json::{Map, Value, json};
use session_delete::{Changes, Reason, Searched, Warning, What, Why};
use tempfile::NamedTempFile;

use super::{outside, sync_folder};
use crate::args::Command;
use crate::failure::{Cause, Failure};
use crate::homes::HostRoot;
use crate::ui::Ui;

/// It rises only if a field changes its meaning or goes.
const VERSION: u32 = 1;
/// The flags that say what was selected. A command's other words may be a title, or the text to find.
const SELECTING: [&str; 16] = [
    "older-than",
    "kind",
    "keep-last",
    "agent",
    "channel",
    "peer",
    "project",
    "host",
    "profile",
    "orphans",
    "no-cascade",
    "unshared-attachments",
    "backends",
    "backend-root",
    "verify",
    "export",
];
/// The places that a host names by an id or a fixed name. Any other, such as a plan or an upload, may be named in words.
const NAMED_BY_HOST: [What; 11] = [
    What::Transcript,
    What::Archive,
    What::Trajectory,
    What::Pointer,
    What::Lock,
    What::Index,
    What::IndexCopy,
    What::Database,
    What::History,
    What::Schedule,
    What::Log,
];
/// How the names of unused files begin, which go on with the file's own.
const FILE_NAMES: [&str; 2] = ["plan:", "file:"];

pub struct Receipt {
    file: PathBuf,
    is_begun: Cell<bool>,
}

pub struct Report<'a> {
    pub failure: Option<Failure>,
    pub homes: &'a [HostRoot],
    pub entries: Vec<Entry<'a>>,
    pub warnings: Vec<&'a Warning>,
    pub shared: &'a [String],
    /// `None` for a sweep, which has no search.
    pub searched: Option<Searched>,
}

/// One conversation, or one home's sweep.
pub struct Entry<'a> {
    pub home: Option<&'a HostRoot>,
    /// Only a name that a host knows. What was typed may be a title.
    pub session: Option<&'a str>,
    pub descendants: &'a [String],
    pub failure: Option<&'a Failure>,
    pub erased: Option<bool>,
    pub changes: &'a Changes,
}

impl Receipt {
    pub(super) fn new(file: &Path, hosts: &[PathBuf]) -> Result<Self, Failure> {
        let receipt = Self { file: outside(file, hosts)?, is_begun: Cell::new(false) };
        match () {
            _ if file.symlink_metadata().is_ok() => Err(receipt.failure("it exists, and is not overwritten")),
            _ if !receipt.folder().is_dir() => Err(receipt.failure("its folder does not exist")),
            _ => Ok(receipt),
        }
    }

    pub(super) fn file(&self) -> &Path {
        &self.file
    }

    fn is_begun(&self) -> bool {
        self.is_begun.get()
    }

    /// Saves the plan before anything is deleted. That shows that it can be written, and is a record after a kill.
    pub fn begin(&self, ui: &Ui, plan: &Report) -> Result<(), Failure> {
        self.save(&plan.json(ui, false)).map_err(|error| self.failure(error))
    }

    pub fn finish(&self, ui: &Ui, result: &Report) -> Result<(), Failure> {
        match self.save(&result.json(ui, true)) {
            Ok(()) => {
                ui.say("The receipt is in:");
                ui.path(&self.file.display().to_string());
                Ok(())
            }
            Err(error) if self.is_begun() => {
                let message = format!("The receipt {} has only the plan: {error}.", self.file.display());
                Err(Failure::new(Cause::Library(Reason::Partial), message))
            }
            Err(error) => Err(self.failure(error)),
        }
    }

    /// Replaces the result, if one was saved.
    pub fn amend(&self, ui: &Ui, result: &Report) -> Result<(), Failure> {
        let saved = if self.is_begun() { self.save(&result.json(ui, true)) } else { Ok(()) };
        saved.map_err(|error| {
            let message =
                format!("The receipt {} does not say that this failed: {error}.", self.file.display());
            Failure::new(Cause::Library(Reason::Partial), message)
        })
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    fn save(&self, content: &Value) -> io::Result<()> {
        let mut new = NamedTempFile::new_in(self.folder())?;
        new.write_all(format!("{content:#}\n").as_bytes())?;
        new.as_file().sync_all()?;
        if self.is_begun() { new.persist(&self.file) } else { new.persist_noclobber(&self.file) }?;
        self.is_begun.set(true);
        sync_folder(self.folder())
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::new(
            Cause::Io,
            format!("Cannot write the receipt {}: {cause}. Nothing was deleted.", self.file.display()),
        )
    }
}

impl Report<'_> {
    fn json(&self, ui: &Ui, is_finished: bool) -> Value {
        let entries = Vec::from_iter(self.entries.iter().map(|entry| entry.json(ui)));
        let mut receipt = json!({
            "version": VERSION,
            "sessdel": env!("CARGO_PKG_VERSION"),
            "time": humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            "finished": is_finished,
            "ok": is_finished && self.failure.is_none(),
            "reason": self.failure.as_ref().map(|failure| failure.reason),
            "selected": selected(),
            "homes": self.homes,
            "shared": Some(self.shared).filter(|names| !names.is_empty()),
            "warnings": Vec::from_iter(self.warnings.iter().map(|warning| warning.code)),
            "searched": self.searched.filter(|_| is_finished),
        });
        receipt[if is_finished { "results" } else { "planned" }] = entries.into();
        without_nulls(receipt)
    }
}

impl Entry<'_> {
    fn json(&self, ui: &Ui) -> Value {
        let name = |name: &str| match FILE_NAMES.iter().find(|start| name.starts_with(**start)) {
            Some(start) => format!("{start}*"),
            None => ui.mask(name),
        };
        let path = |path: &str, is_plain: bool| {
            let hidden = || Path::new(path).with_file_name("*").display().to_string();
            ui.mask(&if is_plain { path.into() } else { hidden() })
        };
        let Changes { bytes, removed, edited, kept, failed, .. } = self.changes;
        let is_plain = |what| NAMED_BY_HOST.contains(&what);
        let removed = removed
            .iter()
            .map(|it| json!({"path": path(&it.path, is_plain(it.what)), "what": it.what, "bytes": it.bytes}));
        let edited =
            edited.iter().map(|it| json!({"path": path(&it.path, it.what != What::Memory), "what": it.what}));
        let kept = kept.iter().map(|it| {
            let is_plain = is_plain(it.what) || it.table.is_some() || matches!(it.why, Why::Published | Why::Backend | Why::Log);
            let (path, session) = (path(&it.path, is_plain), it.session.as_deref().map(name));
            without_nulls(json!({"path": path, "what": it.what, "why": it.why, "session": session, "table": it.table, "host": it.host}))
        });
        without_nulls(json!({
            "host": self.home.map(|home| &home.host),
            "session": self.session.map(name),
            "descendants": Vec::from_iter(self.descendants.iter().map(|it| name(it))),
            "ok": self.failure.is_none(),
            "reason": self.failure.map(|failure| failure.reason),
            "erased": self.erased,
            "bytes": bytes,
            "removed": Vec::from_iter(removed),
            "edited": Vec::from_iter(edited),
            "kept": Vec::from_iter(kept),
            "failed": Vec::from_iter(failed.iter().map(|it| json!({"path": path(&it.path, false)}))),
        }))
    }
}

/// The command, and its selecting flags as they were typed.
fn selected() -> Map<String, Value> {
    let (program, matches) = (Command::command(), Command::command().get_matches());
    let Some((name, given)) = matches.subcommand() else { return Map::new() };
    let mut selected = Map::from_iter([("command".into(), name.into())]);
    for flag in program.find_subcommand(name).into_iter().flat_map(|command| command.get_arguments()) {
        let (id, long) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        if SELECTING.contains(&long) && given.value_source(id) == Some(ValueSource::CommandLine) {
            let values = given.get_raw(id).into_iter().flatten().map(|value| value.to_string_lossy());
            selected.insert(long.into(), Vec::from_iter(values).join(",").into());
        }
    }
    selected
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    object
}
