//! A script's view of `sessdel` 0.1.0: every command and flag, the exit codes, and `--json`.

use std::fs::File;

use crate::support::*;

/// A user with OpenClaw, its profile `work` and DSH, each with the conversations `a` and `b`.
struct User(Home);

impl User {
    fn new() -> Self {
        let (user, claw, dsh) = (Home::new("none"), OpenClaw::new(), Dsh::new());
        let (a, _) = (claw.chat_with("a", json!({"sessionFile": null})), dsh.chat("a"));
        let _ = (claw.chat_with("b", json!({"sessionFile": null})), dsh.chat("b"));
        claw.chat_with("subagent:child", json!({"sessionFile": null, "spawnedBy": a.key}));
        claw.host_delete(&claw.chat("gone"));
        for (home, folder) in [(&*claw, ".openclaw"), (&*claw, ".openclaw-work"), (&*dsh, ".dsh")] {
            for (path, bytes) in Snapshot::of(&home.root()).files() {
                user.set_mtime(&user.write(&format!("{folder}/{path}"), bytes), THEN);
            }
        }
        Self(user)
    }

    /// Runs a line of words with `stdin`, checks the exit code, and gives any JSON that it printed.
    #[track_caller]
    fn pipes(&self, stdin: &str, line: &str, code: i32) -> Value {
        let (mut command, input) = (self.0.command(env!("CARGO_BIN_EXE_sessdel")), Home::new("none"));
        command.args(line.split(' ')).stdin(File::open(input.path(&input.write("stdin", stdin))).unwrap());
        if ["list", "delete", "prune", "sweep", "find"].iter().any(|name| line.starts_with(name)) {
            command.args(["--temp-dir", "tmp"]);
        }
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap_or_default()
    }

    #[track_caller]
    fn runs(&self, line: &str, code: i32) -> Value {
        self.pipes("", line, code)
    }

    fn has(&self, folder: &str, text: &str) -> bool {
        !Snapshot::of(&self.0.path(folder)).holding(text).is_empty()
    }
}

#[test]
fn what_only_reads_or_is_refused() {
    let user = User::new();
    let before = user.0.snapshot();
    for (line, code, reason) in [
        ("--version", 0, None),
        ("--help", 0, None),
        ("completions powershell", 0, None),
        ("list --kind main,chat,fork,subagent --kind cron --kind cron-run --older-than 90min", 0, None),
        ("list --host dsh --extra-root tmp", 0, None),
        ("list --root .dsh --profile work", 2, None),
        ("list --older-than 6m", 2, None),
        ("delete agent:main:a a -n -y -v --no-cascade", 0, None),
        ("delete a --dry-run --yes --verbose --unshared-attachments --json", 0, None),
        ("delete agent:main:a --json", 1, Some("not-confirmed")),
        ("delete agent:main:nobody --yes --json", 1, Some("unknown")),
        ("delete a --yes --misspelt", 2, None),
        ("prune --older-than 1d --yes", 2, None),
        ("prune --older-than 1d --kind chat --agent main -n -v --no-cascade --unshared-attachments", 0, None),
        ("prune --older-than 40y --kind chat --yes --json", 0, None),
        ("sweep --orphans --dry-run --verbose --json", 0, None),
        ("find nobody-said-this", 1, None),
        ("find nobody-said-this --yes", 2, None),
        (&format!("find {} --verbose", secret("a")), 0, None),
        (&format!("find {} --delete -n --no-cascade --unshared-attachments", secret("a")), 0, None),
    ] {
        assert_eq!(user.runs(line, code)["reason"], json!(reason), "{line}");
    }
    let listed = user.runs("list --json --host openclaw --agent main --kind subagent", 0);
    let fields = ["session", "parent", "host", "root"].map(|name| listed["sessions"][0][name].clone());
    assert_eq!(
        json!(fields),
        json!(["agent:main:subagent:child", "agent:main:a", "openclaw", user.0.abs(".openclaw")])
    );
    assert_eq!(user.pipes("{", "call", 2)["reason"], "invalid-request");
    before.assert_unchanged();

    assert_eq!(User(Home::new("none")).runs("delete a --yes --json", 1)["reason"], "no-home");
}

#[test]
fn what_deletes() {
    let user = User::new();
    let [a, b, gone] = ["a", "b", "gone"].map(|name| Chat::named(name).secret);
    let profile = Snapshot::of(&user.0.path(".openclaw-work"));

    let deleted = user.runs("delete agent:main:a a --yes --json", 0);
    let results = deleted["results"].as_array().unwrap().iter();
    let results = Value::from_iter(results.map(|it| json!([it["host"], it["ok"], it["descendants"]])));
    assert_eq!(results, json!([["openclaw", true, ["agent:main:subagent:child"]], ["dsh", true, []]]));
    assert!(!user.has(".openclaw", &a) && !user.has(".dsh", &secret("a")));

    user.runs("sweep --yes", 0);
    assert!(!user.has(".openclaw", &gone) && user.has(".openclaw", &b) && user.has(".dsh", &secret("b")));

    user.0.write(".openclaw/logs/gateway.log", &b);
    let found = user.pipes(&b, "find --delete --yes --json", 3);
    assert_eq!(json!([found["reason"], found["deleted"]["ok"]]), json!(["text-remains", true]));
    assert!(!user.has(".openclaw/agents", &b));

    user.runs("prune --older-than 1d --kind chat --yes", 0);
    assert!(!user.has(".dsh", &secret("b")));
    profile.assert_unchanged();

    user.runs("delete agent:main:a --profile work -y", 0);
    let request = json!({
        "host": "openclaw", "root": user.0.abs(".openclaw-work"), "tempDir": user.0.temp_dir(),
        "sessions": ["agent:main:b"],
    });
    assert!(!user.has(".openclaw-work", &a) && user.has(".openclaw-work", &b));
    user.pipes(&request.to_string(), "call", 0);
    assert!(!user.has(".openclaw-work", &b));
    assert_eq!(user.pipes(&request.to_string(), "call", 1)["reason"], "unknown");
}

#[test]
fn the_demo_builds_homes_to_try() {
    let user = User(Home::new("none"));
    user.runs("demo --build playground", 0);
    assert!(user.has("playground", "Trip to Lisbon"));
    user.runs("delete agent:main:lisbon --root playground/.openclaw --yes", 0);
    user.runs("delete session-7d41 --root playground/.dsh --yes", 0);
    assert!(!user.has("playground", "Trip to Lisbon"));
}
