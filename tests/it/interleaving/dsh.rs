//! A running DSH. It locks a session to write its log, reads logs with no lock, and saves the workspace from memory.

use std::fs::{self, File};

use super::model::*;
use crate::support::*;

const MEMBERS: &str = "/tables/workspaces/w1/sessionIds";

pub struct Harness {
    home: Dsh,
    target: Session,
    subagent: Session,
    bystander: Session,
    image: String,
    at_start: Snapshot,
    workspace: Value,
    lock: Option<File>,
}

fn text_of(session: &Session, text: &str) -> Trace {
    Trace::Text { file: session.log(), text: text.into() }
}

fn just_now(event: Value) -> Value {
    merged(event, json!({"time": NOW}))
}

impl Harness {
    /// The session whose log an act appends to.
    fn written(&self, act: Act) -> Option<&Session> {
        match act {
            Act::MessageToTarget | Act::Spawn => Some(&self.target),
            Act::MessageToSubagent => Some(&self.subagent),
            Act::MessageToBystander => Some(&self.bystander),
            Act::New | Act::Fork | Act::Rewrite => None,
        }
    }

    fn say(&self, session: &Session, text: &str) -> Vec<Trace> {
        self.home.log_events(session, &[just_now(user_message(text))]);
        let record = json!({"rows": {"title": {"ver": 1, "seq": 2, "val": text}}});
        replace_json(&self.home, &session.checkpoint(), &json!({"version": 7, "record": record}));
        vec![text_of(session, text), Trace::File(session.checkpoint())]
    }

    fn create(&self, id: &str, header: Value) -> Session {
        let mut session = Session::named(id);
        session.header = merged(merged(session.header, json!({"createdAt": NOW})), header);
        self.home.write(&session.lock(), "");
        self.home.write(&session.log(), zstd_frame(format!("{}\n", session.header)));
        session
    }

    fn add_to_workspace(&mut self, session: &Session) -> Trace {
        self.workspace.pointer_mut(MEMBERS).unwrap().as_array_mut().unwrap().push(json!(session.id));
        replace_json(&self.home, WORKSPACE, &self.workspace);
        Trace::Text { file: WORKSPACE.into(), text: session.id.clone() }
    }

    fn write(&mut self, act: Act, text: &str) -> Option<Commit> {
        let (owner, traces) = match act {
            Act::New => {
                let session = self.create(text, json!({}));
                (Owner::Other, [self.say(&session, text), vec![self.add_to_workspace(&session)]].concat())
            }
            Act::Fork => {
                let log = zstd::decode_all(&fs::read(self.home.path(&self.target.log())).ok()?[..]).unwrap();
                let fork = self.create(text, json!({"parentSession": self.target.id, "isSeeded": true}));
                self.home.append(
                    &fork.log(),
                    zstd_frame(str::from_utf8(&log).unwrap().split_once('\n').unwrap().1),
                );
                self.home.log_events(&fork, &[event("session/end-seed", json!({"inherited": true}))]);
                let mut traces = [self.say(&fork, text), vec![self.add_to_workspace(&fork)]].concat();
                traces.extend(self.home.exists(&self.image).then(|| Trace::File(self.image.clone())));
                (Owner::Other, traces)
            }
            Act::Rewrite => {
                let pointer = String::from("/tables/workspaces/w1/title");
                *self.workspace.pointer_mut(&pointer).unwrap() = text.into();
                replace_json(&self.home, WORKSPACE, &self.workspace);
                (Owner::Other, vec![Trace::Json { file: WORKSPACE, pointer, value: text.into() }])
            }
            _ if self.lock.is_none() => return None,
            Act::Spawn => {
                let header =
                    json!({"parentSession": self.target.id, "origin": "subagent", "delegationDepth": 1});
                let child = self.create(text, header);
                self.home.log_events(&self.target, &[just_now(catalog_event(&child))]);
                (Owner::Target, self.say(&child, text))
            }
            Act::MessageToBystander => (Owner::Other, self.say(&self.bystander, text)),
            _ => (Owner::Target, self.say(self.written(act).unwrap(), text)),
        };
        Some(Commit { owner, traces })
    }
}

impl Model for Harness {
    fn new() -> Self {
        let home = Dsh::new();
        let (target, bystander) = (home.chat("a"), home.chat("b"));
        let subagent = home.subagent("a1", &target);
        let hash = sha256(&target.secret);
        let image = home.write(&format!("root/attachments/v1/objects/{}/{hash}", &hash[..2]), &target.secret);
        let content = json!([{"attachment": {"attachmentId": format!("sha256:{hash}")}}]);
        home.log_events(&target, &[event("user/message", json!({"content": content}))]);
        let at_start = home.snapshot();
        Self { home, target, subagent, bystander, image, at_start, workspace: Value::Null, lock: None }
    }

    fn home(&self) -> &Home {
        &self.home
    }

    fn request(&self) -> Value {
        json!({"sessions": [self.target.id], "unsharedAttachments": true})
    }

    /// Not its id in the workspace, which a running DSH writes back and does no harm.
    fn planned(&self) -> Vec<Trace> {
        [&self.target, &self.subagent].into_iter().flat_map(Session::files).map(Trace::File).collect()
    }

    fn bystander(&self) -> Vec<Trace> {
        let member = Trace::Text { file: WORKSPACE.into(), text: json!(self.bystander.id).to_string() };
        vec![
            text_of(&self.bystander, &self.bystander.secret),
            Trace::File(self.bystander.checkpoint()),
            member,
        ]
    }

    fn secrets(&self) -> Vec<String> {
        vec![self.target.secret.clone(), self.subagent.secret.clone()]
    }

    fn start(&mut self) {
        self.home.restore(&self.at_start);
        self.workspace = self.home.read_json(WORKSPACE);
    }

    fn begin(&mut self, act: Act) -> bool {
        let Some(session) = self.written(act).filter(|session| self.home.exists(&session.log())) else {
            return true;
        };
        let file = File::open(self.home.path(&session.lock())).unwrap();
        let is_taken = file.try_lock().is_ok();
        self.lock = is_taken.then_some(file);
        is_taken
    }

    fn unguarded(&self, act: Act) -> Vec<String> {
        match act {
            Act::Fork => vec![WORKSPACE.into(), self.image.clone()],
            Act::New | Act::Rewrite => vec![WORKSPACE.into()],
            _ => Vec::new(),
        }
    }

    fn commit(&mut self, act: Act, text: &str) -> Option<Commit> {
        let commit = self.write(act, text);
        // Closing is not enough: a child that another test is starting may have a copy of the descriptor.
        self.lock.take().inspect(|lock| lock.unlock().unwrap());
        commit
    }
}
