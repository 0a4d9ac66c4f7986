//! The pane beneath the rows: the whole title and name of the conversation under the cursor, and how it ends.

use console::{measure_text_width, truncate_str};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Borders};
use session_delete::Role;
use textwrap::{Options, WordSplitter};

use super::previews::Preview;
use super::search::Item;
use crate::ui::text;

/// So that a long reply does not hide its prompt.
const LINES_OF_MESSAGE: usize = 2;
const SPEAKER_WIDTH: usize = "agent  ".len();

/// What the pane has of the messages.
#[derive(Clone, Copy)]
pub enum Messages<'a> {
    /// During `find`, they would show the secret.
    Hidden,
    Awaited,
    Read(&'a Preview),
}

pub fn height(screen: Rect, messages: Messages) -> u16 {
    match messages {
        Messages::Hidden => 3,
        _ => (screen.height / 5 * 2).clamp(3, 24),
    }
}

pub fn draw(frame: &mut Frame, area: Rect, item: &Item, messages: Messages) {
    let title = if item.title.is_empty() { String::new() } else { format!("{} ", item.title) };
    let block = Block::new().borders(Borders::TOP).title(title.bold());
    let inside = block.inner(area);
    let width = usize::from(inside.width);
    let mut lines = whereabouts(item, width);
    let room = usize::from(inside.height).saturating_sub(lines.len());
    match messages {
        Messages::Hidden => {}
        Messages::Awaited => lines.push("Reading…".dim().into()),
        Messages::Read(Ok(all)) if all.is_empty() => lines.push("It has no messages.".dim().into()),
        Messages::Read(Ok(all)) => lines.extend(ending(all, width, room)),
        Messages::Read(Err(cause)) => lines.extend(wrap(cause, width).map(|line| line.yellow().into())),
    }
    frame.render_widget(block, area);
    frame.render_widget(Text::from(lines), inside);
}

/// Its host, its whole name, and its project where there is room.
fn whereabouts(item: &Item, width: usize) -> Vec<Line<'static>> {
    let details = format!("{}  {}", item.host, item.name);
    match width.checked_sub(measure_text_width(&details) + 2) {
        Some(room) => {
            vec![Line::from_iter([details.cyan(), "  ".into(), text::shorten(&item.project, room).into()])]
        }
        None => wrap(&item.name, width).map(|line| line.cyan().into()).collect(),
    }
}

/// As many of the last messages as fit.
fn ending(messages: &[(Role, String)], width: usize, room: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (role, text) in messages.iter().rev() {
        let own = message(*role, text, width.saturating_sub(SPEAKER_WIDTH));
        if !lines.is_empty() && lines.len() + own.len() > room {
            break;
        }
        lines.splice(..0, own);
    }
    lines
}

fn message(role: Role, text: &str, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::from_iter(wrap(text, width));
    if lines.len() > LINES_OF_MESSAGE {
        let rest = lines.split_off(LINES_OF_MESSAGE - 1).join(" ");
        lines.push(truncate_str(&rest, width, "…").into());
    }
    let speaker = |name: &str| format!("{name:SPEAKER_WIDTH$}");
    let first = match role {
        Role::User => speaker("user").green().bold(),
        Role::Assistant => speaker("agent").magenta().bold(),
        _ => speaker("tool").dim(),
    };
    let margins = std::iter::once(first).chain(std::iter::repeat(speaker("").into()));
    margins.zip(lines).map(|(margin, line)| Line::from_iter([margin, line.into()])).collect()
}

/// It breaks a word that is longer than a line, since a screen cuts what it does not wrap.
fn wrap(text: &str, width: usize) -> impl Iterator<Item = String> {
    let options = Options::new(width.max(1)).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from)
}
