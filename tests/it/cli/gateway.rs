//! `--gateway`, beside a mock on loopback.

use std::sync::Arc;

use super::mock_gateway::*;
use super::terminal::*;
use super::*;

const DELETE: &[&str] = &["delete", "agent:main:a", "-y", "--gateway"];

fn home() -> (Arc<OpenClaw>, Chat) {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    (Arc::new(claw), a)
}

#[track_caller]
fn assert_deletes_nothing(claw: &OpenClaw, cause: &str) {
    let before = claw.snapshot();
    sessdel(&[claw], DELETE).exits(1).complains("cannot connect").complains(cause).never_says(TOKEN);
    let run = sessdel(&[claw], &[DELETE, &["--json", "--dry-run"]].concat()).exits(1).never_says(TOKEN);
    assert_eq!(run.json()["reason"], "no-gateway");
    before.assert_unchanged();
}

#[test]
fn each_command_has_the_gateway_delete_first_and_removes_what_it_leaves() {
    let secret = Chat::named("a").secret;
    let prune = ["prune", "--older-than", "14d", "--kind", "chat"];
    for args in [&["delete", "agent:main:a"][..], &prune, &["find", &secret, "--delete"]] {
        let (claw, a) = home();
        let child = claw.subagent("subagent:c", &a);
        let b = claw.chat_with("b", json!({"updatedAt": now()}));
        let gateway = MockGateway::of(&claw);
        let (args, before) = ([args, &["-y", "--gateway", "-v"]].concat(), claw.snapshot());

        sessdel(&[&claw], &[&args[..], &["-n"]].concat()).exits(0);
        before.assert_unchanged();
        sessdel(&[&claw], &args)
            .exits(0)
            .never_says(TOKEN)
            .never_says("With --gateway")
            .never_says("did not drop");

        let calls = gateway.calls("sessions.delete");
        assert_eq!(Vec::from_iter(calls.iter().map(|call| &call["key"])), [&child.key, &a.key]);
        assert_eq!(calls[1]["expectedSessionId"], a.id);
        assert_eq!(gateway.calls("connect")[0]["auth"], json!({"token": TOKEN}));
        before.assert_changes(&[a.transcript(), child.transcript()], &[INDEX]);
        assert_eq!(claw.keys(INDEX), [b.key]);
    }
}

#[test]
fn the_after_calls_are_made_and_a_refused_one_is_told() {
    for refuses in [false, true] {
        let claw = OpenClaw::new();
        let a = claw.chat("telegram:direct:42");
        claw.write(&format!("{INDEX}.telegram-messages.json"), jsonl(&[json!({"key": "default:42:1"})]));
        let hello = json!({"snapshot": {"stateDir": claw.root()}, "auth": {"scopes": ["operator.admin"]}});
        let gateway = MockGateway::start(move |call| match call["method"] == "chat.send" && refuses {
            true => Some(Err("no".into())),
            false => Some(Ok(hello.clone())),
        });
        gateway.registers_in(&claw);

        let run = sessdel(&[&claw], &["delete", &a.key, "-y", "--gateway"]).exits(0);

        _ = if refuses { run.complains("Restart the gateway") } else { run.never_says("failed") };
        assert_eq!(gateway.calls("chat.send")[0]["sessionKey"], a.key);
        assert_eq!(gateway.calls("agent.wait").len(), 1);
        claw.assert_nowhere(&a.secret);
    }
}

#[test]
fn without_the_flag_it_is_not_reached_and_the_flag_is_named() {
    let (claw, a) = home();
    sessdel(&[&claw], &["delete", &a.key, "-n"]).exits(0).never_says("--gateway");
    let gateway = MockGateway::of(&claw);

    sessdel(&[&claw], &["delete", &a.key, "-y"]).exits(0).complains("--gateway");

    assert!(!gateway.was_reached());
    claw.assert_nowhere(&a.secret);
}

#[test]
fn with_no_gateway_nothing_is_deleted_in_any_home() {
    let ((claw, a), dsh) = (home(), Dsh::new());
    let chat = dsh.chat("d");
    assert_deletes_nothing(&claw, "no gateway of this home is running");

    let before = [claw.snapshot(), dsh.snapshot()];
    sessdel(&[&claw, &dsh], &["delete", &chat.id, &a.key, "-y", "--gateway"]).exits(1);
    before.iter().for_each(Snapshot::assert_unchanged);

    sessdel(&[&claw, &dsh], &["delete", &chat.id, "-y", "--gateway"]).exits(0);
    dsh.assert_nowhere(&chat.secret);
}

#[test]
fn a_copy_of_a_home_does_not_reach_the_gateway_of_the_original() {
    for names_state_dir in [false, true] {
        let ((original, _), (copy, _)) = (home(), home());
        let gateway = MockGateway::of(&original);
        let lock = gateway.registers_in(&original);
        if names_state_dir {
            original.edit_json(&lock, |lock| lock["stateDir"] = original.abs("root").into());
        }
        copy.write("root/openclaw.json", original.read("root/openclaw.json"));
        copy.write(&lock, original.read(&lock));
        copy.write(&format!("root/{lock}"), original.read(&lock));

        assert_deletes_nothing(&copy, "no gateway of this home");
        assert!(!gateway.was_reached());
    }
}

