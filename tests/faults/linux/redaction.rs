//! A redaction of a rich home, and what must hold however it was disturbed.

use super::scenario::{Judge, age_locks};
use crate::support::*;

const INTENT: &str = "root/.session-delete/intent.json";

pub struct Redaction {
    home: Rich,
    fields: Value,
    texts: Vec<String>,
    /// The home at first, and after an undisturbed run.
    before: Snapshot,
    clean: Snapshot,
    /// What `list` gives after that run.
    listed: Vec<Value>,
    /// The hashes by which records name the files that move, old and new.
    hashes: Vec<String>,
}

/// A file that has the text in its name too, where the host has a folder for such files.
fn add_named_file(home: &Home, text: &str) {
    let folder = match home.host {
        "openclaw" => "media/inbound",
        "codex" => "attachments/pasted",
        "claude-code" | "opencode" => "plans",
        _ => return,
    };
    home.write(&format!("root/{folder}/{text}.md"), text);
}

/// DSH keeps an upload twice under its hash, and tells the model where.
fn add_upload(home: &Rich, session: &str, text: &str) {
    let hash = sha256(text);
    let folder = format!("{}/{hash}", &hash[..2]);
    home.write(&format!("root/attachments/v1/file-objects/{folder}"), text);
    let file = home.write(&format!("root/attachments/v1/files/{folder}/{text}.txt"), text);
    home.fixture.say(session, &format!("It is saved at {file}"), THEN);
}

fn hash_in(path: &str) -> Option<String> {
    let is_hash = |name: &&str| [16, 64].contains(&name.len()) && hex::decode(name).is_ok();
    path.split(['/', '.']).find(is_hash).map(String::from)
}

/// Until the rerun, our temp file or a copy that no record names yet can be listed as `remains`, or lend its time.
fn conversations(listed: &[Value]) -> Vec<String> {
    let kept = listed.iter().filter(|it| it[1] != "remains");
    sorted(&Vec::from_iter(kept.map(|it| format!("{} {}", it[0], it[1]))))
}

impl Redaction {
    pub fn new(generation: Generation) -> Self {
        let home = Rich::full(generation);
        home.family("b");
        let Family { session, secrets: texts, .. } = home.family("a");
        add_named_file(&home, &texts[0]);
        if generation == Generation::Dsh {
            add_upload(&home, &session, &texts[0]);
        }
        // Codex's pasted images lie loose in the temp folder. A real one is no text, and is never rewritten.
        for (image, text) in
            home.snapshot().files().filter(|(path, _)| path.starts_with("tmp/codex-clipboard-"))
        {
            home.write(image, [&b"\x89PNG\0"[..], text].concat());
        }
        let (before, fields) = (home.snapshot(), json!({"op": "redact", "texts": texts}));
        home.restore(&before);
        let (at_first, reply) = (home.order(), home.call(fields.clone()));
        let (clean, listed) = (home.snapshot(), home.order());
        assert_eq!(conversations(&listed), conversations(&at_first), "the list differs");
        assert_eq!(clean.unreported(&texts, reply.assert_ok()), NONE, "text is left");
        let Diff { removed, added, .. } = before.diff(&clean);
        let hashes = Vec::from_iter(removed.iter().chain(&added).filter_map(|path| hash_in(path)));
        let has_hashed_files = matches!(generation, Generation::Dsh | Generation::ClaudeCode);
        assert!(!has_hashed_files || !hashes.is_empty(), "no file moved");
        Self { home, fields, texts, before, clean, listed, hashes }
    }

    /// Each file and each row is as it was or as it will be, so whatever parsed still does.
    fn assert_nothing_torn(&self, now: &Snapshot) {
        let (before, clean) = (&self.before, &self.clean);
        for (path, _) in before.files().chain(clean.files()) {
            // This also checks each database's integrity.
            if let (Some(old), Some(new)) = (before.rows(path), clean.rows(path)) {
                let rows = now.rows(path).unwrap_or_else(|| panic!("{path} is lost"));
                let is_known = |row: &String| old.contains(row) || new.contains(row);
                assert!(rows.len() == old.len() && rows.iter().all(is_known), "{path} has other rows");
            } else if !path.ends_with("-wal") && !path.ends_with("-shm") {
                let is_whole = [before, clean].iter().any(|it| it.bytes(path) == now.bytes(path));
                assert!(is_whole, "{path} is torn or lost");
            }
        }
        for hash in self.hashes.iter().filter(|hash| !now.holding(hash).is_empty()) {
            let files = before.files().chain(clean.files()).filter(|(path, _)| path.contains(hash));
            for (path, _) in files {
                assert!(now.bytes(path).is_some(), "{path} is missing, and a record names it");
            }
        }
    }

