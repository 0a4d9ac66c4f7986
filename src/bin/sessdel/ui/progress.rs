//! A spinner and a progress bar. They are drawn only on a terminal, and cleared when the work ends.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Ui;

impl Ui {
    /// Shows a spinner while one blocking call runs.
    pub fn waiting<T>(&self, doing: &str, work: impl FnOnce() -> T) -> T {
        let _spinner = self.start(ProgressBar::new_spinner(), doing, "{spinner} {msg} ({elapsed})");
        work()
    }

    pub fn progress(&self, doing: &str, total: usize) -> ProgressBar {
        let template = "{spinner} {msg} {wide_bar} {pos}/{len} ({elapsed})";
        self.start(ProgressBar::new(total as u64), doing, template)
    }

    fn start(&self, bar: ProgressBar, doing: &str, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = bar.with_style(style).with_message(self.clean(doing)).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    }
}
