//! A home as Gemini CLI writes it. A conversation is known by its id, and its text is the [`secret`] of that.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use super::*;

pub struct GeminiCli {
    home: Home,
    /// Each message is later than the last.
    clock: Cell<u64>,
    logs: RefCell<HashMap<String, String>>,
}

impl std::ops::Deref for GeminiCli {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl GeminiCli {
    pub const PROJECT: &str = "root/tmp/app";
    pub const PROMPTS: &str = "root/tmp/app/logs.json";
    pub const SHELL: &str = "root/tmp/app/shell_history";
    const CONTEXT: &str = "<session_context>\nThis is the Gemini CLI.\n</session_context>";

    /// As 0.72.0, with one project, whose folder is `app`.
    pub fn new() -> Self {
        let home = Home::new("gemini-cli");
        home.mkdir("app");
        home.write("root/tmp/app/.project_root", home.abs("app"));
        home.write(Self::PROMPTS, "[]");
        home.write(Self::SHELL, "");
        Self { home, clock: (THEN - DAY).into(), logs: RefCell::default() }
    }

    pub fn tick(&self) -> u64 {
        self.clock.replace(self.clock.get() + 20_000)
    }

    pub fn in_project(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        self.write(&format!("{}/{path}", Self::PROJECT), content)
    }

    pub fn log(&self, id: &str) -> String {
        self.logs.borrow()[id].clone()
    }

    /// With its members in the host's order.
    pub fn header(&self, id: &str) -> String {
        let rest = json!({"projectHash": sha256(self.abs("app")), "startTime": rfc3339(self.tick()), "kind": "main"});
        in_order(&[json!({"sessionId": id, "lastUpdated": rfc3339(THEN)}), rest]) + "\n"
    }

    /// A log with no prompt. `name` is below `chats`.
    pub fn begin(&self, id: &str, name: &str) {
        let context = json!({"id": "d04923d38bb0f6017037e74183378ef4", "type": "user", "content": [{"text": Self::CONTEXT}]});
        let log = self.in_project(&format!("chats/{name}.jsonl"), self.header(id));
        self.logs.borrow_mut().insert(id.into(), log);
        self.add(id, &[context]);
    }

    pub fn add(&self, id: &str, records: &[Value]) {
        self.append(&self.log(id), jsonl(records));
        self.set_mtime(&self.log(id), THEN);
    }

    pub fn message(kind: &str, time: u64, content: Value) -> Value {
        json!({"id": uuid(&format!("{kind}{time}")), "timestamp": rfc3339(time), "type": kind, "content": content})
    }

    /// A prompt and its reply. Gives the time.
    pub fn turn(&self, id: &str, text: &str) -> u64 {
        let time = self.tick();
        self.add(
            id,
            &[
                Self::message("user", time, json!([{"text": text}])),
                Self::message("gemini", time, "Noted".into()),
            ],
        );
        time
    }

    /// One that `gemini -p` began with this id, which adds nothing to the history.
    pub fn headless(&self, id: &str) -> String {
        let minute = rfc3339(self.clock.replace(self.clock.get() + 60_000))[..16].replace(':', "-");
        self.begin(id, &format!("session-{minute}-{}", id.get(..8).unwrap_or(id)));
        self.turn(id, &secret(id));
        id.into()
    }

    /// One that was begun in the terminal.
    pub fn chat(&self, name: &str) -> String {
        let id = self.headless(&uuid(name));
        self.entry(&id, &secret(&id), self.clock.get() - 20_050);
        id
    }

    pub fn entry(&self, filed_under: &str, text: &str, time: u64) {
        let mut entries = Vec::from_iter(
            self.read_text(Self::PROMPTS)
                .split("\n  {")
                .skip(1)
                .map(|it| format!("\n  {{{}", it.trim_end_matches([',', ']', '\n']))),
        );
        let (text, time) = (json!(text), rfc3339(time));
        entries.push(format!(
            "\n  {{\n    \"sessionId\": \"{filed_under}\",\n    \"message\": {text},\n    \"timestamp\": \"{time}\"\n  }}"
        ));
        self.write(Self::PROMPTS, format!("[{}\n]", entries.join(",")));
    }

    /// A prompt in a terminal whose process started with the conversation `filed_under`.
    pub fn type_in(&self, id: &str, text: &str, filed_under: &str) {
        self.entry(filed_under, text, self.turn(id, text) - 50);
    }

    /// A `!` line.
    pub fn shell(&self, id: &str, command: &str, filed_under: &str) {
        let (time, text) =
            (self.tick(), format!("I ran the following shell command:\n```sh\n{command}\n```\n\nNo output"));
        self.add(id, &[Self::message("user", time, json!([{"text": text}]))]);
        self.entry(filed_under, command, time - 300);
        if !self.read_text(Self::SHELL).lines().any(|line| line == command) {
            self.append(Self::SHELL, format!("{command}\n"));
        }
    }

