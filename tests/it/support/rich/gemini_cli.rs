//! What Gemini CLI keeps of a conversation.

use super::*;

impl Fixture for GeminiCli {
    fn home(&self) -> &Home {
        self
    }

    fn chat(&self, name: &str) -> String {
        GeminiCli::chat(self, name)
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        GeminiCli::subagent(self, name, parent)
    }

    fn fork(&self, name: &str, source: &str) -> String {
        GeminiCli::fork(self, name, source)
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        let top = GeminiCli::chat(self, name);
        let mut members = vec![top.clone()];
        let add = |features: &[fn(&GeminiCli, &str)]| {
            features.iter().filter(|_| wants()).for_each(|it| it(self, &top))
        };
        add(&[
            |home, id| home.shell(id, &format!("echo {}", secret(id)), id),
            |home, id| _ = home.in_project(&format!("{id}/tracker/1.json"), secret(id)),
            |home, id| _ = home.checkpoint(id),
        ]);
        if is_deleted {
            self.remove(&self.log(&top));
            return Family::of(members);
        }
        if wants() {
            members.push(GeminiCli::subagent(self, &format!("{name}-child"), &top));
            self.output(&members[1], &top);
        }
        add(&[
            |home, id| _ = home.tag(&id[..8], &[&secret(id)]),
            |home, id| _ = home.error_report(&id[..8], &[&secret(id)]),
            |home, id| _ = home.background(id, u32::from_str_radix(&id[..5], 16).unwrap()),
        ]);
        Family::of(members)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        self.type_in(session, text, session);
        self.add(session, &[json!({"$set": {"lastUpdated": rfc3339(at)}})]);
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        let process = self.run();
        self.append(&self.log(session), jsonl(&[GeminiCli::message("user", self.tick(), "go on".into())]));
        Box::new(process)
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