    /// The reply has stars for a text in a path, and names a database for its WAL too.
    fn unreported(&self, now: &Snapshot, reply: &Reply) -> Vec<String> {
        let as_said =
            |path: &str| self.texts.iter().fold(path.to_owned(), |path, it| path.replace(it, &stars(it)));
        // A name that has the text is always listed, and that says nothing of the content.
        let is_listed = |path: &str| {
            reply.items("kept").into_iter().any(|it| {
                let is_for_name = it["why"] == "structure" && as_said(path) != path;
                !is_for_name && std::path::Path::new(&as_said(path)).starts_with(reply.path_of(it))
            })
        };
        let left = now.holding_any(&self.texts).into_iter();
        left.filter(|path| !is_listed(path) && !is_listed(path.trim_end_matches("-wal")))
            .map(String::from)
            .collect()
    }

    fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|it| text.contains(tail(it)))
    }
}

impl Judge for Redaction {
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
        self.assert_nothing_torn(&now);
        let is_ours =
            |path: &&String| [&self.before, &self.clean].iter().all(|it| !it.nodes.contains_key(*path));
        for path in now.nodes.keys().filter(is_ours) {
            let name = path.rsplit('/').next().unwrap();
            assert!(!self.has_text(name), "{path} is named after the text");
        }
        let records =
            Vec::from_iter(now.holding_any(&self.texts).into_iter().filter(|it| it.starts_with(INTENT)));
        assert_eq!(records, NONE, "the intent record has the text");
        // A list does not roll back the journal of a killed writer, as the host and a rerun do.
        if !now.nodes.keys().any(|path| path.ends_with("-journal")) {
            assert_eq!(conversations(&self.home.order()), conversations(&self.listed), "the list differs");
        }
        let Some(reply) = reply else { return };
        assert!(!self.has_text(&reply.json.to_string()), "the reply has the text");
        match reply["reason"].as_str() {
            None => assert_eq!(self.unreported(&now, reply), NONE, "ok, with text left: {}", reply["kept"]),
            Some("partial") => assert_ne!(reply.paths("failed"), NONE, "partial names nothing"),
            Some("unreadable-store" | "busy") => {
                assert_eq!(self.before.differences(&now), NONE, "refused after a change: {}", reply.message())
            }
            Some(reason) => panic!("{reason}: {}", reply.message()),
        }
    }

    fn assert_rerun_finishes(&self) {
        age_locks(&self.home);
        let is_left_lock = |path: &str| path.ends_with(".lock") && !self.before.nodes.contains_key(path);
        // One that we could create but not fill names nobody, and counts as a turn of OpenClaw's until it is old.
        for (lock, _) in self.home.snapshot().files().filter(|(path, it)| is_left_lock(path) && it.is_empty())
        {
            self.home.set_mtime(lock, THEN);
        }
        self.home.call(self.fields.clone()).assert_ok();
        let now = self.home.snapshot();
        // The rerun takes no lock for a file that is done, and the host takes a stale one over.
        let mut differences = self.clean.differences(&now);
        // Nor can it find the folder of a moved file, if only that was left to remove.
        let is_emptied = |path: &str| now.nodes.get(path) == Some(&Node::Folder) && hash_in(path).is_some();
        differences.retain(|path| !is_left_lock(path) && !is_emptied(path));
        assert_eq!(differences, NONE, "the rerun ends elsewhere");
        assert_eq!(
            now.holding_any(&self.texts),
            self.clean.holding_any(&self.texts),
            "the rerun leaves text"
        );
        assert_eq!(self.home.order(), self.listed, "the list differs after the rerun");
    }
}
