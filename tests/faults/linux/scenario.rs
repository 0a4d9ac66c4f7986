//! A delete or a sweep on a rich home, and what must hold however it was disturbed.

use std::path::Path;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Delete,
    /// Or, where leftovers are `remains`, a delete of those.
    Sweep,
    /// Of an OpenClaw conversation with a copy in the user's own Codex, which `backendRoots` names.
    DeleteWithBackend,
}

/// A request on a home, and what must hold however it was disturbed.
pub trait Judge {
    fn home(&self) -> &Home;

    fn fields(&self) -> &Value;

    fn reset(&self);

    /// After a disturbed run, which gave no reply if it was killed.
    fn assert_sound(&self, reply: Option<&Reply>);

    /// The same request, undisturbed, ends where a clean run does.
    fn assert_rerun_finishes(&self);
}

/// A lock that is a folder outlives a kill, and is taken over only once it is old. Returns those.
pub fn age_locks(home: &Home) -> Vec<String> {
    let mut locks = home.snapshot().nodes;
    locks.retain(|path, node| path.ends_with(".lock") && *node == Node::Folder);
    locks.keys().for_each(|lock| home.age_folder(lock));
    locks.into_keys().collect()
}

const USERS_CODEX: &str = "user/.codex";

pub struct Scenario {
    pub home: Rich,
    pub fields: Value,
    doomed: Family,
    /// The home with only the bystanders, with everyone, and after an undisturbed run.
    bystanders: Snapshot,
    pub before: Snapshot,
    clean: Snapshot,
    /// The files in which a fork keeps some of the text.
    kept: Vec<String>,
}

pub fn all() -> impl Iterator<Item = (Generation, Op)> {
    Generation::ALL
        .into_iter()
        .rev()
        .flat_map(|generation| [(generation, Op::Delete), (generation, Op::Sweep)])
        // It would add nothing to the sweep of the later files.
        .filter(|&pair| pair != (Generation::OpenClawEarly, Op::Sweep))
}

fn run_on_codex(home: &Rich, name: &str, root: &str) -> Family {
    let (session, chat) = (home.fixture.chat(name), Chat::named(name));
    bind_thread(home, Some(&chat), root, &codex_thread(home, root, name, &chat.secret));
    Family { session, descendants: Vec::new(), secrets: vec![chat.secret] }
}

impl Scenario {
    pub fn new(generation: Generation, op: Op) -> Self {
        let home = Rich::full(generation);
        home.family("b");
        if op == Op::DeleteWithBackend {
            run_on_codex(&home, "c", USERS_CODEX);
        }
        let bystanders = home.snapshot();
        let doomed = match op {
            Op::Delete => home.family("a"),
            Op::Sweep => home.leftovers("a"),
            Op::DeleteWithBackend => run_on_codex(&home, "a", USERS_CODEX),
        };
        let fields = match op {
            Op::Delete => home.delete_request(&[&doomed]),
            Op::Sweep => home.clearing_request(&doomed),
            Op::DeleteWithBackend => {
                json!({"sessions": [doomed.session], "backendRoots": {"codex": home.abs(USERS_CODEX)}})
            }
        };
        let before = home.snapshot();
        home.restore(&before);
        let reply = home.call(fields.clone());
        let clean = home.snapshot();
        assert_eq!(clean.unreported(&doomed.secrets, reply.assert_ok()), NONE, "text is left");
        assert_eq!(bystanders.lost(&before, &clean), NONE, "bystanders changed");
        let kept = sorted(&clean.holding_any(&doomed.secrets));
        Self { home, fields, doomed, bystanders, before, clean, kept }
    }

    /// Each file that a clean run removes or edits, and each folder above one.
    pub fn touched_paths(&self) -> impl Iterator<Item = &String> {
        let Diff { removed, edited, .. } = self.before.diff(&self.clean);
        let is_touched =
            move |path: &&String| removed.iter().chain(&edited).any(|file| Path::new(file).starts_with(path));
        self.before.nodes.keys().filter(is_touched)
    }

    /// Whether a record that the reply lists as unreadable names the file's folder, and the intent is still open.
    fn waits_for_rerun(&self, file: &str, reply: &Reply) -> bool {
        let folder = file.rsplit('/').nth(1).unwrap();
        let records = self.before.holding(&format!("{folder}\""));
        let mut unread = reply.items("kept").into_iter().filter(|kept| kept["why"] == "unreadable");
        self.home.exists("root/.session-delete/intent.json")
            && unread
                .any(|kept| records.iter().any(|record| Path::new(record).starts_with(reply.path_of(kept))))
    }
}

impl Judge for Scenario {
    fn home(&self) -> &Home {
        &self.home
    }

    fn fields(&self) -> &Value {
        &self.fields
    }

    fn reset(&self) {
        self.home.restore(&self.before);
    }

    fn assert_sound(&self, reply: Option<&Reply>) {
        let now = self.home.snapshot();
        // This also checks each database's integrity.
        assert_eq!(self.bystanders.lost(&self.before, &now), NONE, "bystanders changed");
        for (path, bytes) in self.clean.files() {
            assert!(now.bytes(path).is_some() || bytes.is_empty(), "{path} is lost");
            let is_torn = |bytes: &[u8]| {
                serde_json::Deserializer::from_slice(bytes).into_iter::<Value>().any(|it| it.is_err())
            };
            let is_spoiled = |now: &[u8]| is_torn(now) || (now.is_empty() && !bytes.is_empty());
            assert!(is_torn(bytes) || !now.bytes(path).is_some_and(is_spoiled), "{path} does not parse");
        }
        let Some(reply) = reply else { return };
        match reply["reason"].as_str() {
            None => {
                let mut left = now.unreported(&self.doomed.secrets, reply);
                left.retain(|file| !self.waits_for_rerun(file, reply));
                assert_eq!(left, NONE, "ok, with text left");
            }
            Some("partial") => assert_ne!(reply.paths("failed"), NONE, "partial names nothing"),
            Some("unreadable-store" | "active" | "busy") => {
                assert_eq!(self.before.differences(&now), NONE, "refused after a change: {}", reply.message())
            }
            Some(reason) => panic!("{reason}: {}", reply.message()),
        }
    }

    fn assert_rerun_finishes(&self) {
        let locks = age_locks(&self.home);
        let reply = self.home.call(self.fields.clone());
        let was_finished = self.fields["op"] != "sweep" && reply["reason"] == "unknown";
        assert!(reply["ok"] == true || was_finished, "the rerun failed: {}", reply.message());
        // A delete that finds nothing changes nothing, and leaves the lock to the host.
        locks.iter().filter(|_| was_finished).for_each(|lock| self.home.remove(lock));
        // A back end's database that a finished delete could not compact waits for that host's own sweep.
        if was_finished && self.home.exists(&format!("{USERS_CODEX}/.session-delete")) {
            let sweep = json!({"op": "sweep", "host": "codex", "root": self.home.abs(USERS_CODEX)});
            self.home.call(sweep).assert_ok();
        }
        let now = self.home.snapshot();
        assert_eq!(self.clean.differences(&now), NONE, "the rerun ends elsewhere");
        assert_eq!(now.holding_any(&self.doomed.secrets), self.kept, "the rerun leaves text");
    }
}
