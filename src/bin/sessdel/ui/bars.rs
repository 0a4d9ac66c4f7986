//! Sizes as bars.

use console::style;
use session_delete::What;

use super::table::{cell, widest};
use super::{Ui, changes, text};

const BAR: usize = 16;
const MOST_NAME: usize = 32;

pub struct Bar {
    name: String,
    bytes: u64,
    /// Beside it, one to a line.
    notes: Vec<String>,
}

impl Bar {
    pub fn new(name: impl Into<String>, bytes: u64, notes: impl IntoIterator<Item = String>) -> Self {
        Self { name: name.into(), bytes, notes: notes.into_iter().collect() }
    }
}

pub fn kind_of_place(what: What) -> String {
    changes::words(what)
}

impl Ui {
    /// The largest fills the width.
    pub fn bars(&self, [names_title, notes_title]: [&str; 2], bars: &[Bar]) {
        let most_name = if self.output.verbose || self.width().is_none() { usize::MAX } else { MOST_NAME };
        let names = Vec::from_iter(bars.iter().map(|bar| text::shorten(&self.clean(&bar.name), most_name)));
        let Some(largest) = bars.iter().map(|bar| bar.bytes.max(1)).max() else { return };
        let width = widest(&names).max(names_title.len());
        let row = |name: &str, size: &str, bar: &str, note: &str| {
            let bar = format!("{}{}", style(bar).cyan(), " ".repeat(BAR - bar.chars().count()));
            format!("{}{size:>8}  {bar}  {}", cell(name, width), self.clean(note)).trim_end().to_owned()
        };
        let header = format!("{}{:>8}  {:BAR$}  {notes_title}", cell(names_title, width), "SIZE", "");
        self.line(&style(header.trim_end()).bold().to_string());
        for (name, Bar { bytes, notes, .. }) in names.iter().zip(bars) {
            let mut notes = notes.iter().map(String::as_str);
            self.line(&row(
                name,
                &text::size(*bytes),
                &blocks(*bytes, largest),
                notes.next().unwrap_or_default(),
            ));
            notes.for_each(|note| self.line(&row("", "", "", note)));
        }
        self.blank();
    }
}

/// Only with blocks that the fonts of Windows' console have.
fn blocks(bytes: u64, largest: u64) -> String {
    let halves = (u128::from(bytes) * 2 * BAR as u128).div_ceil(largest.into()) as usize;
    "█".repeat(halves / 2) + &"▌".repeat(halves % 2)
}
