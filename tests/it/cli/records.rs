//! `export`, `--export` and `--receipt`.

use super::*;

fn files_in(home: &Home, folder: &str) -> Vec<String> {
    home.snapshot().files().filter_map(|(path, _)| path.strip_prefix(folder).map(String::from)).collect()
}

/// A command of each kind that would delete something of this home.
fn deleting(claw: &OpenClaw) -> (Chat, [Vec<String>; 4]) {
    let a = claw.chat("a");
    claw.host_delete(&claw.chat("old"));
    let words = |line: String| line.split(' ').map(String::from).collect();
    let lines = [
        format!("delete {}", a.key),
        "prune --older-than 1d --kind chat".into(),
        format!("find --delete {}", tail(&a.secret)),
        "sweep".into(),
    ];
    (a, lines.map(words))
}

fn with(claw: &OpenClaw, line: &[String], flags: &[&str]) -> Run {
    sessdel(
        &[claw],
        &Vec::from_iter(line.iter().map(String::as_str).chain(["--yes"]).chain(flags.iter().copied())),
    )
}

#[test]
fn every_hosts_family_is_saved_before_it_goes_and_its_receipt_has_no_text() {
    for home in Rich::each() {
        let (a, root) = (home.family("a"), home.abs("root"));
        let mut args = vec!["delete", &a.session, "--yes", "--host", home.host, "--root", &root];
        args.extend(["--export", "out", "--receipt", "receipt.json", "--json"]);

        let done = sessdel(&[&home], &args).exits(0).json();

        let document = std::fs::read_to_string(done["exported"][0]["path"].as_str().unwrap()).unwrap();
        assert!(
            document.contains(&a.secrets[0])
                && files_in(&home, "out/").iter().any(|it| it.contains("/attachments/"))
        );
        assert!(!home.list(json!({})).field("sessions", "session").contains(&a.session));
        let (receipt, text) = (home.read_json("receipt.json"), home.read_text("receipt.json"));
        assert!(a.secrets.iter().all(|secret| !text.contains(tail(secret))), "{text}");
        assert_eq!(
            [&receipt["version"], &receipt["finished"], &receipt["searched"]],
            [&json!(1), &json!(true), &done["searched"]]
        );
        for field in ["session", "descendants", "erased", "bytes"] {
            assert_eq!(receipt["results"][0][field], done["results"][0][field]);
        }
    }
}

#[test]
fn every_deleting_command_takes_both_flags_and_a_dry_run_writes_neither() {
    for at in 0..4 {
        let claw = OpenClaw::new();
        let (a, lines) = deleting(&claw);
        let (text, flags) = (
            if at == 3 { secret("agent:main:old") } else { a.secret },
            ["--export", "out", "--receipt", "r.json"],
        );
        let before = claw.snapshot();
        with(&claw, &lines[at], &[&flags[..], &["--dry-run"]].concat()).exits(0);
        before.assert_unchanged();

        with(&claw, &lines[at], &flags).exits(0);

        let disk = claw.snapshot();
        let holders = disk.holding(tail(&text));
        assert!(!holders.is_empty() && holders.iter().all(|path| path.starts_with("out/")), "{holders:?}");
        let receipt = claw.read_json("r.json");
        assert_eq!([&receipt["selected"]["command"], &receipt["ok"]], [&json!(lines[at][0]), &json!(true)]);
        assert_ne!(receipt["results"][0]["removed"], json!([]));
    }
}

