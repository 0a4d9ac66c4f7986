//! The flags that select conversations, and `--quiet`.

use super::*;

fn names(homes: &[&Home], flags: &[&str]) -> Vec<String> {
    sessdel(homes, &[&["list", "-q"], flags].concat()).exits(0).stdout.lines().map(String::from).collect()
}

#[test]
fn a_contact_is_erased_and_the_main_chat_is_said_to_stay() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let main = claw.chat_with("main", json!({"lastChannel": "telegram", "lastTo": "telegram:-42"}));
    let [chat, topic, ..] =
        ["telegram:group:-42", "telegram:group:-42:topic:7", "telegram:group:-420", "discord:group:-42"]
            .map(|name| claw.chat(name));
    let child = claw.subagent("subagent:c", &chat);
    dsh.chat("-42");
    let before = (claw.snapshot(), dsh.snapshot());
    let erase = ["delete", "--channel", "telegram", "--peer", "-42", "-y", "--json"];

    sessdel(&[&claw, &dsh], &erase[..5]).exits(1).complains("--yes");
    let reply = sessdel(&[&claw, &dsh], &erase).exits(0).complains(&main.key).json();

    assert_eq!(reply["shared"], json!([main.key]));
    sessdel(&[&claw, &dsh], &erase)
        .exits(1)
        .complains("No conversations on telegram with -42")
        .complains(&main.key);
    before.0.assert_changes(&[chat, topic, child].map(|it| it.transcript()), &[INDEX]);
    before.1.assert_unchanged();
}

#[test]
fn half_a_contact_or_a_selector_alone_deletes_nothing() {
    let claw = OpenClaw::new();
    let chat = claw.chat("telegram:direct:42");
    let before = claw.snapshot();

    for args in [
        &["delete", "--peer", "42"][..],
        &["delete", "--channel", "telegram"],
        &["delete", "--channel", "telegram", "--peer", ""],
        &["delete", "--channel", "", "--peer", "42"],
        &["delete", "--channel", "telegram", "--peer", "42", &chat.key],
        &["prune", "--channel", "telegram", "--peer", "42"],
        &["prune", "--kind", "chat", "--keep-last", "0"],
    ] {
        sessdel(&[&claw], &[args, &["-y"]].concat()).exits(2);
    }

    before.assert_unchanged();
}

#[test]
fn a_date_is_the_start_of_that_day_and_never_in_the_future() {
    let claw = OpenClaw::new();
    let eve = claw.chat_with("eve", json!({"updatedAt": THEN - 1}));
    let midnight = claw.chat_with("midnight", json!({"updatedAt": THEN}));
    let before = claw.snapshot();
    let prune = |date| sessdel(&[&claw], &["prune", "--kind", "chat", "-y", "--older-than", date]);

    assert_eq!(names(&[&claw], &["--older-than", "2026-01-01 00:01"]), [&*midnight.key, &eve.key]);
    assert_eq!(names(&[&claw], &["--older-than", "2026-01-01T00:30+01:00"]), NONE);
    prune("2926-01-01").exits(2).complains("future");
    prune("2026-02-30").exits(2).complains("2026-01-31");
    before.assert_unchanged();

    prune("2026-01-01").exits(0);
    before.assert_changes(&[eve.transcript()], &[INDEX]);
}

#[test]
#[cfg(unix)]
fn a_date_is_in_the_users_time_zone() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    let mut west = command(&[&claw], &["list", "--older-than", "2026-01-01"]);
    west.env("TZ", "EST5");

    run(west, "").exits(0).says(&chat.key);
}

#[test]
fn keep_last_spares_the_newest_of_each_home_and_agent() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let add = |name, age: u64| claw.chat_with(name, json!({"updatedAt": THEN - age}));
    let [_, older, _] = [add("a", 1), add("b", 2), add("agent:work:c", 3)];
    dsh.chat("session-a");
    let before = (claw.snapshot(), dsh.snapshot());
    let prune = ["prune", "--older-than", "1d", "--kind", "chat", "--keep-last", "1", "-y"];

    sessdel(&[&claw, &dsh], &prune).exits(0);
    sessdel(&[&claw, &dsh], &prune).exits(0).says("Nothing to prune");

    before.0.assert_changes(&[older.transcript()], &[INDEX]);
    before.1.assert_unchanged();
}

#[test]
fn the_largest_can_come_first() {
    let claw = OpenClaw::new();
    let (new, large) = (claw.chat_with("new", json!({"updatedAt": now()})), claw.chat("large"));
    claw.append(&large.transcript(), jsonl(&[message(&"words ".repeat(99))]));

    assert_eq!(names(&[&claw], &[]), [&*new.key, &large.key]);
    assert_eq!(names(&[&claw], &["--sort", "size"]), [large.key, new.key]);
}

#[test]
fn an_agent_that_no_home_has_is_an_error_and_one_with_nothing_is_not() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    claw.chat("agent:work:a");
    claw.write_json("root/openclaw.json", &json!({"agents": {"list": [{"id": "main"}, {"id": "new"}]}}));
    dsh.chat("session-a");
    let before = claw.snapshot();
    let prune = |homes: &[&Home], agent| {
        sessdel(homes, &["prune", "--older-than", "1d", "--kind", "cron", "-y", "--agent", agent])
    };

    prune(&[&claw, &dsh], "wrok").exits(2).complains("main, new, work");
    sessdel(&[&claw], &["list", "--agent", "wrok"]).exits(2).complains("main, new, work");
    prune(&[&dsh], "main").exits(2).complains("Only OpenClaw");
    for real in ["Work", "new"] {
        prune(&[&claw, &dsh], real).exits(0).says("Nothing to prune");
    }

    before.assert_unchanged();
}

#[test]
fn a_quiet_job_prints_only_what_went_wrong() {
    let claw = OpenClaw::new();
    let (idle, busy) = (claw.chat("idle"), claw.chat("busy"));
    claw.lock(&busy.transcript(), std::process::id());
    let before = claw.snapshot();
    let job = ["prune", "--older-than", "1d", "--kind", "chat", "--yes", "--quiet"];

    for _ in 0..2 {
        let run = sessdel(&[&claw], &job).exits(0);
        assert_eq!(run.stdout + &run.stderr, "");
    }
    before.assert_changes(&[idle.transcript()], &[INDEX]);

    claw.write(INDEX, "");
    sessdel(&[&claw], &job).exits(1).complains("sessions.json");
}

#[test]
#[cfg(unix)]
fn a_tilde_that_the_shell_left_is_the_home() {
    let claw = OpenClaw::new();
    let chat = claw.chat("a");
    let mut command = command(&[&claw], &["list", "--root=~/root"]);
    command.env("HOME", &claw.dir).env_remove("OPENCLAW_STATE_DIR");

    run(command, "").exits(0).says(&chat.key);
}
