//! `sessdel completions`.

use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use crate::args::{ALL_HOSTS, Command, KNOWN_HOSTS};
use crate::failure::{Exit, Failure};
use crate::ui::Ui;

pub fn run(ui: &Ui, shell: Shell) -> Result<Exit, Failure> {
    // The parser takes any host, so that an unknown one gets the library's refusal, also with `--json`.
    let hosts: Vec<&str> = KNOWN_HOSTS.iter().map(String::as_str).chain([ALL_HOSTS]).collect();
    let suggest = |arg: Arg| if arg.get_id() == "host" { arg.value_parser(hosts.clone()) } else { arg };
    let mut command = Command::command().mut_subcommands(|command| command.mut_args(suggest));
    // Given stdout itself, the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "sessdel", &mut script);
    ui.raw(String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::Done)
}
