//! Codex and Claude Code: which commands cover them, their projects and their remains.

#[cfg(unix)]
use super::terminal::*;
use super::*;

const PRUNE: [&str; 5] = ["prune", "--older-than", "1d", "--kind", "chat"];

/// A session of Claude Code that began in `project`.
fn chat_in(claude: &ClaudeCode, name: &str, project: &str) -> String {
    let id = uuid(name);
    claude.write(&claude.transcript(&id), ClaudeCode::prompt(&id, name, json!({"cwd": project})));
    id
}

#[test]
fn an_old_script_neither_reads_nor_changes_a_later_host_and_is_told() {
    let (claw, codex, claude) = (OpenClaw::new(), Codex::new(), ClaudeCode::new());
    let (old, thread, session, gone) =
        (claw.chat("old"), codex.chat("a"), claude.chat("a"), codex.chat("gone"));
    codex.host_delete(&gone);
    let (before, text) = ((codex.snapshot(), claude.snapshot()), secret(&thread));

    for (args, code) in [
        (vec!["list", "--json"], 0),
        (vec!["delete", &thread, &session, "--dry-run", "--json"], 1),
        (vec!["delete", &thread, &session, "--yes"], 1),
        (vec!["find", &text, "--json"], 1),
        (vec!["find", &text, "--delete", "--yes"], 1),
        (vec!["sweep", "--yes"], 0),
        ([&PRUNE[..], &["--yes"]].concat(), 0),
    ] {
        let run = sessdel(&[&claw, &codex, &claude], &args).exits(code);
        assert!(!run.stdout.contains("codex") && !run.stdout.contains("claude-code"), "{run:?}");
        run.complains("--host codex").complains("--host claude-code").complains(&codex.abs("root"));
    }

    before.0.assert_unchanged();
    before.1.assert_unchanged();
    claw.assert_nowhere(&old.secret);
}

#[test]
fn an_old_script_with_a_profile_leaves_a_later_hosts_home_of_that_name() {
    let gemini = GeminiCli::new();
    let a = gemini.chat("a");
    gemini.rename("root", ".cache/.gemini");
    let prune = |more: &[&str]| {
        let mut command = gemini.command(SESSDEL);
        command.args(PRUNE).args(["--profile", "sandbox", "--yes", "--temp-dir", "tmp"]).args(more);
        run(command, "")
    };
    let before = gemini.snapshot();

    prune(&[]).exits(1).complains("--host gemini-cli");
    before.assert_unchanged();

    prune(&["--host", "gemini-cli"]).exits(0);
    gemini.assert_nowhere(&secret(&a));
}

#[test]
fn an_old_script_still_finds_no_home_where_a_later_hosts_is_the_only_one() {
    let codex = Codex::new();
    codex.chat("a");
    let before = codex.snapshot();

    let run = sessdel(&[&codex], &[&PRUNE[..], &["--yes", "--json"]].concat()).exits(1);

    assert_eq!(run.complains("--host codex").json()["reason"], "no-home");
    before.assert_unchanged();
}

#[test]
fn without_yes_or_json_every_host_is_covered() {
    let (claw, codex, claude) = (OpenClaw::new(), Codex::new(), ClaudeCode::new());
    let (chat, thread, session) = (claw.chat("a"), codex.chat("a"), claude.chat("b"));

    for args in
        [vec!["list"], vec!["delete", &chat.key, &thread, &session, "-n"], [&PRUNE[..], &["-n"]].concat()]
    {
        let run = sessdel(&[&claw, &codex, &claude], &args).exits(0);
        assert_eq!(run.says(&chat.key).says(&thread).says(&session).says("3 conversations").stderr, "");
    }
}

#[test]
fn host_can_be_repeated_and_takes_all() {
    for (hosts, stays) in [
        (&["--host", "codex", "--host", "openclaw", "--host", "codex"][..], [false, false, true]),
        (&["--host", "claude-code,dsh"], [true, true, false]),
        (&["--host", "all"], [false, false, false]),
    ] {
        let (claw, codex, claude) = (OpenClaw::new(), Codex::new(), ClaudeCode::new());
        let (chat, thread, session) = (claw.chat("a"), codex.chat("a"), claude.chat("a"));

        let run = sessdel(&[&claw, &codex, &claude], &[&PRUNE[..], &["-y"], hosts].concat()).exits(0);

        assert_eq!(run.stderr, if hosts[1].ends_with("dsh") { "note: No dsh home was found.\n" } else { "" });
        let (rollout, transcript) = (Codex::rollout(&thread), claude.transcript(&session));
        assert_eq!(
            [claw.exists(&chat.transcript()), codex.exists(&rollout), claude.exists(&transcript)],
            stays
        );
    }
}

#[test]
fn one_mistyped_host_stops_all() {
    let codex = Codex::new();
    let thread = codex.chat("a");
    let before = codex.snapshot();

    for hosts in ["codex,claude", "all,claude"] {
        sessdel(&[&codex], &["delete", &thread, "-y", "--host", hosts]).exits(2).complains("claude-code");
    }

    before.assert_unchanged();
}

