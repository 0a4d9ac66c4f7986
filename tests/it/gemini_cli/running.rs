//! Beside a process that is called `gemini`.

use super::*;

/// Its last lines are these, written just now.
fn write_now(home: &GeminiCli, id: &str, records: &[Value]) {
    home.append(&home.log(id), jsonl(records));
}

fn is_active(home: &GeminiCli, id: &str) -> bool {
    home.list(json!({})).session(id)["active"] == true
}

#[test]
fn a_turn_lasts_from_the_prompt_to_the_reply_a_cancel_or_a_failure() {
    let home = GeminiCli::new();
    let (a, _running) = (home.chat("a"), home.run());
    let message = |kind, content| GeminiCli::message(kind, THEN, content);
    let call =
        |status| merged(message("gemini", "Let me look".into()), json!({"toolCalls": [{"status": status}]}));
    let prompt = message("user", "go on".into());
    for (record, is_in_turn) in [
        (prompt.clone(), true),
        (call("scheduled"), true),
        (message("user", json!([{"functionResponse": {"id": "1"}}])), true),
        (message("gemini", "Done".into()), false),
        (message("user", "I ran the following shell command:\n```sh\nls\n```".into()), false),
        (prompt.clone(), true),
        (json!({"$rewindTo": "x"}), false),
        (prompt, true),
        (call("cancelled"), false),
    ] {
        write_now(&home, &a, std::slice::from_ref(&record));
        assert_eq!(is_active(&home, &a), is_in_turn, "{record}");
    }
}

#[test]
fn a_process_elsewhere_or_a_turn_from_before_its_start_is_no_sign() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let prompt = [GeminiCli::message("user", THEN, "go on".into())];
    let _elsewhere = home.run_in("tmp", &[]);
    write_now(&home, &a, &prompt);
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    home.add(&b, &prompt);
    let _here = home.run();
    assert_eq!(home.delete(&b).assert_ok().erased(), [true]);
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, another process's arguments are not seen")]
fn a_process_that_resumed_it_has_it_open() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let _running = home.run_in("app", &["--resume", &a]);
    assert_eq!(home.call(json!({"sessions": [a, b]})).outcomes(), ["active", "ok"]);
}

#[test]
fn a_command_and_a_log_that_come_back_go_with_a_later_sweep_or_delete() {
    for by_sweep in [true, false] {
        let home = GeminiCli::new();
        let [a, b] = ["a", "b"].map(|name| home.chat(name));
        home.shell(&a, &format!("echo {}", secret(&a)), &a);
        let (remembered, running) = (home.read_text(GeminiCli::SHELL), home.run());
        write_now(&home, &a, &[json!({"$set": {"summary": "Open"}})]);
        let finish = || home.call(if by_sweep { json!({"op": "sweep"}) } else { json!({"sessions": [a]}) });

        for reply in [home.delete(&a), finish()] {
            assert!(reply.assert_ok().warns("host-running"));
            [GeminiCli::SHELL, &home.log(&a)]
                .iter()
                .for_each(|file| _ = reply.assert_kept(file, &["in-memory"]));
        }
        home.assert_nowhere(&secret(&a));
        home.write(GeminiCli::SHELL, remembered + "typed later\n");
        home.write(&home.log(&a), jsonl(&[GeminiCli::message("gemini", THEN, secret(&a).into())]));
        drop(running);

        assert!(!finish().assert_ok().warns("host-running"));

        home.assert_nowhere(&secret(&a));
        assert_eq!((home.read_text(GeminiCli::SHELL), listed(&home)), ("typed later\n".into(), vec![b]));
        assert!(!home.exists("root/.session-delete"));
    }
}
