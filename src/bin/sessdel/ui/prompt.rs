//! Questions: yes or no, a hidden text, and the picker.

use std::io::{self, IsTerminal};

use console::Term;
use inquire::list_option::ListOption;
use inquire::validator::MinLengthValidator;
use inquire::{Confirm, InquireError, MultiSelect, Password, PasswordDisplayMode};

use super::{Row, Ui, count};
use crate::failure::{Cause, Failure};
use crate::homes::Conversation;

/// Which conversations the picker starts with.
pub enum Marked {
    None,
    All,
}

/// The cursor and the check box before each line of the picker, and a column to spare.
const PICKER_MARGIN: usize = 7;
/// The picker's lines that are not conversations.
const PICKER_FRAME: usize = 5;

impl Ui {
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub fn confirm(&self, question: &str) -> Result<(), Failure> {
        if !self.can_ask() {
            let message = "Nothing was deleted: there is no terminal to ask on. Add --yes to go ahead.";
            return Err(Failure::new(Cause::NotConfirmed, message));
        }
        if Confirm::new(question).with_default(false).prompt()? { Ok(()) } else { Err(declined()) }
    }

    pub fn ask_hidden(&self, question: &str) -> Result<String, Failure> {
        let prompt = Password::new(question).with_display_mode(PasswordDisplayMode::Hidden);
        Ok(prompt.without_confirmation().prompt()?)
    }

    pub fn pick<'a>(
        &self,
        offered: Vec<Conversation<'a>>,
        marked: Marked,
    ) -> Result<Vec<Conversation<'a>>, Failure> {
        let (height, width) = Term::stderr().size();
        let rows: Vec<_> = offered.iter().map(|one| Row::new(&one.session, one.info.as_ref())).collect();
        let lines = self.picker_lines(&rows, usize::from(width).saturating_sub(PICKER_MARGIN));

        // A line may be cut to fit, so the search also reads the whole title and name.
        let searched: Vec<String> = (offered.iter().zip(&rows).zip(&lines))
            .map(|((one, row), line)| format!("{line} {} {} {}", one.home.host, self.title(row), one.session))
            .map(|text| text.to_lowercase())
            .collect();
        let newest_first = |typed: &str, _: &String, _: &str, at: usize| {
            searched[at].contains(&typed.to_lowercase()).then_some(-(at as i64))
        };
        let summary = |picked: &[ListOption<&String>]| count(picked.len(), "conversation");

        let mut picker = MultiSelect::new("Delete which?", lines)
            .with_help_message("type to search, ↑↓ move, space marks, enter reviews, esc quits")
            .with_page_size(usize::from(height).saturating_sub(PICKER_FRAME).clamp(3, 20))
            .with_scorer(&newest_first)
            .with_formatter(&summary)
            .with_validator(MinLengthValidator::new(1).with_message("Mark at least one with the space bar."));
        if let Marked::All = marked {
            picker = picker.with_all_selected_by_default();
        }
        Ok(picker.raw_prompt()?.iter().map(|picked| offered[picked.index].clone()).collect())
    }
}

fn declined() -> Failure {
    Failure::new(Cause::NotConfirmed, "Nothing was deleted.")
}

impl From<InquireError> for Failure {
    fn from(error: InquireError) -> Self {
        match error {
            InquireError::OperationCanceled => declined(),
            InquireError::OperationInterrupted => Self { reason: Cause::Interrupted, ..declined() },
            error => Self::new(Cause::Io, format!("Could not ask on this terminal: {error}.")),
        }
    }
}