#[test]
fn a_place_that_will_not_do_stops_every_command_before_it_deletes() {
    let claw = OpenClaw::new();
    let (_, lines) = deleting(&claw);
    claw.write("taken", "an earlier receipt");
    let mut cases = vec![
        (["--export", "root/new/copies"], "inside a host's home"),
        (["--export", "none/../root/copies"], "inside a host's home"),
        (["--export", "taken/copies"], "not a folder"),
        (["--receipt", "root/receipt.json"], "inside a host's home"),
        (["--receipt", "none/receipt.json"], "does not exist"),
        (["--receipt", "taken"], "not overwritten"),
    ];
    #[cfg(unix)]
    {
        claw.symlink("link", "root/agents");
        claw.symlink("dangling", "nowhere/at-all");
        cases.extend([
            (["--export", "link/copies"], "inside a host's home"),
            (["--export", "dangling"], "Could not export"),
        ]);
    }
    let too_long = "r".repeat(300);
    cases.push((["--receipt", &too_long], "Cannot write the receipt"));
    let before = claw.snapshot();
    for (line, (flags, complaint)) in lines.iter().flat_map(|line| cases.iter().map(move |case| (line, case)))
    {
        assert_ne!(with(&claw, line, flags).complains(complaint).code, Some(0));
        before.assert_unchanged();
    }
}

#[test]
fn a_folder_that_the_delete_would_take_is_refused() {
    let claude = ClaudeCode::new();
    let a = claude.chat("a");
    claude.write(&format!("{}/scratchpad/notes.txt", claude.temp(&a)), "notes");
    let (before, folder) = (claude.snapshot(), claude.abs(&format!("{}/scratchpad", claude.temp(&a))));

    sessdel(&[&claude], &["delete", &a, "--host", "claude-code", "--yes", "--export", &folder])
        .exits(2)
        .complains("would be deleted too");

    before.assert_unchanged();
}

#[test]
fn no_title_or_name_leaves_the_folder_or_overwrites_and_only_the_user_can_read() {
    let claw = OpenClaw::new();
    let a = claw.chat_with("../../x", json!({"label": "../../../root/openclaw.json"}));
    let before = claw.snapshot();

    for _ in 0..2 {
        sessdel(&[&claw], &["export", &a.key, "--format", "json", "-o", "out/new"])
            .exits(0)
            .says("Saved 1 message");
    }

    let made = ["", ".2"]
        .map(|end| format!("out/new/openclaw-agent-main-------x{end}/_.._.._root_openclaw.json.json"));
    assert_eq!(files_in(&claw, "out/").len(), 2);
    assert!(made.iter().all(|file| claw.read_json(file)["messages"][0]["text"] == a.secret));
    #[cfg(unix)]
    for path in claw.path(&made[0]).ancestors().take(4) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
    }
    claw.remove("out");
    before.assert_restored();
}

#[cfg(unix)]
#[test]
fn a_log_that_cannot_be_read_fails_the_export_and_nothing_is_deleted() {
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    claw.symlink(&b.file(&format!(".jsonl.reset.{STAMP}")), "root/openclaw.json");

    sessdel(&[&claw], &["delete", &a.key, &b.key, "--yes", "--export", "out"])
        .exits(1)
        .complains("Nothing was deleted");

    assert!(claw.exists(&a.transcript()) && claw.exists(&b.transcript()) && claw.keys(INDEX).len() == 2);
}

#[test]
fn a_sweep_saves_the_rows_that_it_takes() {
    let claw = OpenClaw::sqlite();
    let old = claw.node("old");
    claw.remove(&claw.host_delete_node(&old));

    sessdel(&[&claw], &["sweep", "--yes", "--export", "out"]).exits(0);

    let copy = format!("out/openclaw-leftovers/rows/{}.jsonl", old.id);
    assert_eq!(claw.read_text(&copy), old.transcript_text());
    assert_eq!(claw.snapshot().holding(&old.secret), [copy]);
}

#[test]
fn a_receipt_says_what_stayed_and_has_no_words_from_names() {
    let claude = ClaudeCode::new();
    let a = claude.chat("a");
    let plan = claude.plan(&a, "my-divorce-quiet-fox");
    let b = claude.chat("b");
    claude.write("root/notes/about-my-divorce.txt", secret(&a));

    let args = ["delete", &a, "Divorce papers", "--host", "claude-code", "--yes", "--receipt", "r.json"];
    sessdel(&[&claude], &args).exits(1);

    assert!(!claude.exists(&plan) && claude.exists(&claude.transcript(&b)));
    assert!(!claude.read_text("r.json").contains("ivorce"));
    let receipt = claude.read_json("r.json");
    let (deleted, refused) = (&receipt["results"][0], &receipt["results"][1]);
    assert_eq!([&deleted["erased"], &refused["ok"]], [false, false]);
    assert_eq!(
        [&deleted["kept"][0]["why"], &deleted["kept"][0]["path"]],
        ["found", &claude.abs("root/notes/*")]
    );
}

