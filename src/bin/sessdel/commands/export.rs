//! `sessdel export`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use session_delete::ExportFormat;

use crate::args::{HomeFlags, Output, absolute_path};
use crate::failure::{Exit, Failure, Verdict};
use crate::records::{self, Exported, Exports};
use crate::ui::{Ui, count};
use crate::{lookup, naming};

#[derive(Args)]
pub struct ExportArgs {
    /// Names as `sessdel list` shows them, transcripts' ids, unique prefixes or titles
    #[arg(value_name = "SESSION", required = true)]
    pub sessions: Vec<String>,
    /// The folder to save them in
    #[arg(id = "folder", short = 'o', long = "output", value_name = "DIR", default_value = ".")]
    #[arg(value_parser = absolute_path())]
    pub folder: PathBuf,
    /// The form of each document
    #[arg(long, default_value = "markdown", value_parser = records::format())]
    pub format: ExportFormat,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Serialize)]
struct Saved<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    exported: Vec<Exported<'a>>,
}

pub fn run(ui: &Ui, args: &ExportArgs) -> Result<Exit, Failure> {
    let homes = lookup::all_homes(ui, &args.home)?;
    let exports = Exports::new(&args.folder, args.format, &records::host_folders(&homes, []))?;
    let chosen = naming::each(ui, &homes, &args.sessions)?;
    let mut exported = Vec::new();
    let done = homes.iter().try_for_each(|home| {
        let here = Vec::from_iter(
            chosen.iter().filter(|one| one.home == home).map(|one| (&one.session, Vec::new())),
        );
        exports.conversations(ui, home, &here, &mut exported)
    });
    for Exported { path, messages, attachments, .. } in &exported {
        ui.success(&format!(
            "Saved {} and {}:",
            count(*messages, "message"),
            count(*attachments, "attachment")
        ));
        ui.path(path);
    }
    let verdict = Verdict::from(done.err().inspect(|failure| ui.error(failure)));
    let exit = verdict.exit();
    ui.json(&Saved { verdict, exported });
    Ok(exit)
}
