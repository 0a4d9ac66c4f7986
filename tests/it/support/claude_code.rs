//! A home as Claude Code writes it. A session is known by its id, and its text is the [`secret`] of that.

use std::cell::RefCell;
use std::collections::HashMap;

use super::*;

pub struct ClaudeCode {
    home: Home,
    /// The session in whose folder each sub-agent lies.
    runners: RefCell<HashMap<String, String>>,
}

impl std::ops::Deref for ClaudeCode {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl ClaudeCode {
    pub const PROJECT: &str =
        if cfg!(windows) { "root/projects/C--work-app" } else { "root/projects/-work-app" };
    pub const HISTORY: &str = "root/history.jsonl";
    pub const HISTORY_LOCK: &str = "root/history.jsonl.lock";
    pub const CWD: &str = WORKING_FOLDER;

    pub fn new() -> Self {
        let home = Home::new("claude-code");
        [Self::PROJECT, "root/shell-snapshots", "root/sessions"].iter().for_each(|folder| home.mkdir(folder));
        home.write(Self::HISTORY, "");
        Self { home, runners: RefCell::default() }
    }

    /// The session itself or, for a sub-agent, the one that it works for.
    pub fn runner(&self, id: &str) -> String {
        self.runners.borrow().get(id).cloned().unwrap_or(id.into())
    }

    pub fn transcript(&self, id: &str) -> String {
        match self.runners.borrow().get(id) {
            Some(parent) => format!("{}/{parent}/subagents/agent-{id}.jsonl", Self::PROJECT),
            None => format!("{}/{id}.jsonl", Self::PROJECT),
        }
    }

    /// A session's folder in the temp directory.
    pub fn temp(&self, id: &str) -> String {
        #[cfg(unix)]
        let name = format!("claude-{}", std::os::unix::fs::MetadataExt::uid(&self.dir.metadata().unwrap()));
        #[cfg(windows)]
        let name = "claude";
        format!("{}/{id}", Self::PROJECT.replace("root/projects", &format!("tmp/{name}")))
    }

    /// The id of the record in which the user says this.
    pub fn record_id(session: &str, text: &str) -> String {
        uuid(&format!("{session} {text}"))
    }

    /// What the user typed. As in the host's records, the ids come after the text.
    pub fn prompt(session: &str, text: &str, extra: Value) -> String {
        let start = json!({"parentUuid": null, "isSidechain": false, "type": "user"});
        let ids = json!({
            "uuid": Self::record_id(session, text), "timestamp": rfc3339(THEN), "cwd": Self::CWD, "sessionId": session,
        });
        in_order(&[start, json!({"message": {"role": "user", "content": text}}), merged(ids, extra)]) + "\n"
    }

    pub fn log(&self, id: &str, lines: impl AsRef<[u8]>) {
        self.append(&self.transcript(id), lines);
    }

    /// One that was begun in the terminal.
    pub fn chat(&self, name: &str) -> String {
        self.chat_with_id(&uuid(name))
    }

    pub fn chat_with_id(&self, id: &str) -> String {
        let first = jsonl(&[json!({"type": "permission-mode", "sessionId": id})]);
        self.write(&self.transcript(id), first + &Self::prompt(id, &secret(id), json!({})));
        self.append(Self::HISTORY, Self::history_line(id, &secret(id), json!({})));
        id.into()
    }

    /// A sub-agent's own sub-agents lie beside it.
    pub fn subagent(&self, name: &str, parent: &str) -> String {
        let (id, session) = (format!("a{}", &sha256(name)[..16]), self.runner(parent));
        self.runners.borrow_mut().insert(id.clone(), session.clone());
        let transcript =
            self.write(&self.transcript(&id), Self::prompt(&session, &secret(&id), json!({"agentId": id})));
        self.write_json(&transcript.replace(".jsonl", ".meta.json"), &json!({"description": secret(&id)}));
        id
    }

    /// What `/branch` makes or, if it is not `linked`, `--fork-session`.
    pub fn fork(&self, name: &str, source: &str, linked: bool) -> String {
        let id = uuid(name);
        let copy = |line: &str| {
            let link = json!({"forkedFrom": {"sessionId": source}});
            let record = merged(serde_json::from_str(line).unwrap(), json!({"sessionId": id}));
            if linked && record["uuid"].is_string() { merged(record, link) } else { record }
        };
        let copies = Vec::from_iter(self.read_text(&self.transcript(source)).lines().map(copy));
        self.write(&self.transcript(&id), jsonl(&copies) + &Self::prompt(&id, &secret(&id), json!({})));
        id
    }

    pub fn history_line(id: &str, text: &str, pastes: Value) -> String {
        let rest = json!({"timestamp": THEN, "project": Self::CWD});
        in_order(&[json!({"display": text, "pastedContents": pastes}), rest, json!({"sessionId": id})]) + "\n"
    }

    /// A long paste, which only its line of the history names. Gives its file.
    pub fn paste(&self, id: &str, text: &str) -> String {
        let hash = &sha256(text)[..16];
        let pastes = json!({"1": {"id": 1, "type": "text", "contentHash": hash}});
        self.append(Self::HISTORY, Self::history_line(id, "[Pasted text #1 +60 lines]", pastes));
        self.write(&format!("root/paste-cache/{hash}.txt"), text)
    }

    /// A plan, which only the transcript's `slug` names. Gives its file.
    pub fn plan(&self, id: &str, slug: &str) -> String {
        self.log(id, Self::prompt(&self.runner(id), "go on", json!({"slug": slug})));
        let name = if self.runner(id) == id { slug.into() } else { format!("{slug}-agent-{id}") };
        self.write(&format!("root/plans/{name}.md"), secret(id))
    }

    /// Makes it a background session. Gives its state file.
    pub fn job(&self, id: &str) -> String {
        let short = &id[..8];
        self.write(&format!("root/daemon/gateway-routed/{short}"), "");
        self.write(&format!("root/jobs/{short}/timeline.jsonl"), secret(id));
        let state =
            json!({"intent": secret(id), "sessionId": id, "cwd": Self::CWD, "updatedAt": rfc3339(THEN)});
        self.write_json(&format!("root/jobs/{short}/state.json"), &state)
    }

    /// Says that this process has the session open. Gives the file.
    pub fn marker(&self, pid: u32, id: &str, extra: Value) -> String {
        let marker = json!({"pid": pid, "sessionId": id, "cwd": Self::CWD, "name": secret(id)});
        self.write(&format!("root/sessions/{pid}.json"), merged(marker, extra).to_string())
    }
}