#[test]
fn another_program_on_its_port_is_sent_nothing() {
    let (claw, _) = home();
    let other = MockGateway::start(|_| Some(Ok(json!({}))));
    let lock = other.registers_in(&claw);
    let mut owner = claw.command("cat").stdin(Stdio::piped()).spawn().unwrap();
    claw.gateway_lock(&claw.host_temp_name(), owner.id());
    claw.edit_json(&lock, |lock| lock["port"] = other.port.into());

    assert_deletes_nothing(&claw, "is not the one that listens");
    owner.wait().unwrap();
    assert_deletes_nothing(&claw, "no gateway of this home");

    assert!(!other.was_reached());
}

#[test]
fn a_gateway_that_does_not_let_us_in_gets_no_call() {
    let elsewhere = Home::new("openclaw");
    for (answer, cause) in [
        (Some(Err(format!("unauthorized: {TOKEN}\u{1b}[2J"))), "unauthorized: ***\\u{1b}"),
        (None, "the connection closed"),
        (Some(Ok(json!({"auth": {"scopes": ["operator.read"]}}))), "operator.admin"),
        (Some(Ok(json!({"snapshot": {"stateDir": elsewhere.root()}}))), "another home"),
    ] {
        let (claw, _) = home();
        let gateway = MockGateway::start(move |_| answer.clone());
        gateway.registers_in(&claw);

        assert_deletes_nothing(&claw, cause);
        assert_eq!(gateway.calls("sessions.delete").len(), 0);
    }
}

#[test]
fn a_call_that_fails_is_reported_and_the_delete_is_finished() {
    for (answer, cause) in [(Some(Err(format!("no, {TOKEN}"))), "no, ***"), (None, "closed")] {
        let (claw, a) = home();
        let b = claw.chat("b");
        let gateway = MockGateway::start(move |request| match request["method"] == "connect" {
            true => Some(Ok(json!({}))),
            false => answer.clone(),
        });
        gateway.registers_in(&claw);
        let before = claw.snapshot();

        let run = sessdel(&[&claw], &[DELETE, &[&b.key]].concat()).exits(0);

        run.complains("did not drop 2 conversations").complains(cause).never_says("rased and checked:");
        before.assert_changes(&[a.transcript(), b.transcript()], &[INDEX]);
    }
}

#[test]
fn a_gateway_that_stops_while_the_question_is_open_stops_the_delete() {
    let (claw, a) = home();
    let lock = MockGateway::of(&claw).registers_in(&claw);
    let mut terminal = on_terminal(&[&claw], &["delete", &a.key, "--gateway"]);
    terminal.sees(QUESTION);
    claw.remove(&lock);
    let before = claw.snapshot();

    terminal.types("y\r").exits(1).sees("cannot connect");

    before.assert_unchanged();
}

#[test]
fn the_secret_is_found_where_the_host_finds_it() {
    let auth = |auth: Value| json!({"gateway": {"auth": auth}}).to_string();
    let token = |text: &str| json!({"token": text});
    for (config, sent) in [
        (auth(token("written")), token("written")),
        ("\u{feff}{gateway: {auth: {token: 'json5',},}, // why\r\n}".into(), token("json5")),
        (auth(json!({"mode": "token"})), token("of-the-shell")),
        (auth(token("${OWN}")), token("of-the-file")),
        (auth(json!({"token": {"source": "env", "provider": "default", "id": "OWN"}})), token("of-the-file")),
        (json!({"gateway": {"$include": "more.json"}}).to_string(), token("included")),
        (
            auth(json!({"mode": "password", "password": "word", "token": "unused"})),
            json!({"password": "word"}),
        ),
        (auth(json!({"mode": "none", "token": "unused"})), Value::Null),
    ] {
        let (claw, a) = home();
        let gateway = MockGateway::of(&claw);
        claw.write("root/openclaw.json", &config);
        claw.write("root/.env", "OWN=\"of-the-file\"\r\n");
        claw.write_json("root/more.json", &json!({"auth": token("included")}));
        let mut sessdel = command(&[&claw], DELETE);
        sessdel.env("OPENCLAW_GATEWAY_TOKEN", "of-the-shell");

        run(sessdel, "").exits(0);

        assert_eq!(gateway.calls("connect")[0]["auth"], sent, "{config}");
        claw.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_config_that_gives_no_way_in_is_explained_and_never_quoted() {
    let (claw, _) = home();
    let gateway = MockGateway::of(&claw);
    claw.write("root/broken.json", format!("{{auth: {{token: {TOKEN}}}}}"));
    for (settings, cause) in [
        (json!({}), "OPENCLAW_GATEWAY_TOKEN"),
        (json!({"auth": {"token": TOKEN}, "tls": {"enabled": true}}), "TLS"),
        (json!({"$include": "broken.json"}), "cannot be read"),
    ] {
        claw.write_json("root/openclaw.json", &json!({"gateway": settings}));
        assert_deletes_nothing(&claw, cause);
    }
    assert!(!gateway.was_reached());
}

#[test]
fn a_lock_with_no_port_leaves_it_to_the_config() {
    let (claw, a) = home();
    let gateway = MockGateway::of(&claw);
    claw.run_gateway();
    claw.edit_json("root/openclaw.json", |config| config["gateway"]["port"] = gateway.port.into());

    sessdel(&[&claw], DELETE).exits(0);

    assert_eq!(gateway.calls("sessions.delete").len(), 1);
    claw.assert_nowhere(&a.secret);
}
