//! What Codex keeps of a conversation. Four databases stand for all, which keeps a sweep of faults short.

use super::*;

pub fn empty() -> Codex {
    let home = Codex::new();
    home.create_database(Codex::ITEMS, CODEX_HISTORY_SCHEMA);
    home.create_database(Codex::QUEUE, CODEX_QUEUE_SCHEMA);
    home.create_database(Codex::LOGS, CODEX_LOGS_SCHEMA);
    home
}

impl Fixture for Codex {
    fn home(&self) -> &Home {
        self
    }

    fn chat(&self, name: &str) -> String {
        Codex::chat(self, name)
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        Codex::subagent(self, name, parent)
    }

    fn fork(&self, name: &str, source: &str) -> String {
        self.legacy_fork(name, source)
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        let top = Codex::chat(self, name);
        let mut members = vec![top.clone()];
        let add =
            |features: &[fn(&Codex, &str)]| features.iter().filter(|_| wants()).for_each(|it| it(self, &top));
        add(&[log_row, side_files, |home, id| home.name(id, &secret(id))]);
        if is_deleted {
            self.host_delete(&top);
            return Family::of(members);
        }
        if wants() {
            members.push(Codex::subagent(self, &format!("{name}-child"), &top));
        }
        if wants() {
            // No row ties a review to its parent.
            let link = json!({"parent_thread_id": members.last()});
            members.push(self.thread(&format!("{name}-review"), json!({"subagent": "review"}), link));
        }
        if wants() {
            self.legacy_fork(&format!("{name}-fork"), &top);
        }
        add(&[reverted_turn, queued_prompt, |home, id| _ = (home.attachment(id), home.pasted_image(id))]);
        Family::of(members)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        if !self.exists(&Codex::rollout(session)) {
            self.write(&Codex::rollout(session), Codex::header(session, "cli".into(), json!({})));
        }
        self.log(session, Codex::prompt(text));
        self.append(Codex::HISTORY, Codex::history_line(session, text, at));
        self.update(session, &format!("updated_at_ms = {at}"));
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        Box::new(self.lock_file(&Codex::lock(session)))
    }

    fn essential_store(&self) -> Option<&'static str> {
        Some(Codex::STATE)
    }

    fn edited_table(&self) -> Option<[&'static str; 2]> {
        Some([Codex::STATE, "threads"])
    }

    fn leaves_remains(&self) -> bool {
        true
    }

    fn hides_deleted_rows(&self) -> bool {
        true
    }
}

fn log_row(home: &Codex, id: &str) {
    home.database(Codex::LOGS).insert(json!([["logs", {"thread_id": id, "feedback_log_body": secret(id)}]]));
}

fn side_files(home: &Codex, id: &str) {
    home.write(&format!("root/shell_snapshots/{id}.1767225600000000000.sh"), secret(id));
    home.write(&Codex::lock(id), "");
    home.hook_output(id);
    home.summary("memories_v2", id);
}

/// Its second rollout has rows under an id of its own.
fn reverted_turn(home: &Codex, id: &str) {
    let item = json!({"type": "userMessage", "content": [{"type": "text", "text": secret(id)}]});
    for rollout in [id, &home.revert(id)] {
        home.database(Codex::ITEMS)
            .insert(json!([["thread_items", {"thread_id": rollout, "item_json": item}]]));
    }
}

fn queued_prompt(home: &Codex, id: &str) {
    let row = json!({"thread_id": id, "payload_json": {"text": secret(id)}});
    home.database(Codex::QUEUE).insert(json!([["queued_items", row]]));
}
