//! What only happens on a terminal: questions, hidden input, fitting and colour.

use super::terminal::*;
use super::*;

#[test]
fn only_yes_deletes() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let before = claw.snapshot();

    for (keys, code) in [("\r", 1), ("n\r", 1), (ESCAPE, 1), (CTRL_C, 130)] {
        on_terminal(&[&claw], &["delete", &a.key])
            .sees(QUESTION)
            .types(keys)
            .exits(code)
            .sees("Nothing was deleted");
        before.assert_unchanged();
    }
    on_terminal(&[&claw], &["delete", &a.key]).sees(&a.id).sees(QUESTION).types("y\r").exits(0);

    before.assert_changes(&[a.transcript()], &[INDEX]);
}

#[test]
fn the_plan_is_on_the_terminal_when_stdout_is_a_file() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let mut shell = claw.command("sh");
    shell.args(["-c", "\"$0\" delete agent:main:a --root root --temp-dir tmp --json > reply.json", SESSDEL]);

    Terminal::start(&shell, 100).sees(&a.id).sees(QUESTION).types("y\r").exits(0);

    assert_eq!(claw.read_json("reply.json")["ok"], true);
    claw.assert_nowhere(&a.secret);
}

#[test]
fn what_happens_while_the_question_is_open_is_not_deleted() {
    let prune = ["prune", "--older-than", "14d", "--kind", "chat"];
    for (args, code) in [(&["delete", "agent:main:a"][..], 1), (&prune, 0)] {
        let claw = OpenClaw::new();
        let a = claw.chat("a");
        let mut terminal = on_terminal(&[&claw], args);
        terminal.sees(QUESTION);
        claw.chat_with("subagent:late", json!({"spawnedBy": a.key, "updatedAt": now() + 1}));
        let before = claw.snapshot();

        terminal.types("y\r").exits(code);

        before.assert_unchanged();
    }
}

#[test]
fn a_subagent_that_arrives_with_an_earlier_date_is_not_deleted_unseen() {
    // Restored from a backup; or just spawned, by a parent that is dated in the future.
    for (parent_time, child_time) in [(THEN, THEN), (now() + 2 * DAY, now() + DAY)] {
        let claw = OpenClaw::new();
        let (a, b) = (claw.chat_with("a", json!({"updatedAt": parent_time})), claw.chat("b"));
        let mut terminal = on_terminal(&[&claw], &["delete", &a.key, &b.key]);
        terminal.sees(QUESTION);
        claw.chat_with("subagent:late", json!({"spawnedBy": a.key, "updatedAt": child_time}));
        let before = claw.snapshot();

        terminal.types("y\r").exits(1).sees("than was shown");

        before.assert_changes(&[b.transcript()], &[INDEX]);
    }
}

#[test]
fn an_attachment_that_was_shown_as_kept_stays_though_its_other_user_went() {
    let dsh = Dsh::new();
    let hash = sha256("picture");
    dsh.write(&format!("root/attachments/v1/objects/{}/{hash}", &hash[..2]), "picture");
    let image = json!({"type": "image", "attachment": {"attachmentId": format!("sha256:{hash}")}});
    for id in ["a", "b"] {
        dsh.log_events(&dsh.chat(id), &[event("user/message", json!({"content": [image]}))]);
    }
    let mut terminal = on_terminal(&[&dsh], &["delete", "a", "--unshared-attachments"]);
    terminal.sees("stays in use by these").sees(QUESTION);
    sessdel(&[&dsh], &["delete", "b", "-y"]).exits(0);
    let before = dsh.snapshot();

    terminal.types("y\r").exits(1);

    before.assert_unchanged();
}

#[test]
fn a_sweep_takes_no_more_than_it_showed() {
    let claw = OpenClaw::new();
    let (_live, first, second) = (claw.chat("live"), claw.chat("first"), claw.chat("second"));
    let first = claw.host_delete(&first);
    let mut terminal = on_terminal(&[&claw], &["sweep"]);
    terminal.sees(QUESTION);
    let second = claw.host_delete(&second);
    let before = claw.snapshot();

    terminal.types("y\r").exits(1).sees("more to sweep");
    before.assert_unchanged();

    on_terminal(&[&claw], &["sweep"]).sees(QUESTION).types("y\r").exits(0);
    before.assert_changes(&[first, second], &[]);
}

