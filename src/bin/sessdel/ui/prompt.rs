//! Questions: yes or no, and a hidden text.

use std::io::{self, IsTerminal};
use std::time::Duration;

use inquire::{Confirm, InquireError, Password, PasswordDisplayMode};
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::crossterm::terminal;

use super::Ui;
use crate::args::Consent;
use crate::failure::{Cause, Failure};

impl Ui {
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub fn for_question(&self, consent: Consent) -> Self {
        Self { for_question: consent.will_ask() && self.can_ask(), ..self.clone() }
    }

    pub fn confirm(&self, question: &str) -> Result<(), Failure> {
        if !self.can_ask() {
            let message = "Nothing was deleted: there is no terminal to ask on. Add --yes to go ahead.";
            return Err(Failure::new(Cause::NotConfirmed, message));
        }
        if self.agrees(question)? { Ok(()) } else { Err(declined()) }
    }

    /// Enter says no. Esc and Ctrl-C are failures.
    pub fn agrees(&self, question: &str) -> Result<bool, Failure> {
        Ok(Confirm::new(question).with_default(false).prompt()?)
    }

    pub fn ask_hidden(&self, question: &str) -> Result<String, Failure> {
        let prompt = Password::new(question).with_display_mode(PasswordDisplayMode::Hidden);
        let first = prompt.without_confirmation().prompt()?;
        let rest = rest_of_paste().map_err(cannot_ask)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(format!("{first}\n{}", rest.trim_start_matches('\n')).trim_end_matches('\n').into())
    }
}

/// A prompt ends at the first line of a paste. The next question, or the shell, would show the others.
fn rest_of_paste() -> io::Result<String> {
    terminal::enable_raw_mode()?;
    let mut rest = String::new();
    let mut read = || {
        while event::poll(Duration::from_millis(60))? {
            match event::read()?.as_key_press_event().map(|key| (key.code, key.modifiers)) {
                Some((KeyCode::Enter, _)) => rest.push('\r'),
                Some((KeyCode::Char('j'), KeyModifiers::CONTROL)) => rest.push('\n'),
                Some((KeyCode::Tab, _)) => rest.push('\t'),
                Some((KeyCode::Char(letter), _)) => rest.push(letter),
                _ => {}
            }
        }
        io::Result::Ok(())
    };
    read().and(terminal::disable_raw_mode()).map(|()| rest)
}

pub(super) fn declined() -> Failure {
    Failure::new(Cause::NotConfirmed, "Nothing was deleted.")
}

pub(super) fn interrupted() -> Failure {
    Failure { reason: Cause::Interrupted, ..declined() }
}

pub(super) fn cannot_ask(error: impl std::fmt::Display) -> Failure {
    Failure::new(Cause::Io, format!("Could not ask on this terminal: {error}."))
}

impl From<InquireError> for Failure {
    fn from(error: InquireError) -> Self {
        match error {
            InquireError::OperationCanceled => declined(),
            InquireError::OperationInterrupted => interrupted(),
            error => cannot_ask(error),
        }
    }
}