    /// A tool's call and result. Gives the time.
    pub fn tool(&self, id: &str, call: Value, output: &str) -> u64 {
        let (time, result) =
            (self.tick(), json!([{"functionResponse": {"id": "1", "response": {"output": output}}}]));
        let calls = json!({"toolCalls": [merged(json!({"status": "success", "result": result}), call)]});
        let call = merged(Self::message("gemini", time, "".into()), calls);
        self.add(
            id,
            &[call, Self::message("user", time, result), Self::message("gemini", time + 1, "Done".into())],
        );
        time
    }

    /// Its log lies under the top conversation, however deep it is.
    pub fn subagent(&self, name: &str, parent: &str) -> String {
        let (id, above) = (uuid(name), self.log(parent));
        let top = above.rsplit('/').nth(1).filter(|folder| *folder != "chats").unwrap_or(parent);
        self.begin(&id, &format!("{top}/{id}"));
        self.turn(&id, &secret(&id));
        self.tool(parent, json!({"name": "invoke_agent", "agentId": id}), "Done");
        id
    }

    /// As `--session-file` makes it from this file.
    pub fn import(&self, name: &str, source: &str, file: &str) -> String {
        let id = uuid(name);
        let note = json!({"id": "import-1", "type": "info", "content": format!("Imported session from {}", self.abs(file))});
        let copied = self.read_text(&self.log(source)).split_once('\n').unwrap().1.to_owned();
        let name = format!("chats/session-{}-{}.jsonl", self.tick(), &id[..8]);
        let log = self.in_project(&name, self.header(&id) + &jsonl(&[note]) + &copied);
        self.logs.borrow_mut().insert(id.clone(), log);
        self.turn(&id, &secret(&id));
        id
    }

    pub fn fork(&self, name: &str, source: &str) -> String {
        self.import(name, source, &self.log(source))
    }

    /// A long output of `id`, in the folder of `top`. Gives its file.
    pub fn output(&self, id: &str, top: &str) -> String {
        let file =
            self.in_project(&format!("tool-outputs/session-{top}/shell_{}.txt", self.tick()), secret(id));
        self.tool(id, json!({}), &format!("For full output see: {}", self.abs(&file)));
        file
    }

    pub fn background(&self, id: &str, pid: u32) -> String {
        self.tool(id, json!({}), &format!("Command moved to background (PID: {pid}). Output hidden."));
        self.write(&format!("root/tmp/background-processes/background-{pid}.log"), secret(id))
    }

    pub fn image(&self, id: &str) -> String {
        let file = self.in_project(&format!("images/clipboard-{}.png", self.tick()), secret(id));
        self.turn(id, &format!("Look at @{}", self.abs(&file)));
        file
    }

    pub fn checkpoint(&self, id: &str) -> String {
        let parts = [
            json!({"clientHistory": Self::history(&[&secret(id)])}),
            json!({"messageId": format!("{id}########0")}),
        ];
        self.in_project(&format!("checkpoints/{}-notes.txt-replace.json", self.tick()), in_order(&parts))
    }

    /// As a tag and a report have these prompts.
    pub fn history(prompts: &[&str]) -> Value {
        let turn = |text: &&str| {
            [
                json!({"role": "user", "parts": [{"text": text}]}),
                json!({"role": "model", "parts": [{"text": "Noted"}]}),
            ]
        };
        [Self::CONTEXT].iter().chain(prompts).flat_map(turn).collect()
    }

    pub fn tag(&self, tag: &str, prompts: &[&str]) -> String {
        self.in_project(
            &format!("checkpoint-{tag}.json"),
            json!({"history": Self::history(prompts)}).to_string(),
        )
    }

    pub fn error_report(&self, name: &str, prompts: &[&str]) -> String {
        let report = json!({"error": {"message": "400"}, "context": Self::history(prompts)});
        self.write_json(&format!("tmp/gemini-client-error-Turn.run-{name}.json"), &report)
    }

    /// A shell under the name `gemini`, in this folder, until the result is dropped.
    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Process {
        let programs = tempfile::tempdir().unwrap();
        #[cfg(unix)]
        let mut command = Command::new("/bin/sh");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, "gemini").args(["-s", "--"]);
        #[cfg(windows)]
        let mut command = {
            let program = programs.path().join("gemini.exe");
            std::fs::copy(std::env::var_os("ComSpec").unwrap(), &program).unwrap();
            let mut command = Command::new(program);
            command.args(["/q", "/k", "rem"]);
            command
        };
        command.args(arguments).current_dir(self.path(folder)).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(b"echo started\n").unwrap();
        let mut output = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        assert!(output.any(|line| line.unwrap().contains("started")));
        Process(child, programs)
    }

    pub fn run(&self) -> Process {
        self.run_in("app", &[])
    }
}

pub struct Process(Child, tempfile::TempDir);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
