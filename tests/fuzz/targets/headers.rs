//! What `list` makes of a log is what its first line says, however the log is saved. It decides what a delete
//! takes along. The input is a byte that chooses the host, and the log. opencode has no logs.

use std::fs;
use std::path::Path;

use super::tree::Tree;
use super::{BOM, whole_lines};
use crate::wire::{Kind, ListRequest, Location};

const OWN: &str = "019b3c70-0000-7000-8000-000000000001";
const OTHER: &str = "019a8e11-0000-7000-8000-000000000002";

struct Host {
    name: &'static str,
    /// The log's path and a bystander's, with `<id>` and `<id8>` for the id and its start.
    log: &'static str,
    bystander: &'static str,
    compressed_ending: Option<&'static str>,
    /// Compares a listed conversation with its first line, and says whether that line settles anything.
    judge: fn(&Tree, &Listed) -> bool,
}

#[derive(Debug, PartialEq)]
struct Listed {
    session: String,
    kind: Kind,
    parent: Option<String>,
    project: Option<String>,
    title: Option<String>,
}

const HOSTS: [Host; 5] = [
    Host {
        name: "dsh",
        log: "sessions/--app--/<id>/session.v4.jsonl",
        bystander: r#"{"type":"session","version":4,"id":"<id>"}"#,
        compressed_ending: Some(".zstd"),
        judge: dsh,
    },
    Host {
        name: "codex",
        log: "sessions/2026/01/01/rollout-2026-01-01T00-00-00-<id>.jsonl",
        bystander: r#"{"type":"session_meta","payload":{"id":"<id>","source":"cli"}}"#,
        compressed_ending: Some(".zst"),
        judge: codex,
    },
    Host {
        name: "claude-code",
        log: "projects/-app/<id>.jsonl",
        bystander: r#"{"type":"user","uuid":"<id>","sessionId":"<id>","cwd":"/app"}"#,
        compressed_ending: None,
        judge: claude_code,
    },
    Host {
        name: "gemini-cli",
        log: "tmp/app/chats/session-2026-01-01T00-00-<id8>.jsonl",
        bystander: r#"{"sessionId":"<id>","projectHash":"5e1f"}"#,
        compressed_ending: None,
        judge: gemini_cli,
    },
    Host {
        name: "openclaw",
        log: "agents/main/sessions/<id>.jsonl",
        bystander: r#"{"type":"session","version":3,"id":"<id>"}"#,
        compressed_ending: None,
        judge: openclaw,
    },
];

pub(super) fn check(input: &[u8], scratch: &Path) -> bool {
    let Some((&choice, log)) = input.split_first() else { return false };
    let host = &HOSTS[usize::from(choice) % HOSTS.len()];
    let plain = host.list(scratch, "", log);
    if !log.starts_with(b"{") {
        return false;
    }
    if let Some(ending) = host.compressed_ending {
        let (first, second) = log.split_at(log.len() * usize::from(choice) / 255);
        let frames = [first, second].map(|text| zstd::encode_all(text, 1).unwrap()).concat();
        assert_eq!(host.list(scratch, ending, &frames), plain, "in zstd");
    }
    if whole_lines(log).all(|line| Tree::parse(line).is_some()) {
        let crlf = Vec::from_iter(log.split(|&byte| byte == b'\n')).join(&b"\r\n"[..]);
        assert_eq!(host.list(scratch, "", &[BOM, &crlf].concat()), plain, "with a BOM and CRLF");
    }
    let header = whole_lines(log).next().and_then(Tree::parse);
    let own = plain.iter().find(|it| !it.session.ends_with(OTHER));
    header.zip(own).is_some_and(|(header, own)| (host.judge)(&header, own))
}

