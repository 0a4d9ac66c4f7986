//! `sessdel call`: passes one JSON request to the library, and prints its reply as it is.

use std::io::{self, IsTerminal};

use crate::failure::{Exit, Failure, Verdict};
use crate::ui::Ui;

pub fn run(ui: &Ui) -> Result<Exit, Failure> {
    if io::stdin().is_terminal() {
        ui.note("Reading one JSON request from stdin, up to its end.");
    }
    let reply = session_delete::call(super::read_stdin()?);
    ui.raw(&reply);
    let status = serde_json::from_str(&reply).expect("every reply has a status");
    Ok(Verdict::from(Failure::of(&status)).exit())
}
