//! Conversations' names, to be copied or piped.

use std::io::{self, Write};

use console::{Term, measure_text_width, style, truncate_str};

use super::table::Row;
use super::{Ui, text};
use crate::failure::Likely;

/// Where there is no terminal to set a limit.
const WIDTH: usize = 120;

impl Ui {
    pub fn bare_name(&self, session: &str) {
        self.raw(&self.clean(session));
    }

    /// Beneath an error. A name is never cut.
    pub(super) fn likely(&self, all: &[Likely]) {
        let width = super::columns(&Term::stderr()).unwrap_or(WIDTH);
        for Likely { host, session, info } in all {
            let name = self.clean(session);
            let date = text::date(info.updated_at, "%F").unwrap_or_default();
            let about = format!("{host}, {date}  {}", self.title(&Row::new(session, Some(info))));
            let is_beside = measure_text_width(&name) + measure_text_width(&about) + 4 <= width;
            let about = truncate_str(about.trim_end(), width.saturating_sub(4), "…");
            let gap = if is_beside { "  " } else { "\n    " };
            _ = writeln!(io::stderr(), "  {}{gap}{about}", style(name).for_stderr().cyan());
        }
    }
}