impl Host {
    fn list(&self, scratch: &Path, ending: &str, log: &[u8]) -> Vec<Listed> {
        let root = scratch.join(self.name);
        let filled = |text: &str, id: &str| text.replace("<id>", id).replace("<id8>", &id[..8]);
        let write = |path: &Path, bytes: &[u8]| {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap()
        };
        if !root.is_dir() {
            write(&root.join(filled(self.log, OTHER)), (filled(self.bystander, OTHER) + "\n").as_bytes());
            if self.name == "openclaw" {
                let entries = [OWN, OTHER].map(|id| filled(r#""agent:main:<id>":{"sessionId":"<id>"}"#, id));
                let index = format!("{{{}}}", entries.join(","));
                write(&root.join("agents/main/sessions/sessions.json"), index.as_bytes());
            }
        }
        let file = root.join(filled(self.log, OWN) + ending);
        write(&file, log);
        let (root, temp_dir) = (Some(root), Some(scratch.join("temp")));
        let location = Location { host: self.name.into(), root, temp_dir, extra_roots: Vec::new() };
        let reply = crate::list(&ListRequest::new(location));
        fs::remove_file(file).unwrap();

        assert!(reply.status.ok, "{:?}", reply.status);
        let bystander = reply.sessions.iter().find(|it| it.session.ends_with(OTHER));
        assert!(bystander.is_some_and(|it| it.kind != Kind::Subagent), "{:?}", reply.sessions);
        let mut listed = Vec::from_iter(reply.sessions.into_iter().map(|it| Listed {
            session: it.session,
            kind: it.kind,
            parent: it.parent,
            project: it.project,
            title: it.title,
        }));
        listed.sort_by(|a, b| a.session.cmp(&b.session));
        listed
    }
}

fn kind(is_subagent: bool, has_source: bool) -> Kind {
    match (is_subagent, has_source) {
        (true, _) => Kind::Subagent,
        (false, true) => Kind::Fork,
        (false, false) => Kind::Chat,
    }
}

fn dsh(header: &Tree, own: &Listed) -> bool {
    let is_sound = header.text_at(&["type"]).as_deref() == Some("session");
    let field = |name| header.text_at(&[name]).filter(|_| is_sound);
    let parent = field("parentSession");
    assert_eq!(own.kind, kind(field("origin").as_deref() == Some("subagent"), parent.is_some()));
    assert_eq!(own.parent, parent);
    is_sound
}

fn codex(header: &Tree, own: &Listed) -> bool {
    let Some(meta) = header.get("payload") else { return false };
    let spawner = meta.text_at(&["source", "subagent", "thread_spawn", "parent_thread_id"]);
    let (parent, source) =
        (meta.text_at(&["parent_thread_id"]).or(spawner), meta.text_at(&["forked_from_id"]));
    // Anything else may be a path, or the thread itself.
    if [&parent, &source].into_iter().flatten().any(|it| it != OTHER) {
        return false;
    }
    let is_subagent = meta.get("source").and_then(|source| source.get("subagent")).is_some();
    assert_eq!(own.kind, kind(is_subagent, source.is_some()));
    assert_eq!(own.parent, parent.or(source));
    // Only the start of a long line is read for it.
    assert!(own.project.is_none() || header.has_doubled_name() || own.project == meta.text_at(&["cwd"]));
    true
}

fn claude_code(record: &Tree, own: &Listed) -> bool {
    assert_eq!(own.session, OWN);
    let is_message = record.text_at(&["uuid"]).is_some();
    if is_message {
        assert_eq!(own.project, record.text_at(&["cwd"]));
        if record.text_at(&["forkedFrom", "sessionId"]).as_deref() == Some(OTHER) {
            assert_eq!((own.kind, own.parent.as_deref()), (Kind::Fork, Some(OTHER)));
        }
    }
    is_message
}

fn gemini_cli(header: &Tree, own: &Listed) -> bool {
    assert_ne!(own.kind, Kind::Subagent, "only its folder makes it one");
    let is_own = header.text_at(&["sessionId"]).as_deref() == Some(OWN);
    assert!(!is_own || own.session == OWN || own.session.starts_with(&OWN[..8]), "{own:?}");
    is_own
}

fn openclaw(header: &Tree, own: &Listed) -> bool {
    assert_eq!(own.session, format!("agent:main:{OWN}"));
    assert_ne!(own.kind, Kind::Subagent, "only the index makes it one");
    assert!(own.parent.is_none() || header.text_at(&["parentSession"]).is_some(), "{own:?}");
    true
}
