//! The picker: a full screen, on stderr, to search conversations and mark some.

mod choice;
mod pane;
mod previews;
mod search;
mod view;

use std::io::{self, BufWriter, Stderr};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::crossterm::{execute, terminal};

use self::choice::Choice;
use self::pane::Messages;
use self::previews::Previews;
use self::search::{Item, Search};
use self::view::View;
use super::table::Row;
use super::{Ui, prompt};
use crate::failure::Failure;
use crate::homes::Conversation;

/// How the picker starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    /// While none is marked, Enter takes the one under the cursor.
    Unmarked,
    /// All but the main chats start marked, and Enter takes only what is marked.
    AllButMain,
}

/// How often the screen looks for a preview that is being read.
const TICK: Duration = Duration::from_millis(25);
const MAIN_IS_UNMARKED: &str = "The main chat has the text, and starts unmarked: deleting it takes its whole history, not only this text.";

impl Ui {
    /// Gives at least one of `offered`, in their order.
    pub fn pick<'a>(
        &self,
        offered: Vec<Conversation<'a>>,
        offer: Offer,
    ) -> Result<Vec<Conversation<'a>>, Failure> {
        let rows: Vec<_> = offered.iter().map(|one| Row::new(&one.session, one.info.as_ref())).collect();
        let mut facts = self.facts(&rows, super::columns(&console::Term::stderr()).unwrap_or(0));
        let header = facts.remove(0);
        let item = |((one, row), facts): ((&Conversation, &Row), String)| Item {
            facts,
            title: self.title(row),
            name: self.clean(&one.session),
            project: self.clean(row.info.and_then(|info| info.project.as_deref()).unwrap_or_default()),
            host: self.clean(&one.home.host),
            channel: self.clean(row.info.and_then(|info| info.channel.as_deref()).unwrap_or_default()),
        };
        let items: Vec<Item> = offered.iter().zip(&rows).zip(facts).map(item).collect();

        let mut choice = Choice::new(Search::new(&items));
        let mut view = View::new(&items, header);
        if offer == Offer::AllButMain {
            choice.mark((0..offered.len()).filter(|&at| !offered[at].is_main()));
            view.warning = offered.iter().any(Conversation::is_main).then_some(MAIN_IS_UNMARKED);
        }
        // The scope waits for a read that is under way: on Windows, an open file could stop the delete.
        let answer = std::thread::scope(|scope| {
            let previews = self.secret.is_none().then(|| Previews::start(scope, &offered));
            ask(self, &mut choice, &mut view, previews, offer)
        });
        let mut picked = answer.map_err(prompt::cannot_ask)??;
        picked.sort_unstable();
        Ok(picked.into_iter().map(|at| offered[at].clone()).collect())
    }
}

/// The outer error means that the terminal failed; the inner one, that the user pressed Esc or Ctrl-C.
fn ask(
    ui: &Ui,
    choice: &mut Choice,
    view: &mut View,
    mut previews: Option<Previews>,
    offer: Offer,
) -> io::Result<Result<Vec<usize>, Failure>> {
    let mut screen = Screen::open()?;
    loop {
        // Draw only when no key is waiting, so that a paste is fast.
        if !event::poll(Duration::ZERO)? {
            let messages = match (&mut previews, choice.current()) {
                (None, _) => Messages::Hidden,
                (Some(previews), Some(at)) => previews.of(ui, at).map_or(Messages::Awaited, Messages::Read),
                (Some(_), None) => Messages::Awaited,
            };
            screen.0.draw(|frame| view.draw(frame, choice, messages))?;
            if matches!(messages, Messages::Awaited) && choice.current().is_some() && !event::poll(TICK)? {
                continue;
            }
        }
        // Windows also reports the release of a key, such as the Enter that started us.
        if let Event::Key(key) = event::read()?
            && !key.is_release()
            && let Some(answer) = press(key, choice, view, offer)
        {
            return Ok(answer);
        }
    }
}

fn press(
    key: KeyEvent,
    choice: &mut Choice,
    view: &mut View,
    offer: Offer,
) -> Option<Result<Vec<usize>, Failure>> {
    // Windows reports AltGr, which types letters, as Ctrl with Alt.
    let control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    view.needs_a_mark = false;
    match (key.code, control) {
        (KeyCode::Esc, _) => return Some(Err(prompt::declined())),
        (KeyCode::Char('c'), true) => return Some(Err(prompt::interrupted())),
        (KeyCode::Enter, _) => match choice.current() {
            _ if !choice.marked().is_empty() => return Some(Ok(choice.marked().to_vec())),
            Some(current) if offer == Offer::Unmarked => return Some(Ok(vec![current])),
            _ => view.needs_a_mark = true,
        },
        (KeyCode::Tab, _) => choice.toggle(),
        (KeyCode::Right, _) => choice.mark(choice.matches().to_vec()),
        (KeyCode::Left, _) => choice.unmark_all(),
        (KeyCode::Up, _) | (KeyCode::Char('p'), true) => choice.step(-1),
        (KeyCode::Down, _) | (KeyCode::Char('n'), true) => choice.step(1),
        (KeyCode::PageUp, _) => choice.step(-view.page()),
        (KeyCode::PageDown, _) => choice.step(view.page()),
        (KeyCode::Home, _) => choice.step(isize::MIN),
        (KeyCode::End, _) => choice.step(isize::MAX),
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => choice.edit(|typed| _ = typed.pop()),
        (KeyCode::Char('u'), true) => choice.edit(String::clear),
        (KeyCode::Char(letter), false) => choice.edit(|typed| typed.push(letter)),
        _ => {}
    }
    None
}

/// The terminal in raw mode and on its second screen, until this is dropped.
struct Screen(Terminal<CrosstermBackend<BufWriter<Stderr>>>);

impl Screen {
    fn open() -> io::Result<Self> {
        let mut screen = Self(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stderr())))?);
        terminal::enable_raw_mode()?;
        execute!(screen.0.backend_mut(), terminal::EnterAlternateScreen)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = execute!(self.0.backend_mut(), terminal::LeaveAlternateScreen);
        _ = terminal::disable_raw_mode();
    }
}