#[test]
fn a_receipt_fails_when_its_command_does() {
    let claw = OpenClaw::new();
    let (_, [_, prune, find, _]) = deleting(&claw);
    claw.write("root/logs/gateway.log", &find[2]);

    with(&claw, &find, &["--receipt", "find.json"]).exits(3);
    claw.write("root/agents/work/sessions/sessions.json", "{bad");
    with(&claw, &prune, &["--receipt", "prune.json"]).exits(1);

    assert_eq!(["find.json", "prune.json"].map(|file| claw.read_json(file)["ok"].clone()), [false, false]);
    assert_eq!(claw.read_json("find.json")["reason"], "text-remains");
}

#[test]
fn a_contacts_receipt_names_the_shared_chat_that_stayed() {
    let claw = OpenClaw::new();
    let (main, _) = (claw.chat("main"), claw.chat("telegram:direct:42"));

    let args = ["delete", "--channel", "telegram", "--peer", "42", "--yes", "--receipt", "r.json"];
    sessdel(&[&claw], &args).exits(0);

    assert_eq!(claw.read_json("r.json")["shared"], json!([main.key]));
}

#[test]
fn what_a_sub_agent_was_given_is_exported_and_a_checkpoint_before_a_delete() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let child = claw.subagent("subagent:s", &a);
    let folder = "root/workspace/.openclaw/attachments/6f1c7a52-90b3-4d7e-8a11-2c5e0b9d4f36";
    claw.write(&format!("{folder}/brief.txt"), "only in the brief");
    let run =
        json!({"runId": "r", "childSessionKey": child.key, "endedAt": 1, "attachmentsDir": claw.abs(folder)});
    claw.write("root/subagents/runs.json", json!({"version": 2, "runs": {"r": run}}).to_string());
    let claude = ClaudeCode::new();
    let b = claude.chat("b");
    claude.write(&format!("root/file-history/{b}/0123456789abcdef@v1"), "an earlier version");

    sessdel(&[&claw], &["export", &a.key, "-o", "out"]).exits(0);
    sessdel(&[&claude], &["delete", &b, "--host", "claude-code", "--yes", "--export", "out"]).exits(0);

    assert!(claw.snapshot().holding("only in the brief")[0].starts_with("out/"));
    assert!(matches!(&claude.snapshot().holding("an earlier version")[..], [it] if it.starts_with("out/")));
}

#[cfg(unix)]
#[test]
fn what_arrives_after_the_export_is_not_deleted() {
    use std::io::{Read, Write};
    let claw = OpenClaw::new();
    let (a, b) = (claw.chat("a"), claw.chat("b"));
    claw.write(&b.file(&format!(".jsonl.reset.{STAMP}.zst")), "not compressed");
    // The warning about that log waits for room, between the two exports.
    let (mut errors, mut full) = std::os::unix::net::UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(b" ").is_ok() {}
    full.set_nonblocking(false).unwrap();
    let mut child = command(&[&claw], &["delete", &a.key, &b.key, "--yes", "--quiet", "--export", "out"])
        .stderr(std::os::fd::OwnedFd::from(full))
        .spawn()
        .unwrap();
    for _ in (0..6000).take_while(|_| !claw.exists("out")) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }

    claw.write(&a.transcript(), claw.read_text(&a.transcript()) + "{\"late\":true}\n");
    errors.read_to_end(&mut Vec::new()).unwrap();

    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(claw.exists("out") && claw.exists(&a.transcript()) && !claw.exists(&b.transcript()));
}
