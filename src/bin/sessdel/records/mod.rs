//! What a command leaves for the user before and after it deletes: `--export` and `--receipt`.
#![allow(clippy::disallowed_methods, reason = "these files are the user's, and never in a host's home")]

mod exports;
mod receipt;

use std::path::{Component, Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use session_delete::{ExportFormat, Removed};

pub use self::exports::{Exported, Exports};
pub use self::receipt::{Entry, Receipt, Report};
use crate::args::{Consent, absolute_path};
use crate::backends::Backends;
use crate::failure::Failure;
use crate::homes::HostRoot;
use crate::lookup;

#[derive(Args)]
pub struct RecordFlags {
    /// First save a copy of each in this folder. If that fails, delete nothing
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    pub export: Option<PathBuf>,
    /// The form of those copies [default: markdown]
    #[arg(long, value_name = "FORMAT", value_parser = format(), requires = "export")]
    pub export_format: Option<ExportFormat>,
    /// Record what went and what stayed in this new JSON file. It has no title and no text
    #[arg(long, value_name = "FILE", value_parser = absolute_path())]
    pub receipt: Option<PathBuf>,
}

pub fn format() -> impl TypedValueParser<Value = ExportFormat> {
    PossibleValuesParser::new(["markdown", "json"]).try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Default)]
pub struct Records {
    pub exports: Option<Exports>,
    pub receipt: Option<Receipt>,
}

impl Records {
    /// Checks the places before any work is done. A dry run checks them too, and then has no records.
    pub fn new(
        flags: &RecordFlags,
        homes: &[HostRoot],
        backends: &Backends,
        consent: Consent,
    ) -> Result<Self, Failure> {
        if flags.export.is_none() && flags.receipt.is_none() {
            return Ok(Self::default());
        }
        let (hosts, format) =
            (host_folders(homes, backends.roots.values()), flags.export_format.unwrap_or_default());
        let exports = flags.export.as_ref().map(|folder| Exports::new(folder, format, &hosts)).transpose()?;
        let receipt = flags.receipt.as_ref().map(|file| Receipt::new(file, &hosts)).transpose()?;
        Ok(if consent.dry_run { Self::default() } else { Self { exports, receipt } })
    }

    /// A host's temp folders lie outside its home, and a delete takes some of them whole.
    pub fn check_spared<'a>(&self, removed: impl Iterator<Item = &'a Removed>) -> Result<(), Failure> {
        let ours = self.exports.iter().map(Exports::folder).chain(self.receipt.iter().map(Receipt::file));
        let ours = Vec::from_iter(ours);
        let mut going = removed.filter(|_| !ours.is_empty()).map(|it| resolved(it.path.as_ref()));
        match going.find(|going| ours.iter().any(|it| it.starts_with(going))) {
            Some(going) => {
                Err(Failure::usage(format!("{} would be deleted too. Save somewhere else.", going.display())))
            }
            None => Ok(()),
        }
    }
}

/// The folders of these homes, and the user's own homes of every host.
pub fn host_folders<'a>(
    homes: &'a [HostRoot],
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Vec<PathBuf> {
    let own = lookup::own_homes(None, &None);
    let roots = homes.iter().chain(&own).map(|home| PathBuf::from(&home.root));
    let others = homes.iter().flat_map(|home| &home.location.extra_roots).chain(others).cloned();
    roots.chain(others).map(|folder| resolved(&folder)).collect()
}

/// Where `path` really is, unless that is in a host's folder: a copy there would be found by the search, or deleted.
fn outside(path: &Path, hosts: &[PathBuf]) -> Result<PathBuf, Failure> {
    let real = resolved(path);
    match hosts.iter().find(|folder| real.starts_with(folder)) {
        Some(folder) => Err(Failure::usage(format!(
            "{} is inside a host's home, {}. Save somewhere else.",
            path.display(),
            folder.display()
        ))),
        None => Ok(real),
    }
}

/// Through its links, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, name| {
        match name {
            Component::ParentDir => _ = real.pop(),
            _ => real.push(name),
        }
        if let Component::Normal(_) = name { dunce::canonicalize(&real).unwrap_or(real) } else { real }
    })
}

/// Windows has no such call, and logs a folder's changes with the file's.
fn sync_folder(folder: &Path) -> std::io::Result<()> {
    if cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
}
