//! The state folder: the pins, and the last prompts, which have no id and no time.

use super::content::key;
use super::home::{OpencodeHome, is_id};
use crate::hosts::kit::*;

pub(super) const HISTORY: &str = "prompt-history.jsonl";
pub(super) const PINS: &str = "session.json";
/// The history has 50 lines, so older conversations in the JSON store, which is slow to read, have none in it.
const RECENT: usize = 200;

/// What was sent, with each paste in the place of its stand-in, and its [`key`].
fn typed(line: &[u8]) -> Option<(String, String)> {
    let line = Container::document(line).ok()?;
    let input = line.text("input")?;
    let (mut text, mut rest) = (String::new(), &*input);
    for paste in line.nested("parts").containers().filter_map(|(_, part)| part.text("text")) {
        let Some((before, after)) = rest.split_once("[Pasted ~") else { break };
        (text, rest) = (text + before + &paste, after.split_once(']')?.1);
    }
    text += rest;
    Some((key(&text, line.is("mode", "shell")), text))
}

impl OpencodeHome<'_> {
    pub(super) fn read_state_folders(&mut self) {
        for [history, place] in self.roots.extra_roots.iter().map(|it| [it.at(HISTORY), it.at(PINS)]) {
            self.histories.extend(self.survey.bytes(&history).map(|bytes| (history, bytes)));
            let Some(bytes) = self.survey.bytes(&place) else { continue };
            let ids =
                self.survey.or_gap(Container::document(&bytes).at(&place)).values(&["pinned"], By::Item);
            let pin = |id: &String| (Name::from(&**id), Selector::new(&["pinned"], By::Item, id));
            let pins = Vec::from_iter(ids.iter().filter(|id| is_id(id)).map(pin));
            let store = (!pins.is_empty()).then(|| JsonStore::new(place, What::Index, Stage::Record, pins));
            self.survey.inventory.json_stores.extend(store);
        }
    }

    pub(super) fn history_lines(&self, going: &Going) -> view::Result<Vec<HistoryLine>> {
        let (contents, mut found) = (self.contents(going.sessions.keys())?, Vec::new());
        for (place, bytes) in &self.histories {
            for line in lines::spans(bytes).map(|span| &bytes[span]) {
                let Some((key, _)) = typed(line) else { continue };
                let owners =
                    contents.iter().filter(|(_, it)| it.typed.contains(&key)).map(|(id, _)| id.clone());
                found.push(HistoryLine::new(place, line, owners.collect()));
            }
        }
        Ok(found)
    }

    pub(super) fn add_other_typists(&self, going: &Going, lines: &mut [HistoryLine]) -> view::Result<()> {
        let mut open =
            Vec::from_iter(lines.iter_mut().filter_map(|line| Some((typed(&line.edit.text)?, line))));
        let texts =
            open.iter().flat_map(|((_, text), _)| [text, text.trim()].map(|it| (json::quoted(it), ())));
        let stays = |mark: &Mark| !going.goes(mark);
        let in_rows = Mentions::in_home(self, stays, &Needles::new(texts), &|_| true)?;
        let in_files = self.chats.iter().filter(|(id, it)| !it.has_row && going.survives(id));
        let in_files = BTreeSet::from_iter(in_files.map(|(id, chat)| (chat.used_at, id)));
        let recent = in_files.iter().rev().take(RECENT).map(|(_, id)| *id);
        let suspects = Vec::from_iter(in_rows.of(&()).filter_map(Mark::session).chain(recent));
        for some in suspects.chunks(16) {
            for (id, content) in if open.is_empty() { break } else { self.contents(some.iter().copied())? } {
                let typed_too = open.extract_if(.., |((key, _), _)| content.typed.contains(key));
                typed_too.for_each(|(_, line)| line.typed_in.push(id.clone()));
            }
        }
        Ok(())
    }
}
