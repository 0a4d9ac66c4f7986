//! What Claude Code keeps of a conversation: one of each kind of place.

use std::path::PathBuf;

use super::*;

impl Fixture for ClaudeCode {
    fn home(&self) -> &Home {
        self
    }

    fn chat(&self, name: &str) -> String {
        ClaudeCode::chat(self, name)
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        ClaudeCode::subagent(self, name, parent)
    }

    fn fork(&self, name: &str, source: &str) -> String {
        ClaudeCode::fork(self, name, source, true)
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        let top = ClaudeCode::chat(self, name);
        let mut members = vec![top.clone()];
        let add = |features: &[fn(&ClaudeCode, &str)]| {
            features.iter().filter(|_| wants()).for_each(|it| it(self, &top))
        };
        add(&[side_files, |home, id| _ = home.job(id), |home, id| _ = home.paste(id, &secret(id))]);
        if is_deleted {
            self.remove(&self.transcript(&top));
            return Family::of(members);
        }
        if wants() {
            ClaudeCode::fork(self, &format!("{name}-fork"), &top, false);
        }
        for child in ["child", "second"] {
            if wants() {
                members.push(ClaudeCode::subagent(self, &format!("{name}-{child}"), &top));
            }
        }
        add(&[files_in_project]);
        for id in members.iter().take(2).filter(|_| wants()) {
            self.plan(id, &format!("plan-{}-quiet-otter", &sha256(&top)[..6]));
        }
        Family::of(members)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        self.log(session, ClaudeCode::prompt(&self.runner(session), text, json!({"timestamp": rfc3339(at)})));
        if self.runner(session) == session {
            self.append(ClaudeCode::HISTORY, ClaudeCode::history_line(session, text, json!({})));
        }
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        Box::new(Marker(self.path(&self.marker(std::process::id(), &self.runner(session), json!({})))))
    }

    fn essential_store(&self) -> Option<&'static str> {
        None
    }

    fn edited_table(&self) -> Option<[&'static str; 2]> {
        None
    }

    fn leaves_remains(&self) -> bool {
        true
    }
}

/// A clean exit removes it.
struct Marker(PathBuf);

impl Drop for Marker {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).unwrap();
    }
}

fn side_files(home: &ClaudeCode, id: &str) {
    home.write(&format!("root/file-history/{id}/0a1b2c3d@v1"), secret(id));
    home.write(&format!("root/debug/{id}.txt"), secret(id));
    home.write(&format!("{}/tasks/b1.output", home.temp(id)), secret(id));
}

fn files_in_project(home: &ClaudeCode, id: &str) {
    let start = format!("{}/{id}", ClaudeCode::PROJECT);
    home.write(&format!("{start}/tool-results/b1.txt"), secret(id));
    home.write(&format!("{start}.orphaned-1.jsonl"), ClaudeCode::prompt(id, &secret(id), json!({})));
}
