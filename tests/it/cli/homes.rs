//! Which homes a command covers.

use super::*;

#[test]
fn each_name_is_deleted_in_its_own_host() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat("a"), dsh.chat("session-a"));
    let before = (claw.snapshot(), dsh.snapshot());

    let run = sessdel(&[&claw, &dsh], &["delete", &chat.key, &session.id, "-y"]).exits(0);

    assert_eq!(run.stderr, "");
    before.0.assert_changes(&[chat.transcript()], &[INDEX]);
    before.1.assert_changes(&session.files(), &[WORKSPACE]);
}

#[test]
fn a_name_in_two_homes_is_refused_until_a_host_is_chosen() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let chat = claw.chat("a");
    dsh.chat(&chat.key);
    let before = (claw.snapshot(), dsh.snapshot());

    let run = sessdel(&[&claw, &dsh], &["delete", &chat.key, "-y", "--json"]).exits(1).complains("--host");
    assert_eq!(run.json()["reason"], "ambiguous");
    before.0.assert_unchanged();

    sessdel(&[&claw, &dsh], &["delete", &chat.key, "-y", "--host", "openclaw"]).exits(0);
    before.0.assert_changes(&[chat.transcript()], &[INDEX]);
    before.1.assert_unchanged();
}

#[test]
fn a_name_in_no_home_is_one_failure() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    claw.chat("a");

    let reply = sessdel(&[&claw, &dsh], &["delete", "typo", "-y", "--json"]).exits(1).json();

    assert_eq!(reply["reason"], "unknown");
    assert_eq!(sessions(&reply["results"]), ["typo"]);
}

#[test]
fn a_damaged_home_stops_no_other_and_is_never_called_empty() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat("a"), dsh.chat("session-a"));
    claw.write(INDEX, "");
    let before = (claw.snapshot(), dsh.snapshot());

    sessdel(&[&claw, &dsh], &["list"]).says(&session.id).complains("sessions.json");
    let reply = sessdel(&[&claw, &dsh], &["delete", &chat.key, &session.id, "-y", "--json"]).exits(1).json();

    assert_eq!(reply["reason"], "unreadable-store");
    before.0.assert_unchanged();
    before.1.assert_changes(&session.files(), &[WORKSPACE]);
}

#[test]
fn a_relative_root_tells_its_host_and_spares_the_default_home() {
    let (copy, own) = (Dsh::new(), Dsh::new());
    let session = copy.chat("a");
    own.chat("a");
    let before = (copy.snapshot(), own.snapshot());
    let mut command = command(&[&own], &["delete", "a", "-y", "--root", "root"]);
    command.current_dir(&copy.dir);

    run(command, "").exits(0);

    before.0.assert_changes(&session.files(), &[WORKSPACE]);
    before.1.assert_unchanged();
}

#[test]
fn a_wrong_place_never_falls_back_to_the_default_home() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    let before = claw.snapshot();

    for (flag, value, code) in [
        ("--root", "", 2),
        ("--root", "missing", 1),
        ("--root", "tmp", 1),
        ("--profile", "missing", 1),
        ("--host", "dsh", 1),
        ("--host", "clawx", 2),
    ] {
        sessdel(&[&claw], &["delete", &a.key, "-y", flag, value]).exits(code).complains(value);
    }

    before.assert_unchanged();
}

#[test]
fn a_profile_is_used_only_when_asked_for() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.rename("root", ".openclaw-work");
    let as_user = |args: &[&str]| {
        let mut command = claw.command(SESSDEL);
        command.args(args).args(["--temp-dir", "tmp"]);
        run(command, "")
    };
    let before = claw.snapshot();

    as_user(&["delete", &a.key, "-y"]).exits(1).complains("--profile work");
    before.assert_unchanged();

    as_user(&["delete", &a.key, "-y", "--profile", "work"]).exits(0);
    claw.assert_nowhere(&a.secret);
}

#[test]
fn temp_dir_names_where_the_host_spilled() {
    let dsh = Dsh::new();
    let a = dsh.chat("a");
    dsh.write(&format!("other/dsh-spill-x/session-{}/out.txt", &sha256("a")[..12]), &a.secret);

    sessdel(&[&dsh], &["delete", "a", "-y", "--temp-dir", "other"]).exits(0);

    dsh.assert_nowhere(&a.secret);
}

#[test]
fn extra_root_allows_a_store_outside_the_home() {
    let claw = OpenClaw::new();
    let a = Chat { dir: "store".into(), ..Chat::named("a") };
    claw.add(&a, json!({}));
    claw.write_json("root/openclaw.json", &json!({"session": {"store": claw.abs(&a.index())}}));
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &a.key, "-y"]).exits(1).complains("--extra-root");
    before.assert_unchanged();

    sessdel(&[&claw], &["delete", &a.key, "-y", "--extra-root", "store"]).exits(0);
    before.assert_changes(&[a.transcript()], &[&a.index()]);
}
