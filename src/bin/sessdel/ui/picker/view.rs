//! The picker's screen. Only the rows in view are laid out, so drawing costs the same for any number of them.

use console::measure_text_width;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Borders};

use super::choice::Choice;
use super::pane::{self, Messages};
use super::search::Item;
use crate::ui::table::{cell, widest};
use crate::ui::text;

const PROMPT: &str = "Delete which? ";
const KEYS: &str = "type to search, ↑↓ move, tab marks, → all, ← none, enter reviews, esc quits";
const NEEDS_A_MARK: &str = "Mark at least one with the tab key, or leave with esc.";
/// As wide as the cursor and the check box before each row.
const MARGIN: &str = "      ";
/// Names get a column only if they leave this much for the titles.
const LEAST_TITLE: usize = 30;

pub struct View<'a> {
    items: &'a [Item],
    /// The headings of [`Item::facts`].
    header: String,
    widest_title: usize,
    /// Nine names in ten are no wider.
    usual_name: usize,
    /// The first match in view, and how many fit.
    top: usize,
    page: usize,
    pub warning: Option<&'static str>,
    pub needs_a_mark: bool,
}

impl<'a> View<'a> {
    pub fn new(items: &'a [Item], header: String) -> Self {
        let mut names = Vec::from_iter(items.iter().map(|item| measure_text_width(&item.name)));
        names.sort_unstable();
        Self {
            items,
            header,
            widest_title: widest(items.iter().map(|item| &item.title)),
            usual_name: names.get(names.len() * 9 / 10).copied().unwrap_or(0),
            top: 0,
            page: 1,
            warning: None,
            needs_a_mark: false,
        }
    }

    pub fn page(&self) -> isize {
        self.page as isize
    }

    pub fn draw(&mut self, frame: &mut Frame, choice: &Choice, messages: Messages) {
        let width = usize::from(frame.area().width);
        let warning = Text::from(text::wrap(self.warning.unwrap_or_default(), Some(width), ""));
        let [warning_area, search, header, rows, details, keys] = Layout::vertical([
            Constraint::Length(self.warning.map_or(0, |_| warning.height() as u16)),
            Constraint::Length(1),
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(pane::height(frame.area(), messages)),
            Constraint::Length(1),
        ])
        .areas(frame.area());
        let [matches, marked] = split_rows(rows, choice);

        frame.render_widget(warning.yellow().bold(), warning_area);
        self.draw_search(frame, search, choice);
        let headings =
            self.title_width(width).map_or("TITLE".into(), |width| cell("TITLE", width) + "SESSION");
        frame.render_widget(format!("{MARGIN}{}{headings}", self.header).bold(), header);
        self.draw_matches(frame, matches, choice);
        self.draw_marked(frame, marked, choice);
        if let Some(at) = choice.current() {
            pane::draw(frame, details, &self.items[at], messages);
        }
        frame.render_widget(if self.needs_a_mark { NEEDS_A_MARK.yellow() } else { KEYS.dim() }, keys);
    }

    fn draw_search(&self, frame: &mut Frame, area: Rect, choice: &Choice) {
        let found = format!(" {} of {}", choice.matches().len(), self.items.len());
        let [field, count] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(found.len() as u16)]).areas(area);
        let typed = text::shorten(choice.typed(), usize::from(field.width).saturating_sub(PROMPT.len()));
        let line = Line::from_iter([PROMPT.bold(), typed.into()]);
        frame.set_cursor_position((field.width.min(line.width() as u16), field.y));
        frame.render_widget(line, field);
        frame.render_widget(found.dim(), count);
    }

    fn draw_matches(&mut self, frame: &mut Frame, area: Rect, choice: &Choice) {
        if choice.matches().is_empty() {
            return frame.render_widget(format!("{MARGIN}Nothing matches.").dim(), area);
        }
        self.page = usize::from(area.height).max(1);
        let last_top = choice.matches().len().saturating_sub(self.page);
        self.top =
            self.top.min(last_top).clamp(choice.cursor().saturating_sub(self.page - 1), choice.cursor());
        for (&item, row) in choice.matches()[self.top..].iter().zip(area.rows()) {
            frame.render_widget(self.row(item, choice, choice.current() == Some(item), area.width), row);
        }
    }

    /// Shows the marked rows whatever is typed. If they do not all fit, the last marked are shown.
    fn draw_marked(&self, frame: &mut Frame, area: Rect, choice: &Choice) {
        let block = Block::new().borders(Borders::TOP);
        let inside = block.inner(area);
        let marked = choice.marked();
        let hidden = marked.len().saturating_sub(inside.height.into());
        let title = match hidden {
            0 => format!("{} marked ", marked.len()),
            _ => format!("{} marked; {hidden} do not fit here, and enter lists them all ", marked.len()),
        };
        frame.render_widget(block.title(title.bold()), area);
        for (&item, row) in marked[hidden..].iter().zip(inside.rows()) {
            frame.render_widget(self.row(item, choice, false, area.width), row);
        }
    }

    fn row(&self, at: usize, choice: &Choice, has_cursor: bool, width: u16) -> Line<'static> {
        let (item, room) = (&self.items[at], self.room(width.into()));
        let (title, name) = match self.title_width(width.into()) {
            Some(width) => {
                let title = cell(&item.title, width);
                let name = text::shorten(&item.name, room.saturating_sub(measure_text_width(&title)));
                (title, name)
            }
            None if item.title.is_empty() => (String::new(), text::shorten(&item.name, room)),
            None => (cell(&item.title, room), String::new()),
        };
        let line = Line::from_iter([
            if has_cursor { "> ".into() } else { "  ".into() },
            if choice.is_marked(at) { "[x] ".red().bold() } else { "[ ] ".into() },
            format!("{}{title}", item.facts).into(),
            name.cyan(),
        ]);
        if has_cursor { line.bold() } else { line }
    }

    /// The columns that are left for the title and the name.
    fn room(&self, width: usize) -> usize {
        width.saturating_sub(MARGIN.len() + self.header.len())
    }

    /// `None` if most names would not fit whole. People choose by title, so titles then get all of the room.
    fn title_width(&self, width: usize) -> Option<usize> {
        if self.widest_title == 0 {
            return Some(0);
        }
        let wanted = self.widest_title.max("TITLE".len());
        let left = self.room(width).checked_sub(self.usual_name + 2)?;
        (left >= wanted.min(LEAST_TITLE)).then_some(wanted.min(left))
    }
}

/// Splits `area` between the matches and, right beneath them, the marked. The marked may take two thirds.
fn split_rows(area: Rect, choice: &Choice) -> [Rect; 2] {
    let (height, matches) = (usize::from(area.height), choice.matches().len().max(1));
    let marked = match choice.marked().len() {
        0 => 0,
        rows => (rows + 1).min(height - matches.min(height / 3)),
    };
    let heights = [matches.min(height - marked), marked];
    Layout::vertical(heights.map(|rows| Constraint::Length(rows as u16))).areas(area)
}
