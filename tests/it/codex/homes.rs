//! Stores that a setting or a link moves.

use super::*;

fn configure(home: &Home, key: &str, value: &str) {
    home.write("root/config.toml", format!("{key} = {}\n[tui]\n", json!(value)));
}

#[test]
fn sqlite_home_is_followed_within_the_root() {
    for is_relative in [true, false] {
        let (home, ..) = with_bystander();
        let a = home.chat("a");
        home.rename(Codex::STATE, "root/db/state_5.sqlite");
        configure(&home, "sqlite_home", &if is_relative { "db".into() } else { home.abs("root/db") });
        assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
        home.assert_nowhere(&secret(&a));
    }
}

#[test]
fn sqlite_home_outside_is_listed_until_extra_roots_names_it() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let state = home.rename(Codex::STATE, "db/state_5.sqlite");
    configure(&home, "sqlite_home", &home.abs("db"));

    let reply = home.delete(&a);

    reply.assert_ok().assert_kept(&state, &["outside"]);
    assert!(reply.warns("store-moved"));
    assert_eq!(home.snapshot().holding(&secret(&a)), [state]);
    let reply = home.call(json!({"sessions": [a], "extraRoots": [home.path("db")]}));
    assert_eq!(reply.assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn log_dir_has_a_text_log_that_is_listed_and_a_database_that_is_cleaned() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    configure(&home, "log_dir", &home.abs("logs"));
    let log = home.write("logs/codex-tui.log", format!("thread_id={a}\n"));
    let row = json!({"thread_id": a, "feedback_log_body": secret(&a)});
    home.create_database("logs/logs_2.sqlite", CODEX_LOGS_SCHEMA).insert(json!([["logs", row]]));
    let reply = home.call(json!({"sessions": [a], "extraRoots": [home.path("logs")]}));
    assert_eq!(
        (reply.assert_ok().paths("kept"), reply.field("kept", "why")),
        (vec![log], vec!["log".into()])
    );
    home.assert_nowhere(&secret(&a));
}

#[test]
fn another_home_among_the_extra_roots_is_only_searched() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    for path in [Codex::STATE, &Codex::rollout(&a)] {
        home.write(&path.replace("root", "copy"), home.read(path));
    }
    let copy = Snapshot::of(&home.path("copy"));
    let reply = home.call(json!({"sessions": [a], "extraRoots": [home.path("copy")]}));
    reply.assert_ok().assert_kept("copy/state_5.sqlite", &["found"]);
    copy.assert_unchanged();
}

#[cfg(feature = "cli")]
#[test]
fn the_variable_moves_the_databases_of_the_default_root_only() {
    let (home, ..) = with_bystander();
    let [a, c] = ["a", "c"].map(|name| home.chat(name));
    let state = home.rename(Codex::STATE, "root/db/state_5.sqlite");
    let (root, databases) = (home.abs("root"), home.abs("root/db"));
    let delete = |id: &str, default_root: &str| {
        let env = [("CODEX_HOME", default_root), ("CODEX_SQLITE_HOME", &databases)];
        home.call_in_child(&home.request(json!({"sessions": [id]})).to_string(), &env)
    };
    assert_eq!(delete(&a, &root).assert_ok().erased(), [true]);
    delete(&c, &home.abs("other")).assert_ok().assert_kept(&state, &["found"]);
    home.assert_nowhere(&secret(&a));
}

#[cfg(unix)]
#[test]
fn a_linked_sessions_folder_hides_its_threads_until_extra_roots_names_it() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    home.symlink("root/sessions", &home.rename("root/sessions", "disk/sessions-of-codex"));
    assert_eq!(home.list(json!({})).field("sessions", "session"), NONE, "they must not pass for remains");
    home.assert_refuses(json!({"sessions": [a]}), "out-of-scope");

    home.call(json!({"sessions": [a], "extraRoots": [home.path("disk")]})).assert_ok();

    home.assert_nowhere(&secret(&a));
    assert!(home.exists(&Codex::rollout(&b)));
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_and_what_one_hides_is_listed() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.write("mine/photo.png", "the user's");
    home.symlink(&format!("root/generated_images/{a}"), "mine");
    home.symlink(&format!("tmp/hook_outputs/{a}/link"), "mine");
    home.symlink(Codex::HISTORY, &home.rename(Codex::HISTORY, "mine/history.jsonl"));
    let mine = Snapshot::of(&home.path("mine"));

    let reply = home.delete(&a);

    ["mine", Codex::HISTORY].iter().for_each(|path| _ = reply.assert_ok().assert_kept(path, &["outside"]));
    assert!(!home.exists(&format!("tmp/hook_outputs/{a}")));
    mine.assert_unchanged();
}
