//! `sessdel`: the command line over the library's public API. It holds no deletion rule.
#![deny(clippy::disallowed_methods)]

mod args;
mod backends;
mod commands;
mod deletion;
mod failure;
mod freed;
mod gateway;
mod homes;
mod interrupt;
mod lookup;
mod naming;
mod records;
mod selectors;
mod sought;
mod time;
mod ui;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Command;
use crate::commands::{call, completions, delete, demo, find, list, prune, sweep};
use crate::failure::Exit;
use crate::ui::Ui;

fn main() -> ExitCode {
    // A batch may hold a lock file open for each conversation, and macOS starts us with a limit of 256.
    // If this fails, the library refuses a batch that is too large.
    #[cfg(unix)]
    let _ = rlimit::increase_nofile_limit(u64::MAX);

    let command = Command::parse();
    let ui = Ui::new(command.output());
    let finished = match &command {
        Command::List(args) => list::run(&ui, args),
        Command::Show(args) => commands::show::run(&ui, args),
        Command::Export(args) => commands::export::run(&ui, args),
        Command::Usage(args) => commands::usage::run(&ui, args),
        Command::Delete(args) => delete::run(&ui, args),
        Command::Prune(args) => prune::run(&ui, args),
        Command::Sweep(args) => sweep::run(&ui, args),
        Command::Find(args) => find::run(&ui, args),
        Command::Redact(args) => commands::redact::run(&ui, args),
        Command::Demo(args) => demo::run(&ui, args),
        Command::Call => call::run(&ui),
        Command::Completions { shell } => completions::run(&ui, *shell),
    };
    let exit = finished.unwrap_or_else(|failure| ui.give_up(&failure));
    let exit = if ui.lost_output() { exit.max(Exit::Partial) } else { exit };
    ExitCode::from(exit.code())
}
