//! Everything that DSH keeps of a conversation.

use super::*;

const SEARCH: &str = "root/search/sessions.db";
const SCHEDULE: &str = "root/storages/schedule.json";
const FEEDBACK: &str = "root/storages/message_feedback.json";
const UPLOADS: &str = "root/llm-deepseek/files-v3.json";

pub fn empty() -> Dsh {
    let home = Dsh::new();
    home.create_database(SEARCH, SEARCH_SCHEMA);
    home.write_json(SCHEDULE, &json!({"unit": {"name": "schedule", "version": 1}, "tables": {"tasks": {}}}));
    home.write_json(FEEDBACK, &json!({"unit": {"name": "message_feedback"}, "tables": {"sessions": {}}}));
    home.write_json(UPLOADS, &json!({"formatVersion": 3, "records": []}));
    home
}

impl Fixture for Dsh {
    fn home(&self) -> &Home {
        self
    }

    fn chat(&self, name: &str) -> String {
        Dsh::chat(self, name).id
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        Dsh::subagent(self, name, &Session::named(parent)).id
    }

    fn fork(&self, name: &str, source: &str) -> String {
        Dsh::fork(self, name, &Session::named(source)).id
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        Furnisher { home: self, wants }.family(name, is_deleted)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        self.log_events(&Session::named(session), &[merged(user_message(text), json!({"time": at}))]);
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        Box::new(self.hold_lock(&Session::named(session)))
    }

    fn essential_store(&self) -> Option<&'static str> {
        Some(WORKSPACE)
    }

    fn edited_table(&self) -> Option<[&'static str; 2]> {
        Some([SEARCH, "persisted_sessions"])
    }

    fn delete_fields(&self) -> Value {
        json!({"unsharedAttachments": true})
    }

    // DSH has no delete of its own.
    fn leaves_orphans(&self) -> bool {
        true
    }
}

struct Furnisher<'a> {
    home: &'a Dsh,
    wants: &'a dyn Fn() -> bool,
}

impl Furnisher<'_> {
    fn family(&self, name: &str, is_deleted: bool) -> Family {
        let home = self.home;
        let mut members = vec![home.chat(name)];
        for child in ["child", "grandchild"] {
            if (self.wants)() {
                members.push(home.subagent(&format!("{name}-{child}"), members.last().unwrap()));
            }
        }
        if (self.wants)() && !is_deleted {
            self.spill(&members[0], "Shared");
            home.fork(&format!("{name}-fork"), &members[0]);
        }
        for session in &members {
            self.maybe(Self::search_rows, session);
        }
        // The deepest member stays plain, which keeps a sweep of faults short.
        for session in members.iter().take(2) {
            self.maybe(Self::older_log, session);
            self.maybe(Self::store_rows, session);
            self.maybe(Self::image, session);
            self.maybe(|this, session| this.spill(session, "Ab12Cd"), session);
            // Only its log ties this one to it.
            if !is_deleted {
                self.maybe(Self::subprocess_log, session);
            }
        }
        if is_deleted {
            members.iter().for_each(|session| home.remove(&session.dir));
        }
        Family::of(members.into_iter().map(|member| member.id))
    }

    fn maybe(&self, add: fn(&Self, &Session), session: &Session) {
        if (self.wants)() {
            add(self, session);
        }
    }

    fn search_rows(&self, session: &Session) {
        self.home.database(SEARCH).insert(json!([
            ["persisted_sessions", {"id": session.id}],
            ["persisted_docs", {"session_id": session.id, "text": session.secret}],
        ]));
    }

    fn older_log(&self, session: &Session) {
        self.home.write(&format!("{}/session.v3.jsonl", session.dir), session.plain_log());
        self.home.write(&format!("{}.bak.202601010000", session.checkpoint()), &session.secret);
    }

    fn store_rows(&self, Session { id, secret, .. }: &Session) {
        let task = json!({"sessionId": id, "record": {"prompt": secret}});
        self.home.edit_json(SCHEDULE, |store| store["tables"]["tasks"][format!("task-{id}")] = task);
        self.home.edit_json(FEEDBACK, |store| store["tables"]["sessions"][id] = json!({"text": secret}));
    }

    fn image(&self, session: &Session) {
        let [image, scaled] = ["image", "scaled"].map(|kind| format!("{kind} {}", session.secret));
        for (folder, content) in
            [("attachments/v1/objects", &image), ("cache/attachments/request-images", &scaled)]
        {
            let hash = sha256(content);
            self.home.write(&format!("root/{folder}/{}/{hash}", &hash[..2]), content);
        }
        let [image, scaled] = [image, scaled].map(|content| format!("sha256:{}", sha256(content)));
        let content = json!({"content": [{"attachment": {"attachmentId": image}}]});
        self.home.log_events(session, &[event("user/message", content)]);
        let record = json!({"attachmentId": image, "variantId": scaled});
        self.home.edit_json(UPLOADS, |file| file["records"].as_array_mut().unwrap().push(record));
    }

    fn spill(&self, session: &Session, run: &str) {
        let [folder, file] = [&session.id, &format!("{run} {}", session.id)].map(sha256);
        let path = format!("tmp/dsh-spill-{run}/session-{}/{}-bash.txt", &folder[..12], &file[..12]);
        self.temp_file(session, &path);
    }

    fn subprocess_log(&self, session: &Session) {
        let name = format!("dsh-subprocess-53-1-{}-stdout.log", &sha256(&session.id)[..12]);
        self.temp_file(session, &format!("tmp/dsh-subprocess-Ab12Cd/{name}"));
    }

    fn temp_file(&self, session: &Session, path: &str) {
        let text = format!("[full output: {}]\n", self.home.abs(&self.home.write(path, &session.secret)));
        self.home.log_events(session, &[event("tool/result", json!({"text": text}))]);
    }
}
