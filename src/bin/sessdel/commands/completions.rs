//! `sessdel completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Command;
use crate::failure::{Exit, Failure};
use crate::ui::Ui;

pub fn run(ui: &Ui, shell: Shell) -> Result<Exit, Failure> {
    // Given stdout itself, the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "sessdel", &mut script);
    ui.raw(String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::Done)
}
