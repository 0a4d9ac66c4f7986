//! All that was said in a conversation, also what a rewind or a compression took from the model.

use super::home::GeminiHome;
use super::log::{self, HOSTS_OWN};
use crate::hosts::kit::*;

/// How the host has the model answer the summary of a compression.
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";

pub(super) fn replay(home: &GeminiHome, sources: &Sources, talk: &mut Talk) {
    let mut reader = Reader::default();
    for log in &sources.logs {
        talk.begin();
        talk.read_log(&log.place, |talk, record| reader.record(talk, record));
        reader.release(talk);
    }
    let prompts = home.logs.projects.iter().filter(|_| sources.logs.is_empty()).flat_map(|it| &it.prompts);
    for prompt in prompts.filter(|it| it.owner == sources.name) {
        talk.say(Some(&prompt.time.to_string()), Some(prompt.time), [Said::new(Role::User, &prompt.text)]);
    }
}

struct Event {
    id: Option<String>,
    at: Option<u64>,
    all: Vec<Said>,
}

/// A compression writes a summary in the user's role, the acknowledgement, and the last turns again under new ids.
#[derive(Default)]
struct Reader {
    /// Only the next message shows whether it is such a summary.
    prompt: Option<Event>,
    is_repeating: bool,
    texts: HashSet<u64>,
}

impl Reader {
    fn record(&mut self, talk: &mut Talk, record: &Container) {
        for list in [record.head_of("messages"), record.head_of("$set").head_of("messages")] {
            list.heads().for_each(|(_, message)| self.message(talk, &message));
        }
        if record.get("type").is_some() {
            self.message(talk, record);
        }
        self.is_repeating &=
            record.get("$patch").is_none() && record.nested("$set").get("messages").is_none();
    }

    fn message(&mut self, talk: &mut Talk, message: &Container) {
        let (id, at) = (message.text("id"), message.text("timestamp").and_then(|it| time_ms(&it)));
        match &*message.text("type").unwrap_or_default() {
            "user" => {
                self.release(talk);
                self.prompt = Some(Event { id, at, all: users(message) });
            }
            "gemini" => {
                let (reply, is_live) =
                    (Said::of(Role::Assistant, message, "content"), message.get("model").is_some());
                if reply.text == ACKNOWLEDGEMENT && !is_live {
                    (self.prompt, self.is_repeating) = (None, true);
                    return;
                }
                self.is_repeating &= !is_live;
                self.release(talk);
                talk.spend(&id, &message.nested("tokens"), &["total"]);
                let mut all = vec![reply];
                for (_, call) in message.head_of("toolCalls").heads() {
                    all.push(Said::call(&call));
                    all.extend(call.nested("result").containers().map(|(_, part)| result(&part)));
                }
                self.say(talk, Event { id, at, all });
            }
            _ => {
                self.release(talk);
                self.is_repeating = false;
            }
        }
    }

    fn release(&mut self, talk: &mut Talk) {
        if let Some(prompt) = self.prompt.take() {
            self.say(talk, prompt);
        }
    }

    fn say(&mut self, talk: &mut Talk, Event { id, at, mut all }: Event) {
        all.retain(|said| self.texts.insert(hash_of((said.role, &said.text))) || !self.is_repeating);
        talk.say(id.as_deref(), at, all);
    }
}

/// What was typed, then what the host read for it, and the results of tools.
fn users(message: &Container) -> Vec<Said> {
    let (mut prompt, mut rest) = (Said::new(Role::User, ""), Vec::new());
    let mut texts = Vec::from_iter(message.start_of("content"));
    for (_, part) in message.head_of("content").heads() {
        texts.extend(part.start_of("text"));
        rest.extend(part.get("functionResponse").map(|_| result(&part)));
    }
    texts.retain(|text| !HOSTS_OWN.iter().any(|start| text.starts_with(start)));
    let referenced = texts.iter().position(|it| it.trim() == "--- Content from referenced files ---");
    let (typed, read) = texts.split_at(referenced.unwrap_or(texts.len()));
    for text in typed {
        let command = log::command(text).map(|command| format!("!{command}"));
        prompt.add_line(command.as_ref().unwrap_or(text));
        let output = command.and_then(|_| text.split_once("This produced the following result:"));
        rest.extend(output.map(|(_, output)| Said::new(Role::Tool, output.trim())));
    }
    message.head_of("content").heads().for_each(|(_, part)| prompt.add_file(&part));
    // A custom command's prompt is in `content`, and its name only here.
    let shown = Said::of(Role::User, message, "displayContent");
    let name = Some(shown).filter(|it| it.text.starts_with('/'));
    name.into_iter().chain([prompt, Said::new(Role::Tool, read.concat().trim())]).chain(rest).collect()
}

fn result(part: &Container) -> Said {
    let answer = part.nested("functionResponse");
    let response = answer.nested("response");
    let output = response.get("output").or(response.get("error")).or(answer.get("response"));
    let mut said = Said::new(Role::Tool, output.map(|it| it.shown()).unwrap_or_default());
    said.add_block(part);
    Said { call: answer.text("id"), ..said }
}
