//! What only the demo shows.

use console::style;

use super::{Ui, size, text};

impl Ui {
    pub fn step(&self, title: &str) {
        self.line(&style(format!("== {}", self.clean(title))).bold().to_string());
    }

    /// A file, and what became of it.
    pub fn file(&self, path: &str, bytes: Option<usize>, state: &str) {
        let size = bytes.map_or(String::new(), |bytes| size(bytes as u64));
        let start = format!("{state:6}  {size:>6}  ");
        let room = self.width().unwrap_or(usize::MAX).saturating_sub(start.len());
        self.line(&format!("{start}{}", text::shorten(&self.clean(path), room)));
    }
}
