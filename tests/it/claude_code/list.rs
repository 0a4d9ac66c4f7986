//! Titles, times and projects.

use super::*;

#[test]
fn the_title_is_the_users_then_the_models_then_the_first_prompt() {
    let (home, b, _) = with_bystander();
    let title = || home.list(json!({})).session(&b)["title"].clone();
    assert_eq!(title(), secret(&b));
    for (kind, field, text, expected) in [
        ("ai-title", "aiTitle", "Guess", "Guess"),
        ("custom-title", "customTitle", "Mine", "Mine"),
        ("custom-title", "customTitle", "Renamed", "Renamed"),
        ("ai-title", "aiTitle", "Later guess", "Renamed"),
    ] {
        home.log(&b, jsonl(&[json!({"type": kind, field: text})]));
        assert_eq!(title(), expected);
    }
    home.log(
        &b,
        ClaudeCode::prompt(
            &b,
            &"lorem ipsum ".repeat(20_000),
            json!({"toolUseResult": {"customTitle": "no"}}),
        ),
    );
    assert_eq!(title(), "Renamed");
}

#[test]
fn the_hosts_own_messages_are_no_title() {
    let (home, a) = (ClaudeCode::new(), uuid("a"));
    let lines =
        [("Caveat: local commands", true), ("<command-name>/model</command-name>", false), ("Typed", false)];
    home.write(
        &home.transcript(&a),
        lines.map(|(text, is_meta)| ClaudeCode::prompt(&a, text, json!({"isMeta": is_meta}))).concat(),
    );
    assert_eq!(home.list(json!({})).session(&a)["title"], "Typed");
}

#[test]
fn the_time_is_the_last_records_or_else_the_files() {
    let (home, b, _) = with_bystander();
    let bare = uuid("bare");
    home.log(&b, jsonl(&[json!({"type": "last-prompt", "lastPrompt": "x"})]));
    home.set_mtime(&home.write(&home.transcript(&bare), "{\"type\":\"permission-mode\"}\n"), THEN + DAY);
    let reply = home.list(json!({}));
    assert_eq!([&b, &bare].map(|id| reply.session(id)["updatedAt"].clone()), [THEN, THEN + DAY]);
}

#[test]
fn project_tells_apart_two_folders_that_share_a_name() {
    let home = ClaudeCode::new();
    let [here, _] = ["my-app", "my.app"].map(|folder| {
        let id = uuid(folder);
        home.write(&home.transcript(&id), ClaudeCode::prompt(&id, "hello", json!({"cwd": home.abs(folder)})));
        id
    });
    let reply = home.list(json!({"project": home.path("my-app")}));
    assert_eq!(reply.field("sessions", "session"), [here]);
    assert_eq!(reply.field("sessions", "project"), [home.abs("my-app")]);
}
