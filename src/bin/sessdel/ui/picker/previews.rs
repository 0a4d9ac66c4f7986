//! The last messages of the conversation under the cursor. Another thread reads them, so that no key waits.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

use session_delete::{Role, ShowRequest};

use crate::failure::Failure;
use crate::homes::Conversation;
use crate::lookup;
use crate::ui::Ui;

/// More than fit, since a coding chat often ends in a long run of tool calls, which are left out.
const MESSAGES: usize = 60;
/// More than the lines that one message gets can show.
const LETTERS: usize = 600;

/// Each message's speaker and start, the oldest first; or why they could not be read.
pub type Preview = Result<Vec<(Role, String)>, String>;

pub struct Previews {
    wanted: Sender<usize>,
    arrived: Receiver<(usize, Preview)>,
    known: HashMap<usize, Preview>,
    asked: Option<usize>,
}

impl Previews {
    /// The thread ends once this is dropped.
    pub fn start<'s>(scope: &'s Scope<'s, '_>, offered: &'s [Conversation]) -> Self {
        let ((wanted, wishes), (answers, arrived)) = (channel::<usize>(), channel());
        scope.spawn(move || {
            while let Ok(first) = wishes.recv() {
                // The cursor has left the earlier ones.
                let at = wishes.try_iter().last().unwrap_or(first);
                if answers.send((at, read(&offered[at]))).is_err() {
                    break;
                }
            }
        });
        Self { wanted, arrived, known: HashMap::new(), asked: None }
    }

    /// In texts that are safe to show. `None` while it is being read.
    pub fn of(&mut self, ui: &Ui, at: usize) -> Option<&Preview> {
        let clean = |messages: Vec<(Role, String)>| {
            messages.into_iter().map(|(role, text)| (role, ui.clean(&text))).collect()
        };
        for (at, preview) in self.arrived.try_iter() {
            self.known.insert(at, preview.map(clean).map_err(|cause| ui.clean(&cause)));
        }
        if !self.known.contains_key(&at) && self.asked.replace(at) != Some(at) {
            _ = self.wanted.send(at);
        }
        self.known.get(&at)
    }
}

fn read(conversation: &Conversation) -> Preview {
    let mut request = ShowRequest::new(conversation.home.location.clone(), conversation.session.clone());
    request.last = Some(MESSAGES);
    let reply = session_delete::show(&request);
    let unread = || lookup::unread_places(&reply.unreadable).filter(|_| reply.messages.is_empty());
    if let Some(failure) = Failure::of(&reply.status).or_else(unread) {
        return Err(failure.message);
    }
    let has_talk = reply.messages.iter().any(|message| message.role != Role::Tool);
    let shown = reply.messages.iter().filter(|message| !has_talk || message.role != Role::Tool);
    let start = |text: &str| {
        text.split_whitespace()
            .flat_map(|word| " ".chars().chain(word.chars()))
            .skip(1)
            .take(LETTERS)
            .collect()
    };
    Ok(shown.map(|message| (message.role, start(&message.text))).collect())
}
