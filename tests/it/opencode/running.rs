//! Beside an opencode that has the database open.

use super::*;

#[test]
fn an_unfinished_reply_is_a_turn_only_while_the_host_runs_and_it_is_the_newest() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    let api = home.row("api", json!({}));
    let row = json!({"id": "m", "session_id": api, "type": "assistant", "data": {"time": {"created": 1}}});
    home.db().insert(json!([["session_message", row]]));
    [&a, &b].iter().for_each(|id| home.begin_reply(id));
    home.reply(&b, json!({"type": "text", "text": "Done"}));

    let running = home.run();
    let reply = home.call(json!({"sessions": [a, api, b]}));
    drop(running);

    assert_eq!(reply.outcomes(), ["active", "active", "ok"]);
    assert!(reply.warns("host-running"));
    home.assert_nowhere(&secret(&b));
    assert_eq!(home.call(json!({"sessions": [a, api]})).assert_ok().erased(), [true, true]);
}

#[test]
fn the_files_that_a_kill_leaves_are_no_sign() {
    let home = Opencode::new();
    let a = home.chat("a");
    home.begin_reply(&a);
    home.write("root/opencode.db-wal", "");
    home.write("root/opencode.db-shm", [0; 32768]);
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
}

#[test]
fn lines_and_pins_that_come_back_go_with_a_later_sweep_or_delete() {
    for by_sweep in [true, false] {
        let home = Opencode::new();
        let [a, b] = ["a", "b"].map(|name| home.chat(name));
        home.type_in(&a, "carry on");
        home.pin(&a);
        let remembered = [Opencode::HISTORY, Opencode::PINS].map(|file| (file, home.read(file)));
        let finish = || home.call(if by_sweep { json!({"op": "sweep"}) } else { json!({"sessions": [a]}) });
        let running = home.run();

        for reply in [home.delete(&a), finish()] {
            assert!(reply.assert_ok().warns("host-running"));
            remembered.iter().for_each(|(file, _)| _ = reply.assert_kept(file, &["in-memory"]));
        }
        drop(running);
        home.assert_nowhere(&secret(&a));
        home.assert_nowhere("carry on");
        remembered.iter().for_each(|(file, bytes)| _ = home.write(file, bytes));
        home.prompt(&b, "carry on");

        assert!(!finish().assert_ok().warns("host-running"));

        assert_eq!(
            home.read_text(Opencode::HISTORY),
            [&*secret(&b), "carry on"].map(Opencode::history_line).concat()
        );
        assert_eq!(home.read_json(Opencode::PINS), json!({"pinned": []}));
        assert!(!home.exists("root/.session-delete"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_database_the_sign_is_an_open_log() {
    use std::process::{Command, Stdio};
    let home = Opencode::without_database();
    let [a, b] = ["a", "b"].map(Opencode::id);
    [&a, &b].iter().for_each(|id| _ = home.in_files(id, json!({})));
    let log = home.path(&home.write("root/log/2026-01-01T000000.log", ""));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    let log = std::fs::File::options().append(true).open(log).unwrap();
    let mut writer = Command::new("cat").stdin(Stdio::piped()).stdout(log).spawn().unwrap();
    let reply = home.delete(&b);
    writer.wait().unwrap();

    assert!(reply.assert_ok().warns("host-running"));
}