#[test]
fn a_sweep_takes_no_more_rows_than_it_showed() {
    let claw = OpenClaw::sqlite();
    let (_live, first, second) = (claw.node("live"), claw.node("first"), claw.node("second"));
    claw.remove(&claw.host_delete_node(&first));
    let mut terminal = on_terminal(&[&claw], &["sweep"]);
    terminal.sees(QUESTION);
    claw.remove(&claw.host_delete_node(&second));
    let before = claw.snapshot();

    terminal.types("y\r").exits(1).sees("more to sweep");

    before.assert_unchanged();
}

#[test]
fn find_takes_a_hidden_text_and_offers_each_holder() {
    let claw = OpenClaw::new();
    let a = claw.chat_with("a", json!({"updatedAt": THEN + DAY}));
    let fork = claw.fork("f", &a);
    let before = claw.snapshot();

    let mut terminal = on_terminal(&[&claw], &["find", "--delete"]);
    terminal.sees("(hidden)").types(&a.secret).types("\r");
    terminal.sees(PICKER).types("\t\r").sees(QUESTION).types("y\r").exits(3).sees("still in 1 conversation");

    assert!(!String::from_utf8_lossy(&terminal.written).contains(tail(&a.secret)));
    before.assert_changes(&[fork.transcript()], &[INDEX]);
}

#[test]
fn the_list_fits_with_every_name_whole() {
    let claw = OpenClaw::new();
    let long =
        claw.chat_with(&format!("dashboard:{}", uuid("x")), json!({"label": "很长的中文标题".repeat(20)}));
    let short = claw.chat_with("a", json!({"label": "Trip"}));

    for columns in [60, 80, 160] {
        let screen = Terminal::start(&command(&[&claw], &["list"]), columns).exits(0).screen();

        let mut table = screen.lines().skip_while(|line| !line.starts_with("LAST USED"));
        assert!(table.all(|line| console::measure_text_width(line) <= columns.into()), "{screen}");
        assert!(
            [&long.key, &short.key, "很长的中文", "Trip"].iter().all(|text| screen.contains(text)),
            "{screen}"
        );
    }
}

#[test]
fn colour_follows_no_color() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let mut command = command(&[&claw], &["delete", &a.key]);

    assert!(Terminal::start(&command, 100).sees(QUESTION).types("\r").exits(1).has_colour());
    command.env("NO_COLOR", "1");
    assert!(!Terminal::start(&command, 100).sees(QUESTION).types("\r").exits(1).has_colour());
}

#[test]
fn ctrl_c_ends_the_batch_in_hand_and_a_rerun_finishes() {
    let claw = OpenClaw::new();
    claw.chat_with("bystander", json!({"updatedAt": now()}));
    let old: Vec<_> = (0..210).map(|number| claw.chat(&format!("chat-{number}"))).collect();
    let args = ["prune", "--older-than", "14d", "--kind", "chat"];
    let before = claw.snapshot();

    let mut terminal = Terminal::start(&command(&[&claw], &[&args[..], &["--json"]].concat()), 100);
    terminal.sees(QUESTION);
    // The first batch waits for this lock, so Ctrl-C falls inside it.
    let lock = claw.lock(INDEX, std::process::id());
    terminal.types("y\r").read_until(|screen| screen.contains("0/210 (") && !screen.contains("(0s)"));
    terminal.types(CTRL_C).sees("Stopping after this step");
    claw.remove(&lock);
    terminal.exits(130);
    assert_eq!(claw.keys(INDEX).len(), 11);

    sessdel(&[&claw], &[&args[..], &["--yes"]].concat()).exits(0);
    before.assert_changes(&old.iter().map(Chat::transcript).collect::<Vec<_>>(), &[INDEX]);
}

#[test]
fn what_would_be_left_is_shown_before_the_question() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let cache = claw.create_database("root/plugins/recall.db", "CREATE TABLE heard (words)");
    cache.execute(&format!("INSERT INTO heard VALUES ('{}')", a.secret));
    let before = claw.snapshot();

    let mut terminal = on_terminal(&[&claw], &["delete", &a.key]);
    terminal.sees(QUESTION).sees("would be left").sees("recall.db (table heard)").sees("Stop the host");
    terminal.types("n\r").exits(1);

    before.assert_unchanged();
}

#[test]
fn a_copy_that_is_made_while_the_question_is_open_is_in_the_result() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let mut terminal = on_terminal(&[&claw], &["delete", &a.key, "--require-erased"]);
    terminal.sees(QUESTION).sees("no other copy");
    let copy = claw.write("root/plugins/late.txt", &a.secret);

    terminal.types("y\r").exits(4).sees("Not erased").sees("late.txt");

    assert_eq!(claw.snapshot().holding(&a.secret), [copy]);
}
