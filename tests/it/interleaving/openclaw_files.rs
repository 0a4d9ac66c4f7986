//! A gateway of OpenClaw 2026.7. It ignores the index's lock, and writes back the whole index that it read.

use std::fs;

use super::model::*;
use crate::support::*;

pub struct Gateway7 {
    home: OpenClaw,
    pub chats: Chats,
    at_start: Snapshot,
    index: Value,
}

fn entry_of(chat: &Chat) -> Trace {
    Trace::Json { file: INDEX, pointer: format!("/{}/sessionId", chat.key), value: json!(chat.id) }
}

fn traces(chat: &Chat, text: &str) -> Vec<Trace> {
    vec![entry_of(chat), Trace::Text { file: chat.transcript(), text: text.into() }]
}

impl Gateway7 {
    fn listed(&self, chat: &Chat) -> Option<Chat> {
        self.index[&chat.key]["sessionId"].as_str().map(|id| chat.with_id(id))
    }

    fn history(&self, chat: &Chat) -> Option<String> {
        fs::read_to_string(self.home.path(&chat.transcript())).ok()
    }

    /// Appends a message, to a transcript that is made again if it is gone, and lists the chat as just used.
    fn say(&mut self, chat: &Chat, text: &str, fields: Value) -> Vec<Trace> {
        let history = self.history(chat).unwrap_or_else(|| jsonl(&[chat.header()]));
        self.home.write(&chat.transcript(), history + &jsonl(&[message(text)]));
        let known = self.index.get(&chat.key).cloned().unwrap_or(json!({}));
        let file = self.home.abs(&chat.transcript());
        let used = json!({"sessionId": chat.id, "sessionFile": file, "updatedAt": NOW, "label": text});
        self.index[&chat.key] = merged(merged(known, used), fields);
        traces(chat, text)
    }
}

impl Model for Gateway7 {
    fn new() -> Self {
        let home = OpenClaw::new();
        let target = home.chat("a");
        let subagent = home.subagent("subagent:a1", &target);
        let (chats, attached) = Chats::new(&home, target, subagent, home.chat("b"));
        home.append(&chats.target.transcript(), jsonl(&[message(&attached)]));
        home.trajectory(&chats.target);
        home.run_gateway();
        Self { at_start: home.snapshot(), home, chats, index: Value::Null }
    }

    fn home(&self) -> &Home {
        &self.home
    }

    fn request(&self) -> Value {
        json!({"sessions": [self.chats.target.key]})
    }

    fn planned(&self) -> Vec<Trace> {
        let chats = [&self.chats.target, &self.chats.subagent];
        chats.into_iter().flat_map(|chat| [entry_of(chat), Trace::File(chat.transcript())]).collect()
    }

    fn bystander(&self) -> Vec<Trace> {
        traces(&self.chats.bystander, &self.chats.bystander.secret)
    }

    fn secrets(&self) -> Vec<String> {
        vec![self.chats.target.secret.clone(), self.chats.subagent.secret.clone()]
    }

    fn start(&mut self) {
        self.home.restore(&self.at_start);
    }

    fn begin(&mut self, _: Act) -> bool {
        self.index = self.home.read_json(INDEX);
        true
    }

    fn unguarded(&self, act: Act) -> Vec<String> {
        let file = match act {
            Act::Fork => self.chats.upload.clone(),
            _ => self.chats.subject(act).transcript(),
        };
        vec![INDEX.into(), file]
    }

    fn commit(&mut self, act: Act, text: &str) -> Option<Commit> {
        let subject = self.chats.subject(act).clone();
        let (mut chat, is_listed) = match self.listed(&subject) {
            Some(chat) => (chat, true),
            // A key that is used again gets a new id.
            None if matches!(act, Act::MessageToTarget | Act::New) => (subject.with_id(&uuid(text)), false),
            None => return None,
        };
        let traces = match act {
            Act::New if is_listed => {
                if self.home.exists(&chat.transcript()) {
                    self.home.rename(&chat.transcript(), &chat.file(&format!(".jsonl.reset.{STAMP}")));
                }
                let old = std::mem::replace(&mut chat.id, uuid(text));
                self.say(&chat, text, json!({"usageFamilySessionIds": [old, chat.id]}))
            }
            Act::Fork => {
                let (fork, history) = (Chat::named(text), self.history(&chat)?);
                let (_, messages) = history.split_once('\n').unwrap();
                let header =
                    merged(fork.header(), json!({"parentSession": self.home.abs(&chat.transcript())}));
                self.home.write(&fork.transcript(), jsonl(&[header]) + messages);
                let mut traces =
                    self.say(&fork, text, json!({"parentSessionKey": chat.key, "forkedFromParent": true}));
                if messages.contains("media://") && self.home.exists(&self.chats.upload) {
                    traces.push(Trace::File(self.chats.upload.clone()));
                }
                traces
            }
            Act::Spawn => {
                self.say(&Chat::named(&format!("subagent:{text}")), text, json!({"spawnedBy": chat.key}))
            }
            Act::Rewrite => {
                self.index[&chat.key]["displayName"] = text.into();
                vec![Trace::Json {
                    file: INDEX,
                    pointer: format!("/{}/displayName", chat.key),
                    value: text.into(),
                }]
            }
            _ => self.say(&chat, text, json!({})),
        };
        replace_json(&self.home, INDEX, &self.index);
        Some(Commit { owner: self.chats.owner(act, &chat.id), traces })
    }
}
