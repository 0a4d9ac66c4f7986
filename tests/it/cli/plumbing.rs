//! `call`, `demo`, `completions`, and what every command does with its output.

use super::*;

#[test]
fn call_prints_the_librarys_reply_unchanged() {
    let claw = OpenClaw::new();
    let a = claw.chat_with("a", json!({"label": "\u{9b}"}));
    let call = |request: &str| run(command(&[&claw], &["call"]), request);
    let before = claw.snapshot();

    for (request, code) in [
        (claw.request(json!({"op": "list"})).to_string(), 0),
        (claw.request(json!({"sessions": ["agent:main:typo"]})).to_string(), 1),
        ("not JSON".into(), 2),
    ] {
        assert_eq!(call(&request).exits(code).stdout, session_delete::call(&request) + "\n");
    }
    call(&claw.request(json!({"sessions": [a.key]})).to_string()).exits(0);

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn the_demo_deletes_for_real_and_leaves_no_trace() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    // The names that the demo deletes.
    claw.chat("lisbon");
    dsh.chat("session-7d41");
    let before = (claw.snapshot(), dsh.snapshot());

    let run = sessdel(&[&claw, &dsh], &["demo"]).exits(0);

    assert_eq!(run.stderr, "");
    let hosts = claw.call(json!({"op": "info"})).json["knownHosts"].as_array().unwrap().len();
    for text in ["Deleted 2 conversations", "Erased and checked", "is in 0 places"] {
        assert_eq!(run.stdout.matches(text).count(), hosts, "{}", run.stdout);
    }
    before.0.assert_unchanged();
    before.1.assert_unchanged();
}

#[test]
fn the_demo_builds_only_in_a_new_folder() {
    let claw = OpenClaw::new();
    let before = claw.snapshot();

    sessdel(&[&claw], &["demo", "--build", "root"]).exits(1).complains("exists");

    before.assert_unchanged();
}

#[test]
fn completions_know_the_flags() {
    let claw = OpenClaw::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sessdel(&[&claw], &["completions", shell]).exits(0).says("unshared-attachments");
    }
    sessdel(&[&claw], &["completions", "bash"])
        .exits(0)
        .says("compgen -W \"openclaw dsh codex")
        .says(" all\"");
}

#[test]
fn a_closed_pipe_is_quiet_and_stops_no_deletion() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");

    for args in [&["list"][..], &["completions", "bash"], &["delete", &a.key, "-y"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(&[&claw], args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
    }

    claw.assert_nowhere(&a.secret);
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_no_success() {
    let claw = OpenClaw::new();
    claw.chat("a");
    let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();

    let output = command(&[&claw], &["list", "--json"]).stdout(full_disk).output().unwrap();

    assert_eq!(output.status.code(), Some(3));
}
