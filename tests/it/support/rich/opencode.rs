//! What opencode keeps of a conversation, in a home that was upgraded from the JSON store.

use super::*;

impl Fixture for Opencode {
    fn home(&self) -> &Home {
        self
    }

    fn chat(&self, name: &str) -> String {
        Opencode::chat(self, name)
    }

    fn subagent(&self, name: &str, parent: &str) -> String {
        Opencode::subagent(self, name, parent)
    }

    fn fork(&self, name: &str, source: &str) -> String {
        Opencode::fork(self, name, source)
    }

    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family {
        let top = if is_deleted { self.headless(name, json!({})) } else { Opencode::chat(self, name) };
        let mut members = vec![top.clone()];
        self.diff(&top);
        if wants() {
            self.pin(&top);
        }
        if is_deleted {
            self.host_delete(&top);
            return Family::of(members);
        }
        if wants() {
            members.push(Opencode::subagent(self, &format!("{name}-child"), &top));
        }
        let features: [fn(&Opencode, &str); 4] = [
            |home, id| _ = home.output(id),
            |home, id| _ = home.write(&format!("root/plans/{}", home.plan_name(id)), secret(id)),
            |home, id| _ = home.in_files(id, json!({})),
            |home, id| home.db().insert(json!([["todo", {"session_id": id, "content": secret(id)}]])),
        ];
        features.iter().filter(|_| wants()).for_each(|add| add(self, &top));
        Family::of(members)
    }

    fn say(&self, session: &str, text: &str, at: u64) {
        self.type_in(session, text);
        self.update(session, &format!("time_updated = {at}"));
    }

    fn begin_turn(&self, session: &str) -> Box<dyn Any> {
        self.begin_reply(session);
        Box::new(self.run())
    }

    fn essential_store(&self) -> Option<&'static str> {
        Some(Opencode::DATABASE)
    }

    fn edited_table(&self) -> Option<[&'static str; 2]> {
        Some([Opencode::DATABASE, "session"])
    }

    fn leaves_remains(&self) -> bool {
        true
    }

    fn hides_deleted_rows(&self) -> bool {
        true
    }
}