#[test]
fn a_root_alone_finds_its_host_but_not_one_that_host_leaves_out() {
    let (own, copy) = (ClaudeCode::new(), ClaudeCode::new());
    let (session, root) = (copy.chat("a"), copy.abs("root"));
    own.chat("a");
    let (before, delete) = (own.snapshot(), ["delete", &session, "-y", "--root", &root]);

    sessdel(&[&own], &[&delete[..], &["--host", "codex,dsh"]].concat()).exits(1).complains("codex or dsh");
    assert!(copy.exists(&copy.transcript(&session)));
    assert_eq!(sessdel(&[&own], &delete).exits(0).says("prompt history").stderr, "");

    copy.assert_nowhere(&secret(&session));
    before.assert_unchanged();
}

#[test]
fn an_id_goes_from_the_home_that_has_it_and_from_neither_of_two() {
    let (codex, claude) = (Codex::new(), ClaudeCode::new());
    let (thread, session, both) =
        (codex.chat("a"), claude.chat("b"), claude.chat_with_id(&codex.chat("both")));

    let run =
        sessdel(&[&codex, &claude], &["delete", &thread, &both, &session, "-y", "--host", "all", "--json"]);

    assert_eq!(run.exits(1).json()["reason"], "ambiguous");
    codex.assert_nowhere(&secret(&thread));
    claude.assert_nowhere(&secret(&session));
    assert!(codex.exists(&Codex::rollout(&both)) && claude.exists(&claude.transcript(&both)));
}

#[test]
fn a_project_is_shown_as_text_and_selects_for_list_and_prune() {
    let (claw, claude) = (OpenClaw::new(), ClaudeCode::new());
    claw.chat("a");
    let (here, odd) = (chat_in(&claude, "here", &claude.abs("shop")), chat_in(&claude, "odd", "/a\x1b[2Jb"));
    let (before, homes) = ((claude.snapshot(), claw.snapshot()), [&*claude, &*claw]);

    sessdel(&homes, &["list"]).exits(0).says(&claude.abs("shop")).says("/a\\u{1b}[2Jb").never_says("\x1b");
    sessdel(&homes, &["list", "--project", "shop"])
        .exits(0)
        .says(&here)
        .never_says(&odd)
        .says("1 conversation,");
    sessdel(&homes, &["list", "--project", "none"]).exits(0).says("No conversations of the project");
    sessdel(&homes, &["delete", &odd, "--project", "shop", "-y", "--host", "all"]).exits(2);
    sessdel(&homes, &[&PRUNE[..], &["--project", "shop", "-y", "--host", "all"]].concat()).exits(0);

    before.0.assert_changes(&[claude.transcript(&here)], &[]);
    before.1.assert_unchanged();
}

#[test]
#[cfg(unix)]
fn the_picker_shows_searches_and_is_limited_to_a_project() {
    let claude = ClaudeCode::new();
    let [first, second, _] = [("one", "/clients/acme"), ("two", "/own/shop"), ("three", "/own/blog")]
        .map(|(name, project)| chat_in(&claude, name, project));
    let before = claude.snapshot();

    let mut terminal = on_terminal(&[&claude], &["delete"]);
    terminal.sees(PICKER).sees("PROJECT").sees("blog").types("clients").sees("1 of 3").sees("/clients/acme");
    terminal.types("\r").sees(QUESTION).types("y\r").exits(0);
    before.assert_changes(&[claude.transcript(&first)], &[]);

    let mut terminal = on_terminal(&[&claude], &["delete", "--project", "/own/shop"]);
    terminal.sees(PICKER).sees("1 of 1").types("\r").sees(QUESTION).types("y\r").exits(0);
    before.assert_changes(&[claude.transcript(&first), claude.transcript(&second)], &[]);
}

#[test]
fn remains_are_listed_as_such_and_pruned_by_their_kind() {
    let claude = ClaudeCode::new();
    let (alive, gone) = (claude.chat("alive"), claude.chat("gone"));
    let plan = claude.plan(&gone, "quiet-otter");
    claude.set_mtime(&plan, THEN);
    claude.remove(&claude.transcript(&gone));
    let before = claude.snapshot();

    let run = sessdel(&[&claude], &["list"]).exits(0).says("1 conversation and 2 sets of remains");
    run.says("(unused plan)").says("plan:quiet-otter");
    sessdel(&[&claude], &["list", "--kind", "remains"]).exits(0).says(&gone).never_says(&alive);
    let prune = ["prune", "--older-than", "1d", "--kind", "remains", "-y", "--host", "claude-code"];
    sessdel(&[&claude], &prune).exits(0).says("(unused plan)").says("Deleted 2 sets of remains");

    before.assert_changes(&[plan], &[ClaudeCode::HISTORY]);
    claude.assert_nowhere(&secret(&gone));
}
