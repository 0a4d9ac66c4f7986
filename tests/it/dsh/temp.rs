//! Spilled tool results and subprocess logs, in the host's temp directory.

use super::*;

fn name_in_log(home: &Dsh, session: &Session, file: &str) {
    let text = format!("[output truncated; full output: {}]\n", home.abs(file));
    home.log_events(
        session,
        &[event("tool/result", json!({"message": {"content": [{"type": "text", "text": text}]}}))],
    );
}

fn spill(home: &Dsh, session: &Session, run: &str) -> String {
    let folder = format!("tmp/dsh-spill-{run}/session-{}", &sha256(&session.id)[..12]);
    home.write(&format!("{folder}/{}-bash.txt", &sha256(&folder)[..12]), &session.secret)
}

/// A spilled result and a subprocess log, both named in the session's log.
pub fn add_both(home: &Dsh, session: &Session) -> [String; 2] {
    let output =
        format!("tmp/dsh-subprocess-Ab12Cd/dsh-subprocess-53-1-{}-stdout.log", &sha256(&session.id)[..12]);
    let files = [spill(home, session, "Ab12Cd"), home.write(&output, &session.secret)];
    files.iter().for_each(|file| name_in_log(home, session, file));
    files
}

#[test]
fn its_own_go_from_every_run_of_the_host() {
    let (home, b, _) = with_bystander();
    add_both(&home, &b);
    home.write("tmp/dsh-workspace-changes-Ab12Cd/objects/ab", "names no session");
    let only_b = home.snapshot();
    let a = home.chat("a");
    add_both(&home, &a);
    spill(&home, &a, "Ef34Gh");
    add_both(&home, &home.subagent("child", &a));
    home.delete("a").assert_ok();
    only_b.assert_restored();
}

#[test]
fn what_a_fork_names_is_kept_and_goes_with_the_last_to_name_it() {
    for order in [["a", "fork"], ["fork", "a"]] {
        let (home, _, only_b) = with_bystander();
        let a = home.chat("a");
        let files = add_both(&home, &a);
        home.fork("fork", &a);
        let reply = home.delete(order[0]);
        for file in &files {
            reply.assert_ok().assert_kept(file, &["shared", "fork"]);
            assert!(home.exists(file));
        }
        home.delete(order[1]).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn naming_a_file_does_not_make_it_its_own() {
    let (home, b, _) = with_bystander();
    let files = [
        spill(&home, &b, "Ab12Cd"),
        home.write("tmp/notes.log", "the user's"),
        home.write(
            "work/dsh-subprocess-Ab12Cd/dsh-subprocess-53-1-0a1b2c3d4e5f-stdout.log",
            "not in the temp directory",
        ),
    ];
    let before = home.snapshot();
    let a = home.chat("a");
    files.iter().for_each(|file| name_in_log(&home, &a, file));
    name_in_log(&home, &a, "tmp/dsh-spill-Ab12Cd/../notes.log");
    home.delete("a").assert_ok();
    before.assert_restored();
}

#[cfg(unix)]
#[test]
fn a_link_planted_in_the_temp_directory_is_not_followed() {
    let home = Dsh::new();
    let a = home.chat("a");
    spill(&home, &a, "Ab12Cd");
    home.symlink("tmp/dsh-spill-Ab12Cd", &home.rename("tmp/dsh-spill-Ab12Cd", "work"));
    let work = Snapshot::of(&home.path("work"));
    home.delete("a").assert_ok();
    work.assert_unchanged();
}

#[test]
fn a_missing_temp_directory_is_no_obstacle() {
    let (home, _, only_b) = with_bystander();
    home.remove("tmp");
    home.delete(&home.chat("a").id).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_delete_in_a_copied_home_leaves_the_originals_temp_files() {
    let home = Dsh::new();
    let a = home.chat("a");
    let files = add_both(&home, &a);
    let original = home.write(&a.log().replacen("root", ".dsh", 1), home.read(&a.log()));
    let request = json!({"host": "dsh", "root": home.root(), "sessions": ["a"]}).to_string();

    let reply = home.call_in_child(&request, &[]);

    for file in &files {
        assert!(home.exists(file), "{file}");
        reply.assert_ok().assert_kept(file, &["shared"]);
    }
    assert!(!home.exists(&a.dir));
    home.call_in_child(&json!({"host": "dsh", "sessions": ["a"]}).to_string(), &[]).assert_ok();
    assert!(files.iter().chain([&original]).all(|file| !home.exists(file)));
}

#[test]
fn what_a_damaged_log_may_have_named_is_reported() {
    let (home, b, _) = with_bystander();
    add_both(&home, &b);
    attachments::attach_image(&home, &b, "an image of b");
    let a = home.chat("a");
    let [_, output] = add_both(&home, &a);
    let image = attachments::attach_image(&home, &a, "an image");
    damage_events(&home, &a);
    let reply = home.delete("a");
    for file in [&output, &image] {
        reply.assert_ok().assert_kept(file, &["unproven"]);
        assert!(home.exists(file));
    }
    assert!(!reply.to_string().contains(&sha256("an image of b")));
    assert!(!reply.to_string().contains(&sha256("b")[..12]));
}
