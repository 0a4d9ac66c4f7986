//! Where the root, the state folder and the database are.

use super::*;

const ROOT: &str = ".local/share/opencode";

#[test]
fn the_state_folder_beside_a_root_of_the_usual_name_is_cleaned() {
    let home = Opencode::new();
    let a = home.chat("a");
    home.rename("root", &format!("copy/{ROOT}"));
    home.rename("state", "copy/.local/state/opencode");
    let reply =
        home.call(json!({"sessions": [a], "root": home.path(&format!("copy/{ROOT}")), "extraRoots": []}));
    assert_eq!(reply.assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_moved_root_whose_state_folder_is_not_named_warns() {
    let home = Opencode::new();
    let a = home.chat("a");
    let reply = home.call(json!({"sessions": [a], "extraRoots": [home.path("tmp")]}));
    assert!(reply.assert_ok().warns("store-moved"));
    assert_eq!(home.snapshot().holding(&secret(&a)), [Opencode::HISTORY]);
}

#[cfg(feature = "cli")]
#[test]
fn the_environment_places_the_state_folder_and_the_database_of_the_default_root_only() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    home.write("copy/opencode.db", home.read(Opencode::DATABASE));
    let moved = home.write("elsewhere/chats.sqlite", home.read(Opencode::DATABASE));
    home.rename("root", ROOT);
    let history = home.rename("state", "xdg/opencode") + "/prompt-history.jsonl";
    let (state, database) = (home.abs("xdg"), home.abs(&moved));
    let variables = [("XDG_DATA_HOME", ""), ("XDG_STATE_HOME", &*state), ("OPENCODE_DB", &*database)];
    let call =
        |fields| home.call_in_child(&merged(json!({"host": "opencode"}), fields).to_string(), &variables);

    let before = home.snapshot();
    call(json!({"sessions": [a], "root": home.path("copy")})).assert_ok();
    before.assert_changes(NONE, &["copy/opencode.db"]);

    let reply = call(json!({"sessions": [b]}));
    assert!(reply.assert_ok().warns("store-moved"));
    reply.assert_kept(&moved, &["outside"]);
    assert_eq!(home.read_text(&history), Opencode::history_line(&secret(&a)));

    call(json!({"sessions": [a], "extraRoots": [home.path("elsewhere")]})).assert_ok();
    home.assert_nowhere(&secret(&a));
}
