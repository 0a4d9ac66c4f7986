//! All that the user sees. Results go to stdout; questions, progress and problems go to stderr.

pub mod bars;
mod changes;
mod demo;
mod json;
mod kept;
mod messages;
mod names;
pub mod picker;
mod progress;
mod prompt;
mod redaction;
mod secret;
pub mod table;
mod text;

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use console::{Style, Term, style};
use session_delete::Failed;

pub use self::kept::Tense;
pub use self::text::{count, count_with_remains, size};
use crate::args::Output;
use crate::failure::{Cause, Failure};
use crate::homes::HostRoot;

#[derive(Clone)]
pub struct Ui {
    output: Output,
    /// Sends results to stderr, so that the plan shows above the question even when stdout is redirected.
    for_question: bool,
    /// What must never be printed.
    secret: Option<Rc<secret::Secret>>,
    lost_output: Rc<Cell<bool>>,
}

impl Ui {
    pub fn new(output: Output) -> Self {
        Self { output, for_question: false, secret: None, lost_output: Rc::default() }
    }

    pub fn is_json(&self) -> bool {
        self.output.json
    }

    /// Whether stdout failed, other than by being closed.
    pub fn lost_output(&self) -> bool {
        self.lost_output.get()
    }

    /// Writes to stdout as it is. A closed pipe, as after `| head`, is ignored, so that a deletion still ends.
    pub fn raw(&self, text: &str) {
        if let Err(error) = writeln!(io::stdout(), "{text}")
            && error.kind() != io::ErrorKind::BrokenPipe
            && !self.lost_output.replace(true)
        {
            self.error(&Failure::new(Cause::Io, format!("Could not write to stdout: {error}.")));
        }
    }

    pub fn say(&self, sentence: &str) {
        self.line(&text::wrap(&self.clean(sentence), self.width(), ""));
    }

    pub fn success(&self, sentence: &str) {
        self.line(&style(text::wrap(&self.clean(sentence), self.width(), "")).green().to_string());
    }

    pub fn caution(&self, sentence: &str) {
        self.line(&style(text::wrap(&self.clean(sentence), self.width(), "")).yellow().to_string());
    }

    /// On a line of its own and never wrapped, so that it can be copied.
    pub fn path(&self, path: &str) {
        self.line(&format!("  {}", self.clean(path)));
    }

    pub fn blank(&self) {
        self.line("");
    }

    pub fn heading(&self, home: &HostRoot) {
        self.line(&format!("{}  {}", style(self.clean(&home.host)).bold().cyan(), self.clean(&home.root)));
    }

    pub fn note(&self, message: &str) {
        if !self.output.quiet {
            self.labelled("note", Style::new().cyan(), message);
        }
    }

    pub fn warn(&self, message: &str) {
        self.labelled("warning", Style::new().yellow(), message);
    }

    pub fn skipped(&self, failure: &Failure) {
        if !self.output.quiet {
            self.labelled("skipped", Style::new().yellow(), &failure.message);
        }
    }

    pub fn error(&self, failure: &Failure) {
        let label = match failure.reason {
            Cause::NotConfirmed | Cause::Interrupted => "stopped",
            _ => "error",
        };
        self.labelled(label, Style::new().red(), &failure.message);
        self.likely(&failure.likely);
        if failure.is_any(&[session_delete::Reason::OutOfScope]) {
            self.labelled("note", Style::new().cyan(), "Here an extra root is given with --extra-root.");
        }
    }

    pub fn failed_paths(&self, paths: &[Failed]) {
        for Failed { path, error, .. } in paths {
            _ = writeln!(io::stderr(), "  {}: {}", self.clean(path), self.clean(error));
        }
    }

    pub fn unreadable<'a>(&self, places: impl IntoIterator<Item = &'a Failed>) {
        for Failed { path, error, .. } in places {
            self.warn(&format!("Could not read {path}: {error}"));
        }
    }

    /// Any text from the disk in `line` must have been through [`Self::clean`].
    fn line(&self, line: &str) {
        if self.for_question {
            _ = writeln!(io::stderr(), "{line}");
        } else if !self.output.json && !self.output.quiet {
            self.raw(line);
        }
    }

    fn labelled(&self, label: &str, colour: Style, message: &str) {
        let label = colour.for_stderr().bold().apply_to(format!("{label}:"));
        let line = format!("{label} {}", self.clean(message));
        _ = writeln!(io::stderr(), "{}", text::wrap(&line, columns(&Term::stderr()), "  "));
    }

    fn width(&self) -> Option<usize> {
        columns(&if self.for_question { Term::stderr() } else { Term::stdout() })
    }

    /// Masks the secret and escapes control characters.
    fn clean(&self, text: &str) -> String {
        text::escape(&self.mask(text), |letter| letter.escape_default().to_string())
    }
}

fn columns(terminal: &Term) -> Option<usize> {
    terminal.size_checked().map(|(_, columns)| columns.into())
}
